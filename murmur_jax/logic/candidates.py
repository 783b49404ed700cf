"""The arguments worth trying for each module in a given state.

These rules keep tautologies and meaningless steps, such as a sum of years, out of the search.
Everything is chosen from levels and their counts, so the order of the rows plays no part.
"""

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import TypeAlias

import numpy as np

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.logic import operations
from murmur_jax.logic.parts import is_composite
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.logic.values import Type
from murmur_jax.meaning.value import TIMELINES, Aggregation, Role

Arguments: TypeAlias = Iterator[tuple[Node | str, ...]]  # Each tuple follows the state's own path.

_MAX_FILTERS = 2
_MAX_FILTERED_ROWS = 5_000  # In a longer table one subset among thousands is no news; findings cover its groups.
_MAX_VALUES = 8  # per column, commonest first
_MAX_NAMED_ROWS = 20
_MAX_LONERS = 4
_MAX_TIE = 10
_MIN_GROUP = 3  # "The highest of two" or "both" says little about a subset.
_CLEAR_MAJORITY = 0.6  # "Most are above the median" is no news.


def _columns(state: State, *roles: Role) -> list[Column]:
    return [column for column in state.free_columns if state.scope.roles[column] in roles]


def _is_open_group(state: State) -> bool:
    """Whether there are rows enough to say something about, and few enough conditions to follow it."""
    is_group = state.type is Type.ROWS and len(state.rows) >= (_MIN_GROUP if state.parent else 2)
    return is_group and len(state.filters) < _MAX_FILTERS


def _varies(state: State, column: Column) -> bool:
    return int(np.count_nonzero(state.counts(column))) > 1


def _filled(state: State, column: Column) -> int:
    if (key := ("filled", column)) not in state.memo:
        state.memo[key] = int(state.counts(column).sum())
    return state.memo[key]


def _is_well_filled(state: State, column: Column) -> bool:
    return 2 * _filled(state, column) > len(state.rows)


# Tests on a column


def _tests(state: State, test: str) -> list[tuple[Column, str, int]]:
    """Each column and literal to try with a test, and how many of the rows pass."""
    if test not in state.memo:
        find = {"eq": _common_values, "not_eq": _exceptions, "contains": _common_parts}.get(test)
        state.memo[test] = [
            (column, literal, int(passing))
            for column in state.free_columns
            if _is_well_filled(state, column)
            for literal, passing in (find(state, column) if find else _bounds(state, column, test))
        ]
    return state.memo[test]


def _common_values(state: State, column: Column) -> Iterator[tuple[str, int]]:
    counts, role = state.counts(column), state.scope.roles[column]
    # Where values rarely repeat, a value that occurs once is no exception and a repeated number is chance.
    repeats = 2 * np.count_nonzero(counts) <= _filled(state, column) + 1
    if yes := state.scope.profile[column].yes:  # Rows are told of by what they did, and not by what they did not.
        level = column.level(yes)
        yield from [] if level is None else [(column.literal(level), counts[level])]
        return
    if column.is_key or (role in (Role.MEASURE, Role.RANK) and not repeats):
        return
    for level in np.argsort(-counts, kind="stable")[: 3 if role is Role.MEASURE else _MAX_VALUES].tolist():
        if counts[level] > (0 if repeats else 1) and state.scope.is_distinct(column, level):
            yield column.literal(level), counts[level]


def _exceptions(state: State, column: Column) -> Iterator[tuple[str, int]]:
    """The value to set aside is the one that dominates the column, where the rest are of several kinds."""
    level = int(column.counts.argmax())
    dominates = len(column.texts) > 2 and 2 * column.counts[level] > len(column.codes)
    is_category = state.scope.roles[column] is Role.CATEGORY and column.level("none") is None
    if dominates and is_category and state.scope.is_distinct(column, level):
        counts = state.counts(column)
        yield column.literal(level), counts.sum() - counts[level]


def _common_parts(state: State, column: Column) -> Iterator[tuple[str, int]]:
    if not _varies(state, column):
        return  # The whole value says more.
    for part, levels in state.scope.parts(column).items():
        yield part, state.counts(column)[levels].sum()


