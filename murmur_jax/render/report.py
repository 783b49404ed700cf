"""What was said of one table or graph, with the evidence."""

import dataclasses
import itertools
from typing import Any

from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table
from murmur_jax.meaning.value import Meaning

MAX_CELLS = 500


@dataclasses.dataclass(frozen=True)
class Statement:
    """A sentence about a table."""

    text: str
    path: str  # `check` runs it.
    score: float  # The path's probability under the saliency model; for a finding, its worth on that scale.
    cells: tuple[tuple[int, int], ...]  # The evidence, as zero-based (data row, column): at most MAX_CELLS of it.
    wording: str = "exact"
    cell_count: int = 0  # All of it.
    sources: tuple[str, ...] = ()  # Where it stands in the file, as `Sheet1!B2:B7` or `lines 2-7, Gold`.

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "cells": [list(cell) for cell in self.cells], "sources": list(self.sources)}


@dataclasses.dataclass(frozen=True)
class GraphStatement:
    """One or more sentences that say some of a graph's triples."""

    sentences: tuple[str, ...]
    triples: tuple[tuple[str, str, str], ...]
    steps: tuple[dict[str, Any], ...]  # How the text was made, and what the gate said of each proposal.
    score: float  # The value of the last step.
    wording: str
    paragraph: int

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def to_dict(self) -> dict[str, Any]:
        evidence = {"triples": [list(triple) for triple in self.triples], "steps": list(self.steps)}
        return {
            "text": self.text,
            **evidence,
            "score": self.score,
            "wording": self.wording,
            "paragraph": self.paragraph,
        }


@dataclasses.dataclass(frozen=True)
class Report:
    source: str | None
    title: str | None
    statements: tuple[Any, ...]  # Statements for a table, and GraphStatements for a graph.
    notes: tuple[str, ...] = ()  # What reading left out or left as text, and why.
    kind: str = "table"
    subject: Table | Graph | None = dataclasses.field(default=None, compare=False, repr=False)  # What was described.
    meaning: Meaning | None = dataclasses.field(
        default=None, compare=False, repr=False
    )  # What a table was taken to mean.

    @property
    def part(self) -> str | None:
        """Which sheet of a workbook, or which table of a page."""
        return self.subject.origin.name if isinstance(self.subject, Table) else None

    @property
    def paragraphs(self) -> list[list[str]]:
        """The sentences of each paragraph."""
        if self.kind == "table":
            return [[statement.text for statement in self.statements]]
        groups = itertools.groupby(self.statements, key=lambda statement: statement.paragraph)
        return [[sentence for statement in group for sentence in statement.sentences] for _, group in groups]

    @property
    def text(self) -> str:
        return "\n\n".join(map(" ".join, self.paragraphs))

    def __str__(self) -> str:
        return "\n\n".join(map("\n".join, self.paragraphs))
