"""A typed column, held as sorted distinct values and one integer code per row."""

import collections
import dataclasses
import functools
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import cells
from murmur_jax.data.cells import Dialect, Kind, Reading

MISSING = -1
_ORDERED_SHARE = 0.6  # Of the filled cells, this many must be of one kind to make the column so.
_PACKED_DATE = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)")
_VERSION_HEADER = re.compile(r"(\b|_)(version|ver)$", re.I)
_CLOCK_HEADER = re.compile(
    r"length|duration|run\s?time|running|elapsed|lap|pace|(finish|race|chip|net|total|best)\w* time", re.I
)


@dataclasses.dataclass(frozen=True, eq=False)
class Column:
    """One column of a table.

    Its *levels* are its distinct values: the ordered ones ascending, then the texts. They are sorted by
    content, so nothing that is derived from codes depends on the order of the rows.
    """

    name: str
    source: Sequence[str]  # [rows] each cell as it was written
    kind: Kind
    codes: NDArray[np.int32]  # [rows] the cell's level, or MISSING
    numbers: NDArray[np.float64]  # [ordered levels]
    texts: Sequence[str]  # [levels] one source spelling of each
    unit: str = ""

    @functools.cached_property
    def counts(self) -> NDArray[np.int64]:
        """[levels] how many rows hold each."""
        return self.count_levels(self.codes)

    @functools.cached_property
    def is_key(self) -> bool:
        """Whether every row has a value of its own."""
        return len(self.texts) == len(self.codes)

    @functools.cached_property
    def decimals(self) -> int | None:
        """The decimal places that make every number an integer that float64 holds exactly, if any do."""
        for places in range(10):
            scaled = np.rint(self.numbers * 10**places)
            if np.all(np.abs(scaled) < 1e15) and np.array_equal(scaled / 10**places, self.numbers):
                return places
        return None

    @functools.cached_property
    def period(self) -> str | None:
        """What a date stands for: "time", "date", or the "month" or "year" that it is the first day of."""
        if self.kind is not Kind.DATE:
            return {Kind.MONTH: "month", Kind.DAY: "date"}.get(self.kind)
        if (self.numbers % cells.SECONDS_PER_DAY).any():
            return "time"
        if len(self.numbers) < 4 or any(cells.moment(number).day != 1 for number in self.numbers):
            return "date"
        return "year" if all(cells.moment(number).month == 1 for number in self.numbers) else "month"

    @functools.cached_property
    def has_cents(self) -> bool:
        """Whether its numbers are written with two decimals or none, never one."""
        is_money = self.unit[-1:] in tuple(cells.CURRENCIES)
        return is_money or (self.decimals in (1, 2) and all(re.search(r"\d[.,]\d\d$", t) for t in self.texts[:50]))

    @functools.cached_property
    def _exact_numbers(self) -> NDArray[np.object_]:
        return np.array([Decimal(repr(number)) for number in self.numbers.tolist()], object)

    @functools.cached_property
    def _text_levels(self) -> dict[str, int]:
        first = len(self.numbers)
        return {cells.fold(text): level for level, text in enumerate(self.texts[first:], first)}

    def count_levels(self, codes: NDArray[np.int32]) -> NDArray[np.int64]:
        return np.bincount(codes + 1, minlength=len(self.texts) + 1)[1:]

    def is_ordered(self, codes: NDArray[np.int32]) -> NDArray[np.bool_]:
        return (codes >= 0) & (codes < len(self.numbers))

    def literal(self, level: int) -> str:
        """A level as paths write it."""
        if level < len(self.numbers):
            return cells.plain_text(self.kind, cells.exact(self.numbers[level]))
        return self.texts[level]

    def level(self, literal: str) -> int | None:
        """The level that equals a literal."""
        number = read_literal(literal, self.kind)
        if number is None:
            return self._text_levels.get(cells.fold(literal))
        level = int(self.numbers.searchsorted(float(number)))
        return level if level < len(self.numbers) and self.numbers[level] == float(number) else None

    def total(self, codes: NDArray[np.int32]) -> Decimal:
        """The sum of ordered cells, exact in decimal and so the same in any order."""
        if self.decimals is None:
            return sum(self._exact_numbers[np.sort(codes)], Decimal(0))
        # Two limbs keep the int64 sums from overflowing.
        high, low = np.divmod(np.rint(self.numbers[codes] * 10**self.decimals).astype(np.int64), 1 << 26)
        return Decimal((int(high.sum()) << 26) + int(low.sum())).scaleb(-self.decimals)


