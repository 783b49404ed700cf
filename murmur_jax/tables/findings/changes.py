"""Findings that compare two periods group by group: the total's change, what drove it, and how widely it was shared."""

import collections
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from murmur_jax.data import cells
from murmur_jax.data.column import Column
from murmur_jax.data.periods import start_of
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning.value import Role
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt, with_change
from murmur_jax.tables.findings.study import Study
from murmur_jax.tables.findings.timeline import timeline
from murmur_jax.tables.phrasing.terms import Term

_MIN_MOVERS = 3


class Side(NamedTuple):
    rows: Node
    column: Column
    name: str  # "2005"

    @property
    def total(self) -> Node:
        return call("sum", self.rows, self.column.name)

    def by(self, column: Column) -> Node:
        return call("group_sum", self.rows, column.name, self.column.name)


class Periods(NamedTuple):
    before: Side
    after: Side
    term: Term
    adds_up: bool

    def change_by(self, column: Column) -> Node:
        return call("change_by", self.before.by(column), self.after.by(column))

    @property
    def span(self) -> str:
        return f"between {self.before.name} and {self.after.name}"


def find(study: Study) -> Iterator[Finding]:
    for periods, weight in _in_columns(study):
        for finder in (total_change, breadth):
            yield from attempt(study, finder, periods, weight)
        if study.namer:
            yield from attempt(study, driver, periods, weight, study.namer)
    for column, weight in study.measures.items() if study.clock else ():
        if study.entity:
            yield from attempt(study, lambda d, c, w: breadth(d, _in_rows(d, c), w), column, weight)
        for by in [study.entity] if study.entity else list(study.groupings)[:2]:
            yield from attempt(study, lambda d, c, w, b: driver(d, _in_rows(d, c), w, b), column, weight, by)


def _in_columns(study: Study) -> Iterator[tuple[Periods, float]]:
    """Measures that have a column for each period, as "Output 2022" and "Output 2023" do."""
    by_stem = collections.defaultdict(list)
    for column in study.table.columns:
        is_usable = study.profile.roles[column] is Role.MEASURE and 2 * column.counts.sum() > len(study.table)
        if is_usable and (own := study.profile[column]).period:
            by_stem[own.phrase, own.unit, own.scale].append(Side(ALL_ROWS, column, own.period))
    for sides in list(by_stem.values())[:6]:
        before, after = (end(sides, key=lambda side: start_of(side.name)) for end in (min, max))
        if before.name != after.name:
            weight = max(study.measures.get(side.column, 0.5 if not study.focus else 0.05) for side in sides)
            adds_up = len(study.table) == 1 or (study.adds_up(before.column) and study.adds_up(after.column))
            yield Periods(before, after, study.term(after.column).undated(), adds_up), weight


def _in_rows(draft: Draft, column: Column) -> Periods:
    """The first and the last whole period. A panel's may differ in cast, since only those in both are compared."""
    study, clock = draft.study, draft.study.clock
    assert clock
    if study.entity:
        by, ends = clock, [clock.literal(0), clock.literal(len(clock.texts) - 1)]
        adds_up = study.adds_up(column, study.snapshot)
    else:
        line = timeline(draft, column)
        by, ends, adds_up = line.clock, [line.key(0), line.key(-1)], line.aggregate == "sum" and study.adds_up(column)
    before, after = (Side(call("filter_eq", ALL_ROWS, by.name, end), column, draft.named(end, by)) for end in ends)
    return Periods(before, after, study.term(column), adds_up)


def _require_comparable_totals(draft: Draft, periods: Periods) -> float:
    """The total's change, as a share of the larger total."""
    study = draft.study
    draft.require(periods.adds_up, *(side.column.counts.sum() == len(study.table) for side in periods[:2]))
    draft.require(not study.entity or study.is_balanced)
    before, after = draft.number(periods.before.total), draft.number(periods.after.total)
    draft.require(before != after)
    return (after - before) / max(abs(before), abs(after))


def total_change(draft: Draft, periods: Periods, weight: float) -> Finding:
    (before, after, term, _), moved = periods, _require_comparable_totals(draft, periods)
    first, last = draft.figures(after.column, before.total, after.total)
    verb = "rose" if moved > 0 else "fell"
    subject = term.subject if len(draft.study.table) == 1 else term.aggregate("sum")
    text = f"{subject} {verb} from {first} in {before.name} to {last} in {after.name}" + with_change(
        moved > 0, draft.change(before.total, after.total, after.column)
    )
    gist = [("aggregate", before.column), ("aggregate", after.column)]
    return draft.finish("trend", text, weight * (0.9 + min(1, 3 * abs(moved))), [before.column, after.column], gist)


def driver(draft: Draft, periods: Periods, weight: float, by: Column) -> Finding:
    moved, changes, column = _require_comparable_totals(draft, periods), periods.change_by(by), periods.after.column
    # A group that is in only one period has no change to rank, and might have been the largest.
    sizes = {len(draft.study.run(path)) for path in (changes, periods.before.by(by), periods.after.by(by))}
    draft.require(len(sizes) == 1, min(sizes) > 1, by.counts.sum() == len(draft.study.table), abs(moved) > 0.03)
    key, name = draft.key(call("top" if moved > 0 else "bottom", changes), by)
    own, whole = call("at", changes, key), call("diff", periods.after.total, periods.before.total)
    part, way = draft.number(own) / draft.number(whole), "rise" if moved > 0 else "fall"
    amounts = draft.gap(own, column), draft.gap(whole, column)
    size = "accounting for {} of the {}" if part <= 1 else f"with a {way} of {{}} against {{}} overall"
    text = f"{name} contributed most to the {way} in {periods.term.things} {periods.span}, {size.format(*amounts)}"
    # That the largest group moved most is no news, unless it moved more than its size would have it.
    own_share = draft.number(call("at", periods.before.by(by), key)) / (draft.number(periods.before.total) or 1)
    strength = weight * min(1, 5 * abs(moved)) * (0.3 + min(0.8, 4 * max(0, part - own_share)))
    return draft.finish("driver", text, strength, [column], [("movers", column)])


def breadth(draft: Draft, periods: Periods, weight: float) -> Finding:
    study, column, by = draft.study, periods.after.column, draft.study.namer
    draft.require(by)
    assert by
    changes, zero = periods.change_by(by), cells.plain_text(column.kind, Decimal(0))
    size, rose, fell = (
        len(study.run(path)) for path in (changes, *(call(s, changes, zero) for s in ("above", "below")))
    )
    draft.require(size >= _MIN_MOVERS, rose != fell)
    side, end, verb, noun = ("above", "top", "rose", "rise") if rose > fell else ("below", "bottom", "fell", "fall")
    movers, everyone = draft.count(call("size", call(side, changes, zero))), draft.count(call("size", changes))
    among = f"all {everyone}" if movers == everyone else f"{movers} of the {everyone}"
    with_both = " with figures for both" * (size < len(by.texts))
    text = f"{periods.span}, {periods.term.subject} {verb} for {among} {study.nouns}{with_both}"
    if study.run(call(end, changes)):
        key, name = draft.key(call(end, changes), by)
        first, last = draft.figures(column, *(call("at", each.by(by), key) for each in periods[:2]))
        text += f"; the largest {noun} was for {name}, from {first} to {last}"
    strength = weight * (0.3 + 0.9 * abs(rose - fell) / size) * (0.5 if periods.adds_up else 1)
    return draft.finish("breadth", text, strength, [periods.before.column, column], [("movers", column)])
