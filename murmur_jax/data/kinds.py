"""Decides what kind a column is, and turns its texts into levels."""

import collections
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from murmur_jax.data import arrays, cells, units
from murmur_jax.data.arrays import Texts
from murmur_jax.data.cells import Dialect, Kind, Reading
from murmur_jax.data.column import MISSING, Column

_ORDERED_SHARE = 0.6  # Of the filled cells, this many must be of one kind to make the column so.
_PACKED_DATE = r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)"
_VERSION_HEADER = re.compile(r"(\b|_)(version|ver)$", re.I)
_CLOCK_HEADER = re.compile(
    r"length|duration|run\s?time|running|elapsed|lap|pace|(finish|race|chip|net|total|best)\w* time", re.I
)
_ISO_MOMENT = r"^[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?Z?)?$"
_EPOCH_DAY = 719_163  # 1 January 1970, counted from the year 1.
_PROBE = 300  # Cells that show whether a long column is worth reading one by one.


def build_column(name: str, written: Texts, dialect: Dialect, *, as_text: bool = False) -> tuple[Column, str | None]:
    """Types a column. Also returns a note, when the result may surprise."""
    encoded = written.dictionary_encode()
    spelling_of_row, spellings = encoded.indices.to_numpy(), arrays.tidy(encoded.dictionary)
    uses = np.bincount(spelling_of_row, minlength=len(spellings))
    if re.search(r"date|day", name, re.I) and arrays.matches(spellings, f"^({_PACKED_DATE})?$").all() and not as_text:
        spellings = pc.replace_substring_regex(spellings, _PACKED_DATE, r"\1-\2-\3")
    is_gap = arrays.are_among(spellings, dialect.gaps(cells.GAPS_AMONG_NUMBERS))
    kind, unit, note, numbers = Kind.TEXT, "", None, np.full(len(spellings), np.nan)
    if not (as_text or is_gap.all() or _is_plainly_text(spellings, spelling_of_row[~is_gap[spelling_of_row]])):
        filled = spellings.filter(~is_gap)
        plain = (
            None if _VERSION_HEADER.search(name) else _plain_numbers(filled, dialect.decimal) or _iso_moments(filled)
        )
        kind, unit, numbers[~is_gap], note = plain or _read_spellings(
            name, arrays.to_list(filled), uses[~is_gap], dialect
        )
    if kind is Kind.NUMBER and (code := _gap_code(numbers, uses, dialect)):
        is_gap |= numbers == code
        numbers[is_gap], note = (
            np.nan,
            note or f"holds {code:.0f}, which is read as a gap; --not-missing overrides that",
        )
    if kind is Kind.TEXT:
        is_gap = arrays.are_among(spellings, dialect.gaps(cells.BLANKS))

    levels, is_ordered = np.full(len(spellings), MISSING, np.int32), ~np.isnan(numbers)
    ordered_levels, levels[is_ordered] = np.unique(numbers[is_ordered], return_inverse=True)
    if (is_text := ~is_ordered & ~is_gap).any():
        ranks = pc.rank(arrays.fold(spellings.filter(is_text)), tiebreaker="dense").to_numpy()
        levels[is_text] = ranks.astype(np.int32) - 1 + len(ordered_levels)
    texts = arrays.to_list(spellings.take(_plainest(spellings, levels, uses)))
    return Column(name, written, kind, levels[spelling_of_row], ordered_levels, texts, unit, dialect), note


def _gap_code(numbers: NDArray[np.float64], uses: NDArray[np.int64], dialect: Dialect) -> float | None:
    """A number such as -999 that stands for a gap: one digit repeated, and far below all the others."""
    lowest = np.nanmin(numbers)
    if not re.fullmatch(r"-(99|(\d)\2{2,})", text := f"{lowest:.15g}") or text in dialect.not_missing:
        return None
    others = numbers[numbers > lowest]
    if len(others) < 4:
        return None
    is_far = others.min() - lowest > 3 * np.ptp(others)
    is_only_negative = others.min() >= 0 and text.endswith("9") and uses[numbers == lowest].sum() > 1
    return lowest if (is_far and others.min() > lowest / 2) or is_only_negative else None


