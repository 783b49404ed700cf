"""Shows how a table or a graph was read."""

import numpy as np

from murmur_jax.data.column import MISSING
from murmur_jax.data.graph import Graph
from murmur_jax.data.headers import parse_header
from murmur_jax.data.table import Table
from murmur_jax.logic.state import Scope
from murmur_jax.wording.figures import printable, unit_of

_TRIPLES_SHOWN = 200


def inspection(source: Table | Graph) -> str:
    lines = _table_lines(source) if isinstance(source, Table) else _graph_lines(source)
    return "\n".join(map(printable, lines + [f"note: {note}" for note in source.notes]))


def _graph_lines(graph: Graph) -> list[str]:
    lines = [f"triples: {len(graph.triples):,}", f"subjects: {len({triple.subject for triple in graph.triples}):,}", ""]
    lines += [" | ".join(term.name or term.id for term in triple) for triple in graph.triples[:_TRIPLES_SHOWN]]
    return lines + [f"and {len(graph.triples) - _TRIPLES_SHOWN:,} more"] * (len(graph.triples) > _TRIPLES_SHOWN)


def _table_lines(table: Table) -> list[str]:
    profile, searched = table.profile, Scope(table).columns
    lines = [f"title: {table.title or '(none)'}", f"rows: {len(table):,}", f"each row: {profile.noun}"]
    lines += [f"named by: {profile.key.name if profile.key else '(no column)'}", ""]
    grid = [("column", "kind", "role", "unit", "missing", "distinct", "worded as")]
    for column in table.columns:
        gaps = np.count_nonzero(column.codes == MISSING)
        label = parse_header(column.name).label if column in searched else "(not described)"
        grid.append(
            (
                column.name,
                column.kind.value,
                profile.roles[column].value,
                unit_of(column),
                f"{gaps:,}",
                f"{len(column.texts):,}",
                label,
            )
        )
    widths = [max(map(len, cells)) for cells in zip(*grid, strict=True)]
    return lines + ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
