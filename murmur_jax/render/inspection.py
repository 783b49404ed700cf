"""Shows how a table or a graph was read and understood."""

import numpy as np

from murmur_jax.data.column import MISSING
from murmur_jax.data.graph import Graph
from murmur_jax.english import printable
from murmur_jax.logic.state import Scope
from murmur_jax.meaning.file import credit
from murmur_jax.meaning.notes import notes_on
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import COLUMN_NAMERS, Role

_TRIPLES_SHOWN = 200


def inspection(source: Profile | Graph) -> str:
    if isinstance(source, Graph):
        lines, notes = _graph_lines(source), source.notes
    else:
        lines, notes = _table_lines(source), (*source.table.notes, *notes_on(source.meaning, source.meaning.columns))
    return "\n".join(map(printable, lines + [f"note: {note}" for note in notes]))


def _graph_lines(graph: Graph) -> list[str]:
    lines = [f"triples: {len(graph.triples):,}", f"subjects: {len({triple.subject for triple in graph.triples}):,}", ""]
    lines += [" | ".join(term.name or term.id for term in triple) for triple in graph.triples[:_TRIPLES_SHOWN]]
    return lines + [f"and {len(graph.triples) - _TRIPLES_SHOWN:,} more"] * (len(graph.triples) > _TRIPLES_SHOWN)


def _table_lines(profile: Profile) -> list[str]:
    table, origin, searched = profile.table, profile.table.origin, Scope(profile).columns
    lines = [f"sheet: {origin.name}"] if origin.name else []
    lines += [f"title: {table.title or '(none)'}"]
    lines += [
        f"rows: {len(table):,} ({origin.unit.replace('cell', 'row')}s {origin.numbers[0]} to {origin.numbers[-1]})"
    ]
    lines += [f"each row: {profile.noun}", f"named by: {profile.key.name if profile.key else '(no column)'}"]
    if profile.clock:
        lines += [
            f"runs through: {profile.clock.name}" + (f", for each {profile.entity.name}" if profile.entity else "")
        ]
    others = (field for field in COLUMN_NAMERS if field not in ("key", "name", "time", "entity"))
    lines += [f"{field.replace('_', ' ')}: {name}" for field in others if (name := getattr(profile.meaning, field))]
    grid = [("column", "kind", "role", "decided by", "better", "unit", "missing", "distinct", "example", "worded as")]
    for column in table.columns:
        own, filled, example = profile[column], np.flatnonzero(column.codes != MISSING), ""
        if len(filled):  # How a cell was read shows the decimal mark and the order in dates.
            written, literal = " ".join(column.cell(filled[0]).split()), column.literal(column.codes[filled[0]])
            example = written[:24] + f" = {literal}" * (written != literal and bool(len(column.numbers)))
        role = f"{own.role} ({own.aggregation})" if own.role is Role.MEASURE else own.role
        decision = profile.meaning.decision("role", column.name)
        counts = f"{len(table) - len(filled):,}", f"{len(column.texts):,}"
        is_described = column in searched or own.aggregation == "mixed" or column.name in profile.meaning.time
        label = profile.label(column) if is_described else "(not described)"
        grid.append(
            (
                column.name,
                column.kind.value,
                role,
                credit(decision) if decision else "",
                own.better,
                own.unit,
                *counts,
                example,
                label,
            )
        )
    widths = [max(map(len, cells)) for cells in zip(*grid, strict=True)]
    return [*lines, "", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in grid)]
