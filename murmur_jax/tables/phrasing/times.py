"""The phrases for a column of dates, years, or places in a sequence such as week 3."""

from murmur_jax import english
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.english import Predicate
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import Role
from murmur_jax.tables.phrasing.terms import Superlative, Term

_TOOK_PLACE = Predicate("be", "")


class Time(Term):
    def __init__(self, column: Column, profile: Profile) -> None:
        super().__init__(column, profile)
        self.degrees = english.DEGREES["latest"]
        # What happened to the row at that time, if that is known.
        self.event = Predicate.of(self.meaning.frame.replace("{}", "").strip()) if self.meaning.frame else None

    @property
    def noun(self) -> str:
        return self.label if self.is_noun else f"“{self.label}” {self.meaning.calendar or 'figure'}"

    @property
    def preposition(self) -> str:
        if self.column.period in ("date", "time") or self.meaning.calendar == "day":
            return "on"
        return "in" if self.meaning.calendar or self.is_familiar else "at"

    @property
    def _is_about_occasions(self) -> bool:
        """A game can be "the earliest". A player can only have the earliest date."""
        key = self.profile.key
        return not key or self.profile.roles[key] is not Role.NAME or self.profile.is_event

    def reference(self, shown: str) -> str:
        """The time by itself: "week 3", "1989"."""
        is_bare_number = self.column.kind is Kind.NUMBER and self.meaning.calendar not in ("year", "season")
        return f"{self.label} {shown}" if is_bare_number else shown

    def condition(self, test: str, shown: str) -> Predicate:
        if test == "not_eq" or (test == "eq" and not self.event):
            return super().condition(test, shown)
        if test == "contains":
            when = f"in {shown.capitalize()}"
        else:
            when = english.bound(test, self.reference(shown), "event", self.preposition)
        if self.event:
            return Predicate(self.event.verb, english.phrase(self.event.rest, when))
        return Predicate("had", f"{self._some(self.noun)} {when}")

    def superlative(self, descending: bool, rank: int) -> Superlative:
        adjective = self.degrees.superlative(descending, rank)
        if not self.event or (self.event == _TOOK_PLACE and not self._is_about_occasions):
            return super().superlative(descending, rank)
        if self.event == _TOOK_PLACE:
            return Superlative(Predicate("be", f"the {adjective}"), adjective)
        action = english.infinitive(self.event.finite())
        action = action if descending else action.replace("first ", "")  # The earliest election is a first one.
        return Superlative(Predicate("be", f"the {adjective} to {action}"))

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        gap = english.counted(gap, "year") if gap and self.meaning.calendar == "year" else gap
        if self.event and self.role is Role.TIME and (self.event != _TOOK_PLACE or self._is_about_occasions):
            return Predicate(self.event.verb, english.phrase(self.event.rest, gap, self.degrees.comparative(greater)))
        return super().comparative(greater, gap)
