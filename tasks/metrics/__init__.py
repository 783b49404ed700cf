"""Metrics, each under the protocol of the figures that it stands beside."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float


class Measure(NamedTuple):
    """Counts that add up over examples, so that any subset or resample is scored without reading a text again."""

    protocol: str
    counts: Float[np.ndarray, "examples counts"]
    total: Callable[[Float[np.ndarray, " counts"]], dict[str, float]]


def mean_of(protocol: str, names: list[str], values: list[list[float]]) -> Measure:
    def total(sums: np.ndarray) -> dict[str, float]:
        return dict(zip(names, sums[1:] / sums[0], strict=True))

    return Measure(protocol, np.array([[1, *row] for row in values], float), total)
