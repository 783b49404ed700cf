"""The phrases for a column of numbers: a row meets a condition on it, leads on it, or beats another."""

import copy
import dataclasses
import re
from typing import NamedTuple

import inflection

from murmur_jax import english
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.english import Predicate, figures
from murmur_jax.logic.modules import MODULES
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import Form, Role, RowKind


class Superlative(NamedTuple):
    predicate: Predicate  # "had the most points"
    adjective: str = ""  # "earliest", where it can stand before the row's noun


class Term:
    """Fits any column. Its subclasses do better for the kinds that they know."""

    def __init__(self, column: Column, profile: Profile) -> None:
        self.column, self.profile, self.meaning = column, profile, profile[column]
        self.role, self.label = profile.roles.get(column, Role.TIME), profile.label(column)
        self.degrees = english.DEGREES[self.meaning.degree]

    def undated(self) -> "Term":
        """The same measure, at no one period."""
        term, own = copy.copy(self), self.meaning
        term.label = self.label.replace(f" in {own.period}", "") if own.phrase else "figure"
        term.meaning = own if own.phrase else dataclasses.replace(own, form=Form.NOUN)
        return term

    @property
    def is_noun(self) -> bool:
        """Whether the label can follow "the" and be understood."""
        return self.meaning.form is not Form.QUOTED

    @property
    def is_familiar(self) -> bool:
        """Whether the column's sense is known, so that sentences about it are sure to read well."""
        return self.meaning.form not in (Form.NAME, Form.QUOTED)

    @property
    def noun(self) -> str:
        if not self.is_noun:
            return f"“{self.label}” {'entry' if self.column.kind is Kind.TEXT else 'figure'}"
        is_figure = self.column.kind is Kind.NUMBER and self.role in (Role.MEASURE, Role.RANK, Role.UNUSED)
        return f"{self.label} figure" if is_figure and not self.is_familiar else self.label

    @property
    def subject(self) -> str:
        """As in "the attendance", but "revenue"."""
        return self.noun if self.meaning.form is Form.MASS else f"the {self.noun}"

    @property
    def things(self) -> str:
        """What a total is of: "gold medals", "revenue"."""
        return self.noun if self.meaning.phrase else self.subject

    @property
    def was(self) -> str:
        """The verb that agrees with `noun`."""
        return "were" if self.noun == self.label and english.is_plural(self.label) else "was"

    def show(self, literal: str) -> str:
        is_amount = self.role in (Role.MEASURE, Role.UNUSED, Role.CATEGORY)
        return figures.figure(literal, self.column, self.meaning.unit, self.meaning.scale, is_amount=is_amount)

    def condition(self, test: str, shown: str) -> Predicate:
        """A row passes a test against a value that `show` has worded."""
        if test == "not_eq":
            return Predicate("had", f"{self._some(self.noun)} other than {shown}")
        if test == "contains":
            return Predicate("listed", f"{shown} under “{self.label}”")
        amount = english.bound(test, shown)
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
        """As in "the average price". The average of average prices is their mean, and a total of totals combined."""
        form = MODULES[module].form
        if self.meaning.summary and form.startswith(self.meaning.summary):
            form = {"average": "mean {}", "total": "combined {}", "median": "middle {}"}[self.meaning.summary]
        return f"the {form.replace('{}', self.noun)}"

    def _is(self, value: str) -> Predicate:
        return Predicate("had", f"{value} as the {self.noun}", f"the {self.noun} {self.was} {value}")

    def _some(self, phrase: str) -> str:
        is_bare = self.meaning.form is Form.MASS or self.was == "were"
        return phrase if is_bare else english.with_article(phrase)


class Count(Term):
    """A number of things: points, gold medals."""

    def __init__(self, column: Column, profile: Profile) -> None:
        super().__init__(column, profile)
        self.verb, self.degrees = self.meaning.verb or "had", english.DEGREES["highest"]
        if profile.meaning.row_kind not in (RowKind.AGENT, RowKind.PERSON):  # A year has goals scored, and scores none.
            self.label += f" {self.verb}" if self.verb not in ("had", "won", "completed") else ""
            self.verb = "had"

    @property
    def noun(self) -> str:
        return f"number of {self.label}"

    @property
    def things(self) -> str:
        return self.label

    def amount(self, shown: str, test: str = "eq") -> str:
        if (test, shown) == ("eq", "0"):
            return f"no {self.label}"
        return f"{english.bound(test, english.spell_small(shown), 'count')} {self._counted(shown)}"

    def condition(self, test: str, shown: str) -> Predicate:
        if test in ("not_eq", "contains"):
            return super().condition(test, shown)
        is_any = (test, shown) == ("greater", "0") and self.column.decimals == 0
        return Predicate(self.verb, self.amount("1", "greater_eq") if is_any else self.amount(shown, test))

    def superlative(self, descending: bool, rank: int) -> Superlative:
        most = english.DEGREES["most"].superlative(descending, rank)
        return Superlative(Predicate(self.verb, f"the {most} {self.label}"))

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        more = english.DEGREES["most"].comparative(greater)
        return Predicate(self.verb, english.phrase(english.spell_small(gap), more, self._counted(gap)))

    def _counted(self, shown: str) -> str:
        return english.singular(self.label) if shown == "1" else self.label


class Age(Term):
    def __init__(self, column: Column, profile: Profile) -> None:
        super().__init__(column, profile)
        self.degrees = english.DEGREES["highest"]  # A person is the oldest, and an age the highest.

    def superlative(self, descending: bool, rank: int) -> Superlative:
        adjective = english.DEGREES["oldest"].superlative(descending, rank)
        return Superlative(Predicate("be", f"the {adjective}"), adjective)

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        older = Predicate("be", english.DEGREES["oldest"].comparative(greater))
        return super().comparative(greater, gap) if gap else older


class Rank(Term):
    """The lowest number is the best, so "the highest rank" could mean either end."""

    def __init__(self, column: Column, profile: Profile) -> None:
        super().__init__(column, profile)
        self.verb = "" if profile.is_timeline else self.meaning.verb  # A year does not finish.
        self.degrees = english.DEGREES["worst"]

    def show(self, literal: str) -> str:
        return inflection.ordinalize(int(literal)) if literal.isdecimal() else super().show(literal)

    def condition(self, test: str, shown: str) -> Predicate:
        place = re.fullmatch(r"(\d+)(?:st|nd|rd|th)?", shown)
        if place and test == "less_eq":
            top = f"in the top {english.cardinal(int(place[1]))}"
            return Predicate(self.verb, top) if self.verb else Predicate("had", f"{self._some(self.noun)} {top}")
        if place and test == "eq" and self.verb:
            return Predicate(self.verb, english.ordinal(int(place[1])))
        if test in ("eq", "not_eq", "contains"):
            return super().condition(test, shown)
        return Predicate("had", f"{self._some(self.noun)} {english.bound(test, shown, 'rank')}")

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        if self.verb and not gap:
            return Predicate(self.verb, english.DEGREES["highest"].comparative(not greater))
        return super().comparative(greater, gap)
