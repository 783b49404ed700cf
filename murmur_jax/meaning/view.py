"""What the models are shown of a table: headers, sample values and plain statistics, and no role.

Nothing here depends on the order of the rows. Adapters are trained on it, so a change needs new heads.
"""

import bisect
import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from murmur_jax import english
from murmur_jax.data import cells, periods, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column, determines, tell_apart
from murmur_jax.data.table import Table
from murmur_jax.meaning import arithmetic, vocabulary
from murmur_jax.meaning.headers import parse_header
from murmur_jax.scoring.requests import ColumnsRequest, TableView

_TYPICAL_VALUES = 2
_TYPICAL_CHARACTERS = 24
_COUNTS = (1, 2, 3, 4, 5, 7, 10, 12, 20, 35, 60, 150, 500)
_SHARES = (0.0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.999)
_RANGES = {"unit": (0, 1), "five": (0, 5), "ten": (0, 10), "month": (1, 12), "day": (1, 31), "hundred": (0, 100)}


def heading(column: Column) -> str:
    return parse_header(column.name).label


def table_view(title: str | None, columns: Sequence[Column]) -> TableView:
    return TableView(title or "", tuple(map(_summarise, columns)))


def _summarise(column: Column) -> str:
    """The header and the commonest values; for ordered columns, the two ends."""
    if len(column.numbers):
        typical = dict.fromkeys([0, len(column.numbers) - 1])
    else:
        typical = dict.fromkeys(np.argsort(-column.counts, kind="stable")[:_TYPICAL_VALUES].tolist())
    return f"{heading(column)} : " + " , ".join(column.texts[level][:_TYPICAL_CHARACTERS] for level in typical)


def columns_request(table: Table, columns: Sequence[Column]) -> ColumnsRequest:
    """The question about some of a table's columns, which must fit one view."""
    clock = next((c for c in table.columns if c.is_full and (c.kind in cells.DATED or arithmetic.are_years(c))), None)
    traits = [
        (
            *_own_traits(column),
            *_company_traits(column, columns, clock),
            *_header_traits(column),
            *_place(column, table),
        )
        for column in columns
    ]
    whole = (
        f"rows:{band(len(table), _COUNTS)}",
        f"columns:{band(len(table.columns), _COUNTS)}",
        f"clock:{clock and (clock.kind.name, clock.is_key, arithmetic.spacing(clock))}",
        f"title:{bool(table.title)}",
    )
    return ColumnsRequest(table_view(table.title, columns), tuple(map(heading, columns)), (whole, *traits))


def band(number: float | np.floating, edges: Sequence[float]) -> int:
    return bisect.bisect_left(edges, number)


def _place(column: Column, table: Table) -> Iterator[str]:
    at = table.columns.index(column)
    yield f"position:{min(at, 4)}:{column.kind is Kind.TEXT}"
    yield f"from end:{min(len(table.columns) - 1 - at, 2)}"
    yield f"of rows:{band(len(table), _COUNTS)}"


