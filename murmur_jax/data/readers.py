"""Turns a file or a DataFrame into a Table."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from murmur_jax.data import cells
from murmur_jax.data.delimited import read_delimited
from murmur_jax.data.table import DateOrder, DecimalMark, Table
from murmur_jax.errors import ReadError

MAX_FILE_BYTES = 200_000_000
_TRIPLE = re.compile(r"\s*[^|\n]+\|[^|\n]+\|[^|\n]+$", re.M)  # subject | predicate | object
_OTHER_FORMATS = {
    *(".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".jsonld", ".html", ".htm", ".md"),
    *(".xml", ".ttl", ".nt", ".pdf", ".zip", ".gz"),
}


def read(
    source: Any,
    *,
    title: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: DecimalMark | None = None,
    dates: DateOrder | None = None,
) -> Table:
    """Reads a table.

    Args:
      source: the path of a CSV or TSV file, a pandas DataFrame, or a Table.
      title: what the table is about; it replaces a title row.
      encoding: the file's encoding, when it is not UTF-8, UTF-16 or Windows-1252.
      delimiter: the character between fields; found from the file when not given.
      decimal: the decimal mark; found from the file when not given.
      dates: the order in dates such as 01/02/2024; found from each column when not given.

    Raises:
      ReadError: the source is missing, malformed or ambiguous.
    """
    if decimal not in (None, ".", ","):
        raise ReadError(f"decimal must be '.' or ',', not {decimal!r}")
    if dates not in (None, "day-first", "month-first"):
        raise ReadError(f"dates must be 'day-first' or 'month-first', not {dates!r}")
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise ReadError(f"the delimiter must be one character other than a quote, not {delimiter!r}")
    if isinstance(source, Table):
        table = source
    elif isinstance(source, str | os.PathLike):
        try:
            text = _load_text(Path(source), encoding)
            if not delimiter and Path(source).suffix.lower() == ".txt" and _TRIPLE.match(text):
                raise ReadError("it looks like triples, which cannot be read; if it is a table, pass --delimiter '|'")
            table = read_delimited(text, delimiter=delimiter, decimal=decimal, dates=dates)
        except ReadError as error:
            raise ReadError(f"{os.fspath(source)}: {error}") from None
        table = dataclasses.replace(table, source=os.fspath(source))
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        table = _read_frame(source, decimal or ".", dates)
    else:
        raise ReadError(f"cannot read a {type(source).__name__}: give a file's path, a DataFrame or a Table")
    return table if title is None else dataclasses.replace(table, title=cells.tidy(title) or None)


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
