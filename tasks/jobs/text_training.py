"""The training jobs for T5: the tuned wording modules, and the baselines that write in one pass."""

import collections
import dataclasses
import functools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import tokenizers
from jaxtyping import Array, Float, Int

from murmur_jax.english.mentions import unaccented
from murmur_jax.errors import ConfigError
from murmur_jax.models import adapters, hub, t5
from murmur_jax.models.layers import mask_bias
from murmur_jax.models.shortlist import Shortlist
from murmur_jax.models.weights import Weights, with_weights
from murmur_jax.rewording.requests import tuned_source
from murmur_jax.runtime.shapes import pack
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.step import Job, take_rows
from tasks.datasets import catalogue, definitions, wording_data
from tasks.datasets.examples import Load
from tasks.datasets.linear import SEPARATOR

_VALIDATION_BATCHES = 4
Tokens = tuple[list[int], list[int]]  # A source and its target.


@dataclasses.dataclass(frozen=True, kw_only=True)
class _T5Config(TrainConfig):
    base: str = "google/flan-t5-small"
    lora_rank: int = 16  # 0 trains every weight.
    shortlist: int = 3072  # Tokens that the model may write although its source lacks them.
    start_from: str = ""  # The folder of an adapter to go on training.
    source_length: int = 144  # Tokens in a row of a batch, which packs several examples.
    target_length: int = 104


@dataclasses.dataclass(frozen=True, kw_only=True)
class WordingConfig(_T5Config):
    with_facts: bool = False  # Whether fusion also reads the triples.
    single_share: float = 1.0  # Of the examples of realization, those that are used.
    max_entries: int = 0  # Of WebNLG, and no other data; 0 is all the data.


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextConfig(_T5Config):
    data: str  # A task, a mixture, or a task's TOML file. A source that is too long loses its end.


class PackedExamples(NamedTuple):
    """Several examples to a row. Segment 0 is padding."""

    source: Int[np.ndarray, "rows source"]
    source_segments: Int[np.ndarray, "rows source"]
    target: Int[np.ndarray, "rows target"]
    target_segments: Int[np.ndarray, "rows target"]


def wording_job(config: WordingConfig) -> Job:
    def texts(split: str) -> list[tuple[str, str]]:
        entries = catalogue.load("webnlg", split)[: config.max_entries or None]
        examples = wording_data.graph_examples(entries, config.seed, with_facts=config.with_facts)
        if split == "train" and not config.max_entries:
            examples += wording_data.graph_examples(catalogue.load("rel2text", split))
            examples += wording_data.path_examples(catalogue.load("logic2text", split))
        rng = random.Random(config.seed)
        kept = (each for each in examples if each.request.task == "fusion" or rng.random() < config.single_share)
        return [(tuned_source(each.request), each.text) for each in kept]

    return _job(config, texts("train"), texts("validation"), {"role": "wording"})


def text_job(config: TextConfig, load: Load = catalogue.load) -> Job:
    task = None if config.data in definitions.MIXTURES else definitions.find_task(config.data)

    def texts(split: str) -> list[tuple[str, str]]:
        examples = load(config.data, split) if not task or split in ("train", *task.splits) else []
        if task and task.sentences:
            examples = [each._replace(references=(SEPARATOR.join(each.references),)) for each in examples]
        return [(unaccented(each.source), unaccented(text)) for each in examples for text in each.references]

    lengths = {"source_length": config.source_length, "target_length": config.target_length}
    return _job(config, texts("train"), texts("validation"), {"role": "text", "data": config.data, **lengths})


