"""Exact wording: the sentence for a path, built by rule from its tree.

A path is a conjunction of facts. The first fact sets the sentence's form, and takes in the others that
give its figures. Any fact left over becomes a clause of its own, so nothing in the path goes unsaid.
"""

import dataclasses
from typing import NamedTuple

import inflection

from murmur_jax.data.cells import Kind
from murmur_jax.data.table import Table
from murmur_jax.errors import PathError
from murmur_jax.logic.claims import has_gaps
from murmur_jax.logic.executor import execute, module_of, select_rows
from murmur_jax.logic.syntax import ALL_ROWS, Node, call, conjuncts
from murmur_jax.logic.values import Type
from murmur_jax.wording import english, figures
from murmur_jax.wording.english import Predicate
from murmur_jax.wording.phrases import Phrases, Ranking, rows_of
from murmur_jax.wording.terms import Count, Rank, Term, Time

_RELATIONS = {
    "eq": "the same as",
    "round_eq": "about the same as",
    "not_eq": "different from",
    "greater": "greater than",
    "less": "less than",
}


class Stated(NamedTuple):
    """The literal that a fact gives for a value."""

    literal: str
    is_rounded: bool


class Clause(NamedTuple):
    text: str
    starts_with_name: bool = False  # A name keeps its own capitals.


def word_path(path: Node, table: Table, *, with_title: bool = False) -> str:
    """The sentence that says what the path says. It does not check that the path is true."""
    if path == ALL_ROWS or module_of(path).output is not Type.BOOL:
        raise PathError("only a claim can be worded; this path gives rows or a value")
    execute(path, table)  # Rejects a path that does not fit the table.
    writer = _Writer(Phrases(table, with_title=with_title), conjuncts(path))
    clauses = []
    while writer.facts:
        clauses.append(writer.clause())
    text = "; ".join(clause.text for clause in clauses) + _caveat(path, writer.say)
    if topic := writer.say.take_topic():
        text = f"among the {writer.say.nouns} {topic}, {text}"
    if topic or not clauses[0].starts_with_name:
        text = text[0].upper() + text[1:]
    return figures.printable(text if text.endswith(".") else text + ".")


def _caveat(path: Node, say: Phrases) -> str:
    """Says so when rows were passed over for having no value, where that could change the answer."""
    counted = {node.args[0] for node in path.walk() if node.module in ("count", "only")}
    is_majority = any(node.module.startswith("most_") for node in path.walk())
    labels: dict[str, None] = {}
    for node in path.walk():
        skips = (
            Ranking.of(node)
            or node.module in ("sum", "avg")
            or (node in counted and not is_majority and node != ALL_ROWS)
        )
        if skips and has_gaps(select_rows(rows_of(node), say.table), (term := say.term(node.args[1])).column):
            labels[term.noun.removeprefix("number of ")] = None
    return f", leaving out {say.nouns} with no data on {' or '.join(labels)}" if labels else ""


