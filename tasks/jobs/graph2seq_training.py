"""The training job for Graph2Seq, on any tasks of tables or graphs."""

import dataclasses
import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int

from graph_models import arrays, model, vocabulary, writer
from graph_models.arrays import Graphs, Token
from graph_models.graphs import NodeRole, TextGraph, to_graph
from graph_models.model import Architecture
from murmur_jax.data.table import Table
from murmur_jax.errors import ConfigError, MurmurError
from murmur_jax.meaning.results import clean, clean_table, plain_profile
from murmur_jax.models.weights import Weights, weights_of, with_weights
from murmur_jax.runtime.shapes import bucket, pad_rows
from murmur_jax.tables.results.paragraph import paragraph
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.step import Job, take_rows
from tasks.datasets import catalogue
from tasks.datasets.examples import Example, Load

_LENGTHS = (16, 24, 40, 72)
_MAX_VALIDATION_BATCHES = 32


@dataclasses.dataclass(frozen=True, kw_only=True)
class Graph2SeqConfig(TrainConfig):
    # Each of these lists splits, as in "scigen:train scigen:test". A task may be a TOML file.
    data: str
    validation: str = ""
    generated: str = ""  # Tables for which the pipeline writes further training text.
    model: Architecture = dataclasses.field(default_factory=Architecture)
    max_length: int = 120
    least_count: int = 3  # Of a word in the vocabulary.
    most_words: int = 4000


class Pair(NamedTuple):
    graph: TextGraph
    tokens: list[Token]


class Batch(NamedTuple):
    graphs: Graphs
    text: Int[np.ndarray, "batch length"]


def _examples(splits: str, load: Load) -> Iterator[Example]:
    for name, _, split in (item.rpartition(":") for item in splits.split()):
        if not name:
            raise ConfigError(f"write {split!r} as TASK:SPLIT, such as webnlg:train")
        yield from load(name, split)


def read_pairs(
    config: Graph2SeqConfig, written: str, generated: str = "", load: Load = catalogue.load
) -> Iterator[Pair]:
    copy = config.model.copy
    texts: dict[Example, list[bool]] = {}
    for is_generated, splits in enumerate((written, generated)):
        for example in _examples(splits, load):
            texts.setdefault(example, []).append(bool(is_generated))
    for example, kinds in texts.items():
        try:
            subject = example.read()
            subject = clean_table(subject) if isinstance(subject, Table) else subject
            arrays.node_bucket(graph := to_graph(subject, copy=copy))
        except MurmurError:
            continue
        references = list(example.references) if False in kinds else []
        if isinstance(subject, Table):
            references = [*map(clean, references)]
            if True in kinds and len(sentences := paragraph(plain_profile(subject), is_plain=True)) > 1:
                references.append(" ".join(sentence.text for sentence in sentences))
        for text in references:
            tokens = arrays.tokenise(text, graph, copy=copy)
            if tokens := _fitted(
                tokens, graph, config.max_length, only_known_figures=copy and isinstance(subject, Table)
            ):
                yield Pair(graph, tokens)


def _fitted(tokens: list[Token], graph: TextGraph, limit: int, *, only_known_figures: bool) -> list[Token]:
    """The first sentences that fit. One with a figure that is not in the graph would teach guessing."""
    known, kept = {node.text for node in graph.nodes}, list[Token]()
    ends = [at + 1 for at, token in enumerate(tokens[:-1]) if token.text == "."]
    for start, end in zip([0, *ends], [*ends, len(tokens)], strict=True):
        sentence = tokens[start:end]
        if only_known_figures and any(vocabulary.is_figure(t.text) and t.text not in known for t in sentence):
            continue
        if len(kept) + len(sentence) >= limit:
            break
        kept += sentence
    return kept


def count_words(pairs: Sequence[Pair], config: Graph2SeqConfig) -> vocabulary.Vocabulary:
    """A model that can copy has no figures to write, so every figure in its texts comes from its input."""

    def is_kept(word: str) -> bool:
        return not (config.model.copy and re.search(r"\d", word))

    graphs = {id(pair.graph): pair.graph for pair in pairs}.values()
    texts = ({*(node.text for node in g.nodes), *(edge.label for edge in g.edges)} for g in graphs)
    ordinals = (node.text for graph in graphs for node in graph.nodes if node.role == NodeRole.ORDINAL)
    read = (
        word
        for each in texts
        for text in sorted(each)
        for word in vocabulary.words(text)
        if not vocabulary.is_figure(word)
    )
    written = (token.text for pair in pairs for token in pair.tokens if not token.is_name and is_kept(token.text))
    return vocabulary.Vocabulary.count(written, [*read, *ordinals], least=config.least_count, most=config.most_words)


