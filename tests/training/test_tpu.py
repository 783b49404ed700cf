"""What the devices run can be compiled for a TPU, stays off the host, and comes in few shapes."""

import functools
import re

import jax
import numpy as np
import pod_process
import pytest
from conftest import ROOT, TINY_BERT, TINY_DEBERTA, TINY_LLAMA, TINY_T5, random_table
from flax import nnx

from graph_models import arrays, writer
from graph_models.graphs import to_graph
from murmur_jax import engines, scoring
from murmur_jax.data.options import ReadOptions
from murmur_jax.models import hub
from murmur_jax.models.bert import BERT
from murmur_jax.pipeline import describe_tables
from murmur_jax.rewording.prompts import Prompts
from murmur_jax.rewording.requests import Entails, Write
from murmur_jax.rewording.service import WordingService
from murmur_jax.rewording.writers import load_prompted
from murmur_jax.runtime import pmapped
from murmur_jax.scoring.cross_encoder import PairPacker
from murmur_jax.scoring.loading import ARCHITECTURES
from murmur_jax.scoring.meaning_heads import HeadsConfig, MeaningHeads
from murmur_jax.scoring.service import MeaningService, SaliencyService
from murmur_jax.training.config import build_config, read_settings
from murmur_jax.training.step import make_optimizer, train_step
from tasks.jobs.running import JOBS

SUBLANES = 8  # A tile of float32 is 8 by 128: tokens lie along its short side, and features along its long one.


def assert_exports(function, *arguments):
    text = jax.export.export(jax.jit(function), platforms=["tpu"])(*arguments).mlir_module()
    assert "dot_general" in text and not re.search("callback|infeed|outfeed|stablehlo.send|xf64>", text)


@pytest.fixture
def calls(monkeypatch):
    """Notes each distinct call that would be compiled, and answers with zeros."""
    seen = {}

    def run(program, leaves, batch):
        if (key := (program, *(leaf.shape for leaf in jax.tree.leaves(batch)))) not in seen:
            seen[key] = program, leaves, batch, jax.eval_shape(program, leaves, batch)
        return jax.tree.map(lambda result: np.ones(result.shape, result.dtype), seen[key][-1])

    monkeypatch.setattr(pmapped, "rows_factor", lambda: pmapped.CPUS_PER_ACCELERATOR)
    monkeypatch.setenv("MURMUR_PRECISION", "bfloat16")
    with pmapped.intercepted(run):
        yield seen


def assert_calls_suit_a_tpu(calls, most):
    assert 1 < len(calls) <= most
    for shapes in calls:
        assert all(shape[1] % SUBLANES == 0 for shape in shapes[1:])
        tokens = [shape[2] for shape in shapes[1:] if len(shape) == 3]
        assert max(tokens) % SUBLANES == 0
    for function, leaves, batch, _ in {key[0]: call for key, call in calls.items()}.values():
        assert_exports(function, leaves, batch)


@pytest.fixture(scope="module")
def tables():
    """Each comes with its meaning, since the calls below get no real answers."""
    profiles = engines.profiles(map(random_table, range(40)))
    return [each.table.with_options(ReadOptions(meaning=each.meaning)) for each in profiles]


def test_many_tables_need_few_programs(calls, tiny_adapter, tables):
    saliency = SaliencyService(scoring.load_saliency(tiny_adapter))
    heads = MeaningHeads(HeadsConfig(dim=16), BERT.read_config(TINY_BERT).hidden_size, ("",), nnx.Rngs(0))
    list(describe_tables(tables, saliency, MeaningService(heads, saliency), 5))
    assert_calls_suit_a_tpu(calls, most=3 + 3 + 3 * 4)  # For each length: the encoder, the meaning heads, the scorers.


@pytest.mark.parametrize(("model", "beams"), [(TINY_LLAMA, 1), (TINY_T5, 2)])
def test_texts_of_every_length_need_few_programs(calls, model, beams):
    service = WordingService(
        load_prompted(str(model), Prompts(()), beams=beams), lambda: scoring.load_entailment(TINY_DEBERTA)
    )
    service.submit([[Write("triple", ("a" * size,)), Entails("a" * size, "b")] for size in range(1, 140)])()
    assert_calls_suit_a_tpu(calls, most=11)


def test_graph2seq_needs_few_programs(calls):
    graphs = [to_graph(random_table(at), copy=True) for at in range(40)]
    writer.Graph2SeqWriter(writer.SHIPPED / "gcn", beams=4, no_repeat=4).submit(graphs)()
    assert_calls_suit_a_tpu(calls, most=len(arrays.NODE_BUCKETS))


def test_the_pure_scorers_export(tiny_adapter):
    for name in (TINY_T5, TINY_LLAMA):
        model = scoring.load_language_model(name)
        assert_exports(scoring.fluency, model.params, model.batch(["a b"] * 8))
    request = scoring.Request(
        scoring.TableView("", ("a",)), (scoring.Branch((), (scoring.Step("max", 0, "a", "", "1"),)),)
    )
    scorer, paper = scoring.load_saliency(tiny_adapter), ARCHITECTURES["cross_encoder"]
    assert_exports(scoring.saliency, scorer.params, scorer.packer.pack(request)[0].row)
    params = jax.eval_shape(lambda: paper.model(BERT.read_config(TINY_BERT), nnx.Rngs(0)))
    assert_exports(paper.function, params, PairPacker(hub.read_tokenizer(TINY_BERT)).pack(request)[0].row)


def configured(name, *overrides, **changes):
    settings = read_settings(ROOT / "configs" / f"{name}.toml", overrides) | {"batch_size": 16, **changes}
    config_type, make_job = JOBS[settings["task"]]
    return make_job(config := build_config(config_type, settings)), config


@pytest.mark.parametrize(
    "make",
    [
        functools.partial(configured, "saliency", f"model.base={TINY_BERT}", "max_paths=8", "validation_paths=1"),
        functools.partial(configured, "gate", f"base={TINY_DEBERTA}", "table_share=0"),
        pod_process.t5,
        pod_process.graph2seq,
    ],
    ids=["saliency", "gate", "t5", "graph2seq"],
)
def test_each_training_step_exports_with_every_option(make, data_dir):
    job, config = make(precision="bfloat16", remat=True, microbatches=2)
    state = {"adapter": job.adapter, "optimizer": jax.eval_shape(make_optimizer(config).init, job.adapter)}
    frozen = jax.tree.map(lambda w: w.astype(jax.numpy.bfloat16) if w.ndim > 1 else w, job.frozen)
    assert_exports(
        functools.partial(train_step, job, config), state, frozen, job.batch(0, np.arange(config.batch_size)), 0
    )
