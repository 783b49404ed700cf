"""What a table is for an analyst: its main measures, how its rows group, and whether it runs through time."""

import collections
import functools
import itertools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from murmur_jax import english
from murmur_jax.data.cells import SECONDS_PER_DAY, Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import Memo, execute
from murmur_jax.logic.parts import is_composite, is_distinct
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning.profile import ENTRY, FIXTURES, tell_apart
from murmur_jax.meaning.roles import MEASURES, PERIODS, Role
from murmur_jax.tables.phrasing.phrases import Phrases
from murmur_jax.tables.phrasing.terms import Term

LONG_TABLE = 30  # rows
_MEASURES, _GROUPINGS = 5, 3
_MAX_CODES = 8
_BROAD, _MAX_GROUPS = 12, 60  # groups
_HEADLINE = re.compile(
    r"^((average|overall|total|mean|final) score|(total |net )?(revenue|sales|amount|profit)|"
    r"fatalities|deaths|life expectancy)( in \d.*)?$"
)
_BACKGROUND = re.compile(r"sample|\b(p|q)\d|percentile|quartile|\b(std|sd|se|lower|upper)\b|parameters|flops")
_OWN_TIME = re.compile(r"(?!.*(birth|death|due|expir|end))(.*\b(date|time|timestamp|datetime|at|year|month))")


def _is_later(header: str, other: str) -> bool:
    stem, _, when = header.rpartition(" ")
    return bool(re.match(r"(19|20)\d\d", when)) and other.rpartition(" ")[0] == stem and other < header


def _are_nested(first: Column, second: Column) -> bool:
    """Whether one all but follows from the other, as a continent does from a region."""
    sizes = len(first.texts) + 1, len(second.texts) + 1
    if sizes[0] * sizes[1] > 10**7:
        return False
    pairs = int(np.count_nonzero(np.bincount((first.codes + 1).astype(np.int64) * sizes[1] + second.codes + 1)))
    return pairs < 1.7 * max(sizes) and pairs < (sizes[0] - 1) * (sizes[1] - 1) / 2


class Focus(NamedTuple):
    """What the user wants to hear about: a column, or one of its values."""

    column: Column
    level: int | None = None


