"""Closes a state into a complete, true path that holds every figure its sentence will state."""

import dataclasses
from collections.abc import Hashable
from decimal import Decimal

import numpy as np

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.logic import operations, values
from murmur_jax.logic.executor import execute, select_rows, selection_of
from murmur_jax.logic.modules import MODULES, Genre
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import ALL_ROWS, Node, call, conjoin, ranked_value
from murmur_jax.logic.values import Rows, Type, Value
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import Role

MAX_NAMED_TIES = 4


@dataclasses.dataclass(frozen=True)
class Claim:
    path: Node
    genre: Genre
    gist: frozenset[Hashable]  # Two claims that share any part of it restate each other.


def genre_of(state: State) -> Genre | None:
    """The kind of statement that a state closes into, or None while it still selects rows."""
    if state.type in (Type.ROWS, Type.ROW):
        return None
    return MODULES[(state.before if state.before.type is Type.ROW else state).module].genre


def close(state: State) -> Claim:
    genre = genre_of(state)
    assert genre
    facts, gist = _CLOSERS[genre](state)
    return Claim(conjoin(*facts), genre, frozenset(gist))


def has_gaps(rows: Rows, column: Column) -> bool:
    return bool((column.at(rows) == MISSING).any())


Closing = tuple[list[Node], list[Hashable]]


def stated(path: Node, state: State, *, exactly: bool = False) -> Node:
    value = state.result if path is state.path else execute(path, state.scope.table)
    assert isinstance(value, Value)
    return (
        call("eq", path, value.text) if exactly else statement_of(path, value, is_average=MODULES[path.module].divides)
    )


def statement_of(path: Node, value: Value, *, is_average: bool) -> Node:
    """`eq { path ; its value }`, or `round_eq` when the value has more digits than anyone would say."""
    if not value.column or not value.number or value.kind not in (Kind.NUMBER, Kind.DURATION):
        return call("eq", path, value.text)
    whole_digits, places = value.number.adjusted() + 1, _sensible_places(value.number, value.column)
    # An average's digits are made by the division; a cell's were written by someone, and more of them stay.
    tolerated = 2 * (whole_digits < 4) if is_average else max(2, 5 - whole_digits)
    is_timing = value.kind is Kind.DURATION and not is_average  # Races are won by thousandths.
    if is_timing or len(value.text.partition(".")[2]) <= max(places, tolerated):
        return call("eq", path, value.text)
    rounded = cells.plain_text(value.kind, values.round_to(value.number, Decimal(1).scaleb(-places)))
    whole, _, fraction = rounded.partition(".")
    return call("round_eq", path, f"{whole}.{fraction:0<{places}}" if places else whole)


def _sensible_places(number: Decimal, column: Column) -> int:
    """Three significant digits, or more where the column's values lie too close together for that."""
    spread = cells.exact(column.numbers[-1]) - cells.exact(column.numbers[0])
    places = max(0, 2 - number.adjusted(), 1 - spread.adjusted() if spread else 0)
    return 2 if column.has_cents and (places == 1 or (not places and abs(number) < 1000)) else places


def _size(state: State) -> Node:
    return call("eq", call("count", state.path), str(len(state.rows)))


def cells_of(profile: Profile, column: Column | None, rows: Rows) -> Hashable:
    """An area in two units is one column to a reader, so columns go by their labels."""
    return column and profile.label(column), hash(rows.tobytes())


def _split(group: State, column: Column | None, part: Rows) -> list[Hashable]:
    """Counting one part of a column tells of the rest too, whichever filter comes first."""
    columns = frozenset([column, *(step.column for step in group.filters)])
    rest = np.delete(group.rows, group.rows.searchsorted(part))
    same_rows = [
        cells_of(group.scope.profile, None, rows) for rows in (part, rest) if 0 < len(rows) < len(group.scope.table)
    ]
    return [
        ("split", columns),
        cells_of(group.scope.profile, column, part),
        cells_of(group.scope.profile, column, rest),
        *same_rows,
    ]


