"""The series of one measure through time, over periods that the table covers whole."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.logic.series import Series
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning import arithmetic
from murmur_jax.meaning.value import Aggregation
from murmur_jax.tables.findings.drafting import Draft
from murmur_jax.tables.findings.study import Study

MAX_POINTS = 60  # More are gathered into years or months.
_MIN_PERIODS, _MIN_FOR_MEDIAN = 3, 8
_FIRST_DAY, _LAST_DAY = (year * 365.25 * cells.SECONDS_PER_DAY for year in (1500, 2200))


class Timeline(NamedTuple):
    path: Node
    series: Series
    column: Column | None  # None when it counts rows.
    subject: str  # "the total revenue"
    rows: Node = ALL_ROWS
    aggregate: str = "sum"

    @property
    def clock(self) -> Column:
        return self.series.by

    def key(self, index: int) -> str:
        return self.clock.literal(self.series.levels[index])

    def at(self, index: int) -> Node:
        return call("at", self.path, self.key(index))

    def show(self, draft: Draft, *indices: int) -> list[str]:
        """Each as "12 in 2020"."""
        paths = [*map(self.at, indices)]
        shown = draft.figures(self.column, *paths) if self.column else [*map(draft.count, paths)]
        return [f"{figure} {draft.when(self.key(at), self.clock)}" for figure, at in zip(shown, indices, strict=True)]

    @property
    def step(self) -> str:
        """What "every" counts: a year or a month only when none is skipped."""
        return arithmetic.spacing(self.clock, self.series.levels) or "period"


def whole_periods(study: Study) -> tuple[Column, int, int] | None:
    """The clock if it has few ticks, else its years or months; and the first and last level that are covered whole."""
    clock = study.clock
    assert clock
    is_regular = clock.is_key or study.entity or clock.period != "date"
    if clock.kind is Kind.NUMBER:
        return _whole_years(study, clock)
    if len(clock.texts) <= MAX_POINTS and is_regular and clock.period != "time":
        return clock, 0, len(clock.texts) - 1
    if not _FIRST_DAY < clock.numbers[0] <= clock.numbers[-1] < _LAST_DAY:  # Such as 9999-12-31, for "never".
        return None
    # A period is whole if the tick before the first, or after the last, would have fallen outside it.
    tick = max(cells.SECONDS_PER_DAY, 1.1 * np.percentile(np.diff(clock.numbers), 90))
    for part, precision, slack in (("year", 1, 4 * cells.SECONDS_PER_DAY), ("month", 2, 0)):
        ends, reach = clock.numbers[[0, -1]], max(tick, slack)
        first, last, before, after = (
            cells.moment(at).timetuple()[:precision] for at in (*ends, ends[0] - reach, ends[1] + reach)
        )
        periods = study.table.column(f"{part} of {clock.name}")
        start, end = int(first == before), len(periods.texts) - 1 - (last == after)
        if end - start + 1 >= _MIN_PERIODS:
            return periods, start, end
    return None


def _whole_years(study: Study, years: Column) -> tuple[Column, int, int] | None:
    """Where another column gives the month or the quarter, a first or last year may lack some of them."""
    start, end = 0, len(years.texts) - 1
    for part in (
        c for c in study.table.columns if c is not years and study.profile[c].calendar and arithmetic.are_years(years)
    ):
        pairs = np.unique(years.codes.astype(np.int64) * (len(part.texts) + 1) + part.codes + 1)
        parts = np.bincount(pairs // (len(part.texts) + 1))
        full = {"month": 12, "quarter": 4}.get(study.profile[part].calendar, parts.max())
        start, end = max(start, int(parts[0] < full)), min(end, len(parts) - 1 - int(parts[-1] < full))
    return (years, start, end) if start < end else None


def _thin_periods(study: Study, by: Column, column: Column | None, rows: Node) -> NDArray[np.bool_]:
    """[periods] whether one lacks rows or figures that the others have, so that its total or mean would mislead."""
    assert study.clock
    kept = study.run(rows)
    kept = kept if column is None or column.is_all_ordered else kept[column.at(kept) >= 0]
    sizes = by.count_levels(by.at(kept))
    usual = np.median(sizes)
    is_laid_out = study.clock.is_key or study.entity or np.mean(sizes == usual) > 0.6  # Not a count of events.
    if is_laid_out and study.clock.period != "time":
        return sizes < (0.85 if by is not study.clock else 0.95) * usual
    if by is study.clock:
        return np.zeros(len(sizes), bool)
    months = study.table.column(f"month of {study.clock.name}")
    active = np.unique(months.at(kept), return_index=True)[1]
    coverage = by.count_levels(by.at(kept)[active])
    return coverage < 0.75 * coverage.max()


def _aggregate(draft: Draft, column: Column, rows: Node, by: Column, sizes: Series) -> str:
    """How the rows of one period become one figure."""
    study = draft.study
    if sizes.rough.max() == 1:
        return "sum"
    # A total with gaps in it, or over a changing cast, would show a change that never happened.
    draft.require(not study.entity or (column.is_full and (rows != ALL_ROWS or study.is_balanced)))
    if study.adds_up(column, study.snapshot if by is study.clock else ALL_ROWS):
        draft.require(column.is_full)
        return "sum"
    draft.require(study.profile.averages(column), study.profile[column].summary in ("", "total"))
    if study.entity and rows == ALL_ROWS:
        draft.require(sizes.rough.min() >= _MIN_FOR_MEDIAN)
        return "median"
    draft.over(rows, column)
    return "avg"


def timeline(draft: Draft, column: Column | None, rows: Node = ALL_ROWS, *, gathered: bool = True) -> Timeline:
    """`rows` are all, or those of one entity. Unless `gathered`, each tick of the clock is a point."""
    study, clock = draft.study, draft.study.clock
    assert clock
    is_running = column and study.profile[column].aggregation is Aggregation.RUNNING  # Its periods have no total.
    found = whole_periods(study) if gathered and not is_running else (clock, 0, len(clock.texts) - 1)
    draft.require(found)
    assert found
    by, start, end = found
    sizes = study.run(call("group_count", rows, by.name))
    if column is None:
        aggregate, path, subject = "count", call("group_count", rows, by.name), f"the number of {study.nouns}"
    else:
        aggregate, term = _aggregate(draft, column, rows, by, sizes), study.term(column)
        path = call(f"group_{aggregate}", rows, by.name, column.name)
        subject = term.subject if sizes.rough.max() == 1 else term.aggregate(aggregate)
    if sizes.rough.max() > 1:
        is_thin = _thin_periods(study, by, column, rows)
        while start < end and (is_thin[start] or is_thin[end]):
            start, end = start + int(is_thin[start]), end - int(is_thin[end])
        draft.require(start < end, not is_thin[start:end].any())
    if (start, end) != (0, len(by.texts) - 1):
        path = call("between", path, by.literal(start), by.literal(end))
    draft.require(len(series := study.run(path)) > 1)
    return Timeline(path, series, column, subject, rows, aggregate)
