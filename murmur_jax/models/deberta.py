"""DeBERTa-v2 and v3 with a classification head: BERT's layers, with attention that also weighs distances."""

import dataclasses
import functools

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models.bert import BERT, BertConfig, BertLayer
from murmur_jax.models.importing import Format
from murmur_jax.models.layers import (
    PRECISION,
    Linear,
    attend,
    block,
    embedding,
    gelu,
    layer_norm,
    mask_bias,
    multiply,
    split_heads,
)


@dataclasses.dataclass(frozen=True)
class DebertaConfig(BertConfig):
    layer_norm_eps: float = 1e-7
    position_buckets: int = 256
    conv_kernel_size: int = 0  # v2 mixes neighbouring words into its first layer.
    labels: tuple[str, ...] = ()


class DebertaLayer(BertLayer):
    @functools.partial(block, static_argnums=(4,))
    def attend_by_distance(
        self,
        x: Float[Array, "*batch memory dim"],
        distances: Float[Array, "2*memory dim"],
        mask: Bool[Array, "*batch memory"],
        length: int,
    ) -> Float[Array, "*batch length dim"]:
        """The new states of the first `length` tokens. Row `memory + j - i` of `distances` is for i looking at j."""
        memory = self.remember(x)
        queries = split_heads(self.query(x[..., :length, :]), self.heads)
        scale = (3 * queries.shape[-1]) ** -0.5

        def by_distance(content: Array, table: Array) -> Array:
            scores = multiply("...hqd,hrd->...hqr", content, split_heads(table, self.heads))
            return _by_position(scores)

        to_positions = by_distance(queries, self.key(distances))
        from_positions = by_distance(memory.keys, self.query(jnp.roll(distances[::-1], 1, axis=0))).swapaxes(-1, -2)
        bias = scale * (to_positions + from_positions[..., :length, :]) + mask_bias(mask[..., None, :])
        return self.absorb(x[..., :length, :], attend(scale * queries, (memory, bias)))


def _by_position(scores: Float[Array, "*batch rows 2*memory"]) -> Float[Array, "*batch rows memory"]:
    """Entry (i, j) is `scores[i, memory + j - i]`. Rows one entry shorter do that without a gather."""
    *batch, rows, width = scores.shape
    flat = jnp.pad(scores.reshape(*batch, -1)[..., width // 2 :], [(0, 0)] * len(batch) + [(0, width // 2)])
    return flat[..., : rows * (width - 1)].reshape(*batch, rows, width - 1)[..., : width // 2]


class Deberta(nnx.Module):
    def __init__(self, config: DebertaConfig, rngs: nnx.Rngs) -> None:
        dim, epsilon = config.hidden_size, config.layer_norm_eps
        self.config = config
        self.words = embedding(config.vocab_size, dim, rngs)
        self.embedding_norm = layer_norm(dim, epsilon, rngs)
        self.distances = embedding(2 * config.position_buckets, dim, rngs)
        self.distance_norm = layer_norm(dim, epsilon, rngs)
        self.layers = nnx.List([DebertaLayer(config, rngs) for _ in range(config.num_hidden_layers)])
        width = config.conv_kernel_size
        self.conv = nnx.Conv(dim, dim, width, precision=PRECISION, rngs=rngs) if width else None
        self.conv_norm = layer_norm(dim, epsilon, rngs) if width else None
        self.pooler = Linear(dim, dim, rngs)
        self.classifier = Linear(dim, len(config.labels), rngs)

    def __call__(
        self, tokens: Int[Array, "*batch length"], mask: Bool[Array, "*batch length"]
    ) -> Float[Array, "*batch labels"]:
        x = words = self.embedding_norm(self.words(tokens)) * mask[..., None]
        distances = self.distance_norm(self.distances(jnp.asarray(self._buckets(tokens.shape[-1]))))
        for depth, layer in enumerate(self.layers, 1):
            is_last = depth == len(self.layers)  # Only the first token is classified.
            x = layer.attend_by_distance(x, distances, mask, 1 if is_last else tokens.shape[-1])
            if depth == 1 and self.conv and self.conv_norm:
                x = self.conv_norm(x + gelu(self.conv(words))[..., : x.shape[-2], :])
        return self.classifier(gelu(self.pooler(x[..., 0, :]))).astype(jnp.float32)

    def _buckets(self, length: int) -> Int[np.ndarray, " 2*length"]:
        behind, span = length - np.arange(2 * length), self.config.position_buckets
        near, distance = span // 2, np.abs(behind)
        reach = np.log(np.maximum(distance, near) / near) / np.log((self.config.max_position_embeddings - 1) / near)
        buckets = np.where(distance <= near, behind, np.sign(behind) * (np.ceil(reach * (near - 1)) + near))
        return np.clip(buckets + span, 0, 2 * span - 1).astype(np.int32)


DEBERTA = Format(
    Deberta,
    DebertaConfig,
    required={
        "model_type": ["deberta-v2"],
        "hidden_act": ["gelu"],
        "pooler_hidden_act": ["gelu"],
        "conv_act": ["gelu"],
        "conv_groups": [1],
        "relative_attention": [True],
        "share_att_key": [True],
        "position_biased_input": [False],
        "type_vocab_size": [0],
        "max_relative_positions": [-1],
        "norm_rel_ebd": ["layer_norm"],
        "pos_att_type": [["p2c", "c2p"], ["c2p", "p2c"], "p2c|c2p", "c2p|p2c"],
    },
    renames=(
        (r"^deberta\.", ""),
        (r"^encoder\.rel_embeddings\.weight", "distances/embedding"),
        (r"^encoder\.LayerNorm\.", "distance_norm/"),
        (r"^encoder\.conv\.conv\.", "conv/"),
        (r"^encoder\.conv\.LayerNorm\.", "conv_norm/"),
        (r"^(pooler|classifier)\.(dense\.)?", r"\1/"),
        *BERT.renames,
    ),
    derive=lambda stored: {"labels": tuple(sorted(stored.get("label2id", {}), key=stored.get("label2id", {}).get))},
)
