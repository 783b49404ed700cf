"""The training loop that every model shares: on any mesh of any hosts, and exact on resume."""

import collections
import concurrent.futures
import contextlib
import functools
import math
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.experimental import multihost_utils
from jaxtyping import Array, Bool, Float, PyTree
from tqdm import tqdm

from murmur_jax.errors import ConfigError
from murmur_jax.models import adapters
from murmur_jax.models.weights import Weights, lowered
from murmur_jax.runtime import costs, sharding
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.records import Records
from murmur_jax.training.step import Job, State, compiler_options, fresh_state, take_rows, train_step
from murmur_jax.training.workdir import Checkpoints, record_model

_PREFETCHED = 2
_PROFILED = range(5, 10)  # Steps after the start, by when compiling is over.


class Preempted(SystemExit):
    """SIGTERM ended the run, and its state is saved."""


class _Running(NamedTuple):
    step: int
    loss: Float[Array, ""]
    must_stop: Bool[Array, ""]
    flops: float


def mesh_for(config: TrainConfig) -> jax.sharding.Mesh:
    mesh = sharding.make_mesh(config.shards, jax.devices())
    if config.batch_size % (mesh.size * config.microbatches):
        raise ConfigError(
            f"batch_size {config.batch_size} must be a multiple of {mesh.size * config.microbatches}: "
            f"{mesh.size} devices times {config.microbatches} microbatches"
        )
    return mesh


class _Trainer:
    """A job's state on the mesh, and the compiled functions of it."""

    def __init__(self, job: Job, config: TrainConfig) -> None:
        self.job, self.mesh = job, mesh_for(config)
        self.rows = sharding.own_rows(self.mesh, config.batch_size)
        self.frozen = sharding.place(lowered(job.frozen, config.precision), self.mesh)
        self._begin = functools.partial(fresh_state, config)
        self._shapes = jax.eval_shape(self._begin, job.adapter)
        self._placed = sharding.by_rules(self._shapes, self.mesh)
        everywhere = sharding.everywhere(self.mesh)

        # Any host's wish to stop passes through the step, so that all hosts stop at the same one.
        def step(state: State, frozen: Weights, batch: PyTree, number: Array, stops: Array) -> tuple[Any, ...]:
            return *train_step(job, config, state, frozen, batch, number), stops.any()

        def measure(adapter: Weights, frozen: Weights, batch: PyTree) -> dict[str, Array]:
            return job.measure(adapters.attach(frozen, lowered(adapter, config.precision)), batch)

        self._step = jax.jit(
            step,
            out_shardings=(self._placed, everywhere, everywhere),
            donate_argnums=0,
            compiler_options=compiler_options(),
        )
        self._measure = jax.jit(measure, out_shardings=everywhere)
        self._flops: dict[tuple[Any, ...], float] = {}
        self._stops = [self.put(np.full(len(self.mesh.local_devices), wish)) for wish in (False, True)]

    def resume(self, checkpoints: Checkpoints, step: int) -> None:
        """The state is made where it will stay, since it may not fit one device."""
        if step:
            shapes = jax.tree.map(lambda shape, at: shape.update(sharding=at), self._shapes, self._placed)
            self.state: State = checkpoints.restore(step, shapes)
        else:
            self.state = jax.jit(self._begin, out_shardings=self._placed)(sharding.place(self.job.adapter, self.mesh))

    def put(self, rows: PyTree) -> PyTree:
        return jax.make_array_from_process_local_data(sharding.by_example(self.mesh), rows)

    def load(self, step: int) -> PyTree:
        return self.put(self.job.batch(step - 1, self.rows))

    def start(self, step: int, batch: PyTree, wants_to_stop: bool) -> _Running:
        arguments = self.state, self.frozen, batch, np.int32(step), self._stops[wants_to_stop]
        if (shapes := tuple(leaf.shape for leaf in jax.tree.leaves(batch))) not in self._flops:
            self._flops[shapes] = costs.count_flops(self._step.trace(*arguments).jaxpr.jaxpr)
        self.state, loss, must_stop = self._step(*arguments)
        return _Running(step, loss, must_stop, self._flops[shapes])

    def evaluate(self) -> dict[str, float]:
        batches = (self.put(take_rows(batch, self.rows)) for batch in self.job.validation)
        found = jax.device_get([self._measure(self.state["adapter"], self.frozen, batch) for batch in batches])
        return {name: float(np.mean([each[name] for each in found])) for name in (found[0] if found else ())}

    def gather(self) -> Weights:
        return multihost_utils.process_allgather(self.state["adapter"], tiled=True)


