"""An output layer over a few tokens: common words, and those of each row's own source.

Wording mostly copies, so this loses nothing, spares a third of a small decoder's work, and leaves the
model few names to invent.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models.layers import MASKED, logits_of, multiply
from murmur_jax.models.t5 import END, T5

# Logits added to a token that the text still owes, and taken from its end until it owes none.
_URGE, _RESTRAINT = 2.0, 6.0


class Shortlist(NamedTuple):
    tokens: Int[Array, "batch choices"]  # The common words, then the source's.
    is_first: Bool[Array, "batch choices"]  # A token competes once, however often it is listed.
    places: Int[Array, "batch source"]  # Where each of the source's tokens competes.
    common: Float[Array, "common dim"]
    own: Float[Array, "batch source dim"]

    @classmethod
    def of(cls, model: T5, common: Int[Array, " common"], source: Int[Array, "batch source"]) -> "Shortlist":
        tokens = jnp.concatenate([jnp.broadcast_to(common, (len(source), len(common))), source], axis=1)
        places = (source[:, :, None] == tokens[:, None, :]).argmax(axis=-1)
        is_new = (places == len(common) + jnp.arange(source.shape[1])) & (source > 0)
        return cls(
            tokens,
            jnp.pad(is_new, ((0, 0), (len(common), 0)), constant_values=True),
            places,
            model.output_vectors(common),
            model.output_vectors(source),
        )

    def logits(self, hidden: Float[Array, "batch length dim"]) -> Float[Array, "batch length choices"]:
        common = logits_of(hidden, self.common)
        own = multiply("bld,bsd->bls", hidden, self.own)
        return jnp.where(self.is_first[:, None], jnp.concatenate([common, own], axis=-1), MASKED)

    def urging(self, owed: Bool[Array, "batch beams source"]) -> Float[Array, "batch beams choices"]:
        rows, beams = jnp.ogrid[: owed.shape[0], : owed.shape[1]]
        is_owed = jnp.zeros((*owed.shape[:2], self.tokens.shape[1]), bool)
        is_owed = is_owed.at[rows[..., None], beams[..., None], self.places[:, None]].max(owed)
        return _URGE * is_owed - _RESTRAINT * (owed.any(axis=-1, keepdims=True) & (self.tokens == END)[:, None])
