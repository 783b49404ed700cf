"""The encoders against dense matrices, and the whole model's invariances, learning and decoding."""

import json
import random

import jax
import numpy as np
import pytest
from conftest import EXAMPLES, ROOT, table_of
from flax import nnx

import murmur_jax
from graph_models import arrays, encoders, model
from graph_models.graphs import Edge, TextGraph, to_graph
from graph_models.vocabulary import Vocabulary
from murmur_jax.models.weights import weights_of, with_weights
from murmur_jax.runtime.hosts import Host
from tasks import systems
from tasks.corpus import generation
from tasks.evaluation.running import evaluate
from tasks.jobs.running import run_training
from tasks.systems.base import Brief, Input

pytestmark = pytest.mark.usefixtures("quick_compiles")
SMALL = {"dim": 8, "hidden": 8, "attention": 4}
KINDS = {"gcn": {}, "mean": {"encoder": "graphsage"}, "pool": {"encoder": "graphsage", "aggregator": "pool"}}
GRAPH = to_graph(table_of("Model,F1\nOld,1.5\nNew,2\nBig,2", "the the scores"), copy=True)
WORDS = Vocabulary.count("the scores has best .".split(), "f1 old new".split(), least=1, most=99)


def randomised(abstract):
    rng = np.random.default_rng(0)
    shapes = weights_of(jax.eval_shape(abstract))
    return with_weights(
        jax.eval_shape(abstract),
        {n: jax.numpy.asarray(rng.normal(0, 0.5, w.shape), "float32") for n, w in shapes.items()},
    )


def network(kind, **changes):
    config = model.Architecture(**SMALL, **KINDS[kind], **changes)
    return randomised(lambda: model.Graph2Seq(config, len(WORDS.spellings), WORDS.outputs, nnx.Rngs(0)))


def batch(graph, size=32):
    return jax.tree.map(lambda array: array[None], arrays.encode_graph(graph, WORDS, size))


@pytest.mark.parametrize("kind", KINDS)
def test_a_layer_equals_its_dense_reference(kind):
    layer, graphs, rng, n = network(kind).layers[0], batch(GRAPH), np.random.default_rng(1), len(GRAPH.nodes)
    x, labels = rng.normal(size=(32, 8)).astype("f"), rng.normal(size=(16, 8)).astype("f")
    found = layer(x[None], graphs, (np.eye(16, dtype="f")[graphs.labels], labels[None]), None)[0, :n]

    w, x, count = jax.device_get(weights_of(layer)), x[:n], len(GRAPH.edges)
    adjacency = np.zeros((n, n, 16))  # [receiver, sender, label]
    np.add.at(adjacency, (graphs.receivers[0, :count], graphs.senders[0, :count], graphs.labels[0, :count]), 1)
    ways = adjacency, adjacency.swapaxes(0, 1)

    def linear(name, x):
        return x @ w[f"{name}/kernel"] + w[f"{name}/bias"]

    def messages(way):  # [sender, label, dim]
        label = linear(f"label/{way}", labels)
        return linear(f"sent/{way}", x)[:, None] * (1 + label) + label

    if kind == "gcn":
        scale = (1 + sum(each.sum(axis=(1, 2)) for each in ways)) ** -0.5
        total = linear("own", x) * scale[:, None] ** 2
        total += sum(np.einsum("r,rsl,s,sld->rd", scale, ways[way], scale, messages(way)) for way in (0, 1))
    else:
        means = [
            np.einsum("rsl,sld->rd", a, messages(way)) / a.sum(axis=(1, 2)).clip(1)[:, None]
            for way, a in enumerate(ways)
        ]
        maxima = [((a[..., None] > 0) * messages(way).clip(0)).max(axis=(1, 2)) for way, a in enumerate(ways)]
        total = linear("own", x) + linear("mix", np.hstack(means if kind == "mean" else maxima))
    y = x + total.clip(0)
    y = (y - y.mean(axis=1, keepdims=True)) / np.sqrt(y.var(axis=1, keepdims=True) + 1e-5)
    np.testing.assert_allclose(found, y * w["norm/scale"] + w["norm/bias"], atol=2e-5)


def test_sampling_draws_each_nodes_neighbours_evenly_and_no_more_than_asked():
    graphs = batch(GRAPH)
    graph = encoders.both_ways(graphs)[1]
    drawn = np.array(
        jax.vmap(lambda key: encoders.sample_edges(graph, 2, key)[0])(jax.random.split(jax.random.key(0), 500))
    )
    for node in range(len(GRAPH.nodes)):
        own = drawn[:, graph.receivers[0] == node]
        assert (own.sum(axis=1) == min(2, own.shape[1])).all()
        np.testing.assert_allclose(own.mean(axis=0), min(1, 2 / max(1, own.shape[1])), atol=0.08)
    layer, x = network("mean", neighbours=1).layers[0], np.ones((1, 32, 8), "f").cumsum(axis=2)
    labels = np.eye(16, dtype="f")[graphs.labels], np.eye(16, 8, dtype="f")[None]
    assert not np.allclose(*(layer(x, graphs, labels, jax.random.key(seed)) for seed in (0, 1)))


