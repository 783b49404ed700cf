"""The training job for the saliency scorers."""

import concurrent.futures
import dataclasses
import functools
import multiprocessing
import os
import random
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import Array, Float, Int
from tqdm import tqdm

from murmur_jax.errors import ConfigError
from murmur_jax.models import adapters, hub
from murmur_jax.models.bert import BERT
from murmur_jax.models.weights import Weights, prefixed, weights_of, with_weights
from murmur_jax.scoring.loading import ARCHITECTURES, SaliencySpec
from murmur_jax.search.scheduler import Service
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.step import Job, take_rows
from tasks.datasets import catalogue, gold_paths
from tasks.datasets.examples import Example, Load
from tasks.datasets.saliency_data import MAX_STEPS, GoldStep, GoldTable, gold_forms, with_meanings

_PERTURBATIONS = 8  # Stored for each gold step; a batch draws one.
_LENGTH_STEP = 32
PADDING, GOLD, PERTURBED, RIVAL = range(4)


@dataclasses.dataclass(frozen=True, kw_only=True)
class SaliencyConfig(TrainConfig):
    model: SaliencySpec = dataclasses.field(default_factory=SaliencySpec)
    lora_rank: int = 32  # 0 trains every weight.
    rivals: int = 56  # The search's candidates shown with each gold path; 0 is the paper's method.
    max_paths: int = 0  # Gold paths to train on; 0 is all of them.
    validation_paths: int = 512


class Examples(NamedTuple):
    """Gold paths as arrays. Each option has a label, and belongs to one step of its path."""

    rows: Any  # The scorer's batch, whose `options` line up with the two arrays below.
    labels: Int[np.ndarray, "paths options"]
    steps: Int[np.ndarray, "paths options"]
    lengths: Int[np.ndarray, " paths"]  # Tokens in the longest text.


