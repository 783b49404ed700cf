"""The training loop that every model shares: data parallel over a mesh, and exact on resume."""

import contextlib
import dataclasses
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array, Float, PyTree
from tqdm import tqdm

from murmur_jax.errors import ConfigError
from murmur_jax.models import adapters
from murmur_jax.models.weights import Weights
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.workdir import Checkpoints, MetricsLog

_LOG_EVERY = 10  # Reading a loss makes the host wait for the device, so losses are read in groups.


@dataclasses.dataclass(frozen=True)
class Job:
    """What a task gives the loop."""

    frozen: Weights
    adapter: Weights  # What is trained, and attached to `frozen` at each step.
    loss: Callable[[Weights, Any], Float[Array, ""]]
    batch: Callable[[int], PyTree]  # A function of the step alone, so a checkpoint needs no data position.
    evaluate: Callable[[Weights], dict[str, float]]
    settings: dict[str, Any]  # Saved with the adapter.


def make_optimizer(config: TrainConfig) -> optax.GradientTransformation:
    warmup = int(config.warmup_share * config.steps)
    schedule = optax.warmup_cosine_decay_schedule(
        config.learning_rate / (warmup + 1), config.learning_rate, warmup, config.steps
    )
    return optax.chain(
        optax.clip_by_global_norm(config.clip_norm),
        optax.adamw(schedule, weight_decay=config.weight_decay, mask=lambda w: {k: v.ndim > 1 for k, v in w.items()}),
    )


def train(job: Job, config: TrainConfig, workdir: Path) -> Weights:
    """Trains from the workdir's last checkpoint, and writes the adapter to `workdir/adapter`."""
    mesh = Mesh(jax.devices(), ("data",))
    if config.batch_size % mesh.size:
        raise ConfigError(f"batch_size {config.batch_size} must be a multiple of the {mesh.size} devices")
    everywhere, by_example = NamedSharding(mesh, PartitionSpec()), NamedSharding(mesh, PartitionSpec("data"))
    optimizer = make_optimizer(config)

    @jax.jit(out_shardings=everywhere)
    def train_step(state: dict[str, Any], frozen: Weights, batch: PyTree) -> tuple[dict[str, Any], Float[Array, ""]]:
        loss, grads = jax.value_and_grad(lambda adapter: job.loss(adapters.attach(frozen, adapter), batch))(
            state["adapter"]
        )
        updates, optimizer_state = optimizer.update(grads, state["optimizer"], state["adapter"])
        return {"adapter": optax.apply_updates(state["adapter"], updates), "optimizer": optimizer_state}, loss

    frozen, state = jax.device_put(
        (job.frozen, {"adapter": job.adapter, "optimizer": optimizer.init(job.adapter)}), everywhere
    )
    with contextlib.closing(Checkpoints(workdir)) as checkpoints:
        done, state = checkpoints.restore(state)
        log, losses = MetricsLog(workdir, done), {}
        for step in tqdm(
            range(done + 1, config.steps + 1), initial=done, total=config.steps, unit="step", disable=None
        ):
            state, losses[step] = train_step(state, frozen, jax.device_put(job.batch(step - 1), by_example))
            is_checkpoint = step % config.checkpoint_every == 0 or step == config.steps
            if is_checkpoint or step % _LOG_EVERY == 0:
                records = [_record(*pair) for pair in losses.items()]
                if is_checkpoint:
                    _require_finite(state["adapter"], step)
                    records[-1] |= job.evaluate(adapters.merge(frozen, state["adapter"]))
                log.write(records)
                losses.clear()
            if is_checkpoint:
                checkpoints.save(step, state)
    adapters.save_adapter(workdir / "adapter", state["adapter"], job.settings)
    return state["adapter"]


def _record(step: int, loss: Float[Array, ""]) -> dict[str, float]:
    if not math.isfinite(loss):
        raise ConfigError(f"the loss is {float(loss)} at step {step}; lower learning_rate")
    return {"step": step, "loss": float(loss)}


def _require_finite(adapter: Weights, step: int) -> None:
    if not all(np.isfinite(array).all() for array in adapter.values()):
        raise ConfigError(f"the weights are not finite at step {step}; lower learning_rate")
