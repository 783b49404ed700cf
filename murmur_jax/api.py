"""The Python interface. Only understanding and describing need JAX, which loads with their models."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from murmur_jax import engines, narrating
from murmur_jax.data.cells import Kind
from murmur_jax.data.graph import Graph, TripleLimit
from murmur_jax.data.options import OPTION_NAMES
from murmur_jax.data.table import Table
from murmur_jax.errors import ConfigError, PathError, ReadError
from murmur_jax.logic.executor import execute
from murmur_jax.logic.series import Series
from murmur_jax.logic.syntax import parse
from murmur_jax.logic.values import Value
from murmur_jax.meaning.file import naming
from murmur_jax.meaning.stated import with_stated
from murmur_jax.meaning.value import Meaning
from murmur_jax.readers import registry
from murmur_jax.render.description import Description
from murmur_jax.render.rechecking import Recheck, read_reports, recheck, recorded_options

Folder = str | os.PathLike[str]
Plain = Decimal | str
_ABOUT = "name one entity with --about"
_EXACT_LIMIT = TripleLimit(100_000, _ABOUT)
_NEURAL_LIMIT = TripleLimit(2_000, f"{_ABOUT}, or use --wording exact, which takes {_EXACT_LIMIT.most:,}")


def read(source: Any, **options: Any) -> Table | Graph:
    """Reads a source that holds one table or one graph. It takes the options of `read_all`."""
    return _as_stated(registry.read(source, **options))


def read_all(source: Any, **options: Any) -> list[Table | Graph]:
    """Reads a source's tables and graphs. A workbook, a page or WebNLG's XML may hold many.

    Args:
      source: a file's path, "-" for standard input, a pandas DataFrame, (subject, predicate, object) triples,
        an rdflib graph, a Table or a Graph.
      **options: the fields of `ReadOptions`, such as `title` and `meaning`.

    Raises:
      ReadError: the source is missing, malformed or ambiguous, or contradicts what the options say it means.
    """
    return [*map(_as_stated, registry.read_all(source, **options))]


def _as_stated(found: Table | Graph) -> Table | Graph:
    with naming(found.source) if found.source else contextlib.nullcontext():
        return with_stated(found)[0] if isinstance(found, Table) else found


def understand(
    source: Any, *, base_model: Folder | None = None, meaning_adapter: Folder | None = None, **options: Any
) -> Meaning:
    """What a table means, as `describe` would take it.

    Args:
      source: anything that `read` takes, but a graph.
      base_model: a folder that holds the shipped model's base, in place of the hub's copy.
      meaning_adapter: a folder that training wrote, in place of the shipped meaning heads.
      **options: those of `read_all`; and `meaning_model`, `server`, `timeout` and `concurrency`.
    """
    reading, modules = _split(options, "exact")
    if not isinstance(table := read(source, **reading), Table):
        raise ConfigError("only a table has a meaning, and this is a graph")
    service = engines.meaning_service(engines.located(meaning_adapter), engines.located(base_model))
    return next(engines.profiles([table], service, engines.adviser(modules))).meaning


def _split(options: dict[str, Any], wording: str) -> tuple[dict[str, Any], engines.Modules]:
    """The options of reading, and those of the language models."""
    named_there = ("model", "meaning_model") if options.get("server") else ()  # Whatever folders there are here.
    models = {k: v if k in named_there else engines.located(v) for k, v in options.items() if k not in OPTION_NAMES}
    return {name: options[name] for name in OPTION_NAMES if name in options}, engines.Modules(wording, **models)


def check(source: Any, path: str, **read_options: Any) -> bool | Plain | list[int] | dict[str, Plain] | None:
    """Executes a path on a table.

    Returns:
      True or False for a claim; a Decimal for a number; a string for text, a date or a duration; the
      zero-based data rows for a selection; a dictionary for a series; None when the path has no value.

    Raises:
      PathError: the path does not parse or does not fit the table.
      ReadError: the source cannot be read.
    """

    def plain(value: Value) -> Plain:
        return Decimal(value.text) if value.kind is Kind.NUMBER else value.text

    result = execute(parse(path), table_for(path, source, **read_options))
    if isinstance(result, Series):
        return {result.by.literal(level): plain(result.value(result.exact(level))) for level in result.levels}
    return plain(result) if isinstance(result, Value) else result.tolist() if isinstance(result, np.ndarray) else result


def table_for(path: str, source: Any, **read_options: Any) -> Table:
    """The source's table. Among several, it is the one that has the path's columns."""
    parsed, tables = parse(path), [each for each in read_all(source, **read_options) if isinstance(each, Table)]
    if not tables:
        raise PathError("paths run on tables, and this is a graph")
    fitting = []
    for table in tables if tables[1:] else ():
        with contextlib.suppress(PathError):
            execute(parsed, table)
            fitting.append(table)
    if fitting[1:]:
        names = ", ".join(repr(table.origin.name) for table in fitting[:5])
        raise ReadError(f"{source}: the path fits several sheets ({names}); choose one with --sheet")
    return (fitting or tables)[0]


def check_report(source: Any, report: Folder, **read_options: Any) -> list[Recheck]:
    """Runs each statement of a saved JSON report on the source as it is today, read as it was for the report."""
    reports = read_reports(report)
    return list(recheck(read_all(source, **recorded_options(reports) | read_options), reports))


def describe(source: Any, n: int = 5, **options: Any) -> Description:
    """Describes a table in at most `n` true sentences, or a graph whole. It takes the options of `describe_each`."""
    reading = {name: options.pop(name) for name in OPTION_NAMES if name in options}
    return next(describe_each([read(source, **reading, limit=_limit(options.get("wording")))], n, **options))


def describe_many(sources: Iterable[Any], n: int = 5, **options: Any) -> list[Description]:
    """Describes many tables and graphs, which share device calls. In float32 each gets the text it would alone.

    Args:
      sources: anything that `read_all` takes.
      n: the most sentences for one table.
      **options: those of `describe_each`.
    """
    return list(describe_each(sources, n, **options))


def describe_each(
    sources: Iterable[Any],
    n: int = 5,
    *,
    wording: str | None = None,
    where: str | Sequence[str] = (),
    focus: str | None = None,
    beam_size: int = 20,
    num_paths: int = 200,
    adapter: Folder | None = None,
    base_model: Folder | None = None,
    meaning_adapter: Folder | None = None,
    progress: bool = True,
    **options: Any,
) -> Iterator[Description]:
    """Yields descriptions in input order, reading sources only as they are needed.

    Args:
      sources: anything that `read_all` takes.
      n: the most sentences for one table.
      wording: "exact" builds sentences by rule, and is the default for tables. "tuned", the default for graphs,
        and "prompted" let a language model propose smoother ones, which must pass the gate.
      where: conditions that a table's rows must all meet, such as "Year >= 2000".
      focus: a column or a value of a table to speak of first.
      beam_size: the partial paths that the search of a table keeps at each depth.
      num_paths: the complete paths that it returns, from which the sentences are chosen.
      adapter: a folder that training wrote, in place of the shipped saliency adapter.
      base_model: a folder that holds the adapter's base model, in place of the hub's copy.
      meaning_adapter: a folder that training wrote, in place of the shipped meaning heads.
      progress: whether long work shows a bar, when stderr is a terminal.
      **options: those of `read_all`, such as `title`, and the fields of `engines.Modules`, such as `server`.
    """
    for name, number in (("n", n), ("beam_size", beam_size), ("num_paths", num_paths)):
        if number < 1:
            raise ConfigError(f"{name} must be at least 1, not {number}")
    if isinstance(sources, str | os.PathLike | Table | Graph) or hasattr(sources, "columns"):
        raise ConfigError("give a list of tables or graphs, or call describe for one")
    where = [where] if isinstance(where, str) else where
    reading, modules = _split(options, wording or "tuned")

    def describe_graphs(graphs: Iterator[Any]) -> Iterator[Description]:
        if where or focus:
            raise ConfigError("--where and --focus are for tables; for a graph, use --about")
        if wording == "exact":
            return map(narrating.describe_exactly, graphs)
        return narrating.describe_graphs(graphs, engines.wording_service(modules), modules.wording)

    def describe_tables(tables: Iterator[Any]) -> Iterator[Description]:
        from murmur_jax import pipeline

        service = engines.saliency_service(engines.located(adapter), engines.located(base_model))
        search: dict[str, Any] = {"beam_size": beam_size, "num_paths": num_paths, "where": where, "focus": focus}
        # A copy of another adapter's base is no base for the shipped meaning heads.
        is_shared = service.spec.base == type(service.spec)().base
        meanings = engines.meaning_service(
            engines.located(meaning_adapter), engines.located(base_model) if is_shared else None
        )
        exact = pipeline.describe_tables(tables, service, meanings, n, adviser=engines.adviser(modules), **search)
        if wording in (None, "exact"):
            return exact
        return pipeline.reword_tables(exact, engines.wording_service(modules), modules.wording)

    # A group's first input is read before its models load, so bad input fails without those seconds.
    inputs = (each for source in sources for each in read_all(source, **reading, limit=_limit(wording)))
    groups = itertools.groupby(inputs, key=lambda each: describe_graphs if isinstance(each, Graph) else describe_tables)
    descriptions = (description for describer, group in groups for description in describer(group))

    from tqdm import tqdm

    yield from itertools.islice(descriptions, 1)
    yield from tqdm(descriptions, initial=1, unit="input", delay=2, leave=False, disable=None if progress else True)


def _limit(wording: str | None) -> TripleLimit:
    return _EXACT_LIMIT if wording == "exact" else _NEURAL_LIMIT