def _own_traits(column: Column) -> Iterator[str]:
    filled, is_text = int(column.counts.sum()), column.kind is Kind.TEXT
    yield f"kind:{column.kind.name}:{column.is_key}"
    if not filled:
        return
    yield f"levels:{band(len(column.texts), _COUNTS)}:{is_text}"
    yield f"distinct:{band(len(column.texts) / filled, _SHARES)}:{is_text}"
    yield f"gaps:{band(1 - filled / len(column.codes), _SHARES) // 2}"
    yield f"commonest:{band(column.counts.max() / filled, _SHARES)}"
    yield f"balanced:{band(column.counts.min() / column.counts.max(), (0.1, 0.5, 0.999))}:{column.is_key}"
    if is_text:
        yield from _text_traits(column.texts[:: max(1, len(column.texts) // 24)])
    elif column.kind is Kind.NUMBER and len(column.numbers):
        yield from _number_traits(column)


def _text_traits(sample: Sequence[str]) -> Iterator[str]:
    yield f"characters:{band(np.mean([*map(len, sample)]), (1, 2, 3, 5, 8, 12, 20, 35, 60))}"
    yield f"words:{band(np.mean([text.count(' ') for text in sample]), (0, 0.5, 1, 2, 4, 8))}"
    yield f"same length:{len({*map(len, sample)}) == 1}"
    for name, pattern in vocabulary.load("values")["shapes"].items():
        if share := sum(vocabulary.matches(pattern, text) for text in sample) / len(sample):
            yield f"{name}:{band(share, (0.3, 0.9))}"


def _number_traits(column: Column) -> Iterator[str]:
    numbers, running = column.numbers, np.cumsum(column.counts[: len(column.numbers)])
    low, middle, high = numbers[0], numbers[running.searchsorted(running[-1] / 2)], numbers[-1]
    is_whole = column.decimals == 0
    yield f"decimals:{min(9 if column.decimals is None else column.decimals, 4)}"
    yield f"low:{low if low in (0, 1) else np.sign(low) * 2}:{is_whole}"
    yield f"size:{int(np.clip(math.floor(math.log10(abs(middle) or 1e-3)), -2, 7))}:{is_whole}"
    yield f"range:{next((n for n, ends in _RANGES.items() if ends[0] <= low and high <= ends[1]), '')}:{is_whole}"
    yield f"spread:{band(high / low if low > 0 else 0, (0, 1.1, 1.5, 3, 10, 100, 1000))}"
    yield f"skew:{band((middle - low) / (high - low or 1), (0.02, 0.1, 0.25, 0.4, 0.6, 0.8))}"
    yield f"years:{arithmetic.are_years(column)}"
    yield f"cell unit:{'money' if units.is_money(column.unit) else column.unit in ('%', units.ORDINAL) and column.unit}"
    if is_whole:
        density = band(len(numbers) / (high - low + 1), (0.01, 0.2, 0.6, 0.999))
        yield f"density:{density}:{band(len(numbers), (2, 5, 12, 40))}:{column.is_key}"
        yield f"same digits:{len(f'{low:.0f}') == len(f'{high:.0f}') and min(len(f'{high:.0f}'), 6)}"
    elif len(numbers) > 2:
        yield f"even steps:{bool(np.ptp(np.diff(numbers)) < 0.05 * (high - low) / len(numbers))}"


def _company_traits(column: Column, columns: Sequence[Column], clock: Column | None) -> Iterator[str]:
    others = [other for other in columns if other is not column]
    yield f"other keys:{band(sum(other.is_key for other in others), (0, 1, 3))}:{column.is_key}:{column.kind.name}"
    yield f"times:{clock and clock is not column and ('own' if clock.is_key else 'shared')}:{column.kind.name}"
    if clock and clock is not column and len(column.texts) > 1:
        yield f"panel:{not (clock.is_key or column.is_key) and tell_apart(clock, column)}:{column.kind.name}"
        if column.kind is Kind.NUMBER and clock.is_key:
            yield f"falls:{band(arithmetic.course(column, clock).falls, _SHARES)}:{len(column.codes) > 9}"
    if len(column.codes) > 20_000 or not len(column.texts):  # The rest would cost more than they tell.
        return
    groups = [other for other in others if 1 < len(other.texts) <= len(other.codes) / 2]
    yield f"fixed by group:{len(column.texts) > 1 and any(determines(group, column) for group in groups)}"
    yield f"crossed:{bool(groups) and math.prod(len(group.texts) for group in groups) == len(column.codes)}"
    if column.kind is Kind.NUMBER and len(column.numbers):
        alike = sum(_are_alike(column, other) for other in others)
        yield f"alike:{band(alike, (0, 1, 3, 7))}"
    elif column.kind is Kind.TEXT and len(column.texts) <= 60:
        figures = [other for other in others if other.kind is Kind.NUMBER and not other.strays][-4:]
        ratio = max((arithmetic.separation(column, other) for other in figures), default=0)
        yield f"separates:{band(ratio, (0, 3, 30, 300, 10_000))}:{column.is_key}"


def _are_alike(first: Column, second: Column) -> bool:
    if second.kind is not Kind.NUMBER or (first.decimals, first.unit) != (second.decimals, second.unit):
        return False
    return bool(len(second.numbers) and 0.3 < (first.numbers[-1] or 1) / (second.numbers[-1] or 1) < 3)


def _header_traits(column: Column) -> Iterator[str]:
    header = parse_header(column.name)
    words = re.findall(r"[^\W\d_]+|[%#/]", header.key)
    known = np.mean([vocabulary.is_word(word) for word in words] or [False])
    yield f"header words:{min(len(words), 4)}:{band(known, (0, 0.5, 0.999))}"
    yield f"plural:{english.is_plural(header.key)}:{column.decimals == 0 and column.kind.name}"
    yield f"header unit:{header.unit in ('', '%') and header.unit}:{bool(header.scale)}"
    yield f"header digits:{bool(re.search(r'[0-9]', header.key))}:{periods.start_of(header.label) > 0}"
    yield f"head:{header.head}"
    yield f"ending:{header.head[-3:]}"
    yield from (f"word:{word}" for word in dict.fromkeys(words[:3] + words[-2:]))
