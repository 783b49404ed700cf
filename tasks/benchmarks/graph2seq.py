"""Training Graph2Seq: our step against the same model in PyTorch Geometric, on the same batches."""

import functools
import random
import resource
import statistics
import sys
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from graph_models.model import Architecture
from murmur_jax.errors import ModelError
from murmur_jax.training.step import compiler_options, fresh_state, train_step
from murmur_jax.wording.graph_facts import facts_of
from tasks.benchmarks import Options, common
from tasks.benchmarks.graph2seq_peer import Peer
from tasks.examples import Example
from tasks.graph2seq_training import Graph2SeqConfig, graph2seq_job

_STEPS = 24
_EXAMPLES = 2000


def _made_up(rng: random.Random) -> Example:
    """Without the data set: a graph of up to seven triples, and its exact wording."""
    names, predicates = [f"Place {rng.randrange(900)}" for _ in range(8)], "owner leader river capital region".split()
    triples = tuple((rng.choice(names[:at]), rng.choice(predicates), names[at]) for at in range(1, rng.randint(2, 8)))
    example = Example("", triples=triples)
    return example._replace(references=(" ".join(fact.sentence for fact in facts_of(example.read())),))  # type: ignore[arg-type]


def _compare(architecture: Architecture, examples: Sequence[Example]) -> dict[str, float]:
    config = Graph2SeqConfig(
        task="graph2seq",
        steps=10_000,
        checkpoint_every=1,
        batch_size=64,
        data="given:train",
        model=architecture,
        max_length=64,
    )
    job = graph2seq_job(config, lambda *_: examples)

    def draw(step: int) -> Any:
        return job.batch(step, np.arange(config.batch_size))

    peer = Peer(architecture, jax.device_get(job.adapter), "cuda" if jax.default_backend() == "gpu" else "cpu")
    ours, theirs = float(jax.jit(job.measure)(job.adapter, draw(0))["valid_loss"]), peer.loss(peer.collate(draw(0)))
    if not np.isclose(ours, theirs, rtol=1e-3):
        raise ModelError(f"the two models disagree: losses of {ours} and {theirs}")

    step = jax.jit(functools.partial(train_step, job, config), donate_argnums=0, compiler_options=compiler_options())
    state, collated = fresh_state(config, job.adapter), [peer.collate(draw(number)) for number in range(_STEPS)]

    def train_ours() -> None:
        nonlocal state
        for number in range(_STEPS):
            state, _ = step(state, {}, draw(number), number)
        jax.block_until_ready(state)

    first, _ = common.seconds(train_ours), peer.train(collated[:4])
    runs = [(common.seconds(train_ours), common.seconds(lambda: peer.train(collated))) for _ in range(common.REPEATS)]
    ours, theirs = (statistics.median(each) for each in zip(*runs, strict=True))
    return {
        "ours": round(_STEPS * config.batch_size / ours, 1),
        "peer": round(_STEPS * config.batch_size / theirs, 1),
        "ratio": round(theirs / ours, 2),
        "least_ratio": round(min(second / first for first, second in runs), 2),
        "compile_seconds": round(first - ours, 1),
    }


def run(_: Options) -> dict[str, Any]:
    """Whole steps with AdamW. The peer's graphs are unpadded and collated beforehand. The worse ratio is given."""
    rng, real = random.Random(0), common.local_examples("webnlg", "train")
    examples = real or [_made_up(rng) for _ in range(_EXAMPLES)]
    encoders = {"gcn": Architecture("gcn"), "graphsage": Architecture("graphsage", "pool")}
    found = {name: _compare(architecture, examples) for name, architecture in encoders.items()}
    worse = min(found.values(), key=lambda result: result["ratio"])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "unit": "examples/s",
        **{key: worse[key] for key in ("ours", "peer", "ratio")},
        "peer_name": "PyTorch Geometric with a PyTorch GRU",
        "encoders": found,
        "data": "WebNLG's training split" if real else "made-up graphs",
        "peak_gigabytes_of_both": round(peak / 1e9, 2),
        "device": jax.devices()[0].device_kind,
    }
