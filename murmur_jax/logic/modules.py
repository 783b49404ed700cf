"""Every module of the path language, declared once. The executor and the grammar both read this table."""

import dataclasses
import operator
from collections.abc import Callable, Iterator
from functools import partial

from murmur_jax.data.roles import Role
from murmur_jax.logic import candidates, operations
from murmur_jax.logic.candidates import MEASURES, ORDERED, Arguments
from murmur_jax.logic.state import State
from murmur_jax.logic.values import Result, Type

ROWS, ROW, VALUE, BOOL, COLUMN, ORDINAL = Type.ROWS, Type.ROW, Type.VALUE, Type.BOOL, Type.COLUMN, Type.ORDINAL


@dataclasses.dataclass(frozen=True)
class Module:
    name: str
    inputs: tuple[Type, ...]
    output: Type
    function: Callable[..., Result]
    # The arguments after the first that the search tries. None for a module that it never takes as a step.
    candidates: Callable[[State], Arguments] | None = None


def _declare() -> Iterator[Module]:
    for name, test in operations.TESTS.items():
        for family, output, function, propose in (
            ("filter", ROWS, operations.keep, candidates.filters),
            ("all", BOOL, operations.holds_for_all, candidates.universals),
            ("most", BOOL, operations.holds_for_most, candidates.majorities),
        ):
            yield Module(f"{family}_{name}", (ROWS, COLUMN, VALUE), output, partial(function, test), partial(propose, name))
    yield Module("filter_all", (ROWS, COLUMN), ROWS, lambda rows, column: rows)

    for end, descending in (("max", True), ("min", False)):
        for prefix, output, function, roles in (
            ("arg", ROW, partial(operations.rows_at_rank, descending), ORDERED),
            ("", VALUE, partial(operations.value_at_rank, descending), (*MEASURES, Role.TIME)),
        ):
            yield Module(f"{prefix}{end}", (ROWS, COLUMN), output, function, partial(candidates.varying, roles))
            yield Module(f"nth_{prefix}{end}", (ROWS, COLUMN, ORDINAL), output, function, partial(candidates.runners_up, roles))

    yield Module("sum", (ROWS, COLUMN), VALUE, partial(operations.add_up, False), partial(candidates.varying, (Role.AMOUNT,)))
    yield Module("avg", (ROWS, COLUMN), VALUE, partial(operations.add_up, True), candidates.averages)
    yield Module("count", (ROWS,), VALUE, operations.count, candidates.several_rows)
    yield Module("only", (ROWS,), BOOL, lambda rows: len(rows) == 1, candidates.sole_row)
    yield Module("hop", (ROWS, COLUMN), VALUE, operations.hop, candidates.lookups)

    comparisons: dict[str, Callable[..., Result]] = {
        "eq": partial(operations.equals, True),
        "greater": partial(operations.compare, operator.gt),
        "less": partial(operations.compare, operator.lt),
        "diff": operations.difference,
    }
    for name, comparison in comparisons.items():
        output = VALUE if name == "diff" else BOOL
        yield Module(name, (VALUE, VALUE), output, comparison, partial(candidates.counterparts, name))
    yield Module("not_eq", (VALUE, VALUE), BOOL, partial(operations.equals, False))
    yield Module("round_eq", (VALUE, VALUE), BOOL, operations.rounds_to)
    yield Module("and", (BOOL, BOOL), BOOL, operator.and_, candidates.namings)


MODULES = {module.name: module for module in _declare()}
