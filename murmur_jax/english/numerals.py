"""Whole numbers in words."""

import re

import inflection

_ONES = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
CARDINALS = [
    *_ONES.split(),
    *(f"{ten}-{one}".removesuffix("-zero") for ten in _TENS.split() for one in _ONES.split()[:10]),
]
ORDINALS = ["zeroth", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]


def cardinal(number: int) -> str:
    return CARDINALS[number] if 0 <= number < 10 else f"{number:,}"


def spell_small(shown: str) -> str:
    return CARDINALS[int(shown)] if re.fullmatch(r"[0-9]", shown) else shown


def opening_cardinal(number: int) -> str:
    """A sentence does not start with a digit."""
    return CARDINALS[number] if 0 <= number < len(CARDINALS) else f"a total of {number:,}"


def ordinal(number: int) -> str:
    return ORDINALS[number] if 0 < number < len(ORDINALS) else inflection.ordinalize(number)
