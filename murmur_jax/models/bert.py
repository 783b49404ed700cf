"""BERT. Keys and values are a step of their own, so that a prefix can be encoded once and shared."""

import dataclasses

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models.importing import Format
from murmur_jax.models.layers import (
    Linear,
    Memory,
    attend,
    block,
    embedding,
    gelu,
    layer_norm,
    mask_bias,
    repeated,
    split_heads,
)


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
    first_position: int = 0  # RoBERTa counts from past its padding token.


class BertLayer(nnx.Module):
    def __init__(self, config: BertConfig, rngs: nnx.Rngs) -> None:
        dim = config.hidden_size
        self.heads = config.num_attention_heads
        self.query = Linear(dim, dim, rngs)
        self.key = Linear(dim, dim, rngs)
        self.value = Linear(dim, dim, rngs)
        self.attention_out = Linear(dim, dim, rngs)
        self.attention_norm = layer_norm(dim, config.layer_norm_eps, rngs)
        self.up = Linear(dim, config.intermediate_size, rngs)
        self.down = Linear(config.intermediate_size, dim, rngs)
        self.output_norm = layer_norm(dim, config.layer_norm_eps, rngs)

    @block
    def remember(self, x: Float[Array, "*batch length dim"]) -> Memory:
        return Memory.of(self.key(x), self.value(x), self.heads)

    @block
    def __call__(
        self, x: Float[Array, "*batch length dim"], memory: Memory, mask: Bool[Array, "*batch #length memory"]
    ) -> Float[Array, "*batch length dim"]:
        queries = split_heads(self.query(x), self.heads)
        return self.absorb(x, attend(queries * queries.shape[-1] ** -0.5, (memory, mask_bias(mask))))

    def absorb(
        self, x: Float[Array, "*batch length dim"], attended: Float[Array, "*batch length dim"]
    ) -> Float[Array, "*batch length dim"]:
        x = self.attention_norm(x + self.attention_out(attended))
        return self.output_norm(x + self.down(gelu(self.up(x))))


class Bert(nnx.Module):
    def __init__(self, config: BertConfig, rngs: nnx.Rngs) -> None:
        self.first_position = config.first_position
        self.words = embedding(config.vocab_size, config.hidden_size, rngs)
        self.positions = embedding(config.max_position_embeddings, config.hidden_size, rngs)
        self.segments = embedding(config.type_vocab_size, config.hidden_size, rngs)
        self.embedding_norm = layer_norm(config.hidden_size, config.layer_norm_eps, rngs)
        self.layers = repeated(lambda rngs: BertLayer(config, rngs), config.num_hidden_layers, rngs)

    def __call__(
        self,
        tokens: Int[Array, "*batch length"],
        mask: Bool[Array, "*batch length"],
        segments: Int[Array, "*batch length"] | None = None,
    ) -> tuple[Float[Array, "*batch length dim"], list[Memory]]:
        """The last hidden states, and each layer's keys and values."""
        segments = jnp.zeros_like(tokens) if segments is None else segments
        positions = self.first_position + jnp.arange(tokens.shape[-1])
        x = self.embedding_norm(self.words(tokens) + self.positions(positions) + self.segments(segments))
        memories = []
        for layer in self.layers:
            memories.append(layer.remember(x))
            x = layer(x, memories[-1], mask[..., None, :])
        return x, memories


BERT = Format(
    Bert,
    BertConfig,
    required={"model_type": ["bert"], "hidden_act": ["gelu"], "position_embedding_type": ["absolute"]},
    renames=(
        (r"^bert\.", ""),
        (r"^embeddings\.word_embeddings\.weight", "words/embedding"),
        (r"^embeddings\.position_embeddings\.weight", "positions/embedding"),
        (r"^embeddings\.token_type_embeddings\.weight", "segments/embedding"),
        (r"^embeddings\.LayerNorm\.", "embedding_norm/"),
        (r"^encoder\.layer\.(\d+)\.", r"layers/\1/"),
        (r"attention\.self\.(query|key|value)(?:_proj)?\.", r"\1/"),
        (r"attention\.output\.dense\.", "attention_out/"),
        (r"attention\.output\.LayerNorm\.", "attention_norm/"),
        (r"intermediate\.dense\.", "up/"),
        (r"output\.dense\.", "down/"),
        (r"output\.LayerNorm\.", "output_norm/"),
    ),
)
ROBERTA = Format(
    Bert,
    BertConfig,
    required={**BERT.required, "model_type": ["roberta"]},
    renames=((r"^roberta\.", ""), *BERT.renames),
    derive=lambda stored: {"first_position": stored.get("pad_token_id", 1) + 1},
)
