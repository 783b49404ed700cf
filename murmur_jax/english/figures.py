"""Values as a sentence shows them: grouped digits, units, spelled-out dates."""

import re
from decimal import Decimal

from murmur_jax.data import cells, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column, read_literal
from murmur_jax.english.morphology import counted, is_participle, singular, with_the

_SMALL_WORD = re.compile(
    r"[a-z]{1,2}|(?i:yes|no|true|false|none|other|all|both|various|(did|does|not|no|has|was|is) .+)"
)


def name(text: str) -> str:
    """A cell's text, without the spaces that a tokeniser leaves around punctuation, or a footnote's mark."""
    return re.sub(r"(?<=\() | (?=[,)]|'s\b)|(?<=[^\W\d]{3})[*†‡]+$", "", text)


def quoted_if_word(text: str) -> str:
    """A value such as "none" or "delayed" would run into the sentence, as a name does not."""
    return f"“{text}”" if _SMALL_WORD.fullmatch(text) or is_participle(text.lower()) else with_the(text)


def figure(literal: str, column: Column, unit: str = "", scale: str = "", *, is_amount: bool = True) -> str:
    """A path's literal, with its unit. The digits stay those of the literal; a year's or a code's are not grouped."""
    number = read_literal(literal, column.kind)
    if number is None:
        return name(literal)
    if column.kind is Kind.DURATION:
        return literal
    if column.kind is not Kind.NUMBER:
        return _date(column.kind, number, column.period)
    if not is_amount:
        return _with_unit(f"{number:f}", unit)
    digits, large = f"{abs(number):,f}", scale_of(number)
    if scale:
        digits += f" {scale}"
    elif large:
        short = abs(number).scaleb(-units.SCALES[large])
        is_round = short == round(short, 2 if large == "million" else 3)
        digits = f"{cells.plain_text(Kind.NUMBER, short)} {large}" if is_round else digits
    elif column.has_cents and re.search(r"\.\d$", digits):
        digits += "0"
    return "-" * (number < 0) + _with_unit(digits, unit)


def scale_of(number: Decimal) -> str:
    """The largest word from "million" up that the number reaches."""
    return next((word for word, power in reversed(units.SCALES.items()) if 6 <= power <= number.adjusted()), "")


def in_points(difference: str) -> str:
    """A difference between percentages is no percentage."""
    return counted(difference[:-1], "percentage point") if difference.endswith("%") else difference


def _with_unit(digits: str, unit: str) -> str:
    if units.is_money(unit):
        return unit.upper().replace(" ", "") + digits
    if unit.upper() in units.CURRENCY_CODES:
        return f"{digits} {unit.upper()}"
    if unit in ("", "%", "‰") or unit.startswith("°"):
        return digits + unit
    return f"{digits} {singular(unit) if digits == '1' else unit}"


def _date(kind: Kind, number: Decimal, period: str | None) -> str:
    when = cells.moment(number)
    month = cells.MONTHS[when.month - 1]
    if kind is Kind.DAY:
        return f"{when.day} {month}"
    if kind is Kind.QUARTER:
        return f"Q{(when.month + 2) // 3} {when.year}"
    if period in ("month", "year") and when.day == 1:
        return str(when.year) if (period, when.month) == ("year", 1) else f"{month} {when.year}"
    clock = when.time().isoformat().removesuffix(":00")
    return f"{when.day} {month} {when.year}" + ("" if clock == "00:00" else f" at {clock}")
