"""The paper's saliency scorer: BERT reads the table again with every candidate path."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tokenizers
from flax import nnx
from jaxtyping import Array, Float, Int

from murmur_jax.models.bert import Bert, BertConfig
from murmur_jax.models.layers import Linear
from murmur_jax.runtime.shapes import bucket, pad_rows
from murmur_jax.scoring.packing import Packed, Tokenizer
from murmur_jax.scoring.requests import Request, Step

_PATH_TOKENS = 64
_LENGTH_BUCKETS = (192, 384)
_OPTIONS_PER_ROW = 16


class CrossBatch(NamedTuple):
    options: Int[Array, "*batch options length"]  # The table, then the path; negative ids mark the path.

    @property
    def length(self) -> int:
        """Tokens in the longest pair."""
        return int((self.options != 0).sum(axis=-1).max())

    def cut_to(self, length: int) -> "CrossBatch":
        return CrossBatch(self.options[..., :length])


class CrossEncoder(nnx.Module):
    def __init__(self, config: BertConfig, rngs: nnx.Rngs) -> None:
        self.bert = Bert(config, rngs)
        self.head = Linear(config.hidden_size, 1, rngs)


def cross_saliency(params: CrossEncoder, batch: CrossBatch) -> Float[Array, "*batch options"]:
    ids = batch.options
    hidden, _ = params.bert(abs(ids), ids != 0, segments=(ids < 0).astype(np.int32))
    return params.head(hidden[..., 0, :])[..., 0].astype(np.float32)


def path_text(steps: Sequence[Step]) -> str:
    """A path in execution order, with each step's result."""
    return " ; ".join(
        f"{step.module.replace('_', ' ')} {step.header} {step.argument} = {step.result}" for step in steps
    )


class PairPacker:
    """Turns a request into rows for `cross_saliency`."""

    def __init__(self, tokenizer: tokenizers.Tokenizer) -> None:
        self.tokenizer = Tokenizer(tokenizer)

    def pairs(self, request: Request) -> list[list[int]]:
        table, _ = self.tokenizer.table(request.view, _LENGTH_BUCKETS[-1] - _PATH_TOKENS)
        paths = (path_text([*branch.stem, option]) for branch in request.branches for option in branch.options)
        return [[*table, *(-token for token in self.tokenizer.words(path)[-_PATH_TOKENS:])] for path in paths]

    def pack(self, request: Request) -> list[Packed]:
        pairs = self.pairs(request)
        length = bucket(max(map(len, pairs), default=0), _LENGTH_BUCKETS)
        chunks = [pairs[at : at + _OPTIONS_PER_ROW] for at in range(0, len(pairs), _OPTIONS_PER_ROW)]
        return [Packed(CrossBatch(pad_rows(chunk, _OPTIONS_PER_ROW, length)), len(chunk)) for chunk in chunks]  # type: ignore[arg-type]

    def pack_example(self, request: Request, options: int, stem: int) -> CrossBatch:
        """One row of a fixed shape, for training."""
        return CrossBatch(pad_rows(self.pairs(request), options, _LENGTH_BUCKETS[-1]))  # type: ignore[arg-type]
