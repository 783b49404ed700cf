"""The paper's extension of each column of figures by minimum, maximum and ordinal."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from murmur_jax.data.column import Column
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import select_rows
from murmur_jax.logic.syntax import ALL_ROWS, call


class Reasoned(NamedTuple):
    """What the extended table adds for one column."""

    is_min: Bool[np.ndarray, " rows"]
    is_max: Bool[np.ndarray, " rows"]
    ordinal: Int[np.ndarray, " rows"]  # From the largest, as 1, 1, 3 for a tie. A cell without a figure has 0.


def reason(table: Table, column: Column) -> Reasoned:
    is_min, is_max = np.zeros((2, len(table)), bool)
    for flags, module in ((is_min, "argmin"), (is_max, "argmax")):
        flags[select_rows(call(module, ALL_ROWS, column.name), table)] = True
    counts = column.counts[: len(column.numbers)]
    larger = counts.sum() - np.cumsum(counts)
    return Reasoned(
        is_min, is_max, np.where(column.is_ordered(column.codes), larger.take(column.codes, mode="clip") + 1, 0)
    )
