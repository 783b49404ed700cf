"""The table-once saliency scorer.

BERT reads the table once. Each step of a path is then a single token, which attends to the table and
to the steps before it. The table never attends to a step, so all candidates share its keys and values.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models.bert import Bert, BertConfig
from murmur_jax.models.layers import Linear, Memory, embedding, layer_norm

TRAIT_BUCKETS = 1024
TEXT_FIELDS = 3  # header, argument, result


class Steps(NamedTuple):
    """Id 0 is padding throughout."""

    words: Int[Array, "*batch steps fields words"]
    traits: Int[Array, "*batch steps traits"]
    anchor: Int[Array, "*batch steps"]  # The table token at which the step's column starts.
    follows: Bool[Array, "*batch steps stem"]  # The stem's steps that came before this one.


class EncodedTable(NamedTuple):
    mask: Bool[Array, "*batch length"]
    states: Float[Array, "*batch length dim"]
    memories: list[Memory]  # One for each layer.


class SaliencyBatch(NamedTuple):
    table: Int[Array, "*batch length"]
    stem: Steps  # The steps already taken, shared by the options.
    options: Steps

    @property
    def length(self) -> int:
        """Tokens in the longest table."""
        return int((self.table != 0).sum(axis=-1).max())

    def cut_to(self, length: int) -> "SaliencyBatch":
        return self._replace(table=self.table[..., :length])


class StepHead(nnx.Module):
    """The weights that BERT lacks: those that make a step one token, and one that scores it."""

    def __init__(self, config: BertConfig, rngs: nnx.Rngs) -> None:
        dim = config.hidden_size
        self.traits = embedding(TRAIT_BUCKETS, dim, rngs)
        self.word_norm = layer_norm(config.hidden_size, config.layer_norm_eps, rngs)
        self.mix = Linear((TEXT_FIELDS + 1) * dim, dim, rngs)
        self.norm = layer_norm(config.hidden_size, config.layer_norm_eps, rngs)
        self.score = Linear(dim, 1, rngs)


class TableOnceScorer(nnx.Module):
    def __init__(self, config: BertConfig, rngs: nnx.Rngs) -> None:
        self.bert = Bert(config, rngs)
        self.head = StepHead(config, rngs)


def encode_table(params: TableOnceScorer, tokens: Int[Array, "*batch length"]) -> EncodedTable:
    return EncodedTable(tokens != 0, *params.bert(tokens, tokens != 0))


def saliency(params: TableOnceScorer, batch: SaliencyBatch) -> Float[Array, "*batch options"]:
    """Each option's logit.

    Its sigmoid says how likely a person is to have taken the step rather than a perturbation of it,
    and a softmax over one stem's options says which of them they would take.
    """
    return score_steps(params, (encode_table(params, batch.table), batch.stem, batch.options))


def score_steps(params: TableOnceScorer, batch: tuple[EncodedTable, Steps, Steps]) -> Float[Array, "*batch options"]:
    """The second half of `saliency`, for a table that is already encoded."""
    (table_mask, table, memories), stem, options = batch
    stem_size = stem.anchor.shape[-1]
    steps_axis = table_mask.ndim - 1
    steps = jax.tree.map(lambda *both: jnp.concatenate(both, steps_axis), stem, options)

    x = _embed_steps(params, steps, table)
    sees_table = jnp.broadcast_to(table_mask[..., None, :], (*x.shape[:-1], table_mask.shape[-1]))
    mask = jnp.concatenate([sees_table, steps.follows], axis=-1)
    for layer, memory in zip(params.bert.layers, memories, strict=True):
        # No option is looked at, even by itself, so only the stem needs keys and values.
        x = layer(x, memory.extend(layer.remember(x[..., :stem_size, :])), mask)
    return params.head.score(x[..., stem_size:, :])[..., 0].astype(jnp.float32)


def _embed_steps(
    params: TableOnceScorer, steps: Steps, table: Float[Array, "*batch length dim"]
) -> Float[Array, "*batch steps dim"]:
    head = params.head
    fields = head.word_norm(sum_embeddings(params.bert.words, steps.words))
    column = jnp.take_along_axis(table, steps.anchor[..., None], axis=-2)
    content = jnp.concatenate([fields.reshape(*column.shape[:-1], -1), column], axis=-1)
    # Traits start small beside the normalised content, and would be slow to matter without the factor.
    return head.norm(head.mix(content) + 8 * sum_embeddings(head.traits, steps.traits))


def sum_embeddings(embed: nnx.Embed, ids: Int[Array, "*batch ids"]) -> Float[Array, "*batch dim"]:
    return jnp.where(ids[..., None] != 0, embed(ids), 0).sum(axis=-2)
