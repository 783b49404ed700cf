"""The forms that a clause takes, one for each genre of fact."""

import dataclasses
import re

from murmur_jax import english
from murmur_jax.data.cells import Kind
from murmur_jax.english import Predicate, figures
from murmur_jax.logic.executor import select_rows, selection_of
from murmur_jax.logic.modules import MODULES, Genre
from murmur_jax.logic.syntax import ALL_ROWS, Node, ranked_value
from murmur_jax.meaning.value import ENTRY, Role
from murmur_jax.tables.phrasing.facts import Facts, Stated, as_figure
from murmur_jax.tables.phrasing.phrases import Phrases, Ranking, rows_of
from murmur_jax.tables.phrasing.terms import Count, Rank, Term
from murmur_jax.tables.phrasing.times import Time

Cells = list[tuple[str, Stated]]  # Columns, and what one row holds in them.

_AGAINST_LITERAL = {"eq": "", "round_eq": "about", "not_eq": "not"}


@dataclasses.dataclass
class ClauseWriter:
    say: Phrases
    facts: Facts

    def next_clause(self) -> str:
        fact = self.facts.take_main()
        if (module := MODULES[fact.module]).genre is Genre.MAJORITY:
            return self._universal(fact) if module.form == "all" else self._majority(fact)
        if module.genre is Genre.UNIQUE:
            return self._unique(rows_of(fact))
        if not (figure := as_figure(fact)):
            return self._comparison(fact) or self._relation(fact)
        forms = {Genre.COUNT: self._count, Genre.COMPARATIVE: self._difference, Genre.LOOKUP: self._lookup}
        return forms.get(MODULES[figure[0].module].genre or Genre.AGGREGATION, self._aggregate)(
            *figure
        ) or self._relation(fact)

    # Counts and quantifiers

    def _count(self, count: Node, stated: Stated) -> str | None:
        if stated.is_rounded or not stated.literal.isdecimal():
            return None
        say, part, number = self.say, rows_of(count), int(stated.literal)
        if part == ALL_ROWS:
            # Where little of a table is understood, its things may not come one to a row.
            unused = list(say.profile.roles.values()).count(Role.UNUSED)
            if say.noun == ENTRY or 2 * unused > len(say.table.columns):
                say.take_topic()
                return f"the table has {english.cardinal(number)} {'row' if number == 1 else 'rows'} of data"
            opening = "the table lists" if not say.has_topic else "there is" if number == 1 else "there are"
            return f"{opening} {say.rows(part, number)}"
        if (ranking := Ranking.of(part)) and number > 1:
            return self._tie(part, ranking, number)
        whole, predicate = rows_of(part), say.condition(part)
        size = self.facts.take_size(whole)
        if whole == ALL_ROWS and not say.has_topic and 0 < number < len(english.CARDINALS) and not predicate.clause:
            rows = f"of the {say.rows(whole, size)}" if size else say.rows(whole, one=number == 1)
            return say.says(f"{english.CARDINALS[number]} {rows}", predicate, plural=number != 1)
        among, some = f"of the {say.rows(whole, size)}", english.cardinal(number) if number else "none"
        if predicate.clause:
            return say.says(f"{some} {among}", predicate)
        return f"{among}, {some} {predicate.finite(plural=number != 1)}"

    def _universal(self, fact: Node) -> str:
        say, group, predicate = self.say, rows_of(fact), self.say.condition(fact)
        size = self.facts.take_size(group)
        if predicate.rest.startswith("no "):
            if say.is_timeline:
                return f"there were {predicate.rest} {say.preposition} any of the {say.rows(group, size)}"
            return f"none of the {say.rows(group, size)} {predicate.verb} any {predicate.rest.removeprefix('no ')}"
        if size == 2:
            return say.says(f"both {say.rows(group)}", predicate, plural=True)
        return say.says(f"all {'' if size else 'the '}{say.rows(group, size)}", predicate, plural=size != 1)

    def _majority(self, fact: Node) -> str:
        say, group = self.say, rows_of(fact)
        passing = self.facts.take_size(selection_of(fact))
        size = self.facts.take_size(group) if passing else None
        tally = f" ({passing:,} of {size:,})" if size else f" ({passing:,})" if passing else ""
        return say.says(f"most of the {say.rows(group)}{tally}", say.condition(fact), plural=True)

    def _unique(self, sole: Node) -> str:
        say = self.say
        if sole == ALL_ROWS:
            return f"the table lists only one {say.rows(sole, one=True)}"
        scope, predicate = self._scope(rows_of(sole)), say.condition(sole)
        if cells := self.facts.take_cells(sole):
            return scope + self._identify(f"the only {'one' if scope else say.noun} {predicate.modifier()}", cells)
        return scope + say.says("only one" if scope else f"only one {say.noun}", predicate)

    # Single rows

    def _lookup(self, hop: Node, stated: Stated) -> str:
        say, rows = self.say, rows_of(hop)
        cells = [(str(hop.args[1]), stated), *self.facts.take_cells(rows)]
        if ranking := Ranking.of(rows):
            return self._leader(rows, ranking, cells)
        name, others = self._split_name(cells)
        if name and (rows != ALL_ROWS or not others):
            return self._identify(say.row(rows), cells)
        return say.says(name or say.row(rows), self._holding(others), plural=len(select_rows(rows, say.table)) > 1)

    def _leader(self, top: Node, ranking: Ranking, cells: Cells) -> str:
        say, term, scope = self.say, self.say.term(ranking.column), self._scope(ranking.rows)
        (predicate, adjective), noun = say.superlative(ranking), "one" if scope else say.noun
        figure = self._figure(ranked_value(top), term)
        if isinstance(term, Rank) and term.verb and not ranking.descending and figure == term.show(str(ranking.rank)):
            predicate, figure = term.condition("eq", str(ranking.rank)), ""  # "Ranked first", not "had the best rank".
        aside = figure and f" ({figure})"
        # Where rows have no noun worth saying, the figure is the subject: "the highest price (707) was in 2007".
        where = self._holding(cells)
        is_unnamed = say.is_timeline or (say.noun == ENTRY and not self._split_name(cells)[0])
        is_setting = all(re.match(r"was (in|on|at|for) ", self._holding([cell]).finite()) for cell in cells)
        if is_unnamed and aside and is_setting and not isinstance(term, Time):
            return f"{scope}{term.extreme(ranking.descending, ranking.rank)}{aside} {term.was} {where.rest}"
        described = f"the {adjective} {noun}" if adjective else f"the {noun} {predicate.modifier()}"
        return scope + self._identify(described + aside, cells, predicate, figure)

    def _tie(self, top: Node, ranking: Ranking, size: int) -> str:
        say, term, scope = self.say, self.say.term(ranking.column), self._scope(ranking.rows)
        members = self.facts.take_members(top, size)
        names = [name for member in members if (name := say.name(*member))]
        if members and not names:  # "The games on 2 May and 9 May".
            by = say.term(members[0][0])
            which = by.condition("eq", english.join([by.show(literal) for _, literal in members])).modifier()
            names = [f"the {'ones' if scope else say.nouns} {which}"]
        names = names or [english.cardinal(size) if scope else f"{english.opening_cardinal(size)} {say.nouns}"]
        return scope + english.tie(names, say.superlative(ranking).predicate, self._figure(ranked_value(top), term))

    def _identify(self, described: str, cells: Cells, claim: Predicate | None = None, figure: str = "") -> str:
        """Says which row fits a description: by name if the cells give one, and else by what it holds."""
        name, others = self._split_name(cells)
        if not name:
            return self.say.says(described, self._holding(others))
        rest = f", and {self._holding(others).finite()}" if others else ""
        if self.say.is_timeline:
            return f"{described} was {name}{rest}"
        return english.leads(name, claim or Predicate("be", described), figure) + rest

    def _split_name(self, cells: Cells) -> tuple[str | None, Cells]:
        for cell in cells:
            if name := self.say.name(cell[0], cell[1].literal):
                return name, [other for other in cells if other is not cell]
        return None, cells

    def _holding(self, cells: Cells) -> Predicate:
        """Several things said of one row. "Was for Japan" and "was in 2005" share their verb."""
        terms = [(self.say.term(column), stated) for column, stated in cells]
        first, *others = (term.condition("eq", stated.hedge + term.show(stated.literal)) for term, stated in terms)
        if not others:
            return first
        if all(predicate.verb == "be" for predicate in (first, *others)):
            return Predicate("be", " ".join(predicate.rest for predicate in (first, *others)))
        return Predicate(first.verb, english.join([first.rest, *(predicate.finite() for predicate in others)]))

    # Figures

    def _aggregate(self, value: Node, stated: Stated) -> str:
        say, term, rows = self.say, self.say.term(value.args[1]), rows_of(value)
        shown = _standing_alone(term, stated)
        if ranking := Ranking.of(value):
            return f"{self._scope(rows)}{term.extreme(ranking.descending, ranking.rank)} {term.was} {shown}"
        group = say.rows(rows, self.facts.take_size(rows))
        if not isinstance(term, Count) or say.is_timeline or value.module not in ("sum", "avg"):
            return f"across the {group}, {term.aggregate(value.module)} {term.was} {shown}"
        if value.module == "avg":
            return f"the {group} {term.verb} an average of {term.amount(shown)}"
        return f"the {group} {term.verb} {term.amount(shown)} in all"

    # Two rows

    def _sides(self, node: Node) -> tuple[Term, Node, Node] | None:
        """The two cells of one column that a node compares, if that is what it does."""
        match node.args:
            case (Node("hop", (_, column)) as left, Node("hop", (_, other)) as right) if column == other:
                return self.say.term(column), left, right
        return None

    def _comparison(self, fact: Node) -> str | None:
        if not (sides := self._sides(fact)) or fact.module not in ("greater", "less", "eq"):
            return None
        if fact.module != "eq":
            return self._contrast(*sides, greater=fact.module == "greater")
        term, left, right = sides
        scope, names = self._scope(ALL_ROWS), [self.say.row(rows_of(side)) for side in (left, right)]
        if not (stated := self.facts.take_figure(left)):
            return f"{scope}{english.join(names)} had the same {term.noun}"
        self.facts.take_figure(right, equal_to=stated)
        shared = self._holding([(term.column.name, stated)])
        claim = f"were both {shared.rest}" if shared.verb == "be" else f"both {shared.finite()}"
        return f"{scope}{english.join(names)} {claim}"

    def _difference(self, diff: Node, stated: Stated) -> str | None:
        sides = self._sides(diff)
        if not sides or sides[0].column.kind not in (Kind.NUMBER, Kind.DURATION) or not stated.literal.strip("-0.:"):
            return None
        own = sides[0].meaning
        gap = stated.hedge + figures.in_points(
            figures.figure(stated.literal.lstrip("-"), sides[0].column, own.unit, own.scale)
        )
        return self._contrast(*sides, greater=not stated.literal.startswith("-"), gap=gap)

    def _contrast(self, term: Term, left: Node, right: Node, *, greater: bool, gap: str = "") -> str:
        say, scope = self.say, self._scope(ALL_ROWS)
        first, second = (say.row(rows_of(side)) for side in (left, right))
        first_figure, second_figure = (
            (figure := self._figure(side, term)) and f" ({figure})" for side in (left, right)
        )
        if not say.is_timeline or isinstance(term, Time) or first.startswith("the "):
            return (
                f"{scope}{first} {term.comparative(greater, gap).finite()}{first_figure} than {second}{second_figure}"
            )
        higher, when = english.phrase(gap, term.degrees.comparative(greater)), say.preposition
        contrast = f"{when} {first}{first_figure} than {when} {second}{second_figure}"
        return f"{scope}the {term.noun} {term.was} {higher} {contrast}"

    def _relation(self, fact: Node) -> str:
        """Any comparison of any two values, spelled out."""
        (left, right), say = fact.args, self.say
        term = say.term_of(left)
        relation = MODULES[fact.module].form
        relation = _AGAINST_LITERAL.get(fact.module, relation) if isinstance(right, str) else relation
        if isinstance(right, Node) or not term:
            other = say.value(right)
        elif isinstance(left, Node) and left.module == "diff":
            other = f"{right} days" if term.column.period else right
        else:
            other = term.show(right)
        return english.phrase(say.value(left), term.was if term else "was", relation, other)

    # Shared pieces

    def _scope(self, rows: Node) -> str:
        """The opening that limits a claim to some of the rows, or ties it to the title."""
        return f"among the {self.say.rows(rows)}, " if rows != ALL_ROWS or self.say.has_topic else ""

    def _figure(self, value: Node, term: Term) -> str:
        """Empty unless the path gives it."""
        stated = self.facts.take_figure(value)
        return _standing_alone(term, stated) if stated else ""


def _standing_alone(term: Term, stated: Stated) -> str:
    shown = term.show(stated.literal)
    return stated.hedge + (term.reference(shown) if isinstance(term, Time) else shown)
