"""The phrases for a column of numbers: a row meets a condition on it, leads on it, or beats another."""

import re
from typing import NamedTuple

import inflection

from murmur_jax import english
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.english import Degrees, Predicate, figures
from murmur_jax.meaning import lexicon
from murmur_jax.meaning.headers import is_participle, is_plural, parse_header, singular
from murmur_jax.meaning.lexicon import look_up
from murmur_jax.meaning.profile import AGENTS, FIXTURES, Profile

_BOUNDS = {"eq": "", "greater": "more than ", "less": "less than ", "greater_eq": "at least ", "less_eq": "at most "}
_RANK_BOUNDS = {
    "less": "better than {}",
    "greater": "worse than {}",
    "less_eq": "of {} or better",
    "greater_eq": "of {} or worse",
}


class Superlative(NamedTuple):
    predicate: Predicate  # "had the most points"
    adjective: str = ""  # "earliest", where it can stand before the row's noun


class Term:
    """Fits any column. Its subclasses do better for the kinds that they know."""

    def __init__(self, column: Column, profile: Profile) -> None:
        header = column.header
        self.column, self.profile, self.role = column, profile, profile.roles[column]
        self.key, self.head = header.key, header.head
        self.label = _label(column, profile)
        self.degrees = look_up(lexicon.DEGREES, self.head) or lexicon.HIGH_AND_LOW

    @property
    def is_noun(self) -> bool:
        """Whether the label can follow "the" and be understood."""
        return not is_participle(self.label.split()[-1]) and not lexicon.NOT_A_NOUN.search(self.label)

    @property
    def noun(self) -> str:
        if self.column.kind is Kind.TEXT:
            return self.label if self.is_noun else f"“{self.label}” entry"
        is_quantity = (
            lexicon.QUANTITIES.fullmatch(parse_header(self.label).head)
            or re.search(r"\b[A-Z]{2,}$", self.label)
            or (is_plural(self.head) and figures.unit_of(self.column) not in ("", "%"))
        )
        if self.is_noun and (is_quantity or self.column.kind is not Kind.NUMBER):
            return self.label
        return f"{self.label} figure" if self.is_noun or self.label[0].isdigit() else f"“{self.label}” figure"

    @property
    def is_familiar(self) -> bool:
        """Whether the header's sense is known, so that sentences about it are sure to read well."""
        return not self.noun.endswith(" figure")

    @property
    def was(self) -> str:
        """The verb that agrees with `noun`."""
        return "were" if self.noun == self.label and is_plural(self.head) else "was"

    def show(self, literal: str) -> str:
        return figures.figure(literal, self.column, self.role)

    def condition(self, test: str, shown: str) -> Predicate:
        """A row passes a test against a value that `show` has worded."""
        if test == "not_eq":
            return Predicate("had", f"{self._some(self.noun)} other than {shown}")
        if test == "contains":
            return Predicate("listed", f"{shown} under “{self.label}”")
        amount = _BOUNDS[test] + shown
        if self.profile.is_timeline:
            return self._is(amount)
        return Predicate("had", f"{self._some(self.noun)} of {amount}")

    def extreme(self, descending: bool, rank: int) -> str:
        """The value at a rank, as a subject: "the highest attendance"."""
        return f"the {self.degrees.superlative(descending, rank)} {self.noun}"

    def superlative(self, descending: bool, rank: int) -> Superlative:
        return Superlative(Predicate("had", self.extreme(descending, rank)))

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        """Followed by "than"."""
        adjective = self.degrees.comparative(greater)
        if gap:
            return Predicate("had", f"{self._some(self.noun)} {gap} {adjective}")
        return Predicate("had", self._some(f"{adjective} {self.noun}"))

    def aggregate(self, module: str) -> str:
        if module == "avg":
            return f"the {'mean' if 'average' in self.key else 'average'} {self.noun}"
        return f"the {'combined' if 'total' in self.key else 'total'} {self.noun}"

    def _is(self, value: str) -> Predicate:
        return Predicate("had", f"{value} as the {self.noun}", f"the {self.noun} {self.was} {value}")

    def _some(self, phrase: str) -> str:
        is_bare = lexicon.MASS.fullmatch(self.head) or is_plural(parse_header(self.label).head)
        return phrase if is_bare and self.noun == self.label else english.with_article(phrase)