def _is_plainly_text(spellings: Texts, filled_rows: NDArray[np.int32]) -> bool:
    if len(spellings) < 10 * _PROBE:
        return False
    probe = arrays.to_list(spellings.take(filled_rows[:: max(1, len(filled_rows) // _PROBE)]))
    readable = (
        cells.read_cell(text) or cells.read_number(text, ",") or cells.NUMERIC_DATE.match(text) for text in probe
    )
    return sum(map(bool, readable)) < _ORDERED_SHARE / 3 * len(probe)


def _plainest(spellings: Texts, levels: NDArray[np.int32], uses: NDArray[np.int64]) -> NDArray[np.intp]:
    """[levels] one spelling of each, chosen by content: the commonest, then "Kenya" before "kenya" and "KENYA"."""
    filled = np.flatnonzero(levels != MISSING)
    chosen = np.empty(levels.max() + 1, np.intp)
    chosen[levels[filled]] = filled
    contested = filled[np.bincount(levels[filled])[levels[filled]] > 1]
    texts, counts = arrays.to_list(spellings.take(contested)), collections.Counter[str]()
    for text, count in zip(texts, uses[contested].tolist(), strict=True):
        counts[text] += count
    for *_, at in sorted(
        (counts[t], not t.isupper(), t.swapcase(), at) for t, at in zip(texts, contested, strict=True)
    ):
        chosen[levels[at]] = at
    return chosen


Typed = tuple[Kind, str, NDArray[np.float64], str | None]  # With the unit, each spelling's number or NaN, and a note.


def _plain_numbers(spellings: Texts, decimal: str) -> Typed | None:
    """The common case in one pass: numbers in the same dress."""
    first = spellings[0].as_py()
    before, after = first.lstrip("-")[:1].strip("0123456789"), "%" * first.endswith("%")
    group = "," if decimal == "." else "."
    whole = rf"0|[1-9]\d{{0,2}}([{group}]\d{{3}}){{1,4}}|[1-9]\d{{0,14}}"
    cell = rf"^-?{re.escape(before)}({whole})([{decimal}]\d{{1,30}})?([eE][-+]?\d\d?)?{after}$"
    if before not in units.CURRENCIES or (before and after) or not re.match(cell, first):
        return None
    if not arrays.matches(spellings, cell).all():
        return None
    for mark, replacement in ((before, ""), (after, ""), (group, ""), (decimal.strip("."), ".")):
        spellings = pc.replace_substring(spellings, mark, replacement) if mark else spellings
    return Kind.NUMBER, before + after, spellings.cast(pa.float64()).to_numpy() + 0.0, None  # -0.0 becomes 0.0.


def _iso_moments(spellings: Texts) -> Typed | None:
    if not re.match(_ISO_MOMENT, spellings[0].as_py()) or not arrays.matches(spellings, _ISO_MOMENT).all():
        return None
    try:
        microseconds = pc.utf8_rtrim(spellings, "Z").cast(pa.timestamp("us")).cast(pa.int64()).to_numpy()
    except pa.ArrowInvalid:  # Such as 30 February.
        return None
    days, rest = np.divmod(microseconds, cells.SECONDS_PER_DAY * 10**6)
    return Kind.DATE, "", (days + _EPOCH_DAY) * cells.SECONDS_PER_DAY + rest / 1e6, None


def _read_spellings(name: str, spellings: list[str], rows_per_spelling: NDArray[np.int64], dialect: Dialect) -> Typed:
    as_text = Kind.TEXT, "", np.full(len(spellings), np.nan)
    enough = _ORDERED_SHARE * rows_per_spelling.sum()
    may_be_ordered = [bool(cells.MAY_BE_ORDERED.match(text)) for text in spellings]
    if rows_per_spelling[may_be_ordered].sum() < enough:
        return *as_text, None
    if dialect.day_first is None and (dates := [*filter(None, map(cells.NUMERIC_DATE.fullmatch, spellings))]):
        day_first, month_first = (any(int(date[part]) > 12 for date in dates) for part in ("first", "next"))
        if day_first == month_first and 2 * len(dates) >= len(spellings):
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
        is_measure = len({reading.unit for reading in kept.values()}) <= 3 and len(kept) == len(spellings)
        return *as_text, "is read as text: its cells are in different units" if is_measure else None
    numbers = np.array([kept[text].number if text in kept else np.nan for text in spellings])
    stray = min(strays, default=None)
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
    found = {reading.unit for reading in readings if reading.unit or reading.number}
    if found <= {"", units.ORDINAL, units.TIED}:
        return None if found == {units.TIED} else units.ORDINAL if any(found) else ""
    named = found - {""}
    unit = max(named, key=lambda text: (len(text), text))
    if {other.lower().removesuffix("s") for other in named} != {unit.lower().removesuffix("s")}:
        return None
    # People often leave a currency or percent sign off some rows; a lone letter, as in 12A, is a label.
    is_sign = unit[-1] in units.CURRENCIES or (unit == "%" and 2 * sum(bool(r.unit) for r in readings) > len(readings))
    return unit if is_sign or ("" not in found and not re.fullmatch(r"[a-fA-FqQrR]", unit)) else None
