"""The paper's preprocessing: text without markup, stray symbols or accents."""

import dataclasses
import html
import re

from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.data.table import Table
from murmur_jax.english.mentions import unaccented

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
    texts = [column for column in table.columns if column.kind is Kind.TEXT]
    if not (marked := {column for column in texts if any(map(_MARKUP.search, column.texts))}):
        return table

    def retyped(column: Column) -> Column:
        cells = [[_MARKUP.sub(" ", cell)] for cell in column.source]
        typed = Table.from_rows([column.name], cells, keep_rows=True).columns[0]
        return dataclasses.replace(typed, label=column.label, better=column.better)

    return dataclasses.replace(table, columns=tuple(retyped(c) if c in marked else c for c in table.columns))
