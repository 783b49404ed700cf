"""DeBERTa-v2 and v3 with a classification head: BERT's layers, with attention that also weighs distances."""

import dataclasses
import functools
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models.bert import BERT, BertConfig, BertLayer
from murmur_jax.models.importing import Format
from murmur_jax.models.layers import (
    Linear,
    attend,
    block,
    embedding,
    gelu,
    layer_norm,
    mask_bias,
    repeated,
    split_heads,
)
from murmur_jax.models.products import PRECISION, multiply


@dataclasses.dataclass(frozen=True)
class DebertaConfig(BertConfig):
    layer_norm_eps: float = 1e-7
    position_buckets: int = 256
    conv_kernel_size: int = 0  # v2 mixes neighbouring words into its first layer.
    labels: tuple[str, ...] = ()


class Distances(NamedTuple):
    """One layer's view of each distance. Row `memory + j - i` is for token i looking at token j."""

    keys: Float[Array, "heads 2*memory head_dim"]
    queries: Float[Array, "heads 2*memory head_dim"]


class DebertaLayer(BertLayer):
    @block
    def project(self, distances: Float[Array, "2*memory dim"]) -> Distances:
        mirrored = jnp.roll(distances[::-1], 1, axis=0)
        return Distances(split_heads(self.key(distances), self.heads), split_heads(self.query(mirrored), self.heads))

    @functools.partial(block, static_argnums=(4,))
    def attend_by_distance(
        self,
        x: Float[Array, "*batch memory dim"],
        distances: Distances,
        mask: Bool[Array, "*batch memory"],
        length: int,
    ) -> Float[Array, "*batch length dim"]:
        """The new states of the first `length` tokens."""
        memory = self.remember(x)
        queries = split_heads(self.query(x[..., :length, :]), self.heads)
        scale = (3 * queries.shape[-1]) ** -0.5

        def by_distance(content: Array, table: Array) -> Array:
            return _by_position(multiply("...hqd,hrd->...hqr", content, table))

        to_positions = by_distance(queries, distances.keys)
        from_positions = by_distance(memory.keys.mT, distances.queries).swapaxes(-1, -2)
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
        self.layers = repeated(lambda rngs: DebertaLayer(config, rngs), config.num_hidden_layers, rngs)
        width = config.conv_kernel_size
        self.conv = nnx.Conv(dim, dim, width, precision=PRECISION, rngs=rngs) if width else None
        self.conv_norm = layer_norm(dim, epsilon, rngs) if width else None
        self.pooler = Linear(dim, dim, rngs)
        self.classifier = Linear(dim, len(config.labels), rngs)

    def project(self, length: int) -> list[Distances]:
        """What depends on the length alone, so that many batches can share it."""
        distances = self.distance_norm(self.distances(jnp.asarray(self._buckets(length))))
        return [layer.project(distances) for layer in self.layers]

    def __call__(
        self,
        tokens: Int[Array, "*batch length"],
        mask: Bool[Array, "*batch length"],
        projected: list[Distances] | None = None,
    ) -> Float[Array, "*batch labels"]:
        x = words = self.embedding_norm(self.words(tokens)) * mask[..., None]
        projected = projected or self.project(tokens.shape[-1])
        for depth, (layer, distances) in enumerate(zip(self.layers, projected, strict=True), 1):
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
