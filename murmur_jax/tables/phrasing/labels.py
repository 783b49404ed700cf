"""The phrases for a column of names, categories or codes."""

import re

from murmur_jax import english
from murmur_jax.data import cells
from murmur_jax.english import Predicate, figures
from murmur_jax.tables.phrasing.terms import Term


class Label(Term):
    @property
    def is_familiar(self) -> bool:
        return bool(self.meaning.frame or self.meaning.values) or super().is_familiar

    def condition(self, test: str, shown: str) -> Predicate:
        if test not in ("eq", "contains"):
            return super().condition(test, shown)
        own, value = self.meaning, cells.fold(shown)
        if said := next((said for text, said in own.values.items() if cells.fold(text) == value), None):
            return Predicate.of(said)
        if own.yes:
            is_yes = value == cells.fold(own.yes)
            return Predicate("be", f"marked “{self.label}”") if is_yes else self._is(f"“{shown}”")
        if own.frame:
            return self._framed(shown, is_part=test == "contains")
        if test == "contains" or not self.is_noun:
            return super().condition("contains", shown)
        return self._is(figures.quoted_if_word(shown))

    def _framed(self, shown: str, *, is_part: bool) -> Predicate:
        frame, clause = self.meaning.frame, self.meaning.clause
        if is_part and self.meaning.parts == "names":  # Others may share the credit.
            frame, clause = (
                frame.replace(" by", " wholly or partly by"),
                clause.replace(" led in", " led or tied for the lead in"),
            )
        elif is_part and self.meaning.calendar:
            frame = "was in {}"
        before, _, after = frame.partition("{}")
        if after and before.endswith("the ") and re.fullmatch(r"\d+|[A-Za-z]", shown):  # "In division 1".
            filled = f"{before.removesuffix('the ')}{after.strip()} {shown}"
        else:
            named = shown if before.endswith("the ") else english.with_the(shown)
            filled = before + named + ("" if shown.lower().endswith(after) else after)  # Not "the Labour Party party".
        return Predicate.of(filled, clause.replace("{}", shown))
