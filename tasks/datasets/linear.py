"""Graphs, tables and paths as one line of text, for the models that read nothing else."""

import itertools
import random
from collections.abc import Iterable, Sequence

from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table

SEPARATOR = " ## "  # Between the sentences of one output, and between the steps of a chain of thought.
_MAX_ROWS = 100


def linear_graph(graph: Graph, order: int = 0) -> str:
    """Order 0 is the source's; any other seeds a shuffle."""
    triples = _ordered(graph.listed or graph.triples, order)
    return " ; ".join(" | ".join(term.name for term in triple) for triple in triples)


def linear_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], about: str = "") -> str:
    """Rows come last, since a model with a limit loses the end."""
    lines = (" | ".join(row) for row in itertools.islice(rows, _MAX_ROWS))
    parts = {"about": without_braces(about), "topic": title, "columns": " | ".join(header), "rows": " ; ".join(lines)}
    return " ".join(" ".join(f"{name}: {text}" for name, text in parts.items() if text).split())


def linearise(subject: Table | Graph, order: int = 0, about: str = "") -> str:
    if isinstance(subject, Graph):
        return linear_graph(subject, order)
    rows = ([column.cell(row) for column in subject.columns] for row in _ordered(range(len(subject)), order))
    return linear_table(subject.title or "", [column.name for column in subject.columns], rows, about)


def _ordered(items: Sequence, order: int) -> Sequence:
    return random.Random(order).sample(items, min(len(items), _MAX_ROWS)) if order else items


def without_braces(path: str) -> str:
    """T5's vocabulary has no braces."""
    return path.removesuffix(" = true").replace("{", "[").replace("}", "]")


def with_braces(path: str) -> str:
    return path.replace("[", "{").replace("]", "}")
