"""Our Graph2Seq as one would write it in PyTorch Geometric. It loads our weights, so the two can be shown to agree."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as functional
from torch import Tensor
from torch_geometric.nn import MessagePassing
from torch_geometric.typing import OptTensor
from torch_geometric.utils import degree, group_argsort, to_dense_batch

from graph_models import vocabulary
from graph_models.arrays import NO_CHOICE
from graph_models.graphs import RELATIONS, NodeRole
from graph_models.model import Architecture
from murmur_jax.models.weights import Weights
from tasks.benchmarks.peers import common
from tasks.benchmarks.racing import Run
from tasks.jobs.graph2seq_training import Batch


class Collated(NamedTuple):
    """One graph made of many, with no padding; and the decoder's arrays, cut to the longest example."""

    words: Tensor
    roles: Tensor
    owners: Tensor
    edges: Tensor
    labels: Tensor
    label_words: Tensor
    label_relations: Tensor
    choices: Tensor
    text: Tensor
    links: Tensor  # [steps, batch, relations, nodes]. They follow from the text, so the peer is not charged for them.


class _Messages(MessagePassing):
    def forward(self, sent: Tensor, edges: Tensor, label: Tensor, weight: OptTensor) -> Tensor:
        return self.propagate(edges, sent=sent, label=label, weight=weight)

    def message(self, sent_j: Tensor, label: Tensor, weight: OptTensor) -> Tensor:
        message = torch.addcmul(label, sent_j, 1 + label)
        return message if weight is None else message * weight[:, None]


