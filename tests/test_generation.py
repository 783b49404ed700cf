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
        return generate_t5(model, tokens, jnp.full(2, length), max_length=length), model(tokens, tokens > 0, shifted)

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
        decoded = generate_llama(model, nothing, tokens, mask, jnp.full(2, length), is_end, max_length=length)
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
        mask = np.tile(np.arange(12) >= cut, (2, 1))
        is_end = jnp.arange(model.config.vocab_size) == 1
        return generate_llama(model, prefix, tokens, mask, jnp.full(2, 6), is_end, max_length=6, beams=beams)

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
    run = jax.jit(lambda common: generate_t5(model, tokens, jnp.full(1, 8), max_length=8, beams=2, common=common))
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