def _label(column: Column, profile: Profile) -> str:
    header = column.header
    renames = lexicon.RENAMED_LABELS if column.kind is Kind.TEXT else lexicon.RENAMED_FIGURES
    if header.label.lower() == header.key and (renamed := lexicon.look_up_in_company(renames, header.key, profile)):
        return renamed
    # Among headers in lower case, a capital marks a name, as of a candidate over their votes.
    stands_out = column.name.istitle() and any(other.name.isalpha() and other.name.islower() for other in profile.roles)
    is_common = is_plural(header.head) or lexicon.QUANTITIES.fullmatch(header.key) or column.kind is not Kind.NUMBER
    return column.name if stands_out and column.name.isalpha() and not is_common else header.label


def counted_things(column: Column, profile: Profile) -> Predicate | None:
    """What a column counts, and the verb that goes with it, if it is a count."""
    header = column.header
    is_whole = column.decimals == 0 or header.scale or lexicon.DIVISIBLE.search(header.key)
    if column.kind is not Kind.NUMBER or figures.unit_of(column) or not is_whole:
        return None
    if "(" not in header.label and (known := lexicon.look_up_in_company(lexicon.COUNTED, header.key, profile)):
        return known
    is_amount = lexicon.UNCOUNTED.fullmatch(header.head) or lexicon.NOT_A_COUNT.search(header.key)
    return Predicate("had", header.label) if is_plural(header.head) and not is_amount else None


class Count(Term):
    """A number of things: points, gold medals."""

    def __init__(self, column: Column, profile: Profile, counted: Predicate) -> None:
        super().__init__(column, profile)
        self.verb, self.label, self.degrees = counted.verb, counted.rest, lexicon.HIGH_AND_LOW
        if profile.noun.split()[-1] not in AGENTS:  # A year scores no goals: it has goals scored.
            self.label += f" {self.verb}" if self.verb not in ("had", "won", "completed") else ""
            self.label += " by the team" if profile.noun in FIXTURES and self.key.endswith((" for", " against")) else ""
            self.verb = "had"

    @property
    def noun(self) -> str:
        return f"number of {self.label}"

    def amount(self, shown: str, bound: str = "") -> str:
        if shown == "0" and not bound:
            return f"no {self.label}"
        return f"{bound}{english.spell_small(shown)} {self._things(shown)}"

    def condition(self, test: str, shown: str) -> Predicate:
        if test not in _BOUNDS:
            return super().condition(test, shown)
        if (test, shown) == ("greater", "0") and self.column.decimals == 0:
            return Predicate(self.verb, self.amount("1", "at least "))
        return Predicate(self.verb, self.amount(shown, _BOUNDS[test].replace("less", "fewer")))

    def superlative(self, descending: bool, rank: int) -> Superlative:
        most = english.DEGREES["most"].superlative(descending, rank)
        return Superlative(Predicate(self.verb, f"the {most} {self.label}"))

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        more = english.phrase(english.spell_small(gap), "more" if greater else "fewer")
        return Predicate(self.verb, f"{more} {self._things(gap)}")

    def _things(self, shown: str) -> str:
        return re.sub(r"\w+", lambda word: singular(word[0]), self.label) if shown == "1" else self.label


class Age(Term):
    def superlative(self, descending: bool, rank: int) -> Superlative:
        adjective = english.DEGREES["oldest"].superlative(descending, rank)
        return Superlative(Predicate("be", f"the {adjective}"), adjective)

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        return super().comparative(greater, gap) if gap else Predicate("be", "older" if greater else "younger")


class Rank(Term):
    """The lowest number is the best, so "the highest rank" could mean either end."""

    def __init__(self, column: Column, profile: Profile) -> None:
        super().__init__(column, profile)
        self.verb = None if profile.is_timeline else look_up(lexicon.RANK_VERBS, self.key)  # A year does not finish.
        self.degrees = Degrees("worst", "best", "worse", "better")

    def show(self, literal: str) -> str:
        return inflection.ordinalize(int(literal)) if literal.isdecimal() else super().show(literal)

    def condition(self, test: str, shown: str) -> Predicate:
        place = re.fullmatch(r"(\d+)(?:st|nd|rd|th)?", shown)
        if place and test == "less_eq":
            top = f"in the top {english.cardinal(int(place[1]))}"
            return Predicate(self.verb, top) if self.verb else Predicate("had", f"{self._some(self.noun)} {top}")
        if place and test == "eq" and (self.verb or (self.key == "position" and not self.profile.is_timeline)):
            nth = english.ordinal(int(place[1]))
            return Predicate(self.verb, nth) if self.verb else Predicate("be", f"in {nth} position")
        if test in _RANK_BOUNDS:
            return Predicate("had", f"{self._some(self.noun)} {_RANK_BOUNDS[test].format(shown)}")
        return super().condition(test, shown)

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        if self.verb and not gap:
            return Predicate(self.verb, "lower" if greater else "higher")
        return super().comparative(greater, gap)
