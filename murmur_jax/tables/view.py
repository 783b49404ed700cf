"""What the saliency scorer is shown of a table and of a step.

Adapters are trained on these traits, so their names must stay as they are.
"""

import functools

import numpy as np

from murmur_jax.data.column import MISSING, Column
from murmur_jax.logic.modules import MODULES
from murmur_jax.logic.state import Scope, State
from murmur_jax.logic.values import Type, Value
from murmur_jax.meaning.view import band, heading, table_view
from murmur_jax.scoring.requests import VIEW_COLUMNS, Step, TableView

_SIZES = (0, 1, 2, 3, 5, 8, 13, 25)
_SHARES = (0.0, 0.15, 0.3, 0.5, 0.7, 0.999)
_MAX_LINEARISED_ROWS = 100


class Viewer:
    """Describes one table and its steps. Nothing it shows depends on the order of the rows."""

    def __init__(self, scope: Scope, style: str = "summary") -> None:
        self._scope = scope
        # A narrow table is shown whole, whatever its roles, so that the meaning heads can share its encoding.
        table = scope.table
        shown = table.columns if len(table.columns) <= VIEW_COLUMNS else [_own(column) for column in scope.columns]
        self._positions = {column: at for at, column in enumerate(shown)} if style == "summary" else {}
        is_summary = style == "summary"
        self.table = (
            table_view(table.title, shown) if is_summary else TableView(table.title or "", (*_linearise(scope),))
        )
        self._column_traits = functools.cache(functools.partial(self._describe_column, scope))

    def step(self, state: State) -> Step:
        column, before = state.column, state.before
        module = _scored_as(state)
        traits = [f"after:{_scored_as(before)}", f"from:{band(len(before.rows), _SIZES)}"]
        if column:
            traits += [
                *self._column_traits(column),
                f"{module.partition('_')[0]}:{_role(self._scope, column)}",
            ]
        traits += _result_traits(state)
        result = state.result.text if isinstance(state.result, Value) else ""
        if state.type in (Type.ROWS, Type.ROW):
            result = f"{len(state.rows)} of {len(before.rows)}"
        elif state.type is Type.BOOL:
            result = str(state.result).lower()
        position = self._positions.get(_own(column), -1) if column else -1
        return Step(module, position, heading(_own(column)) if column else "", state.argument, result, tuple(traits))

    @staticmethod  # A cycle through `self` would keep the table alive until Python next looks for one.
    def _describe_column(scope: Scope, column: Column) -> tuple[str, ...]:
        role = _role(scope, column)
        peers = [other for other in scope.columns if _role(scope, other) == role]
        place = (
            "last" if peers[1:] and column is peers[-1] else min(peers.index(column), 3) if column in peers else "none"
        )
        return (
            f"kind:{column.kind.name}:{'key' if column is scope.key else role}",
            f"place:{place}",
            f"position:{min(scope.table.columns.index(_own(column)), 8)}",
            f"distinct:{band(len(column.texts) / len(column.codes), _SHARES)}:{min(len(column.texts), 4)}",
        )


def _own(column: Column) -> Column:
    """The table's own column that stands for one that is worked out."""
    return column.parents[0] if column.parents else column


def _role(scope: Scope, column: Column) -> str:
    return "AMOUNT" if scope.profile.adds_up(column) else scope.roles[column].name


def _scored_as(state: State) -> str:
    return MODULES[state.module].scored_as or state.module if state.parent else state.module


def _linearise(scope: Scope) -> list[str]:
    columns = scope.table.columns
    rows = np.lexsort([column.codes for column in reversed(columns)])[:_MAX_LINEARISED_ROWS]
    lines = [
        [column.texts[column.codes[row]] if column.codes[row] != MISSING else "" for column in columns] for row in rows
    ]
    return [" # ".join(line) for line in [[column.name for column in columns], *lines]]


def _result_traits(state: State) -> list[str]:
    column, before = state.column, state.before
    if state.type in (Type.ROWS, Type.ROW):
        kept = len(state.rows)
        traits = [f"rows:{band(kept, _SIZES)}", f"share:{band(kept / max(1, len(before.rows)), _SHARES)}"]
    else:
        traits = [f"holds:{bool(state.result)}"]
    if not column or not state.argument:
        return traits
    if state.module.startswith("nth_"):
        return [*traits, f"rank:{state.argument if len(state.argument) == 1 else 'deep'}"]
    digits = state.argument.replace(".", "").lstrip("-")
    if digits.isdigit():
        traits.append(f"digits:{min(len(digits.strip('0')), 3)}")
    if (level := state.scope.level(column, state.argument)) is not None:
        counts = before.counts(column)
        traits.append(f"commoner:{min(np.count_nonzero(counts > counts[level]), 3)}:{min(counts[level], 2)}")
        if level < len(column.numbers):
            traits.append(f"end:{'low' if level == 0 else 'high' if level == len(column.numbers) - 1 else 'no'}")
    return traits