def _job(
    config: _T5Config, texts: Sequence[tuple[str, str]], held_out: Sequence[tuple[str, str]], settings: dict[str, Any]
) -> Job:
    folder = hub.find_checkpoint(config.base)
    tokenizer, abstract = hub.read_tokenizer(folder), t5.T5_FORMAT.abstract(folder)
    training, validation = (_encode(each, tokenizer, config) for each in (texts, held_out))
    if not training:
        raise ConfigError("no training example fits source_length and target_length")
    base = t5.T5_FORMAT.read_weights(folder)
    if config.start_from:
        earlier, stored = adapters.load_adapter(Path(config.start_from), role=settings["role"])
        (frozen, adapter), common = adapters.resumed(base, earlier), stored["shortlist"]
    else:
        frozen, adapter = adapters.trainable(base, config.lora_rank, config.seed)
        common = _common_tokens(training, tokenizer, config.shortlist)

    def shuffled(pairs: Sequence[Tokens], seed: str | int) -> PackedExamples:
        return _pack(random.Random(seed).sample(pairs, len(pairs)), (config.source_length, config.target_length))

    epoch = functools.lru_cache(1)(lambda number: shuffled(training, f"{config.seed} {number}"))
    # Epochs pack into slightly different numbers of rows, so each is cut or wrapped to the length of the first.
    batches = max(1, len(epoch(0).source) // config.batch_size)

    def batch(packed: PackedExamples, number: int, rows: np.ndarray) -> PackedExamples:
        return take_rows(packed, (number * config.batch_size + rows) % len(packed.source))

    def loss(weights: Weights, batch: PackedExamples, key: jax.Array | None = None) -> Float[Array, ""]:
        return packed_loss(with_weights(abstract, weights), jnp.asarray(common), batch)

    packed, every_row = shuffled(validation, 0), np.arange(config.batch_size)
    return Job(
        frozen=frozen,
        adapter=adapter,
        loss=loss,
        batch=lambda step, rows: batch(epoch(step // batches), step % batches, rows),
        settings={**settings, "base": config.base, "shortlist": common},
        validation=[batch(packed, number, every_row) for number in range(_VALIDATION_BATCHES if validation else 0)],
        measure=lambda weights, batch: {"valid_loss": loss(weights, batch)},
    )


def packed_loss(model: t5.T5, common: Int[Array, " common"], batch: PackedExamples) -> Float[Array, ""]:
    """The mean negative log-likelihood of the target tokens that are on the shortlist."""

    def same(queries: Array | np.ndarray, keys: Array | np.ndarray) -> Array:
        return jnp.equal(queries[:, :, None], keys[:, None, :])

    source, target = batch.source_segments, batch.target_segments
    encoded = t5.Encoded(model.encode(jnp.asarray(batch.source), same(source, source)), mask_bias(same(target, source)))
    continues = target == jnp.pad(target, ((0, 0), (1, 0)))[:, :-1]
    previous = jnp.where(continues, jnp.roll(batch.target, 1, axis=1), t5.START)
    shortlist = Shortlist.of(model, common, jnp.asarray(batch.source))
    hidden = model.decode(previous, encoded, same(target, target))
    log_shares = jax.nn.log_softmax(shortlist.logits(hidden, model.output_vectors(common)))
    is_next = same(batch.target, shortlist.tokens) & shortlist.is_first[:, None] & (target > 0)[..., None]
    return -jnp.mean(log_shares, where=is_next)


def _encode(texts: Sequence[tuple[str, str]], tokenizer: tokenizers.Tokenizer, config: _T5Config) -> list[Tokens]:
    sources, targets = (
        [each.ids for each in tokenizer.encode_batch_fast([pair[at] for pair in texts])] for at in (0, 1)
    )
    if isinstance(config, TextConfig):
        sources = [[*ids[:-1][: config.source_length - 1], t5.END] for ids in sources]
    pairs = zip(sources, targets, strict=True)
    return [pair for pair in pairs if len(pair[0]) <= config.source_length and len(pair[1]) <= config.target_length]


def _common_tokens(pairs: Sequence[Tokens], tokenizer: tokenizers.Tokenizer, size: int) -> list[int]:
    """Tokens that targets use without copying them, then lower-case words, which T5 numbers by frequency."""
    written = collections.Counter(token for source, target in pairs for token in set(target) - set(source))
    words = [id_ for piece, id_ in tokenizer.get_vocab().items() if piece[1:].islower() and piece[0] == "▁"]
    ranked = dict.fromkeys([t5.END, *(token for token, count in written.most_common() if count > 1), *sorted(words)])
    return sorted(list(ranked)[:size])


def _pack(pairs: Sequence[Tokens], lengths: tuple[int, int]) -> PackedExamples:
    groups = pack([(len(source), len(target)) for source, target in pairs], lengths)
    arrays = []
    for side, length in enumerate(lengths):
        tokens, segments = np.zeros((2, len(groups), length), np.int32)
        for row, group in enumerate(groups):
            parts = [pairs[index][side] for index in group]
            size = sum(map(len, parts))
            tokens[row, :size] = np.concatenate(parts)
            segments[row, :size] = np.repeat(np.arange(len(parts)) + 1, list(map(len, parts)))
        arrays += [tokens, segments]
    return PackedExamples(*arrays)
