"""What the benchmarks share."""

import functools
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from tasks import sources
from tasks.examples import Example

REPEATS = 3


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object]) -> float:
    """After a first run that compiles."""
    work()
    return statistics.median(seconds(work) for _ in range(REPEATS))


def local_examples(name: str, split: str) -> list[Example]:
    """Straight from MURMUR_DATA_DIR, if it is set, since TensorFlow's memory would be counted as ours."""
    if not (root := os.environ.get("MURMUR_DATA_DIR")):
        return []
    return list(sources.SOURCES[name].read(functools.partial(sources.find_under, Path(root)), split))
