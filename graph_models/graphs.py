"""Turns a table or RDF into the graph that an encoder reads: nodes of text, and labelled, directed edges."""

import dataclasses
import enum
import re
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from graph_models.extended import reason
from graph_models.vocabulary import words
from murmur_jax.data.column import MISSING
from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table
from murmur_jax.english.mentions import short_form
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.results import clean, plain_profile, subject_columns, subject_of
from murmur_jax.tables.results.paragraph import chosen_standings, margin

# Of a larger table these are kept, but minima, maxima and ordinals are those of the whole.
MAX_CAPTION, MAX_ROWS, MAX_CELLS, MAX_COLUMNS = 32, 12, 40, 8

# Checkpoints hold a vector for each member of these two, by number: add new ones at the end.
NodeRole = enum.IntEnum(
    "NodeRole",
    "PADDING WORD SUBJECT VALUE ORDINAL FLAG ENTITY SHORT_NAME PREDICATE "
    "METRIC METRIC_HIGH METRIC_LOW METRIC_TIED FIGURE MARGIN",
    start=0,
)
EdgeKind = enum.IntEnum("EdgeKind", "NEXT HAS MIN MAX ORDINAL FIRST SECOND MARGIN SHORT SUBJECT OBJECT", start=0)
ROLES, RELATIONS = 24, 12


class TextNode(NamedTuple):
    text: str
    role: int


class Edge(NamedTuple):
    sender: int
    receiver: int
    relation: int
    label: str


@dataclasses.dataclass(eq=False)
class TextGraph:
    nodes: list[TextNode] = dataclasses.field(default_factory=list)
    edges: list[Edge] = dataclasses.field(default_factory=list)
    _shared: dict[Hashable, int] = dataclasses.field(default_factory=dict)

    def add(self, text: str, role: int, key: Hashable = None) -> int:
        """A new node's number. Nodes with one key are one node."""
        if key is None or (role, key) not in self._shared:
            self._shared[role, key] = len(self.nodes)
            self.nodes.append(TextNode(text, role))
        return self._shared[role, key]

    def link(self, sender: int, receiver: int, relation: int, label: str = "") -> None:
        self.edges.append(Edge(sender, receiver, relation, label))


def to_graph(subject: Table | Graph, *, copy: bool) -> TextGraph:
    """With `copy`, what a text may need to quote gets a node of its own, since only nodes can be copied."""
    graph = TextGraph()
    if isinstance(subject, Graph):
        _add_triples(graph, subject, copy=copy)
        return graph
    profile = plain_profile(subject)  # A checkpoint's input must not change with the meaning model.
    _add_caption(graph, subject.title or "")
    _add_cells(graph, profile)
    if copy:
        _add_standings(graph, profile)
    return graph


def _add_triples(graph: TextGraph, rdf: Graph, *, copy: bool) -> None:
    for triple in rdf.triples:
        subject, value = (graph.add(term.name, NodeRole.ENTITY, term.id) for term in (triple.subject, triple.object))
        graph.link(subject, value, EdgeKind.HAS, triple.predicate.name)
        # The decoder attends to nodes, and has to tell which facts it has said.
        fact = graph.add(triple.predicate.name, NodeRole.PREDICATE)
        graph.link(subject, fact, EdgeKind.SUBJECT)
        graph.link(fact, value, EdgeKind.OBJECT, triple.predicate.name)
    names = {at: node.text for at, node in enumerate(graph.nodes) if node.role == NodeRole.ENTITY}
    for at, name in names.items() if copy else ():
        if short := short_form(name, list(names.values())):
            graph.link(at, graph.add(short, NodeRole.SHORT_NAME), EdgeKind.SHORT)


def _add_caption(graph: TextGraph, caption: str) -> None:
    chain = [
        graph.add(word, NodeRole.WORD) for word in words(re.sub(r"(?<=\d):", "", clean(caption), count=1))[:MAX_CAPTION]
    ]
    for at in chain[:-1]:
        graph.link(at, at + 1, EdgeKind.NEXT)


def _add_cells(graph: TextGraph, profile: Profile) -> None:
    table, subjects = profile.table, subject_columns(profile)
    columns = [column for column in table.columns if column not in subjects][:MAX_COLUMNS]
    reasoned = {column: reason(table, column) for column in columns if len(column.numbers)}
    flags = sum((2 * each.is_max + each.is_min for each in reasoned.values()), np.zeros(len(table)))
    # Rows that hold an extreme come first, and then content decides, so that the order of the rows never does.
    order = np.lexsort([*(column.codes for column in reversed([*subjects, *columns])), -flags])
    for row in order[: min(MAX_ROWS, MAX_CELLS // max(1, len(columns)))].tolist():
        name = subject_of(subjects, row)
        subject = graph.add(name, NodeRole.SUBJECT, name)
        for column in (column for column in columns if column.codes[row] != MISSING):
            header, level = clean(column.name), column.codes[row]
            is_figure = level < len(column.numbers)
            value = column.literal(level) if is_figure else clean(column.texts[level])
            graph.link(subject, graph.add(value, NodeRole.VALUE), EdgeKind.HAS, header)
            if is_figure:
                is_min, is_max, ordinal = (array[row] for array in reasoned[column])
                graph.link(subject, graph.add(str(ordinal), NodeRole.ORDINAL, ordinal), EdgeKind.ORDINAL, header)
                for relation in [EdgeKind.MIN] * int(is_min) + [EdgeKind.MAX] * int(is_max):
                    graph.link(subject, graph.add("true", NodeRole.FLAG, "true"), relation, header)


def _add_standings(graph: TextGraph, profile: Profile) -> None:
    for standing in chosen_standings(profile):
        better = standing.better if standing.are_systems or standing.better == "low" else ""
        role = {"high": NodeRole.METRIC_HIGH, "low": NodeRole.METRIC_LOW, "": NodeRole.METRIC}[better]
        metric = graph.add(standing.label, NodeRole.METRIC_TIED if standing.is_tied(0) else role)
        for entry, place in zip(standing.entries, (EdgeKind.FIRST, EdgeKind.SECOND), strict=False):
            graph.link(metric, graph.add(entry.name, NodeRole.SUBJECT, entry.name), place)
            graph.link(metric, graph.add(entry.shown, NodeRole.FIGURE), place)
        gap = margin(profile.table, standing, standing.entries[1])
        graph.link(metric, graph.add(gap, NodeRole.MARGIN), EdgeKind.MARGIN)
