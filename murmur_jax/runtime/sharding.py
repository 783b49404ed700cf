"""The mesh, and the one table of rules by which any model's weights are split over it."""

import re
from collections.abc import Sequence

import jax
import numpy as np
from jax.experimental import mesh_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Int, PyTree

from murmur_jax.errors import ConfigError

REPLICA, SHARD = "replica", "shard"
# A pattern for a matrix's name, and the axis to split. The first that matches is used. A block's first products are
# split by output and its last by input, so that the block needs one sum over devices. The optimiser's moments
# carry their weight's name, and so follow it.
RULES = (
    (r"lora_a", 0),
    (r"lora_b", 1),
    (r"(out|down)/kernel", 0),
    (r"kernel", 1),
    (r"embedding", 0),
)


def make_mesh(shards: int, devices: Sequence[jax.Device]) -> Mesh:
    """Groups of `shards` devices hold one copy of the weights each. Zero makes one group of all."""
    shards = shards or len(devices)
    if len(devices) % shards:
        raise ConfigError(f"shards must divide the number of devices, {len(devices)}, and {shards} does not")
    shape = len(devices) // shards, shards
    return Mesh(mesh_utils.create_device_mesh(shape, devices, allow_split_physical_axes=True), (REPLICA, SHARD))


def by_rules(tree: PyTree, mesh: Mesh) -> PyTree:
    """A sharding for each leaf. An axis that does not divide evenly gives way to the other, or to a full copy."""

    def sharding(path: jax.tree_util.KeyPath, leaf: jax.Array) -> NamedSharding:
        name = jax.tree_util.keystr(path, simple=True, separator="/")
        wanted = next((axis for pattern, axis in RULES if re.search(pattern, name)), None)
        if wanted is not None and leaf.ndim == 2:
            wanted ^= name.endswith("/array")  # A transposed kernel.
            for axis in (wanted, 1 - wanted):
                if leaf.shape[axis] % mesh.shape[SHARD] == 0:
                    return NamedSharding(mesh, PartitionSpec(*(SHARD if at == axis else None for at in range(2))))
        return everywhere(mesh)

    return jax.tree.map_with_path(sharding, tree)


def everywhere(mesh: Mesh) -> NamedSharding:
    return NamedSharding(mesh, PartitionSpec())


def by_example(mesh: Mesh) -> NamedSharding:
    return NamedSharding(mesh, PartitionSpec(mesh.axis_names))


def own_rows(mesh: Mesh, batch_size: int) -> Int[np.ndarray, " rows"]:
    """The rows of a batch that go to this host's devices."""
    slices = by_example(mesh).addressable_devices_indices_map((batch_size,)).values()
    return np.unique([np.arange(batch_size)[rows] for rows in slices])


def place(tree: PyTree, mesh: Mesh) -> PyTree:
    """Puts arrays that every host holds on the mesh. Each host copies its own parts, and nothing crosses hosts."""

    def put(leaf: np.ndarray, sharding: NamedSharding) -> jax.Array:
        return jax.make_array_from_callback(leaf.shape, sharding, np.asarray(leaf).__getitem__)

    return jax.tree.map(put, tree, by_rules(tree, mesh))
