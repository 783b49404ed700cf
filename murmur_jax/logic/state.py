"""A partial path together with its executed result: one state of the search."""

import dataclasses
import functools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data.column import Column
from murmur_jax.data.table import Table
from murmur_jax.logic.parts import find_parts, is_distinct
from murmur_jax.logic.series import Result
from murmur_jax.logic.syntax import ALL_ROWS, Node
from murmur_jax.logic.values import Rows, Type
from murmur_jax.meaning.roles import Role

MAX_SEARCHED_COLUMNS = 24


class Scope:
    """What all the states of one table share."""

    def __init__(self, table: Table, favoured: Column | None = None) -> None:
        self.table = table
        self.roles = table.profile.roles
        self.key = table.profile.key
        sayable = [column for column in table.columns if self.roles[column] is not Role.UNUSED]

        def precedence(column: Column) -> tuple[bool, bool, int]:
            is_code = self.roles[column] is Role.IDENTIFIER
            is_scattered = self.roles[column] is Role.CATEGORY and 2 * len(column.texts) > column.counts.sum()
            year = re.search(r"(?:^| )((?:19|20)\d\d)$", column.header.key)  # The latest years come first.
            return column not in (self.key, favoured), bool(is_code or is_scattered), 3000 - int(year[1]) if year else 0

        chosen = sorted(sayable, key=precedence)[:MAX_SEARCHED_COLUMNS]
        self.columns = [column for column in sayable if column in chosen]
        varied = (c for c in self.columns if self.roles[c] is Role.CATEGORY and 2 * len(c.texts) > len(c.codes) + 1)
        self.namer = self.key or next(varied, None)  # The column by which a comparison names its rows.
        self.parts = functools.cache(find_parts)
        self.is_distinct = functools.cache(is_distinct)
        self.level = functools.cache(Column.level)
        self.memo: dict[Any, Any] = {}  # What later stages have worked out about its columns.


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
    def start(cls, table: Table, favoured: Column | None = None) -> "State":
        return cls(Scope(table, favoured), ALL_ROWS, Type.ROWS, table.every_row)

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
