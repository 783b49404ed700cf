"""Where a table's cells stand in its source."""

import dataclasses
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


@dataclasses.dataclass(frozen=True, eq=False)
class Origin:
    numbers: NDArray[np.int64]  # [rows] counted from 1
    unit: str = "row"  # What the numbers count: "line", "record", "row", or "cell" for a sheet's rows.
    name: str | None = None  # Of the sheet, or of one table among several.
    positions: tuple[int, ...] = ()  # [columns] in a sheet, counted from 0

    def references(self, position: int, header: str, rows: NDArray[np.intp], most: int) -> Iterator[str]:
        """Runs of a column's cells, as `Sheet1!B2:B7` or `lines 2-7, Gold`."""
        numbers = self.numbers[rows]
        breaks = np.flatnonzero(np.diff(numbers) > 1)
        firsts, lasts = numbers[np.r_[0, breaks + 1][:most]], numbers[np.r_[breaks, -1][:most]]
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
            if self.unit == "cell":
                letters, sheet = _letters(self.positions[position]), self.name or ""
                sheet = sheet if sheet.isidentifier() else "'" + sheet.replace("'", "''") + "'"
                yield f"{sheet}!{letters}{first}" + f":{letters}{last}" * (last > first)
            else:
                yield f"{self.unit} {first}, {header}" if first == last else f"{self.unit}s {first}-{last}, {header}"


def _letters(position: int) -> str:
    return (_letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)
