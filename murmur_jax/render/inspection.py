"""Shows how a table or a graph was read."""

import numpy as np

from murmur_jax.data.column import MISSING
from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table
from murmur_jax.english import printable
from murmur_jax.english.figures import unit_of
from murmur_jax.logic.state import Scope
from murmur_jax.meaning.roles import MEASURES, Role, is_better_low
from murmur_jax.tables.findings.study import Study

_TRIPLES_SHOWN = 200


def inspection(source: Table | Graph) -> str:
    lines = _table_lines(source) if isinstance(source, Table) else _graph_lines(source)
    return "\n".join(map(printable, lines + [f"note: {note}" for note in source.notes]))


def _graph_lines(graph: Graph) -> list[str]:
    lines = [f"triples: {len(graph.triples):,}", f"subjects: {len({triple.subject for triple in graph.triples}):,}", ""]
    lines += [" | ".join(term.name or term.id for term in triple) for triple in graph.triples[:_TRIPLES_SHOWN]]
    return lines + [f"and {len(graph.triples) - _TRIPLES_SHOWN:,} more"] * (len(graph.triples) > _TRIPLES_SHOWN)


def _table_lines(table: Table) -> list[str]:
    profile, searched, origin = table.profile, Scope(table).columns, table.origin
    study = Study(table, dict.fromkeys((column.name for column in searched), 0.0))
    lines = [f"sheet: {origin.name}"] if origin.name else []
    lines += [f"title: {table.title or '(none)'}"]
    lines += [
        f"rows: {len(table):,} ({origin.unit.replace('cell', 'row')}s {origin.numbers[0]} to {origin.numbers[-1]})"
    ]
    lines += [f"each row: {profile.noun}", f"named by: {profile.key.name if profile.key else '(no column)'}"]
    if study.clock:
        lines += [f"runs through: {study.clock.name}" + (f", for each {study.entity.name}" if study.entity else "")]
    grid = [("column", "kind", "role", "better", "unit", "missing", "distinct", "example", "worded as")]
    for column in table.columns:
        role, filled = profile.roles[column], np.flatnonzero(column.codes != MISSING)
        better = "low" if role is Role.RANK or (role in MEASURES and is_better_low(column)) else column.better
        example = ""
        if len(filled):  # How a cell was read shows the decimal mark and the order in dates.
            written, literal = " ".join(column.cell(filled[0]).split()), column.literal(column.codes[filled[0]])
            example = written[:24] + f" = {literal}" * (written != literal and bool(len(column.numbers)))
        counts = f"{len(table) - len(filled):,}", f"{len(column.texts):,}"
        label = column.header.label if column in searched else "(not described)"
        grid.append((column.name, column.kind.value, role.value, better, unit_of(column), *counts, example, label))
    widths = [max(map(len, cells)) for cells in zip(*grid, strict=True)]
    return [*lines, "", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in grid)]
