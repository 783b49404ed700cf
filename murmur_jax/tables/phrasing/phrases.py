"""Noun phrases for the parts of a path: sets of rows, single rows and values."""

import functools
import re
from typing import NamedTuple

from murmur_jax import english
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.english import Predicate, figures
from murmur_jax.logic.executor import select_rows
from murmur_jax.logic.modules import MODULES
from murmur_jax.logic.syntax import ALL_ROWS, Node
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import ENTRY, TIMELINES, Form, Role, RowKind
from murmur_jax.tables.phrasing.labels import Label
from murmur_jax.tables.phrasing.terms import Age, Count, Rank, Superlative, Term
from murmur_jax.tables.phrasing.times import Time

_IN_THE_LIST = "in the list of "
_EVENT_TITLE = re.compile(
    r"^\d{4}(–\d+)? [^\d,:]+$|\b(season|championships?|cup|league|tournament|games|draft|election|olympics)$", re.I
)


class Ranking(NamedTuple):
    """A node of the `max`, `argmax` or `nth_` families."""

    rows: Node
    column: str
    descending: bool
    rank: int

    @classmethod
    def of(cls, node: Node | str) -> "Ranking | None":
        if isinstance(node, str) or node == ALL_ROWS or (descending := MODULES[node.module].descending) is None:
            return None
        return cls(rows_of(node), str(node.args[1]), descending, int(str(node.args[2])) if node.args[2:] else 1)


def rows_of(node: Node) -> Node:
    """A module's first argument, without the `filter_all` that changes nothing."""
    rows = node.args[0]
    assert isinstance(rows, Node)
    return rows_of(rows) if rows.module == "filter_all" else rows


