"""Sends rows of work through one `jax.pmap` over this host's devices, without waiting for the answer."""

import collections
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import PyTree

from murmur_jax.runtime.shapes import bucket

# One row already fills a CPU. An accelerator needs many.
_ROWS_PER_CPU = (1,)
_ROWS_PER_ACCELERATOR = (1, 8, 32)


class Pmapped:
    """A pure `function(params, batch)` with its parameters placed on every local device, once."""

    def __init__(self, function: Callable[[Any, Any], jax.Array], params: PyTree) -> None:
        self.devices = jax.local_devices()
        self.calls = 0
        self._row_buckets = _ROWS_PER_CPU if self.devices[0].platform == "cpu" else _ROWS_PER_ACCELERATOR
        self.capacity = len(self.devices) * self._row_buckets[-1]  # Rows in one call.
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
        capacity = self.capacity
        groups = [same[at : at + capacity] for same in by_shape.values() for at in range(0, len(same), capacity)]
        running = [self._start([rows[index] for index in group]) for group in groups]

        def wait() -> list[np.ndarray]:
            results: dict[int, np.ndarray] = {}
            for group, output in zip(groups, running, strict=True):
                results.update(zip(group, np.asarray(output).reshape(-1, *output.shape[2:]), strict=False))
            return [results[index] for index in range(len(rows))]

        return wait

    def _start(self, rows: list[PyTree]) -> jax.Array:
        devices = len(self.devices)
        per_device = bucket(-(-len(rows) // devices), self._row_buckets)
        rows = rows + rows[:1] * (devices * per_device - len(rows))
        batch = jax.tree.map(lambda *parts: np.stack(parts).reshape(devices, per_device, *parts[0].shape), *rows)
        self.calls += 1
        return self._mapped(self._leaves, batch)