class Study:
    def __init__(self, table: Table, interest: Mapping[str, float], focus: Focus | None = None) -> None:
        """`interest` is the learned saliency of each column that the search looked at, by name."""
        self.table, self.profile, self.focus = table, table.profile, focus
        self.memo: Memo = {}
        self.say = Phrases(table, with_title=False)
        self._interest = interest

    def of(self, part: Table) -> "Study":
        """The study of some of the table's rows."""
        focus = None
        if self.focus and self.focus.level is not None:
            column = part.column(self.focus.column.name)
            level = column.level(self.focus.column.literal(self.focus.level))
            focus = Focus(column, level) if level is not None and len(column.texts) > 1 else None
        return Study(part, {column.name: self._interest.get(column.name, 0.1) for column in part.columns}, focus)

    def run(self, path: Node) -> Any:
        return execute(path, self.table, self.memo)

    def term(self, column: Column) -> Term:
        return self.say.term(column.name)

    def _columns(self, *roles: Role) -> list[Column]:
        known = (column for column in self.table.columns if column.name in self._interest)
        return [column for column in known if self.profile.roles[column] in roles and len(column.texts) > 1]

    def _ranked(self, weights: dict[Column, float], count: int) -> dict[Column, float]:
        if self.focus and self.focus.column in weights:
            weights[self.focus.column] = 20 * max(weights.values())
        kept = sorted(weights, key=lambda column: -round(weights[column], 4))[:count]
        return {column: weights[column] / weights[kept[0]] for column in kept}

    @functools.cached_property
    def measures(self) -> dict[Column, float]:
        """The main ones, each with a weight of at most 1."""
        columns = [column for column in self._columns(*MEASURES) if 2 * column.counts.sum() > len(self.table)]
        ranks = self._columns(Role.RANK)[:1]

        def weight(column: Column) -> float:
            key, weight = column.header.key, (self._interest[column.name] + 0.01) ** 0.4
            weight *= (2 if _HEADLINE.search(key) else 1) * (1.2 if column is columns[0] else 1)
            # Of columns for several periods, the last is the news.
            weight *= 0.6 if any(_is_later(other.header.key, key) for other in columns) else 1
            return weight * (0.3 if _BACKGROUND.search(key) else 1) * (1 if self.term(column).is_familiar else 0.7)

        weights = {column: weight(column) for column in columns}
        for column, rank in itertools.product(columns, ranks):  # A table that ranks by one measure is about it.
            agreement = self.run(call("rank_correlation", ALL_ROWS, rank.name, column.name))
            if agreement and abs(agreement.number) > 0.98:
                weights[column] = 1.5 * max(weights.values())
                break
        # Each further column of one family, such as "Dev F1" after "Dev EM", adds less.
        seen: collections.Counter[str] = collections.Counter()
        for column in sorted(weights, key=lambda column: -round(weights[column], 4)):
            family = column.header.key.partition(" ")[0]
            weights[column] *= 0.7 ** seen[family]
            seen[family] += 1
        return self._ranked(weights, _MEASURES)

    @functools.cached_property
    def groupings(self) -> dict[Column, float]:
        """The categories that sort the rows into a few clean groups, each with a weight of at most 1."""

        def is_grouping(column: Column) -> bool:
            filled, size = column.counts.sum(), len(column.texts)
            if column.kind is not Kind.TEXT or filled < 0.9 * len(self.table) or filled < 2.5 * size:
                return False
            if column.header.key in PERIODS and len(self.table) < LONG_TABLE:
                return False
            if size > _MAX_GROUPS:
                return filled > 5 * size
            commonest = np.argsort(-column.counts, kind="stable")[:3].tolist()
            is_clean = len(self.table) > LONG_TABLE or all(is_distinct(column, level) for level in commonest)
            return is_clean and column.counts.max() < 0.9 * filled and not any(map(is_composite, column.texts))

        def weight(column: Column) -> float:
            is_coded = max(map(len, column.texts[:_MAX_GROUPS])) < 4
            is_broad = len(column.texts) <= _BROAD
            return (self._interest[column.name] + 0.02) ** 0.3 * (0.35 if is_coded else 1) * (1 if is_broad else 0.7)

        columns = filter(is_grouping, self._columns(Role.CATEGORY))
        ranked = self._ranked({column: weight(column) for column in columns}, 2 * _GROUPINGS)
        distinct = [c for at, c in enumerate(ranked) if not any(_are_nested(c, other) for other in list(ranked)[:at])]
        return {column: ranked[column] for column in distinct[:_GROUPINGS]}

    @functools.cached_property
    def clock(self) -> Column | None:
        """When each row was so. A date of birth or of founding is only an attribute."""
        key = self.profile.key
        if self.profile.noun in (*FIXTURES, "race", "episode") or (key and self.profile.roles[key] is Role.NAME):
            return None
        times = [c for c in self._columns(Role.TIME) if c.kind is not Kind.DAY and not (c.codes == MISSING).any()]
        times = [c for c in times if c is key or c.header.key in PERIODS or _OWN_TIME.fullmatch(c.header.key)]
        # Beside a month or a quarter, a year alone does not order the rows; but it still groups them.
        return max(times, key=lambda column: (column is key, column.kind is not Kind.NUMBER), default=None)

    @functools.cached_property
    def entity(self) -> Column | None:
        """In a panel, what has one row at each time: the country, of countries by year."""
        if not self.clock or self.clock.is_key:
            return None
        repeating = (c for c in self._columns(Role.CATEGORY, Role.IDENTIFIER) if 2 * len(c.texts) <= c.counts.sum())
        repeating = (c for c in repeating if 2 * len(self.table) >= len(c.texts) * len(self.clock.texts))
        panels = [column for column in repeating if column.header.key not in PERIODS and tell_apart(column, self.clock)]
        return min(
            panels,
            key=lambda column: (column.kind is not Kind.TEXT, column not in self.profile.descriptors),
            default=None,
        )

    @property
    def is_balanced(self) -> bool:
        """Whether a panel has every entity at every time."""
        return bool(self.entity and self.clock and len(self.entity.texts) * len(self.clock.texts) == len(self.table))

    def at_time(self, level: int) -> Node:
        assert self.clock
        return call("filter_eq", ALL_ROWS, self.clock.name, self.clock.literal(level))

    @property
    def snapshot(self) -> Node:
        """The rows among which things are compared: in a panel those of the latest time, and otherwise all."""
        return self.at_time(len(self.clock.texts) - 1) if self.clock and self.entity else ALL_ROWS

    @property
    def namer(self) -> Column | None:
        """The column that names each row of the snapshot."""
        key = self.profile.key
        is_name = key and self.profile.roles[key] in (Role.NAME, Role.IDENTIFIER) and self.profile.noun not in FIXTURES
        return self.entity or (key if is_name else None)

    @property
    def nouns(self) -> str:
        """What the rows of the snapshot are."""
        if self.profile.noun == "date" and self.clock:
            is_monthly = len(self.table.column(f"month of {self.clock.name}").texts) == len(self.table) > 12
            gaps = set((np.diff(self.clock.numbers) / SECONDS_PER_DAY).tolist())
            return "months" if is_monthly else "days" if gaps == {1} else "weeks" if gaps == {7} else "dates"
        return self.plural(self.entity) if self.entity else self.say.nouns

    def plural(self, column: Column) -> str:
        label = re.sub(r" (name|ID|code)$", "", column.header.label)
        return english.plural(label if re.fullmatch(r"[a-z ]{3,}", label) and label != "name" else ENTRY)

    def is_scale(self, column: Column) -> bool:
        """Whether its numbers are surely amounts: codes come in a few values, or number their groups 1, 2, 3."""
        is_run = column.decimals == 0 and column.numbers[-1] - column.numbers[0] == len(column.numbers) - 1
        return len(column.numbers) > _MAX_CODES and not (is_run and column.counts.min() == column.counts.max() > 1)

    def adds_up(self, column: Column, rows: Node = ALL_ROWS) -> bool:
        """Whether a sum over these rows means something. A stock does, at one time."""
        role = self.profile.roles[column]
        return role is Role.AMOUNT or (rows != ALL_ROWS and bool(self.entity) and column in self.profile.stocks)
