"""How numbers are written: alone in a cell, and in prose."""

import re
from decimal import Decimal
from typing import NamedTuple

from murmur_jax.data.units import CURRENCIES, CURRENCY_CODES, ORDINAL, POWERS, SCALES, TIED

# Patterns for prose. None has a group, so that they can stand inside others.
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"  # "1,250.5"
SCALE = f"(?:{'|'.join(SCALES)})"  # "million"
FIGURE = rf"-?[{CURRENCIES}]?\d[\d.,:]*%?"  # A number, a sum of money, a share or a time.

# The hyphen of "3-1" or "5%-8%" is no minus sign.
_IN_PROSE = re.compile(rf"((?<![\w%])[-−])?([{CURRENCIES}])?({NUMBER})(?: ({SCALE})\b)?(%| per ?cent\b)?", re.A)

_MAX_EXACT_DIGITS = 15  # Longer integers do not survive float64, and are identifiers in practice.
_MONEY_SCALES = {"m": 6, "b": 9}  # Without a currency, "m" is metres.
_MARKS = re.compile(r"(\s*(±|\+/-)\s*[\d.,]+|\s*[*†‡]+|\s*\[\w{1,3}\])")
_SIGN = r"[-+−–]"
_IN_CELL = re.compile(
    rf"(?P<sign>{_SIGN})?\s?(?P<currency>(?:[A-Za-z]{{1,2}}\s?)?[{CURRENCIES}]|{'|'.join(CURRENCY_CODES)})?\s?"
    rf"(?P<late_sign>{_SIGN})?(?P<digits>\d[\d.,'’ ]*(?<=\d)|\d|[.,]\d+)(?P<exponent>[eE][-+]?\d{{1,2}})?"
    rf"\s?(?P<scale>(?:{'|'.join(POWERS)})\b)?\s?"
    rf"(?P<unit>[%‰{CURRENCIES}]|°?[^\W\d_]{{1,12}}(?:\s?/\s?[^\W\d_]{{1,3}})?[²³]?|°)?"
    r"(?P<conversion>\s?\(\s?[\d.,]+\s?[^\W\d_]+\s?\))?"
)
_DIGITS = {
    decimal: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{group}'’ ]\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}})"
        rf"({re.escape(decimal)}\d+)?"
    )
    for decimal, group in ((".", ","), (",", "."))
}
_ACCOUNTING = re.compile(rf"([{CURRENCIES}]?)\s?\((.+)\)|()([\d.,]+)-")
_WORKED_SUM = re.compile(r"\d+(?:\s?[-+]\s?\d+)+\s?=\s?(\d+)")
_TIED_RANK = re.compile(r"[tT=]\s?-?\s?(\d{1,3})(?:st|nd|rd|th)?")


class Quantity(NamedTuple):
    number: float
    unit: str


class WrittenNumber(NamedTuple):
    """A number in prose, such as "-$1.50 million"."""

    start: int
    end: int
    digits: Decimal  # 1.50
    value: Decimal  # -1,500,000
    unit: str  # A currency's sign, "%", or nothing.


def find_numbers(text: str) -> list[WrittenNumber]:
    """The numbers that a text writes in digits, in order. Each part of a date or a time is one."""
    found = []
    for match in _IN_PROSE.finditer(text):
        minus, currency, written, scale, percent = match.groups("")
        digits = Decimal(written.replace(",", ""))
        value = digits.scaleb(SCALES.get(scale, 0))
        found.append(WrittenNumber(*match.span(), digits, -value if minus else value, "%" if percent else currency))
    return found


def read_number(text: str, decimal: str = ".") -> Quantity | None:
    """The number that a whole cell stands for, if any. `decimal` is its decimal mark."""
    text = _MARKS.sub("", text)
    if tied := _TIED_RANK.fullmatch(text):
        return Quantity(float(tied[1]), TIED)
    if worked := _WORKED_SUM.fullmatch(text):
        text = worked[1]
    if loss := _ACCOUNTING.fullmatch(text):
        text = "-" + "".join(part for part in loss.groups() if part)
    match = _IN_CELL.fullmatch(text)
    if not match or not _DIGITS[decimal].fullmatch(digits := match["digits"]):
        return None
    if digits.isdigit() and (len(digits) > _MAX_EXACT_DIGITS or (len(digits) > 2 and digits[0] == "0")):
        return None
    currency, unit = match["currency"] or "", match["unit"] or ""
    power = POWERS.get(match["scale"], 0)
    if currency and unit in _MONEY_SCALES:
        power, unit = _MONEY_SCALES[unit], ""
    is_decade = unit == "s" and len(digits) == 4 and digits.endswith("0")
    if is_decade or (currency and unit) or (match["conversion"] and not unit):
        return None
    plain = re.sub(rf"[^\d{decimal}]", "", digits).replace(",", ".")
    number = float(Decimal(plain + (match["exponent"] or "")).scaleb(power))
    if (match["sign"] or match["late_sign"] or "+") != "+":
        number = 0.0 - number
    return Quantity(number, ORDINAL if unit in ("st", "nd", "rd") else currency or unit)
