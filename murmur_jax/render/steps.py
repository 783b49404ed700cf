"""A path as a list of steps in execution order, each with its result."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from murmur_jax import english
from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import Memo, execute
from murmur_jax.logic.series import Result, Series
from murmur_jax.logic.syntax import ALL_ROWS, Node, conjuncts


class ShownStep(NamedTuple):
    call: str  # `#2` stands for the result of step 2.
    result: str


def shown(result: Result) -> str:
    if isinstance(result, np.ndarray | Series):
        return english.counted(f"{len(result):,}", "group" if isinstance(result, Series) else "row")
    if result is None or isinstance(result, bool):
        return {None: "no value", True: "true", False: "false"}[result]
    if result.kind is Kind.NUMBER and result.number and len(result.text.partition(".")[2]) > 9:
        return cells.plain_text(Kind.NUMBER, round(result.number, max(0, 6 - result.number.adjusted()))) + "…"
    return result.text


def steps_of(path: Node, table: Table, memo: Memo) -> Iterator[ShownStep]:
    numbers: dict[Node, int] = {}

    def visit(node: Node) -> Iterator[ShownStep]:
        if node != ALL_ROWS and node not in numbers:
            for arg in node.args:
                yield from visit(arg) if isinstance(arg, Node) else ()
            numbers[node] = len(numbers) + 1
            short = Node(node.module, tuple(f"#{numbers[arg]}" if arg in numbers else arg for arg in node.args))
            yield ShownStep(str(short), shown(execute(node, table, memo)))

    for claim in conjuncts(path):
        yield from visit(claim)
