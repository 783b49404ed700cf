"""The facts of a path that are still to be worded."""

from typing import NamedTuple

from murmur_jax.logic.syntax import Node, call, conjuncts
from murmur_jax.tables.phrasing.phrases import Ranking


class Stated(NamedTuple):
    """The literal that a fact gives for a value."""

    literal: str
    is_rounded: bool = False

    @property
    def hedge(self) -> str:
        return "about " if self.is_rounded else ""


def as_figure(fact: Node) -> tuple[Node, Stated] | None:
    """The value and its literal, for a fact such as `eq { count { all_rows } ; 12 }`."""
    match fact:
        case Node("eq" | "round_eq" as module, (Node() as value, str(literal))):
            return value, Stated(literal, module == "round_eq")
    return None


class Facts:
    """A sentence takes each fact that it says, so none is said twice and none is lost."""

    def __init__(self, path: Node) -> None:
        self._left = conjuncts(path)

    def __bool__(self) -> bool:
        return bool(self._left)

    def take_main(self) -> Node:
        """The fact that sets the sentence's form: one that names a ranked row, or else the first."""
        naming = (fact for fact, value, _ in self._figures() if value.module == "hop" and Ranking.of(value.args[0]))
        main = next(naming, self._left[0])
        self._left.remove(main)
        return main

    def take_figure(self, value: Node, equal_to: Stated | None = None) -> Stated | None:
        for fact, subject, stated in self._figures():
            if subject == value and equal_to in (None, stated):
                self._left.remove(fact)
                return stated
        return None

    def take_size(self, rows: Node) -> int | None:
        for fact, subject, stated in self._figures():
            if subject == call("count", rows) and stated.literal.isdecimal() and not stated.is_rounded:
                self._left.remove(fact)
                return int(stated.literal)
        return None

    def take_cells(self, rows: Node) -> list[tuple[str, Stated]]:
        """The columns and values that `hop` reads from the rows."""
        found = []
        for fact, value, stated in self._figures():
            if value.module == "hop" and value.args[0] == rows:
                self._left.remove(fact)
                found.append((str(value.args[1]), stated))
        return found

    def take_members(self, rows: Node, count: int) -> list[tuple[str, str]]:
        """The column and name of each of the rows, when `only` facts name them all."""
        members = {}
        for fact in self._left:
            match fact:
                case Node("only", (Node("filter_eq", (among, str(column), str(name))),)) if among == rows:
                    members[fact] = column, name
        if len(members) != count or len({column for column, _ in members.values()}) != 1:
            return []
        self._left = [fact for fact in self._left if fact not in members]
        return list(members.values())

    def _figures(self) -> list[tuple[Node, Node, Stated]]:
        return [(fact, *figure) for fact in self._left if (figure := as_figure(fact))]
