"""Graph2Seq as a system."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from graph_models import arrays, writer
from graph_models.graphs import TextGraph, to_graph
from murmur_jax.data.graph import Graph
from murmur_jax.errors import ConfigError, ReadError
from tasks.datasets.outputs import Output
from tasks.systems.base import Brief, Input, Services, System, ask


@dataclasses.dataclass(frozen=True)
class Graph2SeqSystem(System):
    encoder: Literal["gcn", "graphsage"] = "gcn"  # Chooses among the shipped checkpoints.
    checkpoint: str | None = None  # A folder that training wrote, in their place.
    beams: int = 4
    no_repeat: int = 4  # No run of this many words or names comes twice in a sentence; 0 allows any.

    def __post_init__(self) -> None:
        if self.beams < 1 or self.no_repeat < 0:
            raise ConfigError("beams must be at least 1, and no_repeat at least 0")

    def load(self, service: str) -> Any:
        shipped = writer.SHIPPED / (self.encoder + "_webnlg" * (service == "graph"))
        return writer.Graph2SeqWriter(Path(self.checkpoint or shipped), beams=self.beams, no_repeat=self.no_repeat)

    def write(self, inputs: Sequence[Input], brief: Brief, services: Services) -> Iterator[Output]:
        kind = "graph" if isinstance(inputs[0].subject, Graph) else "table"
        service = services(kind)
        if kind not in service.kinds:
            raise ReadError(f"the checkpoint was trained on no {kind}")

        def graph(each: Input) -> TextGraph:
            arrays.node_bucket(found := to_graph(each.structured(), copy=service.copies))
            return found

        return (Output((text,)) for text in ask(service, map(graph, inputs)))
