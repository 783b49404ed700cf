"""Pure functions that run each kind of language model under the shared decoder."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from murmur_jax.models import t5
from murmur_jax.models.decoding import Decoded, decode
from murmur_jax.models.layers import PRECISION, Memory, mask_bias
from murmur_jax.models.llama import Context, Llama
from murmur_jax.models.shortlist import Shortlist


def generate_t5(
    model: t5.T5,
    source: Int[Array, "batch source"],
    limits: Int[Array, " batch"],
    *,
    max_length: int,
    beams: int = 1,
    common: Int[Array, " common"] | None = None,
) -> Decoded:
    """A text for each source, which is padded with zeros. With `common`, only those tokens and its own are written."""
    mask = (source > 0)[:, None, :]
    encoded = t5.Encoded(model.encode(source, mask), mask_bias(mask))
    encoded = jax.tree.map(lambda array: array[:, None], encoded)  # The beams share it.
    shortlist = None if common is None else Shortlist.of(model, common, source)
    vectors = model.output_vectors()

    def step(tokens: Array, position: Array, cache: list[Memory]) -> tuple[Array, list[Memory]]:
        hidden, cache = model.step(tokens, position, cache, encoded)
        if shortlist:
            return shortlist.logits(hidden), cache
        return jnp.einsum("...d,vd->...v", hidden, vectors, precision=PRECISION), cache

    return decode(
        step,
        model.blank_cache((len(source), beams), max_length),
        jnp.full(len(source), t5.START),
        limits,
        lambda tokens: tokens == t5.END,
        max_length=max_length,
        beams=beams,
        choices=shortlist.tokens if shortlist else None,
    )


def generate_llama(
    model: Llama,
    prefix: Context,
    prompt: Int[Array, "batch prompt"],
    mask: Bool[Array, "batch prompt"],
    limits: Int[Array, " batch"],
    is_end: Bool[Array, " vocabulary"],
    *,
    max_length: int,
    beams: int = 1,
) -> Decoded:
    """What follows the shared prefix and each prompt, which is padded on the left."""
    _, own = model.read(prompt[:, :-1], mask[:, :-1], prefix)
    own = jax.tree.map(lambda array: array[:, None], own)  # The beams share it.

    def step(tokens: Array, position: Array, cache: list[Memory]) -> tuple[Array, list[Memory]]:
        hidden, cache = model.step(tokens, position, cache, prefix, own)
        return model.logits(hidden), cache

    cache = model.blank_cache((len(prompt), beams), max_length)
    return decode(step, cache, prompt[:, -1], limits, is_end.__getitem__, max_length=max_length, beams=beams)
