"""The phrases for one column: a row meets a condition on it, leads on it, or beats another."""

import re
from typing import NamedTuple

import inflection

from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.data.headers import is_participle, is_plural, parse_header, singular
from murmur_jax.data.roles import FIXTURES, PEOPLE, Role
from murmur_jax.data.table import Table
from murmur_jax.logic.parts import CREDIT_HEADERS
from murmur_jax.wording import english, figures, lexicon
from murmur_jax.wording.english import Predicate
from murmur_jax.wording.lexicon import look_up

_BOUNDS = {"eq": "", "greater": "more than ", "less": "less than ", "greater_eq": "at least ", "less_eq": "at most "}
_TIME_BOUNDS = {
    "eq": "{on} {}",
    "greater": "after {}",
    "less": "before {}",
    "greater_eq": "{on} or after {}",
    "less_eq": "{on} or before {}",
}
PLAIN_TIMES = ("date", "dates", "year", "season", "month", "quarter", "day", "period")


class Degree(NamedTuple):
    """A superlative, as a predicate ("had the most points") and before a noun, where it can ("earliest")."""

    predicate: Predicate
    adjective: str = ""


class Term:
    """Fits any column. The subclasses do better for the kinds that they know."""

    def __init__(self, column: Column, table: Table) -> None:
        header = parse_header(column.name)
        self.column, self.key, self.head = column, header.key, header.head
        self.role, self.row_noun = table.profile.roles[column], table.profile.noun
        self.is_descriptor = column in table.profile.descriptors
        self.has_opponent = any(re.match(r"oppo|rival|vs|versus", other.name, re.I) for other in table.columns)
        self.is_row_name = column is table.profile.key
        self.label = header.label
        # Among headers in lower case, a capital marks a name.
        if column.name.istitle() and any(other.name.isalpha() and other.name.islower() for other in table.columns):
            is_name = column.name.isalpha() and column.kind is Kind.NUMBER and not is_plural(header.head)
            self.label = column.name if is_name and not lexicon.QUANTITIES.fullmatch(self.key) else header.label
        if header.label.lower() == header.key and (renamed := look_up(lexicon.RENAMED, header.key)):
            is_fitting = header.key not in ("loss", "home", "away", "visitor") or self.role in (
                Role.CATEGORY,
                Role.NAME,
            )
            self.label = renamed if is_fitting else header.label

    @property
    def is_noun(self) -> bool:
        """Whether the label can follow "the" and be understood."""
        words = self.label.split()
        ends_badly = is_participle(words[-1]) or words[-1] in (
            "late",
            "by",
            "from",
            "to",
            "for",
            "against",
            "of",
            "in",
            "other",
        )
        is_phrase = words[0] in ("is", "has", "in", "to", "of", "on") or not re.search(r"[^\W\d_]{2}", self.label)
        is_graded = words[0] in ("highest", "lowest", "best", "worst") or re.match(r"(full|part)[- ]time$", self.label)
        return not (ends_badly or is_phrase or is_graded)

    @property
    def noun(self) -> str:
        """The label as a noun."""
        if self.column.kind is Kind.TEXT:
            return self.label if self.is_noun else f"“{self.label}” entry"
        is_acronym = self.label.split()[-1].isupper() and len(self.label.split()[-1]) > 1
        head = parse_header(self.label).head
        if self.is_noun and (is_acronym or self.column.kind is not Kind.NUMBER or lexicon.QUANTITIES.fullmatch(head)):
            return self.label
        return f"{self.label} figure" if self.is_noun or self.label[0].isdigit() else f"“{self.label}” figure"

    def show(self, literal: str) -> str:
        return figures.figure(literal, self.column, self.role)

    def condition(self, test: str, shown: str) -> Predicate:
        """A row passes a test against a value that `show` has worded."""
        if test == "not_eq":
            return Predicate("had", f"{self._some(self.noun)} other than {shown}")
        if test == "contains":
            return Predicate("listed", f"{shown} under “{self.label}”")
        return Predicate("had", f"{self._some(self.noun)} of {_BOUNDS[test]}{shown}", self._says(_BOUNDS[test] + shown))

    def _says(self, value: str) -> str:
        return f"the {self.noun} {self.was} {value}"

    @property
    def was(self) -> str:
        """The verb that agrees with `noun`."""
        return "were" if self.noun == self.label and is_plural(self.head) else "was"

    def superlative(self, descending: bool, rank: int) -> Degree:
        return Degree(Predicate("had", f"the {english.ranked(self._degrees[not descending], rank)} {self.noun}"))

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        """Followed by "than"."""
        adjective = self.comparative_adjective(greater)
        return Predicate(
            "had", f"{self._some(self.noun)} {gap} {adjective}" if gap else self._some(f"{adjective} {self.noun}")
        )

    def comparative_adjective(self, greater: bool) -> str:
        return self._degrees[3 - greater]

    def extreme(self, descending: bool, rank: int) -> str:
        """The value itself, as a subject: "the highest attendance"."""
        return f"the {english.ranked(self._degrees[not descending], rank)} {self.noun}"

    def aggregate(self, module: str) -> str:
        if module == "avg":
            return f"the {'mean' if 'average' in self.key else 'average'} {self.noun}"
        return f"the {'combined' if 'total' in self.key else 'total'} {self.noun}"

    def _some(self, phrase: str) -> str:
        is_bare = lexicon.MASS.fullmatch(self.head) or is_plural(self.head)
        return phrase if is_bare and self.noun == self.label else english.with_article(phrase)

    @property
    def _degrees(self) -> tuple[str, str, str, str]:
        return look_up(lexicon.DEGREES, self.head) or ("highest", "lowest", "higher", "lower")


