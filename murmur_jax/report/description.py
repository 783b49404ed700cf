"""A description and its JSON form."""

import dataclasses
import itertools
import json
from typing import Any

FORMAT_VERSION = 1


@dataclasses.dataclass(frozen=True)
class Statement:
    """A sentence about a table."""

    text: str
    path: str  # `check` runs it.
    score: float  # The path's probability under the saliency model.
    cells: tuple[tuple[int, int], ...]  # The evidence, as zero-based (data row, column).
    wording: str = "exact"

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "cells": [list(cell) for cell in self.cells]}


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
class Description:
    source: str | None
    title: str | None
    statements: tuple[Any, ...]  # Statements for a table, and GraphStatements for a graph.
    notes: tuple[str, ...] = ()  # What reading left out or left as text, and why.
    kind: str = "table"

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

    def to_dict(self) -> dict[str, Any]:
        head = {"version": FORMAT_VERSION, "source": self.source, "kind": self.kind, "title": self.title}
        return {**head, "text": self.text, "statements": [statement.to_dict() for statement in self.statements]}

    def to_json(self) -> str:
        """One line."""
        line = json.dumps(self.to_dict(), ensure_ascii=False)
        # These are valid in JSON as they stand, but split a line or act on a terminal.
        return line.translate({code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)})
