"""Beam search: a compiled loop over a static cache, for any model that can take a step."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

# (tokens, position, cache) -> (logits, cache). The cache's leaves open with the axes [batch, beams].
Step = Callable[[Int[Array, "batch beams"], Int[Array, ""], Any], tuple[Float[Array, "batch beams choices"], Any]]


class Decoded(NamedTuple):
    tokens: Int[Array, "*batch length"]  # The one that ends the text included; zeros after it.
    length: Int[Array, "*batch"]
    log_likelihood: Float[Array, "*batch"]
    has_ended: Bool[Array, "*batch"]  # False when the limit cut it short.

    @classmethod
    def blank(cls, shape: tuple[int, ...], length: int) -> "Decoded":
        tokens = jnp.zeros((*shape, length), jnp.int32)
        return cls(tokens, jnp.zeros(shape, jnp.int32), jnp.zeros(shape), jnp.zeros(shape, bool))


def decode(
    step: Step,
    cache: PyTree,
    first: Int[Array, " batch"],
    limits: Int[Array, " batch"],
    is_end: Callable[[Int[Array, "batch beams"]], Bool[Array, "batch beams"]],
    *,
    max_length: int,
    beams: int = 1,
    choices: Int[Array, "batch choices"] | None = None,
) -> Decoded:
    """The likeliest continuation of each row. One beam is greedy search.

    Args:
      step: the model.
      cache: its state before `first`, with room for `max_length` tokens.
      first: the token that each row starts from.
      limits: the most tokens for each row.
      is_end: which tokens end a text.
      max_length: the most tokens for any row.
      beams: the hypotheses kept for each row. Of those that end, the best mean log-likelihood wins.
      choices: the token that each logit stands for, when they do not span the vocabulary.
    """
    shape, rows = (len(first), beams), jnp.arange(len(first))[:, None]
    limits = jnp.minimum(limits, max_length)[:, None]
    one_live_beam = jnp.broadcast_to(jnp.where(jnp.arange(beams) == 0, 0.0, -jnp.inf), shape)
    start = Decoded.blank(shape, max_length)._replace(log_likelihood=one_live_beam)

    def is_open(kept: Decoded) -> Bool[Array, "batch beams"]:
        return ~kept.has_ended & (kept.length < limits)

    def extend(state: tuple[Array, Array, PyTree, Decoded]) -> tuple[Array, Array, PyTree, Decoded]:
        position, tokens, cache, kept = state
        logits, cache = step(tokens, position, cache)
        stays = jnp.where(jnp.arange(logits.shape[-1]) == 0, 0.0, -jnp.inf)  # A closed beam has one free successor.
        totals = kept.log_likelihood[..., None] + jnp.where(is_open(kept)[..., None], jax.nn.log_softmax(logits), stays)
        if beams == 1:
            totals, chosen = totals.max(axis=-1), totals.argmax(axis=-1)
        else:
            totals, best = jax.lax.top_k(totals.reshape(len(first), -1), beams)
            parents, chosen = jnp.divmod(best, logits.shape[-1])
            cache, kept = jax.tree.map(lambda array: array[rows, parents], (cache, kept))
        grows = is_open(kept)
        tokens = jnp.where(grows, chosen if choices is None else choices[rows, chosen], 0)
        has_ended = kept.has_ended | (grows & is_end(tokens))
        kept = Decoded(kept.tokens.at[..., position].set(tokens), kept.length + grows, totals, has_ended)
        return position + 1, tokens, cache, kept

    state = (jnp.int32(0), jnp.broadcast_to(first[:, None], shape), cache, start)
    *_, kept = jax.lax.while_loop(lambda state: is_open(state[-1]).any(), extend, state)
    merit = kept.log_likelihood / jnp.maximum(kept.length, 1) - 1e6 * ~kept.has_ended
    return jax.tree.map(lambda array: array[rows[:, 0], merit.argmax(axis=1)], kept)
