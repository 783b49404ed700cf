import functools
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import safetensors.numpy
from conftest import FIXTURES

from murmur_jax.models import t5
from murmur_jax.models.decoding import decode
from murmur_jax.models.generation import generate_llama, generate_t5
from murmur_jax.models.streaming import Pace, Stepper, stream
from murmur_jax.runtime.shapes import pad_rows
from murmur_jax.scoring.likelihood import TextBatch, fluency, load_language_model

TINY_T5, TINY_LLAMA = FIXTURES / "tiny_t5", FIXTURES / "tiny_llama"


def recorded(name):
    return safetensors.numpy.load_file(FIXTURES / f"{name}_outputs.safetensors")


def assert_same_text(decoded, logits, theirs):
    is_written = np.arange(theirs["written"].shape[1]) < np.asarray(decoded.length)[:, None]
    assert is_written.sum() > 6
    np.testing.assert_array_equal(decoded.tokens[is_written], theirs["written"][is_written])
    np.testing.assert_allclose(decoded.log_likelihood, theirs["log_shares"].sum(1, where=is_written), atol=1e-3)
    kept = np.asarray(logits)[..., : theirs["logits"].shape[-1]]
    np.testing.assert_allclose(kept[is_written], theirs["logits"][is_written], atol=1e-3, rtol=0)


@pytest.mark.parametrize(("source", "name"), [(TINY_T5, "tiny_t5"), ("google/flan-t5-small", "flan_t5_small")])
def test_t5_equals_transformers(source, name):
    theirs, length = recorded(name), recorded(name)["written"].shape[1]
    tokens, shifted = theirs["input_ids"], np.pad(theirs["written"], ((0, 0), (1, 0)))[:, :-1]

    @jax.jit
    def run(model):
        return generate_t5(model, tokens, jnp.full(2, length), max_length=length, pace=Pace()), model(
            tokens, tokens > 0, shifted
        )

    assert_same_text(*run(load_language_model(source).params), theirs)


@pytest.mark.parametrize(
    ("source", "name"), [(TINY_LLAMA, "tiny_llama"), ("HuggingFaceTB/SmolLM2-135M-Instruct", "smollm2")]
)
def test_llama_equals_transformers(source, name):
    theirs, length = recorded(name), recorded(name)["written"].shape[1]
    tokens, mask = theirs["input_ids"], theirs["attention_mask"] > 0
    loaded = load_language_model(source)

    @jax.jit
    def run(model):
        _, nothing = model.read(jnp.zeros(1, int), jnp.zeros(1, bool))
        is_end = jnp.isin(jnp.arange(model.config.vocab_size), jnp.array(loaded.ends))
        prompt = pad_rows([row[is_real] for row, is_real in zip(tokens, mask, strict=True)], *tokens.shape)
        limits, options = jnp.full(2, length), dict(max_length=length, pace=Pace(slots=2), chunk=4)
        decoded = generate_llama(model, nothing, prompt, mask.sum(1), limits, is_end, **options)
        hidden, _ = model.read(np.hstack([tokens, theirs["written"]]), np.pad(mask, ((0, 0), (0, length)), "edge"))
        return decoded, model.logits(hidden[:, -length - 1 : -1])

    assert_same_text(*run(loaded.params), theirs)


@pytest.mark.parametrize("beams", [1, 3])
def test_a_cached_prefix_gives_the_text_of_the_whole_prompt(beams):
    model = load_language_model(TINY_LLAMA).params
    tokens = np.random.default_rng(0).integers(4, 60, (2, 12))
    tokens[1, :8] = tokens[0, :8]

    @jax.jit(static_argnums=0)
    def run(cut):
        _, prefix = model.read(tokens[0], np.arange(12) < cut)
        lengths, options = jnp.full(2, 12 - cut), dict(max_length=6, pace=Pace(beams=beams), chunk=3)
        is_end = jnp.arange(model.config.vocab_size) == 1
        return generate_llama(model, prefix, tokens[:, cut:], lengths, jnp.full(2, 6), is_end, **options)

    np.testing.assert_array_equal(run(8).tokens, run(0).tokens)
    np.testing.assert_allclose(run(8).log_likelihood, run(0).log_likelihood, atol=1e-4)


@pytest.mark.parametrize("source", [TINY_T5, TINY_LLAMA])
def test_fluency_is_the_mean_likelihood_that_transformers_gives(source):
    theirs = recorded(source.name)
    text_mask = np.arange(theirs["written"].shape[1]) < np.array([[3], [5]])
    batch = TextBatch(theirs["input_ids"], theirs["attention_mask"] > 0, theirs["written"], text_mask)
    model = load_language_model(source)
    wanted = np.exp(theirs["log_shares"].mean(1, where=text_mask))
    np.testing.assert_allclose(jax.jit(fluency)(model.params, batch), wanted, atol=1e-4)
    np.testing.assert_allclose(jax.vmap(fluency, (None, 0))(model.params, batch), wanted, atol=1e-4)

    alone = fluency(model.params, model.batch(["A lake."]))
    together = fluency(model.params, model.batch(["A lake.", "The long river runs to the sea, far away."]))
    np.testing.assert_allclose(together[0], alone[0], atol=1e-5)


