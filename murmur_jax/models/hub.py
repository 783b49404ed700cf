"""Finds a Hugging Face checkpoint, by name or in a folder, and reads its files. It never loads a pickle."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import huggingface_hub
import ml_dtypes  # noqa: F401  (It teaches NumPy the bfloat16 of many checkpoints.)
import numpy as np
import safetensors
import tokenizers

from murmur_jax.errors import ModelError

_NEEDED = ("config.json", "model.safetensors", "tokenizer.json")
_FETCHED = [*_NEEDED, "model-*.safetensors", "tokenizer_config.json", "vocab.txt"]


def find_checkpoint(name: str) -> Path:
    """The folder itself, or the hub's copy of the model. A cached model is used without going online."""
    if Path(name).is_dir():
        return Path(name)
    try:
        cached = [huggingface_hub.try_to_load_from_cache(name, file) for file in _NEEDED]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=_FETCHED))
    except Exception as error:  # The hub raises its HTTP client's errors as well as its own.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(f"cannot fetch the model {name!r}: {cause}") from None


def read_config(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / "config.json").read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot read the model's config in {folder}: {error}") from None


def read_tensors(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    """One at a time, from one file or from shards, so that a large model is never in memory twice."""
    files = sorted(folder.glob("model*.safetensors"))
    if not files:
        raise ModelError(f"{folder} holds no model.safetensors")
    try:
        for path in files:
            with safetensors.safe_open(path, "numpy") as file:
                yield from ((name, file.get_tensor(name)) for name in file.keys())  # noqa: SIM118
    except (OSError, safetensors.SafetensorError) as error:
        raise ModelError(f"cannot read the weights in {folder}: {error}") from None


def read_tokenizer(folder: Path) -> tokenizers.Tokenizer:
    """The checkpoint's tokenizer, with padding and truncation left to the caller."""
    try:
        if (folder / "tokenizer.json").exists():
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        else:
            import transformers  # It takes seconds to import, so it serves only where a vocabulary needs converting.

            tokenizer = transformers.AutoTokenizer.from_pretrained(folder).backend_tokenizer
    except Exception as error:  # `tokenizers` raises a bare Exception.
        raise ModelError(f"cannot read the tokenizer in {folder}: {str(error).strip().splitlines()[0]}") from None
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a cell is only text.
    return tokenizer
