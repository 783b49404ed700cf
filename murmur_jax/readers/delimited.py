"""Splits CSV and TSV, with any separator, into a sheet."""

import collections
import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from murmur_jax.data import arrays
from murmur_jax.data.table import check_size
from murmur_jax.errors import ReadError
from murmur_jax.readers.layout import is_value
from murmur_jax.readers.sheet import Line, Sheet

_DELIMITERS = "\t;,|"
_SAMPLE_LINES = 200
_EDGE = 100_000  # Characters at either end, where titles and notes make lines uneven.
_BLOCK = 8_000_000


def read_delimited(text: str, delimiter: str | None = None) -> Sheet:
    number = 1
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):  # Excel's own hint.
        delimiter, text, number = delimiter or declared[1], text[declared.end() :], 2
    delimiter, parts = delimiter or _find_delimiter(text), []
    for block in _blocks(text):
        even = _split_evenly(block, delimiter, number) if len(block) > 2 * _EDGE else None
        parts.append(_split(block, delimiter, number) if even is None else even)
        number += block.count("\n")
        check_size(
            len(parts[-1]) * len(text) // max(_BLOCK, len(block)) // 2, len(parts[-1].columns)
        )  # Half the forecast.
    return dataclasses.replace(Sheet.joined(parts), delimiter=delimiter)


def _blocks(text: str) -> Iterator[str]:
    """Cuts a long text between records, so that one odd line slows only its own block."""
    start = 0
    for goal in (_EDGE, *range(_BLOCK, len(text) - _EDGE, _BLOCK), len(text) - _EDGE) if len(text) > 4 * _EDGE else ():
        end = text.find("\n", max(start, goal)) + 1
        quotes = text.count('"', start, end) if end else 0
        for _ in range(_SAMPLE_LINES):
            if quotes % 2 and (further := text.find("\n", end) + 1):
                quotes, end = quotes + text.count('"', end, further), further
        if end and not quotes % 2 and not _has_stray_quote(text[start:end] if quotes else ""):
            yield text[start:end]
            start = end
    yield text[start:]


def _has_stray_quote(block: str) -> bool:
    """Whether a quote stands inside a field, as in 5" nails, and so counting quotes says nothing."""
    return bool(block) and bool(arrays.matches(arrays.of([block]), r'[^\t;,|" \r\n]"[^\t;,|"\r\n]')[0])


def _split_evenly(block: str, delimiter: str, number: int) -> Sheet | None:
    """Arrow's parser, for a block in which every line is one record of the same width."""
    width = len(next(_reader(block[:_EDGE], delimiter, strict=False), []))
    if width < 2 or not delimiter.isascii() or delimiter == " " or f'{delimiter} "' in block:
        return None
    check_size(0, width)
    names = [*map(str, range(width))]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block.encode()),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values='"' in block),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    columns = [pc.ascii_ltrim(column, " ") for column in columns] if f"{delimiter} " in block else columns
    heights = np.ones(len(table), np.int64)
    if len(table) != (lines := block.count("\n")):
        heights += sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
    if heights.sum() != lines or "```" in block:
        return None
    sheet = Sheet(columns, number + np.cumsum(heights) - heights, np.full(len(table), width))
    suspects = np.flatnonzero(arrays.matches(columns[0], r"^[-=\s\pZ]*$"))
    for column in columns[1:]:
        suspects = suspects[arrays.matches(column.take(suspects), r"^[-=\s\pZ]*$")]
    return sheet[~np.isin(np.arange(len(sheet)), suspects)] if len(suspects) else sheet


def _reader(text: str, delimiter: str, *, strict: bool) -> "csv.Reader":  # type: ignore[name-defined]
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _find_delimiter(text: str) -> str:
    """The separator that gives the most lines one width. Commas lose ties, since values hold them too."""

    def evenness(delimiter: str) -> int:
        sample = itertools.islice(_reader(text[:100_000], delimiter, strict=False), _SAMPLE_LINES)
        widths = collections.Counter(len(fields) for fields in sample if len(fields) > 1)
        return max(widths.values(), default=0)

    best = max(_DELIMITERS, key=evenness)
    if evenness(best):
        return best
    # Spaces separate fields only where every line splits alike and numbers stand apart, unlike in a list of names.
    lines = [line for line in text[:100_000].splitlines()[:_SAMPLE_LINES] if line.strip()]
    return " " if evenness(" ") == len(lines) > 1 and sum(map(is_value, lines[1].split())) > 1 else ","


def _split(text: str, delimiter: str, first_line: int) -> Sheet:
    """The lines that hold anything."""
    reader = _reader(text, delimiter, strict=False)
    lines, number = [], first_line
    try:
        for fields in reader:
            if not _is_blank(fields):
                lines.append(Line(number, fields))
            last_start, number = number, reader.line_num + first_line
    except csv.Error as error:
        raise ReadError(f"line {number}: {error}; is a quote left open?") from None
    # The lenient reader lets an open quote swallow the rest of the file.
    if lines and number - last_start > 1 and lines[-1].fields[-1].count("\n") and text.count('"') % 2:
        raise ReadError(f"line {last_start} opens a quote that is never closed")
    if any("\n" in field and delimiter in field for line in lines for field in line.fields):
        strict = _reader(text, delimiter, strict=True)  # Two stray quotes would swallow the rows between them.
        try:
            collections.deque(strict, maxlen=0)
        except csv.Error:
            raise ReadError(
                f"line {strict.line_num + first_line - 1} has a stray quote; double it, and quote its field"
            ) from None
    return Sheet.of_lines(lines)


def _is_blank(fields: list[str]) -> bool:
    """Also true of a rule drawn with dashes, and of the fence that comes with pasted text."""
    text = "".join(fields).strip()
    return not text or text.startswith("```") or (len(fields) > 1 and not text.strip("-= "))
