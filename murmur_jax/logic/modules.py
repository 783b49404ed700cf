"""Every module of the path language, each declared once. The executor, the grammar and the wording read this."""

import dataclasses
import enum
import itertools
import operator
import re
from collections.abc import Callable, Iterator
from functools import partial

from murmur_jax.errors import ConfigError
from murmur_jax.logic import candidates, operations, series, statistics
from murmur_jax.logic.candidates import Arguments
from murmur_jax.logic.series import Result
from murmur_jax.logic.state import State
from murmur_jax.logic.values import Type
from murmur_jax.meaning.value import ORDERED, Role

ROWS, ROW, VALUE, BOOL, COLUMN, ORDINAL = Type.ROWS, Type.ROW, Type.VALUE, Type.BOOL, Type.COLUMN, Type.ORDINAL
SERIES = Type.SERIES


class Genre(enum.Enum):
    """Logic2Text's seven kinds of statement, and the plain reading of one cell."""

    COUNT = "count"
    SUPERLATIVE = "superlative"
    ORDINAL = "ordinal"
    AGGREGATION = "aggregation"
    MAJORITY = "majority"
    UNIQUE = "unique"
    COMPARATIVE = "comparative"
    LOOKUP = "lookup"


@dataclasses.dataclass(frozen=True)
class Module:
    """All that is particular to one module.

    Attributes:
      name: what paths call it.
      inputs: the types of its arguments.
      output: the type of its result.
      function: computes the result from the arguments, in the forms that `values.Type` lists.
      candidates: the arguments after the first that the search tries in a state. None if it is never a step.
      genre: the kind of statement that it makes, which chooses the frame of the sentence. None if it only filters.
      form: its words, with `{}` for the column's noun: "median {}" for a value, "had an odd {}" for a filter.
      test: the test of `operations.TESTS` that it applies to cells.
      descending: for a ranking, whether the largest comes first.
      selection: the module that gives, from the same arguments, the rows on which the result rests.
      divides: whether the result's digits are made by a division, so that fewer are worth saying.
      scored_as: the module that the saliency scorer is told it is, when the scorer was not trained on it.
    """

    name: str
    inputs: tuple[Type, ...]
    output: Type
    function: Callable[..., Result]
    candidates: Callable[[State], Arguments] | None = None
    genre: Genre | None = None
    form: str = ""
    test: str = ""
    descending: bool | None = None
    selection: str = ""
    divides: bool = False
    scored_as: str = ""


def _tests() -> Iterator[Module]:
    """`filter_eq`, `all_eq`, `most_eq`, and the same for every other test."""
    families: list[tuple[str, Type, Callable[..., Result], Callable[..., Arguments], Genre | None]] = [
        ("filter", ROWS, operations.keep, candidates.filters, None),
        ("all", BOOL, operations.holds_for_all, candidates.universals, Genre.MAJORITY),
        ("most", BOOL, operations.holds_for_most, candidates.majorities, Genre.MAJORITY),
    ]
    for test, (family, output, function, propose, genre) in itertools.product(operations.TESTS, families):
        run, inputs = partial(function, operations.TESTS[test]), (ROWS, COLUMN, VALUE)
        yield Module(
            f"{family}_{test}", inputs, output, run, partial(propose, test), genre, family, test, None, f"filter_{test}"
        )


def _rankings() -> Iterator[Module]:
    """`max`, `argmax`, `nth_max`, `nth_argmax`, and the same for `min`."""
    families: list[tuple[str, Type, Callable[..., Result], tuple[Role, ...]]] = [
        ("arg", ROW, operations.rows_at_rank, ORDERED),
        ("", VALUE, operations.value_at_rank, (Role.MEASURE, Role.TIME)),
    ]
    places = [
        ("", (), candidates.varying, Genre.SUPERLATIVE),
        ("nth_", (ORDINAL,), candidates.runners_up, Genre.ORDINAL),
    ]
    for end, (arg, output, at_rank, roles), (nth, rank, propose, genre) in itertools.product(
        ["max", "min"], families, places
    ):
        yield Module(
            nth + arg + end,
            (ROWS, COLUMN, *rank),
            output,
            partial(at_rank, end == "max"),
            partial(propose, roles),
            genre,
            descending=end == "max",
            selection=f"{nth}arg{end}",
        )


