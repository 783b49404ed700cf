"""Padding to a few fixed sizes, since every new shape costs a compilation."""

import operator
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Int

from murmur_jax.errors import ModelError

_OPEN_GROUPS = 16


def bucket(size: int, buckets: Sequence[int]) -> int:
    """The smallest of the ascending buckets that holds `size`, or else the largest."""
    return next((limit for limit in buckets if limit >= size), buckets[-1])


def pad_rows(rows: Sequence[Sequence[int]], count: int, width: int) -> Int[np.ndarray, "count width"]:
    """Cuts or fills each row to `width`, and adds rows up to `count`, all with zeros."""
    padded = np.zeros((count, width), np.int32)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row[:width]
    return padded


def pad_and_mask(
    rows: Sequence[Sequence[int]], buckets: Sequence[int]
) -> tuple[Int[np.ndarray, "rows width"], Bool[np.ndarray, "rows width"]]:
    """Pads rows of tokens to the bucket of the longest. None is cut, since that would change its score."""
    lengths = np.array([len(row) for row in rows], np.int64)
    if (longest := int(lengths.max(initial=0))) > buckets[-1]:
        raise ModelError(f"an input has {longest} tokens, and the limit is {buckets[-1]}")
    width = bucket(longest, buckets)
    return pad_rows(rows, len(rows), width), np.arange(width) < lengths[:, None]


def pack(sizes: Sequence[Sequence[int]], capacity: Sequence[int]) -> list[list[int]]:
    """Groups items so that each group's sizes add up to at most `capacity`. Items move only a little way."""
    groups: list[list[int]] = []
    room: list[list[int]] = []
    for index, size in enumerate(sizes):
        recent = range(max(0, len(groups) - _OPEN_GROUPS), len(groups))
        at = next((at for at in recent if all(map(operator.le, size, room[at]))), len(groups))
        if at == len(groups):
            groups.append([])
            room.append(list(capacity))
        groups[at].append(index)
        room[at] = list(map(operator.sub, room[at], size))
    return groups
