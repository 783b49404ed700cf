"""Columns that are worked out from others: the years or weekdays of dates, and the time that several columns spell."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DERIVED = re.compile(r"(year|quarter|month name|month|weekday|date) of (.+)", re.I)
_FIRST_DAY = np.datetime64("0001-01-01")
# What a year combines with, for each kind of result.
_PARTS = {"quarter": ("quarter",), "month": ("month",), "date": ("month", "day")}
_RANGES = {"year": (1000, 2999), "quarter": (1, 4), "month": (1, 12), "day": (1, 31)}


def derived(name: str, find: Callable[[str], Column | None]) -> Column | None:
    """The column that paths name as `year of Date` or `month of Year and Month`, if `find` has its sources."""
    if not (match := _DERIVED.fullmatch(name)) or name.count(" of ") > 8:
        return None
    part, rest = match[1].lower(), match[2]
    if part in _PARTS and (sources := _sources(rest, 1 + len(_PARTS[part]), find)):
        return _combined(part, sources)
    dates = find(rest) or derived(rest, find)
    return _part_of(part, dates) if dates and dates.kind in cells.DATED and part != "date" else None


def _sources(text: str, count: int, find: Callable[[str], Column | None]) -> list[Column]:
    """The columns of "A and B", whose own names may hold an "and"."""
    if count == 1:
        return [column] if (column := find(text)) else []
    for joint in re.finditer(" and ", text):
        if (first := find(text[: joint.start()])) and (rest := _sources(text[joint.end() :], count - 1, find)):
            return [first, *rest]
    return []


def combined_name(parts: Sequence[Column]) -> str | None:
    """What paths call the time that a year spells with its quarter, its month, or its month and day."""
    if len(parts) < 2 or part_numbers("year", parts[0]) is None:
        return None
    fitting = [
        result
        for result, wanted in _PARTS.items()
        if len(wanted) == len(parts) - 1
        and all(part_numbers(*p) is not None for p in zip(wanted, parts[1:], strict=True))
    ]
    return (fitting and f"{fitting[0]} of {' and '.join(part.name for part in parts)}") or None


def part_numbers(part: str, column: Column) -> NDArray[np.int64] | None:
    """[levels] each as the number of a year, quarter, month or day, if all are such."""
    if column.kind is Kind.TEXT and len(column.texts) <= 24:
        numbers = np.array([_named_number(part, text.lower().rstrip(".")) for text in column.texts])
    elif column.kind is Kind.NUMBER and not column.strays and column.decimals == 0:
        numbers = column.numbers.astype(np.int64)
    else:
        return None
    low, high = _RANGES[part]
    return numbers if len(numbers) and low <= numbers.min() and numbers.max() <= high else None


def _named_number(part: str, text: str) -> int:
    if part == "quarter":
        return int(match[1]) if (match := re.fullmatch(r"(?:q|qtr|quarter) ?([1-4])", text)) else 0
    return cells.MONTH_NUMBERS.get(text, 0) if part == "month" else 0


def _combined(result: str, sources: Sequence[Column]) -> Column | None:
    numbers = [part_numbers(*pair) for pair in zip(("year", *_PARTS[result]), sources, strict=True)]
    found = [each[column.codes] for each, column in zip(numbers, sources, strict=True) if each is not None]
    if len(found) < len(sources):
        return None
    year, within, *day = found
    months = (12 * (year - 1970) + (3 if result == "quarter" else 1) * (within - 1)).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day[0] - 1 if day else 0)
    is_known = np.all([days.astype("datetime64[M]") == months, *(c.codes != MISSING for c in sources)], axis=0)
    codes = np.full(len(days), MISSING, np.int32)
    distinct, codes[is_known] = np.unique(_seconds(days[is_known]), return_inverse=True)
    name = f"{result} of {' and '.join(column.name for column in sources)}"
    return _ordered(name, Kind(result), codes, distinct, tuple(sources))


def _part_of(part: str, dates: Column) -> Column:
    day_numbers = (dates.numbers // cells.SECONDS_PER_DAY).astype(np.int64) - 1
    months = (_FIRST_DAY + day_numbers).astype("datetime64[M]")
    names: Sequence[str] = ()
    if part == "year":
        values = months.astype("datetime64[Y]").astype(np.int64) + 1970
    elif part in ("month", "quarter"):
        values = _seconds(months - (months.astype(np.int64) % 3 if part == "quarter" else 0))
    else:
        names, at = (WEEKDAYS, day_numbers % 7) if part == "weekday" else (cells.MONTHS, months.astype(np.int64) % 12)
        values = np.argsort(np.argsort(names))[at]  # Text levels stand in alphabetical order.
    distinct, levels = np.unique(values, return_inverse=True)
    codes = np.r_[levels, np.full(len(dates.strays) + 1, MISSING)].astype(np.int32)[dates.codes]
    name, parents = f"{part} of {dates.name}", dates.parents or (dates,)
    if names:
        texts = [sorted(names)[at] for at in distinct]
        return Column(name, dates.written, Kind.TEXT, codes, np.empty(0), texts, parents=parents)
    return _ordered(name, Kind.NUMBER if part == "year" else Kind(part), codes, distinct, parents)


def _seconds(days: np.ndarray) -> NDArray[np.int64]:
    return ((days.astype("datetime64[D]") - _FIRST_DAY).astype(np.int64) + 1) * cells.SECONDS_PER_DAY


def _ordered(name: str, kind: Kind, codes: np.ndarray, numbers: np.ndarray, parents: tuple[Column, ...]) -> Column:
    texts = [cells.plain_text(kind, cells.exact(number)) for number in numbers]
    return Column(name, parents[0].written, kind, codes, numbers.astype(float), texts, parents=parents)


def start_of(period: str) -> float:
    """A number by which periods such as "2022", "Q1 2023", "March" and "FY23" sort."""
    year, quarter = re.search(r"\d{4}|(?<=FY)\d\d", period), re.search(r"Q([1-4])", period)
    month = 3 * int(quarter[1]) if quarter else cells.MONTH_NUMBERS.get(period.partition(" ")[0].lower(), 0)
    return (int(year[0]) if year else 0) + month / 13
