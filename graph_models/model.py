"""Graph2Seq: its likelihood of a text, and its search for one."""

import dataclasses
from typing import Any, Literal

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from graph_models import vocabulary
from graph_models.arrays import NO_CHOICE, Graphs
from graph_models.decoder import Decoder, links_from, quoted_by, refocus
from graph_models.encoders import GcnLayer, SageLayer
from graph_models.graphs import RELATIONS, ROLES, NodeRole
from graph_models.layers import dropout, vectors
from murmur_jax.errors import ConfigError
from murmur_jax.models.decoding import Decoded, decode
from murmur_jax.models.layers import MASKED, layer_norm
from murmur_jax.models.products import multiply

_TINY = 1e-20


@dataclasses.dataclass(frozen=True)
class Architecture:
    encoder: Literal["gcn", "graphsage"] = "gcn"
    aggregator: Literal["mean", "pool"] = "mean"  # GraphSAGE's, as is the next.
    neighbours: int = 5  # Drawn for each node, direction and layer.
    layers: int = 2
    dim: int = 128
    hidden: int = 256
    attention: int = 64
    dropout: float = 0.15
    copy: bool = True  # The paper's model has only its vocabulary.

    def __post_init__(self) -> None:
        for key in ("neighbours", "layers", "dim", "hidden", "attention"):
            if getattr(self, key) < 1:
                raise ConfigError(f"model.{key} must be at least 1")
        if not 0 <= self.dropout < 1:
            raise ConfigError("model.dropout must be at least 0 and below 1")


class Graph2Seq(nnx.Module):
    def __init__(self, config: Architecture, words: int, outputs: int, rngs: nnx.Rngs) -> None:
        self.config, self.outputs, dim = config, outputs, config.dim
        self.words = vectors(words, dim, rngs)
        self.roles = vectors(ROLES, dim, rngs)
        self.relations = vectors(RELATIONS, dim, rngs)
        self.node_norm, self.label_norm = layer_norm(dim, 1e-5, rngs), layer_norm(dim, 1e-5, rngs)
        sage: dict[str, Any] = {"pools": config.aggregator == "pool", "neighbours": config.neighbours}
        self.layers = nnx.List(
            GcnLayer(dim, rngs) if config.encoder == "gcn" else SageLayer(dim, rngs, **sage)
            for _ in range(config.layers)
        )
        self.decoder = Decoder(dim, config.hidden, config.attention, outputs, rngs)

    def encode(self, graphs: Graphs, key: jax.Array | None = None) -> Float[Array, "batch nodes dim"]:
        """A key turns on what only training does: dropout, and drawing neighbours."""
        keys = [None] * (len(self.layers) + 2) if key is None else list(jax.random.split(key, len(self.layers) + 2))
        words = graphs.words
        if keys[-1] is not None:  # Names are hidden at times, so that unknown ones are no surprise.
            is_hidden = jax.random.bernoulli(keys[-1], self.config.dropout, graphs.roles.shape[::-1]).T
            is_hidden &= graphs.roles != NodeRole.PREDICATE
            words = jnp.where(is_hidden[..., None] & (words > 0), vocabulary.UNKNOWN, words)
        x = self.node_norm(self._mean_word(words) + self.roles(graphs.roles))
        labels = self.label_norm(self._mean_word(graphs.label_words) + self.relations(graphs.label_relations))
        on_edges = jax.nn.one_hot(graphs.labels, labels.shape[1])
        for layer, layer_key in zip(self.layers, keys, strict=False):
            x = layer(x, graphs, (on_edges, labels), layer_key)
        return dropout(x, self.config.dropout, keys[-2])

    def _mean_word(self, words: Int[Array, "*batch words"]) -> Float[Array, "*batch dim"]:
        is_word = words[..., None] > 0
        return jnp.where(is_word, self.words(words), 0).sum(axis=-2) / jnp.maximum(is_word.sum(axis=-2), 1)

    def embed(self, choices: Int[Array, "batch many"]) -> Float[Array, "batch many dim"]:
        return self.words(jnp.where(choices < self.outputs, choices, vocabulary.COPIED)) * self.config.dim**0.5

    @property
    def output_words(self) -> Float[Array, "outputs dim"]:
        return self.words.embedding[: self.outputs]