class Count(Term):
    """A number of things: points, gold medals."""

    def __init__(self, column: Column, table: Table, counted: Predicate) -> None:
        super().__init__(column, table)
        is_timeline = self.row_noun in (*PLAIN_TIMES, "entry", "week")
        self.verb, self.label = counted.verb, counted.rest
        if is_timeline and counted.verb != "had":  # A year scores no goals.
            self.verb, self.label = (
                "had",
                counted.rest if counted.verb in ("won", "completed") else f"{counted.rest} {counted.verb}",
            )

    @property
    def noun(self) -> str:
        return f"number of {self.label}"

    def amount(self, shown: str, bound: str = "") -> str:
        if shown == "0" and not bound:
            return f"no {self.label}"
        return f"{bound}{english.spell_small(shown)} {self._things(shown)}"

    def _things(self, shown: str) -> str:
        return re.sub(r"\w+", lambda word: singular(word[0]), self.label) if shown == "1" else self.label

    def condition(self, test: str, shown: str) -> Predicate:
        if test not in _BOUNDS:
            return super().condition(test, shown)
        if (test, shown) == ("greater", "0") and self.column.decimals == 0:
            return Predicate(self.verb, f"some {self.label}")
        return Predicate(self.verb, self.amount(shown, _BOUNDS[test].replace("less", "fewer")))

    def superlative(self, descending: bool, rank: int) -> Degree:
        return Degree(
            Predicate(self.verb, f"the {english.ranked('most' if descending else 'fewest', rank)} {self.label}")
        )

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        return Predicate(
            self.verb, f"{english.spell_small(gap)} {'more' if greater else 'fewer'} {self._things(gap)}".strip()
        )

    def _some(self, phrase: str) -> str:
        return english.with_article(phrase)

    @property
    def _degrees(self) -> tuple[str, str, str, str]:
        return "highest", "lowest", "higher", "lower"


class Age(Term):
    def superlative(self, descending: bool, rank: int) -> Degree:
        adjective = english.ranked("oldest" if descending else "youngest", rank)
        return Degree(Predicate("be", f"the {adjective}"), adjective)

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        return super().comparative(greater, gap) if gap else Predicate("be", "older" if greater else "younger")


class Rank(Term):
    """The lowest number is the best, and "highest" could mean either."""

    @property
    def _verb(self) -> str | None:
        return look_up(lexicon.RANK_VERBS, self.key)

    def condition(self, test: str, shown: str) -> Predicate:
        verb, place = self._verb, re.fullmatch(r"(\d+)(?:st|nd|rd|th)?", shown)
        if place and test == "less_eq":
            top = f"in the top {english.cardinal(int(place[1]))}"
            return Predicate(verb, top) if verb else Predicate("had", f"{self._some(self.noun)} {top}")
        if place and test == "eq":
            nth = english.ordinal(int(place[1]))
            return (
                Predicate(verb, nth)
                if verb
                else Predicate("be", f"in {nth} position")
                if self.key == "position"
                else super().condition(test, shown)
            )
        if test in _BOUNDS and test != "eq":
            bound = {
                "less": "better than {}",
                "greater": "worse than {}",
                "less_eq": "of {} or better",
                "greater_eq": "of {} or worse",
            }
            return Predicate("had", f"{self._some(self.noun)} {bound[test].format(shown)}")
        return super().condition(test, shown)

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        verb = self._verb
        return (
            Predicate(verb, "lower" if greater else "higher") if verb and not gap else super().comparative(greater, gap)
        )

    def show(self, literal: str) -> str:
        is_place = literal.isdecimal() and (self._verb is not None or self.key == "position")
        return inflection.ordinalize(int(literal)) if is_place else super().show(literal)

    @property
    def _degrees(self) -> tuple[str, str, str, str]:
        return "worst", "best", "worse", "better"


