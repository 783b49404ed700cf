"""Sends rows of work through one `jax.pmap` over this host's devices, without waiting for the answer."""

import collections
import contextlib
import functools
import math
import operator
import os
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh
from jaxtyping import PyTree

from murmur_jax.errors import ConfigError
from murmur_jax.runtime import sharding
from murmur_jax.runtime.compile_cache import use_compile_cache

# An accelerator needs many more rows than a CPU, and pads a short call for less than it compiles one.
CPUS_PER_ACCELERATOR = 16
_MAX_SHARE = 0.5  # Of a device's memory, for one model's weights.
_MAX_LANES = 8
_SPLIT_TURN = threading.Lock()
LIMIT_VARIABLE = "MURMUR_MODEL_BYTES"
_interceptors: list[Callable[..., PyTree]] = [operator.call]


def _room(device: jax.Device) -> float:
    if not (given := os.environ.get(LIMIT_VARIABLE)):
        return _MAX_SHARE * (device.memory_stats() or {}).get("bytes_limit", math.inf)
    if not given.isdecimal():
        raise ConfigError(f"{LIMIT_VARIABLE} must be a number of bytes, not {given!r}")
    return int(given)


def rows_factor() -> int:
    return 1 if jax.default_backend() == "cpu" else CPUS_PER_ACCELERATOR


def capacity() -> int:
    """The rows in a call on this host, when one fills a CPU."""
    return jax.local_device_count() * rows_factor()


