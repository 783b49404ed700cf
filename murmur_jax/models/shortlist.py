"""An output layer over a few tokens: common words, and those of each row's own source.

Wording mostly copies, so this loses little, spares a third of a small decoder's work, and leaves the
model few names to invent.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models.layers import MASKED
from murmur_jax.models.products import logits_of, multiply
from murmur_jax.models.t5 import END, T5

# Logits added to a token that the text still owes, and taken from its end until it owes none.
_URGE, _RESTRAINT = 2.0, 6.0


class Shortlist(NamedTuple):
    tokens: Int[Array, "batch choices"]  # The common words, then the source's.
    is_first: Bool[Array, "batch choices"]  # A token competes once, however often it is listed.
    is_required: Bool[Array, "batch choices"]
    own: Float[Array, "batch source dim"]  # The output layer's rows for the source's tokens.

    @classmethod
    def of(
        cls,
        model: T5,
        common: Int[Array, " common"],
        source: Int[Array, "batch source"],
        required: Bool[Array, "batch source"] | bool = False,
    ) -> "Shortlist":
        tokens = jnp.concatenate([jnp.broadcast_to(common, (len(source), len(common))), source], axis=1)
        rows, vocabulary = jnp.arange(len(source))[:, None], (len(source), model.config.vocab_size)
        places = jnp.arange(tokens.shape[1])
        is_first = jnp.full(vocabulary, len(places)).at[rows, tokens].min(places)[rows, tokens] == places
        is_required = jnp.zeros(vocabulary, bool).at[rows, source].max(required)[rows, tokens]
        return cls(
            tokens, is_first & ((tokens > 0) | (places < len(common))), is_required, model.output_vectors(source)
        )

    def logits(
        self, hidden: Float[Array, "batch *many dim"], common: Float[Array, "common dim"]
    ) -> Float[Array, "batch *many choices"]:
        flat = hidden.reshape(len(hidden), -1, hidden.shape[-1])
        logits = jnp.concatenate([logits_of(flat, common), multiply("bld,bsd->bls", flat, self.own)], axis=-1)
        return jnp.where(self.is_first[:, None], logits, MASKED).reshape(*hidden.shape[:-1], -1)

    def urging(
        self, is_unwritten: Bool[Array, "batch beams window choices"]
    ) -> Float[Array, "batch beams window choices"]:
        owed = is_unwritten & self.is_required[:, None, None]
        return _URGE * owed - _RESTRAINT * (owed.any(axis=-1, keepdims=True) & (self.tokens == END)[:, None, None])
