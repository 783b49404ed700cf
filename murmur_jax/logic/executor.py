"""Runs a path on a table, and finds the cells that its value rests on."""

import re
from typing import Any

import numpy as np

from murmur_jax.data.table import Table
from murmur_jax.errors import PathError, did_you_mean
from murmur_jax.logic.modules import MODULES, Module
from murmur_jax.logic.syntax import ALL_ROWS, Node, passing_rows, ranked_rows
from murmur_jax.logic.values import Result, Rows, Type


def execute(path: Node, table: Table) -> Result:
    """The path's value: rows, a value, a truth value, or None when it has none."""
    if path == ALL_ROWS:
        return np.arange(len(table))
    module = module_of(path)
    return module.function(
        *(resolve(arg, wanted, module, table) for arg, wanted in zip(path.args, module.inputs, strict=True))
    )


def select_rows(path: Node | str, table: Table) -> Rows:
    """Executes a path that is known to give rows."""
    return resolve(path, Type.ROWS, MODULES["count"], table)


def module_of(path: Node) -> Module:
    module = MODULES.get(path.module)
    if module is None:
        raise PathError(f"no module {path.module!r}{did_you_mean(path.module, MODULES)}")
    if len(path.args) != len(module.inputs):
        wanted = "; ".join(kind.value for kind in module.inputs)
        raise PathError(f"{module.name} takes {len(module.inputs)} arguments ({wanted}), not {len(path.args)}")
    return module


def accepts(wanted: Type, given: Type) -> bool:
    return given is wanted or (given, wanted) == (Type.ROW, Type.ROWS)


def resolve(arg: Node | str, wanted: Type, module: Module, table: Table) -> Any:
    """An argument in the form that the module's function takes."""
    if isinstance(arg, Node):
        if accepts(wanted, Type.ROWS if arg == ALL_ROWS else module_of(arg).output):
            return execute(arg, table)
    elif wanted is Type.VALUE:
        return arg
    elif wanted is Type.COLUMN:
        return table.column(arg)
    elif wanted is Type.ORDINAL and re.fullmatch(r"[1-9]\d{0,17}", arg):
        return int(arg)
    raise PathError(f"{module.name} needs {wanted.value}, not {str(arg)!r}")


def evidence(path: Node, table: Table) -> list[tuple[int, int]]:
    """The (row, column) of each cell that the path selects, reads or adds up."""
    used: list[tuple[int, Rows]] = []
    for node in set(path.walk()) - {ALL_ROWS}:
        module = module_of(node)
        if Type.COLUMN not in module.inputs:
            continue
        column = table.column(str(node.args[1]))
        if module.output in (Type.ROWS, Type.ROW):
            rows = select_rows(node, table)
        elif node.module.startswith(("all_", "most_")):
            rows = select_rows(passing_rows(node), table)
        elif node.module.endswith(("max", "min")):
            rows = select_rows(ranked_rows(node), table)
        else:
            rows = select_rows(node.args[0], table)
            rows = rows[column.codes[rows] >= 0]
        used.append((table.columns.index(column), rows))
    width = len(table.columns)
    flat = np.unique(np.concatenate([np.empty(0, np.intp), *(rows * width + at for at, rows in used)]))
    return list(zip((flat // width).tolist(), (flat % width).tolist(), strict=True))
