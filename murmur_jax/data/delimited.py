"""Reads CSV and TSV as people save them: any separator, title rows, two header rows, notes below."""

import collections
import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

from murmur_jax.data import cells
from murmur_jax.data.table import DateOrder, DecimalMark, Table
from murmur_jax.errors import ReadError

_DELIMITERS = "\t;,|"
_SAMPLE_LINES = 200
_SAMPLE_CELLS = 2_000
_HAS_MARK = re.compile(r"[.,]\d")
_FOOTNOTE = re.compile(r"(sources?|notes?|data|generated|exported|printed|updated)\b|[*†‡#©]|\(?\d\)|\[\d\]", re.I)
_EITHER_MARK = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")


class _Line(NamedTuple):
    number: int
    fields: list[str]

    @property
    def filled(self) -> list[str]:
        return [field for field in self.fields if field.strip()]


def read_delimited(
    text: str, *, delimiter: str | None = None, decimal: DecimalMark | None = None, dates: DateOrder | None = None
) -> Table:
    first_line = 1
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):  # Excel's own hint.
        delimiter, text, first_line = delimiter or declared[1], text[declared.end() :], 2
    delimiter = delimiter or _find_delimiter(text)
    lines = _split(text, delimiter, first_line)
    if not lines:
        raise ReadError("the file is empty")

    above, header, body = _find_header(lines)
    below = _take_footnotes(header, body)
    if not body:
        raise ReadError("the file has only a header and no data rows")
    header, rows = _square(header, body)
    title = next(filter(_is_title, above), None)
    table = Table.from_rows(
        header,
        rows,
        title=title.filled[0].removeprefix("# ") if title else None,
        decimal=decimal or _find_decimal_marks(rows, delimiter),
        dates=dates,
    )
    notes = [
        f"line {line.number} is not data: {cells.tidy(' '.join(line.filled))!r}"
        for line in above + below
        if line is not title
    ]
    return dataclasses.replace(table, notes=(*notes, *table.notes))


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
    return " " if evenness(" ") == len(lines) > 1 and sum(map(_is_value, lines[1].split())) > 1 else ","


def _split(text: str, delimiter: str, first_line: int) -> list[_Line]:
    """The lines that hold anything."""
    reader = _reader(text, delimiter, strict=False)
    lines, number = [], first_line
    try:
        for fields in reader:
            if not _is_blank(fields):
                lines.append(_Line(number, fields))
            last_start, number = number, reader.line_num + first_line
    except csv.Error as error:
        raise ReadError(f"line {number}: {error}; is a quote left open?") from None
    # The lenient reader lets an open quote swallow the rest of the file.
    if lines and number - last_start > 1 and lines[-1].fields[-1].count("\n") and text.count('"') % 2:
        raise ReadError(f"line {last_start} opens a quote that is never closed")
    return lines


def _is_blank(fields: list[str]) -> bool:
    """Also true of a rule drawn with dashes, and of the fence that comes with pasted text."""
    text = "".join(fields).strip()
    return not text or text.startswith("```") or (len(fields) > 1 and not text.strip("-= "))


def _is_title(line: _Line) -> bool:
    return len(line.filled) == 1 and not re.match(r"(sources?|notes?|generated|exported)\b", line.filled[0], re.I)


def _is_value(text: str) -> bool:
    """Whether a text would be odd in a header, as years, dates and labels such as 100m are not."""
    reading = cells.read_number(cells.tidy(text)) or cells.read_number(cells.tidy(text), ",")
    return bool(reading and not any(map(str.isalpha, text)) and not re.fullmatch(r"(1[89]|20)\d\d", text.strip()))


def _find_header(lines: list[_Line]) -> tuple[list[_Line], list[str], list[_Line]]:
    """Splits the lines into those above the header, the header, and those below."""
    sample = lines[:_SAMPLE_LINES]
    widths = collections.Counter(len(line.filled) for line in sample)
    usual = max(widths, key=lambda width: (widths[width] * min(width, 3), width))

    def is_preamble(line: _Line, following: _Line) -> bool:
        if line.fields[0].startswith("# ") and len(line.filled) != usual:
            return True
        if len(line.filled) == 1 and usual > 1:  # Unless it heads the second of two columns, after an index.
            return bool(line.fields[0].strip()) or not any(map(_is_value, following.fields))
        return len(line.filled) == 2 < usual and line.fields[0].strip().endswith(":")

    start = next((i for i, pair in enumerate(itertools.pairwise(sample)) if not is_preamble(*pair)), 0)
    above, top, body = lines[:start], lines[start], lines[start + 1 :]
    if len(body) > 1 and _is_second_header(top, body[0], body[1]):
        return above, _join_levels(top.fields, body[0].fields), body[1:]
    values = [text.strip() for text in top.fields if _is_value(text)]
    is_scale = len(values) > 2 and all(map(str.isdigit, values)) and values == sorted(set(values), key=int)
    beneath = [text for line in body[:1] for text in line.fields if _is_value(text)]
    if values and len(values) >= len(beneath) and not is_scale:
        raise ReadError(f"line {top.number} holds the number {values[0]!r}, so it is data: add a header row")
    return above, top.fields, body


