"""Values as a sentence shows them: grouped digits, units, spelled-out dates."""

import re
from decimal import Decimal

import inflection

from murmur_jax.data import cells, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column, read_literal
from murmur_jax.meaning.roles import Role

_LARGE = ((10**12, "trillion"), (10**9, "billion"), (10**6, "million"))
_CURRENCY_CODE = re.compile(r"usd|eur|gbp|chf|jpy|cad|aud|inr", re.I)


def name(text: str) -> str:
    """A cell's text, without the spaces that a tokeniser leaves around punctuation, or a footnote's mark."""
    return re.sub(r"(?<=\() | (?=[,)]|'s\b)|(?<=[^\W\d]{3})[*†‡]+$", "", text)


def figure(literal: str, column: Column | None, role: Role | None = None) -> str:
    """A path's literal, in the unit of its column. The digits stay those of the literal."""
    kind = column.kind if column else Kind.NUMBER
    number = read_literal(literal, kind)
    if number is None:
        return name(literal)
    if kind is Kind.DURATION:
        return literal
    if kind is not Kind.NUMBER:
        return _date(kind, number, column.period if column else None)
    if role in (Role.TIME, Role.SEQUENCE, Role.IDENTIFIER, Role.RANK):
        is_ordinal = column and column.unit == units.ORDINAL and role is Role.RANK and number == int(number)
        return inflection.ordinalize(int(number)) if is_ordinal else _with_unit(f"{number:f}", column)
    header = column.header if column else None
    digits = f"{abs(number):,f}"
    if header and header.scale:
        digits += f" {header.scale}"
    elif large := next(((size, word) for size, word in _LARGE if abs(number) >= size), None):
        if number % (large[0] // (100 if large[0] == 10**6 else 1000)) == 0:
            digits = f"{cells.plain_text(Kind.NUMBER, abs(number) / large[0])} {large[1]}"
    elif column and column.has_cents and re.search(r"\.\d$", digits):
        digits += "0"
    return "-" * (number < 0) + _with_unit(digits, column)


def unit_of(column: Column | None) -> str:
    if not column or column.unit in (units.ORDINAL, column.header.key):  # Not "weeks of 10 weeks".
        return ""
    return column.unit or column.header.unit


def _is_money(column: Column | None) -> bool:
    return unit_of(column)[-1:] in tuple(units.CURRENCIES)


def _with_unit(digits: str, column: Column | None) -> str:
    unit = unit_of(column)
    if _is_money(column):
        return unit.upper().replace(" ", "") + digits
    if _CURRENCY_CODE.fullmatch(unit):
        return f"{digits} {unit.upper()}"
    if digits == "1" and re.fullmatch(r"[a-z]{3,}s", unit):
        unit = unit[:-1]
    return digits + unit if unit in ("", "%", "‰") or unit.startswith("°") else f"{digits} {unit}"


def _date(kind: Kind, number: Decimal, period: str | None) -> str:
    when = cells.moment(number)
    month = cells.MONTHS[when.month - 1]
    if kind is Kind.DAY:
        return f"{when.day} {month}"
    if period in ("month", "year") and when.day == 1:
        return str(when.year) if (period, when.month) == ("year", 1) else f"{month} {when.year}"
    clock = when.time().isoformat().removesuffix(":00")
    return f"{when.day} {month} {when.year}" + ("" if clock == "00:00" else f" at {clock}")
