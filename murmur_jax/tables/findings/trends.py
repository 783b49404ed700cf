"""Findings about one series through time: its trend, turning point, peak, latest move and season."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from murmur_jax.data import cells
from murmur_jax.data.column import Column
from murmur_jax.logic.claims import cells_of
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning.value import Aggregation
from murmur_jax.tables.findings import groups
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt, with_change
from murmur_jax.tables.findings.study import Study
from murmur_jax.tables.findings.timeline import MAX_POINTS, Timeline, timeline
from murmur_jax.tables.phrasing.terms import Count

_STEADY = 0.7  # The correlation with time from which first and last stand for the whole.
_VERY_STEADY = 0.9  # From here a peak is only a wobble.
_FEW = 10  # A smaller count has no peak worth the name.
_TWO_YEARS = 720 * cells.SECONDS_PER_DAY


def find(study: Study) -> Iterator[Finding]:
    if not study.clock:
        return
    for column, weight in study.measures.items():
        is_running = study.profile[column].aggregation is Aggregation.RUNNING
        for finder in (trend,) if is_running else (trend, turning_point, peak, latest, season):
            yield from attempt(study, finder, column, weight)
    if not study.clock.is_key and not (study.entity or study.profile.weight):
        for finder in (trend, peak):
            yield from attempt(study, finder, None, 0.4 if study.measures else 1.0)


def _movement(line: Timeline, first: int, last: int) -> float:
    """How far it moved, from 0 to 1, which is a third or more of its size."""
    ends = line.series.rough[[first, last]]
    return float(min(1, 3 * abs(ends[1] - ends[0]) / (np.abs(ends).max() or 1)))


def _finish(
    draft: Draft, kind: str, line: Timeline, text: str, strength: float, *parts: str, cites: Sequence[int] = ()
) -> Finding:
    """`cites` are the points that it names, whose cells need not be named again."""
    gist: list[Hashable] = [(part, line.column, line.rows) for part in parts]
    for at in cites if line.column and line.clock.is_key else ():
        gist.append(
            cells_of(
                draft.study.profile,
                line.column,
                draft.study.run(call("filter_eq", ALL_ROWS, line.clock.name, line.key(at))),
            )
        )
    return draft.finish(kind, text, strength, filter(None, [line.column]), gist)


def trend(draft: Draft, column: Column | None, weight: float, rows: Node = ALL_ROWS, whose: str = "") -> Finding:
    line = timeline(draft, column, rows)
    values, has_risen = line.series.rough, line.series.rough[-1] > line.series.rough[0]
    draft.require(values[0] != values[-1], column or values.max() >= _FEW)
    steadiness = np.corrcoef(np.arange(len(values)), values)[0, 1] * (1 if has_risen else -1)
    draft.require(steadiness > _STEADY or whose)
    first, last = line.show(draft, 0, -1)
    is_unbroken = (
        len(values) > 3 and line.step != "period" and draft.claim(call("rising" if has_risen else "falling", line.path))
    )
    verb = ("rose" if has_risen else "fell") + f" in every {line.step}," * is_unbroken
    text = f"{line.subject}{whose} {verb} from {first} to {last}" + with_change(
        has_risen, draft.change(line.at(0), line.at(-1), column)
    )
    strength = (
        weight * (0.3 + 1.5 * _movement(line, 0, -1)) * (0.6 if line.aggregate == "avg" and len(values) < 5 else 1)
    )
    return _finish(
        draft, "trend", line, text, strength, "span", *["peak"] * bool(steadiness > _VERY_STEADY), cites=[0, -1]
    )


def turning_point(draft: Draft, column: Column, weight: float) -> Finding:
    line = timeline(draft, column)
    at = int(np.flatnonzero(line.series.levels == line.clock.level(draft.literal(call("turning_point", line.path))))[0])
    draft.require(2 <= at < len(line.series) - 2)
    first, turn, last = line.show(draft, 0, at, -1)
    before, after = ("rose", "fell")[:: 1 if line.series.rough[at] > line.series.rough[0] else -1]
    text = f"{line.subject} {before} from {first} to {turn}, then {after} to {last}"
    strength = weight * (0.8 + 1.2 * min(_movement(line, 0, at), _movement(line, at, -1)))
    return _finish(draft, "trend", line, text, strength, "span", "peak", cites=[at])


def peak(draft: Draft, column: Column | None, weight: float) -> Finding:
    study = draft.study
    assert study.clock
    line = timeline(draft, column, gathered=not (study.clock.is_key and study.clock.period != "time"))
    # The last day of a long daily series is no level to measure a fall by.
    is_level = len(line.series) <= MAX_POINTS or line.step not in ("day", "period")
    at = int(np.flatnonzero(line.series.levels == line.clock.level(draft.literal(call("top", line.path))))[0])
    draft.require(
        len(line.series) > 3,
        (len(line.series) // 8 if len(line.series) <= MAX_POINTS else 0) < at < len(line.series) - 1,
    )
    is_count = not column or isinstance(study.term(column), Count)
    draft.require(not is_count or line.series.rough[at] >= _FEW)
    if is_level:
        top, last = line.show(draft, at, -1)
        size = draft.change(line.at(at), line.at(-1), column)
        text = f"{line.subject} peaked at {top}, and stood at {last}" + f", {size} lower" * bool(size)
    else:
        text = f"{line.subject} peaked at {line.show(draft, at)[0]}"
    strength = weight * (0.2 + (1.1 * _movement(line, at, -1) if is_level else 0.9))
    return _finish(draft, "peak", line, text, strength, "peak", cites=[at])


def latest(draft: Draft, column: Column, weight: float) -> Finding:
    study = draft.study
    assert study.clock
    line = timeline(draft, column, gathered=not study.clock.is_key)
    if line.step in ("day", "period") and len(line.series) > MAX_POINTS:
        line = timeline(draft, column)
    draft.require(len(line.series) > 2)
    previous, last = line.show(draft, -2, -1)
    way, size = (
        "up" if line.series.rough[-1] > line.series.rough[-2] else "down",
        draft.change(line.at(-2), line.at(-1), column),
    )
    term = study.term(column)
    text = f"{line.subject} {term.was} {last}, {way} {f'{size} ' * bool(size)}from {previous}"
    strength = weight * (0.35 + 0.8 * _movement(line, -2, -1)) * (0.4 if study.entity else 1)
    return _finish(draft, "latest", line, text, strength, "latest")


def season(draft: Draft, column: Column, weight: float) -> Finding:
    study, clock = draft.study, draft.study.clock
    assert clock
    draft.require(study.profile.averages(column))
    draft.require(clock.period in ("date", "time", "month"), np.ptp(clock.numbers) > _TWO_YEARS, len(clock.texts) >= 24)
    months, term = study.table.column(f"month name of {clock.name}"), study.term(column)
    effect, means = (
        groups.explained(study, ALL_ROWS, months, column),
        call("group_avg", ALL_ROWS, months.name, column.name),
    )
    draft.require(effect > 0.05, len(months.texts) == len(cells.MONTHS))
    draft.over(ALL_ROWS, column)
    high, low = (draft.literal(call(end, means)) for end in ("top", "bottom"))
    shown = draft.figures(column, call("at", means, high), call("at", means, low))
    text = f"{term.aggregate('avg')} {term.was} highest in {high} ({shown[0]}) and lowest in {low} ({shown[1]})"
    return draft.finish("season", text, weight * (0.6 + effect**0.5), [column], [("season", column)])