class Phrases:
    """Words the parts of paths about one table."""

    def __init__(self, profile: Profile, *, with_title: bool) -> None:
        self.profile, self.table, self.noun, self.nouns = profile, profile.table, profile.noun, profile.nouns
        self.is_timeline = profile.is_timeline
        self._topic = _topic(self.table.title) if with_title and self.table.title else ""
        self._term = functools.cache(lambda column: term_for(column, profile))

    def term(self, name: Node | str) -> Term:
        return self._term(self.table.column(str(name)))

    def take_topic(self) -> str:
        """The phrase that ties rows to the title, for the first noun that asks."""
        topic, self._topic = self._topic, ""
        return topic

    @property
    def has_topic(self) -> bool:
        return bool(self._topic)

    def condition(self, node: Node) -> Predicate:
        """What a filter, a quantifier or a ranking says of a row."""
        if ranking := Ranking.of(node):
            return self.superlative(ranking).predicate
        module, term = MODULES[node.module], self.term(node.args[1])
        if not (test := module.test):
            return Predicate.of(module.form.replace("{}", term.noun))
        operand = node.args[2]
        if isinstance(operand, Node):
            return Term.condition(term, test, self.value(operand))
        return term.condition(test, figures.name(operand) if test == "contains" else term.show(operand))

    def superlative(self, ranking: Ranking) -> Superlative:
        return self.term(ranking.column).superlative(ranking.descending, ranking.rank)

    def rows(self, node: Node, count: int | None = None, *, one: bool = False) -> str:
        """Without its article: "12 games against Leeds"."""
        conditions: list[str] = []
        among = ""
        while node != ALL_ROWS and not among:
            conditions.insert(0, self.condition(node).modifier(not (one or count == 1)))
            is_ranking, node = Ranking.of(node), rows_of(node)
            # A rank holds within its own rows, so it cannot be joined to other conditions with "and".
            if node != ALL_ROWS and (is_ranking or Ranking.of(node)):
                among = f"among the {self.rows(node)}"
        noun = self.noun if one or count == 1 else self.nouns
        size = "" if count is None else english.cardinal(count)
        topic = self.take_topic()
        if (
            not conditions
            and topic.startswith(_IN_THE_LIST)
            and noun in (words := topic.lower().split()[4:])
            and words[0] != "the"
        ):
            return english.phrase(size, "listed", topic.removeprefix(_IN_THE_LIST))  # Not "ships in the list of ships".
        return english.phrase(size, noun, " and ".join(conditions), among, topic)

    def name(self, column: Node | str, literal: str) -> str | None:
        """What a row is called, when this column's value is its name: "Kenya", "week 3", "customer 1502"."""
        term = self.term(column)
        shown = term.show(literal)
        if term.column is not self.profile.key:
            return None
        if term.role is Role.IDENTIFIER:
            return f"{self.noun if self.noun != ENTRY else term.label} {shown}"
        if isinstance(term, Time):
            return term.reference(shown) if term.meaning.noun == self.noun or self.is_timeline else None
        if self.profile.is_event:
            return None
        return f"“{shown}”" if self.profile.meaning.row_kind is RowKind.WORK else english.with_the(shown)

    def row(self, node: Node) -> str:
        """The rows that a `hop` reads."""
        is_by_value = node.module == "filter_eq" and rows_of(node) == ALL_ROWS and isinstance(node.args[2], str)
        if is_by_value and (name := self.name(node.args[1], str(node.args[2]))):
            return name
        return f"the {self.rows(node, one=len(select_rows(node, self.table)) < 2)}"

    def value(self, node: Node | str) -> str:
        """Any value, by how it is computed."""
        if isinstance(node, str):
            return figures.name(node)
        if node.module == "diff":
            return f"{self.value(node.args[0])} minus {self.value(node.args[1])}"
        if node.module == "count":
            return f"the number of {self.rows(rows_of(node))}"
        term = self.term(node.args[1])
        if node.module == "hop":
            return f"the {term.noun} for {self.row(rows_of(node))}"
        ranking = Ranking.of(node)
        subject = term.extreme(ranking.descending, ranking.rank) if ranking else term.aggregate(node.module)
        return f"{subject} among the {self.rows(rows_of(node))}"

    def term_of(self, node: Node | str) -> Term | None:
        """The term of the column whose unit a value has."""
        if isinstance(node, str) or node.module == "count":
            return None
        return self.term_of(node.args[0]) if node.module == "diff" else self.term(node.args[1])

    def says(self, subject: str, predicate: Predicate, plural: bool = False) -> str:
        """A clause, in which a bare header becomes the subject: "the team was Honda in most of the years"."""
        if not predicate.clause:
            return f"{subject} {predicate.finite(plural)}"
        setting = self.preposition if self.is_timeline else "in" if self.profile.is_event else "for"
        return f"{predicate.clause} {setting} {subject}"

    @property
    def preposition(self) -> str:
        key = self.profile.key
        return "on" if key and self.profile[key].calendar in ("date", "day") else "in"


def term_for(column: Column, profile: Profile) -> Term:
    role, own = profile.roles.get(column, Role.TIME), profile[column]
    if (role in TIMELINES and column.kind is not Kind.TEXT) or column.period:
        return Time(column, profile)
    if column.kind is Kind.TEXT or role in (Role.IDENTIFIER, Role.CATEGORY, Role.NAME):
        return Label(column, profile)
    if role is Role.RANK:
        return Rank(column, profile)
    if own.form is Form.COUNT and not own.unit:
        return Count(column, profile)
    return (Age if own.degree == "oldest" else Term)(column, profile)


def dated_event(title: str) -> str | None:
    """The title, if it can follow "in the": "1953 Argentine Grand Prix"."""
    topic = _topic(title)
    return (
        topic.removeprefix("listed for the ")
        if re.match(
            r"listed for the \d{4}\D.* (?i:season|prix|cup|open|draft|championships?|games|league|tournament)$", topic
        )
        else None
    )


def _topic(title: str) -> str:
    """Says "listed", because a table may hold only part of what its title names."""
    title = re.sub(r"\b(\d{4}) - (\d{2,4})\b", r"\1–\2", figures.name(title).rstrip(".:"))
    if re.match(r"list of ", title, re.I):
        return _IN_THE_LIST + title[len("list of ") :]
    if _EVENT_TITLE.search(title) and not re.search(r"^\d{4} in |^the ", title, re.I):
        return f"listed for {title}" if re.search(r"^\D+ (at|for|in) the ", title) else f"listed for the {title}"
    return f"listed under “{title}”"