def _is_second_header(top: _Line, second: _Line, third: _Line) -> bool:
    """Merged cells leave gaps or repeats in the upper row, and the lower holds no values where the data do."""
    is_merged = not all(text.strip() for text in top.fields[1 : len(second.filled)]) or any(
        left == right != "" for left, right in itertools.pairwise(top.fields)
    )
    is_merged = is_merged or (not second.fields[0].strip() and bool(top.fields[0].strip()))
    labels = [a for a, b in zip(second.fields, third.fields, strict=False) if _is_value(b) and a.strip()]
    has_labels = any(label.strip().lower() not in cells.GAPS_AMONG_NUMBERS for label in labels)
    return is_merged and has_labels and not any(map(_is_value, second.fields))


def _join_levels(upper: list[str], lower: list[str]) -> list[str]:
    header, group = [], ""
    for top, bottom in itertools.zip_longest(upper, lower, fillvalue=""):
        group = top.strip() or (group if bottom.strip() else "")
        header.append(group if group == bottom.strip() else f"{group} {bottom}")
    return header


def _take_footnotes(header: list[str], body: list[_Line]) -> list[_Line]:
    """Removes the closing lines that are prose, from the first that says so or stands apart."""
    if len(header) < 2:
        return []
    start = len(body)
    while start > 1 and (len(body[start - 1].filled) == 1 or _is_labelled_note(body[start - 1])):
        start -= 1
    for index in range(start, len(body)):
        line, text = body[index], body[index].filled[0].strip()
        stands_apart = line.number > body[index - 1].number + 1 and " " in text
        if _FOOTNOTE.match(text) or stands_apart or len(text.split()) > 5:
            notes, body[index:] = body[index:], []
            return notes
    return []


def _is_labelled_note(line: _Line) -> bool:
    return bool(re.match(r"(sources?|notes?)\s?:", line.fields[0], re.I))


def _square(header: list[str], body: list[_Line]) -> tuple[list[str], list[list[str]]]:
    """Gives every row the header's width, and drops columns that have neither a name nor values."""
    width = len(header)
    rows = []
    for line in body:
        fields = line.fields
        if len(fields) > width and "".join(fields[width:]).strip():
            raise ReadError(
                f"line {line.number} has {len(fields)} fields, but the header has {width}; "
                "put quotes around a value that holds the separator"
            )
        rows.append(fields if len(fields) == width else (fields + [""] * width)[:width])
    used = [at for at, name in enumerate(header) if name.strip() or any(row[at].strip() for row in rows)]
    if len(used) == width:
        return header, rows
    return [header[at] for at in used], [[row[at] for at in used] for row in rows]


def _find_decimal_marks(rows: list[list[str]], delimiter: str) -> list[DecimalMark]:
    """The mark that each column's numbers prove, or else the file's. Only `1,234` and `1.234` read both ways."""
    evidence = [_weigh_marks(map(itemgetter(at), rows)) for at in range(len(rows[0]))]
    leads = [lead for lead, _ in evidence]
    ambiguous = [text for lead, texts in evidence if not lead for text in texts]
    if ambiguous and not any(leads) and delimiter == ";":
        raise ReadError(f"{min(ambiguous)!r} reads two ways; say whether '.' or ',' is the decimal mark with --decimal")
    # In a comma-separated file a few cells such as "1,2" are more likely lists than decimals.
    is_comma_file = sum(leads) > (len(ambiguous) if delimiter == "," else 0)
    return [
        "," if (lead > 0 and (is_comma_file or delimiter != ",")) or (not lead and is_comma_file) else "."
        for lead in leads
    ]


def _weigh_marks(texts: Iterable[str]) -> tuple[int, list[str]]:
    """How many more cells need a decimal comma than a decimal point, and the cells that fit both."""
    lead, ambiguous = 0, []
    for text in map(cells.tidy, itertools.islice(filter(_HAS_MARK.search, texts), _SAMPLE_CELLS)):
        with_comma, with_point = (cells.read_number(text, mark) is not None for mark in ",.")
        lead += with_comma - with_point
        if with_comma and with_point and _EITHER_MARK.fullmatch(text):
            ambiguous.append(text)
    return lead, ambiguous
