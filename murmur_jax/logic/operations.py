"""What each module computes, on whole columns at once. docs/paths.md states the semantics."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column, read_literal
from murmur_jax.errors import PathError
from murmur_jax.logic import values
from murmur_jax.logic.statistics import require_amounts
from murmur_jax.logic.values import Operand, Rows, Value

Mask: TypeAlias = NDArray[np.bool_]
Test: TypeAlias = Callable[[Rows, Column, Operand], Mask]  # Which of the rows pass. A missing cell never does.


def _literal(operand: Operand) -> str | None:
    return operand.text if isinstance(operand, Value) else operand


def is_equal(rows: Rows, column: Column, operand: Operand) -> Mask:
    literal = _literal(operand)
    level = None if literal is None else column.level(literal)
    return np.zeros(len(rows), bool) if level is None else column.at(rows) == level


def is_different(rows: Rows, column: Column, operand: Operand) -> Mask:
    return ~is_equal(rows, column, operand) & (column.at(rows) != MISSING) & (operand is not None)


def contains(rows: Rows, column: Column, operand: Operand) -> Mask:
    """Whether the cell holds the operand as whole words, so that "w" is not found in "draw"."""
    words = cells.tidy(_literal(operand) or "").casefold()
    pattern = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)")
    found = [bool(words) and words in text and bool(pattern.search(text)) for text in map(str.casefold, column.texts)]
    return np.array([*found, False])[column.at(rows)]  # The last entry answers for MISSING.


def order_test(compare: Callable[[Any, float], Any]) -> Test:
    def test(rows: Rows, column: Column, operand: Operand) -> Mask:
        values.require_order(column)
        passes = np.zeros(len(column.texts) + 1, bool)
        if (literal := _literal(operand)) is not None and len(column.numbers):
            bound = read_literal(literal, column.kind)
            if bound is None:
                raise PathError(f"{literal!r} is not a {column.kind.value}, as the cells of {column.name!r} are")
            passes[: len(column.numbers)] = compare(column.numbers, float(bound))
        return passes[column.at(rows)]

    return test


TESTS: dict[str, Test] = {
    "eq": is_equal,
    "not_eq": is_different,
    "contains": contains,
    "greater": order_test(operator.gt),
    "less": order_test(operator.lt),
    "greater_eq": order_test(operator.ge),
    "less_eq": order_test(operator.le),
}


def keep(test: Test, rows: Rows, column: Column, operand: Operand) -> Rows:
    return rows[test(rows, column, operand)]


def holds_for_all(test: Test, rows: Rows, column: Column, operand: Operand) -> bool:
    return bool(test(rows, column, operand).all()) and len(rows) > 0


def holds_for_most(test: Test, rows: Rows, column: Column, operand: Operand) -> bool:
    return 2 * int(test(rows, column, operand).sum()) > len(rows)


def _ordered_codes(rows: Rows, column: Column) -> NDArray[np.int32]:
    values.require_order(column)
    codes = column.at(rows)
    return codes if column.is_all_ordered else codes[column.is_ordered(codes)]


def _level_at_rank(descending: bool, rows: Rows, column: Column, rank: int) -> int | None:
    """Ties share a rank and use up the next ones: 1, 1, 3. So some ranks have no value."""
    codes = _ordered_codes(rows, column)
    if rank > len(codes):
        return None
    keys = -codes if descending else codes
    key = np.partition(keys, rank - 1)[rank - 1] if rank > 1 else keys.min()
    return abs(int(key)) if rank == 1 or np.count_nonzero(keys < key) == rank - 1 else None


def rows_at_rank(descending: bool, rows: Rows, column: Column, rank: int = 1) -> Rows:
    level = _level_at_rank(descending, rows, column, rank)
    return rows[:0] if level is None else rows[column.at(rows) == level]


def value_at_rank(descending: bool, rows: Rows, column: Column, rank: int = 1) -> Value | None:
    level = _level_at_rank(descending, rows, column, rank)
    return None if level is None else Value.of_level(column, level)


def add_up(as_mean: bool, rows: Rows, column: Column) -> Value | None:
    codes = _ordered_codes(rows, column)
    if not len(codes):
        return None
    require_amounts(column)
    return Value.of_number(column.kind, column.total(codes) / (len(codes) if as_mean else 1), column)


def count(rows: Rows) -> Value:
    return Value(Kind.NUMBER, Decimal(len(rows)), str(len(rows)))


def hop(rows: Rows, column: Column) -> Value | None:
    codes = column.at(rows)
    if not len(codes) or codes[0] == MISSING or (len(codes) > 1 and (codes != codes[0]).any()):
        return None
    return Value.of_level(column, int(codes[0]))


def equals(wanted: bool, left: Operand, right: Operand) -> bool:
    both = values.pair(left, right)
    return both is not None and values.are_equal(*both) == wanted


def rounds_to(left: Operand, right: Operand) -> bool:
    if isinstance(left, str) and not isinstance(right, str):
        left, right = right, left
    if not (both := values.pair(left, right)):
        return False
    value, written = both
    if value.number is None or written.number is None or value.kind is not written.kind:
        return values.are_equal(value, written)
    return values.round_to(value.number, values.last_place(written)) == written.number


def compare(relation: Callable[[Decimal, Decimal], bool], left: Operand, right: Operand) -> bool:
    found = values.magnitudes(left, right)
    return found is not None and relation(found[1], found[2])


def difference(left: Operand, right: Operand) -> Value | None:
    """Left minus right; between dates, in days."""
    if not (found := values.magnitudes(left, right)):
        return None
    value, first, second = found
    if value.kind in (Kind.NUMBER, Kind.DURATION):
        return Value.of_number(value.kind, first - second, value.column)
    return Value.of_number(Kind.NUMBER, (first - second) / cells.SECONDS_PER_DAY)
