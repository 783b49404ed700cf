"""The training job for the gate's entailment model, which as published takes half of all reversed facts for true."""

import dataclasses
import functools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Bool, Float

from murmur_jax.models import adapters, hub
from murmur_jax.models.deberta import DEBERTA
from murmur_jax.models.weights import Weights, with_weights
from murmur_jax.scoring import nli
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.step import Job, take_rows
from tasks.datasets import catalogue, gate_data, gate_frames, wording_data

_POOL = 32  # Batches that are made together and sorted by length.
_VALIDATION_BATCHES = 16
_MAX_TOKENS = 96


@dataclasses.dataclass(frozen=True, kw_only=True)
class GateConfig(TrainConfig):
    base: str = nli.DEFAULT_MODEL
    lora_rank: int = 16  # 0 trains every weight of the layers.
    table_share: float = 0.08  # Of the questions, those about Logic2Text's sentences.
    start_from: str = ""  # The folder of an adapter to go on training.
    webnlg_share: float = 0.0  # Those about WebNLG's texts. Any at all bind the adapter to WebNLG's licence.


class Questions(NamedTuple):
    pairs: nli.PairBatch
    holds: Bool[np.ndarray, " batch"]


def gate_job(config: GateConfig) -> Job:
    folder = hub.find_checkpoint(config.base)
    abstract = DEBERTA.abstract(folder)
    scorer, label = nli.Entailment(abstract, hub.read_tokenizer(folder)), nli.entailment_label(abstract)
    training = [gate_frames.common_relations(), gate_frames.rel2text_relations("train")]
    paths = list(wording_data.path_examples(catalogue.load("logic2text", "train"))) if config.table_share else []
    texts = wording_data.graph_examples(catalogue.load("webnlg", "train")) if config.webnlg_share else []

    def batches(pools: Sequence[Sequence[gate_frames.Relation]], count: int, seed: str) -> list[Questions]:
        rng, rows = random.Random(seed), list[tuple[int, list[int], bool]]()
        while len(rows) < count * config.batch_size:
            draw = rng.random() if pools is training else 1
            if draw < config.table_share:
                twins = list(gate_data.path_questions(paths, rng))
            elif draw < config.table_share + config.webnlg_share:
                twins = list(gate_data.text_questions(texts, rng))
            else:
                twins = list(gate_data.graph_questions(pools, rng))
            encoded = scorer.encode([question.pair for question in twins])
            # Twins share a batch, where what they have in common cancels out of the gradient.
            if (longest := max(map(len, encoded), default=0)) <= _MAX_TOKENS:
                rows += [(longest, ids, question.holds) for ids, question in zip(encoded, twins, strict=True)]
        rows = sorted(rows[: count * config.batch_size], key=lambda row: row[0])
        groups = [rows[at : at + config.batch_size] for at in range(0, len(rows), config.batch_size)]
        made = [Questions(nli.padded([row[1] for row in g]), np.array([row[2] for row in g])) for g in groups]
        return rng.sample(made, count)

    @functools.lru_cache(maxsize=1)
    def pool(number: int) -> list[Questions]:
        return batches(training, _POOL, f"{config.seed} {number}")

    def log_odds(weights: Weights, pairs: nli.PairBatch) -> Float[Array, " batch"]:
        logits = with_weights(abstract, weights)(jnp.asarray(pairs.tokens), jnp.asarray(pairs.mask))
        return logits[:, label] - jax.nn.logsumexp(jnp.delete(logits, label, axis=1), axis=1)

    base = DEBERTA.read_weights(folder)
    if config.start_from:
        adapter = adapters.load_adapter(Path(config.start_from), role="gate")[0]
    else:
        layers = {name: array for name, array in base.items() if name.startswith(("layers/", "pooler/"))}
        adapter = adapters.trainable(layers, config.lora_rank, config.seed)[1]

    def loss(weights: Weights, batch: Questions, _: jax.Array) -> Float[Array, ""]:
        return optax.sigmoid_binary_cross_entropy(log_odds(weights, batch.pairs), batch.holds).mean()

    return Job(
        *adapters.resumed(base, adapter),
        loss=loss,
        batch=lambda step, rows: take_rows(pool(step // _POOL)[step % _POOL], rows),
        settings={"role": "gate", "base": config.base},
        validation=batches([gate_frames.rel2text_relations("validation")], _VALIDATION_BATCHES, "validation"),
        measure=lambda weights, batch: {"valid_accuracy": ((log_odds(weights, batch.pairs) > 0) == batch.holds).mean()},
        selects_by="valid_accuracy",
    )
