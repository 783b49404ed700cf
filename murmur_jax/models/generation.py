"""Pure functions that run each kind of language model under the shared decoder."""

import math
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int

from murmur_jax.models import t5
from murmur_jax.models.decoding import Decoded, decode
from murmur_jax.models.layers import Memory, logits_of, mask_bias
from murmur_jax.models.llama import Context, Llama
from murmur_jax.models.shortlist import Shortlist

_ROWS_PER_ENCODING = 2


def generate_t5(
    model: t5.T5,
    source: Int[Array, "batch source"],
    limits: Int[Array, " batch"],
    *,
    max_length: int,
    beams: int = 1,
    common: Int[Array, " common"] | None = None,
    required: Bool[Array, "batch source"] | None = None,
) -> Decoded:
    """A text for each source, which is padded with zeros.

    With `common`, only those tokens and the source's own are written, and those of the source's that are
    `required` are favoured until they have been.
    """
    mask = (source > 0)[:, None, :]
    encoded = t5.Encoded(_encode_filled_rows(model, source), mask_bias(mask))
    encoded = jax.tree.map(lambda array: array[:, None], encoded)  # The beams share it.
    shortlist = None if common is None else Shortlist.of(model, common, source)
    vectors = model.output_vectors()

    def step(tokens: Array, position: Array, state: tuple[list[Memory], Array]) -> tuple[Array, Any]:
        hidden, cache = model.step(tokens, position, state[0], encoded)
        if not shortlist:
            return logits_of(hidden, vectors), (cache, state[1])
        owed = state[1] & (source[:, None] != tokens[..., None])
        return shortlist.logits(hidden) + shortlist.urging(owed), (cache, owed)

    owed = jnp.zeros_like(source, bool) if required is None else required
    return decode(
        step,
        (model.blank_cache((len(source), beams), max_length), jnp.repeat(owed[:, None], beams, axis=1)),
        jnp.full(len(source), t5.START),
        limits,
        lambda tokens: tokens == t5.END,
        max_length=max_length,
        beams=beams,
        choices=shortlist.tokens if shortlist else None,
    )


def _encode_filled_rows(model: t5.T5, source: Int[Array, "batch source"]) -> list[Memory]:
    """On a CPU, encoding the rows that only pad a batch would take longer than decoding the others."""

    def encode(tokens: Array) -> list[Memory]:
        return model.encode(tokens, (tokens > 0)[:, None, :])

    size = math.gcd(len(source), _ROWS_PER_ENCODING if jax.default_backend() == "cpu" else 0)
    chunks = source.reshape(-1, size, source.shape[1])
    blank = jax.tree.map(jnp.zeros_like, jax.eval_shape(encode, chunks[0]))
    memories = jax.lax.map(lambda chunk: jax.lax.cond(chunk.any(), encode, lambda _: blank, chunk), chunks)
    return jax.tree.map(lambda array: array.reshape(-1, *array.shape[2:]), memories)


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
