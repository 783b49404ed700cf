"""Turns a file, a DataFrame or a list of triples into tables and graphs."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from bs4 import UnicodeDammit

from murmur_jax.data import cells, rdf, webnlg
from murmur_jax.data.delimited import read_delimited
from murmur_jax.data.graph import Graph, TripleLimit
from murmur_jax.data.table import DateOrder, DecimalMark, Table
from murmur_jax.data.triple_lines import looks_like_triples, read_triple_lines
from murmur_jax.errors import ReadError

MAX_FILE_BYTES = 200_000_000
_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".parquet", ".jsonl", ".html", ".htm", ".md", ".pdf", ".zip", ".gz"}


def read(source: Any, **options: Any) -> Table | Graph:
    """Reads a source that holds one table or one graph. It takes the options of `read_all`."""
    first, *others = read_all(source, **options)
    if others:
        raise ReadError(f"{source} holds {len(others) + 1:,} graphs; give it to read_all or describe_many")
    return first


def read_all(
    source: Any,
    *,
    title: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: DecimalMark | None = None,
    dates: DateOrder | None = None,
    about: str | None = None,
    limit: TripleLimit | None = None,
) -> list[Table | Graph]:
    """Reads a source's tables and graphs. Only WebNLG's XML holds more than one.

    Args:
      source: a file's path, a pandas DataFrame, (subject, predicate, object) triples, an rdflib graph, a Table
        or a Graph.
      title: what the source is about; it replaces a title row.
      encoding: the file's encoding, when it is not UTF-8, UTF-16 or Windows-1252.
      delimiter: the character between a table's fields; found from the file when not given.
      decimal: the decimal mark; found from the file when not given.
      dates: the order in dates such as 01/02/2024; found from each column when not given.
      about: keeps only the triples that hold this entity.
      limit: the most triples that a graph may come to.

    Raises:
      ReadError: the source is missing, malformed or ambiguous.
    """
    if decimal not in (None, ".", ","):
        raise ReadError(f"decimal must be '.' or ',', not {decimal!r}")
    if dates not in (None, "day-first", "month-first"):
        raise ReadError(f"dates must be 'day-first' or 'month-first', not {dates!r}")
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise ReadError(f"the delimiter must be one character other than a quote, not {delimiter!r}")
    limit = limit or TripleLimit()
    reading_limit = limit if about is None else TripleLimit()
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    try:
        if name is None:
            found = [_read_object(source, decimal, dates, reading_limit)]
        else:
            text = _load_text(Path(name), encoding)
            graphs = None if delimiter else _read_graphs(text, Path(name).suffix.lower(), reading_limit)
            found = [*graphs] if graphs else [read_delimited(text, delimiter=delimiter, decimal=decimal, dates=dates)]
            found = [dataclasses.replace(each, source=name) for each in found]
        found = found if about is None else [*_about(found, about)]
        limit.check(max((len(each.triples) for each in found if isinstance(each, Graph)), default=0))
    except ReadError as error:
        raise ReadError(f"{name}: {error}" if name else str(error)) from None
    return found if title is None else [dataclasses.replace(each, title=cells.tidy(title) or None) for each in found]


def _read_graphs(text: str, suffix: str, limit: TripleLimit) -> list[Graph] | None:
    """None for a file that holds a table."""
    if suffix in (".xml", ".rdf", ".owl") and text.lstrip().startswith("<"):
        root = webnlg.parse_xml(text)
        if root.find(".//entry") is not None or (suffix == ".xml" and not root.tag.endswith("}RDF")):
            return [entry.graph for entry in webnlg.read_entries(root)]
        return [rdf.read_rdf(ElementTree.tostring(root, "unicode"), ".rdf", limit)]
    if suffix == ".json" and not any(f'"@{key}"' in text for key in ("context", "id", "graph")):
        raise ReadError("it is not JSON-LD, and other JSON cannot be read; save the table as CSV")
    if (syntax := {".json": ".jsonld", ".owl": ".ttl"}.get(suffix, suffix)) in rdf.FORMATS:
        return [rdf.read_rdf(text, syntax, limit)]
    if suffix == ".xml":
        raise ReadError("it is not XML")
    return [read_triple_lines(text, limit)] if suffix in (".txt", ".triples") and looks_like_triples(text) else None


def _about(found: list[Table | Graph], entity: str) -> list[Graph]:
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


def _read_object(
    source: Any, decimal: DecimalMark | None, dates: DateOrder | None, limit: TripleLimit
) -> Table | Graph:
    if isinstance(source, Table | Graph):
        return source
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return _read_frame(source, decimal or ".", dates)
    if hasattr(source, "serialize") and hasattr(source, "triples"):
        return rdf.read_rdf(source.serialize(format="nt"), ".nt", limit)
    if isinstance(source, Iterable) and not isinstance(source, bytes | dict):
        return Graph.from_triples(source)
    raise ReadError(f"cannot read a {type(source).__name__}: give a file's path, a DataFrame or triples")


def _load_text(path: Path, encoding: str | None) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ReadError(f"the file is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB")
        if path.suffix.lower() in _OTHER_FORMATS:
            raise ReadError(f"{path.suffix} files cannot be read; save the table as CSV")
        data = path.read_bytes()
    except OSError as error:
        raise ReadError(error.strerror or str(error)) from None
    if not data:
        raise ReadError("the file is empty")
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


def _read_frame(frame: Any, decimal: DecimalMark, dates: DateOrder | None) -> Table:
    # An unnamed index of integers only numbers the rows; any other says what they are.
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = []
    for _, series in frame.items():
        texts = series.astype(str).where(series.notna(), "").tolist()
        columns.append([text.replace(".", decimal) for text in texts] if series.dtype.kind == "f" else texts)
    return Table.from_rows(header, list(zip(*columns, strict=True)), decimal=decimal, dates=dates)