def test_a_shortlist_limits_what_is_written_and_a_full_one_changes_nothing():
    model, tokens = load_language_model(TINY_T5).params, recorded("tiny_t5")["input_ids"][1:]
    run = jax.jit(
        lambda common: generate_t5(model, tokens, jnp.full(1, 8), max_length=8, pace=Pace(beams=2), common=common)
    )
    np.testing.assert_array_equal(run(jnp.arange(model.config.vocab_size)).tokens, run(None).tokens)
    short = run(jnp.array([t5.END, 70]))
    assert set(short.tokens[0, : short.length[0]].tolist()) <= {t5.END, 70, *tokens[tokens > 0].tolist()}


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_finds_the_best_text(seed):
    """The model's choice depends on the last two tokens, one of which it keeps in its cache. Token 0 ends a text."""
    table = jax.nn.log_softmax(2 * jax.random.normal(jax.random.key(seed), (3, 3, 3)))

    def mean_likelihood(text):
        return np.mean([table[a, b, c] for a, b, c in zip((1, 2, *text), (2, *text), text, strict=False)])

    texts = [(*body, 0) for size in range(4) for body in itertools.product([1, 2], repeat=size)]
    found = decode(
        lambda tokens, _, before: (table[before, tokens], tokens),
        jnp.ones((1, 32), int),
        jnp.array([2]),
        jnp.array([4]),
        lambda tokens: tokens == 0,
        max_length=6,
        beams=32,
    )
    assert tuple(found.tokens[0, : found.length[0]].tolist()) == max(texts, key=mean_likelihood)
    assert found.has_ended[0]


@pytest.mark.parametrize("pace", [Pace(1, 1), Pace(3, 4), Pace(8, 2, refill=4)], ids=str)
def test_refilling_and_guessing_write_the_greedy_text(pace):
    """The model mostly copies its source, and reads its last but one token from its cache. Token 1 ends a text."""
    rng = np.random.default_rng(0)
    sources, limits, noise = rng.integers(1, 12, (21, 16)), rng.integers(0, 15, 21), rng.normal(size=(12, 12, 12))

    def logits_after(row, place, before, token):
        return jnp.asarray(noise)[before, token] + 2.5 * jax.nn.one_hot(jnp.asarray(sources)[row, place + 1], 12)

    def step(tokens, position, cache, rows):
        places, slots = position + jnp.arange(pace.window), jnp.arange(pace.slots)[:, None]
        cache = cache.at[slots, places + 1].set(tokens[:, 0])
        return logits_after(rows[:, None], places, cache[slots, places], tokens[:, 0])[:, None], cache

    model = Stepper(lambda rows: rows, lambda shape, size: jnp.zeros((shape[0], size + 1), int), step, lambda t: t == 1)
    found = jax.jit(functools.partial(stream, model, max_length=14, pace=pace))(sources, sources[:, 0], limits)
    for row, limit in enumerate(limits):
        text, total = [0, sources[row, 0]], 0.0
        while len(text) - 2 < limit and 1 not in text[2:]:
            shares = np.asarray(jax.nn.log_softmax(logits_after(row, len(text) - 2, *text[-2:])))
            text, total = [*text, shares.argmax()], total + shares.max()
        assert found.tokens[row].tolist() == text[2:] + [0] * (16 - len(text))
        assert (found.length[row], found.has_ended[row]) == (len(text) - 2, 1 in text[2:])
        assert found.log_likelihood[row] == pytest.approx(total, abs=1e-4)


def test_a_text_does_not_depend_on_the_queue_or_the_encoders_width():
    model, rng = load_language_model(TINY_T5).params, np.random.default_rng(0)
    sources = pad_rows([rng.integers(2, 70, rng.integers(1, 17)) for _ in range(9)], 9, 16)
    common, required = jnp.arange(1, 30), sources % 3 == 1

    @jax.jit(static_argnums=(0, 1))
    def run(pace, widths, limits):
        options = dict(max_length=10, pace=pace, widths=widths, common=common, required=required)
        return generate_t5(model, sources, limits, **options)

    plain, together = run(Pace(9, 1), (), np.full(9, 10)), run(Pace(2, 3), (4, 8), np.full(9, 10))
    np.testing.assert_array_equal(together.tokens, plain.tokens)
    for row in (0, 5):
        assert run(Pace(2, 3), (4, 8), 10 * (np.arange(9) == row)).log_likelihood[row] == together.log_likelihood[row]
