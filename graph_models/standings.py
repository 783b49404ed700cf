"""Reads a table as results: which systems were compared on which metrics, and who came first and second."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from graph_models.cleaning import clean
from graph_models.extended import subject_columns, subject_of
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.data.roles import Role, is_better_low
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import execute, select_rows
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.logic.values import Value

_MAX_COLUMNS, _MAX_BLOCKS = 24, 4
_LOW = re.compile(
    r"(?i:\b(perplexit(y|ies)|perp|ppl|errors?|err|loss|latency|time|entropy|mean rank)\b)|"
    r"\b([WCPAE]?ER|TER|R?MSE|MAPE|MAE|BPC|NLL|MED|MR|FID)\b|↓"
)
_HIGH = re.compile(
    r"(?i:\b(acc(uracy|uracies)?|precision|prec|recall|rec|f-?(1|0\.5|score|measure)|bleu|rouge|meteor|cider|spice|"
    r"hits|ndcg|pearson|spearman|correlations?|fluency|adequacy|exact match)s?(?![a-z]))|"
    r"\b([PRF]|[UL]AS|MRR|MAP|AUC|EM|R-?[12L]|B-?[1-4])\b|↑"
)
_NO_METRIC = re.compile(r"(?i)#|\b(param(eter)?s?|size|dim|layers?|epochs?|year|std|p-value|number|num)\b|\|")
_OWN = re.compile(r"(?i)\b(ours?|baseline|proposed|this work)\b")

Better = Literal["high", "low", ""]


class Entry(NamedTuple):
    name: str
    cell: Node  # The path to its figure.
    value: Value


class Standing(NamedTuple):
    """Entries on one metric, from the best; where it is not known which end is better, from the highest."""

    metric: str
    block: str  # The part of the table, such as a data set, within which they are compared.
    better: Better
    entries: tuple[Entry, ...]  # The first three, and then the table's baseline if it has one.
    claims: tuple[Node, ...]  # They prove the first two places.
    is_percentage: bool

    @property
    def label(self) -> str:
        return f"{self.block} {self.metric}".strip()

    def is_tied(self, place: int) -> bool:
        pair = self.entries[place : place + 2]
        return len(pair) == 2 and pair[0].value.number == pair[1].value.number

    def gap(self, place: int) -> Node:
        """The path to the leader's margin over another entry."""
        pair = self.entries[0].cell, self.entries[place].cell
        return call("diff", *pair[:: -1 if self.better == "low" else 1])


def _better(name: str) -> Better:
    is_low, is_high = bool(_LOW.search(name)), bool(_HIGH.search(name))
    is_relative = re.search(r"(?i)reduction|drop|gain|Δ|∆|diff|self-bleu|fk|speed", name)
    return "" if is_low == is_high or is_relative else "low" if is_low else "high"


def standings(table: Table) -> list[Standing]:
    """One for each metric, and for each block of rows if the systems come again in every block."""
    subjects = subject_columns(table)
    columns = [
        column
        for column in table.columns
        if column.kind is Kind.NUMBER
        and column not in subjects
        and len(column.texts) == len(column.numbers)  # A cell that could not be read might be the leader.
        and table.profile.roles[column] not in (Role.TIME, Role.SEQUENCE, Role.RANK)
        and not _NO_METRIC.search(column.name)
    ][:_MAX_COLUMNS]
    has_systems_across = len(table) <= _MAX_COLUMNS and _has_systems_across(table, subjects, columns)
    found = _across(table, subjects, columns) if has_systems_across else _down(table, subjects, columns)
    return [each for each in found if len({entry.value.number for entry in each.entries}) > 1]


def _has_systems_across(table: Table, subjects: list[Column], columns: Sequence[Column]) -> bool:
    def evidence(metrics: Sequence[str], systems: Sequence[str]) -> float:
        return np.mean([bool(_better(name)) for name in metrics or [""]]) + any(map(_OWN.search, systems)) / 2

    rows, headers = [subject_of(subjects, row) for row in range(len(table))], [column.name for column in columns]
    return len(table) == 1 or evidence(rows, headers) > max(0.4, evidence(headers, rows))


