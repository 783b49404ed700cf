"""Reads a table as results: which systems were compared on which metrics, and who came first and second."""

import collections
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, cast

import numpy as np

from graph_models.extended import subject_columns, subject_of
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.data.table import Table
from murmur_jax.english import figures
from murmur_jax.logic.executor import select_rows
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.logic.values import Value
from murmur_jax.meaning import metric_names as names
from murmur_jax.meaning.metric_names import Better
from murmur_jax.meaning.roles import Role
from murmur_jax.tables.results.cleaning import clean

_MAX_COLUMNS, _MAX_BLOCKS = 24, 8


class Entry(NamedTuple):
    name: str
    cell: Node  # The path to its figure.
    value: Value
    shown: str  # With the digits that the table has.


class Standing(NamedTuple):
    """Entries on one metric, from the best; where it is not known which end is better, from the highest."""

    metric: str
    block: str  # The part of the table, such as a data set, within which they are compared.
    better: Better
    entries: tuple[Entry, ...]  # The first three.
    baseline: Entry | None
    claims: tuple[Node, ...]  # They prove the first two places.
    are_systems: bool  # A system can beat another, but a data set or a class only has a higher score.

    @property
    def label(self) -> str:
        return f"{self.block} {self.metric}".strip()

    def is_tied(self, place: int) -> bool:
        pair = self.entries[place : place + 2]
        return len(pair) == 2 and pair[0].value.number == pair[1].value.number

    def gap(self, other: Entry) -> Node:
        """The path to the leader's margin over another entry."""
        pair = self.entries[0].cell, other.cell
        return call("diff", *pair[:: -1 if self.better == "low" else 1])


def standings(table: Table) -> list[Standing]:
    """One for each metric, and for each block of rows if there are blocks, where something can safely be said."""
    subjects = subject_columns(table)
    columns = [
        column
        for column in table.columns
        if column not in subjects
        and table.profile.roles[column] not in (Role.TIME, Role.SEQUENCE, Role.RANK)
        and not names.NO_METRIC.search(column.name)
        and any(re.search(r"\d", text) for text in column.texts[:3])
    ]
    rows = [subject_of(subjects, row) for row in range(len(table))] if len(table) <= _MAX_COLUMNS else []
    headers = [clean(column.name) for column in columns]
    in_rows, in_headers = (np.mean([bool(names.better_end(name)) for name in each or [""]]) for each in (rows, headers))
    if min(in_rows, in_headers) > 0.4:  # Metrics both ways, and no systems to compare.
        return []
    in_rows += any(map(names.OWN.search, headers)) / 2
    in_headers += any(map(names.OWN.search, rows)) / 2
    if rows and in_rows > max(0.4, in_headers):
        found = _across(table, subjects, columns)
    else:
        found = _down(table, subjects, columns)
    return [each for each in found if len({entry.value.number for entry in each.entries}) > 1]


def _is_readable(column: Column) -> bool:
    """A cell that could not be read might be the leader."""
    return column.kind is Kind.NUMBER and len(column.texts) == len(column.numbers)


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
    shown = written if is_plain else figures.figure(value.text, column) if column.unit else value.text
    return Entry(name, call("hop", rows, column.name), value, shown)


def _figures_of(*entries: Entry | None) -> Iterator[Node]:
    return (call("eq", entry.cell, entry.value.text) for entry in entries if entry)


def _across(table: Table, subjects: list[Column], columns: Sequence[Column]) -> Iterator[Standing]:
    metrics = [subject_of(subjects, row) for row in range(len(table))]
    systems = {column: clean(column.name) for column in columns if not names.DERIVED.fullmatch(clean(column.name))}
    is_contest = all(
        _is_readable(c) and not names.better_end(name) and _is_own_header(c, table) for c, name in systems.items()
    )
    if not is_contest or not 1 < len(set(systems.values())) == len(systems) <= _MAX_COLUMNS:
        return
    for metric, row in sorted(
        (metric, row) for row, metric in enumerate(metrics) if not names.NO_METRIC.search(metric)
    ):
        filled = [column for column in systems if column.codes[row] != MISSING]
        if not metric or metrics.count(metric) > 1 or not _are_alike([column.cell(row) for column in filled]):
            continue
        better = names.direction(metric, metrics, table.title or "")
        entries = [_entry(systems[column], ALL_ROWS, subjects, row, column) for column in filled]
        entries.sort(key=lambda entry: (entry.value.number or 0) * (1 if better == "low" else -1))
        are_systems = any(map(names.OWN.search, systems.values()))
        yield Standing(metric, "", better, tuple(entries[:3]), None, tuple(_figures_of(*entries)), are_systems)


