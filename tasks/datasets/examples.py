"""The one form of an example, for every data set and for users' JSON Lines."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table
from murmur_jax.errors import ReadError
from tasks.datasets.linear import linear_graph, linear_table


class Example(NamedTuple):
    """A graph, a table or only a text, with what people wrote about it."""

    id: str
    references: tuple[str, ...] = ()
    triples: tuple[tuple[str, ...], ...] = ()
    title: str = ""
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    subjects: int = 0  # The first columns that are row headers, and so never figures.
    path: str = ""  # A logical form that the references word.
    text: str = ""  # The input, when it is neither a graph nor a table.
    group: str = ""  # The part of its split for which scores are also given.
    description: str = ""  # All that a paper says of the table, where the reference is a part of that.

    def read(self) -> Table | Graph:
        return Graph.from_triples(self.triples, title=self.title or None) if self.triples else self.table()

    def table(self) -> Table:
        return Table.from_rows(self.header, self.rows, title=self.title, text=self.header[: self.subjects])

    @property
    def source(self) -> str:
        """What a sequence model reads."""
        if self.triples:
            return linear_graph(Graph.from_triples(self.triples))
        return self.text or linear_table(self.title, self.header, self.rows, self.path)


def cells(rows: Sequence[Sequence[object]]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple("" if cell is None else str(cell) for cell in row) for row in rows)


def parse_example(line: str | bytes, default_id: str) -> Example:
    """A JSON object with `triples`, or `header` and `rows`, or `text`; and perhaps `id`, `title` and `references`."""
    try:
        record = json.loads(line, parse_float=str)  # 7.50 keeps the digits that were written.
    except ValueError as error:
        raise ReadError(f"the line is not JSON: {error}") from None
    if not isinstance(record, dict) or not any(record.get(key) for key in ("triples", "rows", "text")):
        raise ReadError("the line must be a JSON object with triples, or header and rows, or text")

    def listed(key: str, kind: Any) -> list[Any]:
        value = record.get(key) or []
        if not isinstance(value, list) or not all(isinstance(item, kind) for item in value):
            raise ReadError(f"{key} must be a list of {'lists' if kind is list else 'strings'}")
        return value

    if isinstance(record.get("references"), str):
        record["references"] = [record["references"]]
    example = Example(
        str(record.get("id", default_id)),
        tuple(listed("references", str)),
        cells(listed("triples", list)),
        header=tuple(map(str, listed("header", str | int))),
        rows=cells(listed("rows", list)),
        **{key: str(record.get(key) or "") for key in ("title", "path", "text", "group")},  # type: ignore[arg-type]
    )
    for number, row in enumerate(example.rows, 1):
        if len(row) != len(example.header):
            raise ReadError(f"row {number} has {len(row)} cells, but the header has {len(example.header)}")
    if any(len(triple) != 3 for triple in example.triples):
        raise ReadError("a triple is a subject, a predicate and an object")
    return example


def numbered_lines(file: Path) -> Iterator[tuple[int, bytes]]:
    with file.open("rb") as lines:
        yield from ((number, line) for number, line in enumerate(lines, 1) if line.strip())


Load = Callable[[str, str], Sequence[Example]]  # Of a task and a split.


def by_table(examples: Iterable[Example]) -> list[list[Example]]:
    tables: dict[str, list[Example]] = {}
    for example in examples:
        tables.setdefault(example.id, []).append(example)
    return list(tables.values())


def read_examples(file: Path) -> Iterator[Example]:
    for number, line in numbered_lines(file):
        try:
            example = parse_example(line, str(number))
            if not example.references:
                raise ReadError("an example needs references")
            if example.triples:
                example.read()
        except ReadError as error:
            raise ReadError(f"{file}: line {number}: {error}") from None
        yield example
