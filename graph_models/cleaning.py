"""The paper's preprocessing: text without markup, stray symbols or accents."""

import html
import re

from murmur_jax.data.cells import Kind
from murmur_jax.data.table import Table
from murmur_jax.wording.mentions import unaccented

# HTML, SciGen's marks of style, and what PDF extraction leaves of a glyph. "<5" and "<unk>" are content.
_MARKUP = re.compile(
    r"</?(?:b|i|u|em|strong|su[bp]|br|span|p|a|bold|italic)(?: [^<>]*)?/?>|"
    r"\[(?:BOLD|ITALIC|EMPTY|CONTINUE)\]|\(cid:\d+\)"
)
_SYMBOLS = re.compile(r"[*∗†‡§¶⋆★◊♦♣♠•\\{}]")


def clean(text: str) -> str:
    return " ".join(unaccented(_SYMBOLS.sub("", _MARKUP.sub(" ", html.unescape(text)))).split())


def clean_table(table: Table) -> Table:
    """The table itself, unless markup in its cells kept figures from being read."""
    if not any(_MARKUP.search(text) for column in table.columns if column.kind is Kind.TEXT for text in column.texts):
        return table
    rows = zip(*(map(clean, column.source) for column in table.columns), strict=True)
    return Table.from_rows([clean(column.name) for column in table.columns], list(rows), title=table.title)
