"""Finds the table in a sheet as people lay it out: title rows, headers of several levels, notes below."""

import collections
import dataclasses
import functools
import itertools
import re

import numpy as np

from murmur_jax.data import arrays, cells, numbers
from murmur_jax.data.options import DecimalMark, ReadOptions
from murmur_jax.data.origin import Origin
from murmur_jax.data.table import Table
from murmur_jax.errors import ReadError
from murmur_jax.readers.sheet import Line, Sheet

_SAMPLE_LINES = 200
_SAMPLE_CELLS = 500
_MAX_NOTES = 20
_FOOTNOTE = re.compile(
    r"(sources?|notes?|data(?=:| as of| from| source| for| are| is)|"
    r"generated|exported|printed|updated)\b|[*†‡#©]|\(?\d\)|\[\d\]",
    re.I,
)
_EITHER_MARK = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")


def find_table(sheet: Sheet, options: ReadOptions) -> Table:
    where = "line" if sheet.unit == "line" else "row"
    positions = [
        at for at, column in enumerate(sheet.columns) if sheet.unit != "cell" or not arrays.are_blank(column).all()
    ]
    sheet = dataclasses.replace(sheet, columns=[sheet.columns[at] for at in positions])
    if not len(sheet):
        raise ReadError("the file is empty")

    start = int(np.searchsorted(sheet.numbers, options.header_line or 0))
    head = sheet[: start + _SAMPLE_LINES].lines()
    if start == len(head):
        raise ReadError(f"there is nothing at {where} {options.header_line} or below")
    start = start if options.header_line else _header_start(head, sheet.banners)
    depth = options.header_rows or sheet.header_rows or _header_depth(head[start:], where, options.header_line)
    header = functools.reduce(_join_levels, (line.fields for line in head[start : start + depth]))
    body = sheet[start + depth :]
    below = [] if options.keep_rows else _footnotes(header, body[-_SAMPLE_LINES:].lines())
    body = body[: len(body) - len(below)]
    is_banner = np.isin(body.numbers, list(sheet.banners))
    skipped = [*head[:start], *(body[is_banner].lines() if sheet.banners else []), *below]
    body = body[~is_banner] if sheet.banners else body
    if not len(body):
        raise ReadError("the file has only a header and no data rows")

    _require_square(len(header), body)
    used = [at for at, name in enumerate(header) if name.strip() or not arrays.are_blank(body.columns[at]).all()]
    texts = [body.columns[at] for at in used]
    origin = Origin(body.numbers, sheet.unit, sheet.name, tuple(positions[at] for at in used))
    marks = None if options.decimal else _find_decimal_marks(texts, sheet.delimiter)
    table = Table.from_columns([header[at] for at in used], texts, options, origin, marks)
    title_line = None if sheet.title else next(filter(_is_title, head[:start]), None)
    title = cells.tidy(title_line.filled[0].removeprefix("# ") if title_line else sheet.title or "") or None
    notes = [
        f"{where} {line.number} is not data: {cells.tidy(' '.join(line.filled))!r}"
        for line in skipped[:_MAX_NOTES]
        if line is not title_line
    ]
    if depth > 1 and sheet.unit == "line" and not options.header_rows:
        notes.append(f"the header is read as {depth} lines; --header-rows overrides that")
    return dataclasses.replace(
        table, title=title if options.title is None else table.title, notes=(*notes, *table.notes)
    )


def _is_title(line: Line) -> bool:
    has_words = any(map(str.isalnum, line.filled[0])) if len(line.filled) == 1 else False
    return has_words and not re.match(r"(sources?|notes?|generated|exported)\b", line.filled[0], re.I)


def is_value(text: str) -> bool:
    """Whether a text would be odd in a header, as years, dates and labels such as 100m are not."""
    reading = numbers.read_number(cells.tidy(text)) or numbers.read_number(cells.tidy(text), ",")
    return bool(reading and not any(map(str.isalpha, text)) and not re.fullmatch(r"(1[89]|20)\d\d", text.strip()))


def _header_start(lines: list[Line], banners: frozenset[int]) -> int:
    widths = collections.Counter(len(line.filled) for line in lines)
    usual = max(widths, key=lambda width: (widths[width] * min(width, 3), width))

    def is_preamble(line: Line, following: Line) -> bool:
        if line.number in banners or (line.fields[0].startswith("# ") and len(line.filled) != usual):
            return True
        if len(line.filled) == 1 and usual > 1:  # Unless it heads the second of two columns, after an index.
            return bool(line.fields[0].strip()) or not any(map(is_value, following.fields))
        return len(line.filled) == 2 < usual and line.fields[0].strip().endswith(":")

    return next((at for at, pair in enumerate(itertools.pairwise(lines)) if not is_preamble(*pair)), 0)


