"""Sends rows of work through one `jax.pmap` over this host's devices, without waiting for the answer."""

import collections
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import PyTree

# One row already fills a CPU. An accelerator needs many, and pads a short call for less than it compiles one.
_ROWS_PER_CPU, _ROWS_PER_ACCELERATOR = 1, 16


class Pmapped:
    """A pure `function(params, batch)` with its parameters placed on every local device, once."""

    def __init__(self, function: Callable[[Any, Any], jax.Array], params: PyTree) -> None:
        self.devices = jax.local_devices()
        self.calls = 0
        per_device = _ROWS_PER_CPU if self.devices[0].platform == "cpu" else _ROWS_PER_ACCELERATOR
        self.capacity = len(self.devices) * per_device  # Rows in one call.
        leaves, structure = jax.tree.flatten(params)  # Flattening a model on every call would cost milliseconds.
        everywhere = NamedSharding(Mesh(self.devices, ("devices",)), PartitionSpec())
        self._leaves = jax.device_put(leaves, everywhere)
        self._mapped = jax.pmap(
            lambda leaves, batch: function(jax.tree.unflatten(structure, leaves), batch),
            axis_name="devices",
            in_axes=(None, 0),
            devices=self.devices,
        )

    def submit(self, rows: Sequence[PyTree]) -> Callable[[], list[np.ndarray]]:
        """Starts on the rows, those of one shape together. The callable waits for each row's result."""
        by_shape = collections.defaultdict(list)
        for index, row in enumerate(rows):
            by_shape[tuple(leaf.shape for leaf in jax.tree.leaves(row))].append(index)
        groups = [
            same[at : at + self.capacity] for same in by_shape.values() for at in range(0, len(same), self.capacity)
        ]
        running = [self._start([rows[index] for index in group]) for group in groups]

        def wait() -> list[np.ndarray]:
            results: dict[int, np.ndarray] = {}
            for group, output in zip(groups, running, strict=True):
                results.update(zip(group, np.asarray(output).reshape(-1, *output.shape[2:]), strict=False))
            return [results[index] for index in range(len(rows))]

        return wait

    def _start(self, rows: list[PyTree]) -> jax.Array:
        rows = rows + rows[:1] * (self.capacity - len(rows))
        batch = jax.tree.map(lambda *parts: np.stack(parts).reshape(len(self.devices), -1, *parts[0].shape), *rows)
        self.calls += 1
        return self._mapped(self._leaves, batch)
