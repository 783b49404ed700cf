"""BERT. Keys and values are a step of their own, so that a prefix can be encoded once and shared."""

import dataclasses
from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

# Accelerators otherwise round float32 products to fewer bits.
PRECISION = jax.lax.Precision.HIGHEST
_INIT = nnx.initializers.normal(0.02)


@dataclasses.dataclass(frozen=True)
class BertConfig:
    """The fields and defaults of transformers' BertConfig."""

    vocab_size: int = 30522
    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    intermediate_size: int = 3072
    max_position_embeddings: int = 512
    type_vocab_size: int = 2
    layer_norm_eps: float = 1e-12


class Memory(NamedTuple):
    """What one layer's attention can look at."""

    keys: Float[Array, "*batch memory heads head_dim"]
    values: Float[Array, "*batch memory heads head_dim"]

    def extend(self, other: "Memory") -> "Memory":
        return Memory(*(jnp.concatenate(both, axis=-3) for both in zip(self, other, strict=True)))


def linear(inputs: int, outputs: int, rngs: nnx.Rngs) -> nnx.Linear:
    return nnx.Linear(inputs, outputs, kernel_init=_INIT, precision=PRECISION, rngs=rngs)


def embedding(count: int, dim: int, rngs: nnx.Rngs) -> nnx.Embed:
    return nnx.Embed(count, dim, embedding_init=_INIT, rngs=rngs)


def layer_norm(config: BertConfig, rngs: nnx.Rngs) -> nnx.LayerNorm:
    return nnx.LayerNorm(config.hidden_size, epsilon=config.layer_norm_eps, use_fast_variance=False, rngs=rngs)


def _gelu(x: Float[Array, "..."]) -> Float[Array, "..."]:
    """The exact GELU. `jax.nn.gelu` computes it with erfc, which takes three times as long on a CPU."""
    return 0.5 * x * (1 + jax.lax.erf(x * 0.5**0.5))


class BertLayer(nnx.Module):
    def __init__(self, config: BertConfig, rngs: nnx.Rngs) -> None:
        dim = config.hidden_size
        self.heads = config.num_attention_heads
        self.query = linear(dim, dim, rngs)
        self.key = linear(dim, dim, rngs)
        self.value = linear(dim, dim, rngs)
        self.attention_out = linear(dim, dim, rngs)
        self.attention_norm = layer_norm(config, rngs)
        self.up = linear(dim, config.intermediate_size, rngs)
        self.down = linear(config.intermediate_size, dim, rngs)
        self.output_norm = layer_norm(config, rngs)

    def _split_heads(self, x: Float[Array, "*batch length dim"]) -> Float[Array, "*batch length heads head_dim"]:
        return x.reshape(*x.shape[:-1], self.heads, -1)

    # Both methods are jitted so that a model traces one layer, not each of them.
    @jax.jit
    def remember(self, x: Float[Array, "*batch length dim"]) -> Memory:
        return Memory(self._split_heads(self.key(x)), self._split_heads(self.value(x)))

    @jax.jit
    def __call__(
        self, x: Float[Array, "*batch length dim"], memory: Memory, mask: Bool[Array, "*batch #length memory"]
    ) -> Float[Array, "*batch length dim"]:
        queries = self._split_heads(self.query(x))
        logits = jnp.einsum(
            "...qhd,...khd->...hqk", queries * queries.shape[-1] ** -0.5, memory.keys, precision=PRECISION
        )
        weights = jax.nn.softmax(jnp.where(mask[..., None, :, :], logits, -1e9))
        attended = jnp.einsum("...hqk,...khd->...qhd", weights, memory.values, precision=PRECISION)
        x = self.attention_norm(x + self.attention_out(attended.reshape(x.shape)))
        return self.output_norm(x + self.down(_gelu(self.up(x))))


class Bert(nnx.Module):
    def __init__(self, config: BertConfig, rngs: nnx.Rngs) -> None:
        self.words = embedding(config.vocab_size, config.hidden_size, rngs)
        self.positions = embedding(config.max_position_embeddings, config.hidden_size, rngs)
        self.segments = embedding(config.type_vocab_size, config.hidden_size, rngs)
        self.embedding_norm = layer_norm(config, rngs)
        self.layers = nnx.List([BertLayer(config, rngs) for _ in range(config.num_hidden_layers)])

    def __call__(
        self,
        tokens: Int[Array, "*batch length"],
        mask: Bool[Array, "*batch length"],
        segments: Int[Array, "*batch length"] | None = None,
    ) -> tuple[Float[Array, "*batch length dim"], list[Memory]]:
        """The last hidden states, and each layer's keys and values."""
        segments = jnp.zeros_like(tokens) if segments is None else segments
        x = self.words(tokens) + self.positions(jnp.arange(tokens.shape[-1])) + self.segments(segments)
        x = self.embedding_norm(x)
        memories = []
        for layer in self.layers:
            memories.append(layer.remember(x))
            x = layer(x, memories[-1], mask[..., None, :])
        return x, memories
