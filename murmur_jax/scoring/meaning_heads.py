"""The heads that say what columns mean, on the encoding that the saliency scorer makes of a table.

Each column becomes one token, from its span of that encoding and from plain statistics. A first token stands for
the table. Two small layers let them see each other, since a column's sense depends on its company.
"""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int

from murmur_jax.models.bert import BertConfig, BertLayer
from murmur_jax.models.layers import Linear, embedding, gelu, join_heads, layer_norm, repeated
from murmur_jax.runtime.shapes import pad_rows
from murmur_jax.scoring.packing import Tokenizer, trait_id
from murmur_jax.scoring.requests import ENDS, FORMS, MARKS, USES, VIEW_COLUMNS, ColumnBeliefs, ColumnsRequest
from murmur_jax.scoring.table_once import EncodedTable, TableOnceScorer, encode_table, sum_embeddings

_TRAIT_BUCKETS = 4096
_TRAITS_PER_COLUMN = 48
_POOLS = 4
_NOUN_PRIOR = -4.0  # Few nouns fit any one table.


@dataclasses.dataclass(frozen=True)
class HeadsConfig:
    dim: int = 256
    layers: int = 2
    dropout: float = 0.5
    temperature: float = 1.0  # Divides the logits of uses outside training, so that their probabilities are calibrated.


class ColumnBatch(NamedTuple):
    """Token 0 is the table's, with its title in place of a header. Id 0 is padding."""

    table: Int[Array, "*batch length"]
    spans: Int[Array, "*batch tokens 3"]  # Where the header starts, where the values start, and where they end.
    traits: Int[Array, "*batch tokens traits"]


class ColumnLogits(NamedTuple):
    uses: Float[Array, "*batch columns uses"]
    forms: Float[Array, "*batch columns forms"]
    ends: Float[Array, "*batch columns ends"]
    marks: Float[Array, "*batch columns marks"]
    nouns: Float[Array, "*batch nouns"]


class MeaningHeads(nnx.Module):
    def __init__(self, config: HeadsConfig, encoding_dim: int, nouns: tuple[str, ...], rngs: nnx.Rngs) -> None:
        dim = config.dim
        shape = BertConfig(hidden_size=dim, num_attention_heads=4, intermediate_size=2 * dim, layer_norm_eps=1e-5)
        self.nouns, self.dropout, self.temperature = nouns, config.dropout, config.temperature
        self.words = Linear(_POOLS * encoding_dim, dim, rngs)
        self.traits = embedding(_TRAIT_BUCKETS, dim, rngs)
        self.norm = layer_norm(dim, shape.layer_norm_eps, rngs)
        self.layers = repeated(lambda rngs: BertLayer(shape, rngs), config.layers, rngs)
        self.of_column = Linear(dim, sum(map(len, (USES, FORMS, ENDS, MARKS))), rngs)
        self.all_words = Linear(_POOLS * encoding_dim, dim, rngs)
        self.mix = Linear(3 * dim, dim, rngs)
        self.of_table = Linear(dim, len(nouns), rngs)

    def __call__(
        self,
        pooled: Float[Array, "*batch tokens pools"],
        traits: Int[Array, "*batch tokens traits"],
        key: jax.Array | None = None,
    ) -> ColumnLogits:
        """With a key, inputs are dropped at random, for training."""
        is_real = traits[..., 0] != 0
        if key is not None:
            pooled, traits = _dropped(pooled, traits, self.dropout, key)
        x = self.norm(0.5 * self.words(pooled) + 4 * sum_embeddings(self.traits, traits))
        for layer in self.layers:
            x = layer(x, layer.remember(x), is_real[..., None, :])
        cuts = np.cumsum([len(USES), len(FORMS), len(ENDS)])
        uses, forms, ends, marks = jnp.split(self.of_column(x[..., 1:, :]), cuts, axis=-1)
        shares = (is_real / jnp.maximum(1, is_real.sum(axis=-1, keepdims=True)))[..., None]
        whole = [x[..., 0, :], (shares * x).sum(axis=-2), self.all_words((shares * pooled).sum(axis=-2))]
        nouns = self.of_table(gelu(self.mix(jnp.concatenate(whole, axis=-1)))) + _NOUN_PRIOR
        return ColumnLogits(uses / (self.temperature if key is None else 1), forms, ends, marks, nouns)


