"""A report, in each of its formats."""

import html
import json
from typing import Any

from murmur_jax.data.options import MEANING_OPTIONS
from murmur_jax.data.table import Table
from murmur_jax.meaning import file
from murmur_jax.render.markdown import to_markdown
from murmur_jax.render.page import to_html
from murmur_jax.render.report import Report

FORMAT_VERSION = 1


class Description(Report):
    def to_dict(self) -> dict[str, Any]:
        head = {"version": FORMAT_VERSION, "source": self.source, "kind": self.kind, "title": self.title}
        head |= {"sheet": self.part} if self.part else {}
        body = {"text": self.text, "statements": [statement.to_dict() for statement in self.statements]}
        if not (self.meaning and isinstance(self.subject, Table)):
            return head | body
        reading = {name: value for name, value in self.subject.options.given().items() if name not in MEANING_OPTIONS}
        return (
            head
            | body
            | {"options": json.loads(json.dumps(reading, default=list)), "meaning": file.to_dict(self.meaning)}
        )

    def to_json(self) -> str:
        """One line."""
        line = json.dumps(self.to_dict(), ensure_ascii=False)
        # These are valid in JSON as they stand, but split a line or act on a terminal.
        return line.translate({code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)})

    def to_markdown(self) -> str:
        return to_markdown(self)

    def to_html(self) -> str:
        """A whole page."""
        return to_html([self])

    def _repr_html_(self) -> str:
        """In a notebook the page gets a frame of its own, where its script and styles touch nothing else."""
        frame = 'sandbox="allow-scripts" title="Findings" style="width:100%;height:52rem;border:0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.to_html())}"></iframe>'
