"""Every module of the path language, declared once. The executor and the grammar both read this table."""

import dataclasses
import itertools
import operator
from collections.abc import Callable, Iterator
from functools import partial

from murmur_jax.logic import candidates, operations, series, statistics
from murmur_jax.logic.candidates import ORDERED, Arguments
from murmur_jax.logic.series import Result
from murmur_jax.logic.state import State
from murmur_jax.logic.values import Type
from murmur_jax.meaning.roles import MEASURES, Role

ROWS, ROW, VALUE, BOOL, COLUMN, ORDINAL = Type.ROWS, Type.ROW, Type.VALUE, Type.BOOL, Type.COLUMN, Type.ORDINAL
SERIES = Type.SERIES


@dataclasses.dataclass(frozen=True)
class Module:
    name: str
    inputs: tuple[Type, ...]
    output: Type
    function: Callable[..., Result]
    # The arguments after the first that the search tries. None for a module that it never takes as a step.
    candidates: Callable[[State], Arguments] | None = None


def _tests() -> Iterator[Module]:
    """`filter_eq`, `all_eq`, `most_eq`, and the same for every other test."""
    families: list[tuple[str, Type, Callable[..., Result], Callable[..., Arguments]]] = [
        ("filter", ROWS, operations.keep, candidates.filters),
        ("all", BOOL, operations.holds_for_all, candidates.universals),
        ("most", BOOL, operations.holds_for_most, candidates.majorities),
    ]
    for (name, test), (family, output, function, propose) in itertools.product(operations.TESTS.items(), families):
        yield Module(f"{family}_{name}", (ROWS, COLUMN, VALUE), output, partial(function, test), partial(propose, name))


def _rankings() -> Iterator[Module]:
    """`max`, `argmax`, `nth_max`, `nth_argmax`, and the same for `min`."""
    families: list[tuple[str, Type, Callable[..., Result], tuple[Role, ...]]] = [
        ("arg", ROW, operations.rows_at_rank, ORDERED),
        ("", VALUE, operations.value_at_rank, (*MEASURES, Role.TIME)),
    ]
    for end, (prefix, output, at_rank, roles) in itertools.product(["max", "min"], families):
        name, function = prefix + end, partial(at_rank, end == "max")
        yield Module(name, (ROWS, COLUMN), output, function, partial(candidates.varying, roles))
        yield Module(f"nth_{name}", (ROWS, COLUMN, ORDINAL), output, function, partial(candidates.runners_up, roles))


def _analyses() -> Iterator[Module]:
    """The modules of findings, which choose their own arguments: the saliency scorer has never seen them."""
    yield Module("group_count", (ROWS, COLUMN), SERIES, series.group_count)
    yield Module("group_sum", (ROWS, COLUMN, COLUMN), SERIES, partial(series.group_total, False))
    yield Module("group_avg", (ROWS, COLUMN, COLUMN), SERIES, partial(series.group_total, True))
    yield Module("group_median", (ROWS, COLUMN, COLUMN), SERIES, series.group_median)
    yield Module("change_by", (SERIES, SERIES), SERIES, series.change_by)
    yield Module("between", (SERIES, VALUE, VALUE), SERIES, series.between)
    yield Module("above", (SERIES, VALUE), SERIES, partial(series.beyond, operator.gt))
    yield Module("below", (SERIES, VALUE), SERIES, partial(series.beyond, operator.lt))
    yield Module("at", (SERIES, VALUE), VALUE, series.at)
    yield Module("size", (SERIES,), VALUE, series.size)
    yield Module("top", (SERIES,), VALUE, partial(series.key_at_rank, True))
    yield Module("bottom", (SERIES,), VALUE, partial(series.key_at_rank, False))
    yield Module("nth_top", (SERIES, ORDINAL), VALUE, partial(series.key_at_rank, True))
    yield Module("rank_of", (SERIES, VALUE), VALUE, series.rank_of)
    yield Module("top_sum", (SERIES, ORDINAL), VALUE, series.top_sum)
    yield Module("rising", (SERIES,), BOOL, partial(series.moves_only, operator.gt))
    yield Module("falling", (SERIES,), BOOL, partial(series.moves_only, operator.lt))
    yield Module("turning_point", (SERIES,), VALUE, series.turning_point)
    yield Module("median", (ROWS, COLUMN), VALUE, statistics.median)
    yield Module("outliers", (ROWS, COLUMN), ROWS, statistics.outliers)
    yield Module("correlation", (ROWS, COLUMN, COLUMN), VALUE, partial(statistics.correlation, False))
    yield Module("rank_correlation", (ROWS, COLUMN, COLUMN), VALUE, partial(statistics.correlation, True))
    yield Module("share", (VALUE, VALUE), VALUE, statistics.share)
    yield Module("pct_change", (VALUE, VALUE), VALUE, statistics.percent_change)


def _comparison(name: str, output: Type, function: Callable[..., Result]) -> Module:
    return Module(name, (VALUE, VALUE), output, function, partial(candidates.counterparts, name))


MODULES = {
    module.name: module
    for module in (
        *_tests(),
        *_rankings(),
        Module("filter_all", (ROWS, COLUMN), ROWS, lambda rows, column: rows),
        Module("sum", (ROWS, COLUMN), VALUE, partial(operations.add_up, False), candidates.totals),
        Module("avg", (ROWS, COLUMN), VALUE, partial(operations.add_up, True), candidates.averages),
        Module("count", (ROWS,), VALUE, operations.count, candidates.several_rows),
        Module("only", (ROWS,), BOOL, lambda rows: len(rows) == 1, candidates.sole_row),
        Module("hop", (ROWS, COLUMN), VALUE, operations.hop, candidates.lookups),
        _comparison("eq", BOOL, partial(operations.equals, True)),
        _comparison("greater", BOOL, partial(operations.compare, operator.gt)),
        _comparison("less", BOOL, partial(operations.compare, operator.lt)),
        _comparison("diff", VALUE, operations.difference),
        Module("not_eq", (VALUE, VALUE), BOOL, partial(operations.equals, False)),
        Module("round_eq", (VALUE, VALUE), BOOL, operations.rounds_to),
        Module("and", (BOOL, BOOL), BOOL, operator.and_, candidates.namings),
        *_analyses(),
    )
}