def _analyses() -> Iterator[Module]:
    """The modules of findings, which choose their own arguments: the saliency scorer has never seen them."""
    yield Module("group_count", (ROWS, COLUMN), SERIES, series.group_count)
    yield Module("group_sum", (ROWS, COLUMN, COLUMN), SERIES, partial(series.group_total, False))
    yield Module("group_avg", (ROWS, COLUMN, COLUMN), SERIES, partial(series.group_total, True), divides=True)
    yield Module("group_median", (ROWS, COLUMN, COLUMN), SERIES, series.group_median, divides=True)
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
    yield Module("median", (ROWS, COLUMN), VALUE, statistics.median, form="median {}", divides=True)
    yield Module("weighted_avg", (ROWS, COLUMN, COLUMN), VALUE, statistics.weighted_mean, divides=True)
    yield Module("outliers", (ROWS, COLUMN), ROWS, statistics.outliers)
    yield Module("correlation", (ROWS, COLUMN, COLUMN), VALUE, partial(statistics.correlation, False))
    yield Module("rank_correlation", (ROWS, COLUMN, COLUMN), VALUE, partial(statistics.correlation, True))
    yield Module("share", (VALUE, VALUE), VALUE, statistics.share)
    yield Module("pct_change", (VALUE, VALUE), VALUE, statistics.percent_change)


def _comparison(
    name: str, output: Type, function: Callable[..., Result], form: str, *, searched: bool = True
) -> Module:
    propose = partial(candidates.counterparts, name) if searched else None
    return Module(name, (VALUE, VALUE), output, function, propose, Genre.COMPARATIVE, form)


def _aggregate(name: str, propose: Callable[[State], Arguments], form: str, *, divides: bool) -> Module:
    function = partial(operations.add_up, divides)
    return Module(name, (ROWS, COLUMN), VALUE, function, propose, Genre.AGGREGATION, form, divides=divides)


MODULES = {
    module.name: module
    for module in (
        *_tests(),
        *_rankings(),
        Module("filter_all", (ROWS, COLUMN), ROWS, lambda rows, column: rows),
        _aggregate("sum", candidates.totals, "total {}", divides=False),
        _aggregate("avg", candidates.averages, "average {}", divides=True),
        Module("count", (ROWS,), VALUE, operations.count, candidates.several_rows, Genre.COUNT),
        Module("only", (ROWS,), BOOL, lambda rows: len(rows) == 1, candidates.sole_row, Genre.UNIQUE),
        Module("hop", (ROWS, COLUMN), VALUE, operations.hop, candidates.lookups, Genre.LOOKUP),
        _comparison("eq", BOOL, partial(operations.equals, True), "the same as"),
        _comparison("greater", BOOL, partial(operations.compare, operator.gt), "greater than"),
        _comparison("less", BOOL, partial(operations.compare, operator.lt), "less than"),
        _comparison("diff", VALUE, operations.difference, "minus"),
        _comparison("not_eq", BOOL, partial(operations.equals, False), "different from", searched=False),
        _comparison("round_eq", BOOL, operations.rounds_to, "about the same as", searched=False),
        Module("and", (BOOL, BOOL), BOOL, operator.and_, candidates.namings, Genre.UNIQUE),
        *_analyses(),
    )
}


def register(module: Module) -> None:
    """Adds a module to the path language, for this process.

    Any module can be run by `check`. One with candidates is also searched and worded. It takes rows and a column,
    and is either a filter, with no genre, or a value of the genre AGGREGATION.

    Raises:
      ConfigError: the name is taken, or the module could not be worded.
    """
    if module.name in (*MODULES, "all_rows") or not re.fullmatch(r"\w+", module.name):
        raise ConfigError(f"a module's name must be one word that no other has, and {module.name!r} is not")
    is_worded = (module.output, module.genre) in ((ROWS, None), (VALUE, Genre.AGGREGATION)) and "{}" in module.form
    if module.candidates and not (is_worded and module.inputs == (ROWS, COLUMN)):
        raise ConfigError(
            f"{module.name} has candidates, so it must take rows and a column, have a form that holds {{}}, "
            "and give rows, or a value of the genre AGGREGATION"
        )
    MODULES[module.name] = module
