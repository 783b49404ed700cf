"""Runs a path on a table."""

import re
from typing import Any, TypeAlias

from murmur_jax.data.table import Table
from murmur_jax.errors import PathError, did_you_mean
from murmur_jax.logic.modules import MODULES, Module
from murmur_jax.logic.series import Result
from murmur_jax.logic.syntax import ALL_ROWS, Node
from murmur_jax.logic.values import Rows, Type

Memo: TypeAlias = dict[Node, Result]


def execute(path: Node, table: Table, memo: Memo | None = None) -> Result:
    """The path's value: rows, a series, a value, a truth value, or None when it has none."""
    if path == ALL_ROWS:
        return table.every_row
    memo = {} if memo is None else memo
    if path not in memo:
        module = module_of(path)
        pairs = zip(path.args, module.inputs, strict=True)
        memo[path] = module.function(*(resolve(arg, wanted, module, table, memo) for arg, wanted in pairs))
    return memo[path]


def select_rows(path: Node | str, table: Table, memo: Memo | None = None) -> Rows:
    """Executes a path that is known to give rows."""
    return resolve(path, Type.ROWS, MODULES["count"], table, memo)


def module_of(path: Node) -> Module:
    module = MODULES.get(path.module)
    if module is None:
        raise PathError(f"no module {path.module!r}{did_you_mean(path.module, MODULES)}")
    if len(path.args) != len(module.inputs):
        wanted = "; ".join(kind.value for kind in module.inputs)
        raise PathError(f"{module.name} takes {len(module.inputs)} arguments ({wanted}), not {len(path.args)}")
    return module


def selection_of(path: Node) -> Node:
    """The rows on which a module's result rests: `argmax` for `max`, `filter_eq` for `most_eq`, or else its own."""
    module, rows = module_of(path), path.args[0]
    if module.selection or module.output in (Type.ROWS, Type.ROW):
        return Node(module.selection or module.name, path.args)
    assert isinstance(rows, Node)
    return rows


def accepts(wanted: Type, given: Type) -> bool:
    return given is wanted or (given, wanted) == (Type.ROW, Type.ROWS)


def resolve(arg: Node | str, wanted: Type, module: Module, table: Table, memo: Memo | None = None) -> Any:
    """An argument in the form that the module's function takes."""
    if isinstance(arg, Node):
        if accepts(wanted, Type.ROWS if arg == ALL_ROWS else module_of(arg).output):
            return execute(arg, table, memo)
    elif wanted is Type.VALUE:
        return arg
    elif wanted is Type.COLUMN:
        return table.column(arg)
    elif wanted is Type.ORDINAL and re.fullmatch(r"[1-9]\d{0,17}", arg):
        return int(arg)
    raise PathError(f"{module.name} needs {wanted.value}, not {str(arg)!r}")
