"""Loads Hugging Face BERT checkpoints."""

import dataclasses
import re
from pathlib import Path

import jax
import numpy as np
from flax import nnx

from murmur_jax.errors import ModelError
from murmur_jax.models import hub
from murmur_jax.models.bert import Bert, BertConfig
from murmur_jax.models.weights import Weights, with_weights

_RENAMES = (
    (r"^bert\.", ""),
    (r"^embeddings\.word_embeddings\.weight", "words/embedding"),
    (r"^embeddings\.position_embeddings\.weight", "positions/embedding"),
    (r"^embeddings\.token_type_embeddings\.weight", "segments/embedding"),
    (r"^embeddings\.LayerNorm\.", "embedding_norm/"),
    (r"^encoder\.layer\.(\d+)\.", r"layers/\1/"),
    (r"attention\.self\.(\w+)\.", r"\1/"),
    (r"attention\.output\.dense\.", "attention_out/"),
    (r"attention\.output\.LayerNorm\.", "attention_norm/"),
    (r"intermediate\.dense\.", "up/"),
    (r"output\.dense\.", "down/"),
    (r"output\.LayerNorm\.", "output_norm/"),
    (r"norm/(weight|gamma)$", "norm/scale"),
    (r"norm/beta$", "norm/bias"),
    (r"/weight$", "/kernel"),
)
_REQUIRED = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}


def read_bert_config(folder: Path) -> BertConfig:
    config = hub.read_config(folder)
    for key, supported in _REQUIRED.items():
        if config.get(key, supported) != supported:
            raise ModelError(f"{folder} has {key} {config[key]!r}; only {supported!r} is supported")
    return BertConfig(
        **{field.name: config[field.name] for field in dataclasses.fields(BertConfig) if field.name in config}
    )


def read_bert_weights(folder: Path) -> Weights:
    """The encoder's weights under our names. Task heads and the pooler are left behind."""
    weights: Weights = {}
    for name, array in hub.read_tensors(folder).items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        if "." not in name:
            weights[name] = (array.T if name.endswith("kernel") else array).astype(np.float32, copy=False)
    return weights


def load_bert(name: str) -> Bert:
    """Loads a model from the Hugging Face hub by name, or from a folder."""
    folder = hub.find_checkpoint(name)
    config = read_bert_config(folder)
    return jax.device_put(with_weights(nnx.eval_shape(lambda: Bert(config, nnx.Rngs(0))), read_bert_weights(folder)))
