"""A description and its JSON form."""

import dataclasses
import json
from typing import Any

FORMAT_VERSION = 1


@dataclasses.dataclass(frozen=True)
class Statement:
    text: str
    path: str  # `check` runs it.
    score: float  # The path's probability under the saliency model.
    cells: tuple[tuple[int, int], ...]  # The evidence, as zero-based (data row, column).
    wording: str = "exact"


@dataclasses.dataclass(frozen=True)
class Description:
    source: str | None
    title: str | None
    statements: tuple[Statement, ...]
    notes: tuple[str, ...] = ()  # What reading left out or left as text, and why.
    kind: str = "table"

    @property
    def text(self) -> str:
        return " ".join(statement.text for statement in self.statements)

    def __str__(self) -> str:
        return "\n".join(statement.text for statement in self.statements)

    def to_dict(self) -> dict[str, Any]:
        statements = [
            {**vars(statement), "cells": [list(cell) for cell in statement.cells]} for statement in self.statements
        ]
        head = {"version": FORMAT_VERSION, "source": self.source, "kind": self.kind, "title": self.title}
        return {**head, "text": self.text, "statements": statements}

    def to_json(self) -> str:
        """One line."""
        line = json.dumps(self.to_dict(), ensure_ascii=False)
        # These are valid in JSON as they stand, but split a line or act on a terminal.
        return line.translate({code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)})
