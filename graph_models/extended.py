"""A table's subjects, and the paper's extension of each column of figures by minimum, maximum and ordinal."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import select_rows
from murmur_jax.logic.syntax import ALL_ROWS, call
from murmur_jax.meaning.roles import TIMELINES
from murmur_jax.tables.results.cleaning import clean


def subject_columns(table: Table) -> list[Column]:
    """The columns that name a row: one for a single subject, and several for a composed one.

    They are the text that stands left of the figures. A table that opens with figures is named by its key, if any.
    """
    leading = []
    for column in table.columns:
        if column.kind is not Kind.TEXT and table.profile.roles[column] not in TIMELINES:
            break
        leading.append(column)
    key = table.profile.key
    if key in leading and leading[1:] and len(table.columns) == len(leading):
        return [key]
    return [column for column in leading if len(column.texts) > 1] or leading[-1:] or [key or table.columns[0]]


def subject_of(columns: list[Column], row: int) -> str:
    return clean(" ".join(column.cell(row) for column in columns if column.codes[row] != MISSING))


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
