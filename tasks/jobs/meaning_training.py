"""The training job for the meaning heads. The encoder is frozen, so each table is encoded once, beforehand."""

import collections
import dataclasses
import functools
import itertools
import random
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import Array, Bool, Float, Int
from tqdm import tqdm

from murmur_jax import english
from murmur_jax.meaning.headers import parse_header
from murmur_jax.meaning.nouns import noun_of, opening_noun
from murmur_jax.meaning.view import columns_request
from murmur_jax.models.layers import MASKED
from murmur_jax.models.weights import Weights, weights_of, with_weights
from murmur_jax.runtime.pmapped import Pmapped, Replicas
from murmur_jax.scoring.loading import Saliency, load_saliency
from murmur_jax.scoring.meaning_heads import ColumnLogits, HeadsConfig, MeaningHeads, pack_columns, pool
from murmur_jax.scoring.requests import ENDS, FORMS, MARKS, USES, VIEW_COLUMNS
from murmur_jax.scoring.table_once import encode_table
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.step import Job, take_rows
from tasks.datasets import catalogue
from tasks.datasets.examples import Example, Load
from tasks.datasets.meaning_data import ColumnLabel, Labels, varied

_WIDTHS = (4, 8, 14, VIEW_COLUMNS)  # A batch is padded to the least that holds it.
_LEAST_NOUN_USES = 4
_LATER_CHOICE = 0.8  # The target of an accepted column or noun that is not the best, so that the best wins.
_MARK_WEIGHTS = np.array([3.0 if mark == "main" else 1.0 for mark in MARKS])
_CHUNK = 256


@dataclasses.dataclass(frozen=True, kw_only=True)
class MeaningConfig(TrainConfig):
    model: HeadsConfig = dataclasses.field(default_factory=HeadsConfig)
    saliency: str | None = None  # The adapter whose encoding the heads read, in place of the shipped one.
    variants: int = 3  # Further copies of each table, with other headers and fewer rows and columns.


class LabelledColumns(NamedTuple):
    pooled: Float[np.ndarray, "tables tokens pools"]
    traits: Int[np.ndarray, "tables tokens traits"]
    choices: Int[np.ndarray, "tables columns 3"]  # Into USES, FORMS and ENDS.
    marks: Float[np.ndarray, "tables columns marks"]
    nouns: Float[np.ndarray, "tables nouns"]

    @property
    def is_real(self) -> Bool[np.ndarray, "tables columns"]:
        return self.traits[:, 1:, 0] != 0

    def cut_to(self, width: int) -> "LabelledColumns":
        pooled, traits = self.pooled[:, : 1 + width], self.traits[:, : 1 + width]
        return LabelledColumns(pooled, traits, self.choices[:, :width], self.marks[:, :width], self.nouns)


