"""Descriptions as Markdown, in which the data's own text stays text."""

import re

from murmur_jax.english import printable
from murmur_jax.render.report import Report


def escaped(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>&|~$#@]|(?<=\w):(?=//|\w+:)|(?<=www)\.", r"\\\g<0>", printable(text))
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+=]))", r"\1\\", text)  # Or it would open a list.


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {printable(text)} {fence}"


def to_markdown(description: Report) -> str:
    """A heading, the text, and each statement's evidence as a numbered list."""
    heading = description.title or description.part
    blocks = [f"## {escaped(heading)}"] if heading else []
    blocks += [escaped(" ".join(sentences)) for sentences in description.paragraphs if sentences]
    evidence = [
        _code(each.path) if description.kind == "table" else ", ".join(_code(" | ".join(t)) for t in each.triples)
        for each in description.statements
    ]
    if evidence:
        blocks += ["Evidence:", "\n".join(f"{number}. {line}" for number, line in enumerate(evidence, 1))]
    return "\n\n".join(blocks)
