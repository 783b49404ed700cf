"""T5 and Flan-T5."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models.importing import Format
from murmur_jax.models.layers import (
    MASKED,
    Attention,
    FeedForward,
    Memory,
    attend,
    block,
    embedding,
    mask_bias,
    repeated,
)
from murmur_jax.models.products import logits_of

START, END = 0, 1  # The decoder starts from the padding token.


@dataclasses.dataclass(frozen=True)
class T5Config:
    """The fields and defaults of transformers' T5Config."""

    vocab_size: int = 32128
    d_model: int = 512
    d_kv: int = 64
    d_ff: int = 2048
    num_layers: int = 6
    num_decoder_layers: int = 6
    num_heads: int = 8
    relative_attention_num_buckets: int = 32
    relative_attention_max_distance: int = 128
    layer_norm_epsilon: float = 1e-6
    feed_forward_proj: str = "relu"
    scale_decoder_outputs: bool = True  # As the first T5 does, whose output layer is its embedding.


class Encoded(NamedTuple):
    """What the decoder sees of a source."""

    memories: list[Memory]
    bias: Float[Array, "*batch 1 #length source"]


class T5Layer(nnx.Module):
    def __init__(self, config: T5Config, rngs: nnx.Rngs, *, is_decoder: bool) -> None:
        sizes = config.d_model, config.num_heads, config.num_heads, config.d_kv, config.layer_norm_epsilon
        gated = config.feed_forward_proj == "gated-gelu"
        self.attention = Attention(*sizes, rngs)
        self.cross = Attention(*sizes, rngs) if is_decoder else None
        activation = jax.nn.gelu if gated else jax.nn.relu
        self.feed_forward = FeedForward(
            config.d_model, config.d_ff, activation, config.layer_norm_epsilon, rngs, gated=gated
        )

    @block
    def __call__(
        self,
        x: Float[Array, "*batch length dim"],
        bias: Float[Array, "*#batch heads length memory"],
        source: tuple[Memory, Array] | None = None,
        cache: tuple[Memory, Int[Array, "*#batch"]] | None = None,
    ) -> tuple[Float[Array, "*batch length dim"], Memory]:
        normed = self.attention.norm(x)
        memory = self.attention.remember(normed)
        if cache is not None:
            memory = cache[0].write(memory, cache[1])
        x += self.attention.out(attend(self.attention.ask(normed), (memory, bias)))
        if self.cross is not None and source is not None:
            x += self.cross.out(attend(self.cross.ask(self.cross.norm(x)), source))
        return x + self.feed_forward(x), memory


class T5Stack(nnx.Module):
    def __init__(self, config: T5Config, rngs: nnx.Rngs, *, is_decoder: bool) -> None:
        depth = config.num_decoder_layers if is_decoder else config.num_layers
        self.config, self.is_decoder = config, is_decoder
        self.distances = embedding(config.relative_attention_num_buckets, config.num_heads, rngs)
        self.layers = repeated(lambda rngs: T5Layer(config, rngs, is_decoder=is_decoder), depth, rngs)
        self.norm = nnx.RMSNorm(config.d_model, epsilon=config.layer_norm_epsilon, rngs=rngs)

    def position_bias(
        self, length: int, queries: Int[Array, "*batch queries"] | slice = slice(None)
    ) -> Float[Array, "*batch heads queries length"]:
        """Near distances have a bucket each, and far ones share theirs. The decoder sees nothing ahead."""
        ahead = np.arange(length) - np.arange(length)[:, None]
        count = self.config.relative_attention_num_buckets // (1 if self.is_decoder else 2)
        near, distance = count // 2, np.abs(ahead)
        reach = np.log(np.maximum(distance, near) / near) / np.log(self.config.relative_attention_max_distance / near)
        buckets = np.where(distance < near, distance, np.minimum(near + (reach * (count - near) + 1e-6), count - 1))
        buckets = jnp.asarray(buckets.astype(np.int32) + count * (ahead > 0))[queries]
        bias = self.distances(jnp.minimum(buckets, self.config.relative_attention_num_buckets - 1))
        return jnp.moveaxis(jnp.where(self.is_decoder & (buckets >= count)[..., None], MASKED, bias), -1, -3)


