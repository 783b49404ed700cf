"""The options of reading. Each overrides a decision that `murmur inspect` shows."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from murmur_jax.errors import ReadError

DecimalMark = Literal[".", ","]
DateOrder = Literal["day-first", "month-first"]
TABLE_FORMATS = ("csv", "xlsx", "parquet", "json", "html", "markdown")
GRAPH_FORMATS = ("turtle", "nquads", "jsonld", "xml", "triples")


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    title: str | None = None  # What the source is about; it replaces a title row or a caption.
    input_format: str | None = None  # When the file's name and first bytes do not tell.
    encoding: str | None = None  # When it is not UTF-8, UTF-16 or Windows-1252.
    delimiter: str | None = None
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None  # The order in dates such as 01/02/2024.
    sheet: str | int | None = None  # One sheet of a workbook, or one table of a page, by name or from 1.
    header_line: int | None = None  # Where the header starts.
    header_rows: int | None = None
    keep_rows: bool = False  # Whether totals and notes count as data.
    missing: Sequence[str] = ()  # Further texts that mean a gap.
    not_missing: Sequence[str] = ()  # Texts that are values, such as "-".
    text: Sequence[str] = ()  # Columns that are never numbers or dates.
    roles: Mapping[str, str] = dataclasses.field(default_factory=dict)  # By column, as are the next three.
    labels: Mapping[str, str] = dataclasses.field(default_factory=dict)
    units: Mapping[str, str] = dataclasses.field(default_factory=dict)
    better: Mapping[str, str] = dataclasses.field(default_factory=dict)  # "high" or "low".
    noun: str | None = None  # What one row is.
    meaning: Any = None  # A meaning file or a data dictionary; or its contents, or a `Meaning`.
    about: str | None = None  # Keeps only a graph's triples that hold this entity.

    def __post_init__(self) -> None:
        choices = {
            "decimal": (".", ","),
            "dates": ("day-first", "month-first"),
            "input_format": TABLE_FORMATS + GRAPH_FORMATS,
        }
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise ReadError(f"{name} must be {' or '.join(map(repr, allowed))}, not {value!r}")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise ReadError(f"the delimiter must be one character other than a quote, not {self.delimiter!r}")
        for name in ("header_line", "header_rows"):
            if (value := getattr(self, name)) is not None and not 1 <= value <= 10_000:
                raise ReadError(f"{name} must be from 1 to 10,000, not {value}")
        for name in ("missing", "not_missing", "text"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, (value,))
        for value in set(self.better.values()) - {"high", "low"}:
            raise ReadError(f"better must be 'high' or 'low', not {value!r}")

    def given(self) -> dict[str, Any]:
        """Those that differ from the defaults."""
        return {name: value for name, value in vars(self).items() if value not in (None, False, (), [], {})}


OPTION_NAMES = tuple(field.name for field in dataclasses.fields(ReadOptions))
MEANING_OPTIONS = ("roles", "labels", "units", "better", "noun", "meaning")  # They change how no cell is read.
