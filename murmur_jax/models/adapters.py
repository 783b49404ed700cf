"""Adapters: what training changed in a base model, and the file that holds them.

An adapter is a flat dictionary. A pair `X/lora_a`, `X/lora_b` adds its product to the base's `X`;
any other entry is a weight in its own right.
"""

import json
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import safetensors
import safetensors.numpy

from murmur_jax.errors import ModelError
from murmur_jax.files import write_whole
from murmur_jax.models.weights import LowRank, Weights

FORMAT_VERSION = 1
_FILE = "adapter.safetensors"


def init_lora(base: Weights, rank: int, key: jax.Array) -> Weights:
    """Low-rank factors for every kernel, whose product starts at zero."""
    adapter: Weights = {}
    for index, name in enumerate(sorted(name for name in base if name.endswith("/kernel"))):
        inputs, outputs = base[name].shape
        adapter[f"{name}/lora_a"] = jax.random.normal(jax.random.fold_in(key, index), (inputs, rank)) * inputs**-0.5
        adapter[f"{name}/lora_b"] = jnp.zeros((rank, outputs))
    return adapter


def trainable(base: Weights, rank: int, seed: int) -> tuple[Weights, Weights]:
    """What stays frozen and what is trained: low-rank factors, or at rank 0 every weight."""
    return (base, init_lora(base, rank, jax.random.key(seed))) if rank else ({}, base)


def resumed(base: Weights, adapter: Weights) -> tuple[Weights, Weights]:
    """The same, for an adapter that is trained further."""
    return {name: array for name, array in base.items() if name not in adapter}, adapter


def attach(base: Weights, adapter: Weights) -> Weights:
    """The adapted weights, with low-rank factors beside their kernels. Training differentiates through this."""
    adapted = dict(base)
    for name, array in adapter.items():
        target, _, part = name.rpartition("/")
        if part == "lora_a":
            b = adapter[f"{target}/lora_b"]
            if target not in base or base[target].shape != (len(array), b.shape[1]):
                raise ModelError(f"the adapter does not fit its base model at {target}")
            adapted[target] = LowRank(base[target], array, b)
        elif part != "lora_b":
            adapted[name] = array
    return adapted


def merge(base: Weights, adapter: Weights) -> Weights:
    """The adapted weights, as plain arrays. They are summed as checkpoints store them, outputs first."""
    return {
        name: (w.b.T @ w.a.T + w.base.T).T if isinstance(w, LowRank) else w for name, w in attach(base, adapter).items()
    }


def save_adapter(folder: Path, adapter: Weights, settings: dict[str, Any]) -> None:
    """Writes the adapter in float16, with the settings that rebuild its model."""
    tensors = {name: np.ascontiguousarray(array, np.float16) for name, array in adapter.items()}
    metadata = {"murmur_jax": json.dumps({"format_version": FORMAT_VERSION, **settings}, sort_keys=True)}
    write_whole(folder / _FILE, safetensors.numpy.save(tensors, metadata))


def read_adapter(folder: Path) -> tuple[str, Weights, dict[str, Any]]:
    """The adapter's role, weights and settings. One whose settings name no role is for saliency."""
    try:
        with safetensors.safe_open(folder / _FILE, "numpy") as file:
            settings = json.loads((file.metadata() or {})["murmur_jax"])
            adapter = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
    except (OSError, KeyError, ValueError, safetensors.SafetensorError) as error:
        raise ModelError(f"cannot read an adapter from {folder}: {error}") from None
    if (version := settings.pop("format_version", None)) != FORMAT_VERSION:
        raise ModelError(f"the adapter in {folder} has format {version}; this release reads format {FORMAT_VERSION}")
    return settings.pop("role", "saliency"), adapter, settings


def load_adapter(folder: Path, role: str = "saliency") -> tuple[Weights, dict[str, Any]]:
    stored, adapter, settings = read_adapter(folder)
    if stored != role:
        raise ModelError(f"{folder} holds an adapter for {stored}, not for {role}")
    return adapter, settings
