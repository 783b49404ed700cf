"""Fluency: how likely a language model finds a text."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
import optax
import tokenizers
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models import hub, t5
from murmur_jax.models.llama import LLAMA, Llama
from murmur_jax.runtime.shapes import pad_and_mask

_LENGTHS = (1, 16, 24, 32, 40, 48, 64, 80, 96, 128, 192, 256, 512, 1024, 2048)


class TextBatch(NamedTuple):
    """A text after its prompt, which for T5 is the source. Prompts are padded on the left, and texts on the right."""

    prompt: Int[Array | np.ndarray, "*batch prompt"]
    prompt_mask: Bool[Array | np.ndarray, "*batch prompt"]
    text: Int[Array | np.ndarray, "*batch length"]
    text_mask: Bool[Array | np.ndarray, "*batch length"]


def fluency(params: t5.T5 | Llama, batch: TextBatch) -> Float[Array, "*batch"]:
    """The geometric mean of the probabilities of each text's tokens."""
    prompt, prompt_mask, text, text_mask = map(jnp.asarray, batch)
    if isinstance(params, t5.T5):
        logits = params(prompt, prompt_mask, jnp.roll(text, 1, axis=-1).at[..., 0].set(t5.START))
    else:
        hidden, _ = params.read(jnp.concatenate([prompt, text], -1), jnp.concatenate([prompt_mask, text_mask], -1))
        logits = params.logits(hidden[..., prompt.shape[-1] - 1 : -1, :])
    surprise = optax.softmax_cross_entropy_with_integer_labels(logits, text)
    return jnp.exp(-surprise.sum(axis=-1, where=text_mask) / jnp.maximum(text_mask.sum(axis=-1), 1))


class LanguageModel(NamedTuple):
    """`fluency(params, batch(texts))` scores texts."""

    params: t5.T5 | Llama
    tokenizer: tokenizers.Tokenizer
    ends: tuple[int, ...]  # The tokens that end a text.

    def batch(self, texts: Sequence[str], prompts: Sequence[str] | None = None) -> TextBatch:
        is_t5 = isinstance(self.params, t5.T5)
        # A decoder needs one token to predict the first from.
        before = [self.tokenizer.encode(prompt).ids or [self.ends[0]] for prompt in prompts or [""] * len(texts)]
        after = [self.tokenizer.encode(text, add_special_tokens=is_t5).ids for text in texts]
        prompt, prompt_mask = pad_and_mask([row[::-1] for row in before], _LENGTHS)
        return TextBatch(prompt[:, ::-1], prompt_mask[:, ::-1], *pad_and_mask(after, _LENGTHS))


def load_language_model(model: str | os.PathLike[str], *, on_device: bool = True) -> LanguageModel:
    """Loads a model of the T5 or the Llama family, from the hub by name or from a folder."""
    folder = hub.find_checkpoint(os.fspath(model))
    config = hub.read_config(folder)
    params = (t5.T5_FORMAT if config.get("model_type") == "t5" else LLAMA).load(folder, on_device=on_device)
    return LanguageModel(params, hub.read_tokenizer(folder), tuple(np.ravel(config.get("eos_token_id") or 1).tolist()))