def meaning_job(config: MeaningConfig, load: Load = catalogue.load) -> Job:
    examples, scorer = load("meaning", "train"), load_saliency(config.saliency, on_device=False)
    uses = collections.Counter(noun for example in examples for noun in Labels.of(example).accepted_nouns)
    nouns = tuple(sorted({""} | {noun for noun, count in uses.items() if count >= _LEAST_NOUN_USES}))
    copies = (
        varied(example, random.Random(f"{config.seed} {copy} {example.id}"))
        for copy, example in itertools.product(range(config.variants), examples)
    )
    training = materialise(itertools.chain(examples, copies), scorer, nouns)
    validation = materialise(load("meaning", "validation"), scorer, nouns)
    encoding_dim = scorer.params.bert.words.features
    heads = MeaningHeads(config.model, encoding_dim, nouns, nnx.Rngs(config.seed))

    def logits(weights: Weights, batch: LabelledColumns, key: jax.Array | None = None) -> ColumnLogits:
        return with_weights(heads, weights)(jnp.asarray(batch.pooled, jnp.float32), jnp.asarray(batch.traits), key)

    def measure(weights: Weights, batch: LabelledColumns) -> dict[str, Array]:
        found = logits(weights, batch)
        is_right = found.uses.argmax(axis=-1) == batch.choices[..., 0]
        return {"valid_loss": meaning_loss(found, batch), "valid_accuracy": jnp.mean(is_right, where=batch.is_real)}

    held_out = np.arange(max(config.batch_size, len(validation.nouns) // config.batch_size * config.batch_size))
    settings = {"model": dataclasses.asdict(config.model), "encoding_dim": encoding_dim, "nouns": list(nouns)}
    return Job(
        frozen={},
        adapter=weights_of(heads),
        loss=lambda weights, batch, key: meaning_loss(logits(weights, batch, key), batch),
        batch=functools.partial(_draw_batch, training, training.is_real.sum(axis=1), config),
        settings={"role": "meaning", "saliency": config.saliency, **settings},
        validation=[
            take_rows(validation, at % len(validation.nouns)) for at in held_out.reshape(-1, config.batch_size)
        ],
        measure=measure,
    )


def meaning_loss(logits: ColumnLogits, batch: LabelledColumns) -> Float[Array, ""]:
    uses, forms, ends = (
        optax.softmax_cross_entropy_with_integer_labels(each, batch.choices[..., at])
        for at, each in enumerate(logits[:3])
    )
    marks = optax.sigmoid_binary_cross_entropy(logits.marks, batch.marks) @ _MARK_WEIGHTS
    of_columns = jnp.mean(uses + 0.5 * (forms + marks) + 0.3 * ends, where=batch.is_real)
    nouns = optax.sigmoid_binary_cross_entropy(logits.nouns, batch.nouns).sum(axis=-1).mean()
    main = MARKS.index("main")
    first_main = _first_choice_loss(jnp.where(batch.is_real, logits.marks[..., main], MASKED), batch.marks[..., main])
    return of_columns + 0.05 * nouns + 0.3 * (first_main + _first_choice_loss(logits.nouns, batch.nouns))


def _first_choice_loss(logits: Float[Array, "tables options"], accepted: Float[np.ndarray, "tables options"]) -> Array:
    """That of the one option drawn not being accepted. A table that accepts none adds nothing."""
    log_chance = jax.nn.logsumexp(jax.nn.log_softmax(logits) + jnp.log(accepted + 1e-9), axis=-1)
    return -jnp.mean(log_chance * accepted.any(axis=-1))


def _draw_batch(
    data: LabelledColumns, widths: np.ndarray, config: MeaningConfig, step: int, own: np.ndarray
) -> LabelledColumns:
    """Tables of like width, so that little of a batch is padding."""
    rng, groups = np.random.default_rng([config.seed, step]), np.searchsorted(_WIDTHS, widths)
    group = rng.choice(groups)
    tables = rng.choice(np.flatnonzero(groups == group), config.batch_size)
    return take_rows(data.cut_to(_WIDTHS[group]), tables[own])


def materialise(examples: Iterable[Example], scorer: Saliency, nouns: Sequence[str]) -> LabelledColumns:
    encode = Pmapped(
        lambda params, row: pool(encode_table(params, row[0]), row[1]), Replicas(scorer.params), lambda _: 2
    )
    remaining, found = iter(tqdm(examples, unit="table", disable=None)), []
    while chunk := list(itertools.islice(remaining, _CHUNK)):
        tables = (example.table() for example in chunk)
        rows = [pack_columns(scorer.packer.tokenizer, columns_request(table, table.columns)) for table in tables]
        for example, row, pooled in zip(chunk, rows, encode.submit([row[:2] for row in rows])(), strict=True):
            found.append(LabelledColumns(pooled.astype(np.float16), row.traits, *_targets(Labels.of(example), nouns)))  # type: ignore[arg-type]
    return jax.tree.map(lambda *parts: np.stack(parts), *found)


def _targets(labels: Labels, nouns: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    choices, marks = np.zeros((VIEW_COLUMNS, 3), np.int32), np.zeros((VIEW_COLUMNS, len(MARKS)), np.float32)
    accepted = {noun: _LATER_CHOICE if at else 1.0 for at, noun in enumerate(labels.accepted_nouns)}
    for at, column in enumerate(labels.columns):
        choices[at] = USES.index(column.use), FORMS.index(_form(column)), ENDS.index(column.better)
        for mark, noun in (("noun", noun_of(column.header)), ("opening", opening_noun(column.header))):
            marks[at, MARKS.index(mark)] = accepted.get(noun, 0.0) if noun else 0.0
    for mark in labels.marks.keys() & set(MARKS):
        marks[labels.marks[mark], MARKS.index(mark)] = 1.0
    marks[labels.marks.get("main", [])[1:], MARKS.index("main")] = _LATER_CHOICE
    return choices, marks, np.array([accepted.get(noun, 0.0) for noun in nouns], np.float32)


def _form(column: ColumnLabel) -> str:
    """A header is unclear when the words that we make of it lack the labelled phrase's noun."""
    ours = {english.singular(word) for word in re.findall(r"\w+", parse_header(column.header).key)}
    if column.form == "x" or english.singular(english.head(column.phrase.lower())) not in ours:
        return "unclear"
    return {"c": "count", "m": "mass"}.get(column.form, "noun")
