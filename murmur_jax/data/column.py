"""A typed column, held as sorted distinct values and one integer code per row."""

import bisect
import dataclasses
import functools
import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from murmur_jax.data import arrays, cells, units
from murmur_jax.data.cells import Kind

MISSING = -1
_MAX_DIGITS = 76  # Of a sum's terms, from the first digit of the largest to the last of the smallest.


@dataclasses.dataclass(frozen=True, eq=False)
class Column:
    """One column of a table.

    Its *levels* are its distinct values: the ordered ones ascending, then the texts. They are sorted by
    content, so nothing that is derived from codes depends on the order of the rows.
    """

    name: str
    written: arrays.Texts  # [rows] each cell as it stands in the source
    kind: Kind
    codes: NDArray[np.int32]  # [rows] the cell's level, or MISSING
    numbers: NDArray[np.float64]  # [ordered levels]
    texts: Sequence[str]  # [levels] one source spelling of each
    unit: str = ""
    dialect: cells.Dialect = cells.PLAIN  # How its cells were read.
    parents: tuple["Column", ...] = ()  # The table's own columns, when it is worked out from them.

    @functools.cached_property
    def source(self) -> list[str]:
        """[rows] each cell as it was written."""
        return arrays.to_list(self.written)

    @functools.cached_property
    def counts(self) -> NDArray[np.int64]:
        """[levels] how many rows hold each."""
        return self.count_levels(self.codes)

    @functools.cached_property
    def is_key(self) -> bool:
        """Whether every row has a value of its own."""
        return len(self.texts) == len(self.codes)

    @property
    def is_full(self) -> bool:
        """Whether it has no gaps."""
        return bool(self.counts.sum() == len(self.codes))

    @property
    def strays(self) -> Sequence[str]:
        """Its texts that are no ordered values."""
        return self.texts[len(self.numbers) :]

    @functools.cached_property
    def is_all_ordered(self) -> bool:
        return bool(self.counts[: len(self.numbers)].sum() == len(self.codes))

    @functools.cached_property
    def decimals(self) -> int | None:
        """The decimal places that make every number an integer that float64 holds exactly, if any do."""
        for places in range(10):
            scaled = np.rint(self.numbers * 10**places)
            if np.all(np.abs(scaled) < 1e15) and np.array_equal(scaled / 10**places, self.numbers):
                return places
        return None

    @functools.cached_property
    def period(self) -> str | None:
        """What a date stands for: "time", "date", or the "month" or "year" that it is the first day of."""
        if self.kind is not Kind.DATE:
            return {Kind.MONTH: "month", Kind.QUARTER: "quarter", Kind.DAY: "date"}.get(self.kind)
        if (self.numbers % cells.SECONDS_PER_DAY).any():
            return "time"
        if len(self.numbers) < 4 or any(cells.moment(number).day != 1 for number in self.numbers):
            return "date"
        return "year" if all(cells.moment(number).month == 1 for number in self.numbers) else "month"

    @functools.cached_property
    def has_cents(self) -> bool:
        """Whether its numbers are written with two decimals or none, never one."""
        has_two = self.decimals in (1, 2) and all(re.search(r"\d[.,]\d\d$", text) for text in self.texts[:50])
        return has_two or units.is_money(self.unit)

    @functools.cached_property
    def _words(self) -> tuple[NDArray[np.float64], int]:
        """[words, ordered levels] each number's decimal digits as an integer in base 2^16, and its decimal places.

        Float64 adds such words exactly, so a sum is the same in any order and shows no noise.
        """
        sizes = np.abs(self.numbers)
        if not len(sizes):
            return np.zeros((1, 0)), 0
        if self.decimals is not None:
            integers, places = np.rint(sizes * 10**self.decimals).astype("<u8"), self.decimals
        else:
            whole = max(1, int(np.log10(sizes.max())) + 2)
            places = min(17 - int(np.floor(np.log10(sizes[sizes > 0].min()))), _MAX_DIGITS - whole)
            shortest = pa.array(sizes).cast(pa.string())
            integers = shortest.cast(pa.decimal256(_MAX_DIGITS, places), safe=False).buffers()[1]
        words = np.frombuffer(integers, "<u2", len(sizes) * (16 if self.decimals is None else 4)).reshape(
            len(sizes), -1
        )
        used = np.flatnonzero(words.max(axis=0)).max(initial=0) + 1
        return words[:, :used].T * np.sign(self.numbers), places

    def at(self, rows: NDArray[np.intp]) -> NDArray[np.int32]:
        """The codes of some rows, which are distinct and ascending."""
        return self.codes if len(rows) == len(self.codes) else self.codes[rows]

    def cell(self, row: int) -> str:
        return self.written[int(row)].as_py()

    def take(self, rows: NDArray[np.intp]) -> "Column":
        """The column of these rows alone, of the same kind."""
        used = np.flatnonzero(self.count_levels(self.codes[rows]))
        renumbered = np.full(len(self.texts) + 1, MISSING, np.int32)
        renumbered[used] = np.arange(len(used))
        return dataclasses.replace(
            self,
            written=self.written.take(rows),
            codes=renumbered[self.codes[rows]],
            numbers=self.numbers[used[used < len(self.numbers)]],
            texts=[self.texts[level] for level in used.tolist()],
        )

    def count_levels(self, codes: NDArray[np.int32]) -> NDArray[np.int64]:
        return np.bincount(codes + 1, minlength=len(self.texts) + 1)[1:]

    def is_ordered(self, codes: NDArray[np.int32]) -> NDArray[np.bool_]:
        return (codes >= 0) & (codes < len(self.numbers))

    def literal(self, level: int) -> str:
        """A level as paths write it."""
        if level < len(self.numbers):
            return cells.plain_text(self.kind, cells.exact(self.numbers[level]))
        return self.texts[level]

    def level(self, literal: str) -> int | None:
        """The level that equals a literal."""
        number = read_literal(literal, self.kind)
        if number is None:
            level = bisect.bisect_left(self.texts, key := cells.fold(literal), len(self.numbers), key=cells.fold)
            return level if level < len(self.texts) and cells.fold(self.texts[level]) == key else None
        level = int(self.numbers.searchsorted(float(number)))
        return level if level < len(self.numbers) and self.numbers[level] == float(number) else None

    def total(self, codes: NDArray[np.int32]) -> Decimal:
        """The exact sum of ordered cells."""
        words, _ = self._words
        is_short = len(codes) < len(self.numbers)
        return self._from_words(
            words[:, codes].sum(axis=1) if is_short else words @ self.count_levels(codes)[: words.shape[1]]
        )

    def totals(
        self, codes: NDArray[np.int32], groups: NDArray[np.int32], count: int
    ) -> tuple[NDArray[np.float64], Callable[[int], Decimal]]:
        """The sum of ordered cells in each of `count` groups: as floats, and exactly when it is asked for."""
        words, places = self._words
        sums = np.array([np.bincount(groups, word[codes], count) for word in words])
        return 65536.0 ** np.arange(len(sums)) @ sums / 10.0**places, lambda group: self._from_words(sums[:, group])

    def _from_words(self, sums: np.ndarray) -> Decimal:
        return Decimal(sum(int(word) << 16 * at for at, word in enumerate(sums.tolist()))).scaleb(-self._words[1])


