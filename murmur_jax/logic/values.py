"""What paths evaluate to, and how two values compare."""

import dataclasses
import enum
import re
from decimal import ROUND_HALF_UP, Decimal
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column, read_literal
from murmur_jax.errors import PathError


class Type(enum.Enum):
    """A module's function gets rows as `Rows`, a column's name as a `Column`, and a value as an `Operand`."""

    ROWS = "rows"
    ROW = "the rows of one rank"  # Stands wherever rows do.
    VALUE = "a value"
    BOOL = "a claim"
    SERIES = "a figure for each group"
    COLUMN = "a column's name"
    ORDINAL = "a rank such as 2"


@dataclasses.dataclass(frozen=True, slots=True)
class Value:
    kind: Kind
    number: Decimal | None  # None for text.
    text: str  # As paths write it.
    column: Column | None = None  # The column whose unit it has.

    @classmethod
    def of_level(cls, column: Column, level: int) -> "Value":
        if level < len(column.numbers):
            return cls.of_number(column.kind, cells.exact(column.numbers[level]), column)
        return cls(Kind.TEXT, None, column.texts[level], column)

    @classmethod
    def of_number(cls, kind: Kind, number: Decimal, column: Column | None = None) -> "Value":
        return cls(kind, number, cells.plain_text(kind, number), column)

    @classmethod
    def of_literal(cls, literal: str, like: "Operand" = None) -> "Value":
        """A literal takes the kind of what it is compared with, so that 02134 or 6.4.3 can stay text."""
        for kind in [like.kind] if isinstance(like, Value) else Kind:
            if (number := read_literal(literal, kind)) is not None:
                return cls(kind, number, literal)
        return cls(Kind.TEXT, None, literal)


Rows: TypeAlias = NDArray[np.intp]  # Row numbers, ascending.
Operand: TypeAlias = Value | str | None  # A computed value, a literal, or no value.


def pair(left: Operand, right: Operand) -> tuple[Value, Value] | None:
    """Both operands as values, or None when one has no value."""
    if left is None or right is None:
        return None
    left = Value.of_literal(left, right) if isinstance(left, str) else left
    return left, Value.of_literal(right, left) if isinstance(right, str) else right


def are_equal(left: Value, right: Value) -> bool:
    if left.number is not None and right.number is not None:
        return left.kind is right.kind and left.number == right.number
    return cells.fold(left.text) == cells.fold(right.text)


def magnitudes(left: Operand, right: Operand) -> tuple[Value, Decimal, Decimal] | None:
    """The left value and both numbers, when the operands are of one ordered kind."""
    if not (values := pair(left, right)):
        return None
    for value in values:
        if value.column:
            require_order(value.column)
    first, second = values
    if first.number is None or second.number is None or first.kind is not second.kind:
        return None
    return first, first.number, second.number


def require_order(column: Column) -> None:
    if column.kind is Kind.TEXT and len(column.texts):
        raise PathError(f"column {column.name!r} is read as text (such as {column.texts[0]!r}), which has no order")


def last_place(written: Value) -> Decimal:
    """What the last written digit is worth: 0.01 in 7.50, and 100000 in 3.8M."""
    digits = re.search(r"[\d,:]*\.?\d+", written.text)
    if not digits or written.kind not in (Kind.NUMBER, Kind.DURATION):
        return Decimal(1)
    place = Decimal(1).scaleb(-len(digits[0].partition(".")[2]))
    if written.kind is Kind.NUMBER and written.number and (mantissa := Decimal(digits[0].replace(",", ""))):
        return place * abs(written.number) / mantissa
    return place


def round_to(number: Decimal, place: Decimal) -> Decimal:
    """Rounds as people do: halves go away from zero."""
    return (number / place).to_integral_value(ROUND_HALF_UP) * place + 0