@pytest.mark.parametrize("kind", KINDS)
def test_neither_the_order_of_nodes_and_edges_nor_padding_changes_a_result(kind):
    rng, net = random.Random(0), network(kind)
    order = rng.sample(range(len(GRAPH.nodes)), len(GRAPH.nodes))
    edges = [Edge(order.index(edge.sender), order.index(edge.receiver), *edge[2:]) for edge in GRAPH.edges]
    shuffled = TextGraph([GRAPH.nodes[at] for at in order], rng.sample(edges, len(edges)))

    def run(graph, size, length):
        text = arrays.encode_text(arrays.tokenise("the scores: New has 2.", graph, copy=True), graph, WORDS, copy=True)
        both = jax.jit(lambda net, graphs, text: (net.encode(graphs)[0], model.loss(net, graphs, text)))
        return both(net, batch(graph, size), np.pad(text, (0, length - len(text)))[None])

    (states, loss), (other_states, other_loss) = run(GRAPH, 32, 8), run(shuffled, 64, 16)
    np.testing.assert_allclose(other_states[: len(order)], states[np.array(order)], atol=2e-5)
    assert float(other_loss) == pytest.approx(float(loss), rel=1e-5)


@pytest.mark.parametrize("copy", [True, False])
def test_the_search_follows_the_models_likelihood_and_can_block_repeats(copy):
    net, graphs = network("gcn", copy=copy), batch(GRAPH)
    net.decoder.word_bias[...] = net.decoder.word_bias[...].at[1:5].set(-50.0)  # It never ends, and so repeats itself.

    def search(**options):
        return jax.jit(lambda net: model.generate(net, graphs, max_length=16, stop=-1, **options))(net)

    def pairs(found):
        return list(zip(found.tokens[0, :-1].tolist(), found.tokens[0, 1:].tolist(), strict=True))

    free, blocked = search(beams=1, no_repeat=0), search(beams=2, no_repeat=2)
    assert len(set(pairs(free))) < 15 == len(set(pairs(blocked)))
    assert copy or free.tokens.max() < WORDS.outputs
    # The search spreads the share of the reserved words over the rest, and so finds a text a little likelier.
    assert 0 <= free.log_likelihood[0] - jax.jit(model.log_likelihood)(net, graphs, free.tokens).sum() + 1e-3 < 8


def test_a_model_learns_to_copy_and_its_checkpoint_writes_about_new_names(data_dir, tmp_path):
    small = [
        "model.dim=32",
        "model.hidden=32",
        "model.attention=16",
        "model.dropout=0.05",
        "least_count=1",
        "max_length=16",
        "model.layers=1",
        "validation=",
    ]
    settings = [*small, "steps=200", "checkpoint_every=200", "batch_size=16", "learning_rate=0.01"]
    run_training(ROOT / "configs" / "graph2seq_graphsage_webnlg.toml", tmp_path, settings)
    system = systems.load_system(str(tmp_path / "adapter"))
    graph = murmur_jax.read([("Fir", "town", "Ålesund"), ("Fir", "owner", "Bo")])
    assert next(system.write([Input(graph)], Brief(), system.services())).text == "Bo owns Fir, in Ålesund."
    with pytest.raises(murmur_jax.ReadError, match="trained on no table"):
        system.write([Input(table_of("a,b\nx,1"))], Brief(), system.services())


def test_the_table_configs_read_scigen_and_add_generated_paragraphs(data_dir):
    from murmur_jax.training.config import build_config, read_settings
    from tasks.jobs.graph2seq_training import Graph2SeqConfig, count_words, read_pairs

    config = build_config(Graph2SeqConfig, read_settings(ROOT / "configs" / "graph2seq_gcn.toml"))
    written, both = list(read_pairs(config, config.data)), list(read_pairs(config, config.data, config.generated))
    assert (len(written), len(both)) == (11, 22)
    words = count_words(both, config)
    assert "outperforms" in words.spellings and not any(map(str.isdigit, "".join(words.spellings[: words.outputs])))


def test_the_shipped_models_describe_a_users_table_and_a_graph(data_dir, tmp_path, write):
    table = write("Table 2: Results on the test set\n\nModel,F1\nBaseline,70.1\nTagger,72.4\nZephyr,75.3\n")
    generation.generate(
        [table, EXAMPLES / "medals.csv"], tmp_path / "out", systems.load_system("gcn"), Brief(), host=Host()
    )
    first, second = map(json.loads, (tmp_path / "out" / "part-000000.jsonl").read_text().splitlines())
    assert "Zephyr" in first["text"] and "75.3" in first["text"] and second["text"]
    assert evaluate("webnlg", "graphsage", limit=1, metrics=["faithfulness"])["omissions"] <= 1
