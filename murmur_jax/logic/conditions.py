"""The conditions of `--where`, such as `Year >= 2000`, as filters."""

import re
from collections.abc import Collection, Sequence

from murmur_jax.data.table import Table
from murmur_jax.errors import PathError, did_you_mean
from murmur_jax.logic.executor import select_rows
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning.profile import Profile

_TESTS = {
    ">=": "greater_eq",
    "<=": "less_eq",
    "!=": "not_eq",
    "==": "eq",
    "=": "eq",
    ">": "greater",
    "<": "less",
    "~": "contains",
}
_OPERATOR = re.compile("|".join(_TESTS))


def filters(conditions: Sequence[str], table: Table) -> Node:
    """The rows that meet every condition. There must be some."""
    rows = ALL_ROWS
    for condition in conditions:
        splits = [
            (_unquoted(condition[: found.start()]), found[0], _unquoted(condition[found.end() :]))
            for found in _OPERATOR.finditer(condition)
        ]
        if not splits:
            raise PathError(f"cannot read the condition {condition!r}; write COLUMN = VALUE, or use {' '.join(_TESTS)}")
        names = {column.name.casefold() for column in table.columns}  # A header may hold an operator itself.
        name, operator, value = next((split for split in splits if split[0].casefold() in names), splits[0])
        column = table.column(name)
        level = column.level(value) if operator != "~" else None
        if level is None and _TESTS[operator] in ("eq", "not_eq"):
            raise PathError(f"no row has {value!r} under {column.name!r}{did_you_mean(value, column.texts[:5000])}")
        rows = call(f"filter_{_TESTS[operator]}", rows, column.name, value if level is None else column.literal(level))
        if not len(select_rows(rows, table)):
            raise PathError(f"no row meets {' and '.join(map(repr, conditions))}")
    return rows


def _unquoted(text: str) -> str:
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", text.strip())


def without_odd_levels(rows: Node, profile: Profile, kinds: Collection[str]) -> Node:
    """The rows without those of these kinds of level, such as totals. A column that they filter on is left alone."""
    table, filtered = profile.table, {node.args[1] for node in rows.walk() if node.module == "filter_eq"}
    for column in table.columns:
        for value, kind in profile[column].levels.items() if column.name not in filtered else ():
            level = column.level(value)
            if kind in kinds and level is not None:
                fewer = call("filter_not_eq", rows, column.name, column.literal(level))
                rows = fewer if 0 < len(select_rows(fewer, table)) < len(select_rows(rows, table)) else rows
    return rows
