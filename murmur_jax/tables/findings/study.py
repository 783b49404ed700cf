"""What a table is for an analyst: its main measures, how its rows group, and whether it runs through time."""

import collections
import functools
import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from murmur_jax import english
from murmur_jax.data import periods
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.logic.executor import Memo, execute
from murmur_jax.logic.parts import is_composite, is_distinct
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import Role
from murmur_jax.tables.phrasing.phrases import Phrases
from murmur_jax.tables.phrasing.terms import Term

LONG_TABLE = 30  # rows
_MEASURES, _GROUPINGS = 5, 3
_MAX_CODES = 8
_BROAD, _MAX_GROUPS = 12, 60  # groups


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
    def __init__(
        self, profile: Profile, interest: Mapping[str, float], focus: Focus | None = None, setting: str = ""
    ) -> None:
        """`interest` is the learned saliency of each column that the search looked at, by name.

        `setting` opens every sentence, when the rows are only some of the table's.
        """
        self.profile, self.table, self.focus, self.setting = profile, profile.table, focus, setting
        self.clock, self.entity = profile.clock, profile.entity
        self.memo: Memo = {}
        self.say = Phrases(profile, with_title=False)
        self._interest = interest

    def of(self, rows: Node, setting: str) -> "Study":
        """The study of some of the table's rows."""
        profile, focus = Profile(self.table.take(self.run(rows)), self.profile.meaning), None
        if self.focus and self.focus.level is not None:
            column = profile.table.column(self.focus.column.name)
            level = column.level(self.focus.column.literal(self.focus.level))
            focus = Focus(column, level) if level is not None and len(column.texts) > 1 else None
        return Study(profile, {c.name: self._interest.get(c.name, 0.1) for c in profile.columns}, focus, setting)

    def run(self, path: Node) -> Any:
        return execute(path, self.table, self.memo)

    def term(self, column: Column) -> Term:
        return self.say.term(column.name)

    def _columns(self, *roles: Role) -> list[Column]:
        known = (column for column in self.profile.columns if column.name in self._interest)
        return [column for column in known if self.profile.roles[column] in roles and len(column.texts) > 1]

    def _ranked(self, weights: dict[Column, float], count: int) -> dict[Column, float]:
        if self.focus and self.focus.column in weights:
            weights[self.focus.column] = 20 * max(weights.values())
        kept = sorted(weights, key=lambda column: -round(weights[column], 4))[:count]
        return {column: weights[column] / weights[kept[0]] for column in kept}

    @functools.cached_property
    def measures(self) -> dict[Column, float]:
        """The main ones, each with a weight of at most 1."""
        columns = [column for column in self._columns(Role.MEASURE) if 2 * column.counts.sum() > len(self.table)]
        ranks = self._columns(Role.RANK)[:1]

        def weight(column: Column) -> float:
            own, weight = self.profile[column], (self._interest[column.name] + 0.01) ** 0.4
            # Of columns for several periods, the last is the news.
            others = (
                self.profile[other] for other in columns if own.period and self.profile[other].phrase == own.phrase
            )
            is_earlier = any(periods.start_of(other.period) > periods.start_of(own.period) for other in others)
            return weight * own.importance * (0.6 if is_earlier else 1) * (1 if self.term(column).is_familiar else 0.7)

        weights = {column: weight(column) for column in columns}
        if (main := self.profile.main) in weights and not self.profile[main].period:
            weights[main] = 1.2 * max(weights.values())
        for column, rank in itertools.product(columns, ranks):  # A table that ranks by one measure is about it.
            agreement = self.run(call("rank_correlation", ALL_ROWS, rank.name, column.name))
            if agreement and not self.profile.meaning.is_stated("main") and abs(agreement.number) > 0.98:
                weights[column] = 1.5 * max(weights.values())
                break
        # Each further column of one family, such as "Dev F1" after "Dev EM", adds less.
        seen: collections.Counter[str] = collections.Counter()
        for column in sorted(weights, key=lambda column: -round(weights[column], 4)):
            family = self.profile[column].family or column.name
            weights[column] *= 0.7 ** seen[family]
            seen[family] += 1
        return self._ranked(weights, _MEASURES)

    @functools.cached_property
    def groupings(self) -> dict[Column, float]:
        """The categories that sort the rows into a few clean groups, each with a weight of at most 1."""

        def is_grouping(column: Column) -> bool:
            filled, size = column.counts.sum(), len(column.texts)
            is_coded = column.kind is not Kind.TEXT and column not in (self.profile.main, self.profile.treatment)
            if is_coded or self.profile[column].yes or filled < 0.9 * len(self.table) or filled < 2.5 * size:
                return False
            if self.profile[column].calendar and len(self.table) < LONG_TABLE:
                return False
            if size > _MAX_GROUPS:
                return filled > 5 * size
            commonest = np.argsort(-column.counts, kind="stable")[:3].tolist()
            is_clean = len(self.table) > LONG_TABLE or all(is_distinct(column, level) for level in commonest)
            return is_clean and column.counts.max() < 0.9 * filled and not any(map(is_composite, column.texts))

        def weight(column: Column) -> float:
            is_coded = max(map(len, column.texts[:_MAX_GROUPS])) < 4
            is_broad = len(column.texts) <= _BROAD
            emphasis = 2 if column in (self.profile.main, self.profile.treatment) else 0.35 if is_coded else 1
            return (self._interest[column.name] + 0.02) ** 0.3 * emphasis * (1 if is_broad else 0.7)

        columns = filter(is_grouping, self._columns(Role.CATEGORY))
        ranked = self._ranked({column: weight(column) for column in columns}, 2 * _GROUPINGS)
        distinct = [c for at, c in enumerate(ranked) if not any(_are_nested(c, other) for other in list(ranked)[:at])]
        return {column: ranked[column] for column in distinct[:_GROUPINGS]}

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
        is_name = key and self.profile.roles[key] in (Role.NAME, Role.IDENTIFIER) and not self.profile.is_event
        return self.entity or (key if is_name else None)

    @property
    def nouns(self) -> str:
        """What the rows of the snapshot are."""
        return self.plural(self.entity) if self.entity else self.say.nouns

    def plural(self, column: Column) -> str:
        """What the column's values name."""
        return english.plural(self.profile[column].noun or "group")

    def is_scale(self, column: Column) -> bool:
        """Whether its numbers are surely amounts: codes come in a few values, or number their groups 1, 2, 3."""
        is_run = column.decimals == 0 and column.numbers[-1] - column.numbers[0] == len(column.numbers) - 1
        is_design = is_run and column.counts.min() == column.counts.max() > 1
        return self.profile.averages(column) and len(column.numbers) > _MAX_CODES and not is_design

    def adds_up(self, column: Column, rows: Node = ALL_ROWS) -> bool:
        """Whether a sum over these rows means something. A stock does, at one time."""
        return self.profile.adds_up(column, at_one_time=rows != ALL_ROWS)
