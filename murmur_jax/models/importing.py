"""Loads Hugging Face checkpoints. A model says how its names map to ours in a `Format`."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic

import jax
import numpy as np
from flax import nnx

from murmur_jax.errors import ModelError
from murmur_jax.models import adapters, hub
from murmur_jax.models.weights import Model, Weights, with_weights

_COMMON_RENAMES = ((r"norm/(weight|gamma)$", "norm/scale"), (r"norm/beta$", "norm/bias"), (r"/weight$", "/kernel"))


@dataclasses.dataclass(frozen=True)
class Format(Generic[Model]):
    model: Callable[[Any, nnx.Rngs], Model]
    config: Any  # A dataclass whose fields are keys of config.json.
    required: Mapping[str, Sequence[Any]]  # The values that we implement, for keys that the model does not read.
    renames: Sequence[tuple[str, str]]  # Applied in turn. A name that still holds a dot is left behind.
    derive: Callable[[dict[str, Any]], dict[str, Any]] = dict  # Works out the fields that config.json only implies.

    def read_config(self, folder: Path) -> Any:
        stored = hub.read_config(folder)
        for key, supported in self.required.items():
            if stored.get(key, supported[0]) not in supported:
                raise ModelError(f"{folder} has {key} {stored[key]!r}; only {supported[0]!r} is supported")
        stored |= self.derive(stored)
        names = (field.name for field in dataclasses.fields(self.config))
        return self.config(**{name: stored[name] for name in names if stored.get(name) is not None})

    def our_name(self, name: str) -> str:
        for pattern, replacement in (*self.renames, *_COMMON_RENAMES):
            name = re.sub(pattern, replacement, name)
        return name

    def read_weights(self, folder: Path) -> Weights:
        weights: Weights = {}
        for name, array in hub.read_tensors(folder):
            if "." not in (name := self.our_name(name)):
                weights[name] = (array.T if name.endswith("kernel") else array).astype(np.float32, copy=False)
        return weights

    def abstract(self, folder: Path) -> Model:
        config = self.read_config(folder)
        return jax.eval_shape(lambda: self.model(config, nnx.Rngs(0)))

    def load(self, name: str | Path, adapter: Weights | None = None, *, on_device: bool = True) -> Model:
        """Loads a model from the Hugging Face hub by name, or from a folder."""
        folder = hub.find_checkpoint(str(name))
        model = with_weights(self.abstract(folder), adapters.merge(self.read_weights(folder), adapter or {}))
        return jax.device_put(model) if on_device else model
