"""Builds a finding's path and its sentence together: a figure reaches the sentence only by joining the path."""

import dataclasses
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal

import numpy as np

from murmur_jax import english
from murmur_jax.data import units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.english import figures
from murmur_jax.logic import values
from murmur_jax.logic.claims import has_gaps, statement_of
from murmur_jax.logic.modules import MODULES
from murmur_jax.logic.syntax import ALL_ROWS, Node, call, conjoin
from murmur_jax.logic.values import Value
from murmur_jax.meaning.value import Aggregation, Role
from murmur_jax.tables.findings.study import Study
from murmur_jax.tables.phrasing.terms import Count
from murmur_jax.tables.phrasing.times import Time

_LARGE, _LARGE_TOTAL = 10**7, 10**6  # From here three digits are enough.


class Untold(Exception):
    """The finding does not hold here, as when its leader is tied."""


@dataclasses.dataclass(frozen=True)
class Finding:
    kind: str
    path: Node
    text: str
    strength: float  # The weight of its columns, times how striking the fact is. About 1 for a lead.
    columns: tuple[Column, ...]
    gist: frozenset[Hashable]  # As in `Claim`.


class Draft:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._claims: dict[Node, None] = {}
        self._skips_gaps = False

    def value(self, path: Node) -> Value:
        if not isinstance(value := self.study.run(path), Value):
            raise Untold
        return value

    def number(self, path: Node) -> float:
        return float(self.value(path).number or 0)

    def require(self, *conditions: object) -> None:
        if not all(conditions):
            raise Untold

    def claim(self, path: Node) -> bool:
        """Joins the path if it holds."""
        if holds := self.study.run(path) is True:
            self._claims[path] = None
        return holds

    def over(self, rows: Node, *columns: Column) -> None:
        """Notes that these columns are summarised, so that the sentence can own up to their gaps.

        Where most cells are gaps, owning up is not enough, and nothing is said.
        """
        taken = self.study.run(rows)
        self.require(*(2 * np.sum(column.at(taken) == MISSING) <= len(taken) for column in columns))
        self._skips_gaps |= any(has_gaps(taken, column) for column in columns)

    def literal(self, path: Node) -> str:
        self._claims[call("eq", path, (value := self.value(path)).text)] = None
        return value.text

    def count(self, path: Node) -> str:
        return english.cardinal(int(self.literal(path)))

    def figure(self, path: Node, column: Column, *, signed: bool = True) -> str:
        """In the column's unit, with no more digits than anyone would say."""
        return self._show(self._stated(path), column, signed=signed)

    def figures(self, column: Column, *paths: Node) -> list[str]:
        """Figures that differ, and still do once they are rounded, which is to the same place."""
        claims = [*map(self._stated, paths)]
        places = [len(str(claim.args[1]).partition(".")[2]) for claim in claims if claim.module == "round_eq"]
        is_alike = max(abs(self.number(path)) for path in paths) < 10 * min(abs(self.number(path)) for path in paths)
        if len(places) == len(claims) and is_alike and column.kind is Kind.NUMBER and abs(self.number(paths[0])) < 1e6:
            claims = [call("round_eq", path, self._round(path, min(places))) for path in paths]
        shown = [self._show(claim, column) for claim in claims]
        self.require(len(set(shown)) == len(shown))
        return shown

    def is_rounded(self, path: Node) -> bool:
        return self._stated(path).module == "round_eq"

    def _stated(self, path: Node) -> Node:
        value = self.value(path)
        is_total = any(node.module.endswith("sum") for node in path.walk())
        if (
            value.kind is Kind.NUMBER
            and value.number
            and (_LARGE_TOTAL if is_total else _LARGE) <= abs(value.number) < 10**15
            and not (value.column and self.study.profile[value.column].scale)
        ):
            scale = figures.scale_of(value.number)
            short = value.number.scaleb(-units.SCALES[scale])
            return call(
                "round_eq", path, f"{values.round_to(short, Decimal(1).scaleb(short.adjusted() - 2)):f} {scale}"
            )
        return statement_of(
            path, value, is_average=any(MODULES[node.module].divides for node in path.walk() if node.args)
        )

    def _show(self, claim: Node, column: Column, *, signed: bool = True) -> str:
        self._claims[claim] = None
        return self.study.term(column).show(str(claim.args[1]) if signed else str(claim.args[1]).lstrip("-"))

    def _round(self, path: Node, places: int) -> str:
        return f"{values.round_to(self.value(path).number or Decimal(0), Decimal(1).scaleb(-places)):.{places}f}"

    def gap(self, path: Node, column: Column) -> str:
        """The size of a difference. Between percentages it is in points."""
        return figures.in_points(self.figure(path, column, signed=False))

    def rounded(self, path: Node, places: int) -> str:
        self._claims[call("round_eq", path, literal := self._round(path, places))] = None
        return f"{Decimal(literal):,f}"

    def percent(self, path: Node) -> str:
        size = abs(self.number(path))
        places = 1 if size % 1 and (size < 10 or 99 < size < 101) else 0
        self.require(size >= 0.05, not 99.95 <= size < 100)
        return self.rounded(path, places).lstrip("-") + "%"

    def change(self, before: Node, after: Node, column: Column | None) -> str:
        """How large a change is: in percent where that means something, else in points; or nothing."""
        own = self.study.profile[column] if column else None
        if column and own and own.unit == "%":
            return self.gap(call("diff", after, before), column)
        is_scale = (
            column and own and (own.is_relative or own.aggregation is Aggregation.RUNNING or column.numbers[0] < 0)
        )
        is_few = (not column or isinstance(self.study.term(column), Count)) and self.number(before) < 10
        return "" if is_scale or is_few or self.number(before) <= 0 else self.percent(call("pct_change", before, after))

    def share(self, part: Node, whole: Node) -> str:
        """As in "30 of the 120 employees (25%)"."""
        counts = f"{self.count(part)} of the {self.count(whole)} {self.study.nouns}"
        return f"{counts} ({self.percent(call('share', part, whole))})"

    def key(self, path: Node, column: Column) -> tuple[str, str]:
        """A group's key, as paths write it and as the sentence does."""
        return (literal := self.literal(path)), self.named(literal, column)

    def named(self, literal: str, column: Column) -> str:
        term = self.study.term(column)
        if column.parents:
            return term.show(literal)
        if name := self.study.say.name(column.name, literal):
            return name
        if isinstance(term, Time):
            return term.reference(term.show(literal))
        if column.kind is Kind.NUMBER:
            return f"{(term.role is Role.IDENTIFIER and term.meaning.noun) or term.label} {term.show(literal)}"
        return figures.quoted_if_word(term.show(literal))

    def when(self, literal: str, clock: Column) -> str:
        term = self.study.term(clock)
        return f"{term.preposition if isinstance(term, Time) else 'in'} {self.named(literal, clock)}"

    def setting(self, rows: Node) -> str:
        """The words that open a sentence about a panel's snapshot: "in 2005, "."""
        study = self.study
        if rows == ALL_ROWS or not study.clock or not study.entity:
            return ""
        is_partial = len(study.run(rows)) < len(study.entity.texts)
        return (
            self.when(str(rows.args[2]), study.clock) + f", among the {study.nouns} listed for it" * is_partial + ", "
        )

    def finish(
        self, kind: str, text: str, strength: float, columns: Iterable[Column], gist: Iterable[Hashable]
    ) -> Finding:
        names = (str(claim.args[1]) for claim in self._claims if claim.module == "eq")
        sentence = english.sentence(self.study.setting + text, names, skips_gaps=self._skips_gaps)
        return Finding(kind, conjoin(*self._claims), sentence, round(strength, 4), tuple(columns), frozenset(gist))


def attempt(study: Study, finder: Callable[..., Finding], *arguments: object) -> list[Finding]:
    try:
        return [finder(Draft(study), *arguments)]
    except Untold:
        return []


def with_change(has_risen: bool, size: str) -> str:
    """As in ", up 12%"."""
    return f", {'up' if has_risen else 'down'} {size}" if size else ""
