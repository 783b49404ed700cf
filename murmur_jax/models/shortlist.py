"""An output layer over a few tokens: common words, and those of each row's own source.

Wording mostly copies, so this loses nothing, spares a third of a small decoder's work, and leaves the
model few names to invent.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models.layers import MASKED, PRECISION
from murmur_jax.models.t5 import T5


class Shortlist(NamedTuple):
    tokens: Int[Array, "batch choices"]  # The common words, then the source's.
    is_first: Bool[Array, "batch choices"]  # A token competes once, however often it is listed.
    common: Float[Array, "common dim"]
    own: Float[Array, "batch source dim"]

    @classmethod
    def of(cls, model: T5, common: Int[Array, " common"], source: Int[Array, "batch source"]) -> "Shortlist":
        is_common = jnp.zeros(model.config.vocab_size, bool).at[common].set(True)
        is_repeat = jnp.tril(source[:, :, None] == source[:, None, :], -1).any(axis=-1)
        is_new = ~is_common[source] & ~is_repeat & (source > 0)
        shared = jnp.broadcast_to(common, (len(source), len(common)))
        return cls(
            jnp.concatenate([shared, source], axis=1),
            jnp.concatenate([jnp.ones_like(shared, bool), is_new], axis=1),
            model.output_vectors(common),
            model.output_vectors(source),
        )

    def logits(self, hidden: Float[Array, "batch length dim"]) -> Float[Array, "batch length choices"]:
        common = jnp.einsum("bld,cd->blc", hidden, self.common, precision=PRECISION)
        own = jnp.einsum("bld,bsd->bls", hidden, self.own, precision=PRECISION)
        return jnp.where(self.is_first[:, None], jnp.concatenate([common, own], axis=-1), MASKED)