def _bounds(state: State, column: Column, test: str) -> Iterator[tuple[str, int]]:
    role, counts = state.scope.roles[column], state.counts(column)
    if len(state.rows) > _MAX_FILTERED_ROWS:
        return
    if (
        column.kind is not Kind.NUMBER
        or role not in (Role.MEASURE, Role.TIME, Role.RANK)
        or np.count_nonzero(counts) < 3
    ):
        return
    if role is Role.TIME and column is state.scope.key:
        return  # That most of the years are after 1990 is plain from the list of them.
    if role is Role.RANK:
        bounds = [3.0, 5.0, 10.0] if test == "less_eq" else []
    else:
        if (column, "bounds") not in state.memo:
            state.memo[column, "bounds"] = _round_bounds(np.repeat(column.numbers, counts), column.decimals)
        bounds = state.memo[column, "bounds"]
    for bound in bounds:
        below, above = counts[column.numbers < bound].sum(), counts[column.numbers > bound].sum()
        at = counts.sum() - below - above
        passing = {"greater": above, "less": below, "greater_eq": above + at, "less_eq": below + at}[test]
        # "At least 10" is "more than 10" when no row has 10, and "at most" the minimum is equality.
        if not test.endswith("_eq") or role is Role.RANK or (at and passing > at and bound):
            yield cells.plain_text(Kind.NUMBER, cells.exact(bound)), passing


def _round_bounds(ascending: np.ndarray, decimals: int | None) -> list[float]:
    """The roundest number in each third of the values, and just outside their range."""
    low, first, second, high = (float(ascending[round(q * (len(ascending) - 1))]) for q in (0, 0.35, 0.65, 1))
    margin, step = (high - low) / 4, 10.0 ** -(9 if decimals is None else decimals)
    spans = [(low + step, first), (first, second), (second, high - step), (high, high + margin)]
    if low > 0:
        spans.append((max(low - margin, step), low))
    if low < 0 < high:
        spans.append((0.0, 0.0))
    bounds = {_roundest(*span) for span in spans if span[0] <= span[1]}
    return sorted(bound for bound in bounds if bound is not None)


def _roundest(low: float, high: float) -> float | None:
    if low <= 0 <= high:
        return 0.0
    top = math.floor(math.log10(max(abs(low), abs(high))))
    for step in (Decimal(digit).scaleb(top - shift) for shift in range(4) for digit in (10, 5)):
        nearest = float(round(Decimal((low + high) / 2) / step) * step)
        if low <= nearest <= high:
            return nearest
    return low if low == high and low.is_integer() else None


def filters(test: str, state: State) -> Arguments:
    if len(state.rows) > _MAX_FILTERED_ROWS:
        return
    if test == "eq" and not state.parent and len(state.rows) > 1:
        yield from (selection.args[1:] for selection, _ in _named_rows(state))
    if _is_open_group(state):
        for column, literal, passing in _tests(state, test):
            if 0 < passing < _filled(state, column):
                yield column.name, literal


def universals(test: str, state: State) -> Arguments:
    if _is_open_group(state):
        for column, literal, passing in _tests(state, test):
            if passing < len(state.rows):
                continue
            # What holds for the whole table is no news about a part of it.
            if not state.parent or not operations.TESTS[test](state.before.rows, column, literal).all():
                yield column.name, literal


def majorities(test: str, state: State) -> Arguments:
    if _is_open_group(state):
        needed = 0.5 if test in ("eq", "contains") else _CLEAR_MAJORITY
        for column, literal, passing in _tests(state, test):
            if needed * len(state.rows) < passing < _filled(state, column):
                yield column.name, literal


# Ranks and aggregates


def varying(roles: tuple[Role, ...], state: State) -> Arguments:
    if _is_open_group(state):
        for column in _columns(state, *roles):
            # A round or a quarter that recurs groups the rows, and does not order them.
            is_stage = state.scope.roles[column] is Role.SEQUENCE and len(column.texts) < column.counts.sum()
            is_running = state.scope.profile[column].aggregation is Aggregation.RUNNING  # It is highest at the end.
            if _varies(state, column) and _is_well_filled(state, column) and not (is_stage or is_running):
                yield (column.name,)


def measures(state: State) -> Arguments:
    """Each measure that varies among the rows."""
    return varying((Role.MEASURE,), state)


def totals(state: State) -> Arguments:
    profile = state.scope.profile
    return (named for named in measures(state) if profile.adds_up(profile.table.column(str(named[0]))))


def averages(state: State) -> Arguments:
    """An average of averages is not the average of anything."""
    profile = state.scope.profile
    for named in measures(state):
        if profile.averages(column := profile.table.column(str(named[0]))) and profile[column].summary in ("", "total"):
            yield named


def runners_up(roles: tuple[Role, ...], state: State) -> Arguments:
    for rank in (2, 3):
        if 2 * rank <= len(state.rows) <= _MAX_FILTERED_ROWS:
            yield from ((*arguments, str(rank)) for arguments in varying(roles, state))