@dataclasses.dataclass
class _Writer:
    say: Phrases
    facts: list[Node]  # Those not yet worded.

    def clause(self) -> Clause:
        # A fact that names a row leads, whatever its place.
        fact = next((fact for fact in self.facts if _ranked_row(fact)), self.facts[0])
        self.facts.remove(fact)
        subject = fact.args[0]
        if fact.module.startswith(("all_", "most_")):
            return self._majority(fact)
        if fact.module == "only":
            return self._unique(rows_of(fact))
        if not isinstance(subject, Node) or fact.module not in ("eq", "round_eq") or isinstance(fact.args[1], Node):
            return self._comparison(fact) or self._relation(fact)
        stated = Stated(fact.args[1], fact.module == "round_eq")
        if subject.module == "count":
            return self._count(subject, stated) or self._relation(fact)
        if subject.module == "diff":
            return self._difference(subject, stated) or self._relation(fact)
        return self._lookup(subject, stated) if subject.module == "hop" else self._figure(subject, stated)

    # Taking in the facts that give figures

    def _take(self, value: Node) -> Stated | None:
        for fact in self.facts:
            if fact.module in ("eq", "round_eq") and fact.args[0] == value and isinstance(fact.args[1], str):
                self.facts.remove(fact)
                return Stated(fact.args[1], fact.module == "round_eq")
        return None

    def _take_size(self, rows: Node) -> int | None:
        fact = next(
            (
                f
                for f in self.facts
                if f[:1] == ("eq",) and f.args[0] == call("count", rows) and str(f.args[1]).isdecimal()
            ),
            None,
        )
        if fact:
            self.facts.remove(fact)
        return int(str(fact.args[1])) if fact else None

    def _take_lookups(self, rows: Node) -> list[tuple[Term, Stated]]:
        hops = [
            f.args[0]
            for f in self.facts
            if isinstance(f.args[0], Node) and f.args[0][:1] == ("hop",) and f.args[0].args[0] == rows
        ]
        return [(self.say.term(hop.args[1]), stated) for hop in hops if (stated := self._take(hop))]

    def _aside(self, value: Node, term: Term) -> str:
        """A figure in brackets, when the path gives it."""
        stated = self._take(value)
        return f" ({_shown(term, stated, as_reference=True)})" if stated else ""

    def _scope(self, rows: Node) -> str:
        """The opening that limits a claim to some of the rows."""
        return f"among the {self.say.rows(rows)}, " if rows != ALL_ROWS or self.say.has_topic else ""

    # One method for each form of sentence

    def _count(self, count: Node, stated: Stated) -> Clause | None:
        if stated.is_rounded or not stated.literal.isdecimal():
            return None
        say, part, number = self.say, rows_of(count), int(stated.literal)
        if part == ALL_ROWS:
            return Clause(
                f"there {'is' if number == 1 else 'are'} {say.rows(part, number)}"
                if say.has_topic
                else f"the table lists {say.rows(part, number)}"
            )
        if (ranking := Ranking.of(part)) and number > 1:
            return self._tie(part, ranking, number)
        whole, predicate = rows_of(part), say.condition(part)
        size = self._take_size(whole)
        if whole != ALL_ROWS or say.has_topic or number == 0 or number > 99:
            opening, some = f"of the {say.rows(whole, size)}, ", english.cardinal(number) if number else "none"
            if say.is_timeline and predicate.clause:
                return Clause(f"{say.preposition} {some} {opening}{predicate.clause}")
            return Clause(f"{opening}{some} {predicate.finite(plural=number != 1)}")
        rows = f"of the {say.rows(whole, size)}" if size else say.rows(whole, one=number == 1)
        return Clause(say.says(f"{english.opening_cardinal(number)} {rows}", predicate, plural=number != 1))

    def _majority(self, fact: Node) -> Clause:
        say, group = self.say, rows_of(fact)
        quantifier, _, test = fact.module.partition("_")
        predicate = say.condition(fact)
        if quantifier == "all":
            size = self._take_size(group)
            if predicate.rest.startswith("no "):
                return Clause(f"none of the {say.rows(group, size)} {predicate.verb} any {predicate.rest[3:]}")
            subject = (
                f"both {say.rows(group)}"
                if size == 2
                else f"all {say.rows(group, size)}"
                if size and size > 1
                else f"all the {say.rows(group)}"
            )
            return Clause(say.says(subject, predicate, plural=True))
        passing = self._take_size(Node(f"filter_{test}", fact.args))
        size = self._take_size(group) if passing else None
        tally = f" ({passing:,} of {size:,})" if size else f" ({passing:,})" if passing else ""
        return Clause(say.says(f"most of the {say.rows(group)}{tally}", predicate, plural=True))

    def _unique(self, sole: Node) -> Clause:
        say = self.say
        if sole == ALL_ROWS:
            return Clause(f"the table lists only one {say.rows(sole, one=True)}")
        group, predicate = rows_of(sole), say.condition(sole)
        lookups = self._take_lookups(sole)
        if not lookups:
            scope = self._scope(group)
            return Clause(scope + say.says("only one" if scope else f"only one {say.noun}", predicate))
        scope = self._scope(group)
        return self._identify(scope, f"the only {'one' if scope else say.noun} {predicate.modifier()}", None, lookups)

    def _lookup(self, hop: Node, stated: Stated) -> Clause:
        say, rows = self.say, rows_of(hop)
        lookups = [(say.term(hop.args[1]), stated), *self._take_lookups(rows)]
        if ranking := Ranking.of(rows):
            return self._leader(rows, ranking, lookups)
        subject, others = self._split_name(lookups)
        if not others or (subject and rows != ALL_ROWS):
            return self._identify("", say.row(rows), None, lookups)
        subject = subject or say.row(rows)
        is_plural = len(select_rows(rows, say.table)) > 1 and subject.startswith(f"the {say.nouns}")
        return Clause(f"{subject} {_all_of(others).finite(is_plural)}", not subject.startswith("the "))

    def _leader(self, top: Node, ranking: Ranking, lookups: list[tuple[Term, Stated]]) -> Clause:
        say, term, scope = self.say, self.say.term(ranking.column), self._scope(ranking.rows)
        (predicate, adjective), noun = say.degree(ranking), "one" if scope else say.noun
        aside = self._aside(_ranked_value(top), term)
        if isinstance(term, Rank) and not ranking.descending and aside == f" ({inflection.ordinalize(ranking.rank)})":
            predicate, aside = (
                term.condition("eq", str(ranking.rank)),
                "",
            )  # "Ranked first", not "had the best rank (1st)".
        described = f"the {adjective} {noun}" if adjective else f"the {noun} {predicate.modifier()}"
        return self._identify(scope, described + aside, Predicate(predicate.verb, predicate.rest + aside), lookups)

    def _split_name(self, lookups: list[tuple[Term, Stated]]) -> tuple[str | None, list[tuple[Term, Stated]]]:
        for lookup in lookups:
            if name := self.say.name(lookup[0].column.name, lookup[1].literal):
                return name, [other for other in lookups if other is not lookup]
        return None, lookups

    def _identify(
        self, scope: str, described: str, predicate: Predicate | None, lookups: list[tuple[Term, Stated]]
    ) -> Clause:
        """Says which row fits a description: by name if one is given, and else by what it holds."""
        name, others = self._split_name(lookups)
        if not name:
            return Clause(scope + self.say.says(described, _all_of(others)))
        rest = f", and {_all_of(others).finite()}" if others else ""
        if self.say.is_timeline:
            return Clause(f"{scope}{described} was {name}{rest}")
        claim = predicate.finite() if predicate else f"was {described}"
        return Clause(f"{scope}{name} {claim}{rest}", not scope and self._is_proper(name))

    def _is_proper(self, name: str) -> bool:
        key = self.say.table.profile.key
        return bool(key and key.level(name) is not None)

    def _tie(self, top: Node, ranking: Ranking, size: int) -> Clause:
        say, term = self.say, self.say.term(ranking.column)
        members = [
            f
            for f in self.facts
            if f.module == "only" and rows_of(f).module == "filter_eq" and rows_of(rows_of(f)) == top
        ]
        members = members if len(members) == size and len({rows_of(m).args[1] for m in members}) == 1 else []
        self.facts = [fact for fact in self.facts if fact not in members]
        names = [say.row(Node("filter_eq", (ALL_ROWS, *rows_of(member).args[1:]))) for member in members]
        scope, predicate = self._scope(ranking.rows), say.degree(ranking).predicate
        subject = (
            english.join(names) or f"{(english.cardinal if scope else english.opening_cardinal)(size)} {say.nouns}"
        )
        place = predicate.rest if predicate.rest.startswith("the ") else term.extreme(ranking.descending, ranking.rank)
        verb = "tied for" if predicate.verb in ("had", "be") or place != predicate.rest else f"jointly {predicate.verb}"
        is_name = bool(names) and not scope and self._is_proper(names[0])
        return Clause(f"{scope}{subject} {verb} {place}{self._aside(_ranked_value(top), term)}", is_name)

    def _figure(self, value: Node, stated: Stated) -> Clause:
        say, term, rows = self.say, self.say.term(value.args[1]), rows_of(value)
        shown = _shown(term, stated, as_reference=True)
        if ranking := Ranking.of(value):
            return Clause(
                f"{self._scope(rows)}{term.extreme(ranking.descending, ranking.rank)} {say.was(value)} {shown}"
            )
        group = say.rows(rows, self._take_size(rows))
        if isinstance(term, Count) and not say.is_timeline:
            total = (
                f"an average of {term.amount(shown)}" if value.module == "avg" else f"{term.amount(shown)} between them"
            )
            return Clause(f"the {group} {term.verb} {total}")
        return Clause(f"across the {group}, {term.aggregate(value.module)} {say.was(value)} {shown}")

    def _sides(self, node: Node) -> tuple[Term, Node, Node] | None:
        """The two cells of one column that a node compares, if that is what it does."""
        left, right = node.args
        if (
            isinstance(left, Node)
            and isinstance(right, Node)
            and left.module == right.module == "hop"
            and left.args[1] == right.args[1]
        ):
            return self.say.term(left.args[1]), left, right
        return None

    def _comparison(self, fact: Node) -> Clause | None:
        if not (sides := self._sides(fact)) or fact.module not in ("greater", "less", "eq"):
            return None
        term, left, right = sides
        if fact.module != "eq":
            return self._contrast(term, left, right, fact.module == "greater", "")
        scope, names = self._scope(ALL_ROWS), [self.say.row(rows_of(side)) for side in (left, right)]
        stated = self._take(left)
        if stated:
            self.facts = [
                f for f in self.facts if f != call("round_eq" if stated.is_rounded else "eq", right, stated.literal)
            ]
        condition = term.condition("eq", _shown(term, stated)) if stated else Predicate("had", f"the same {term.noun}")
        claim = f"were both {condition.rest}" if condition.verb == "be" else f"both {condition.finite()}"
        return Clause(f"{scope}{english.join(names)} {claim}", not scope and self._is_proper(names[0]))

    def _difference(self, diff: Node, stated: Stated) -> Clause | None:
        sides = self._sides(diff)
        if not sides or sides[0].column.kind not in (Kind.NUMBER, Kind.DURATION) or not stated.literal.strip("-0.:"):
            return None
        term, left, right = sides
        gap = "about " * stated.is_rounded + figures.figure(stated.literal.removeprefix("-"), term.column)
        gap = gap.replace("%", " percentage point" + "s" * (gap != "1%"))
        return self._contrast(term, left, right, not stated.literal.startswith("-"), gap)

    def _contrast(self, term: Term, left: Node, right: Node, greater: bool, gap: str) -> Clause:
        say, scope = self.say, self._scope(ALL_ROWS)
        first, second = (say.row(rows_of(side)) for side in (left, right))
        asides = [self._aside(side, term) for side in (left, right)]
        if say.is_timeline and not isinstance(term, Time) and not first.startswith("the "):
            when = say.preposition
            higher = " ".join(filter(None, [gap, term.comparative_adjective(greater)]))
            contrast = f"{when} {first}{asides[0]} than {when} {second}{asides[1]}"
            return Clause(f"{scope}the {term.noun} {term.was} {higher} {contrast}")
        claim = term.comparative(greater, gap).finite()
        return Clause(
            f"{scope}{first} {claim}{asides[0]} than {second}{asides[1]}", not scope and self._is_proper(first)
        )

    def _relation(self, fact: Node) -> Clause:
        """Any comparison of two values, spelled out."""
        left, right = fact.args
        relation = _RELATIONS[fact.module]
        if isinstance(right, str):
            relation = {"eq": "", "round_eq": "about", "not_eq": "not"}.get(fact.module, relation)
        column = self.say.source_column(left)
        is_plain = not column or (isinstance(left, Node) and left.module == "diff")
        other = (
            self.say.value(right)
            if isinstance(right, Node) or is_plain or not column
            else self.say.term(column.name).show(right)
        )
        return Clause(
            " ".join(filter(None, [self.say.value(left), self.say.was(left), relation, other])), isinstance(left, str)
        )


def _ranked_row(fact: Node) -> bool:
    subject = fact.args[0]
    return (
        fact.module == "eq"
        and isinstance(subject, Node)
        and subject.module == "hop"
        and bool(Ranking.of(subject.args[0]))
    )


def _ranked_value(top: Node) -> Node:
    return Node(top.module.replace("arg", ""), top.args)


def _shown(term: Term, stated: Stated, *, as_reference: bool = False) -> str:
    shown = term.show(stated.literal)
    if as_reference and isinstance(term, Time) and term.key not in ("pick", "overall", "round", "draw"):
        shown = term.reference(shown)
    return "about " * stated.is_rounded + shown


def _all_of(lookups: list[tuple[Term, Stated]]) -> Predicate:
    """Several things said of one row. "Was for Japan" and "was in 2005" share their verb."""
    first, *others = (term.condition("eq", _shown(term, stated)) for term, stated in lookups)
    if not others:
        return first
    if all(predicate.verb == "be" for predicate in (first, *others)):
        return Predicate("be", " ".join(predicate.rest for predicate in (first, *others)))
    return Predicate(first.verb, english.join([first.rest, *(predicate.finite() for predicate in others)]))