@functools.lru_cache(maxsize=4096)
def read_literal(literal: str, kind: Kind) -> Decimal | None:
    """The number behind a path's literal, when it is a value of this kind."""
    if kind is Kind.TEXT:
        return None
    if kind is Kind.NUMBER and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", literal):
        return Decimal(literal)
    reading = cells.read_cell(cells.tidy(literal))
    return cells.exact(reading.number) if reading and reading.kind is kind else None


def build_column(name: str, source: Sequence[str], dialect: Dialect) -> tuple[Column, str | None]:
    """Types a column from its texts. Also returns a note, when the result may surprise."""
    places = {text: place for place, text in enumerate(dict.fromkeys(source))}
    spelling_of_row = np.fromiter(map(places.__getitem__, source), np.int32, len(source))
    spellings = cells.tidy_all(places)
    if re.search(r"date|day", name, re.I) and all(not text or _PACKED_DATE.fullmatch(text) for text in spellings):
        spellings = [_PACKED_DATE.sub(r"\1-\2-\3", text) for text in spellings]
    note = None
    if not _VERSION_HEADER.search(name) and (plain := _plain_numbers(spellings, dialect.decimal)):
        kind, (unit, numbers) = Kind.NUMBER, plain
    else:
        kind, unit, numbers, note = _read_spellings(name, spellings, np.bincount(spelling_of_row), dialect)

    is_ordered = ~np.isnan(numbers)
    ordered_levels, level_of_number = np.unique(numbers[is_ordered], return_inverse=True)
    levels = np.full(len(spellings), MISSING, np.int32)
    levels[is_ordered] = level_of_number
    gaps = cells.BLANKS if kind is Kind.TEXT else cells.GAPS_AMONG_NUMBERS
    keys = {
        index: cells.fold(spellings[index])
        for index in np.flatnonzero(~is_ordered).tolist()
        if spellings[index].lower() not in gaps
    }
    level_of_key = {key: level for level, key in enumerate(sorted(set(keys.values())), len(ordered_levels))}
    levels[list(keys)] = [level_of_key[key] for key in keys.values()]

    def plainness(spelling: str) -> tuple[int, bool, str]:
        """Picks among one value's spellings by content: the commonest, then "Kenya" before "kenya" and "KENYA"."""
        return uses()[spelling], not spelling.isupper(), spelling.swapcase()

    uses = functools.cache(lambda: collections.Counter(cells.tidy_all(source)))
    texts = [""] * (len(ordered_levels) + len(level_of_key))
    for level, spelling in zip(levels.tolist(), spellings, strict=True):
        if level != MISSING:
            texts[level] = max(texts[level], spelling, key=plainness) if texts[level] else spelling
    return Column(name, source, kind, levels[spelling_of_row], ordered_levels, texts, unit), note


def _plain_numbers(spellings: list[str], decimal: str) -> tuple[str, NDArray[np.float64]] | None:
    """The common case in one pass: numbers in the same dress, and empty cells. Returns the unit too."""
    first = next(filter(None, spellings), "")
    before, after = first[:1] if first[:1] in cells.CURRENCIES else "", "%" if first.endswith("%") else ""
    group = "," if decimal == "." else "."
    whole = rf"0|[1-9]\d{{0,2}}+(?:[{group}]\d{{3}}){{1,4}}+|[1-9]\d{{0,14}}+"
    cell = rf"(?:-?+{re.escape(before)}(?:{whole})(?:[{decimal}]\d++)?+{after})?+"
    lines = "\n".join(spellings)
    if not first or (before and after) or not re.fullmatch(rf"{cell}(?:\n{cell})*+", lines, re.ASCII):
        return None
    for mark in (before, after, group):
        lines = lines.replace(mark, "")
    texts = [text or "nan" for text in lines.replace(",", ".").split("\n")]
    return before + after, np.array(texts, np.float64) + 0.0  # Adding zero turns -0.0 into 0.0.


