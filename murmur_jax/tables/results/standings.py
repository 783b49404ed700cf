"""Who came first and second on each metric of a table of results, with the paths that prove it."""

import collections
import itertools
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from murmur_jax import english
from murmur_jax.data.column import MISSING, Column
from murmur_jax.english import figures
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.logic.values import Value
from murmur_jax.meaning.results import Block, ColumnsCompete, Metric, Results, RowsCompete, clean
from murmur_jax.meaning.value import Better


class Entry(NamedTuple):
    name: str
    cell: Node  # The path to its figure.
    value: Value
    shown: str  # With the digits that the table has.


class Standing(NamedTuple):
    """Entries on one metric, from the best; where it is not known which end is better, from the highest."""

    metric: Metric
    entries: tuple[Entry, ...]  # The first three.
    claims: tuple[Node, ...]  # They prove the first two places.
    are_systems: bool
    block: Block | None = None
    baseline: Entry | None = None

    @property
    def label(self) -> str:
        return english.phrase(self.block.name if self.block else "", self.metric.name)

    @property
    def better(self) -> Better:
        return self.metric.better

    @property
    def is_contest(self) -> bool:
        return bool(self.better and self.are_systems)

    def is_tied(self, place: int) -> bool:
        pair = self.entries[place : place + 2]
        return len(pair) == 2 and pair[0].value.number == pair[1].value.number

    def gap(self, other: Entry) -> Node:
        """The path to the leader's margin over another entry."""
        pair = self.entries[0].cell, other.cell
        return call("diff", *pair[:: -1 if self.better == "low" else 1])


def standings(results: Results) -> list[Standing]:
    """One for each metric, and for each block of rows if there are blocks, where something can safely be said."""
    if not (layout := results.layout):
        return []
    found = _down(layout) if isinstance(layout, RowsCompete) else _across(layout)
    return [each for each in found if len({entry.value.number for entry in each.entries}) > 1]


def _are_alike(cells: Sequence[str]) -> bool:
    """An ablation gives one score, and the rest as signed changes to it."""
    signs = collections.Counter(cell.strip()[:1] if cell.strip().startswith(tuple("+-−–")) else "" for cell in cells)
    return len(signs) == 1 or not (signs[""] == 1 or (signs[""] and "+" in signs))


def _entry(name: str, rows: Node, subjects: Sequence[Column], row: int, column: Column) -> Entry:
    """A gap in a subject satisfies no filter, so the figure itself helps to pick out the row."""
    for each in (*subjects, column):
        if each.codes[row] != MISSING:
            rows = call("filter_eq", rows, each.name, each.literal(each.codes[row]))
    value, written = Value.of_level(column, column.codes[row]), clean(column.cell(row))
    is_plain = re.fullmatch(r"-?\d+(\.\d+)?%?", written) and Decimal(written.rstrip("%")) == value.number
    shown = written if is_plain else figures.figure(value.text, column, column.unit) if column.unit else value.text
    return Entry(name, call("hop", rows, column.name), value, shown)


def _figures_of(*entries: Entry | None) -> Iterator[Node]:
    return (call("eq", entry.cell, entry.value.text) for entry in entries if entry)


def _across(layout: ColumnsCompete) -> Iterator[Standing]:
    for row, metric in layout.metrics.items():
        filled = [column for column in layout.names if column.codes[row] != MISSING]
        if _are_alike([column.cell(row) for column in filled]):
            entries = [_entry(layout.names[column], ALL_ROWS, layout.namers, row, column) for column in filled]
            entries.sort(key=lambda entry: (entry.value.number or 0) * (1 if metric.better == "low" else -1))
            yield Standing(metric, tuple(entries[:3]), tuple(_figures_of(*entries)), layout.are_systems)


def _rows_of(block: Block, layout: RowsCompete) -> Node:
    rows = ALL_ROWS
    for text in layout.derived:
        rows = call("filter_not_eq", rows, layout.namers[-1].name, text)
    if layout.divider and block.level is not None:
        return call("filter_eq", rows, layout.divider.name, layout.divider.literal(block.level))
    return rows


def _down(layout: RowsCompete) -> Iterator[Standing]:
    for block, (column, metric) in itertools.product(layout.blocks, layout.metrics.items()):
        rows, members = _rows_of(block, layout), np.fromiter(block.names, np.intp)
        filled, is_low = members[column.codes[members] != MISSING], metric.better == "low"
        keys = [namer.codes[filled] for namer in layout.namers] + [column.codes[filled] * (1 if is_low else -1)]
        places = filled[np.lexsort(keys)[:3]].tolist()
        if not (places[1:] and all(block.names[row] for row in places[:2]) and _are_alike(column.texts)):
            continue
        entries = tuple(_entry(block.names[row], rows, layout.namers, row, column) for row in places)
        baseline = None
        if block.baseline is not None and block.baseline in filled:
            baseline = _entry(block.names[block.baseline], rows, layout.namers, block.baseline, column)
        end = "nth_min" if is_low else "nth_max"
        ranks = range(1 if entries[0].value.number == entries[1].value.number else 2)
        proof = (call("eq", call(end, rows, column.name, str(rank + 1)), entries[rank].value.text) for rank in ranks)
        yield Standing(metric, entries, (*proof, *_figures_of(*entries, baseline)), block.are_systems, block, baseline)
