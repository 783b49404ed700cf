"""Pure functions that run each kind of language model under the shared decoders."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int

from murmur_jax.models import t5
from murmur_jax.models.decoding import Decoded, decode
from murmur_jax.models.layers import Memory, mask_bias
from murmur_jax.models.llama import Context, Llama
from murmur_jax.models.products import logits_of
from murmur_jax.models.shortlist import Shortlist
from murmur_jax.models.streaming import Pace, Stepper, stream

_NEVER = 2**30


def generate_t5(
    model: t5.T5,
    source: Int[Array, "batch source"],
    limits: Int[Array, " batch"],
    *,
    max_length: int,
    pace: Pace,
    widths: Sequence[int] = (),
    common: Int[Array, " common"] | None = None,
    required: Bool[Array, "batch source"] | None = None,
) -> Decoded:
    """A text for each source, which is padded with zeros.

    Args:
      model: the model.
      source: its inputs.
      limits: the most tokens for each row.
      max_length: the most tokens for any row.
      pace: how the rows are scheduled.
      widths: those short of the sources' own to which the encoder may cut them. Each adds to the compilation.
      common: if given, only these tokens and the source's own are written.
      required: the source's tokens that are then favoured until they have been.
    """
    source, is_required = jnp.asarray(source), jnp.zeros_like(source, bool) if required is None else required
    vectors = model.output_vectors(common)

    def begin(rows: Array) -> tuple[t5.Encoded, Shortlist | None]:
        tokens = source[rows]
        encoded = t5.Encoded(_encode(model, tokens, widths), mask_bias((tokens > 0)[:, None, :]))
        shortlist = None if common is None else Shortlist.of(model, common, tokens, jnp.asarray(is_required)[rows])
        return jax.tree.map(lambda array: array[:, None], encoded), shortlist  # The beams share both.

    def blank_cache(shape: tuple[int, int], length: int) -> tuple[list[Memory], Array]:
        choices = 0 if common is None else len(common) + source.shape[1]
        return model.blank_cache(shape, length), jnp.zeros((*shape, choices), jnp.int32)

    def step(tokens: Array, position: Array, cache: tuple[list[Memory], Array], begun: Any) -> tuple[Array, Any]:
        (encoded, shortlist), (memories, first_read) = begun, cache
        hidden, memories = model.step(tokens, position, memories, encoded)
        if shortlist is None:
            return logits_of(hidden, vectors), (memories, first_read)
        places = (position[..., None] + jnp.arange(tokens.shape[-1]))[..., None]
        now = jnp.where(tokens[..., None] == shortlist.tokens[:, None, None], places, _NEVER).min(axis=-2)
        first_read = jnp.where(first_read < position[..., None], first_read, now)
        logits = shortlist.logits(hidden, vectors) + shortlist.urging(first_read[..., None, :] > places)
        return logits, (memories, first_read)

    stepper = Stepper(begin, blank_cache, step, lambda tokens: tokens == t5.END, lambda b: b[1] and b[1].tokens)
    return _search(stepper, source, jnp.full(len(source), t5.START), limits, max_length, pace)


def _encode(model: t5.T5, tokens: Int[Array, "rows source"], widths: Sequence[int]) -> list[Memory]:
    """Encodes at the least width that holds the tokens, and pads the result."""

    def encode(width: int) -> list[Memory]:
        memories = model.encode(tokens[:, :width], (tokens > 0)[:, None, :width])
        return _padded(memories, tokens.shape[1])

    branches = [functools.partial(encode, width) for width in (*widths, tokens.shape[1])]
    return jax.lax.switch((np.array(widths, np.int32) < (tokens > 0).sum(axis=1).max()).sum(), branches)


@functools.partial(jax.jit, static_argnums=1)
def _padded(memories: list[Memory], width: int) -> list[Memory]:
    return [memory.padded(width) for memory in memories]


def generate_llama(
    model: Llama,
    prefix: Context,
    prompt: Int[Array, "batch prompt"],
    lengths: Int[Array, " batch"],
    limits: Int[Array, " batch"],
    is_end: Bool[Array, " vocabulary"],
    *,
    max_length: int,
    pace: Pace,
    chunk: int,
) -> Decoded:
    """What follows the shared prefix and each prompt. A prompt is read `chunk` tokens at a time, until it ends."""
    prompt, last = jnp.pad(prompt, ((0, 0), (0, -prompt.shape[1] % chunk))), jnp.asarray(lengths) - 1

    def begin(rows: Array) -> Context:
        def read(number: Array, cache: list[Memory]) -> list[Memory]:
            tokens = jax.lax.dynamic_slice_in_dim(prompt[rows], number * chunk, chunk, axis=1)
            return model.step(tokens, number * chunk, cache, prefix)[1]

        chunks, blank = -(-last[rows].max() // chunk), model.blank_cache(rows.shape, prompt.shape[1])
        own = Context(jax.lax.fori_loop(0, chunks, read, blank), jnp.arange(prompt.shape[1]) < last[rows, None])
        return jax.tree.map(lambda array: array[:, None], own)  # The beams share it.

    def step(tokens: Array, position: Array, cache: list[Memory], own: Context) -> tuple[Array, list[Memory]]:
        hidden, cache = model.step(tokens, position, cache, prefix, own)
        return model.logits(hidden), cache

    stepper = Stepper(begin, model.blank_cache, step, jnp.asarray(is_end).__getitem__)
    return _search(stepper, prompt, prompt[jnp.arange(len(prompt)), last], limits, max_length, pace)


def _search(model: Stepper, sources: Array, first: Array, limits: Array, max_length: int, pace: Pace) -> Decoded:
    if pace.beams == 1:
        return stream(model, sources, first, limits, max_length=max_length, pace=pace)
    begun = jax.lax.map(model.begin, jnp.arange(len(first)).reshape(-1, math.gcd(len(first), pace.refill)))
    begun = jax.tree.map(lambda array: jax.lax.collapse(array, 0, 2), begun)

    def step(tokens: Array, position: Array, cache: Any) -> tuple[Array, Any]:
        logits, cache = model.step(tokens[..., None], position, cache, begun)
        return logits[..., 0, :], cache

    cache, choices = model.blank_cache((len(first), pace.beams), max_length), model.choices(begun)
    return decode(step, cache, first, limits, model.is_end, max_length=max_length, beams=pace.beams, choices=choices)
