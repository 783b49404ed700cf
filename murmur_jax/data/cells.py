"""What one cell's text means: a number with its unit, a duration, a date, or only text."""

import datetime
import enum
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from murmur_jax.data.numbers import read_number
from murmur_jax.data.units import CURRENCIES, CURRENCY_CODES


class Kind(enum.Enum):
    """What a value is. Every kind but TEXT has an order, and a number that stands for it."""

    TEXT = "text"
    NUMBER = "number"
    DURATION = "duration"  # seconds
    DATE = "date"  # seconds since the year 1
    MONTH = "month"  # a month of some year, as its first day
    QUARTER = "quarter"  # a quarter of some year, as its first day
    DAY = "day of the year"  # no year is given, so it is placed in a leap year


DATED = (Kind.DATE, Kind.MONTH, Kind.QUARTER)  # The kinds that have a year.


class Reading(NamedTuple):
    kind: Kind
    number: float
    unit: str = ""


class Dialect(NamedTuple):
    """The conventions that a cell alone may not reveal."""

    decimal: str = "."
    day_first: bool | None = None
    missing: frozenset[str] = frozenset()
    not_missing: frozenset[str] = frozenset()

    def gaps(self, usual: frozenset[str]) -> frozenset[str]:
        return (usual | self.missing) - self.not_missing | {""}


PLAIN = Dialect()
SECONDS_PER_DAY = 86_400
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)

# "NA" and "None" are ordinary values in a column of text, so only the first set is a gap everywhere.
BLANKS = frozenset(["", "-", "--", "–", "—", "−", "?", "..", "...", "n/a", "n / a", "#n/a", "null", "(none)", "\\n"])
GAPS_AMONG_NUMBERS = BLANKS | {
    *("na", "n.a.", "nan", "nat", "none", ".", ":", "x", "*", "#div/0!", "#value!", "#ref!", "#num!"),
    *("unknown", "missing", "no data", "not available", "tba", "tbd", "tbc", "nr"),
    *("dnf", "dns", "dnq", "dsq", "dq", "ret", "nc", "wd"),
}

_LEAP_YEAR = 4
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
MONTH_NUMBERS = {
    spelling: number for number, name in enumerate(MONTHS, 1) for spelling in (name.lower(), name.lower()[:3])
} | {"sept": 9}

_DURATION = re.compile(r"(?:(\d{1,3}):(?=\d\d:))?(\d{1,3}):([0-5]\d(?:[.,]\d+)?)")

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?\s?,?\s)?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_CLOCK = r"(?:[t ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?(?:\s?(?P<half>[ap])m)?)?"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}\s?[-/.]\s?(?P<month>\d\d?)\s?[-/.]\s?(?P<day>\d\d?){_CLOCK}(?:z|\+00:00)?",
        rf"{_WEEKDAY}{_MONTH} {_DAY}(?:\s?,?\s{_YEAR})?",
        rf"{_WEEKDAY}{_DAY}[- ]{_MONTH}(?:\s?,?[- ]{_YEAR})?",
        rf"{_MONTH}\s?,?[- ]{_YEAR}",
        rf"{_YEAR}-(?P<month>\d\d)",
    )
]
_QUARTERS = [re.compile(rf"q(?P<quarter>[1-4])[- /]{_YEAR}"), re.compile(rf"{_YEAR}[- /]?q(?P<quarter>[1-4])")]
# A quick way past text such as "Item 12": a value has a digit near its start, or begins with a month or a weekday.
MAY_BE_ORDERED = re.compile(
    rf"(?i)\W*(?:[tq]|[a-z]{{1,2}}\s?[{CURRENCIES}]|{'|'.join(CURRENCY_CODES)})?\W*\d|"
    rf"{_WEEKDAY}(?:\d|{'|'.join(MONTH_NUMBERS)})"
)
NUMERIC_DATE = re.compile(rf"(?P<first>\d\d?)\s?[-/.]\s?(?P<next>\d\d?)\s?[-/.]\s?{_YEAR}{_CLOCK}")


def tidy(text: str) -> str:
    """The text on one line, composed, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """The form in which two texts are compared: case and spacing do not count."""
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def read_cell(text: str, dialect: Dialect = PLAIN) -> Reading | None:
    """The ordered value that a tidy text stands for, if any."""
    if len(text) > 60:
        return None
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    if reading := _read_date(text.lower(), dialect) or _read_duration(text):
        return reading
    return Reading(Kind.NUMBER, *quantity) if (quantity := read_number(text, dialect.decimal)) else None


def _read_duration(text: str) -> Reading | None:
    if not (match := _DURATION.fullmatch(text)):
        return None
    hours, minutes, seconds = match.groups("0")
    return Reading(Kind.DURATION, float(int(hours) * 3600 + int(minutes) * 60 + Decimal(seconds.replace(",", "."))))


def _read_date(text: str, dialect: Dialect) -> Reading | None:
    if (match := _QUARTERS[0].fullmatch(text) or _QUARTERS[1].fullmatch(text)) and int(match["year"]):
        first_day = datetime.date(int(match["year"]), 3 * int(match["quarter"]) - 2, 1)
        return Reading(Kind.QUARTER, first_day.toordinal() * SECONDS_PER_DAY)
    if match := NUMERIC_DATE.fullmatch(text):
        if dialect.day_first is None:
            return None
        parts = match.groupdict()
        parts["day"], parts["month"] = match.group("first", "next")[:: 1 if dialect.day_first else -1]
    elif match := next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None):
        parts = match.groupdict()
    else:
        return None
    year, month, day = parts["year"], parts["month"], parts.get("day")
    try:
        month_number = int(month) if month.isdigit() else MONTH_NUMBERS[month]
        date = datetime.date(int(year or _LEAP_YEAR), month_number, int(day or 1))
    except (KeyError, ValueError):
        return None
    hour = int(parts.get("hour") or 0)
    if half := parts.get("half"):
        hour = hour % 12 + 12 * (half == "p")
    seconds = hour * 3600 + int(parts.get("minute") or 0) * 60 + float(parts.get("second") or 0)
    kind = Kind.DAY if not year else Kind.DATE if day else Kind.MONTH
    return Reading(kind, date.toordinal() * SECONDS_PER_DAY + seconds)


def exact(number: float) -> Decimal:
    """The decimal that was written: the shortest one that reads back as this float."""
    return Decimal(repr(float(number)))


def moment(number: Decimal | float) -> datetime.datetime:
    """The date and time that the number of a date, a month, a quarter or a day stands for."""
    return datetime.datetime.min + datetime.timedelta(seconds=float(Decimal(number) - SECONDS_PER_DAY))


def plain_text(kind: Kind, number: Decimal) -> str:
    """An ordered value as paths write it, which `read_cell` reads back."""
    if kind is Kind.NUMBER:
        text = f"{number:f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    if kind is Kind.DURATION:
        hours, minutes = divmod(int(abs(number) // 60), 60)
        seconds = abs(number) % 60
        front = f"{hours}:{minutes:02}" if hours else f"{minutes}"
        return f"{'-' * (number < 0)}{front}:{'0' * (seconds < 10)}{plain_text(Kind.NUMBER, seconds)}"
    when = moment(number)
    if kind is Kind.DAY:
        return f"{MONTHS[when.month - 1]} {when.day}"
    if kind is Kind.QUARTER:
        return f"{when.year:04} Q{(when.month + 2) // 3}"
    if kind is Kind.MONTH:
        return when.date().isoformat()[:7]
    return when.isoformat(" ").removesuffix(" 00:00:00")