class Time(Term):
    """A date, a year, or a place in a sequence such as week 3."""

    def __init__(self, column: Column, table: Table) -> None:
        super().__init__(column, table)
        self.event = look_up(lexicon.EVENTS, self.key)
        if not self.event and (self.key in PLAIN_TIMES or self.role is Role.SEQUENCE):
            self.event = Predicate("be", "")

    @property
    def is_chronological(self) -> bool:
        """Whether a lower value makes the row itself earlier, as a draft's round does not make a player."""
        return self.key not in ("round", "pick", "overall", "draw")

    def reference(self, shown: str) -> str:
        """The time by itself: "week 3", "1989"."""
        return f"{self.label} {shown}" if self.role is Role.SEQUENCE else shown

    def preposition(self, test: str = "eq") -> str:
        is_day = self.column.period in ("date", "time") and test != "contains"
        return "on" if is_day or self.key == "day" else "at" if self.key in ("pick", "overall", "step") else "in"

    def condition(self, test: str, shown: str) -> Predicate:
        if test == "not_eq":
            return super().condition(test, shown)
        shown = shown.capitalize() if test == "contains" else self.reference(shown)
        when = _TIME_BOUNDS.get(test, _TIME_BOUNDS["eq"]).format(shown, on=self.preposition(test))
        if self.event:
            return Predicate(self.event.verb, f"{self.event.rest} {when}".strip())
        return Predicate("had", f"{self._some(self.noun)} {when if test != 'eq' else 'of ' + shown}")

    def superlative(self, descending: bool, rank: int) -> Degree:
        adjective = english.ranked(self._degrees[not descending], rank)
        if self.event == Predicate("be", "") and self.is_chronological:
            return Degree(Predicate("be", f"the {adjective}"), adjective)
        if self.event and self.event.rest + self.event.verb != "be":
            if self.event.rest == "first elected":
                return Degree(Predicate("had", f"the {adjective} first election"))
            action = lexicon.INFINITIVES.get(self.event.verb, f"be {self.event.rest}")
            return Degree(Predicate("be", f"the {adjective} to {action}"))
        return super().superlative(descending, rank)

    def comparative(self, greater: bool, gap: str = "") -> Predicate:
        if gap and self.role is Role.TIME:
            gap += " year" if gap == "1" else " years"
        if self.event and self.role is Role.TIME:
            return Predicate(
                self.event.verb, " ".join(filter(None, [self.event.rest, gap, self.comparative_adjective(greater)]))
            )
        return super().comparative(greater, gap)

    @property
    def noun(self) -> str:
        if self.event and not self.is_noun:
            return f"“{self.label}” {'year' if self.column.kind is Kind.NUMBER else 'date'}"
        return super().noun

    @property
    def _degrees(self) -> tuple[str, str, str, str]:
        return "latest", "earliest", "later", "earlier"