def train(job: Job, config: TrainConfig, workdir: Path) -> Weights:
    """Trains from the workdir's last checkpoint. The last weights go to `adapter`, and the best to `best`."""
    trainer, is_first_host = _Trainer(job, config), jax.process_index() == 0
    ceiling = trainer.mesh.size * costs.matrix_rate(config.precision)
    with contextlib.ExitStack() as stack:
        terminated = stack.enter_context(_noting_sigterm())
        checkpoints = stack.enter_context(contextlib.closing(Checkpoints(workdir)))
        if (done := max(checkpoints.steps(), default=0)) > config.steps:
            raise ConfigError(f"{workdir} is already at step {done}, past steps = {config.steps}")
        record_model(workdir, job.settings, resumes=done > 0)
        trainer.resume(checkpoints, done)
        records = stack.enter_context(contextlib.closing(Records(workdir if is_first_host else None, done)))
        profile, clock = stack.enter_context(contextlib.ExitStack()), time.perf_counter()

        def finish(running: _Running) -> dict[str, float]:
            nonlocal clock
            if not math.isfinite(loss := float(running.loss)):
                raise ConfigError(f"the loss is {loss} at step {running.step}; lower learning_rate")
            seconds, clock = time.perf_counter() - clock, time.perf_counter()
            return {
                "step": running.step,
                "loss": loss,
                "examples_per_second": round(config.batch_size / seconds, 2),
                "flop_utilisation": round(running.flops / seconds / ceiling, 4),
            }

        # The host reads a step's loss only once the next has been started, so the devices never wait for it.
        earlier: _Running | None = None
        steps = range(done + 1, config.steps + 1)
        batches = stack.enter_context(contextlib.closing(_prefetched(trainer.load, steps)))
        for step in tqdm(steps, initial=done, total=config.steps, unit="step", disable=None if is_first_host else True):
            if config.profile:
                _switch_profiler(profile, step - done, workdir)
            running = trainer.start(step, next(batches), terminated.is_set())
            if earlier:
                records.write(finish(earlier))
            must_stop, earlier = bool(earlier and earlier.must_stop) and step < config.steps, running
            is_due = step % config.checkpoint_every == 0 or step == config.steps
            if is_due or must_stop:
                record, adapter, earlier = finish(running), trainer.gather(), None
                must_stop = bool(running.must_stop) and step < config.steps
                if not all(np.isfinite(array).all() for array in adapter.values()):
                    raise ConfigError(f"the weights are not finite at step {step}; lower learning_rate")
                record |= trainer.evaluate() if is_due else {}
                if records.is_best(record, job.selects_by):
                    adapters.save_adapter(workdir / "best", adapter, job.settings)
                records.write(record, durably=True)
                checkpoints.save(step, trainer.state, config.seed)
                clock = time.perf_counter()
            if must_stop:
                raise Preempted(128 + signal.SIGTERM)
    adapter = trainer.gather()
    if is_first_host:
        adapters.save_adapter(workdir / "adapter", adapter, job.settings)
    return adapter


def _switch_profiler(profile: contextlib.ExitStack, steps_run: int, workdir: Path) -> None:
    if steps_run == _PROFILED.start:
        profile.enter_context(jax.profiler.trace(workdir / "tensorboard"))
    elif steps_run == _PROFILED.stop:
        profile.close()


def _prefetched(load: Callable[[int], PyTree], steps: range) -> Generator[PyTree, None, None]:
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        loading: collections.deque[concurrent.futures.Future] = collections.deque()
        for step in steps:
            loading.append(thread.submit(load, step))
            if len(loading) > _PREFETCHED:
                yield loading.popleft().result()
        yield from (future.result() for future in loading)


@contextlib.contextmanager
def _noting_sigterm() -> Iterator[threading.Event]:
    terminated = threading.Event()
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # No other may handle signals.
            before = signal.signal(signal.SIGTERM, lambda *_: terminated.set())
            stack.callback(functools.partial(signal.signal, signal.SIGTERM, before or signal.SIG_DFL))
        yield terminated
