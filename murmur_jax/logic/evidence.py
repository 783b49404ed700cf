"""The cells that a path's value rests on."""

from collections.abc import Iterator

import numpy as np

from murmur_jax.data.column import Column
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import Memo, module_of, select_rows, selection_of
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.logic.values import Rows, Type


def evidence(path: Node, table: Table, memo: Memo | None = None) -> dict[int, Rows]:
    """For each column's position, the rows whose cells the path selects, reads or adds up."""
    memo, masks = {} if memo is None else memo, dict[int, np.ndarray]()
    for node in set(path.walk()) - {ALL_ROWS}:
        for column, rows in _cells(node, table, memo):
            for position in map(table.columns.index, column.parents or [column]):
                masks.setdefault(position, np.zeros(len(table), bool))[rows] = True
    return {position: np.flatnonzero(mask) for position, mask in sorted(masks.items()) if mask.any()}


def _cells(node: Node, table: Table, memo: Memo) -> Iterator[tuple[Column, Rows]]:
    module = module_of(node)
    columns = [
        table.column(str(arg)) for arg, kind in zip(node.args, module.inputs, strict=True) if kind is Type.COLUMN
    ]
    if node.module == "at":  # The names of the group that is singled out.
        for source in (each for each in node.walk() if each.module.startswith("group_")):
            named = call("filter_eq", *source.args[:2], node.args[1])
            yield table.column(str(source.args[1])), select_rows(named, table, memo)
    elif columns:
        rows = select_rows(selection_of(node), table, memo)
        for column in columns[-1:] if module.output is Type.SERIES else columns:
            yield column, rows[column.at(rows) >= 0]
