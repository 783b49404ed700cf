"""The phrases for a column of dates, years, or places in a sequence such as week 3."""

from murmur_jax import english
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.english import Predicate
from murmur_jax.meaning import lexicon
from murmur_jax.meaning.profile import FIXTURES, Profile
from murmur_jax.meaning.roles import PERIODS, Role
from murmur_jax.tables.phrasing.terms import Superlative, Term

_BOUNDS = {
    "eq": "{on} {}",
    "contains": "in {}",
    "greater": "after {}",
    "less": "before {}",
    "greater_eq": "{on} or after {}",
    "less_eq": "{on} or before {}",
}
_TOOK_PLACE = Predicate("be", "")


class Time(Term):
    def __init__(self, column: Column, profile: Profile) -> None:
        super().__init__(column, profile)
        self.degrees = lexicon.Degrees("latest", "earliest", "later", "earlier")
        is_own_time = (self.key in PERIODS or self.role is Role.SEQUENCE) and "(" not in self.label
        is_own_time = column is profile.key if profile.is_timeline else is_own_time
        # What happened to the row at that time, if the header says.
        self.event = _TOOK_PLACE if is_own_time else lexicon.look_up(lexicon.EVENTS, self.key)

    @property
    def noun(self) -> str:
        if self.is_noun or self.key.startswith(("year ", "date ")):
            return self.label
        return f"“{self.label}” {'year' if self.column.kind is Kind.NUMBER else 'date'}"

    @property
    def _is_about_occasions(self) -> bool:
        """A game can be "the earliest". A player can only have the earliest date."""
        return (
            not self.profile.key
            or self.profile.roles[self.profile.key] is not Role.NAME
            or self.profile.noun in FIXTURES
        )

    def reference(self, shown: str) -> str:
        """The time by itself: "week 3", "1989"."""
        if self.role is not Role.SEQUENCE:
            return shown
        return f"number {shown}" if self.key in ("pick", "overall") else f"{self.label} {shown}"

    def condition(self, test: str, shown: str) -> Predicate:
        if test not in _BOUNDS or (test == "eq" and not self.event):
            return super().condition(test, shown)
        is_day = self.column.period in ("date", "time") or self.key == "day"
        on = "on" if is_day else "at" if self.key in ("pick", "overall", "step") else "in"
        when = _BOUNDS[test].format(shown.capitalize() if test == "contains" else self.reference(shown), on=on)
        if self.key in ("pick", "overall", "round") and self.profile.has_header("pick|overall"):
            return Predicate("be", f"picked {when}")
        if self.event:
            return Predicate(self.event.verb, english.phrase(self.event.rest, when))
        return Predicate("had", f"{self._some(self.noun)} {when}")

    def superlative(self, descending: bool, rank: int) -> Superlative:
        adjective = self.degrees.superlative(descending, rank)
        if self.key in ("pick", "overall"):
            return Superlative(Predicate("be", f"the {adjective} pick"))
        if not self.event or (self.event == _TOOK_PLACE and not self._is_about_occasions):
            return super().superlative(descending, rank)
        if self.event == _TOOK_PLACE:
            return Superlative(Predicate("be", f"the {adjective}"), adjective)
        if self.event.rest == "born":
            return Superlative(Predicate("had", f"the {adjective} birth date"))
        action = lexicon.INFINITIVES.get(self.event.verb, f"be {self.event.rest}")
        action = action if descending else action.replace("first ", "")  # The earliest election is a first one.
        return Superlative(Predicate("be", f"the {adjective} to {action}"))

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        if gap and self.role is Role.TIME:
            gap += " year" if gap == "1" else " years"
        if self.event and self.role is Role.TIME and (self.event != _TOOK_PLACE or self._is_about_occasions):
            return Predicate(self.event.verb, english.phrase(self.event.rest, gap, self.degrees.comparative(greater)))
        return super().comparative(greater, gap)
