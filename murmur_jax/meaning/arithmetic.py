"""What the figures themselves show of a column's meaning."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column

_SPANS = {
    "hour": (1 / 24, 1 / 24),
    "day": (1, 1),
    "week": (7, 7),
    "month": (20, 35),
    "quarter": (88, 94),
    "year": (360, 370),
}  # In days.
_MAX_PARTS = 1000


def are_years(column: Column) -> bool:
    is_whole = column.kind is Kind.NUMBER and column.decimals == 0 and not column.unit
    return bool(is_whole and len(column.numbers) and column.numbers[0] >= 1500 and column.numbers[-1] <= 2100)


def spacing(dates: Column, levels: NDArray[np.intp] | slice = slice(None)) -> str:
    """The period from each of these dates or years to the next, when none is skipped."""
    steps = np.diff(dates.numbers[levels])
    if dates.kind is Kind.NUMBER or not len(steps):
        return "year" if are_years(dates) and (steps == 1).all() else ""
    low, high = steps.min() / cells.SECONDS_PER_DAY, steps.max() / cells.SECONDS_PER_DAY
    return next((name for name, span in _SPANS.items() if span[0] <= low and high <= span[1]), "")


class Course(NamedTuple):
    """How a measure moves from each time to the next."""

    steps: int
    falls: float  # As a share of the steps.
    rises: float


def course(column: Column, clock: Column, entity: Column | None = None) -> Course:
    """Each entity is followed alone. Where several rows still share a time, their mean is."""
    is_filled = column.is_ordered(column.codes) & (clock.codes != MISSING)
    ticks = clock.codes[is_filled] + len(clock.texts) * (entity.codes[is_filled].astype(np.int64) + 1 if entity else 0)
    if entity:
        owners, ticks = np.unique(ticks, return_inverse=True)
    sizes = np.bincount(ticks)
    means = np.bincount(ticks, column.numbers[column.codes[is_filled]])[sizes > 0] / sizes[sizes > 0]
    moves = np.diff(means) * ~np.isclose(means[1:], means[:-1], rtol=1e-9, atol=0)
    moves = moves[np.diff(owners // len(clock.texts)) == 0] if entity else moves
    return Course(len(moves), *(float(np.sum(way * moves > 0) / max(1, len(moves))) for way in (-1, 1)))


def group_sums(groups: Column, column: Column) -> NDArray[np.float64]:
    """[levels of groups]"""
    is_filled = column.is_ordered(column.codes) & (groups.codes != MISSING)
    return column.totals(column.codes[is_filled], groups.codes[is_filled], len(groups.texts))[0]


def separation(groups: Column, column: Column) -> float:
    """How many times the largest group's mean is the smallest's."""
    means = np.abs(group_sums(groups, column)) / groups.counts
    return float(means.max() / means[means > 0].min()) if means.any() else 0.0


def whole_of(groups: Column, column: Column) -> tuple[int, float] | None:
    """The group whose total is that of all the others, and how many other totals it could have had by chance."""
    if not 3 <= len(groups.texts) <= _MAX_PARTS or (column.numbers[:1] < 0).any():
        return None
    sums = group_sums(groups, column)
    top = int(sums.argmax())
    miss = abs(2 * sums[top] - sums.sum())
    if np.count_nonzero(sums) < 3 or miss > 0.05 * sums[top]:
        return None
    scale = 10 ** (9 if column.decimals is None else column.decimals)
    grain = math.gcd(*(round(number * scale) for number in column.numbers[:200].tolist())) / scale
    return top, float(sums[top] / max(grain, 2 * miss, 1e-9))
