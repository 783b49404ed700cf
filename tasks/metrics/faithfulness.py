"""What rules can check against the input: paths that hold, and names that are left out or made up."""

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from murmur_jax.data.graph import Graph
from murmur_jax.data.numbers import find_numbers
from murmur_jax.data.table import Table
from murmur_jax.english.mentions import find_all_names, find_mentions, replace_mentions, unaccented
from murmur_jax.errors import MurmurError
from murmur_jax.logic.executor import execute
from murmur_jax.logic.syntax import parse
from murmur_jax.meaning.results import clean_table
from tasks.datasets.examples import Example
from tasks.datasets.outputs import Output
from tasks.metrics import Measure

_PROTOCOL = (
    "by rule, in each text. Omissions: triples whose subject or object is not named. Inventions: figures that are in "
    "neither the input nor a true path, and for graphs capitalised words that are not in the input. Synonyms count "
    "against a text, and a wrong relation between right names does not"
)


def is_true(path: str, table: Table) -> bool:
    try:
        return execute(parse(path), table) is True
    except MurmurError:
        return False


def _figures(text: str) -> set[Decimal]:
    return {number.digits for number in find_numbers(text)}


def _of_graph(graph: Graph, text: str) -> tuple[int, int]:
    names = sorted({term.name for triple in graph.triples for term in (triple.subject, triple.object)})
    named = {mention.name for mention in find_all_names(text, names)}
    omitted = sum(not named >= {triple.subject.name, triple.object.name} for triple in graph.triples)
    source = unaccented(" ".join(term.name for triple in graph.triples for term in triple)).lower()
    rest = unaccented(replace_mentions(text, find_mentions(text, names), lambda _: "_"))
    runs = re.findall(r"(?<=[^.!?] )[A-Z][a-z]+(?: [A-Z][a-z]+)*", rest)
    invented = {run for run in runs if any(word[:4] not in source for word in run.lower().split())}
    return omitted, len(invented) + len(_figures(rest) - _figures(source))


def _counts(example: Example, output: Output) -> list[float]:
    """Graphs, tables, paths, true paths, omissions, inventions, statements."""
    if example.triples:
        return [1, 0, 0, 0, *_of_graph(Graph.from_triples(example.triples), output.text), 0]
    table = example.table() if output.paths else None
    true = [path for path in output.paths if table and (is_true(path, table) or is_true(path, clean_table(table)))]
    given = " ; ".join([example.text, example.title, example.path, *example.header, *sum(example.rows, ()), *true])
    invented = _figures(output.text) - _figures(given) - _figures(given.replace(",", " "))
    return [0, 1, len(output.paths), len(true), 0, len(invented), len(output.statements)]


def faithfulness(examples: Sequence[Example], outputs: Sequence[Output]) -> Measure:
    def total(sums: np.ndarray) -> dict[str, float]:
        graphs, tables, paths, true, omitted, invented, statements = sums
        scores = {"inventions": invented / (graphs + tables)}
        scores |= {"omissions": omitted / graphs} if graphs else {}
        scores |= {"statements": statements / tables} if tables else {}
        return scores | ({"percent_paths_true": 100 * true / paths} if paths else {})

    return Measure(_PROTOCOL, np.array([*map(_counts, examples, outputs)], float), total)
