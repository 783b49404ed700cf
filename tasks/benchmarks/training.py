"""Whole training steps with AdamW. The peers' batches are collated beforehand, and both must start from one loss."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from murmur_jax.models import adapters, hub, t5
from murmur_jax.models.weights import lowered
from murmur_jax.rewording.writers import SHIPPED_ADAPTER
from murmur_jax.runtime.compile_cache import use_compile_cache
from murmur_jax.runtime.costs import count_flops
from murmur_jax.runtime.pmapped import rows_factor
from murmur_jax.runtime.precision import chosen_precision
from murmur_jax.scoring.cross_encoder import cross_saliency
from murmur_jax.scoring.loading import load_saliency
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.step import Job, compiler_options, fresh_state, train_step
from tasks.benchmarks import Options, Row, workloads
from tasks.benchmarks.racing import Contest, Peers, race, rounded, timed, worst
from tasks.benchmarks.scorers import cross_encoder, random_head
from tasks.jobs import saliency_training, text_training

_RUN: dict[str, Any] = {"task": "", "steps": 10_000, "checkpoint_every": 1}


def _batches(job: Job, config: TrainConfig, steps: int) -> list[Any]:
    return [job.batch(step, np.arange(config.batch_size)) for step in range(steps)]


def _contest(unit: str, count: int, first_loss: Callable[[], Any], peer_amount: int = 0) -> Contest:
    first_loss = functools.cache(first_loss)
    return Contest(unit, count, lambda _, loss: 1 - abs(loss / float(first_loss()) - 1), 0.98, peer_amount)


def _race(contest: Contest, job: Job, config: TrainConfig, steps: int, peers: Peers) -> Row:
    step = jax.jit(functools.partial(train_step, job, config), donate_argnums=0, compiler_options=compiler_options())
    use_compile_cache()
    state = fresh_state(config, jax.tree.map(jnp.copy, job.adapter))
    frozen = jax.device_put(lowered(job.frozen, config.precision))

    def ours() -> None:
        nonlocal state
        for number, batch in enumerate(_batches(job, config, steps)):
            state, _ = step(state, frozen, batch, number)
        jax.block_until_ready(state)

    def flops(_: Any) -> float:
        """Padding included."""
        return sum(count_flops(step.trace(state, frozen, each, 0).jaxpr.jaxpr) for each in _batches(job, config, steps))

    return race(contest, ours, peers, flops, config.precision)


def train_saliency(options: Options) -> Iterator[Row]:
    """The shipped config. Beside it stands the peer on the paper's lighter objective, which has no rivals to rank."""
    spec = load_saliency(options.adapter).spec
    folder, steps, few = hub.find_checkpoint(spec.base), 8, min(8, 2 * rows_factor())
    sizes: dict[str, Any] = {"batch_size": 16 * rows_factor(), "max_paths": 128 * rows_factor(), "validation_paths": 1}
    make_job = functools.partial(
        saliency_training.saliency_job, load=workloads.load, meaning=workloads.meaning_service(options)
    )
    config = saliency_training.SaliencyConfig(**_RUN, **sizes, model=spec, precision=chosen_precision())

    @functools.cache
    def their_batches(rivals: int) -> list[Any]:
        """A few paths a step, or the cross-encoder would not fit in memory."""
        model, size = dataclasses.replace(spec, architecture="cross_encoder"), few if rivals else 4 * few
        theirs = dataclasses.replace(config, model=model, rivals=rivals, batch_size=size, max_paths=2 * size)
        return _batches(make_job(theirs), theirs, 2)

    def first_loss() -> Any:
        batch = their_batches(config.rivals)[0]
        return saliency_training.saliency_loss(jax.jit(cross_saliency)(cross_encoder(folder), batch.rows), batch)

    def peers(rivals: int) -> Iterator[Any]:
        from tasks.benchmarks.peers.training import saliency_trainers

        yield from saliency_trainers(folder, config.lora_rank, random_head(folder), their_batches(rivals))

    contest = _contest("paths", steps * config.batch_size, first_loss, peer_amount=2 * few)
    row = _race(contest, make_job(config), config, steps, peers(config.rivals))
    lighter = min(timed(run)[0] for _, run in peers(0) for _ in range(2))
    yield row | {"peer_without_rivals": rounded(2 * 4 * few / lighter)}


def train_t5(options: Options) -> Iterator[Row]:
    """The baseline that writes WebNLG's texts. The losses are compared over the whole vocabulary."""
    base = adapters.load_adapter(Path(options.modules.wording_adapter or SHIPPED_ADAPTER), "wording")[1]["base"]
    settings: dict[str, Any] = {"base": base, "batch_size": 4 * rows_factor(), "precision": chosen_precision()}
    config = text_training.TextConfig(**_RUN, **settings, data="webnlg")
    job, folder = text_training.text_job(config, workloads.load), hub.find_checkpoint(base)
    batches = _batches(job, config, 6)

    def first_loss() -> Any:
        model = t5.T5_FORMAT.load(folder)
        return jax.jit(text_training.packed_loss)(model, jnp.arange(model.config.vocab_size), batches[0])

    def peers() -> Peers:
        from tasks.benchmarks.peers.training import t5_trainers

        yield from t5_trainers(folder, config.lora_rank, batches)

    count = sum(int(batch.source_segments.max(axis=1).sum()) for batch in batches)
    yield _race(_contest("examples", count, first_loss), job, config, len(batches), peers())


def graph2seq(_: Options) -> Iterator[Row]:
    yield worst({"gcn": _graph2seq("gcn"), "graphsage": _graph2seq("graphsage", "pool")})


def _graph2seq(*encoder: Any) -> Row:
    """In float32, which for products this small is the faster on a CPU."""
    from graph_models.model import Architecture  # Only this benchmark needs Jraph.
    from tasks.jobs.graph2seq_training import Graph2SeqConfig, graph2seq_job

    architecture, size = Architecture(*encoder), 64 * rows_factor()
    config = Graph2SeqConfig(**_RUN, batch_size=size, data="webnlg:train", model=architecture, max_length=64)
    job = graph2seq_job(config, workloads.load)
    batches: Sequence[Any] = _batches(job, config, 24)

    def peers() -> Peers:
        from tasks.benchmarks.peers.graph2seq import trainers

        yield from trainers(architecture, jax.device_get(job.adapter), batches)

    contest = _contest("examples", len(batches) * size, lambda: jax.jit(job.loss)(job.adapter, batches[0]))
    return _race(contest, job, config, len(batches), peers())
