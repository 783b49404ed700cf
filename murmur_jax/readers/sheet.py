"""Cells as a file lays them out, before anything is known of headers, titles or notes."""

import dataclasses
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from murmur_jax.data import arrays, units
from murmur_jax.data.table import check_size


class Line(NamedTuple):
    number: int
    fields: list[str]

    @property
    def filled(self) -> list[str]:
        return [field for field in self.fields if field.strip()]


@dataclasses.dataclass(frozen=True)
class Sheet:
    columns: list[arrays.Texts]  # Short lines are padded with empty texts.
    numbers: NDArray[np.int64]  # [lines] where each stands in the source
    widths: NDArray[np.int64]  # [lines] before padding
    unit: str = "line"  # As in `Origin`.
    name: str | None = None
    title: str | None = None
    header_rows: int | None = None  # When the format marks them.
    banners: frozenset[int] = frozenset()  # The numbers of lines that are one cell merged across the table.
    delimiter: str = ","

    @classmethod
    def of_lines(cls, lines: Sequence[Line]) -> "Sheet":
        widths = np.array([len(line.fields) for line in lines], np.int64)
        check_size(len(lines), int(widths.max(initial=0)))
        columns = itertools.zip_longest(*(line.fields for line in lines), fillvalue="")
        return cls([*map(arrays.of, columns)], np.array([line.number for line in lines], np.int64), widths)

    @classmethod
    def joined(cls, parts: Sequence["Sheet"]) -> "Sheet":
        width = max(len(part.columns) for part in parts)
        check_size(sum(map(len, parts)), width)
        padded = (part.columns + [pa.repeat("", len(part))] * (width - len(part.columns)) for part in parts)
        columns = [pa.concat_arrays(pieces) for pieces in zip(*padded, strict=True)]
        return cls(columns, np.concatenate([p.numbers for p in parts]), np.concatenate([p.widths for p in parts]))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, kept: slice | NDArray[np.bool_]) -> "Sheet":
        columns = [column[kept] if isinstance(kept, slice) else column.filter(kept) for column in self.columns]
        return dataclasses.replace(self, columns=columns, numbers=self.numbers[kept], widths=self.widths[kept])

    def lines(self) -> list[Line]:
        rows = zip(self.numbers.tolist(), self.widths.tolist(), *map(arrays.to_list, self.columns), strict=True)
        return [Line(number, fields[:width]) for number, width, *fields in rows]


def spread(rows: list[list[str]], top: int, left: int, bottom: int, right: int, margin: int = 0) -> bool:
    """Copies a merged cell's text over its span, ends excluded. Returns whether it is a banner, and left alone.

    The table starts after `margin` empty columns.
    """
    text = rows[top][left]
    if bottom - top == 1 < right - left and left == margin and sum(bool(each.strip()) for each in rows[top]) == 1:
        return True
    # A figure that spans cells is their joint figure, and copies of it would be added up. A year is a label.
    is_figure = re.fullmatch(rf"(?!(?:19|20)\d\d$)[-{units.CURRENCIES}]*\d[\d,.]*%?", text.strip())
    if not is_figure or left == margin:
        for row in rows[top:bottom]:
            row += [""] * (right - len(row))
            row[left:right] = [text] * (right - left)
    return False
