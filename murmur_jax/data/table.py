"""A table: typed columns and an optional title."""

import collections
import concurrent.futures
import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import arrays, cells, periods
from murmur_jax.data.column import Column
from murmur_jax.data.kinds import build_column
from murmur_jax.data.options import MEANING_OPTIONS, DecimalMark, ReadOptions
from murmur_jax.data.origin import Origin
from murmur_jax.data.summary_rows import find_summary_rows
from murmur_jax.errors import PathError, ReadError, did_you_mean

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
    options: ReadOptions = dataclasses.field(default_factory=ReadOptions)  # Those that it was read with.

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
        return cls(tuple(columns), origin, notes=tuple(notes), options=options).with_options(options)

    def with_options(self, options: ReadOptions) -> "Table":
        """The table with a further title, or further options about its meaning."""
        given = {name: value for name, value in options.given().items() if name in MEANING_OPTIONS}
        for name in given.keys() - {"noun", "meaning"}:
            given[name] = {**getattr(self.options, name), **given[name]}
        title = self.title if options.title is None else cells.tidy(options.title) or None
        if not given and title == self.title:
            return self
        return dataclasses.replace(self, title=title, options=dataclasses.replace(self.options, **given))

    def with_gaps(self, name: str, codes: Sequence[str]) -> "Table":
        """The table with further texts, or numbers however they are written, as gaps in one column."""
        old = self.column(name)
        if not (levels := [level for code in codes if (level := old.level(code)) is not None]):
            return self
        spellings = arrays.tidy(old.written.filter(np.isin(old.codes, levels)).unique())
        dialect = old.dialect._replace(missing=old.dialect.missing | {*map(str.lower, arrays.to_list(spellings))})
        as_text = cells.fold(old.name) in map(cells.fold, self.options.text)
        new, note = build_column(old.name, old.written, dialect, as_text=as_text)
        about = f"column {old.name!r} "
        notes = [each for each in self.notes if not each.startswith(about)] + ([about + note] if note else [])
        return dataclasses.replace(self, columns=tuple(new if c is old else c for c in self.columns), notes=(*notes,))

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
    def _by_name(self) -> dict[str, Column]:
        return {cells.fold(column.name): column for column in self.columns} | {
            column.name: column for column in self.columns
        }

    def _find(self, name: str) -> Column | None:
        return self._by_name.get(name) or self._by_name.get(cells.fold(name))

    def column(self, name: str) -> Column:
        """The column with this name, ignoring case and spacing; or one worked out from others, as `year of Date` is."""
        column = self._find(name)
        if column is None and (column := periods.derived(name, self._find)):
            self._by_name[cells.fold(name)] = column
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
