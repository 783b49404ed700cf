"""Turns a file, standard input, a DataFrame or a list of triples into tables and graphs."""

import dataclasses
import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from bs4 import UnicodeDammit

from murmur_jax.data import cells
from murmur_jax.data.graph import Graph, TripleLimit
from murmur_jax.data.options import ReadOptions
from murmur_jax.data.table import Table
from murmur_jax.errors import ReadError, did_you_mean
from murmur_jax.readers import markup, rdf, records, webnlg
from murmur_jax.readers.delimited import read_delimited
from murmur_jax.readers.layout import find_table
from murmur_jax.readers.sheet import Sheet
from murmur_jax.readers.triple_lines import looks_like_triples, read_triple_lines
from murmur_jax.readers.workbook import read_workbook

MAX_FILE_BYTES = 400_000_000
STDIN = "-"
_SUFFIXES = {
    "csv": ".csv .tsv .tab",
    "xlsx": ".xlsx .xlsm",
    "parquet": ".parquet .pq",
    "html": ".html .htm .xhtml",
    "markdown": ".md .markdown",
    "turtle": ".ttl .turtle .n3 .nt .trig",
    "nquads": ".nq",
    "jsonld": ".jsonld",
    "triples": ".triples",
    "xml": ".rdf",
}
# How the other files begin.
_OPENINGS = {
    "html": r"(?is)\s*(?=<).{0,5000}?<(!doctype html|html|table)[\s>]",
    "turtle": r"(?i)(\s*#.*\n)*+\s*(@?(prefix|base)\s+\S*\s*<|<\w+:[^<>\s]*>\s+(<|a\s)|_:\w+\s+<)",
    "xml": r"\s*<[?!\w]",
    "jsonld": r'(?s)\s*[\[{].*"@(context|id|graph)"\s*:',
    "json": r'\s*(\{\s*["}]|\[\s*[\[{\]])',
    "markdown": r"(?m)(.*\n)*?.*\|.*\n\s*\|?\s*:?-+:?\s*\|",
}
_UNREADABLE = {b"\xd0\xcf\x11\xe0": "an old or locked Excel file", b"%PDF": "a PDF", b"\x1f\x8b": "compressed"}


def read(source: Any, **options: Any) -> Table | Graph:
    """Reads a source that holds one table or one graph. It takes the options of `read_all`."""
    first, *others = read_all(source, **options)
    if others and isinstance(first, Table):
        raise ReadError(f"{source} holds {len(others) + 1} tables; choose one with --sheet {first.origin.name!r}")
    if others:
        raise ReadError(f"{source} holds {len(others) + 1:,} graphs; give it to read_all or describe_many")
    return first


def read_all(source: Any, *, limit: TripleLimit | None = None, **options: Any) -> list[Table | Graph]:
    """Reads a source's tables and graphs, under the fields of `ReadOptions`. `limit` bounds a graph's triples."""
    chosen, limit = ReadOptions(**options), limit or TripleLimit()
    reading_limit = limit if chosen.about is None else TripleLimit()
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    try:
        if name is None:
            found = [_read_object(source, chosen, reading_limit)]
        else:
            found = [dataclasses.replace(each, source=name) for each in _read_file(name, chosen, reading_limit)]
        found = found if chosen.about is None else [*_about(found, chosen.about)]
        limit.check(max((len(each.triples) for each in found if isinstance(each, Graph)), default=0))
    except ReadError as error:
        raise ReadError(f"{name}: {error}" if name else str(error)) from None
    title = cells.tidy(chosen.title or "")
    return [dataclasses.replace(each, title=title) if title and isinstance(each, Graph) else each for each in found]


