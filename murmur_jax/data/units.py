"""Currencies, scales and units of measurement."""

import re

CURRENCIES = "$€£¥₹₩₽₺₪"
CURRENCY_CODES = ("USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "INR")
ORDINAL = "th"  # the unit of "3rd"
TIED = "tied"  # the unit of "T3"
SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}  # Powers of ten.
SHORT_SCALES = {"k": "thousand", "K": "thousand", "M": "million", "mn": "million", "B": "billion", "bn": "billion"}
POWERS = SCALES | {short: SCALES[word] for short, word in SHORT_SCALES.items()}

_SYMBOLS = (
    r"%|°[cf]|[kcm]?m ?(?:2|3|²|³|square)?|sq ?(?:mi|km|ft)|mi|ft|in|[mk]?g|lbs?|t|ha|ms|s|sec|min|h|[kmg]hz|"
    r"[kmg]?wh?|[kmgt]b|km ?/ ?h|m ?/ ?s|mph|cc|hp|m?l|ppm|mg ?/ ?l|kcal"
)
NAMES = (
    r"(?:square |cubic |kilo|centi|milli)*(?:met(?:re|er)|gram|lit(?:re|er))s?|feet|miles|inches|hectares|acres|"
    r"tonnes|tons|pounds|dollars|euros|knots"
)
TIME_NAMES = r"(?:year|month|week|day|hour|minute|second)s"
UNIT = re.compile("|".join([f"[{CURRENCIES}]", r"us ?\$", *CURRENCY_CODES, _SYMBOLS, NAMES, TIME_NAMES]), re.I)
# Found inside the names that graphs give to units, such as "kilometrePerSeconds".
STEM = re.compile(
    r"met(?:re|er)|gram|lit(?:re|er)|second|minute|hour|day|kelvin|dollar|euro|pound|inhabitant|mile", re.I
)


def is_money(unit: str) -> bool:
    """Whether the unit is a sign that stands before its figure."""
    return unit[-1:] in tuple(CURRENCIES)