class Replicas:
    """Parameters, placed once on every device of this host; or split over them, if they are too large for one."""

    def __init__(self, params: PyTree, *, is_split: bool | None = None) -> None:
        use_compile_cache()
        self.devices = jax.local_devices()
        self.factor, self.capacity = rows_factor(), capacity()
        is_large = sum(leaf.nbytes for leaf in jax.tree.leaves(params)) > _room(self.devices[0])
        self.is_split = is_large and len(self.devices) > 1 if is_split is None else is_split
        if self.is_split:
            placement = sharding.by_rules(params, sharding.make_mesh(0, self.devices))
        else:
            placement = sharding.everywhere(Mesh(self.devices, ("devices",)))
        # Devices that talk to each other hang if two threads' programs reach them in different orders.
        self.turn = _SPLIT_TURN if self.is_split else contextlib.nullcontext()
        self.params = jax.device_put(params, placement)
        self.leaves, self.structure = jax.tree.flatten(self.params)  # Doing so on every call would cost milliseconds.

    def rows_that_fit(self, bytes_per_row: int) -> int:
        """The most rows for each CPU's worth of a call, for them to take a quarter of a device's memory."""
        memory = (self.devices[0].memory_stats() or {}).get("bytes_limit", 2**62)
        on_a_device = self.capacity if self.is_split else self.factor
        return max(1, memory // 4 // (on_a_device * bytes_per_row))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def lanes() -> int:
    """The calls that run at once. A CPU's cores do more on a call each than together on one of small products."""
    if jax.default_backend() != "cpu":
        return 1
    return max(1, min(cores() // jax.local_device_count(), _MAX_LANES))


@functools.cache
def _threads() -> ThreadPoolExecutor:
    """XLA runs one thread's calls in turn, and different threads' calls together."""
    return ThreadPoolExecutor(lanes(), "murmur")


@contextlib.contextmanager
def intercepted(run: Callable[[Callable[..., PyTree], list[jax.Array], PyTree], PyTree]) -> Iterator[None]:
    """Hands every device call to `run(program, weights, batch)`, to be counted or timed."""
    _interceptors.append(run)
    try:
        yield
    finally:
        _interceptors.pop()


class Pmapped:
    """A pure `function(params, batch)`, run on every device.

    A call's size follows from its rows' shape alone, so a row's company cannot change how it is rounded.
    `rows_per_cpu` says how many rows of a shape it takes to fill a CPU. If the function spends nothing on padding,
    `spreads_past` is the number of rows for each CPU from which they are better dealt over several calls.
    """

    def __init__(
        self,
        function: Callable[[Any, Any], PyTree],
        replicas: Replicas,
        rows_per_cpu: Callable[[PyTree], int] = lambda _: 1,
        spreads_past: int | None = None,
    ) -> None:
        self.calls = 0
        self._replicas, self._rows_per_cpu, self._spreads_past = replicas, rows_per_cpu, spreads_past

        def on_one_device(leaves: list[jax.Array], batch: PyTree) -> PyTree:
            return function(jax.tree.unflatten(replicas.structure, leaves), batch)

        def on_all(leaves: list[jax.Array], batch: PyTree) -> PyTree:
            result = on_one_device(leaves, jax.tree.map(lambda array: jax.lax.collapse(array, 0, 2), batch))
            return jax.tree.map(lambda array: array.reshape(len(replicas.devices), -1, *array.shape[1:]), result)

        self.mapped: Callable[[list[jax.Array], PyTree], PyTree]
        if replicas.is_split:  # Every device then works on every row, with its own part of each product.
            self.mapped = jax.jit(on_all)
        else:
            self.mapped = jax.pmap(on_one_device, "devices", in_axes=(None, 0), devices=replicas.devices)

    def submit(self, rows: Sequence[PyTree]) -> Callable[[], list[PyTree]]:
        """Starts on the rows, those of one shape together. The callable waits for each row's result."""
        by_shape = collections.defaultdict(list)
        for index, row in enumerate(rows):
            by_shape[tuple(leaf.shape for leaf in jax.tree.leaves(row))].append(index)
        groups = [group for same in by_shape.values() for group in self._groups(same, self._size(rows[same[0]]))]
        running = [_threads().submit(self._run, self._batch([rows[index] for index in group])) for group in groups]
        self.calls += len(groups)

        def wait() -> list[PyTree]:
            results: dict[int, PyTree] = {}
            for group, call in zip(groups, running, strict=True):
                arrays, structure = jax.tree.flatten(call.result())
                arrays = [np.asarray(array) for array in arrays]
                for at, index in enumerate(group):
                    row, device = divmod(at, len(self._replicas.devices))
                    results[index] = jax.tree.unflatten(structure, [array[device, row] for array in arrays])
            return [results[index] for index in range(len(rows))]

        weakref.finalize(wait, lambda: [call.cancel() for call in running])  # Or Ctrl-C would wait for them all.
        return wait

    def prepare(self, row: PyTree) -> None:
        """Gets the program for such rows ready, on the calling thread."""
        self._run(self._batch([row]))

    def _size(self, row: PyTree) -> int:
        return self._replicas.capacity * self._rows_per_cpu(row)

    def _groups(self, indices: list[int], size: int) -> list[list[int]]:
        if self._spreads_past is None:
            return [indices[at : at + size] for at in range(0, len(indices), size)]
        worthwhile = math.ceil(len(indices) / (self._spreads_past * self._replicas.capacity))
        count = min(worthwhile, lanes() * math.ceil(len(indices) / (size * lanes())))
        return [indices[at::count] for at in range(count)]

    def _batch(self, rows: list[PyTree]) -> PyTree:
        """Deals the rows round the devices, so that a short call still spreads over them."""
        devices, size = len(self._replicas.devices), self._size(rows[0])

        def dealt(*parts: np.ndarray) -> np.ndarray:
            batch = np.zeros((devices, size // devices, *parts[0].shape), parts[0].dtype)
            for at, part in enumerate(parts):
                batch[at % devices, at // devices] = part
            return batch

        return jax.tree.map(dealt, *rows)

    def _run(self, batch: PyTree) -> PyTree:
        with self._replicas.turn:
            result = _interceptors[-1](self.mapped, self._replicas.leaves, batch)
            return jax.block_until_ready(result) if lanes() > 1 or self._replicas.is_split else result
