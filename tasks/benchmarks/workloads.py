"""The benchmarks' inputs: data sets from MURMUR_DATA_DIR or else made-up ones, and what the searches ask about them."""

import functools
import os
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from murmur_jax import engines
from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table
from murmur_jax.graphs.facts import facts_of
from murmur_jax.narrating import describe_graphs
from murmur_jax.pipeline import describe_tables
from murmur_jax.rewording.requests import Proposal, Write
from murmur_jax.scoring.loading import load_heads
from murmur_jax.scoring.requests import Request
from murmur_jax.search.scheduler import Service
from tasks.benchmarks import Options
from tasks.datasets import sources
from tasks.datasets.examples import Example

Item = TypeVar("Item")
_MADE_UP = 1000
_WORDS = "Alder Birch Cedar Dale Elm Fern Glen Heath Isle Juniper Knoll Larch Marsh North Oak Pine".split()


def made_up_table(rng: random.Random, rows: int) -> Example:
    columns: dict[str, Callable[[int], object]] = {
        "Order": lambda at: f"A-{at + 1}",
        "Date": lambda _: f"{rng.randint(2021, 2024)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        "Customer": lambda _: f"{rng.choice(_WORDS)} {rng.choice(_WORDS)} Ltd",
        "Region": lambda _: rng.choice(_WORDS[:4]),
        "Product": lambda _: rng.choice(_WORDS[4:]),
        "Units": lambda _: rng.randint(1, 40),
        "Revenue": lambda _: f"${rng.lognormvariate(6, 1):,.2f}",
        "Discount": lambda _: f"{rng.randint(0, 30)}%",
    }
    cells = tuple(tuple(str(make(at)) for make in columns.values()) for at in range(rows))
    path = f"eq {{ hop {{ filter_eq {{ all_rows ; Order ; A-1 }} ; Product }} ; {cells[0][4]} }}"
    return Example(str(rng.random()), title=f"{rng.choice(_WORDS)} orders", header=(*columns,), rows=cells, path=path)


def made_up_graph(rng: random.Random, size: int) -> Example:
    """With its exact wording for a reference. A subject has up to five triples."""
    names = [f"{rng.choice(_WORDS)} {rng.choice(_WORDS)} {at + 2}" for at in range(size + 1)]
    predicates = "owner leader river capital region".split()
    example = Example("", triples=tuple((names[at // 5], predicates[at % 5], names[at + 1]) for at in range(size)))
    return example._replace(references=(" ".join(each.sentence for each in facts_of(example.read())),))  # type: ignore[arg-type]


def load(name: str, split: str) -> list[Example]:
    """Straight from the files, since TensorFlow's memory would be counted as ours."""
    if root := os.environ.get("MURMUR_DATA_DIR"):
        return list(sources.SOURCES[name].read(functools.partial(sources.find_under, Path(root)), split))
    rng = random.Random(split)
    make, sizes = (made_up_graph, (1, 7)) if name == "webnlg" else (made_up_table, (5, 25))
    return [make(rng, rng.randint(*sizes)) for _ in range(_MADE_UP)]


def sample(items: Sequence[Item], count: int) -> list[Item]:
    return random.Random(0).sample(items, min(count, len(items)))


def tables(options: Options) -> list[Table]:
    return [each.table() for each in sample(load("logicnlg", options.split), options.limit)]


def graphs(options: Options) -> list[Graph]:
    return [Graph.from_triples(each.triples) for each in sample(load("webnlg", options.split), options.limit)]


class Recorder:
    """A service that notes each request with its answer."""

    def __init__(self, service: Any) -> None:
        self._service, self.answers = service, dict[Any, Any]()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._service, name)

    def submit(self, requests: Sequence[Any]) -> Callable[[], list[Any]]:
        wait = self._service.submit(requests)

        def collect() -> list[Any]:
            self.answers.update(zip(requests, answers := wait(), strict=True))
            return answers

        return collect


class _Echo:
    """Answers for models with random weights, whose texts would all be refused before any entailment was asked."""

    group_size = 64

    def submit(self, batches: Sequence[Sequence[Any]]) -> Callable[[], list[Any]]:
        return lambda: [[Proposal(" ".join(r.inputs), 1) if isinstance(r, Write) else 1 for r in b] for b in batches]


def meaning_service(options: Options) -> Service:
    return engines.meaning_service(options.meaning_adapter, None)


def forgetting(options: Options) -> Callable[[], None]:
    """Drops the encodings of tables. With an adapter of the user's, the meaning model has its own."""
    services = [
        engines.saliency_service(each, None) for each in {options.adapter, load_heads(options.meaning_adapter)[1]}
    ]

    def forget() -> None:
        for service in services:
            service.forget()

    return forget


def saliency_requests(subjects: Sequence[Table], options: Options) -> list[Request]:
    recorder: Any = Recorder(engines.saliency_service(options.adapter, None))
    list(describe_tables(subjects, recorder, meaning_service(options), 5))
    return list(recorder.answers)


def wording_requests(kind: type[Item], options: Options) -> list[Item]:
    """Each distinct request of this kind that describing the graphs makes."""
    recorder: Any = Recorder(_Echo() if options.is_random else engines.wording_service(options.modules))
    list(describe_graphs(graphs(options), recorder, "tuned"))
    return list(dict.fromkeys(each for batch in recorder.answers for each in batch if isinstance(each, kind)))