def _dropped(pooled: Array, traits: Array, rate: float, key: jax.Array) -> tuple[Array, Array]:
    first, second = jax.random.split(key)
    pooled = jnp.where(jax.random.bernoulli(first, rate, pooled.shape), 0, pooled / (1 - rate))
    return pooled, jnp.where(jax.random.bernoulli(second, rate / 2, traits.shape), 0, traits)


class MeaningModel(NamedTuple):
    scorer: TableOnceScorer
    heads: MeaningHeads


def read_columns(params: MeaningModel, batch: ColumnBatch) -> ColumnLogits:
    """The logits of each column's use, form, better end and marks, and of each noun for the rows."""
    return read_encoded(params.heads, (encode_table(params.scorer, batch.table), batch.spans, batch.traits))


def read_encoded(heads: MeaningHeads, batch: tuple[EncodedTable, Array, Array]) -> ColumnLogits:
    """The second half of `read_columns`, for a table that is already encoded."""
    table, spans, traits = batch
    return heads(pool(table, spans), traits)


def pool(table: EncodedTable, spans: Int[Array, "*batch tokens 3"]) -> Float[Array, "*batch tokens pools"]:
    """Means over each header and its values. The first layer knows the words themselves, and later ones their sense."""
    positions = jnp.arange(table.mask.shape[-1])

    def mean(states: Float[Array, "*batch length dim"], part: int) -> Float[Array, "*batch tokens dim"]:
        is_inside = (spans[..., part, None] <= positions) & (positions < spans[..., part + 1, None])
        return jax.nn.standardize(is_inside.astype(jnp.float32) @ states.astype(jnp.float32), epsilon=1e-3)

    first, middle = (join_heads(table.memories[at].values) for at in (0, len(table.memories) // 2))
    return jnp.concatenate([mean(first, 0), mean(middle, 0), mean(table.states, 0), mean(middle, 1)], axis=-1)


def pack_columns(tokenizer: Tokenizer, request: ColumnsRequest) -> ColumnBatch:
    """One row for `read_columns`, without a batch axis."""
    table, anchors = tokenizer.padded_table(request.view)
    ends = [*anchors[1:], length := int(np.count_nonzero(table))]
    spans = [(0, anchors[0], length)] + [
        (start + 1, min(start + 1 + len(tokenizer.words(header)), end), end)
        for start, end, header in zip(anchors, ends, request.headers, strict=True)
    ]
    traits = [[trait_id(trait, _TRAIT_BUCKETS) for trait in own] for own in request.traits]
    padded = pad_rows(spans, 1 + VIEW_COLUMNS, 3), pad_rows(traits, 1 + VIEW_COLUMNS, _TRAITS_PER_COLUMN)
    return ColumnBatch(table, *padded)  # type: ignore[arg-type]


def beliefs(logits: ColumnLogits, columns: int, nouns: Sequence[str]) -> ColumnBeliefs:
    """One table's probabilities. Rounding keeps a float's last bits, which vary between devices, from deciding."""
    *choices, marks = (np.exp(np.clip(np.asarray(each[:columns], float), -30, 30)) for each in logits[:-1])
    odds = np.exp(np.clip(np.asarray(logits.nouns, float), -30, 30))
    uses, forms, ends = ((each / each.sum(axis=1, keepdims=True)).round(4) for each in choices)
    accepted = dict(zip(nouns, (odds / (1 + odds)).round(4).tolist(), strict=True))
    return ColumnBeliefs(uses, forms, ends, (marks / (1 + marks)).round(4), accepted)
