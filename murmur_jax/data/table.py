"""A table: typed columns and an optional title."""

import collections
import dataclasses
import functools
from collections.abc import Sequence
from operator import itemgetter
from typing import Literal

from murmur_jax.data import cells
from murmur_jax.data.column import Column, build_column
from murmur_jax.data.profile import Profile, profile
from murmur_jax.data.summary_rows import find_summary_rows
from murmur_jax.errors import PathError, ReadError, did_you_mean

DecimalMark = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]
MAX_COLUMNS = 2_000


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Table:
    columns: tuple[Column, ...]
    title: str | None = None
    source: str | None = None  # The file's name, which is never worded.
    notes: tuple[str, ...] = ()  # What reading left out or left as text, and why.

    @classmethod
    def from_rows(
        cls,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        *,
        title: str | None = None,
        decimal: DecimalMark | Sequence[DecimalMark] = ".",
        dates: DateOrder | None = None,
    ) -> "Table":
        """Types rows of text. Totals and repeats of the header are not data, and are left out.

        `decimal` is one mark, or one for each column.
        """
        if not rows or not header:
            raise ReadError("the table has no rows" if header else "the table is empty")
        if len(header) > MAX_COLUMNS:
            raise ReadError(f"the table has {len(header):,} columns; the limit is {MAX_COLUMNS:,}")
        for number, row in enumerate(rows, 1):
            if len(row) != len(header):
                raise ReadError(f"row {number} has {len(row)} cells, but the header has {len(header)}")
        names = _distinct_names(header)
        day_first = None if dates is None else dates == "day-first"
        dialects = [
            cells.Dialect(mark, day_first) for mark in (decimal * len(names) if isinstance(decimal, str) else decimal)
        ]

        def typed(kept: Sequence[Sequence[str]]) -> tuple[tuple[Column, ...], list[str]]:
            built = [build_column(name, list(map(itemgetter(at), kept)), dialects[at]) for at, name in enumerate(names)]
            notes = [f"column {column.name!r} {note}" for column, note in built if note]
            return tuple(column for column, _ in built), notes

        columns, notes = typed(rows)
        summaries = find_summary_rows(columns)
        if 0 < len(summaries) < len(rows):
            columns, notes = typed([row for index, row in enumerate(rows) if index not in summaries])
            notes += [f"left out {reason}" for reason in dict.fromkeys(summaries.values())]
        return cls(columns, cells.tidy(title or "") or None, notes=tuple(notes))

    def __len__(self) -> int:
        return len(self.columns[0].codes)

    def __repr__(self) -> str:
        return f"Table({len(self)} rows, columns={[column.name for column in self.columns]}, title={self.title!r})"

    @functools.cached_property
    def profile(self) -> Profile:
        return profile(self.columns, self.title)

    @functools.cached_property
    def _by_name(self) -> dict[str, Column]:
        return {cells.fold(column.name): column for column in self.columns} | {
            column.name: column for column in self.columns
        }

    def column(self, name: str) -> Column:
        """The column with this name, ignoring case and spacing."""
        column = self._by_name.get(name) or self._by_name.get(cells.fold(name))
        if column is None:
            raise PathError(f"no column {name!r}{did_you_mean(name, (c.name for c in self.columns))}")
        return column


def _distinct_names(header: Sequence[str]) -> list[str]:
    """A repeat becomes `Score (2)`, and a blank header `Column 3`."""
    names = [cells.tidy(text) or f"Column {position}" for position, text in enumerate(header, 1)]
    taken = set(names)
    seen: collections.Counter[str] = collections.Counter()
    for position, name in enumerate(list(names)):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[position] = f"{name} ({seen[name]})"
    return names
