"""The Llama family of decoders, which includes SmolLM2 and Mistral."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.errors import ModelError
from murmur_jax.models.importing import Format
from murmur_jax.models.layers import Attention, FeedForward, Memory, attend, block, embedding, mask_bias, repeated
from murmur_jax.models.products import logits_of


@dataclasses.dataclass(frozen=True)
class LlamaConfig:
    """The fields and defaults of transformers' LlamaConfig, with the rotary settings worked out."""

    frequencies: tuple[float, ...]  # Radians for each position, for each pair of a head's dimensions.
    vocab_size: int = 32000
    hidden_size: int = 4096
    intermediate_size: int = 11008
    num_hidden_layers: int = 32
    num_attention_heads: int = 32
    num_key_value_heads: int = 32
    rms_norm_eps: float = 1e-6
    tie_word_embeddings: bool = False


class Context(NamedTuple):
    """Tokens that were read earlier. It may lack batch axes, and then every row shares it."""

    memories: list[Memory]
    mask: Bool[Array, "*batch length"]


class LlamaLayer(nnx.Module):
    def __init__(self, config: LlamaConfig, rngs: nnx.Rngs) -> None:
        dim, epsilon = config.hidden_size, config.rms_norm_eps
        heads = config.num_attention_heads, config.num_key_value_heads
        self.attention = Attention(dim, *heads, 2 * len(config.frequencies), epsilon, rngs)
        self.feed_forward = FeedForward(dim, config.intermediate_size, jax.nn.silu, epsilon, rngs, gated=True)

    @block
    def __call__(
        self,
        x: Float[Array, "*batch length dim"],
        angles: Float[Array, "*batch 1 length pairs"],
        bias: Float[Array, "*#batch 1 length memory"],
        earlier: Sequence[tuple[Memory, Array]],
        cache: tuple[Memory, Int[Array, "*#batch"]] | None = None,
    ) -> tuple[Float[Array, "*batch length dim"], Memory]:
        normed = self.attention.norm(x)
        queries, memory = _rotate(self.attention.ask(normed), angles), self.attention.remember(normed)
        memory = memory._replace(keys=_rotate(memory.keys.mT, angles).mT)
        if cache is not None:
            memory = cache[0].write(memory, cache[1])
        x += self.attention.out(attend(queries * queries.shape[-1] ** -0.5, *earlier, (memory, bias)))
        return x + self.feed_forward(x), memory


def _rotate(x: Float[Array, "... head_dim"], angles: Float[Array, "... pairs"]) -> Float[Array, "... head_dim"]:
    (first, second), cos, sin = jnp.split(x, 2, axis=-1), jnp.cos(angles), jnp.sin(angles)
    return jnp.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)


class Llama(nnx.Module):
    def __init__(self, config: LlamaConfig, rngs: nnx.Rngs) -> None:
        self.config = config
        self.words = embedding(config.vocab_size, config.hidden_size, rngs)
        self.layers = repeated(lambda rngs: LlamaLayer(config, rngs), config.num_hidden_layers, rngs)
        self.norm = nnx.RMSNorm(config.hidden_size, epsilon=config.rms_norm_eps, rngs=rngs)
        self.head = None if config.tie_word_embeddings else embedding(config.vocab_size, config.hidden_size, rngs)

    def read(
        self, tokens: Int[Array, "*batch length"], mask: Bool[Array, "*batch length"], *earlier: Context
    ) -> tuple[Float[Array, "*batch length dim"], Context]:
        """The hidden states of tokens that follow `earlier`. Padding may stand anywhere."""
        is_visible = jnp.tri(tokens.shape[-1], dtype=bool) & mask[..., None, :]
        hidden, memories = self._run(tokens, jnp.cumsum(mask, axis=-1) - 1, is_visible, earlier, None)
        return hidden, Context(memories, mask)

    def blank_cache(self, batch: tuple[int, ...], length: int) -> list[Memory]:
        return [layer.attention.blank_memory(batch, length) for layer in self.layers]

    def step(
        self,
        tokens: Int[Array, "*batch window"],
        position: Int[Array, "*#batch"],
        cache: list[Memory],
        *earlier: Context,
    ) -> tuple[Float[Array, "*batch window dim"], list[Memory]]:
        """The hidden states after a few more tokens, the first of which is the cache's `position`th."""
        positions = position[..., None] + jnp.arange(tokens.shape[-1])
        is_visible = jnp.arange(cache[0].length) <= positions[..., None]
        return self._run(tokens, positions, is_visible, earlier, (cache, position))

    def logits(self, hidden: Float[Array, "*batch dim"]) -> Float[Array, "*batch vocabulary"]:
        return logits_of(hidden, (self.head or self.words).embedding.get_value())

    def _run(
        self,
        tokens: Int[Array, "*batch length"],
        positions: Int[Array, "*#batch length"],
        is_visible: Bool[Array, "*#batch length memory"],
        earlier: Sequence[Context],
        cache: tuple[list[Memory], Int[Array, "*#batch"]] | None,
    ) -> tuple[Float[Array, "*batch length dim"], list[Memory]]:
        positions += sum(context.mask.sum(axis=-1, keepdims=True) for context in earlier)
        angles = positions[..., None, :, None] * jnp.array(self.config.frequencies)
        biases = [mask_bias(context.mask[..., None, :]) for context in earlier]
        x, memories = self.words(tokens).astype(jnp.float32), []
        for depth, layer in enumerate(self.layers):
            seen = [(context.memories[depth], bias) for context, bias in zip(earlier, biases, strict=True)]
            x, memory = layer(x, angles, mask_bias(is_visible), seen, cache and (cache[0][depth], cache[1]))
            memories.append(memory)
        return self.norm(x), memories


def _derive(stored: dict[str, Any]) -> dict[str, Any]:
    heads = stored["num_attention_heads"]
    head_dim = stored.get("head_dim") or stored["hidden_size"] // heads
    rope = stored.get("rope_parameters") or stored.get("rope_scaling") or {}
    frequencies = float(rope.get("rope_theta") or stored.get("rope_theta", 1e4)) ** -(
        np.arange(0, head_dim, 2) / head_dim
    )
    if (kind := rope.get("rope_type") or rope.get("type", "default")) == "llama3":
        turns = rope["original_max_position_embeddings"] * frequencies / (2 * np.pi)
        kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
        frequencies *= kept + (1 - kept) / rope["factor"]
    elif kind != "default":
        raise ModelError(f"rotary positions of type {kind!r} are not supported")
    return {
        "frequencies": tuple(frequencies.tolist()),
        "num_key_value_heads": stored.get("num_key_value_heads") or heads,
    }


LLAMA = Format(
    Llama,
    LlamaConfig,
    required={
        "model_type": ["llama", "mistral"],
        "hidden_act": ["silu"],
        "attention_bias": [False],
        "mlp_bias": [False],
    },
    renames=(
        (r"^model\.embed_tokens\.weight", "words/embedding"),
        (r"^lm_head\.weight", "head/embedding"),
        (r"^model\.norm\.", "norm/"),
        (r"^model\.layers\.(\d+)\.", r"layers/\1/"),
        (r"input_layernorm\.", "attention/norm/"),
        (r"post_attention_layernorm\.", "feed_forward/norm/"),
        *((rf"self_attn\.{name[0]}_proj\.", f"attention/{name}/") for name in ("query", "key", "value", "out")),
        (r"mlp\.(\w+)_proj\.", r"feed_forward/\1/"),
    ),
    derive=_derive,
)
