"""Runs a saved report on today's data, and says which of its statements no longer hold."""

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table
from murmur_jax.errors import PathError, ReadError
from murmur_jax.logic.executor import Memo, execute
from murmur_jax.logic.syntax import Node, conjuncts, parse
from murmur_jax.render.description import FORMAT_VERSION
from murmur_jax.render.steps import shown

_OF_CONTENT = ("decimal", "dates", "sheet", "header_line", "header_rows", "keep_rows", "missing", "not_missing", "text")


@dataclasses.dataclass(frozen=True)
class Recheck:
    text: str
    changes: tuple[str, ...]  # Each claim that fails, with today's value.

    @property
    def holds(self) -> bool:
        return not self.changes


def read_reports(file: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """JSON Lines as `describe` writes them, or the same after a tool has indented them."""
    try:
        text, reports = Path(file).read_bytes(), []
        rest = text.decode(json.detect_encoding(text)).strip()
        decoder, at = json.JSONDecoder(), 0
        while at < len(rest):
            found, at = decoder.raw_decode(rest, at)
            reports += found if isinstance(found, list) else [found]
            while rest[at : at + 1].isspace():
                at += 1
        if any(report["version"] > FORMAT_VERSION for report in reports):
            raise ReadError(f"{file} was written by a later release; this one reads format {FORMAT_VERSION}")
        is_whole = all(
            {"text", "path"} <= s.keys() or {"text", "triples"} <= s.keys() for r in reports for s in r["statements"]
        )
    except OSError as error:
        raise ReadError(f"{file}: {error.strerror}") from None
    except ReadError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        is_whole = False
    if not is_whole or not reports:
        raise ReadError(f"{file} is not a report that `murmur describe --format json` wrote")
    return reports


def recorded_options(reports: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The options of reading that all the reports were made with. Its format and encoding are today's file's own."""
    first, *others = (options if isinstance(options := report.get("options"), dict) else {} for report in reports)
    return {
        name: first[name] for name in _OF_CONTENT if name in first and all(o.get(name) == first[name] for o in others)
    }


def _with_recorded_gaps(table: Table, report: dict[str, Any]) -> Table:
    with contextlib.suppress(LookupError, TypeError, AttributeError):  # An older report records no meaning.
        for name, own in report["meaning"]["columns"].items():
            with contextlib.suppress(PathError):  # A path that needs the column says that it is gone.
                table = table.with_gaps(name, [*map(str, own.get("missing", ()))])
    return table


def recheck(sources: Sequence[Table | Graph], reports: Sequence[dict[str, Any]]) -> Iterator[Recheck]:
    for source, report in _paired(sources, reports):
        if report.get("kind", "table") != ("table" if isinstance(source, Table) else "graph"):
            raise ReadError(f"the report is about a {report.get('kind')}, and the file is not one")
        source = _with_recorded_gaps(source, report) if isinstance(source, Table) else source
        memo: Memo = {}
        triples = {triple.ids for triple in source.triples} if isinstance(source, Graph) else set()
        for statement in report["statements"]:
            if isinstance(source, Table):
                changes = _changes(str(statement["path"]), source, memo)
            else:
                changes = (f"{' | '.join(each)} is gone" for each in statement["triples"] if tuple(each) not in triples)
            yield Recheck(str(statement["text"]), tuple(changes))


def _paired(
    sources: Sequence[Table | Graph], reports: Sequence[dict[str, Any]]
) -> Iterator[tuple[Table | Graph, dict]]:
    """A report of several files is matched by the file's name, and one of several sheets by the sheet's."""
    names = {report.get("source") for report in reports}
    if len(names) > 1:
        own = Path(sources[0].source or "").name
        reports = [report for report in reports if Path(report.get("source") or "").name == own]
        if len({report.get("source") for report in reports}) != 1:
            raise ReadError(f"the report covers {len(names)} files, and not exactly one of them is named {own!r}")
    sheets = {source.origin.name: source for source in sources if isinstance(source, Table)}
    if len(sources) == len(reports) and (len(sources) == 1 or not sheets):
        return zip(sources, reports, strict=True)
    matched = [report for report in reports if report.get("sheet") in sheets]
    if not matched or len(matched) < min(len(reports), len(sources)):
        raise ReadError("the file does not have the report's sheets or graphs; choose one with --sheet")
    return ((sheets[report.get("sheet")], report) for report in matched)


def _changes(path: str, table: Table, memo: Memo) -> Iterator[str]:
    try:
        for claim in conjuncts(parse(path)):
            if execute(claim, table, memo) is not True:
                subject, *others = claim.args
                if claim.module in ("eq", "round_eq") and isinstance(subject, Node) and isinstance(others[0], str):
                    yield f"{subject} was {others[0]}, and is now {shown(execute(subject, table, memo))}"
                else:
                    yield f"{claim} is now false"
    except PathError as error:
        yield f"it cannot be checked: {error}"
