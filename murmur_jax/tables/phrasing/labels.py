"""The phrases for a column of names, categories or codes."""

import re

from murmur_jax.english import Predicate
from murmur_jax.logic.parts import CREDIT_HEADERS
from murmur_jax.meaning import lexicon
from murmur_jax.meaning.headers import is_participle
from murmur_jax.meaning.lexicon import look_up
from murmur_jax.meaning.profile import ENTRY, FIXTURES, PEOPLE
from murmur_jax.meaning.roles import PERIODS, Role
from murmur_jax.tables.phrasing.terms import Term


class Label(Term):
    @property
    def is_familiar(self) -> bool:
        value = self.column.texts[int(self.column.counts.argmax())]
        is_bare = " as the " in (said := self.condition("eq", value)).rest or said.verb == "listed"
        return not is_bare or bool(lexicon.CATEGORIES.fullmatch(self.head) and "(" not in self.label)

    def condition(self, test: str, shown: str) -> Predicate:
        if test not in ("eq", "contains"):
            return super().condition(test, shown)
        if idiom := self._idiom(shown.lower()):
            return idiom
        if relation := self._relation(shown, is_part=test == "contains"):
            return Predicate(relation.verb, self._fill(relation.rest, shown), relation.clause.replace("{}", shown))
        if shown.lower() in lexicon.FLAGS and self.role is Role.CATEGORY:
            return Predicate("be", f"marked “{shown}” for “{self.label}”")
        if test == "contains" or not self.is_noun:
            return super().condition("contains", shown)
        # A verdict or a small word would run into the sentence, as a name does not.
        is_quoted = (
            lexicon.VERDICTS.search(self.key) or is_participle(shown.lower()) or lexicon.SMALL_WORD.fullmatch(shown)
        )
        return self._is(f"“{shown}”" if is_quoted else shown)

    def _idiom(self, value: str) -> Predicate | None:
        """For values that are said in other words: "W" is a win."""
        is_contest = self.profile.noun in FIXTURES or (
            self.profile.noun == ENTRY and self.profile.has_header("opponents?|competition")
        )
        if is_contest and (said := look_up(lexicon.CONTEST_IDIOMS, f"{self.key}: {value}")):
            return said
        said = look_up(lexicon.IDIOMS, f"{self.key}: {value}")
        is_someone = self.profile.key and self.profile.roles[self.profile.key] is Role.NAME  # A date does not resign.
        return said if said and (is_someone or (said.verb == "be" and "manner" not in self.key)) else None

    def _relation(self, shown: str, *, is_part: bool) -> Predicate | None:
        noun = self.profile.noun
        if self.key in PERIODS:
            return Predicate(
                "be", "on {}" if self.key.startswith("da") and not is_part and "century" not in shown else "in {}"
            )
        if (event := look_up(lexicon.EVENTS, self.key)) and shown.isdecimal():
            return Predicate(event.verb, f"{event.rest} in {{}}".strip())
        if self.profile.is_timeline:
            return look_up(lexicon.TIMELINE_RELATIONS, self.key)
        if noun == ENTRY and self.column in self.profile.descriptors:
            return Predicate("be", "for {}")
        if self.key == "team" and noun in FIXTURES and not self.profile.has_header("oppo.*|rival|vs|versus"):
            return Predicate("be", "against {}")
        if self.key == "position" and noun in ("player", "pick"):
            return Predicate("played", "at {}")
        is_person = noun.split()[-1] in PEOPLE or noun == "pick"
        own = lexicon.PERSONAL_RELATIONS if is_person else lexicon.FIXTURE_RELATIONS if noun in FIXTURES else {}
        relation = look_up(lexicon.VALUE_RELATIONS, f"{self.key}: {shown.lower()}")
        relation = relation or look_up(own, self.key) or look_up(lexicon.RELATIONS, self.key)
        if relation and is_person and " by " in relation.rest and self.key.split()[-1] != "by":
            return None  # A driver's car has an owner, and the driver has none.
        if relation and is_part and CREDIT_HEADERS.fullmatch(self.key):
            verb, rest, clause = relation
            shared = clause.replace(" led in", " led or tied for the lead in")
            return Predicate(verb, rest.replace(" by", " wholly or partly by"), shared)
        return relation

    def _fill(self, template: str, shown: str) -> str:
        before, _, after = template.partition("{}")
        if self.key in ("position", "state") and len(shown) < 4:  # A code.
            shown = shown.upper()
        if after and before.endswith("the ") and re.fullmatch(r"\d+|[A-Za-z]", shown):  # "In division 1".
            return f"{before.removesuffix('the ')}{after.strip()} {shown}"
        if not before.endswith("the ") and (lexicon.TAKES_THE.fullmatch(shown) or self._is_nickname(shown)):
            shown = f"the {shown}"
        return before + shown + ("" if shown.lower().endswith(after) else after)  # Not "the Labour Party party".

    def _is_nickname(self, shown: str) -> bool:
        """Whether this is a side such as "the Mets", in a league where nearly all are named so."""
        sides = self.column.texts
        if self.profile.noun not in FIXTURES or not re.search("opponent|team|home|visitor", self.key) or len(sides) < 4:
            return False
        share = sum(bool(lexicon.NICKNAME.fullmatch(side)) for side in sides) / len(sides)
        return share >= 0.8 and bool(lexicon.NICKNAME.fullmatch(shown))
