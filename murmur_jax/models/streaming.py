"""Greedy decoding of a queue of rows in one compiled loop, whose cost follows the work and not the queue's length.

A few slots are decoded together, and one that finishes takes the next row. Wording mostly copies, so each step also
guesses the next tokens from the row's source and checks them in the same pass. The text is that of plain greedy search.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

from murmur_jax.models.decoding import Decoded

_MATCHED = 4  # The last tokens by which a text finds its place in its source.
_FADING = 0.7  # The weight of each of them, against the one after it.


class Pace(NamedTuple):
    slots: int = 8
    window: int = 3  # Tokens that a slot reads in a step: the last one written, and the guesses after it.
    refill: int = 1  # Rows that are started together.
    beams: int = 1  # With more, `decoding.decode` takes all the rows in step, and guesses nothing.


class Stepper(NamedTuple):
    """A model, as a decoder sees it. Writing to a position of its cache must undo whatever lay there and after."""

    # Some rows of the queue, by index -> what the model needs to know of each.
    begin: Callable[[Int[Array, " rows"]], PyTree]
    # (rows, beams), length -> a cache.
    blank_cache: Callable[[tuple[int, int], int], PyTree]
    # (tokens, the position of the first, cache, what `begin` gave) -> (logits, cache)
    step: Callable[
        [Int[Array, "rows beams window"], Int[Array, "#rows #beams"], Any, Any],
        tuple[Float[Array, "rows beams window choices"], Any],
    ]
    is_end: Callable[[Int[Array, "..."]], Bool[Array, "..."]]
    # What `begin` gave -> the token that each logit stands for, when they do not span the vocabulary.
    choices: Callable[[Any], Int[Array, "rows choices"] | None] = lambda _: None


class _State(NamedTuple):
    started: Int[Array, ""]
    rows: Int[Array, " slots"]  # The row in each slot. A free slot points past the queue.
    begun: PyTree
    cache: PyTree
    decoded: Decoded  # Of the whole queue.


def stream(
    model: Stepper,
    sources: Int[Array, "queue source"],
    first: Int[Array, " queue"],
    limits: Int[Array, " queue"],
    *,
    max_length: int,
    pace: Pace,
) -> Decoded:
    """The greedy continuation of each row from its `first` token. A row with a limit of zero costs nothing."""
    queue, offsets, limits = len(first), jnp.arange(pace.window), jnp.minimum(limits, max_length)
    # The longest go first, so that the slots run dry together.
    order = jnp.pad(jnp.argsort(-limits), (0, pace.refill), constant_values=queue)
    wanted, begin = (limits > 0).sum(), jax.jit(model.begin)

    def can_refill(state: _State) -> Bool[Array, ""]:
        return (state.started < wanted) & ((state.rows == queue).sum() >= pace.refill)

    def refill(state: _State) -> _State:
        (slots,) = jnp.nonzero(state.rows == queue, size=pace.refill)
        rows = jax.lax.dynamic_slice_in_dim(order, state.started, pace.refill)
        begun = jax.tree.map(lambda old, new: old.at[slots].set(new), state.begun, begin(rows))
        rows = state.rows.at[slots].set(jnp.where(state.started + jnp.arange(pace.refill) < wanted, rows, queue))
        return state._replace(started=state.started + pace.refill, rows=rows, begun=begun)

    def advance(state: _State) -> _State:
        state = jax.lax.while_loop(can_refill, refill, state)
        rows, kept = state.rows, jax.tree.map(lambda array: array[state.rows], state.decoded)
        text = jnp.concatenate([first[rows, None], kept.tokens], axis=1)
        read = _with_guesses(text, kept.length, sources[rows], pace.window)
        logits, cache = model.step(read[:, None], kept.length[:, None], state.cache, state.begun)
        chosen, log_shares = _likeliest(logits[:, 0], model.choices(state.begun))

        # A choice stands if every guess before it was right.
        places, ends = kept.length[:, None] + offsets, model.is_end(chosen)
        goes_on = (read[:, 1:] == chosen[:, :-1]) & ~ends[:, :-1]
        stands = (jnp.cumsum(jnp.pad(~goes_on, ((0, 0), (1, 0))), axis=1) == 0) & (places < limits[rows, None])
        kept = Decoded(
            jnp.put_along_axis(kept.tokens, places, chosen * stands, axis=1, inplace=False, mode="drop"),
            kept.length + stands.sum(axis=1),
            kept.log_likelihood + log_shares.sum(axis=1, where=stands),
            (stands & ends).any(axis=1),
        )
        decoded = jax.tree.map(lambda old, new: old.at[rows].set(new, mode="drop"), state.decoded, kept)
        rows = jnp.where(kept.has_ended | (kept.length >= limits[rows]), queue, rows)
        return state._replace(rows=rows, cache=cache, decoded=decoded)

    shapes = begin.eval_shape(order[: pace.refill])
    state = _State(
        jnp.int32(0),
        jnp.full(pace.slots, queue),
        jax.tree.map(lambda shape: jnp.zeros((pace.slots, *shape.shape[1:]), shape.dtype), shapes),
        model.blank_cache((pace.slots, 1), max_length + pace.window),
        Decoded.blank((queue,), max_length),
    )
    return jax.lax.while_loop(lambda now: (now.started < wanted) | (now.rows < queue).any(), advance, state).decoded


def _with_guesses(
    text: Int[Array, "slots length"], last: Int[Array, " slots"], sources: Int[Array, "slots source"], window: int
) -> Int[Array, "slots window"]:
    """Each text's last token, then what follows the latest place in its source that is most like the text's end."""
    slots, back, places = jnp.arange(len(text))[:, None], jnp.arange(_MATCHED), jnp.arange(sources.shape[1])
    recent = jnp.where(back <= last[:, None], text[slots, last[:, None] - back], -1)
    is_alike = sources[:, places[:, None] - back] == recent[:, None]
    likeness = (is_alike * _FADING**back).sum(axis=-1) + 1e-5 * places
    best = jnp.where(jnp.roll(sources, -1, axis=1) > 0, likeness, -1).argmax(axis=1)
    return jnp.concatenate([recent[:, :1], sources[slots, best[:, None] + jnp.arange(1, window)]], axis=1)


def _likeliest(
    logits: Float[Array, "slots window choices"], choices: Int[Array, "slots choices"] | None
) -> tuple[Int[Array, "slots window"], Float[Array, "slots window"]]:
    best = logits.argmax(axis=-1)
    log_shares = -jnp.log(jnp.exp(logits - jnp.take_along_axis(logits, best[..., None], axis=-1)).sum(axis=-1))
    return best if choices is None else jnp.take_along_axis(choices, best, axis=1), log_shares