def _read_spellings(
    name: str, spellings: list[str], rows_per_spelling: NDArray[np.int64], dialect: Dialect
) -> tuple[Kind, str, NDArray[np.float64], str | None]:
    """The column's kind and unit, each spelling's number or NaN, and a note."""
    as_text = Kind.TEXT, "", np.full(len(spellings), np.nan)
    filled = [text.lower() not in cells.GAPS_AMONG_NUMBERS for text in spellings]
    enough = max(1, _ORDERED_SHARE * rows_per_spelling[filled].sum())
    may_be_ordered = [bool(cells.MAY_BE_ORDERED.match(text)) for text in spellings]
    if rows_per_spelling[may_be_ordered].sum() < enough:
        return *as_text, None
    if dialect.day_first is None and (dates := [*filter(None, map(cells.NUMERIC_DATE.fullmatch, spellings))]):
        day_first, month_first = (any(int(date[part]) > 12 for date in dates) for part in ("first", "next"))
        if day_first == month_first and 2 * len(dates) >= sum(filled):
            example = min(date[0] for date in dates)
            return *as_text, f"is read as text: {example!r} may be day-first or month-first; say which with --dates"
        dialect = dialect._replace(day_first=day_first if day_first != month_first else None)

    readings = [cells.read_cell(text, dialect) for text in spellings]
    votes: collections.Counter[Kind] = collections.Counter()
    for reading, rows in zip(readings, rows_per_spelling.tolist(), strict=True):
        if reading:
            votes[reading.kind] += rows
    kind = max(Kind, key=votes.__getitem__)
    if votes[kind] < enough:
        return *as_text, None
    kept = {
        text: reading for text, reading in zip(spellings, readings, strict=True) if reading and reading.kind is kind
    }
    strays = [text for text in spellings if text not in kept]
    if _only_looks_ordered(name, kind, kept, strays):
        return *as_text, None
    unit = _shared_unit(list(kept.values()))
    if unit is None:
        is_measure = len({reading.unit for reading in kept.values()}) <= 3 and len(kept) == sum(filled)
        return *as_text, "is read as text: its cells are in different units" if is_measure else None
    numbers = np.array([kept[text].number if text in kept else np.nan for text in spellings])
    stray = min((text for text in strays if text.lower() not in cells.GAPS_AMONG_NUMBERS), default=None)
    return kind, unit, numbers, stray and f"is not described: it holds {stray!r}, which is not a {kind.value}"


def _only_looks_ordered(name: str, kind: Kind, kept: dict[str, Reading], strays: list[str]) -> bool:
    if kind is Kind.NUMBER:  # Codes such as 02134 among 90418, or versions, where 1.10 is not 1.1.
        return any(map(str.isdigit, strays)) or bool(_VERSION_HEADER.search(name))
    if kind is Kind.DURATION:  # 13:05 may be a time of day.
        may_be_clock = all(re.fullmatch(r"([01]?\d|2[0-3])(:\d\d){1,2}", text) for text in kept)
        return may_be_clock and not _CLOCK_HEADER.search(name)
    if kind is Kind.MONTH:  # 2005-06 may be a season.
        return all(re.fullmatch(r"\d{4}-\d\d", text) and (int(text[:4]) + 1) % 100 == int(text[5:]) for text in kept)
    return False


def _shared_unit(readings: list[Reading]) -> str | None:
    """The one unit that all the numbers are in, or None when they cannot be compared."""
    units = {reading.unit for reading in readings if reading.unit or reading.number}
    if units <= {"", cells.ORDINAL, cells.TIED}:
        return None if units == {cells.TIED} else cells.ORDINAL if any(units) else ""
    named = units - {""}
    unit = max(named, key=lambda text: (len(text), text))
    if {other.lower().removesuffix("s") for other in named} != {unit.lower().removesuffix("s")}:
        return None
    # People often leave a currency or percent sign off some rows; a lone letter, as in 12A, is a label.
    is_sign = unit[-1] in cells.CURRENCIES or (unit == "%" and 2 * sum(bool(r.unit) for r in readings) > len(readings))
    return unit if is_sign or ("" not in units and not re.fullmatch(r"[a-fA-FqQrR]", unit)) else None