class _Peer:
    def __init__(self, config: Architecture, weights: Weights, device: str) -> None:
        self.config, self.device = config, device
        self.w = {
            name: torch.tensor(np.array(array), device=device, requires_grad=True) for name, array in weights.items()
        }
        self.outputs = len(weights["decoder/word_bias"])
        self.messages = _Messages(
            "sum" if config.encoder == "gcn" else "max" if config.aggregator == "pool" else "mean"
        )
        self.gru = torch.nn.GRUCell(2 * config.dim, config.hidden, device=device)
        take = lambda name: self.w.pop(f"decoder/from_{name}").detach()  # noqa: E731
        self.gru.load_state_dict(
            {
                "weight_ih": torch.cat([take("word/kernel"), take("context/kernel")]).T,
                "bias_ih": take("word/bias"),
                "weight_hh": take("hidden/kernel").T,
                "bias_hh": take("hidden/bias"),
            }
        )
        self.parameters = [*self.w.values(), *self.gru.parameters()]
        self.optimizer = torch.optim.AdamW(self.parameters, 1e-4, fused=True)

    def collate(self, batch: Batch) -> Collated:
        graphs: Any = batch.graphs
        is_node, is_edge = graphs.roles > 0, graphs.senders < graphs.roles.shape[1] - 1
        sizes, label_counts = is_node.sum(axis=1), (graphs.labels * is_edge).max(axis=1) + 1
        is_label = np.arange(graphs.label_relations.shape[1]) < label_counts[:, None]
        starts, label_starts = ((np.cumsum(counts) - counts)[:, None] for counts in (sizes, label_counts))
        choices, text = graphs.choices[:, : sizes.max()], batch.text[:, : (batch.text > 0).sum(axis=1).max()]

        links, focus = (
            np.zeros((text.shape[1], len(text), RELATIONS, sizes.max()), np.float32),
            np.zeros(choices.shape, bool),
        )
        roles, (rows, edges) = graphs.roles[:, : sizes.max()], np.nonzero(is_edge)
        for step in range(1, text.shape[1]):
            quoted = choices == text[:, step - 1, None]
            focus = np.where(((roles[:, :, None] == roles[:, None]) & quoted[:, None]).any(axis=-1), quoted, focus)
            row, edge = (each[focus[rows, graphs.senders[rows, edges]]] for each in (rows, edges))
            links[step, row, graphs.label_relations[row, graphs.labels[row, edge]], graphs.receivers[row, edge]] = 1
        whole = (
            *(graphs.words[is_node], graphs.roles[is_node], np.nonzero(is_node)[0]),
            np.stack([(graphs.senders + starts)[is_edge], (graphs.receivers + starts)[is_edge]]),
            *((graphs.labels + label_starts)[is_edge], graphs.label_words[is_label], graphs.label_relations[is_label]),
            *(choices, text),
        )
        return Collated._make(
            torch.tensor(each, device=self.device) for each in (*(x.astype(np.int64) for x in whole), links)
        )

    def _linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.w[f"{name}/kernel"].T, self.w.get(f"{name}/bias"))

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], self.w[f"{name}/scale"], self.w[f"{name}/bias"])

    def _embed(self, words: Tensor, table: str, kinds: Tensor) -> Tensor:
        mean = functional.embedding_bag(words, self.w["words/embedding"], mode="mean", padding_idx=0)
        return mean + functional.embedding(kinds, self.w[f"{table}/embedding"])

    def _drop(self, x: Tensor, trains: bool) -> Tensor:
        return x * functional.dropout(torch.ones_like(x[:, :1]), self.config.dropout) if trains else x

    def _encode(self, batch: Collated, trains: bool) -> Tensor:
        words, ways = batch.words, (batch.edges, batch.edges.flip(0))
        if trains:
            is_hidden = (torch.rand(len(words), device=self.device) < self.config.dropout) & (
                batch.roles != NodeRole.PREDICATE
            )
            words = words.masked_fill(is_hidden[:, None] & (words > 0), vocabulary.UNKNOWN)
        x = self._norm("node_norm", self._embed(words, "roles", batch.roles))
        labels = self._norm("label_norm", self._embed(batch.label_words, "relations", batch.label_relations))
        scale = (1 + degree(batch.edges.flatten(), len(x))).rsqrt()
        for layer in (f"layers/{depth}" for depth in range(self.config.layers)):
            received = []
            for way, edges in enumerate(ways):
                kinds, is_gcn = batch.labels, self.config.encoder == "gcn"
                if trains and not is_gcn:
                    lots = torch.rand(len(kinds), device=self.device)
                    is_drawn = group_argsort(lots, edges[1], num_groups=len(x)) < self.config.neighbours
                    edges, kinds = edges[:, is_drawn], kinds[is_drawn]
                label = self._linear(f"{layer}/label/{way}", labels).index_select(0, kinds)
                received.append(
                    self.messages(
                        self._linear(f"{layer}/sent/{way}", x), edges, label, scale[edges[0]] if is_gcn else None
                    )
                )
            own = self._linear(f"{layer}/own", x)
            if self.config.encoder == "gcn":
                total = (own * scale[:, None] + received[0] + received[1]) * scale[:, None]
            else:
                both = torch.cat(received, dim=1)
                total = own + self._linear(f"{layer}/mix", both.relu() if self.config.aggregator == "pool" else both)
            x = self._norm(f"{layer}/norm", x + total.relu())
        return x

    def loss(self, batch: Collated, trains: bool) -> Tensor:
        states, is_node = to_dense_batch(self._encode(batch, trains), batch.owners)
        states, text, table = self._drop(states, trains), batch.text, self.w["words/embedding"]
        context = states.sum(dim=1) / is_node.sum(dim=1, keepdim=True)
        hidden, keys = self._linear("decoder/start", context).tanh(), self._linear("decoder/key", states)
        before = functional.pad(text, (1, 0))[:, :-1]
        quoted = (before[..., None] == batch.choices[:, None]).float()
        inputs = (
            functional.embedding(before.masked_fill(before >= self.outputs, vocabulary.COPIED), table)
            * self.config.dim**0.5
        )
        inputs = self._drop(inputs, trains) + self._linear(
            "decoder/quoted", functional.normalize(quoted, p=1, dim=-1) @ states
        )

        coverage, bias, steps = torch.zeros_like(is_node, dtype=torch.float), (~is_node) * -1e9, []
        for given, links in zip(inputs.unbind(1), batch.links, strict=True):
            hidden = self.gru(torch.cat([given, context], dim=1), hidden)
            query, by_relation = self._linear("decoder/query", hidden).split([self.config.attention, RELATIONS], dim=1)
            energy = torch.addcmul(keys + query[:, None], coverage[..., None], self.w["decoder/coverage"]).tanh()
            logits = energy @ self.w["decoder/score"] + (by_relation[:, None] @ links)[:, 0] + bias
            weights = logits.softmax(dim=1)
            context, coverage = (weights[:, None] @ states)[:, 0], coverage + weights
            steps.append((hidden, context, logits))
        hiddens, contexts, attention = (torch.stack(each, dim=1) for each in zip(*steps, strict=True))

        is_real = text > 0  # The output layer sees no padding.
        summary, wanted = self._drop(torch.cat([hiddens, contexts], dim=-1), trains)[is_real], text[is_real]
        choices = batch.choices[is_real.nonzero()[:, 0]]
        logits = functional.linear(
            2 * self._linear("decoder/out", summary).tanh(), table[: self.outputs], self.w["decoder/word_bias"]
        )
        written = (-functional.cross_entropy(logits, wanted.clamp(max=self.outputs - 1), reduction="none")).exp()
        copied = attention[is_real].masked_fill(choices == NO_CHOICE, -1e9).softmax(dim=1) * (
            choices == wanted[:, None]
        )
        gate = self._linear("decoder/gate", summary)[:, 0].sigmoid()
        return -(gate * written * (wanted < self.outputs) + (1 - gate) * copied.sum(dim=1) + 1e-20).log().mean()


def trainers(config: Architecture, weights: Weights, batches: Sequence[Batch]) -> Iterator[tuple[str, Run]]:
    """Each run returns the loss on the first batch, from before any training."""

    def train(peer: _Peer, collated: Sequence[Collated], lowering: Any, first_loss: float) -> float:
        for batch in collated:
            peer.optimizer.zero_grad()
            with lowering:
                loss = peer.loss(batch, trains=True)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(peer.parameters, 1.0)
            peer.optimizer.step()
        loss.item()  # Waits for the device.
        return first_loss

    for setting in ("float32", "bfloat16"):
        peer = _Peer(config, weights, common.DEVICE)
        collated = [*map(peer.collate, batches)]
        with (lowering := torch.autocast(common.DEVICE, torch.bfloat16, enabled=setting != "float32")):
            first_loss = peer.loss(collated[0], trains=False).item()
        yield f"PyTorch Geometric, {setting}", functools.partial(train, peer, collated, lowering, first_loss)
