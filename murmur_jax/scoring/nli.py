"""Entailment: whether one text follows from another."""

import functools
import os
from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import tokenizers
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.errors import ModelError
from murmur_jax.models import hub
from murmur_jax.models.deberta import DEBERTA, Deberta, Distances
from murmur_jax.models.weights import Weights
from murmur_jax.runtime.shapes import pad_and_mask

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
LENGTHS = (24, 32, 48, 96, 160, 256, 512)


class PairBatch(NamedTuple):
    tokens: Int[Array | np.ndarray, "*batch length"]
    mask: Bool[Array | np.ndarray, "*batch length"]


def entailment(params: Deberta, batch: PairBatch) -> Float[Array, "*batch"]:
    """The probability that each premise entails its hypothesis."""
    return _entailment(params, None, batch)


def entailment_in_chunks(params: Deberta, batch: PairBatch, rows: int) -> Float[Array, " batch"]:
    """The same, `rows` at a time. A chunk that holds only padding costs nothing, and scores zero."""
    score = functools.partial(_entailment, params, params.project(batch.tokens.shape[-1]))
    chunks = jax.tree.map(lambda array: array.reshape(-1, rows, array.shape[-1]), batch)
    return jax.lax.map(lambda c: jax.lax.cond(c.mask.any(), score, lambda _: jnp.zeros(rows), c), chunks).ravel()


def _entailment(params: Deberta, projected: list[Distances] | None, batch: PairBatch) -> Float[Array, "*batch"]:
    logits = params(jnp.asarray(batch.tokens), jnp.asarray(batch.mask), projected)
    return jax.nn.softmax(logits)[..., entailment_label(params)]


def entailment_label(model: Deberta) -> int:
    labels = [label.lower() for label in model.config.labels]
    if "entailment" not in labels:
        raise ModelError(f"the model is not one of entailment: its labels are {', '.join(labels) or 'missing'}")
    return labels.index("entailment")


class Entailment(NamedTuple):
    """`entailment(params, batch(pairs))` scores (premise, hypothesis) pairs."""

    params: Deberta
    tokenizer: tokenizers.Tokenizer

    def encode(self, pairs: Sequence[tuple[str, str]]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast([(*pair,) for pair in pairs])]

    def batch(self, pairs: Sequence[tuple[str, str]]) -> PairBatch:
        return padded(self.encode(pairs))


def padded(rows: Sequence[Sequence[int]]) -> PairBatch:
    return PairBatch(*pad_and_mask(rows, LENGTHS))


def load_entailment(
    model: str | os.PathLike[str] = DEFAULT_MODEL, adapter: Weights | None = None, *, on_device: bool = True
) -> Entailment:
    """Loads a DeBERTa-v2 or v3 NLI model with two or three labels, from the hub by name or from a folder."""
    folder = hub.find_checkpoint(os.fspath(model))
    params = DEBERTA.load(folder, adapter, on_device=on_device)
    entailment_label(params)
    return Entailment(params, hub.read_tokenizer(folder))
