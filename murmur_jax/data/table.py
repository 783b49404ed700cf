"""A table: typed columns and an optional title."""

import collections
import concurrent.futures
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import arrays, cells, periods
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.data.kinds import build_column
from murmur_jax.data.options import DecimalMark, ReadOptions
from murmur_jax.data.origin import Origin
from murmur_jax.data.summary_rows import find_summary_rows
from murmur_jax.errors import PathError, ReadError, did_you_mean
from murmur_jax.meaning.profile import Profile, profile
from murmur_jax.meaning.roles import Role, role_named

MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
_WORTH_THREADS = 50_000  # rows
_MAX_NOTES = 20


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ReadError(f"the table has {columns:,} columns; the limit is {MAX_COLUMNS:,}")
    if rows * columns > MAX_CELLS:
        raise ReadError(f"the table has more cells than the limit of {MAX_CELLS:,}")


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Table:
    columns: tuple[Column, ...]
    origin: Origin
    title: str | None = None
    source: str | None = None  # The file's name, which is never worded.
    notes: tuple[str, ...] = ()  # What reading left out or left as text, and why.
    roles: Mapping[str, Role] = dataclasses.field(default_factory=dict)  # Those that the user gave, by column.
    noun: str | None = None  # What one row is, when the user has said.

    @classmethod
    def from_rows(cls, header: Sequence[str], rows: Sequence[Sequence[str]], **options: Any) -> "Table":
        """Types rows of text, under the options of `read`."""
        for number, row in enumerate(rows, 1):
            if len(row) != len(header):
                raise ReadError(f"row {number} has {len(row)} cells, but the header has {len(header)}")
        columns = [arrays.of(row[at] for row in rows) for at in range(len(header))]
        return cls.from_columns(header, columns, ReadOptions(**options))

    @classmethod
    def from_columns(
        cls,
        header: Sequence[str],
        texts: Sequence[arrays.Texts],
        options: ReadOptions,
        origin: Origin | None = None,
        marks: Sequence[DecimalMark] | None = None,
    ) -> "Table":
        """Types columns of text, each with its decimal mark. Totals and repeats of the header are left out."""
        if not header or not len(texts[0]):
            raise ReadError("the table has no rows" if header else "the table is empty")
        check_size(len(texts[0]), len(header))
        names, origin = _distinct_names(header), origin or Origin(np.arange(1, len(texts[0]) + 1))
        columns, notes = _typed(names, texts, options, marks)
        summaries = {} if options.keep_rows else find_summary_rows(columns)
        if 0 < len(summaries) < len(origin.numbers):
            kept = np.delete(np.arange(len(origin.numbers)), list(summaries))
            columns, notes = _typed(names, [column.take(kept) for column in texts], options, marks)
            notes += [f"left out {reason}" for reason in list(dict.fromkeys(summaries.values()))[:_MAX_NOTES]]
            origin = dataclasses.replace(origin, numbers=origin.numbers[kept])
        return cls(tuple(periods.with_centuries(columns)), origin, notes=tuple(notes)).with_options(options)

    def with_options(self, options: ReadOptions) -> "Table":
        """The table with the title, the roles and the wording that the user gave."""
        changes: dict[Column, dict[str, str]] = collections.defaultdict(dict)
        try:
            for field, given in (("label", options.labels), ("unit", options.units), ("better", options.better)):
                for name, value in given.items():
                    changes[self.column(name)][field] = cells.tidy(value)
            roles = {
                self.column(name).name: role_named(role, self.column(name)) for name, role in options.roles.items()
            }
        except PathError as error:
            raise ReadError(str(error)) from None
        if not (changes or roles or options.noun) and options.title is None:
            return self
        return dataclasses.replace(
            self,
            columns=tuple(dataclasses.replace(c, **changes[c]) if c in changes else c for c in self.columns),  # type: ignore[arg-type]
            title=self.title if options.title is None else cells.tidy(options.title) or None,
            roles={**self.roles, **roles},
            noun=cells.tidy(options.noun or "") or self.noun,
        )

    def take(self, rows: NDArray[np.intp]) -> "Table":
        origin = dataclasses.replace(self.origin, numbers=self.origin.numbers[rows])
        return dataclasses.replace(self, columns=tuple(column.take(rows) for column in self.columns), origin=origin)

    def __len__(self) -> int:
        return len(self.columns[0].codes)

    def __repr__(self) -> str:
        return f"Table({len(self)} rows, columns={[column.name for column in self.columns]}, title={self.title!r})"

    @functools.cached_property
    def every_row(self) -> NDArray[np.intp]:
        return np.arange(len(self))

    @functools.cached_property
    def profile(self) -> Profile:
        given = {self.column(name): role for name, role in self.roles.items()}
        return profile(self.columns, self.title, given, self.noun)

    @functools.cached_property
    def _by_name(self) -> dict[str, Column]:
        return {cells.fold(column.name): column for column in self.columns} | {
            column.name: column for column in self.columns
        }

    def column(self, name: str) -> Column:
        """The column with this name, ignoring case and spacing; or a part of its dates, as in `year of Date`."""
        column = self._by_name.get(name) or self._by_name.get(cells.fold(name))
        if column is None and (derived := periods.DERIVED.fullmatch(name)):
            dates = self._by_name.get(derived[2]) or self._by_name.get(cells.fold(derived[2]))
            if dates and dates.kind in (Kind.DATE, Kind.MONTH):
                column = self._by_name[cells.fold(name)] = periods.derive(derived[1].lower(), dates)
        if column is None:
            raise PathError(f"no column {name!r}{did_you_mean(name, (c.name for c in self.columns))}")
        return column


def _typed(
    names: Sequence[str], texts: Sequence[arrays.Texts], options: ReadOptions, marks: Sequence[DecimalMark] | None
) -> tuple[list[Column], list[str]]:
    as_text = {cells.fold(name): name for name in options.text}
    for key in as_text.keys() - set(map(cells.fold, names)):
        raise ReadError(f"no column {as_text[key]!r}{did_you_mean(as_text[key], names)}")
    day_first = None if options.dates is None else options.dates == "day-first"
    gaps = [frozenset(cells.tidy(text).lower() for text in given) for given in (options.missing, options.not_missing)]

    def build(at: int) -> tuple[Column, str | None]:
        dialect = cells.Dialect(options.decimal or (marks[at] if marks else "."), day_first, *gaps)
        return build_column(names[at], texts[at], dialect, as_text=cells.fold(names[at]) in as_text)

    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        built = list((threads.map if len(texts[0]) > _WORTH_THREADS else map)(build, range(len(names))))
    return [column for column, _ in built], [f"column {column.name!r} {note}" for column, note in built if note]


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