def saliency_job(config: SaliencyConfig, load: Load = catalogue.load, meaning: Service | None = None) -> Job:
    if config.model.view == "rows" and config.model.architecture == "table_once":
        raise ConfigError("model.view = 'rows' needs model.architecture = 'cross_encoder'")
    training_tables, validation_tables = (catalogue.forms_by_table(split, load) for split in ("train", "validation"))
    architecture = ARCHITECTURES[config.model.architecture]
    folder = hub.find_checkpoint(config.model.base)
    model = architecture.model(BERT.read_config(folder), nnx.Rngs(config.seed))
    base, head = prefixed("bert", BERT.read_weights(folder)), prefixed("head", weights_of(model.head))
    frozen, adapter = adapters.trainable(base, config.lora_rank, config.seed)
    abstract = jax.eval_shape(lambda: model)

    training = materialise(training_tables, config, config.max_paths, meaning)
    validation = materialise(validation_tables, config, config.validation_paths, meaning)

    def logits(weights: Weights, batch: Examples) -> Float[Array, "paths options"]:
        return architecture.function(with_weights(abstract, weights), batch.rows)

    def measure(weights: Weights, batch: Examples) -> dict[str, Array]:
        scores = logits(weights, batch)
        is_judged = (batch.labels == GOLD) | (batch.labels == PERTURBED)
        accuracy = jnp.mean((scores > 0) == (batch.labels == GOLD), where=is_judged)
        return {"valid_accuracy": accuracy, "valid_ranking_loss": _ranking_loss(scores, batch)}

    held_out = range(max(1, len(validation.labels) // config.batch_size))
    return Job(
        frozen=frozen,
        adapter=head | adapter,
        loss=lambda weights, batch, _: saliency_loss(logits(weights, batch), batch),
        batch=functools.partial(draw_batch, training, config),
        settings=dataclasses.asdict(config.model),
        validation=[draw_batch(validation, config, step, np.arange(config.batch_size)) for step in held_out],
        measure=measure,
        selects_by="valid_accuracy",
    )


def saliency_loss(logits: Float[Array, "paths options"], batch: Examples) -> Float[Array, ""]:
    """The paper's classification loss, plus that of picking the gold step from the search's candidates."""
    is_gold = batch.labels == GOLD
    classification = optax.sigmoid_binary_cross_entropy(logits, is_gold)
    return jnp.mean(classification, where=is_gold | (batch.labels == PERTURBED)) + _ranking_loss(logits, batch)


def _ranking_loss(logits: Float[Array, "paths options"], batch: Examples) -> Float[Array, ""]:
    is_gold = batch.labels == GOLD
    in_step = batch.steps[:, None, :] == jnp.arange(MAX_STEPS)[:, None]  # [paths, steps, options]
    competes = in_step & (is_gold | (batch.labels == RIVAL))[:, None, :]
    log_shares = jax.nn.log_softmax(jnp.where(competes, logits[:, None, :], -1e9))
    return -jnp.mean(log_shares, where=in_step & is_gold[:, None, :])


def _draw_paths(lengths: np.ndarray, config: SaliencyConfig, step: int) -> np.ndarray:
    """An epoch is shuffled, then batched by length so that little of a batch is padding."""
    batches = max(1, len(lengths) // config.batch_size)
    rng = np.random.default_rng([config.seed, step // batches])
    order = np.resize(rng.permutation(len(lengths)), batches * config.batch_size)
    order = order[np.argsort(-(-lengths[order] // _LENGTH_STEP), kind="stable")]
    return order.reshape(batches, -1)[rng.permutation(batches)[step % batches]]


def draw_batch(data: Examples, config: SaliencyConfig, step: int, own: np.ndarray) -> Examples:
    """The step's paths, each with its gold steps, one perturbation of each, and a sample of its rivals."""
    paths = _draw_paths(data.lengths, config, step)
    length = -(-int(data.lengths[paths].max()) // _LENGTH_STEP) * _LENGTH_STEP
    batch: Examples = take_rows(data, paths[own])

    noise = np.random.default_rng([config.seed, step, 1]).random((len(paths), batch.labels.shape[1]))[own]
    labels = batch.labels.copy()
    for gold_step in range(MAX_STEPS):
        drawn = np.where((labels == PERTURBED) & (batch.steps == gold_step), noise, -1)
        labels[(drawn >= 0) & (drawn < drawn.max(axis=1, keepdims=True))] = PADDING
    kept = np.argsort(np.where(labels == PADDING, 9, labels) + noise)[:, : 2 * MAX_STEPS + config.rivals]

    def keep(array: np.ndarray) -> np.ndarray:
        return array[np.arange(len(own))[:, None], kept]

    rows = batch.rows._replace(options=jax.tree.map(keep, batch.rows.options))
    return Examples(rows.cut_to(length), keep(labels), keep(batch.steps), batch.lengths)


def materialise(
    tables: list[list[Example]], config: SaliencyConfig, max_paths: int, meaning: Service | None
) -> Examples:
    """Executes and encodes the tables' gold paths, on all cores. Only this process asks the meaning model."""
    tables = random.Random(config.seed).sample(tables, len(tables))
    if max_paths:
        enough = np.searchsorted(np.cumsum([len(table) for table in tables]), max_paths)
        tables = tables[: enough + 1]
    encode, understood = functools.partial(_encode_table, config=config), with_meanings(tables, meaning)
    workers = min(os.cpu_count() or 1, len(tables) // 200)
    # Forking is unsafe once JAX has started its threads.
    with concurrent.futures.ProcessPoolExecutor(max(1, workers), multiprocessing.get_context("spawn")) as pool:
        encoded = pool.map(encode, understood, chunksize=16) if workers > 1 else map(encode, understood)
        paths = [path for table in tqdm(encoded, total=len(tables), unit="table", disable=None) for path in table]
    return jax.tree.map(lambda *parts: np.stack(parts), *paths[: max_paths or None])


@functools.cache
def _packer(spec: SaliencySpec) -> Any:
    return ARCHITECTURES[spec.architecture].packer(hub.read_tokenizer(hub.find_checkpoint(spec.base)))


def _encode_table(table: GoldTable, config: SaliencyConfig) -> list[Examples]:
    size = MAX_STEPS * (1 + _PERTURBATIONS) + 2 * config.rivals
    rng, encoded = random.Random(f"{config.seed} {table.forms[0].id}"), []
    for example in gold_forms(table, view=config.model.view, perturbations=_PERTURBATIONS, seed=config.seed):
        if not example.choices:
            continue
        choices = _thin_rivals(example.choices, 2 * config.rivals, rng)
        labels, steps = np.zeros((2, size), np.int8)
        marks = [
            (label, step)
            for step, choice in enumerate(choices)
            for label in [GOLD] + [PERTURBED] * len(choice.perturbations) + [RIVAL] * len(choice.rivals)
        ]
        labels[: len(marks)], steps[: len(marks)] = np.transpose(marks)
        row = _packer(config.model).pack_example(example._replace(choices=choices).request(), size, MAX_STEPS)
        encoded.append(Examples(row, labels, steps, np.asarray(row.length)))
    return encoded


def _thin_rivals(choices: list[GoldStep], limit: int, rng: random.Random) -> list[GoldStep]:
    """Keeps at most `limit` rivals in all. A gold step that the search lacks stands in for its near variants."""
    pools = [[r for r in c.rivals if c.is_candidate or not gold_paths.is_variant(c.gold, r)] for c in choices]
    share = min(1, limit / max(1, sum(map(len, pools))))
    return [c._replace(rivals=rng.sample(pool, int(share * len(pool)))) for c, pool in zip(choices, pools, strict=True)]
