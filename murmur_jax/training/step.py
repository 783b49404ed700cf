"""What a task gives the training loop, and the pure step that the loop makes of it."""

import contextlib
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int, PyTree

from murmur_jax.models import adapters, layers
from murmur_jax.models.weights import Weights, lowered
from murmur_jax.training.config import TrainConfig

State = dict[str, Any]  # The adapter and the optimiser's state.


@dataclasses.dataclass(frozen=True)
class Job:
    frozen: Weights
    adapter: Weights  # What is trained, and attached to `frozen` at each step.
    loss: Callable[[Weights, Any, jax.Array], Float[Array, ""]]  # Of the weights, a batch and a random key.
    # Some rows of a step's batch. It depends on nothing else, so the step is all the position that there is to save.
    batch: Callable[[int, Int[np.ndarray, " rows"]], PyTree]
    settings: dict[str, Any]  # Saved with the adapter.
    validation: Sequence[PyTree] = ()  # Whole batches.
    measure: Callable[[Weights, Any], dict[str, Array]] = lambda weights, batch: {}
    selects_by: str = "valid_loss"  # The measure that the best checkpoint has least of, if it is a loss; else most.


def take_rows(batch: PyTree, rows: Int[np.ndarray, " rows"]) -> PyTree:
    return jax.tree.map(lambda array: array[rows], batch)


def compiler_options() -> dict[str, Any]:
    """On a CPU, XLA's matrix library is fast at products, and slower than XLA itself at the reductions around them."""
    is_cpu = jax.default_backend() == "cpu"
    return {"xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT"} if is_cpu else {}


def make_optimizer(config: TrainConfig) -> optax.GradientTransformation:
    warmup = int(config.warmup_share * config.steps)
    schedule = optax.warmup_cosine_decay_schedule(
        config.learning_rate / (warmup + 1), config.learning_rate, warmup, config.steps
    )
    return optax.chain(
        optax.clip_by_global_norm(config.clip_norm),
        optax.adamw(schedule, weight_decay=config.weight_decay, mask=lambda w: {k: v.ndim > 1 for k, v in w.items()}),
    )


def fresh_state(config: TrainConfig, adapter: Weights) -> State:
    return {"adapter": adapter, "optimizer": make_optimizer(config).init(adapter)}


def train_step(
    job: Job, config: TrainConfig, state: State, frozen: Weights, batch: PyTree, step: Int[Array, ""]
) -> tuple[State, Float[Array, ""]]:
    @jax.value_and_grad
    def loss_and_grads(adapter: Weights, batch: PyTree, key: jax.Array) -> Float[Array, ""]:
        with layers.rematerialising() if config.remat else contextlib.nullcontext():
            return job.loss(adapters.attach(frozen, lowered(adapter, config.precision)), batch, key)

    keys = jax.random.split(jax.random.fold_in(jax.random.key(config.seed), step), config.microbatches)
    if config.microbatches == 1:
        loss, grads = loss_and_grads(state["adapter"], batch, keys[0])
    else:
        # Every nth row, so that each microbatch lies on all the devices.
        parts = jax.tree.map(lambda x: x.reshape(-1, config.microbatches, *x.shape[1:]).swapaxes(0, 1), batch)
        (loss, grads), _ = jax.lax.scan(
            lambda total, part: (
                optax.tree.add_scale(total, 1 / config.microbatches, loss_and_grads(state["adapter"], *part)),
                None,
            ),
            (jnp.zeros(()), optax.tree.zeros_like(state["adapter"])),
            (parts, keys),
        )
    updates, optimizer_state = make_optimizer(config).update(grads, state["optimizer"], state["adapter"])
    return {"adapter": optax.apply_updates(state["adapter"], updates), "optimizer": optimizer_state}, loss