def _close_count(state: State) -> Closing:
    part = state.before
    if not part.column:
        return [_size(part)], []
    whole = [] if has_gaps(part.before.rows, part.column) else [_size(part.before)]
    return [_size(part), *whole], _split(part.before, part.column, part.rows)


def _close_majority(state: State) -> Closing:
    group, passing = state.before, selection_of(state.path)
    rows = select_rows(passing, state.scope.table)
    sizes = (
        [_size(group)] if MODULES[state.module].form == "all" else [stated(call("count", passing), state), _size(group)]
    )
    return [state.path, *sizes], _split(group, state.column, rows)


def _close_aggregation(state: State) -> Closing:
    assert state.column
    size = [] if has_gaps(state.rows, state.column) else [_size(state.before)]
    return [stated(state.path, state), *size], [
        (
            "aggregate" if state.module in ("sum", "avg") else state.module,
            cells_of(state.scope.profile, state.column, state.rows) if state.filters else state.column,
        )
    ]


def _close_unique(state: State) -> Closing:
    sole = state.filters[-1]
    return [state.path], _split(sole.before, sole.column, sole.rows)


def _close_ranking(state: State) -> Closing:
    table, column = state.scope.table, state.column
    assert column
    if state.module != "hop":
        ranked = select_rows(selection_of(state.path), table)
        return [stated(state.path, state)], [cells_of(state.scope.profile, column, ranked)]
    top = state.before
    figure = stated(ranked_value(top.path), state)
    if len(top.rows) == 1:
        facts = _naming(state)
    else:
        levels = np.sort(column.codes[top.rows]).tolist() if len(top.rows) <= MAX_NAMED_TIES else []
        facts = [
            _size(top),
            *(call("only", call("filter_eq", top.path, column.name, column.literal(at))) for at in levels),
        ]
    # Who ranked first restates who led on whatever the rank was by.
    is_rank = top.column and state.scope.roles[top.column] is Role.RANK
    led = [c for c in state.scope.columns if is_rank and c.codes[top.rows[0]] in (0, len(c.texts) - 1)]
    return [*facts, figure], [cells_of(state.scope.profile, column, top.rows) for column in (top.column, *led)]


def _naming(lookup: State) -> list[Node]:
    """Says which row it is. In a table without a key, such as countries by year, that takes several cells."""
    top, descriptors = lookup.before, lookup.scope.profile.descriptors
    used = {step.column for step in top.steps()}
    known = [column for column in descriptors if column not in used and operations.hop(top.rows, column)]
    columns = known if lookup.column in known else [lookup.column, *known]
    return [stated(call("hop", top.path, column.name), lookup) for column in columns if column]


def _close_comparison(state: State) -> Closing:
    sides = [side for side in state.path.args if isinstance(side, Node)]
    figures = [stated(side, state) for side in sides]
    if state.module == "diff" or figures[0].args[1] == figures[1].args[1]:  # Rounding must not hide the gap.
        figures = [stated(side, state, exactly=True) for side in sides]
    claim = stated(state.path, state, exactly=True) if state.module == "diff" else state.path
    gist = [cells_of(state.scope.profile, state.column, select_rows(side.args[0], state.scope.table)) for side in sides]
    return [claim, *figures], [*gist, ("comparison", state.column)]


def _close_lookup(state: State) -> Closing:
    key = state.scope.key
    name = [stated(call("hop", ALL_ROWS, key.name), state)] if key and not state.filters else []
    return [stated(state.path, state), *name], [cells_of(state.scope.profile, state.column, state.rows)]


_CLOSERS = {
    Genre.COUNT: _close_count,
    Genre.MAJORITY: _close_majority,
    Genre.AGGREGATION: _close_aggregation,
    Genre.UNIQUE: _close_unique,
    Genre.SUPERLATIVE: _close_ranking,
    Genre.ORDINAL: _close_ranking,
    Genre.COMPARATIVE: _close_comparison,
    Genre.LOOKUP: _close_lookup,
}
