"""Padding to a few fixed sizes, since every new shape costs a compilation."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Int


def bucket(size: int, buckets: Sequence[int]) -> int:
    """The smallest of the ascending buckets that holds `size`, or else the largest."""
    return next((limit for limit in buckets if limit >= size), buckets[-1])


def pad_rows(rows: Sequence[Sequence[int]], count: int, width: int) -> Int[np.ndarray, "count width"]:
    """Cuts or fills each row to `width`, and adds rows up to `count`, all with zeros."""
    padded = np.zeros((count, width), np.int32)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row[:width]
    return padded
