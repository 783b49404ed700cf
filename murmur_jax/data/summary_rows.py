"""Finds the rows that are not data: totals, averages, repeated headers and notes across the table."""

import collections
import functools
import re
from collections.abc import Sequence

import numpy as np

from murmur_jax.data import arrays, cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column

_ALWAYS = re.compile(
    r"((grand|overall|career|season) totals?|sub ?-? ?totals?|totals|gesamt(summe)?|summe|insgesamt)( ?\(.*\))? ?:?|"
    r"(overall |career )?win ?[-–] ?loss|year[- ]+end ranking|own goals?|(grand slam |career )sr|"
    r"both sexes|all (ages|countries|regions|sexes|sectors|industries)"
)
_TOTAL = re.compile(r"total( ?\(.*\))? ?:?")
# These also name ordinary rows, so the numbers have to bear them out.
_IF_SUMS_AGREE = re.compile(r"(sub)?totals?\b.*|.*\b(sub)?totals?|all\b.*|overall|sum|career|combined|world")
_IF_MEANS_AGREE = re.compile(r"(overall )?(average|mean|avg)\.?:?")
_BY_HEADER = {"sr": "tournament", "world": "country|entity|location|area|geo"}  # Elsewhere these are ordinary.
_TALLY = re.compile(r"(\d{1,6}) ?[a-z]{3,}s")  # "10 storms", under ten rows of them.
_UNPLAYED = re.compile(r"bye( week)?|open date|(postponed|cancell?ed)\b.*", re.I)
_FIRM_HEADER = re.compile(r"company|firm|brand|operator|sponsor|supplier|type|kind", re.I)
# A quick way past the rest: every label above holds one of these.
_ANY_LABEL = (
    r"(?i)total|gesamt|sum|all|both|win|year|own|sr$|career|combined|world|average|mean|avg|^team$|^opp|^\d+ ?[a-z]+s$"
)
_MAX_SUSPECTS = 1000


def find_summary_rows(columns: Sequence[Column]) -> dict[int, str]:
    """Maps each such row to what it is. The answer does not depend on the order of the rows."""
    found = _spanning_rows(columns) | _unplayed_rows(columns)
    suspects: dict[int, tuple[Column, str]] = {}
    for column in _label_columns(columns):
        for level in _levels_like(column, _ANY_LABEL):
            text, label = column.texts[level], column.texts[level].lower()
            if _is_footer(label, column, is_first=column is columns[0]):
                found[int(np.argmax(column.codes == level))] = f"the summary row {text!r}"
            if _is_total(label, column):
                found |= dict.fromkeys(_rows_of(column, level), f"the total row {text!r}")
            elif _IF_SUMS_AGREE.fullmatch(label) or _IF_MEANS_AGREE.fullmatch(label):
                suspects |= dict.fromkeys(_rows_of(column, level), (column, text))
    text_columns = [column for column in columns if column.kind is not Kind.NUMBER]
    if text_columns:
        unlabelled = np.flatnonzero(np.all([column.codes == MISSING for column in text_columns], axis=0))
        if len(unlabelled) == 1:
            suspects[int(unlabelled[0])] = text_columns[0], ""
    if len(suspects) <= _MAX_SUSPECTS:
        is_data = np.ones(len(columns[0].codes), bool)
        is_data[[*found, *suspects]] = False
        for row, (column, text) in suspects.items():
            if row not in found and _summarises(row, is_data, columns, column, text):
                found[row] = f"the summary row {text!r}" if text else "an unlabelled total row"
    return found


def _levels_like(column: Column, pattern: str) -> list[int]:
    first = len(column.numbers)
    return (np.flatnonzero(arrays.matches(arrays.of(column.texts[first:]), pattern)) + first).tolist()


def _rows_of(column: Column, level: int) -> list[int]:
    return np.flatnonzero(column.codes == level).tolist()


def _is_footer(label: str, column: Column, *, is_first: bool) -> bool:
    """Whether the label counts the rows above it, or stands for a whole side under a list of players."""
    if is_first and (tally := _TALLY.fullmatch(label)):
        return int(tally[1]) == len(column.codes) - 1 and sum(text[0].isdigit() for text in column.texts) == 1
    return label in ("team", "opponents") and column.name.lower() in ("name", "player")


