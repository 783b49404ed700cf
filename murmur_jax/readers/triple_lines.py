"""Reads lines of `subject | predicate | object`."""

import re

from murmur_jax.data.graph import Graph, TripleLimit
from murmur_jax.errors import ReadError

_HEADERS = (["subject", "predicate", "object"], ["head", "relation", "tail"], ["subject", "relation", "object"])
_AMBIGUOUS = (
    "it may be a table of three columns; pass --delimiter '|' if it is, "
    "or open it with the line 'subject | predicate | object' if it holds triples"
)


def _fields(line: str) -> list[str]:
    """A bar with no spaces around it may be part of a name, when the others have them."""
    line = line.strip()
    line = line.removeprefix("|").removesuffix("|") if line.endswith("|") else line
    spaced = re.split(r"\s\|\s", line)
    return [field.strip() for field in (spaced if len(spaced) == 3 else line.split("|"))]


def _is_content(line: str) -> bool:
    return bool(line.strip(" \t|:-")) and not (line.lstrip().startswith(("#", "```")) and line.count("|") != 2)


def looks_like_triples(text: str) -> bool:
    return len(_fields(next(filter(_is_content, text[:100_000].splitlines()), ""))) == 3


def read_triple_lines(text: str, limit: TripleLimit) -> Graph:
    rows: dict[tuple[str, ...], None] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if _is_content(line):
            if len(fields := _fields(line)) != 3 or not all(fields):
                raise ReadError(f"line {number} is not 'subject | predicate | object'")
            rows[tuple(fields)] = None
            limit.check(len(rows) - 1)
    triples = [row for row in rows if [field.lower() for field in row] not in _HEADERS]
    if len(triples) == len(rows) > 1:
        # A table's middle column holds figures or names, under a header whose first cell names no row.
        predicates, subjects = [row[1] for row in triples], [row[0] for row in triples]
        are_names = all(re.fullmatch(r"(?:[A-Z][^\sA-Z]* ?)+", predicate) for predicate in predicates[1:])
        has_figures = any(not re.search(r"[^\W\d_]", predicate) for predicate in predicates)
        if has_figures or (are_names and subjects[0] not in subjects[1:] + [row[2] for row in triples]):
            raise ReadError(_AMBIGUOUS)
    limit.check(len(triples))
    return Graph.from_triples(triples)
