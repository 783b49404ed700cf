"""A GRU with Bahdanau attention over a graph's nodes, and a gate between writing a word and copying a node.

Arrays have an axis `many` after the batch: the beams of a search, or in training the steps of a text.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import jraph
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from graph_models.arrays import NO_CHOICE, Graphs
from graph_models.graphs import RELATIONS, ROLES
from graph_models.layers import dense
from murmur_jax.models.layers import MASKED
from murmur_jax.models.products import multiply


class EncodedGraphs(NamedTuple):
    graphs: Graphs
    states: Float[Array, "batch nodes dim"]
    keys: Float[Array, "batch nodes attention"]


class DecoderState(NamedTuple):
    hidden: Float[Array, "batch many hidden"]
    context: Float[Array, "batch many dim"]
    coverage: Float[Array, "batch many nodes"]  # The attention that each node has had so far.


def quoted_by(choices: Int[Array, "batch many"], graphs: Graphs) -> Bool[Array, "batch many nodes"]:
    return choices[..., None] == graphs.choices[:, None]


def refocus(
    focus: Bool[Array, "batch many nodes"], quoted: Bool[Array, "batch many nodes"], graphs: Graphs
) -> Bool[Array, "batch many nodes"]:
    """For each role, the nodes of it that were quoted last: the metric and the system that a sentence is about."""
    roles = jnp.uint32(1) << (graphs.roles[:, None] % ROLES).astype(jnp.uint32)
    replaced = jnp.bitwise_or.reduce(jnp.where(quoted, roles, jnp.uint32(0)), axis=-1, keepdims=True)
    return jnp.where(roles & replaced, quoted, focus)


def links_from(focus: Bool[Array, "batch many nodes"], graphs: Graphs) -> Float[Array, "batch many relations nodes"]:
    """Whether an edge of each relation leads from the focus to each node. A figure is found by them, not guessed."""
    nodes = focus.shape[-1]

    def of_one(focus: Array, graph: Graphs) -> Array:
        ends = graph.label_relations[graph.labels] * nodes + graph.receivers
        return jraph.segment_sum(focus.T[graph.senders].astype(jnp.float32), ends, RELATIONS * nodes).T

    return jnp.minimum(jax.vmap(of_one)(focus, graphs), 1).reshape(*focus.shape[:2], RELATIONS, nodes)


class Decoder(nnx.Module):
    def __init__(self, dim: int, hidden: int, attention: int, outputs: int, rngs: nnx.Rngs) -> None:
        self.start = dense(dim, hidden, rngs)
        self.key = dense(dim, attention, rngs)
        self.quoted = dense(dim, dim, rngs, bias=False)
        self.from_word = dense(dim, 3 * hidden, rngs)
        self.from_context = dense(dim, 3 * hidden, rngs, bias=False)
        self.from_hidden = dense(hidden, 3 * hidden, rngs)
        self.query = dense(hidden, attention + RELATIONS, rngs, bias=False)
        self.coverage = nnx.Param(jnp.zeros(attention))
        self.score = nnx.Param(jax.random.normal(rngs.params(), (attention,)) * attention**-0.5)
        self.out = dense(hidden + dim, dim, rngs)
        self.gate = dense(hidden + dim, 1, rngs)
        self.word_bias = nnx.Param(jnp.zeros(outputs))

    def begin(
        self, graphs: Graphs, states: Float[Array, "batch nodes dim"], many: int
    ) -> tuple[EncodedGraphs, DecoderState]:
        is_real = graphs.roles[..., None] > 0
        mean = jnp.where(is_real, states, 0).sum(axis=1) / jnp.maximum(is_real.sum(axis=1), 1)
        state = DecoderState(jnp.tanh(self.start(mean)).astype(jnp.float32), mean, jnp.zeros(graphs.roles.shape))
        return EncodedGraphs(graphs, states, self.key(states)), jax.tree.map(
            lambda x: x[:, None].repeat(many, 1), state
        )

    def read(
        self, words: Float[Array, "batch many dim"], quoted: Bool[Array, "batch many nodes"], source: EncodedGraphs
    ) -> Float[Array, "batch many 3*hidden"]:
        """The GRU's input. It does not depend on the state, so training computes it for all steps at once."""
        shares = quoted / jnp.maximum(quoted.sum(axis=-1, keepdims=True), 1)
        return self.from_word(words + self.quoted(multiply("bmn,bnd->bmd", shares, source.states)))

    def advance(
        self,
        state: DecoderState,
        inputs: Float[Array, "batch many 3*hidden"],
        links: Float[Array, "batch many relations nodes"] | None,
        source: EncodedGraphs,
    ) -> tuple[DecoderState, Float[Array, "batch many nodes"]]:
        """The next state, and the logits of its attention."""
        given = jnp.split((inputs + self.from_context(state.context)).astype(jnp.float32), 3, axis=-1)
        own = jnp.split(self.from_hidden(state.hidden), 3, axis=-1)
        reset, keep = jax.nn.sigmoid(given[0] + own[0]), jax.nn.sigmoid(given[1] + own[1])
        hidden = keep * state.hidden + (1 - keep) * jnp.tanh(given[2] + reset * own[2])

        query, by_relation = jnp.split(self.query(hidden), [source.keys.shape[-1]], axis=-1)
        energy = source.keys[:, None] + query[:, :, None] + state.coverage[..., None] * self.coverage[...]
        logits = multiply("bmna,a->bmn", jnp.tanh(energy), self.score[...])
        if links is not None:
            logits += multiply("bmr,bmrn->bmn", by_relation, links)
        logits = jnp.where(source.graphs.roles[:, None] > 0, logits, MASKED)
        weights = jax.nn.softmax(logits)
        return DecoderState(hidden, multiply("bmn,bnd->bmd", weights, source.states), state.coverage + weights), logits

    def choose(
        self,
        summary: Float[Array, "batch many hidden+dim"],
        attention: Float[Array, "batch many nodes"] | None,
        words: Float[Array, "outputs dim"],
        graphs: Graphs,
    ) -> tuple[Float[Array, "batch many outputs"], Float[Array, "batch many nodes"]]:
        """The log-probability of writing each word, and the probability of copying each node."""
        written = multiply("bmd,wd->bmw", 2 * jnp.tanh(self.out(summary)), words) + self.word_bias[...]
        if attention is None:
            return jax.nn.log_softmax(written), jnp.zeros((*summary.shape[:2], graphs.roles.shape[1]))
        gate = self.gate(summary).astype(jnp.float32)
        copied = jax.nn.softmax(jnp.where(graphs.choices[:, None] != NO_CHOICE, attention, MASKED))
        return jax.nn.log_softmax(written) + jax.nn.log_sigmoid(gate), copied * jax.nn.sigmoid(-gate)