def several_rows(state: State) -> Arguments:
    if state.type is Type.ROWS and len(state.rows) > 1:
        yield ()


def sole_row(state: State) -> Arguments:
    """Being the only one is news where few others are."""
    column = state.column
    if state.type is Type.ROWS and column and len(state.rows) == 1 and len(state.before.rows) >= _MIN_GROUP:
        loners = np.count_nonzero(state.before.counts(column) == 1) if state.module == "filter_eq" else 0
        is_position = state.scope.roles[column] in (Role.NAME, Role.RANK, Role.SEQUENCE, Role.IDENTIFIER)
        if not is_position and loners <= min(_MAX_LONERS, len(state.before.rows) // 2):
            yield ()


# Naming and comparing rows


def _named_rows(start: State) -> list[tuple[Node, int]]:
    """The rows to offer by name, each with its filter. In a long table they lead on its first measure."""
    scope, namer = start.scope, start.scope.namer
    if namer and "named" not in start.memo:
        rows = np.flatnonzero((namer.codes != MISSING) & (namer.counts[namer.codes] == 1))
        measure = next((column for column in scope.columns if scope.roles[column] is Role.MEASURE), namer)
        leaders = rows[np.lexsort((namer.codes[rows], -measure.codes[rows]))[:_MAX_NAMED_ROWS]].tolist()
        start.memo["named"] = [
            (call("filter_eq", ALL_ROWS, namer.name, namer.literal(namer.codes[row])), row) for row in leaders
        ]
    return start.memo.get("named", [])


def _labels(state: State) -> list[Column]:
    """The columns that can say which row is meant."""
    labels = _columns(state, Role.NAME, Role.CATEGORY, *TIMELINES)
    labels += [column for column in _columns(state, Role.IDENTIFIER) if column is state.scope.key]
    if any(
        step.column and state.scope.roles[step.column] in TIMELINES for step in state.steps() if step.type is Type.ROW
    ):
        labels = [column for column in labels if state.scope.roles[column] not in TIMELINES]  # Week 1 came first.
    profile = state.scope.profile
    if not (profile.key or profile.time) and state.column and profile.adds_up(state.column):
        labels = [column for column in labels if column is not profile.name]  # Its rows together may have more.
    labels = [c for c in labels if c is state.scope.key or not is_composite(c.texts[c.codes[state.rows[0]]])]
    return [column for column in labels if len(column.texts) > 1 and (column.codes[state.rows] != MISSING).all()]


def lookups(state: State) -> Arguments:
    if state.type is Type.ROW and len(state.rows) == 1:
        yield from ((column.name,) for column in _labels(state))
    elif state.type is Type.ROW:
        # A tie is told through the key. One that most rows share, or on a date, is no ranking.
        is_ranking = len(state.rows) <= min(_MAX_TIE, len(state.before.rows) / 2) and state.column not in _columns(
            state.before, *TIMELINES
        )
        yield from ((column.name,) for column in _labels(state) if column is state.scope.key and is_ranking)
    elif state.names_a_row or len(state.scope.table) == 1:
        yield from ((column.name,) for column in state.free_columns if column is not state.scope.key)


def counterparts(module: str, state: State) -> Arguments:
    """The second branch of a comparison mirrors the first: the same cell of another named row."""
    if state.module != "hop" or not state.before.names_a_row:
        return
    column, namer, roles = state.column, state.before.column, state.scope.roles
    assert column and namer
    both_times = roles[column] in TIMELINES and roles[namer] in (*TIMELINES, Role.IDENTIFIER)
    wanted = {"eq": (Role.MEASURE, Role.TIME), "diff": (Role.MEASURE,)}.get(
        module, (Role.MEASURE, Role.TIME, Role.RANK)
    )
    if roles[column] not in wanted or both_times or len(column.texts) < 2:
        return
    own = column.codes[state.rows[0]]
    for selection, row in _named_rows(state.before.before):
        other = column.codes[row]
        holds = other == own if module == "eq" else other > own if module == "less" else other < own
        if holds and other != MISSING and row != state.rows[0]:
            yield (call("hop", selection, column.name),)


def namings(state: State) -> Arguments:
    """The second branch of `only` says which row it is."""
    if state.module == "only":
        for column in _labels(state):
            literal = column.literal(int(column.codes[state.rows[0]]))
            yield (call("eq", call("hop", state.before.path, column.name), literal),)
