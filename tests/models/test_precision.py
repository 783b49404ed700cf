"""bfloat16 is chosen by the hardware, and changes scores and gradients only a little."""

import types

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from conftest import EXAMPLES, TINY_DEBERTA, TINY_LLAMA, TINY_T5

import murmur_jax
from murmur_jax import engines, scoring
from murmur_jax.errors import ConfigError
from murmur_jax.models.products import product
from murmur_jax.models.weights import Transposed
from murmur_jax.rewording.prompts import Prompts
from murmur_jax.rewording.requests import Write
from murmur_jax.rewording.writers import Limits, load_prompted
from murmur_jax.runtime import precision
from murmur_jax.runtime.costs import count_flops
from murmur_jax.scoring.judge import Judge

PAIRS = [("a lake", "the long river runs"), ("b", "a"), ("far away " * 9, "a sea")]


@pytest.mark.parametrize(
    ("platform", "capability", "flags", "wanted"),
    [
        ("cpu", "", "avx2", False),
        ("cpu", "", "avx2 avx512_bf16", True),
        ("gpu", "7.5", "avx512_bf16", False),
        ("gpu", "10.0", "", True),
        ("tpu", "", "", True),
    ],
)
def test_the_hardware_decides(platform, capability, flags, wanted, monkeypatch, write):
    monkeypatch.setattr(precision, "_CPU_INFO", write(f"flags : {flags}\n", "cpuinfo"))
    device = types.SimpleNamespace(platform=platform, compute_capability=capability)
    assert precision.multiplies_bfloat16(device) is wanted


def test_an_unknown_precision_is_refused(monkeypatch):
    monkeypatch.setenv("MURMUR_PRECISION", "fp16")
    with pytest.raises(ConfigError, match="MURMUR_PRECISION must be float32 or bfloat16"):
        precision.chosen_precision()


@pytest.mark.parametrize("dtype", [jnp.float32, jnp.bfloat16])
@pytest.mark.parametrize("rows", [3, 32, 200])
def test_every_form_of_a_product_agrees(rows, dtype):
    x, kernel = (
        jax.random.normal(jax.random.key(0), (rows, 8), dtype),
        jax.random.normal(jax.random.key(1), (8, 5), dtype),
    )
    wanted = np.float32(x) @ np.float32(kernel)
    for form in (kernel, Transposed(kernel.T)):
        np.testing.assert_allclose(product(x, form), wanted, atol=1e-5)


def test_gradients_in_bfloat16_are_close_and_skip_a_frozen_kernel():
    x, kernel = jax.random.normal(jax.random.key(0), (6, 8)), jax.random.normal(jax.random.key(1), (8, 5))

    def loss(x, kernel):
        return jnp.sin(product(x, kernel) / 4).sum()

    lowered = kernel.astype(jnp.bfloat16)
    for found, wanted in zip(jax.grad(loss, (0, 1))(x, lowered), jax.grad(loss, (0, 1))(x, kernel), strict=True):
        np.testing.assert_allclose(np.float32(found), wanted, atol=0.02)
    assert count_flops(jax.make_jaxpr(jax.grad(loss))(x, lowered).jaxpr) == 2 * (2 * 6 * 8 * 5)


def test_the_scorers_keep_their_scores_and_gradients(monkeypatch):
    monkeypatch.setenv("MURMUR_PRECISION", "bfloat16")
    nli, languages = scoring.load_entailment(TINY_DEBERTA), map(scoring.load_language_model, (TINY_T5, TINY_LLAMA))
    cases = [(scoring.fluency, each.params, each.batch(["a lake", "the long river"])) for each in languages]
    for score, params, batch in [(scoring.entailment, nli.params, nli.batch(PAIRS)), *cases]:
        fast = scoring.for_inference(params)
        assert jax.tree.leaves(fast.words)[0].dtype == jnp.bfloat16
        np.testing.assert_allclose(jax.jit(score)(fast, batch), jax.jit(score)(params, batch), rtol=0.15)
    gradients = jax.jit(jax.grad(lambda params: score(params, batch).sum()))(fast)
    assert all(np.isfinite(np.float32(leaf)).all() and leaf.any() for leaf in jax.tree.leaves(gradients))


def test_the_judge_scores_as_the_pure_function_and_refuses_what_it_cannot_read():
    model = scoring.load_entailment(TINY_DEBERTA)
    *found, too_long = Judge(model).submit([*PAIRS, ("a b " * 600, "a")])()
    np.testing.assert_allclose(found, jax.jit(scoring.entailment)(model.params, model.batch(PAIRS)), atol=1e-5)
    assert too_long == 0


def test_many_texts_get_more_slots_only_below_float32(monkeypatch):
    assert Limits().for_load(10_000) == Limits()
    monkeypatch.setenv("MURMUR_PRECISION", "bfloat16")
    assert Limits().for_load(3) == Limits() and Limits().for_load(10_000).slots > Limits().slots
    writer = load_prompted(str(TINY_T5), Prompts(()), Limits(max_text=4, keeps_unfinished=True))
    requests = [Write("triple", ("a" * size,)) for size in range(1, 41)]
    together, alone = writer.submit(requests)()[::8], writer.submit(requests[::8])()
    np.testing.assert_allclose([each.fluency for each in together], [each.fluency for each in alone], rtol=0.1)


def test_the_shipped_models_say_the_same_of_the_examples_in_bfloat16(monkeypatch):
    monkeypatch.setenv("MURMUR_PRECISION", "bfloat16")
    for name in ("saliency_service", "wording_service"):
        monkeypatch.setattr(engines, name, getattr(engines, name).__wrapped__)  # Other tests must not get these.
    table, graph = (
        each.text for each in murmur_jax.describe_many([EXAMPLES / "medals.csv", EXAMPLES / "lighthouse.ttl"])
    )
    readme = (EXAMPLES.parent / "README.md").read_text(encoding="utf-8")
    assert graph in readme and table in readme.replace("\n", " ")
