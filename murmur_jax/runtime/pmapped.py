"""Sends rows of work through one `jax.pmap` over this host's devices, without waiting for the answer."""

import collections
import math
import os
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh
from jaxtyping import PyTree

from murmur_jax.errors import ConfigError
from murmur_jax.runtime import sharding

# An accelerator needs many more rows than a CPU, and pads a short call for less than it compiles one.
CPUS_PER_ACCELERATOR = 16
_MAX_SHARE = 0.5  # Of a device's memory, for one model's weights.
LIMIT_VARIABLE = "MURMUR_MODEL_BYTES"


def _room(device: jax.Device) -> float:
    if not (given := os.environ.get(LIMIT_VARIABLE)):
        return _MAX_SHARE * (device.memory_stats() or {}).get("bytes_limit", math.inf)
    if not given.isdecimal():
        raise ConfigError(f"{LIMIT_VARIABLE} must be a number of bytes, not {given!r}")
    return int(given)


class Replicas:
    """Parameters, placed once on every device of this host; or split over them, if they are too large for one."""

    def __init__(self, params: PyTree, *, is_split: bool | None = None) -> None:
        self.devices = jax.local_devices()
        self.capacity = len(self.devices) * self.rows_factor(
            self.devices[0]
        )  # The rows in a call, when one fills a CPU.
        is_large = sum(leaf.nbytes for leaf in jax.tree.leaves(params)) > _room(self.devices[0])
        self.is_split = is_large and len(self.devices) > 1 if is_split is None else is_split
        if self.is_split:
            placement = sharding.by_rules(params, sharding.make_mesh(0, self.devices))
        else:
            placement = sharding.everywhere(Mesh(self.devices, ("devices",)))
        self.params = jax.device_put(params, placement)
        self.leaves, self.structure = jax.tree.flatten(self.params)  # Doing so on every call would cost milliseconds.

    def rows_that_fit(self, bytes_per_row: int) -> int:
        """The most rows for each CPU's worth of a call, for them to take a quarter of a device's memory."""
        memory = (self.devices[0].memory_stats() or {}).get("bytes_limit", 2**62)
        on_a_device = self.capacity if self.is_split else self.capacity // len(self.devices)
        return max(1, memory // 4 // (on_a_device * bytes_per_row))

    @staticmethod
    def rows_factor(device: jax.Device) -> int:
        return 1 if device.platform == "cpu" else CPUS_PER_ACCELERATOR


class Pmapped:
    """A pure `function(params, batch)`, run on every device.

    A call's size follows from its rows' shape alone, so a row's result never depends on its company.
    `rows_per_cpu` says how many rows of a shape it takes to fill a CPU.
    """

    def __init__(
        self,
        function: Callable[[Any, Any], PyTree],
        replicas: Replicas,
        rows_per_cpu: Callable[[PyTree], int] = lambda _: 1,
    ) -> None:
        self.calls = 0
        self._replicas, self._rows_per_cpu = replicas, rows_per_cpu

        def on_one_device(leaves: list[jax.Array], batch: PyTree) -> PyTree:
            return function(jax.tree.unflatten(replicas.structure, leaves), batch)

        self.mapped: Callable[[list[jax.Array], PyTree], PyTree]
        if replicas.is_split:  # Every device then works on every row, with its own part of each product.
            self.mapped = jax.jit(jax.vmap(on_one_device, in_axes=(None, 0)))
        else:
            self.mapped = jax.pmap(on_one_device, "devices", in_axes=(None, 0), devices=replicas.devices)

    def submit(self, rows: Sequence[PyTree]) -> Callable[[], list[PyTree]]:
        """Starts on the rows, those of one shape together. The callable waits for each row's result."""
        by_shape = collections.defaultdict(list)
        for index, row in enumerate(rows):
            by_shape[tuple(leaf.shape for leaf in jax.tree.leaves(row))].append(index)
        groups = []
        for same in by_shape.values():
            size = self._size(rows[same[0]])
            groups += [same[at : at + size] for at in range(0, len(same), size)]
        running = [self._start([rows[index] for index in group]) for group in groups]

        def wait() -> list[PyTree]:
            results: dict[int, PyTree] = {}
            for group, output in zip(groups, running, strict=True):
                by_row = jax.tree.map(lambda array: np.asarray(array).reshape(-1, *array.shape[2:]), output)
                results |= {index: jax.tree.map(itemgetter(at), by_row) for at, index in enumerate(group)}
            return [results[index] for index in range(len(rows))]

        return wait

    def _size(self, row: PyTree) -> int:
        return self._replicas.capacity * self._rows_per_cpu(row)

    def _start(self, rows: list[PyTree]) -> PyTree:
        devices = len(self._replicas.devices)
        rows = rows + [jax.tree.map(np.zeros_like, rows[0])] * (self._size(rows[0]) - len(rows))
        batch = jax.tree.map(lambda *parts: np.stack(parts).reshape(devices, -1, *parts[0].shape), *rows)
        self.calls += 1
        return self.mapped(self._replicas.leaves, batch)