def log_likelihood(
    model: Graph2Seq, graphs: Graphs, text: Int[Array, "batch length"], key: jax.Array | None = None
) -> Float[Array, "batch length"]:
    """Of each choice of a text, whether it was written or copied. Padding gets zero."""
    keys = [None] * 3 if key is None else list(jax.random.split(key, 3))
    decoder, rate, copies = model.decoder, model.config.dropout, model.config.copy
    source, state = decoder.begin(graphs, model.encode(graphs, keys[0]), 1)
    before = jnp.pad(text, ((0, 0), (1, 0)))[:, :-1]
    quoted = quoted_by(before, graphs) & copies
    inputs = decoder.read(dropout(model.embed(before), rate, keys[1]), quoted, source)

    def by_step(array: Array) -> Array:
        return array.swapaxes(0, 1)[:, :, None]

    def by_example(array: Array) -> Array:
        return array[:, :, 0].swapaxes(0, 1)

    def step(state: Any, given: tuple[Array, Array | None]) -> tuple[Any, tuple[Array, ...]]:
        state, attention = decoder.advance(state, *given, source)
        return state, (state.hidden, state.context, attention)

    links = None
    if copies:
        _, focus = jax.lax.scan(lambda focus, new: (refocus(focus, new, graphs),) * 2, quoted[:, :1], by_step(quoted))
        links = by_step(links_from(by_example(focus), graphs))
    # Attention's inner values are cheaper to compute again than to store.
    forgetful = jax.checkpoint(step, prevent_cse=False, policy=jax.checkpoint_policies.dots_saveable)
    hidden, context, attention = map(by_example, jax.lax.scan(forgetful, state, (by_step(inputs), links))[1])
    summary = dropout(jnp.concatenate([hidden, context], axis=-1), rate, keys[2])
    written, copied = decoder.choose(summary, attention if copies else None, model.output_words, graphs)
    as_word = jnp.take_along_axis(written, jnp.minimum(text, model.outputs - 1)[..., None], axis=-1)[..., 0]
    total = jnp.exp(as_word) * (text < model.outputs) + copied.sum(axis=-1, where=quoted_by(text, graphs))
    return jnp.where(text > 0, jnp.log(total + _TINY), 0)


def loss(
    model: Graph2Seq, graphs: Graphs, text: Int[Array, "batch length"], key: jax.Array | None = None
) -> Float[Array, ""]:
    return -log_likelihood(model, graphs, text, key).sum() / jnp.maximum((text > 0).sum(), 1)


def generate(model: Graph2Seq, graphs: Graphs, *, max_length: int, beams: int, no_repeat: int, stop: int) -> Decoded:
    """The likeliest choices for each graph.

    With `no_repeat`, no run of that many choices comes twice in a sentence, which `stop` ends, and no metric twice in
    a text. Sentences may share a frame: forbidding that would push the model into false ones.
    """
    decoder, copies, (batch, nodes) = model.decoder, model.config.copy, graphs.roles.shape
    source, state = decoder.begin(graphs, model.encode(graphs), beams)
    every = jnp.arange(model.outputs + nodes)
    is_banned = (every <= vocabulary.COPIED) & (every != vocabulary.END)
    offered = (graphs.choices[..., None] == every).astype(jnp.float32)
    metrics = jnp.where(
        (graphs.roles >= NodeRole.METRIC) & (graphs.roles <= NodeRole.METRIC_TIED), graphs.choices, NO_CHOICE
    )

    def step(choices: Array, position: Array, cache: Any) -> tuple[Array, Any]:
        state, focus, history = cache
        quoted = quoted_by(choices, graphs) & copies
        focus, history = refocus(focus, quoted, graphs), history.at[..., position].set(choices)
        inputs, links = (
            decoder.read(model.embed(choices), quoted, source),
            links_from(focus, graphs) if copies else None,
        )
        state, attention = decoder.advance(state, inputs, links, source)
        summary = jnp.concatenate([state.hidden, state.context], axis=-1)
        written, copied = decoder.choose(summary, attention if copies else None, model.output_words, graphs)
        total = jnp.pad(jnp.exp(written), ((0, 0), (0, 0), (0, nodes))) + multiply("bmn,bnc->bmc", copied, offered)
        is_open = ~is_banned & (total > 0)
        if no_repeat:
            is_open &= ~_would_repeat(history, position, no_repeat, stop, metrics, len(every))
        return jnp.where(is_open, jnp.log(total + _TINY), MASKED), (state, focus, history)

    cache = state, jnp.zeros((batch, beams, nodes), bool), jnp.zeros((batch, beams, max_length), jnp.int32)
    limits = max_length * (graphs.roles > 0).any(axis=1)
    first = jnp.zeros(batch, jnp.int32)
    return decode(
        step, cache, first, limits, lambda choice: choice == vocabulary.END, max_length=max_length, beams=beams
    )


def _would_repeat(
    history: Int[Array, "batch beams length"],
    position: Int[Array, ""],
    run: int,
    stop: int,
    metrics: Int[Array, "batch nodes"],
    choices: int,
) -> Bool[Array, "batch beams choices"]:
    """The choices that have followed the `run - 1` last ones in this sentence, and the metrics that have been named."""
    places = jnp.arange(history.shape[-1])
    opening = jnp.where(history == stop, places, 0).max(axis=-1, keepdims=True)
    follows = (places >= opening + run) & (places <= position)
    for back in range(1, run):
        follows &= jnp.roll(history, back, axis=-1) == history[..., position + 1 - back, None]
    follows |= (history[..., None] == metrics[:, None, None]).any(axis=-1)
    rows, beams = jnp.ogrid[: history.shape[0], : history.shape[1]]
    return jnp.zeros((*history.shape[:2], choices), bool).at[rows[..., None], beams[..., None], history].max(follows)
