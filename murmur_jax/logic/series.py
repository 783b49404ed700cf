"""One figure for each group of rows, and what modules ask of such a series. docs/paths.md states the semantics."""

import dataclasses
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column, read_literal
from murmur_jax.errors import PathError
from murmur_jax.logic import values
from murmur_jax.logic.statistics import middle, require_amounts
from murmur_jax.logic.values import Operand, Rows, Value

_NEAR = 1e-9  # Floats this close may stand for equal decimals, and are compared exactly.


@dataclasses.dataclass(frozen=True, eq=False)
class Series:
    by: Column
    levels: NDArray[np.intp]  # [groups] ascending
    rough: NDArray[np.float64]  # [groups] for ordering and charts
    exact: Callable[[int], Decimal]  # By level.
    measure: Column | None = None  # None for counts.

    def __len__(self) -> int:
        return len(self.levels)

    def __getitem__(self, kept: NDArray[np.bool_]) -> "Series":
        return dataclasses.replace(self, levels=self.levels[kept], rough=self.rough[kept])

    def value(self, number: Decimal) -> Value:
        return Value.of_number(self.measure.kind if self.measure else Kind.NUMBER, number, self.measure)

    def signs(self, number: Decimal) -> NDArray[np.float64]:
        """[groups] 1, 0 or -1, as each is above, at or below the number."""
        signs = np.sign(self.rough - float(number))
        for at in np.flatnonzero(np.isclose(self.rough, float(number), _NEAR, _NEAR)):
            signs[at] = self.exact(self.levels[at]).compare(number)
        return signs


Result: TypeAlias = Rows | Value | Series | bool | None  # What a path gives.


def _grouped(rows: Rows, by: Column, measure: Column) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """The group and the level of each row that has both, and the size of each group."""
    require_amounts(measure)
    groups, codes = by.at(rows), measure.at(rows)
    if not (is_filled := (groups != MISSING) & measure.is_ordered(codes)).all():
        groups, codes = groups[is_filled], codes[is_filled]
    return groups, codes, np.bincount(groups, minlength=len(by.texts))


def group_count(rows: Rows, by: Column) -> Series:
    sizes = by.count_levels(by.at(rows))
    levels = np.flatnonzero(sizes)
    return Series(by, levels, sizes[levels].astype(float), lambda level: Decimal(int(sizes[level])))


def group_total(as_mean: bool, rows: Rows, by: Column, measure: Column) -> Series:
    groups, codes, sizes = _grouped(rows, by, measure)
    levels, (rough, total) = np.flatnonzero(sizes), measure.totals(codes, groups, len(sizes))
    divisors = sizes if as_mean else np.ones_like(sizes)
    return Series(
        by, levels, rough[levels] / divisors[levels], lambda level: total(level) / int(divisors[level]), measure
    )


def group_median(rows: Rows, by: Column, measure: Column) -> Series:
    groups, codes, sizes = _grouped(rows, by, measure)
    ordered = np.sort(groups.astype(np.int64) << 32 | codes).astype(np.int32)
    levels, starts = np.flatnonzero(sizes), np.cumsum(sizes) - sizes
    low, high = np.zeros((2, len(sizes)), np.int32)
    low[levels], high[levels] = (ordered[(starts + half)[levels]] for half in ((sizes - 1) // 2, sizes // 2))
    rough = (measure.numbers[low[levels]] + measure.numbers[high[levels]]) / 2
    return Series(by, levels, rough, lambda level: middle(measure, low[level], high[level]), measure)


def _level(series: Series, key: Operand) -> int | None:
    level = None if key is None else series.by.level(key.text if isinstance(key, Value) else key)
    return level if level is not None and level in series.levels else None


def at(series: Series, key: Operand) -> Value | None:
    level = _level(series, key)
    return None if level is None else series.value(series.exact(level))


def size(series: Series) -> Value:
    return Value.of_number(Kind.NUMBER, Decimal(len(series)))


def key_at_rank(descending: bool, series: Series, rank: int = 1) -> Value | None:
    """A rank that several groups share has no one key."""
    if rank > len(series):
        return None
    way = 1 if descending else -1
    level = series.levels[np.argpartition(-way * series.rough, rank - 1)[rank - 1]]
    signs = way * series.signs(series.exact(level))
    return Value.of_level(series.by, level) if (signs > 0).sum() == rank - 1 == (signs >= 0).sum() - 1 else None


def rank_of(series: Series, key: Operand) -> Value | None:
    level = _level(series, key)
    if level is None:
        return None
    return Value.of_number(Kind.NUMBER, Decimal(int((series.signs(series.exact(level)) > 0).sum()) + 1))


def top_sum(series: Series, count: int) -> Value | None:
    if count > len(series):
        return None
    return series.value(sum(map(series.exact, series.levels[np.argsort(-series.rough)[:count]]), Decimal(0)))


def beyond(compare: Callable[[Any, int], Any], series: Series, bound: Operand) -> Series:
    number = bound.number if isinstance(bound, Value) else bound and read_literal(bound, series.value(Decimal(0)).kind)
    if not isinstance(number, Decimal):
        raise PathError(f"a series cannot be compared with {getattr(bound, 'text', bound)!r}")
    return series[compare(series.signs(number), 0)]


def between(series: Series, first: Operand, last: Operand) -> Series:
    values.require_order(series.by)
    ends = [read_literal(end.text if isinstance(end, Value) else end or "", series.by.kind) for end in (first, last)]
    if ends[0] is None or ends[1] is None:
        raise PathError(f"between needs two values of the column {series.by.name!r}")
    keys = np.append(series.by.numbers, np.nan)[np.minimum(series.levels, len(series.by.numbers))]
    return series[(keys >= float(ends[0])) & (keys <= float(ends[1]))]


def change_by(before: Series, after: Series) -> Series:
    """For each group that both have."""
    if before.by is not after.by:
        raise PathError("change_by needs two series with the same groups")
    levels, old, new = np.intersect1d(before.levels, after.levels, return_indices=True)
    rough = after.rough[new] - before.rough[old]
    return Series(after.by, levels, rough, lambda level: after.exact(level) - before.exact(level), after.measure)


def _directions(series: Series) -> NDArray[np.float64]:
    """[groups - 1] whether each step in the order of the keys goes up, stays or goes down."""
    values.require_order(series.by)
    series = series[series.levels < len(series.by.numbers)]
    following = dict(zip(series.levels[:-1].tolist(), series.levels[1:].tolist(), strict=True))
    changes = Series(
        series.by, series.levels[:-1], np.diff(series.rough), lambda at: series.exact(following[at]) - series.exact(at)
    )
    return changes.signs(Decimal(0))


def moves_only(compare: Callable[[Any, int], Any], series: Series) -> bool:
    return len(series) > 1 and bool(compare(_directions(series), 0).all())


def turning_point(series: Series) -> Value | None:
    """Where a series that only rose starts only to fall, or the reverse."""
    directions = _directions(series)
    turns = np.flatnonzero(directions[1:] != directions[:-1])
    return Value.of_level(series.by, series.levels[turns[0] + 1]) if len(turns) == 1 and directions.all() else None