def _read_file(name: str, options: ReadOptions, limit: TripleLimit) -> Sequence[Table | Graph]:
    data, suffix = _load(name), Path(name).suffix.lower()
    by_suffix = next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes.split()), None)
    by_content = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}.get(data[:4])
    kind = options.input_format or by_content or ("csv" if options.delimiter else by_suffix)
    for opening, what in _UNREADABLE.items():
        if data.startswith(opening):
            raise ReadError(f"it is {what}, which cannot be read; save the table as CSV or XLSX")
    if kind == "xlsx":
        return _tables(read_workbook(data, options.decimal or ".", str(options.sheet or "")), options)
    if kind == "parquet":
        return [records.read_parquet(data, options)]
    text = _decode(data, options.encoding)
    del data
    kind = kind or _format_of(text[:20_000], suffix)
    if kind == "csv":
        return [find_table(read_delimited(text, options.delimiter), options)]
    if kind == "json":
        return [records.read_json(text, options)]
    if kind in ("html", "markdown"):
        return _tables(markup.read_html(text) if kind == "html" else markup.read_markdown(text), options)
    if kind == "triples":
        return [read_triple_lines(text, limit)]
    if kind != "xml":
        return [rdf.read_rdf(text, kind, limit)]
    root = webnlg.parse_xml(text)
    if root.tag.endswith("}RDF") or suffix == ".rdf":
        return [rdf.read_rdf(ElementTree.tostring(root, "unicode"), kind, limit)]
    return [entry.graph for entry in webnlg.read_entries(root)]


def _format_of(opening: str, suffix: str) -> str:
    if suffix in (".txt", "") and re.search(r"(?i)^\W*subject\s*\|\s*predicate", opening):
        return "triples"
    kinds = (kind for kind, pattern in _OPENINGS.items() if re.match(pattern, opening))
    if kind := next((kind for kind in kinds if (kind, suffix) != ("html", ".xml")), None):
        return kind
    if suffix in (".json", ".jsonl", ".ndjson", ".xml"):
        return "xml" if suffix == ".xml" else "json"
    return "triples" if suffix in (".txt", "") and looks_like_triples(opening) else "csv"


def _load(name: str) -> bytes:
    try:
        if name != STDIN and os.stat(name).st_size > MAX_FILE_BYTES:
            data = None
        elif name == STDIN:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with open(name, "rb") as file:  # A pipe has no size to ask for.
                data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ReadError(error.strerror or str(error)) from None
    if data is None or len(data) > MAX_FILE_BYTES:
        raise ReadError(f"the file is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    if not data:
        raise ReadError("the file is empty")
    return data


def _decode(data: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise ReadError(f"cannot be read as {encoding}: {error}") from None
    else:
        text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise ReadError("the file is not text; if it is, name its encoding with --encoding")
    return text


def _tables(sheets: list[Sheet], options: ReadOptions) -> list[Table]:
    """Each sheet's table. Among several, a cover page or a list of notes is passed over."""
    if options.sheet is not None:
        wanted, names = str(options.sheet), [sheet.name or "1" for sheet in sheets]
        by_name = [sheet for sheet, name in zip(sheets, names, strict=True) if name.casefold() == wanted.casefold()]
        sheets = by_name or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == wanted]
        if not sheets:
            raise ReadError(f"it has no sheet or table {wanted!r}{did_you_mean(wanted, names)}")
    if not (sheets := [sheet for sheet in sheets if len(sheet)]):
        raise ReadError("it holds no table")
    if len(sheets) == 1:
        return [find_table(sheets[0], options)]
    tables, notes = [], []
    for sheet in sheets:
        try:
            if len((table := find_table(sheet, options)).columns) < 2:
                raise ReadError("it has one column")
            tables.append(table)
        except ReadError as error:
            notes.append(f"passed over {'sheet' if sheet.unit == 'cell' else 'table'} {sheet.name}: {error}")
    if not tables:
        raise ReadError(notes[0])
    return [dataclasses.replace(tables[0], notes=(*notes, *tables[0].notes)), *tables[1:]]


def _about(found: Sequence[Table | Graph], entity: str) -> list[Graph]:
    """The entity's neighbourhood in each graph that has it."""
    kept, errors = [], []
    for each in found:
        if isinstance(each, Table):
            raise ReadError("it holds a table, and --about is for graphs")
        try:
            kept.append(each.about(entity))
        except ReadError as error:
            errors.append(error)
    if not kept:
        raise errors[0]
    return kept


def _read_object(source: Any, options: ReadOptions, limit: TripleLimit) -> Table | Graph:
    if isinstance(source, Table | Graph):
        return source.with_options(options) if isinstance(source, Table) else source
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return records.read_frame(source, options)
    if hasattr(source, "serialize") and hasattr(source, "triples"):
        return rdf.read_rdf(source.serialize(format="nt"), "turtle", limit)
    if isinstance(source, Iterable) and not isinstance(source, bytes | dict):
        return Graph.from_triples(source)
    raise ReadError(f"cannot read a {type(source).__name__}: give a file's path, a DataFrame or triples")
