"""GCN and GraphSAGE on Jraph. A message depends on its edge's label and on the direction in which it travels."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import jraph
from flax import nnx
from jaxtyping import Array, Bool, Float

from graph_models.arrays import Graphs
from graph_models.layers import dense
from murmur_jax.models.layers import block, layer_norm
from murmur_jax.models.products import multiply


def both_ways(graphs: Graphs) -> list[jraph.GraphsTuple]:
    """Each graph as it is, and with its edges reversed. The arrays keep their batch axis, which devices split."""
    sizes = (jnp.full((len(graphs.roles), 1), array.shape[1]) for array in (graphs.roles, graphs.senders))
    forward = jraph.GraphsTuple(None, None, graphs.receivers, graphs.senders, None, *sizes)
    return [forward, forward._replace(senders=forward.receivers, receivers=forward.senders)]


def degrees(graph: jraph.GraphsTuple, nodes: int) -> Float[Array, "batch nodes"]:
    return (graph.receivers[..., None] == jnp.arange(nodes)).sum(axis=1, dtype=jnp.float32)  # type: ignore[index]


def sample_edges(graph: jraph.GraphsTuple, count: int, key: jax.Array) -> Bool[Array, "batch edges"]:
    """A uniform draw, without replacement, of at most `count` of each node's incoming edges."""
    receivers: Any = graph.receivers
    lots = jax.random.uniform(key, receivers.shape[::-1]).T  # Edges first, so that more padding draws the same lots.
    is_ahead = (receivers[:, :, None] == receivers[:, None]) & (lots[:, None] < lots[:, :, None])
    return is_ahead.sum(axis=-1) < count


class _MessageLayer(nnx.Module):
    def __init__(self, dim: int, rngs: nnx.Rngs) -> None:
        self.sent = nnx.List([dense(dim, dim, rngs) for _ in range(2)])  # One for each direction.
        self.label = nnx.List([dense(dim, dim, rngs) for _ in range(2)])
        self.own = dense(dim, dim, rngs)
        self.norm = layer_norm(dim, 1e-5, rngs)

    def receive(
        self,
        direction: int,
        graph: jraph.GraphsTuple,
        sent: Float[Array, "batch nodes dim"],
        labels: tuple[Float[Array, "batch edges labels"], Float[Array, "batch labels dim"]],
        weights: Float[Array, "batch edges"],
        aggregate: Callable[..., Any],
    ) -> Float[Array, "batch nodes dim"]:
        """The label scales and shifts what the sender offers, so a node can tell who is behind which label."""
        on_edges = multiply("bel,bld->bed", labels[0], self.label[direction](labels[1]))
        network = jraph.GraphNetwork(
            update_edge_fn=lambda edge, sender, *_: edge[1] * (sender * (1 + edge[0]) + edge[0]),
            update_node_fn=lambda _, __, received, ___: received,
            aggregate_edges_for_nodes_fn=aggregate,
        )
        return jax.vmap(network)(graph._replace(nodes=sent, edges=(on_edges, weights[..., None]))).nodes


class GcnLayer(_MessageLayer):
    """Kipf and Welling's convolution: a sum over neighbours and the node itself, scaled by both ends' degrees."""

    @block
    def __call__(
        self, x: Float[Array, "batch nodes dim"], graphs: Graphs, labels: tuple[Array, Array], key: jax.Array | None
    ) -> Float[Array, "batch nodes dim"]:
        ways = both_ways(graphs)
        scale = jax.lax.rsqrt(1 + sum(degrees(graph, x.shape[1]) for graph in ways))
        total = self.own(x) * scale[..., None]
        for direction, graph in enumerate(ways):
            weights = jnp.take_along_axis(scale, jnp.asarray(graph.senders), axis=1)
            total += self.receive(direction, graph, self.sent[direction](x), labels, weights, jraph.segment_sum)
        return self.norm(x + jax.nn.relu(total * scale[..., None]))


class SageLayer(_MessageLayer):
    """Hamilton's GraphSAGE. With a key, as in training, it draws its neighbours; without one it takes them all."""

    def __init__(self, dim: int, rngs: nnx.Rngs, *, pools: bool, neighbours: int) -> None:
        super().__init__(dim, rngs)
        self.pools, self.neighbours = pools, neighbours
        self.mix = dense(2 * dim, dim, rngs)

    @block
    def __call__(
        self, x: Float[Array, "batch nodes dim"], graphs: Graphs, labels: tuple[Array, Array], key: jax.Array | None
    ) -> Float[Array, "batch nodes dim"]:
        received = []
        for direction, graph in enumerate(both_ways(graphs)):
            weights = jnp.ones(graphs.senders.shape)
            if key is not None:
                weights *= sample_edges(graph, self.neighbours, jax.random.fold_in(key, direction))
            sent = self.sent[direction](x)
            if self.pools:  # The maximum of rectified messages. One that was not drawn is zero, and so never counts.
                received.append(jax.nn.relu(self.receive(direction, graph, sent, labels, weights, jraph.segment_max)))
            else:
                drawn = jnp.clip(degrees(graph, x.shape[1]), 1, None if key is None else self.neighbours)
                received.append(
                    self.receive(direction, graph, sent, labels, weights, jraph.segment_sum) / drawn[..., None]
                )
        return self.norm(x + jax.nn.relu(self.own(x) + self.mix(jnp.concatenate(received, axis=-1))))