def tell_apart(*columns: Column) -> bool:
    """Whether no two rows agree in all these columns."""
    sizes = [len(column.texts) + 1 for column in columns]
    if math.prod(sizes) <= len(columns[0].codes):
        return False
    combined = np.sort(np.ravel_multi_index([column.codes + 1 for column in columns], sizes))
    return not (combined[1:] == combined[:-1]).any()


def determines(groups: Column, column: Column) -> bool:
    """Whether the rows of each group agree in the column."""
    if len(groups.texts) < len(column.texts):
        return False
    agreed = np.empty(len(groups.texts) + 1, np.int32)
    for rows in (slice(1000), slice(None)):  # Most pairs fail within the first rows.
        agreed[groups.codes[rows]] = column.codes[rows]
        if not np.array_equal(agreed[groups.codes[rows]], column.codes[rows]):
            return False
    return True


@functools.lru_cache(maxsize=4096)
def read_literal(literal: str, kind: Kind) -> Decimal | None:
    """The number behind a path's literal, when it is a value of this kind."""
    if kind is Kind.TEXT:
        return None
    if kind is Kind.NUMBER and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", literal):
        return Decimal(literal)
    reading = cells.read_cell(cells.tidy(literal))
    return cells.exact(reading.number) if reading and reading.kind is kind else None
