"""A partial path together with its executed result: one state of the search."""

import dataclasses
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import periods
from murmur_jax.data.column import Column
from murmur_jax.logic.parts import find_parts, is_distinct
from murmur_jax.logic.series import Result
from murmur_jax.logic.syntax import ALL_ROWS, Node
from murmur_jax.logic.values import Rows, Type
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import Role
from murmur_jax.scoring.requests import VIEW_COLUMNS


class Scope:
    """What all the states of one table share."""

    def __init__(self, profile: Profile, favoured: Column | None = None) -> None:
        self.profile, self.table, self.roles, self.key = profile, profile.table, profile.roles, profile.key
        sayable = [column for column in profile.columns if self.roles[column] is not Role.UNUSED]
        sayable = [column for column in sayable if column.name != profile.meaning.metric]  # Its rows are not alike.
        needed = (self.key, favoured, profile.main, profile.time, profile.entity)

        def precedence(column: Column) -> tuple[bool, bool, float]:
            is_code = self.roles[column] is Role.IDENTIFIER
            is_scattered = self.roles[column] is Role.CATEGORY and 2 * len(column.texts) > column.counts.sum()
            period = profile[column].period  # The latest periods come first.
            return column not in needed, bool(is_code or is_scattered), 3000 - periods.start_of(period) if period else 0

        chosen = sorted(sayable, key=precedence)[:VIEW_COLUMNS]
        self.columns = [column for column in sayable if column in chosen]
        varied = (c for c in self.columns if self.roles[c] is Role.CATEGORY and 2 * len(c.texts) > len(c.codes) + 1)
        self.namer = self.key or next(varied, None)  # The column by which a comparison names its rows.
        self.parts = functools.cache(lambda column: find_parts(column, profile[column].parts))
        self.is_distinct = functools.cache(is_distinct)
        self.level = functools.cache(Column.level)


@dataclasses.dataclass(eq=False)
class State:
    scope: Scope
    path: Node
    type: Type
    result: Result
    parent: "State | None" = None
    column: Column | None = None  # The column that the last step is about.
    argument: str = ""  # The literal that the last step chose.
    memo: dict[Any, Any] = dataclasses.field(default_factory=dict)  # Work that several modules' candidates share.

    @classmethod
    def start(cls, profile: Profile, favoured: Column | None = None) -> "State":
        return cls(Scope(profile, favoured), ALL_ROWS, Type.ROWS, profile.table.every_row)

    @property
    def module(self) -> str:
        return self.path.module

    @property
    def before(self) -> "State":
        assert self.parent
        return self.parent

    @property
    def rows(self) -> Rows:
        """The rows that the path last selected."""
        return self.result if isinstance(self.result, np.ndarray) else self.before.rows

    @property
    def holds(self) -> bool:
        """Whether the result is some rows, a value or true."""
        return bool(len(self.result) if isinstance(self.result, np.ndarray) else self.result)

    def steps(self) -> tuple["State", ...]:
        """The states that lead here, in execution order and without the start."""
        return (*self.parent.steps(), self) if self.parent else ()

    @property  # Not cached, since the list may hold this state, and the cycle would keep the table alive.
    def filters(self) -> list["State"]:
        return [step for step in self.steps() if step.type is Type.ROWS]

    @functools.cached_property
    def free_columns(self) -> list[Column]:
        """The columns that no step has used. Asking about a used one again only restates it."""
        used = {step.column for step in self.steps()}
        return [column for column in self.scope.columns if column not in used]

    @property
    def names_a_row(self) -> bool:
        """Whether the path is one filter that picks out a row by what it is called."""
        is_first_filter = self.module == "filter_eq" and not self.before.parent
        return is_first_filter and self.column is self.scope.namer and len(self.rows) == 1

    def counts(self, column: Column) -> NDArray[np.int64]:
        """[levels] how many of the rows hold each."""
        if not self.parent:
            return column.counts
        if column not in self.memo:
            self.memo[column] = column.count_levels(column.codes[self.rows])
        return self.memo[column]
