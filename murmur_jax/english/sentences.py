"""From phrases to clauses, and from a clause to a sentence."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# Control characters would act on a terminal, and direction overrides would reorder the sentence around them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class Predicate(NamedTuple):
    """What is said of a row. The past tense spares most agreement, and suits data, which is always a record."""

    verb: str  # "be", or a verb in the past tense.
    rest: str
    # Some things read better with another subject than the row: "the team was Honda".
    clause: str = ""

    @classmethod
    def of(cls, verb_phrase: str, clause: str = "") -> "Predicate":
        """From a phrase in the singular and the past tense, such as "was against Leeds"."""
        verb, _, rest = verb_phrase.partition(" ")
        return cls("be" if verb in ("was", "were") else verb, rest, clause)

    def finite(self, plural: bool = False) -> str:
        """After a subject: "were against Leeds"."""
        return phrase(("were" if plural else "was") if self.verb == "be" else self.verb, self.rest)

    def modifier(self, plural: bool = False) -> str:
        """After a noun: "against Leeds", "with 14 points", "that ended in a win", "whose team was Honda"."""
        if self.clause:
            is_header = self.clause.startswith("the ") and " as the " in self.rest
            return f"whose {self.clause.removeprefix('the ')}" if is_header else f"in which {self.clause}"
        if self.verb == "be" and self.rest.startswith("the "):
            return f"that {self.finite(plural)}"
        if self.verb == "be" and " " not in self.rest:
            return f"listed as {self.rest}"
        return phrase({"be": "", "had": "with"}.get(self.verb, f"that {self.verb}"), self.rest)


def phrase(*words: str) -> str:
    return " ".join(filter(None, words))


def join(items: Sequence[str]) -> str:
    """As in "A, B and C", with semicolons when an item holds a comma."""
    if len(items) < 3:
        return " and ".join(items)
    if any(", " in item for item in items):
        return f"{'; '.join(items[:-1])}; and {items[-1]}"
    return f"{', '.join(items[:-1])} and {items[-1]}"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def sentence(clause: str, names: Iterable[str] = (), *, skips_gaps: bool = False) -> str:
    """The clause with its capital and full stop. One of the `names` that opens it keeps its case, as "iPod" must."""
    clause += ", ignoring missing values" * skips_gaps
    if not clause.startswith(tuple(name + end for name in names for end in " ,;'")):
        clause = clause[:1].upper() + clause[1:]
    return printable(clause if re.search(r"\.$|[.!?]”$", clause) else f"{clause}.")
