"""Entailment: whether one text follows from another."""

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
from murmur_jax.models.deberta import DEBERTA, Deberta
from murmur_jax.models.weights import Weights
from murmur_jax.runtime.shapes import pad_and_mask

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
LENGTHS = (24, 40, 64, 96, 144, 256, 512)


class PairBatch(NamedTuple):
    tokens: Int[Array | np.ndarray, "*batch length"]
    mask: Bool[Array | np.ndarray, "*batch length"]


def entailment(params: Deberta, batch: PairBatch) -> Float[Array, "*batch"]:
    """The probability that each premise entails its hypothesis."""
    return jax.nn.softmax(params(*map(jnp.asarray, batch)))[..., entailment_label(params)]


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


def load_entailment(model: str | os.PathLike[str] = DEFAULT_MODEL, adapter: Weights | None = None) -> Entailment:
    """Loads a DeBERTa-v2 or v3 NLI model with two or three labels, from the hub by name or from a folder."""
    folder = hub.find_checkpoint(os.fspath(model))
    params = DEBERTA.load(folder, adapter)
    entailment_label(params)
    return Entailment(params, hub.read_tokenizer(folder))