def _row_path(rows: Node, subjects: Sequence[Column], row: int) -> Node:
    for column in subjects:
        if column.codes[row] != MISSING:
            rows = call("filter_eq", rows, column.name, column.literal(column.codes[row]))
    return rows


def _entry(table: Table, name: str, rows: Node, column: Column) -> Entry | None:
    value = execute(cell := call("hop", rows, column.name), table)
    return Entry(name, cell, value) if name and isinstance(value, Value) else None


def _direction(table: Table, metric: str, others: Sequence[str]) -> Better:
    """Where no header names a metric, the title may name the one that they all share."""
    return _better(metric) or ("" if any(map(_better, others)) else _better(table.title or ""))


def _across(table: Table, subjects: list[Column], columns: Sequence[Column]) -> Iterator[Standing]:
    metrics = [subject_of(subjects, row) for row in range(len(table))]
    for row in sorted(range(len(table)), key=metrics.__getitem__):
        rows, better = _row_path(ALL_ROWS, subjects, row), _direction(table, metrics[row], metrics)
        entries = [entry for column in columns if (entry := _entry(table, clean(column.name), rows, column))]
        is_whole = len(columns) + len(subjects) >= len(table.columns) and len(select_rows(rows, table)) == 1
        if is_whole and metrics[row] and entries[1:] and not _NO_METRIC.search(metrics[row]):
            entries.sort(key=lambda entry: (entry.value.number or 0) * (1 if better == "low" else -1))
            claims = tuple(call("eq", entry.cell, entry.value.text) for entry in entries)
            yield Standing(metrics[row], "", better, tuple(entries[:3]), claims, columns[0].unit == "%")


def _down(table: Table, subjects: list[Column], columns: Sequence[Column]) -> Iterator[Standing]:
    first, *rest = subjects
    is_blocked = rest and 2 * len({*zip(*(column.codes.tolist() for column in rest), strict=True)}) <= len(table) + 1
    is_blocked = is_blocked and len(first.texts) <= min(_MAX_BLOCKS, len(rest[-1].texts))
    blocks = {"": ALL_ROWS}
    if is_blocked:
        blocks = {clean(text): call("filter_eq", ALL_ROWS, first.name, first.literal(at)) for at, text in enumerate(first.texts)}
    namers, headers = rest if is_blocked else subjects, [column.name for column in columns]
    for block, rows in blocks.items():
        members = select_rows(rows, table)
        baselines = [row for row in members[:100].tolist() if re.search("(?i)baseline", subject_of(namers, row))]
        for column in columns:
            better: Better = "low" if is_better_low(column) else "high" if column.better else ""
            better = better if column.better else _direction(table, column.name, headers)
            filled = members[column.codes[members] != MISSING]
            keys = [namer.codes[filled] for namer in namers] + [column.codes[filled] * (1 if better == "low" else -1)]
            places = filled[np.lexsort(keys)[:3]].tolist()
            places += baselines if len(baselines) == 1 and baselines[0] not in places else []
            found = [_entry(table, subject_of(namers, row), _row_path(rows, namers, row), column) for row in places]
            entries = tuple(filter(None, found))
            if len(entries) > 1 and all(found[:3]):
                end = "nth_min" if better == "low" else "nth_max"
                ranks = 1 if entries[0].value.number == entries[1].value.number else 2
                claims = (
                    *(call("eq", call(end, rows, column.name, str(at + 1)), entries[at].value.text) for at in range(ranks)),
                    *(call("eq", entry.cell, entry.value.text) for entry in entries),
                )
                metric = clean(column.label or re.sub(r"^Column \d+$", "", column.name))
                if metric and not re.search(r" \(\d\)$", metric):  # A repeated header says nothing of its own.
                    yield Standing(metric, block, better, entries, claims, column.unit == "%")
