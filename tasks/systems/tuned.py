"""The supervised baselines: a fine-tuned T5 writes the text in one pass, or writes a path that is then worded."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from murmur_jax import engines
from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table
from murmur_jax.english.mentions import unaccented
from murmur_jax.errors import ReadError
from murmur_jax.models import adapters, hub, t5
from murmur_jax.rewording.requests import Write
from murmur_jax.rewording.writers import Limits, T5Writer
from tasks.datasets.linear import SEPARATOR, linearise, with_braces
from tasks.datasets.outputs import Output
from tasks.systems.base import Batched, Brief, Input, Services, System, ask
from tasks.systems.murmur import load_realization, realize

SHIPPED = Path(__file__).parent.parent / "weights"


def load_text_model(folder: Path, beams: int) -> Batched:
    weights, settings = adapters.load_adapter(folder, "text")
    base = hub.find_checkpoint(settings["base"])
    tokenizer, longest, most = hub.read_tokenizer(base), settings["source_length"], settings["target_length"]
    tokenizer.enable_truncation(longest)
    limits = Limits((*(n for n in (112,) if n < longest), longest), 24, most, 16, keeps_unfinished=True)
    model = t5.T5_FORMAT.load(base, weights, on_device=False)
    writer = T5Writer(
        model, tokenizer, lambda each: each.inputs[0], limits, beams=beams, shortlist=settings["shortlist"]
    )
    return Batched(writer, 256, asks_by_column=settings["data"].startswith("table_to_"))


def _requests(each: Input, count: int, order: int, *, by_column: bool) -> tuple[Write, ...]:
    """A model that learnt to speak of one column at a time is asked about `count` of them in turn."""
    subject, topics = each.subject, [each.path]
    if isinstance(subject, Table) and by_column and not each.path:
        topics = list(itertools.islice(itertools.cycle(column.name for column in subject.columns), count))
    lines = [subject] if isinstance(subject, str) else [linearise(subject, order, topic) for topic in topics]
    return tuple(Write("text", (unaccented(line),)) for line in lines)


def _texts(service: Any, inputs: Sequence[Input], count: int, order: int) -> Iterator[tuple[str, ...]]:
    requests = (_requests(each, count, order, by_column=service.asks_by_column) for each in inputs)
    return (tuple(proposal.text for proposal in proposals) for proposals in ask(service, requests))


@dataclasses.dataclass(frozen=True)
class OnePass(System):
    adapter: str | None = None  # In place of the shipped ones, for graphs and for tables.
    beams: int = 1
    order: int = 0  # Seeds a shuffle of the triples or rows; 0 leaves them.

    def load(self, service: str) -> Any:
        return load_text_model(Path(self.adapter or SHIPPED / service), self.beams)

    def write(self, inputs: Sequence[Input], brief: Brief, services: Services) -> Iterator[Output]:
        is_graph, count = isinstance(inputs[0].subject, Graph), 1 if inputs[0].path else brief.sentences
        is_known = is_graph or (
            isinstance(inputs[0].subject, Table) and brief.style == "findings" and not inputs[0].path
        )
        if not (self.adapter or is_known):
            raise ReadError(
                "no shipped model writes that: train one, as configs/t5_scigen.toml does, and name its folder"
            )
        shipped = "t5_webnlg" if is_graph else "t5_tables"
        written = _texts(services("own" if self.adapter else shipped), inputs, count, self.order)
        return (Output.of_line(SEPARATOR.join(texts)) for texts in written)


@dataclasses.dataclass(frozen=True)
class PathModel(System):
    """The paper's BART + SR. Nothing checks the path, so it may be false or may not parse."""

    modules: engines.Modules = dataclasses.field(default_factory=lambda: engines.Modules("prompted"))
    adapter: str | None = None
    seed: int = 0
    order: int = 0

    def load(self, service: str) -> Any:
        if service == "realization":
            return load_realization(self.modules, self.seed)
        return load_text_model(Path(self.adapter or SHIPPED / "t5_paths"), 1)

    def write(self, inputs: Sequence[Input], brief: Brief, services: Services) -> Iterator[Output]:
        tables = [each.subject for each in inputs if isinstance(each.subject, Table)]
        if len(tables) < len(inputs):
            raise ReadError("this system reads only tables")
        written = _texts(services("paths"), inputs, brief.sentences, self.order)
        return realize(tables, ([*map(with_braces, paths)] for paths in written), services)