class T5(nnx.Module):
    def __init__(self, config: T5Config, rngs: nnx.Rngs) -> None:
        self.config = config
        self.words = embedding(config.vocab_size, config.d_model, rngs)
        self.encoder = T5Stack(config, rngs, is_decoder=False)
        self.decoder = T5Stack(config, rngs, is_decoder=True)
        self.head = None if config.scale_decoder_outputs else embedding(config.vocab_size, config.d_model, rngs)

    def encode(self, tokens: Int[Array, "*batch source"], mask: Bool[Array, "*batch #source source"]) -> list[Memory]:
        """The keys and values that each layer of the decoder attends to."""
        x, bias = self.words(tokens).astype(jnp.float32), self.encoder.position_bias(tokens.shape[-1]) + mask_bias(mask)
        for layer in self.encoder.layers:
            x, _ = layer(x, bias)
        x = self.encoder.norm(x)
        return [layer.cross.remember(x) for layer in self.decoder.layers if layer.cross]

    def decode(
        self, tokens: Int[Array, "*batch length"], source: Encoded, mask: Bool[Array, "*batch #length length"]
    ) -> Float[Array, "*batch length dim"]:
        """The hidden states after each token of a whole target."""
        x, bias = self.words(tokens).astype(jnp.float32), self.decoder.position_bias(tokens.shape[-1]) + mask_bias(mask)
        for layer, memory in zip(self.decoder.layers, source.memories, strict=True):
            x, _ = layer(x, bias, (memory, source.bias))
        return self.decoder.norm(x)

    def blank_cache(self, batch: tuple[int, ...], length: int) -> list[Memory]:
        return [layer.attention.blank_memory(batch, length) for layer in self.decoder.layers]

    def step(
        self, tokens: Int[Array, "*batch window"], position: Int[Array, "*#batch"], cache: list[Memory], source: Encoded
    ) -> tuple[Float[Array, "*batch window dim"], list[Memory]]:
        """The hidden states after a few more tokens, the first of which is the cache's `position`th."""
        x = self.words(tokens).astype(jnp.float32)
        bias = self.decoder.position_bias(cache[0].length, position[..., None] + jnp.arange(tokens.shape[-1]))
        written = []
        for layer, past, memory in zip(self.decoder.layers, cache, source.memories, strict=True):
            x, past = layer(x, bias, (memory, source.bias), (past, position))
            written.append(past)
        return self.decoder.norm(x), written

    def output_vectors(self, tokens: Int[Array, "*batch"] | None = None) -> Float[Array, "*batch dim"]:
        """The output layer's rows for these tokens, or for all."""
        table = (self.head or self.words).embedding.get_value()
        scale = self.config.d_model**-0.5 if self.config.scale_decoder_outputs else 1
        return scale * (table if tokens is None else table[tokens])

    def __call__(
        self,
        source: Int[Array, "*batch source"],
        mask: Bool[Array, "*batch source"],
        target: Int[Array, "*batch length"],
    ) -> Float[Array, "*batch length vocabulary"]:
        """The logits after each token of `target`, which opens with START."""
        encoded = Encoded(self.encode(source, mask[..., None, :]), mask_bias(mask[..., None, :]))
        hidden = self.decode(target, encoded, jnp.ones_like(target, bool)[..., None, :])
        return logits_of(hidden, self.output_vectors())


def _derive(stored: dict[str, Any]) -> dict[str, Any]:
    return {
        "num_decoder_layers": stored.get("num_decoder_layers") or stored.get("num_layers"),
        "scale_decoder_outputs": stored.get("scale_decoder_outputs", stored.get("tie_word_embeddings")),
    }


T5_FORMAT = Format(
    T5,
    T5Config,
    required={"model_type": ["t5"], "feed_forward_proj": ["gated-gelu", "relu"]},
    renames=(
        (r"^shared\.weight", "words/embedding"),
        (r"^lm_head\.weight", "head/embedding"),
        (r"^(\w+)\.block\.0\.layer\.0\.SelfAttention\.relative_attention_bias\.weight", r"\1/distances/embedding"),
        (r"^(\w+)\.final_layer_norm\.", r"\1/norm/"),
        (r"^(\w+)\.block\.(\d+)\.layer\.0\.", r"\1/layers/\2/attention/"),
        (r"^decoder\.block\.(\d+)\.layer\.1\.", r"decoder/layers/\1/cross/"),
        (r"^(\w+)\.block\.(\d+)\.layer\.\d\.", r"\1/layers/\2/feed_forward/"),
        (r"SelfAttention\.|EncDecAttention\.|DenseReluDense\.", ""),
        *(
            (rf"/{theirs}\.", f"/{ours}/")
            for theirs, ours in zip("qkvo", ("query", "key", "value", "out"), strict=True)
        ),
        (r"/wi_0\.", "/gate/"),
        (r"/wi(_1)?\.", "/up/"),
        (r"/wo\.", "/down/"),
        (r"/layer_norm\.", "/norm/"),
    ),
    derive=_derive,
)