class Label(Term):
    """A name, a category or a code."""

    def condition(self, test: str, shown: str) -> Predicate:
        if test not in ("eq", "contains"):
            return super().condition(test, shown)
        if self.key in ("result", "score", "final score", "outcome") and (
            outcome := look_up(lexicon.OUTCOMES, shown.lower())
        ):
            is_contest = self.row_noun in (*FIXTURES, "week", "date")
            if is_contest:
                return Predicate("ended", f"in {outcome}")
        if self.key in ("venue", "home / away", "home/away", "h / a", "h/a", "location", "site") and (
            side := look_up(lexicon.SIDES, shown.lower())
        ):
            return Predicate("be", side)
        if relation := self._relation(test, shown):
            takes_the = lexicon.TAKES_THE.fullmatch(shown) or self._is_nickname(shown)
            place = f"the {shown}" if takes_the and " the {}" not in relation.rest else shown
            rest = re.sub(r"(?i)\{\} (\w+)$", lambda m: "{}" if shown.lower().endswith(m[1]) else m[0], relation.rest)
            return Predicate(relation.verb, rest.replace("{}", place))
        if shown.lower() in lexicon.FLAGS and self.role is Role.CATEGORY:
            return Predicate("be", f"marked “{shown}” for “{self.label}”")
        if self.key in ("sex", "gender") and shown.lower() in ("male", "female"):
            return Predicate("be", shown.lower())
        if test == "contains" or not self.is_noun:
            return super().condition("contains", shown)
        if self.role is Role.IDENTIFIER:
            return Predicate("had", f"the {self.label} {shown}")
        # A verdict or a phrase would run into the sentence, as a name does not.
        is_verdict = re.search(r"result|status|outcome|type|reason|manner|finish|decision", self.key)
        if (
            is_verdict
            or is_participle(shown.lower())
            or (len(shown) < 3 and shown.islower())
            or shown.lower() in ("none", "other")
        ):
            return Predicate("had", f"the {self.label} “{shown}”", self._says(f"“{shown}”"))
        return Predicate("had", f"{shown} as the {self.label}", self._says(shown))

    def _is_nickname(self, shown: str) -> bool:
        """Whether this is a side such as "the Mets", in a league where nearly all are named so."""
        if (
            self.row_noun not in FIXTURES
            or not re.search(r"opponent|team|home|visitor", self.key)
            or len(self.column.texts) < 4
        ):
            return False
        share = sum(text.lower().endswith(("s", "sox")) for text in self.column.texts) / len(self.column.texts)
        return share >= 0.8 and bool(re.fullmatch(r"(?!the |at |vs)[\w .]+(s|sox)", shown, re.I))

    def _relation(self, test: str, shown: str) -> Predicate | None:
        if self.key == "nationality":
            return (
                Predicate("had", "{} nationality") if lexicon.DEMONYM.fullmatch(shown) else Predicate("be", "from {}")
            )
        if self.key in PLAIN_TIMES:
            return Predicate("be", "on {}" if self.key.startswith("date") and test == "eq" else "in {}")
        if self.row_noun in PLAIN_TIMES:
            return None  # A year is not "won by" or "in" anything.
        if self.key == "region" and lexicon.COMPASS.fullmatch(shown):
            return Predicate("be", "in the {} region")
        if self.key == "location" and lexicon.VENUE.search(shown):
            return Predicate("be", "at {}")
        is_personal = self.row_noun.split()[-1] in PEOPLE or self.row_noun == "pick"
        own = (
            lexicon.PERSONAL_RELATIONS
            if is_personal
            else lexicon.FIXTURE_RELATIONS
            if self.row_noun in FIXTURES
            else {}
        )
        if self.key == "team" and self.row_noun in FIXTURES and self.has_opponent:
            return None  # Here "team" is not the other side.
        relation = look_up(own, self.key) or look_up(lexicon.RELATIONS, self.key)
        if self.is_descriptor and self.row_noun == "entry":
            return Predicate("be", "for {}")
        if relation and test == "contains" and CREDIT_HEADERS.fullmatch(self.key):
            shared = relation.rest.replace(" leading in", " leading or tied for the lead in").replace(
                " by", " wholly or partly by"
            )
            return Predicate(relation.verb, shared)
        return relation


def term_for(column: Column, table: Table) -> Term:
    role, header = table.profile.roles[column], parse_header(column.name)
    if role in (Role.TIME, Role.SEQUENCE) or column.kind in (Kind.DATE, Kind.MONTH, Kind.DAY):
        return Time(column, table)
    if column.kind is Kind.TEXT or role in (Role.IDENTIFIER, Role.CATEGORY):
        return Label(column, table)
    if role is Role.RANK:
        return Rank(column, table)
    if header.key == "age":
        return Age(column, table)
    if column.kind is Kind.NUMBER and not figures.unit_of(column):
        counted = look_up(lexicon.COUNTED, header.key) if "(" not in header.label else None
        is_plural_noun = is_plural(header.head) and not lexicon.UNCOUNTED.fullmatch(header.head)
        if (
            not counted
            and is_plural_noun
            and not re.search(
                r"^all |goods|services|activities|average|mean|median|maximum|minimum|share|rate|/", header.key
            )
        ):
            counted = Predicate("had", header.label)
        may_be_fractional = (
            header.scale or " per " in header.key or header.head in ("points", "yards", "hours", "minutes", "miles")
        )
        if counted and (column.decimals == 0 or may_be_fractional):
            return Count(column, table, counted)
    return Term(column, table)