def _is_total(label: str, column: Column) -> bool:
    """Whether the label settles it, whatever the numbers are."""
    if label in _BY_HEADER:
        return len(column.texts) > 2 and bool(re.search(_BY_HEADER[label], column.name.lower()))
    return bool(_ALWAYS.fullmatch(label) or (_TOTAL.fullmatch(label) and not _FIRM_HEADER.search(column.name)))


def _label_columns(columns: Sequence[Column]) -> list[Column]:
    """Where a total's label may stand: the first columns, and the first that holds text."""
    first_text = [column for column in columns if column.kind is Kind.TEXT][:1]
    return list(dict.fromkeys([*columns[:3], *first_text]))


def _spanning_rows(columns: Sequence[Column]) -> dict[int, str]:
    """Rows that repeat the header, or hold one note in every cell, as a merged cell does when it is exported."""
    if len(columns) < 2:
        return {}
    first, second, last, found = columns[0], columns[1], columns[-1], {}
    notes = collections.defaultdict(list)
    is_suspect = arrays.are_equal(first.written, first.name) | arrays.are_equal(second.written, second.name)
    if len(columns) > 2:
        is_suspect |= arrays.are_equal(second.written, last.written) & (second.codes >= len(second.numbers))
    for row in np.flatnonzero(is_suspect).tolist():
        if (
            cells.tidy(first.cell(row)) != first.name
            and not _is_note(second.cell(row))
            and second.cell(row) != second.name
        ):
            continue
        texts = [cells.tidy(column.cell(row)) for column in columns]
        if sum(column.name == text for column, text in zip(columns, texts, strict=True)) > max(1, len(columns) // 2):
            found[row] = "a repeat of the header"
        elif len(set(texts[len(columns) > 3 :])) == 1 and _is_note(texts[1]):
            notes[texts[1]].append(row)
    for text, rows in notes.items():
        # An answer that a respondent gave throughout, such as "very good", recurs in ordinary rows.
        uses = sum(column.counts[level] for column in columns[1:] if (level := column.level(text)) is not None)
        if uses == len(rows) * (len(columns) - 1):
            found |= dict.fromkeys(rows, f"the note {text!r}")
    return found


@functools.lru_cache(maxsize=4096)
def _is_note(text: str) -> bool:
    is_value = text.lower() in cells.GAPS_AMONG_NUMBERS or cells.read_cell(text)
    return not is_value and bool(re.search(r"[^\W\d]{2} [^\W\d]{2}|cancell?ed", text))


def _unplayed_rows(columns: Sequence[Column]) -> dict[int, str]:
    """A bye or a postponement is a line of the schedule, but no game."""
    found: dict[int, str] = {}
    if len(columns) > 2 and any(column.name.lower().startswith("opponent") for column in columns):
        for column in columns:
            for level, text in enumerate(column.texts[len(column.numbers) :], len(column.numbers)):
                if _UNPLAYED.fullmatch(text):
                    found |= dict.fromkeys(_rows_of(column, level), f"the unplayed game {text!r}")
    return found


def _summarises(row: int, is_data: np.ndarray, columns: Sequence[Column], labelled: Column, label: str) -> bool:
    """Whether half of the row's numbers are the sum, or mean, of all data rows or of its own group."""
    groups = [is_data]
    for column in _label_columns(columns):
        level = int(column.codes[row])
        if column is labelled:  # "North total" closes the group "North".
            level = column.level(re.sub(r"(?i)\b(sub)?totals?\b", "", label)) or 0
        groups.append(is_data & (column.codes == level))
    measures = [c for c in columns if c.kind is Kind.NUMBER and 0 <= c.codes[row] < len(c.numbers)]
    is_mean = _IF_MEANS_AGREE.fullmatch(label.lower())
    for group in groups:
        agreeing = 0
        for column in measures:
            codes = column.codes[group & column.is_ordered(column.codes)]
            if len(codes) > 1:
                expected = float(column.total(codes)) / (len(codes) if is_mean else 1)
                agreeing += abs(column.numbers[column.codes[row]] - expected) < 0.01 * abs(expected)
        if agreeing and 2 * agreeing >= len(measures):
            return True
    return False