def _header_depth(lines: list[Line], where: str, is_given: object) -> int:
    top, *body = lines
    # A corner that is merged downwards stands in each of the header's rows.
    corner = itertools.takewhile(
        lambda line: line.fields[0] == top.fields[0] != "" and not any(map(is_value, line.fields)), body[:3]
    )
    if (depth := 1 + len(list(corner))) > 1:
        return depth
    if len(body) > 1 and _is_second_header(top, body[0], body[1]):
        return 2
    values = [text.strip() for text in top.fields if is_value(text)]
    is_scale = len(values) > 2 and all(map(str.isdigit, values)) and values == sorted(set(values), key=int)
    beneath = [text for line in body[:1] for text in line.fields if is_value(text)]
    if values and len(values) >= len(beneath) and not is_scale and not is_given:
        raise ReadError(
            f"{where} {top.number} holds the number {values[0]!r}, so it is data: "
            f"add a header row, or pass --header-line {top.number} if this is one"
        )
    return 1


def _is_second_header(top: Line, second: Line, third: Line) -> bool:
    """Merged cells leave gaps or repeats in the upper row, and the lower holds no values where the data do."""
    is_merged = not all(text.strip() for text in top.fields[1 : len(second.filled)]) or any(
        left == right != "" for left, right in itertools.pairwise(top.fields)
    )
    is_merged = is_merged or (not second.fields[0].strip() and bool(top.fields[0].strip()))
    labels = [a for a, b in zip(second.fields, third.fields, strict=False) if is_value(b) and a.strip()]
    has_labels = any(label.strip().lower() not in cells.GAPS_AMONG_NUMBERS for label in labels)
    return is_merged and has_labels and not any(map(is_value, second.fields))


def _join_levels(upper: list[str], lower: list[str]) -> list[str]:
    header, group = [], ""
    for top, bottom in itertools.zip_longest(upper, lower, fillvalue=""):
        group = top.strip() or (group if bottom.strip() else "")
        header.append(group if f" {group}".endswith(f" {bottom.strip()}") else f"{group} {bottom}")
    return header


def _footnotes(header: list[str], body: list[Line]) -> list[Line]:
    """The closing lines that are prose, from the first that says so or stands apart."""
    if len(header) < 2:
        return []
    start = len(body)
    while start > 1 and (len(body[start - 1].filled) == 1 or _is_labelled_note(body[start - 1])):
        start -= 1
    for index in range(start, len(body)):
        line, text = body[index], body[index].filled[0].strip()
        stands_apart = line.number > body[index - 1].number + 1 and " " in text
        if (
            _FOOTNOTE.match(text)
            or stands_apart
            or len(text.split()) > (5 if len(line.fields) == 1 or text.endswith(".") else 8)
        ):
            return body[index:]
    return []


def _is_labelled_note(line: Line) -> bool:
    return bool(re.match(r"(sources?|notes?)\s?:", line.fields[0], re.I))


def _require_square(width: int, body: Sheet) -> None:
    if body.columns[width:]:
        overflows = ~np.all([arrays.are_blank(column) for column in body.columns[width:]], axis=0)
        for at in np.flatnonzero(overflows)[:1]:
            raise ReadError(
                f"line {body.numbers[at]} has {body.widths[at]} fields, but the header has {width}; "
                "put quotes around a value that holds the separator"
            )


def _find_decimal_marks(columns: list[arrays.Texts], delimiter: str) -> list[DecimalMark]:
    """The mark that each column's numbers prove, or else the file's. Only `1,234` and `1.234` read both ways."""
    evidence = [*map(_weigh_marks, columns)]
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


def _weigh_marks(texts: arrays.Texts) -> tuple[int, list[str]]:
    """How many more cells need a decimal comma than a decimal point, and the cells that fit both."""
    lead, ambiguous = 0, []
    if len(texts) > 100 * _SAMPLE_CELLS:
        texts = texts.take(np.arange(0, len(texts), len(texts) // (50 * _SAMPLE_CELLS)))
    marked = texts.filter(arrays.matches(texts, r"[.,]\pN"))
    for text in map(cells.tidy, arrays.to_list(marked)[:: max(1, len(marked) // _SAMPLE_CELLS)]):
        with_comma, with_point = (numbers.read_number(text, mark) is not None for mark in ",.")
        lead += with_comma - with_point
        if with_comma and with_point and _EITHER_MARK.fullmatch(text):
            ambiguous.append(text)
    return lead, ambiguous
