"""Reads a table as results: which systems were compared on which metrics, and who came first and second."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple, cast

import numpy as np

from graph_models.cleaning import clean
from graph_models.extended import subject_columns, subject_of
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.data.roles import Role
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import select_rows
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.logic.values import Value
from murmur_jax.wording import figures

_MAX_COLUMNS, _MAX_BLOCKS = 24, 8
_LOW = re.compile(
    r"(?i:\b(perplexit(y|ies)|perp|ppl|errors?|err|loss|latency|time|entropy|mean rank)\b)|"
    r"\b([WCPAE]?ER|TER|R?MSE|MAPE|MAE|BPC|NLL|MED|MR|FID)\b|↓"
)
_HIGH = re.compile(
    r"(?i:\b(acc(uracy|uracies)?|precision|prec|recall|rec|f-?(1|0\.5|score|measure)|bleu|rouge|meteor|cider|spice|"
    r"hits|ndcg|pearson|spearman|correlations?|fluency|adequacy|exact match)s?(?![a-z]))|"
    r"\b([PRF]|Pr|Re|[UL]AS|MRR|MAP|AUC|EM|R-?[12L]|B-?[1-4])\b|↑"
)
_NO_METRIC = re.compile(r"(?i)#|\b(param(eter)?s?|size|dim|layers?|epochs?|year|std|p-value|num)\b|\|")
_NO_SYSTEM = re.compile(
    r"(?i)(data ?sets?|corp(us|ora)|domains?|lang(uage|\.)?s?( pairs?)?|tasks?|class(es)?|categor(y|ies)|labels?|"
    r"types?|relations?|topics?|genres?|test sets?|splits?|metrics?)"
)
_UNNAMED = re.compile(r"(Column|Row header) \d+|")
_OWN = re.compile(r"(?i)\b(ours?|baseline|proposed|this work)\b")

Better = Literal["high", "low", ""]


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
    rows = [subject_of(subjects, row) for row in range(min(len(table), _MAX_COLUMNS + 1))]
    headers = [clean(column.name) for column in columns]
    in_rows, in_headers = (np.mean([bool(_better(name)) for name in names or [""]]) for names in (rows, headers))
    if min(in_rows, in_headers) > 0.4:  # Metrics both ways, and no systems to compare.
        return []
    in_rows, in_headers = in_rows + any(map(_OWN.search, headers)) / 2, in_headers + any(map(_OWN.search, rows)) / 2
    has_systems_across = len(table) == 1 or (len(table) <= _MAX_COLUMNS and in_rows > max(0.4, in_headers))
    found = _across(table, subjects, columns) if has_systems_across else _down(table, subjects, columns)
    return [
        each
        for each in found
        if len({entry.value.number for entry in each.entries}) > 1 and each.entries[0].name != each.entries[1].name
    ]


def _entry(table: Table, name: str, rows: Node, subjects: Sequence[Column], row: int, column: Column) -> Entry:
    """A gap in a subject satisfies no filter, so the figure itself helps to pick out the row."""
    for each in (*subjects, column):
        if each.codes[row] != MISSING:
            rows = call("filter_eq", rows, each.name, each.literal(each.codes[row]))
    value = Value.of_level(column, column.codes[row])
    written = clean(column.cell(row))
    is_plain = re.fullmatch(r"-?\d+(\.\d+)?%?", written) and Decimal(written.rstrip("%")) == value.number
    shown = written if is_plain else figures.figure(value.text, column) if column.unit else value.text
    return Entry(name, call("hop", rows, column.name), value, shown)


def _figures_of(*entries: Entry | None) -> Iterator[Node]:
    return (call("eq", entry.cell, entry.value.text) for entry in entries if entry)


def _direction(table: Table, metric: str, others: Sequence[str]) -> Better:
    """Where no header names a metric, the title may name the one that they all share."""
    return _better(metric) or ("" if any(map(_better, others)) else _better((table.title or "").partition(". ")[0]))


def _across(table: Table, subjects: list[Column], columns: Sequence[Column]) -> Iterator[Standing]:
    metrics = [subject_of(subjects, row) for row in range(len(table))]
    is_whole = len(columns) + len(subjects) >= len(table.columns)
    for row in sorted(range(len(table)), key=metrics.__getitem__) if is_whole else ():
        metric, better = metrics[row], _direction(table, metrics[row], metrics)
        filled = (column for column in columns if column.codes[row] != MISSING)
        entries = [_entry(table, clean(column.name), ALL_ROWS, subjects, row, column) for column in filled]
        # In a single row, the headers are as likely to be metrics as systems.
        is_contest = not any(_better(entry.name) for entry in entries) and metrics.count(metric) == 1
        if is_contest and metric and entries[1:] and not _NO_METRIC.search(metric):
            entries.sort(key=lambda entry: (entry.value.number or 0) * (1 if better == "low" else -1))
            are_systems = any(_OWN.search(entry.name) for entry in entries)
            yield Standing(metric, "", better, tuple(entries[:3]), None, tuple(_figures_of(*entries)), are_systems)


def _blocks(table: Table, subjects: list[Column]) -> tuple[dict[str, Node], list[Column]]:
    """Each block's rows, and the columns that name a row within one."""
    subjects = [column for column in subjects if not all(map(str.isdecimal, column.texts))] or subjects
    first, *rest = subjects
    if rest and not (first.codes == MISSING).any() and len(first.texts) <= _MAX_BLOCKS:
        names = {*zip(*(column.codes.tolist() for column in rest), strict=True)}
        comes_again = 2 * len(names) <= len(table) + 1 and len(first.texts) <= len(names)
        if comes_again or _NO_SYSTEM.fullmatch(first.name):
            rows = (call("filter_eq", ALL_ROWS, first.name, first.literal(at)) for at in range(len(first.texts)))
            return dict(zip(map(clean, first.texts), rows, strict=True)), rest
    return {"": ALL_ROWS}, subjects