def materialise(pairs: Sequence[Pair], words: vocabulary.Vocabulary, config: Graph2SeqConfig) -> list[Batch]:
    """The examples of each shape. A shape too rare to be worth compiling joins the next that holds it."""
    lengths = [*(length for length in _LENGTHS if length < config.max_length), config.max_length]
    by_shape: dict[tuple[int, int], list[Pair]] = {}
    for pair in pairs:
        by_shape.setdefault((arrays.node_bucket(pair.graph), bucket(len(pair.tokens) + 1, lengths)), []).append(pair)
    largest = max(nodes for nodes, _ in by_shape), max(length for _, length in by_shape)
    by_shape.setdefault(largest, [])
    for shape in sorted(by_shape)[:-1]:
        if len(by_shape[shape]) < max(config.batch_size, len(pairs) // 24):
            larger = (other for other in by_shape if other != shape and other[0] >= shape[0] and other[1] >= shape[1])
            by_shape[min(larger, key=lambda other: other[1] * (other[0] + 32))] += by_shape.pop(shape)

    def stacked(nodes: int, length: int, group: list[Pair]) -> Batch:
        graphs = {id(pair.graph): pair.graph for pair in group}
        encoded = {key: arrays.encode_graph(graph, words, nodes) for key, graph in graphs.items()}
        texts = [arrays.encode_text(pair.tokens, pair.graph, words, copy=config.model.copy) for pair in group]
        columns = zip(*(encoded[id(pair.graph)] for pair in group), strict=True)
        return Batch(Graphs(*map(np.stack, columns)), pad_rows(texts, len(texts), length))  # type: ignore[arg-type]

    return [stacked(*shape, group) for shape, group in sorted(by_shape.items()) if group]


def plan_epoch(groups: Sequence[Batch], size: int, seed: Sequence[int]) -> list[tuple[Batch, np.ndarray]]:
    """Each batch's group and rows. A group's last batch is filled from its first."""
    rng = np.random.default_rng(seed)
    orders = (np.resize(rng.permutation(len(group.text)), (-(-len(group.text) // size), size)) for group in groups)
    batches = [(group, rows) for group, order in zip(groups, orders, strict=True) for rows in order]
    return [batches[at] for at in rng.permutation(len(batches))]


def graph2seq_job(config: Graph2SeqConfig, load: Load = catalogue.load) -> Job:
    pairs, held_out = (
        list(read_pairs(config, config.data, config.generated, load)),
        list(read_pairs(config, config.validation, load=load)),
    )
    if not pairs:
        raise ConfigError(f"{config.data} holds no table or graph with a text that fits max_length")
    words = count_words(pairs, config)
    training, validation = materialise(pairs, words, config), materialise(held_out, words, config) if held_out else []
    abstract = writer.abstract_model(config.model, words)
    fresh = jax.jit(lambda: model.Graph2Seq(config.model, len(words.spellings), words.outputs, nnx.Rngs(config.seed)))()
    epoch = functools.lru_cache(1)(lambda number: plan_epoch(training, config.batch_size, [config.seed, number]))
    batches = len(epoch(0))

    def batch(step: int, rows: np.ndarray) -> Batch:
        group, chosen = epoch(step // batches)[step % batches]
        return take_rows(group, chosen[rows])

    def loss(weights: Weights, batch: Batch, key: jax.Array | None = None) -> Float[Array, ""]:
        return model.loss(with_weights(abstract, weights), *batch, key)  # type: ignore[arg-type]

    kinds = sorted({"graph" if pair.graph.nodes[0].role == NodeRole.ENTITY else "table" for pair in pairs})
    return Job(
        frozen={},
        adapter=weights_of(fresh),
        loss=loss,
        batch=batch,
        settings=writer.checkpoint_settings(config.model, words, config.max_length, kinds),
        validation=[
            take_rows(*each) for each in plan_epoch(validation, config.batch_size, [0])[:_MAX_VALIDATION_BATCHES]
        ],
        measure=lambda weights, batch: {"valid_loss": loss(weights, batch)},
    )
