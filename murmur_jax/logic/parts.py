"""The recurring parts of composite cells: the "W" of "W 24-7", the state of "Waco, Texas", the year of a date."""

import collections
import difflib
import re

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.logic.operations import contains

_MAX_LEVELS = 5_000
_MAX_PARTS = 12
_MAX_COMPARED = 500
_OUTCOME = re.compile(r"(w|l|t|d|won|lost|win|loss|draw)\b[ ,]*\d", re.I)


def find_parts(column: Column, holds: str) -> dict[str, NDArray[np.intp]]:
    """Maps the commonest parts to the levels that hold them. `holds` is the `parts` of its meaning."""
    if len(column.texts) > _MAX_LEVELS:
        return {}
    holders: dict[str, list[int]] = collections.defaultdict(list)
    spellings: dict[str, str] = {}
    for level, text in enumerate(column.texts):
        for folded, part in {part.casefold(): part for part in _split(text, column.kind, holds)}.items():
            holders[spellings.setdefault(folded, part)].append(level)
    recurring = [part for part, levels in holders.items() if len(levels) > 1]
    if column.period and len(column.numbers) and np.ptp(column.numbers) > 365 * cells.SECONDS_PER_DAY:
        recurring = [part for part in recurring if part.isdigit()]  # One month of several years is no period.
    recurring.sort(key=lambda part: (-column.counts[holders[part]].sum(), part))
    rows = np.arange(len(column.codes))
    # `contains` must find the part in those cells alone: "Virginia" is also in "West Virginia".
    return {
        part: np.array(holders[part])
        for part in recurring[:_MAX_PARTS]
        if contains(rows, column, part).sum() == column.counts[holders[part]].sum()
        and (column.kind is Kind.TEXT or not _is_abbreviated_elsewhere(part, column, len(holders[part])))
    }


def _is_abbreviated_elsewhere(month: str, column: Column, holders: int) -> bool:
    return not month.isdigit() and sum(month[:3].lower() in text.lower() for text in column.texts) != holders


def _split(text: str, kind: Kind, holds: str) -> list[str]:
    if kind in (Kind.DATE, Kind.MONTH, Kind.DAY):
        return [
            word for word in re.findall(r"\w+", text) if re.fullmatch(r"\d{4}", word) or word.title() in cells.MONTHS
        ]
    if kind is not Kind.TEXT:
        return []
    if outcome := _OUTCOME.match(text):
        return [outcome[1]] if holds == "outcome" else []
    if holds == "places":
        return [part.strip() for part in text.split(",")]
    if holds == "names":
        names = re.split(r",|&|/| and ", re.sub(r"\(.*?\)|: ?\d+", "", text))
        return [name.strip() for name in names if " " in name.strip()]
    return [text.partition("(")[0].strip()] if holds == "remark" else []


def is_distinct(column: Column, level: int) -> bool:
    """Whether counting the cells that equal a text counts all that a reader would take it to mean.

    "Two ended by TKO" misleads if a third is "TKO (cut)", and so does a name that one cell misspells.
    """
    if column.kind is not Kind.TEXT or len(column.texts) > _MAX_COMPARED:
        return True
    text = column.texts[level].casefold()
    if is_composite(text):
        return False
    likeness = difflib.SequenceMatcher(b=text)
    for other in map(str.casefold, (*column.texts[:level], *column.texts[level + 1 :])):
        likeness.set_seq1(other)
        is_typo = len(text) > 9 and likeness.real_quick_ratio() > 0.9 and likeness.ratio() > 0.9
        if is_typo and re.findall(r"\d+|\b\w\b", text) == re.findall(r"\d+|\b\w\b", other):
            return False
        if _is_piece(text, other) or _is_piece(other, text):
            return False
    return True


def is_composite(text: str) -> bool:
    """Whether a score or a tally is attached, as in "W 24-7" and "Roy (25)"."""
    return bool(re.search(r"[^\W\d].*(\d ?[-–] ?\d+\b(?![-–]\d)|[(:] ?\d{1,3}\b)", text))


def _is_piece(piece: str, whole: str) -> bool:
    """Whether one text stands in another as a thing in its own right."""
    breaks = r"[,/;&(]| and | - "
    if whole.endswith(f" {piece}"):  # A "young male" is male too.
        return True
    if piece in ("none", "no", "other"):
        return whole.startswith(f"{piece} ")
    return piece in whole and bool(re.search(rf"(^|{breaks}) ?{re.escape(piece)} ?($|{breaks}| each)", whole))
