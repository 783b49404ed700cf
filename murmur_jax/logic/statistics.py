"""Medians, outliers, correlation and proportions. docs/paths.md states the semantics."""

from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.errors import PathError
from murmur_jax.logic import values
from murmur_jax.logic.values import Operand, Rows, Value

_FENCE = 3  # Interquartile ranges beyond a quartile: Tukey's "far out".


def require_amounts(column: Column) -> None:
    values.require_order(column)
    if column.kind not in (Kind.NUMBER, Kind.DURATION) and len(column.numbers):
        raise PathError(f"column {column.name!r} holds dates, which cannot be added up")


def middle(column: Column, low: int, high: int) -> Decimal:
    return (cells.exact(column.numbers[low]) + cells.exact(column.numbers[high])) / 2


def _running_counts(rows: Rows, column: Column) -> NDArray[np.int64]:
    require_amounts(column)
    return np.cumsum(column.count_levels(column.at(rows))[: len(column.numbers)])


def median(rows: Rows, column: Column) -> Value | None:
    running = _running_counts(rows, column)
    if not running.any():
        return None
    low, high = running.searchsorted([(running[-1] - 1) // 2, running[-1] // 2], "right")
    return Value.of_number(column.kind, middle(column, low, high), column)


def weighted_mean(rows: Rows, column: Column, weights: Column) -> Value | None:
    """Over the rows that have both. Sums of levels' exact weights keep it the same in any order of the rows."""
    require_amounts(column)
    require_amounts(weights)
    rows = rows[column.is_ordered(column.at(rows)) & weights.is_ordered(weights.at(rows))]
    rough, weight_of = weights.totals(weights.at(rows), column.at(rows), len(column.numbers))
    if not (whole := weights.total(weights.at(rows))):
        return None
    levels = np.flatnonzero(rough).tolist()
    return Value.of_number(
        column.kind, sum(cells.exact(column.numbers[at]) * weight_of(at) for at in levels) / whole, column
    )


def outliers(rows: Rows, column: Column) -> Rows:
    running = _running_counts(rows, column)
    if not running.any():
        return rows[:0]
    quarter = (running[-1] - 1) // 4
    low, high = column.numbers[running.searchsorted([quarter, running[-1] - 1 - quarter], "right")]
    is_far = np.zeros(len(column.texts) + 1, bool)
    if high > low:
        is_far[: len(column.numbers)] = np.abs(column.numbers - (low + high) / 2) > (_FENCE + 0.5) * (high - low)
    return rows[is_far[column.at(rows)]]


def correlation(by_rank: bool, rows: Rows, first: Column, second: Column) -> Value | None:
    """Pearson's, or by rank Spearman's, to nine places."""
    is_filled = first.is_ordered(first.at(rows)) & second.is_ordered(second.at(rows))
    rows, sides = rows if is_filled.all() else rows[is_filled], []
    for column in (first, second):
        values.require_order(column)
        codes = column.at(rows)
        counts = column.count_levels(codes)[: len(column.numbers)]
        if len(rows) < 3 or np.count_nonzero(counts) < 2:
            return None
        numbers = np.cumsum(counts) - counts / 2 if by_rank else column.numbers
        numbers = numbers - numbers @ counts / len(rows)
        sides.append((numbers / np.sqrt(numbers**2 @ counts))[codes])
    return Value.of_number(Kind.NUMBER, Decimal(f"{sides[0] @ sides[1]:.9f}") + 0)


def share(part: Operand, whole: Operand) -> Value | None:
    found = values.magnitudes(part, whole)
    return Value.of_number(Kind.NUMBER, 100 * found[1] / found[2]) if found and found[2] > 0 else None


def percent_change(before: Operand, after: Operand) -> Value | None:
    """It has no value from zero or from a loss, where a percentage means nothing."""
    ratio = share(after, before)
    return Value.of_number(Kind.NUMBER, ratio.number - 100) if ratio and ratio.number is not None else None
