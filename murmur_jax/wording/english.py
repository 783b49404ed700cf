"""The small grammar of English that sentences need: articles, plurals, lists, numbers in words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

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
_PLURALS = {"person": "people", "series": "series", "chassis": "chassis", "status": "statuses", "human": "humans"}


class Predicate(NamedTuple):
    """What is said of a row. The past tense spares most agreement, and suits data, which is always a record."""

    verb: str  # "be", or a verb in the past tense.
    rest: str
    # Some things read better with another subject than the row: "the team was Honda".
    clause: str = ""

    def finite(self, plural: bool = False) -> str:
        """After a subject: "were against Leeds"."""
        return phrase(("were" if plural else "was") if self.verb == "be" else self.verb, self.rest)

    def modifier(self) -> str:
        """After a noun: "against Leeds", "with 14 points", "that ended in a win", "whose team was Honda"."""
        if self.clause:
            is_header = self.clause.startswith("the ") and " as the " in self.rest
            return f"whose {self.clause.removeprefix('the ')}" if is_header else f"in which {self.clause}"
        if self.verb == "be" and self.rest.startswith("the "):
            return f"that was {self.rest}"
        if self.verb == "be" and " " not in self.rest:
            return f"listed as {self.rest}"
        return {"be": "", "had": "with "}.get(self.verb, f"that {self.verb} ") + self.rest


def cardinal(number: int) -> str:
    return CARDINALS[number] if 0 <= number < 10 else f"{number:,}"


def spell_small(shown: str) -> str:
    return CARDINALS[int(shown)] if re.fullmatch(r"[0-9]", shown) else shown


def opening_cardinal(number: int) -> str:
    """A sentence does not start with a digit."""
    return CARDINALS[number] if 0 <= number < len(CARDINALS) else f"a total of {number:,}"


def ordinal(number: int) -> str:
    return ORDINALS[number] if 0 < number < len(ORDINALS) else inflection.ordinalize(number)


def ranked(superlative: str, rank: int) -> str:
    return superlative if rank == 1 else f"{ordinal(rank)}-{superlative}"


def plural(noun: str) -> str:
    return _PLURALS.get(noun) or inflection.pluralize(noun)


def with_article(words: str) -> str:
    word = words.split()[0].lstrip("“")
    is_spelled_out = re.fullmatch(r"[A-Z]{1,3}\d*|[A-Z][^aeiouAEIOU\W]{2,}", word) and word.isupper()
    if is_spelled_out:
        takes_an = word[0] in "AEFHILMNORSX"
    else:
        takes_an = bool(
            re.match(r"(?!uni[^nm]|us[aeu]|us\b|uk\b|uti|uef|eu|one\b)[aeiou]|hour|hono|8|1[18]\b", word, re.I)
        )
    return f"{'an' if takes_an else 'a'} {words}"


def phrase(*words: str) -> str:
    return " ".join(filter(None, words))


def join(items: Sequence[str]) -> str:
    """As in "A, B and C", with semicolons when an item holds a comma."""
    if len(items) < 3:
        return " and ".join(items)
    if any(", " in item for item in items):
        return f"{'; '.join(items[:-1])}; and {items[-1]}"
    return f"{', '.join(items[:-1])} and {items[-1]}"