def _is_own_header(column: Column, table: Table) -> bool:
    """A blank or repeated header does not say what its column is."""
    is_repeat = re.search(r" \(\d\d?\)$", column.name) or any(c.name == f"{column.name} (2)" for c in table.columns)
    return not is_repeat and not names.UNNAMED.fullmatch(clean(column.name))


def _blocks(table: Table, subjects: list[Column]) -> tuple[dict[str, Node], list[Column]]:
    """Each block's rows, without those that are derived, and the columns that name a row within one."""
    subjects = [column for column in subjects if not all(map(str.isdecimal, column.texts))] or subjects
    (first, *rest), rows = subjects, ALL_ROWS
    for text in [text for text in subjects[-1].texts if names.DERIVED.fullmatch(clean(text))][:_MAX_BLOCKS]:
        rows = call("filter_not_eq", rows, subjects[-1].name, text)
    if rest and not (first.codes == MISSING).any() and len(first.texts) <= _MAX_BLOCKS:
        distinct = {*zip(*(column.codes.tolist() for column in rest), strict=True)}
        comes_again = 2 * len(distinct) <= len(table) + 1 and not names.SYSTEMS.search(first.name)
        if comes_again or names.PARTS.fullmatch(first.name):
            blocks = (call("filter_eq", rows, first.name, first.literal(at)) for at in range(len(first.texts)))
            return dict(zip(map(clean, first.texts), blocks, strict=True)), rest
    return {"": rows}, subjects


def _row_names(namers: Sequence[Column], members: Sequence[int]) -> dict[int, str]:
    """Empty for a row that its name does not tell from another. A mark that does tell it, as in "BERT†", stays."""
    plain = {row: subject_of(list(namers), row) for row in members}
    counts = collections.Counter(plain.values())
    found = {
        row: name
        if counts[name] == 1
        else " ".join(" ".join(c.cell(row) for c in namers if c.codes[row] != MISSING).split())
        for row, name in plain.items()
    }
    counts, header = collections.Counter(found.values()), clean(namers[0].name)
    for row, name in found.items():
        if counts[name] > 1 or names.better_end(name) == "low":
            found[row] = ""
        elif name and not re.search(r"[^\W\d]", name) and not names.UNNAMED.fullmatch(header):
            found[row] = f"{header} {name}"  # "Layers 3", not "3".
    return found


def _down(table: Table, subjects: list[Column], columns: Sequence[Column]) -> Iterator[Standing]:
    (blocks, namers), headers = _blocks(table, subjects), [column.name for column in columns]
    for block, rows in blocks.items():
        members = select_rows(rows, table)
        called = _row_names(namers, members.tolist())
        baselines = [row for row, name in called.items() if "baseline" in name.lower()]
        are_systems = not any(names.PARTS.fullmatch(column.name) for column in namers) and (
            any(names.SYSTEMS.search(column.name) for column in namers) or any(map(names.OWN.search, called.values()))
        )
        for at, column in enumerate(columns):
            better = cast(Better, column.better) or names.direction(column.name, headers, table.title or "")
            filled = members[column.codes[members] != MISSING]
            keys = [namer.codes[filled] for namer in namers] + [column.codes[filled] * (1 if better == "low" else -1)]
            places = filled[np.lexsort(keys)[:3]].tolist()
            is_usable = at < _MAX_COLUMNS and _is_readable(column) and _is_own_header(column, table) and places[1:]
            if not (is_usable and all(called[row] for row in places[:2]) and _are_alike(column.texts)):
                continue
            entries = tuple(_entry(called[row], rows, namers, row, column) for row in places)
            has_baseline = len(baselines) == 1 and baselines[0] in filled
            baseline = _entry(called[baselines[0]], rows, namers, baselines[0], column) if has_baseline else None
            end = "nth_min" if better == "low" else "nth_max"
            ranks = range(1 if entries[0].value.number == entries[1].value.number else 2)
            proof = (
                call("eq", call(end, rows, column.name, str(rank + 1)), entries[rank].value.text) for rank in ranks
            )
            claims = (*proof, *_figures_of(*entries, baseline))
            yield Standing(clean(column.label or column.name), block, better, entries, baseline, claims, are_systems)