def _down(table: Table, subjects: list[Column], columns: Sequence[Column]) -> Iterator[Standing]:
    (blocks, namers), headers = _blocks(table, subjects), [column.name for column in columns]
    are_systems = not any(_NO_SYSTEM.fullmatch(column.name) for column in namers)

    def entry(rows: Node, row: int, column: Column) -> Entry:
        name = subject_of(namers, row)
        if not re.search(r"[^\W\d]{2}", name) and not _UNNAMED.fullmatch(namers[0].name):
            name = f"{clean(namers[0].name)} {name}".strip()  # "Layers 3", not "3".
        return _entry(table, name or "the unnamed row", rows, namers, row, column)

    for block, rows in blocks.items():
        members = select_rows(rows, table)
        baselines = [row for row in members[:100].tolist() if re.search("(?i)baseline", subject_of(namers, row))]
        for column in columns:
            metric, filled = clean(column.label or column.name), members[column.codes[members] != MISSING]
            # A repeated header says nothing of its own.
            if (
                len(filled) < 2
                or _UNNAMED.fullmatch(metric)
                or f"{metric} (2)" in headers
                or re.search(r" \(\d\)$", metric)
            ):
                continue
            better = cast(Better, column.better) or _direction(table, column.name, headers)
            keys = [namer.codes[filled] for namer in namers] + [column.codes[filled] * (1 if better == "low" else -1)]
            entries = tuple(entry(rows, row, column) for row in filled[np.lexsort(keys)[:3]].tolist())
            has_baseline = len(baselines) == 1 and len(members) <= 100 and baselines[0] in filled
            baseline = entry(rows, baselines[0], column) if has_baseline else None
            end = "nth_min" if better == "low" else "nth_max"
            ranks = range(1 if entries[0].value.number == entries[1].value.number else 2)
            places = (call("eq", call(end, rows, column.name, str(at + 1)), entries[at].value.text) for at in ranks)
            yield Standing(
                metric, block, better, entries, baseline, (*places, *_figures_of(*entries, baseline)), are_systems
            )
