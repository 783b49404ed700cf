"""Loads a Graph2Seq checkpoint, and writes about tables and graphs on this host's devices."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
from flax import nnx

from graph_models import arrays
from graph_models.graphs import TextGraph
from graph_models.model import Architecture, Graph2Seq, generate
from graph_models.vocabulary import Vocabulary
from murmur_jax.models import adapters
from murmur_jax.models.weights import with_weights
from murmur_jax.runtime.pmapped import Pmapped, Replicas

ROLE = "graph2seq"
SHIPPED = Path(__file__).parent / "weights"
_HYPOTHESES_PER_CPU = 64


def checkpoint_settings(
    config: Architecture, vocabulary: Vocabulary, max_length: int, kinds: Sequence[str]
) -> dict[str, Any]:
    """With the weights, all that the writer needs. `kinds` are those of "table" and "graph" that it was trained on."""
    words = {"vocabulary": vocabulary.spellings, "outputs": vocabulary.outputs}
    return {"role": ROLE, "model": dataclasses.asdict(config), **words, "max_length": max_length, "kinds": list(kinds)}


def abstract_model(config: Architecture, vocabulary: Vocabulary) -> Graph2Seq:
    return jax.eval_shape(lambda: Graph2Seq(config, len(vocabulary.spellings), vocabulary.outputs, nnx.Rngs(0)))


class Graph2SeqWriter:
    def __init__(self, folder: Path, *, beams: int, no_repeat: int) -> None:
        weights, settings = adapters.load_adapter(folder, ROLE)
        config = Architecture(**settings["model"])
        self.vocabulary = Vocabulary(settings["vocabulary"], settings["outputs"])
        self.copies, self.kinds = config.copy, settings["kinds"]
        replicas = Replicas(with_weights(abstract_model(config, self.vocabulary), weights))
        search = functools.partial(
            generate,
            max_length=settings["max_length"],
            beams=beams,
            no_repeat=no_repeat,
            stop=self.vocabulary.write("."),
        )
        self.generate = Pmapped(search, replicas, lambda _: max(1, _HYPOTHESES_PER_CPU // beams))
        self.group_size = 2 * _HYPOTHESES_PER_CPU * replicas.capacity

    def submit(self, graphs: Sequence[TextGraph]) -> Callable[[], list[str]]:
        wait = self.generate.submit([arrays.encode_graph(g, self.vocabulary, arrays.node_bucket(g)) for g in graphs])
        return lambda: [
            arrays.decode_text(found.tokens[: found.length].tolist(), graph, self.vocabulary)
            for graph, found in zip(graphs, wait(), strict=True)
        ]
