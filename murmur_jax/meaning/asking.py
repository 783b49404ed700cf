"""Asks a language model what a table means. All that the model is shown of a table is put together here."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from murmur_jax.data import cells
from murmur_jax.data.column import Column
from murmur_jax.data.table import Table
from murmur_jax.english.morphology import singular
from murmur_jax.meaning.dictionaries import noun_phrase
from murmur_jax.meaning.value import Aggregation, Author, Decision, Meaning, Role, decide

MAX_ASKED_COLUMNS = 60
MAX_SAMPLE_LENGTH = 40
MAX_HEADER_LENGTH = 80
MAX_TITLE_LENGTH = 120
_NEIGHBOURS = 3  # Headers on each side of a column that are shown with it.
_REMEMBERED = 256
_BY = Author.LANGUAGE_MODEL
_AGGREGATIONS = {*Aggregation} - {Aggregation.MIXED}  # Whether a column mixes metrics is for the data to show.
_NON_ANSWERS = ("none", "n/a", "unknown", "null", "row")


class SchemaQuestion(NamedTuple):
    """A "table" is answered with `noun | main column`, and a "column" with `role | aggregation | better | phrase`."""

    topic: str
    lines: tuple[str, ...]  # The title and headers; for a column, also its own header and its values.


class Adviser:
    """Proposes a table's meaning, and asks only once for tables with the same headers and kinds."""

    def __init__(self, ask: Callable[[Sequence[SchemaQuestion]], Sequence[str]]) -> None:
        self._ask = ask
        self._known: dict[tuple[tuple[str, cells.Kind], ...], Meaning] = {}

    def __call__(self, table: Table) -> Meaning:
        schema = tuple((column.name, column.kind) for column in table.columns)
        meaning = self._known.pop(schema, None) or self._propose(table)
        self._known[schema] = meaning  # The most recently used comes last.
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]
        return meaning

    def _propose(self, table: Table) -> Meaning:
        names = [column.name for column in table.columns[:MAX_ASKED_COLUMNS]]
        about_table, *about_columns = self._ask(questions(table))
        answers = zip(about_columns, names, strict=True)
        return Meaning.of(_read_table(about_table, names), *(_read_column(answer, name) for answer, name in answers))


def questions(table: Table) -> list[SchemaQuestion]:
    """One about the table, then one about each column."""
    columns, title = table.columns[:MAX_ASKED_COLUMNS], _quoted(table.title or "", MAX_TITLE_LENGTH)
    headers = [_quoted(column.name, MAX_HEADER_LENGTH) for column in columns]
    asked = [SchemaQuestion("table", (title, ", ".join(headers)))]
    for at, column in enumerate(columns):
        nearby = ", ".join(headers[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1])
        asked.append(SchemaQuestion("column", (title, nearby, headers[at], _values(column))))
    return asked


def _values(column: Column) -> str:
    """Its first, middle and last values when sorted, which the order of the rows cannot change."""
    count = len(column.texts)
    levels = sorted({0, count // 2, count - 1}) if count else []
    samples = [_quoted(column.texts[level], MAX_SAMPLE_LENGTH) for level in levels]
    return ", ".join([column.kind.value, f"{count} distinct", *samples])


def _quoted(text: str, most: int) -> str:
    """On one line and in quotes, with no `<|end|>` or `</s>` that a model would take for a token of its own."""
    quoted = json.dumps(cells.tidy(text)[:most], ensure_ascii=False)
    return re.sub(r"<(?=[^\s\d=])", r"\\u003c", quoted)


def _read_table(answer: str, names: Sequence[str]) -> Iterator[Decision]:
    noun, bar, main = (part.strip() for part in answer.partition("|"))
    if bar:
        named = {cells.fold(text): name for name in names for text in (name, _quoted(name, MAX_HEADER_LENGTH))}
        phrase = _phrase(noun, header="")
        yield from decide(_BY, noun=phrase and singular(phrase), main=named.get(cells.fold(main)))


def _read_column(answer: str, name: str) -> Iterator[Decision]:
    *choices, phrase = (part.strip() for part in answer.split("|"))
    if len(choices) != 3:
        return
    role, aggregation, better = map(str.lower, choices)
    if role not in {*Role} or (role == Role.MEASURE and aggregation not in _AGGREGATIONS):
        return
    yield from decide(_BY, name, role=Role(role), phrase=_phrase(phrase, name))
    if role == Role.MEASURE:
        better_end = better if better in ("high", "low") else None
        yield from decide(_BY, name, aggregation=Aggregation(aggregation), better=better_end)


def _phrase(text: str, header: str) -> str | None:
    """A phrase is printed unchecked, so it may bring no figure of its own."""
    phrase = noun_phrase(text.strip('"'))
    adds_digits = not {*re.findall(r"\d+", text)} <= {*re.findall(r"\d+", header)}
    return None if adds_digits or (phrase or "").lower() in _NON_ANSWERS else phrase
