"""The training job for the tuned wording modules: one T5 adapter for realization and fusion."""

import collections
import dataclasses
import functools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import tokenizers
from jaxtyping import Array, Float, Int

from murmur_jax.models import adapters, hub, t5
from murmur_jax.models.layers import mask_bias
from murmur_jax.models.shortlist import Shortlist
from murmur_jax.models.weights import Weights, with_weights
from murmur_jax.runtime.shapes import pack
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.loop import Job
from murmur_jax.wording.requests import tuned_source
from tasks import sources, wording_data

_SOURCE_LENGTH, _TARGET_LENGTH = 144, 104
_VALIDATION_BATCHES = 4


@dataclasses.dataclass(frozen=True, kw_only=True)
class WordingConfig(TrainConfig):
    base: str = "google/flan-t5-small"
    lora_rank: int = 16
    shortlist: int = 3072  # Tokens that the model may write although its source lacks them.
    start_from: str = ""  # The folder of an adapter to go on training.
    with_facts: bool = False  # Whether fusion also reads the triples.
    single_share: float = 1.0  # Of the examples of realization, those that are used.
    max_entries: int = 0  # Of WebNLG, and no other data; 0 is all the data.


class Packed(NamedTuple):
    """Several examples to a row. Segment 0 is padding."""

    source: Int[np.ndarray, "rows source"]
    source_segments: Int[np.ndarray, "rows source"]
    target: Int[np.ndarray, "rows target"]
    target_segments: Int[np.ndarray, "rows target"]


def wording_job(config: WordingConfig) -> Job:
    folder = hub.find_checkpoint(config.base)
    tokenizer, abstract = hub.read_tokenizer(folder), t5.T5_FORMAT.abstract(folder)
    training, validation = (_encode(_examples(config, split), tokenizer) for split in ("train", "dev"))
    base = t5.T5_FORMAT.read_weights(folder)
    if config.start_from:
        adapter, settings = adapters.load_adapter(Path(config.start_from), role="wording")
        common = settings["shortlist"]
    else:
        adapter = adapters.init_lora(base, config.lora_rank, jax.random.key(config.seed))
        common = _common_tokens(training, tokenizer, config.shortlist)

    @functools.lru_cache(maxsize=1)
    def epoch(number: int) -> Packed:
        return _pack(random.Random(f"{config.seed} {number}").sample(training, len(training)))

    # Epochs pack into slightly different numbers of rows, so each is cut or wrapped to the length of the first.
    batches = max(1, len(epoch(0).source) // config.batch_size)

    def rows(packed: Packed, batch: int) -> Packed:
        chosen = np.arange(batch * config.batch_size, (batch + 1) * config.batch_size)
        return Packed(*(array.take(chosen, axis=0, mode="wrap") for array in packed))

    def loss(weights: Weights, batch: Packed) -> Float[Array, ""]:
        return packed_loss(with_weights(abstract, weights), jnp.asarray(common), batch)

    held_out_rows, jitted_loss = _pack(random.Random(0).sample(validation, len(validation))), jax.jit(loss)

    def evaluate(weights: Weights) -> dict[str, float]:
        losses = [jitted_loss(weights, rows(held_out_rows, batch)) for batch in range(_VALIDATION_BATCHES)]
        return {"valid_loss": float(np.mean(losses))}

    return Job(
        frozen=base,
        adapter=adapter,
        loss=loss,
        batch=lambda step: rows(epoch(step // batches), step % batches),
        evaluate=evaluate,
        settings={"role": "wording", "base": config.base, "shortlist": common},
    )


def _examples(config: WordingConfig, split: str) -> list[wording_data.Example]:
    entries = sources.webnlg(split)[: config.max_entries or None]
    examples = wording_data.graph_examples(entries, config.seed, with_facts=config.with_facts)
    if split == "train" and not config.max_entries:
        examples += [*wording_data.relation_examples(split), *wording_data.path_examples(split)]
    rng = random.Random(config.seed)
    return [each for each in examples if each.request.task == "fusion" or rng.random() < config.single_share]


def packed_loss(model: t5.T5, common: Int[Array, " common"], batch: Packed) -> Float[Array, ""]:
    """The mean negative log-likelihood of the target tokens that are on the shortlist."""

    def same(queries: Array | np.ndarray, keys: Array | np.ndarray) -> Array:
        return jnp.equal(queries[:, :, None], keys[:, None, :])

    source, target = batch.source_segments, batch.target_segments
    encoded = t5.Encoded(model.encode(jnp.asarray(batch.source), same(source, source)), mask_bias(same(target, source)))
    continues = target == jnp.pad(target, ((0, 0), (1, 0)))[:, :-1]
    previous = jnp.where(continues, jnp.roll(batch.target, 1, axis=1), t5.START)
    shortlist = Shortlist.of(model, common, jnp.asarray(batch.source))
    log_shares = jax.nn.log_softmax(shortlist.logits(model.decode(previous, encoded, same(target, target))))
    is_next = same(batch.target, shortlist.tokens) & shortlist.is_first[:, None] & (target > 0)[..., None]
    return -jnp.mean(log_shares, where=is_next)


def _encode(
    examples: Sequence[wording_data.Example], tokenizer: tokenizers.Tokenizer
) -> list[tuple[list[int], list[int]]]:
    sources_ = tokenizer.encode_batch_fast([tuned_source(example.request) for example in examples])
    targets = tokenizer.encode_batch_fast([example.text for example in examples])
    pairs = ((source.ids, target.ids) for source, target in zip(sources_, targets, strict=True))
    return [pair for pair in pairs if len(pair[0]) <= _SOURCE_LENGTH and len(pair[1]) <= _TARGET_LENGTH]


def _common_tokens(
    pairs: Sequence[tuple[list[int], list[int]]], tokenizer: tokenizers.Tokenizer, size: int
) -> list[int]:
    """Tokens that targets use without copying them, then lower-case words, which T5 numbers by frequency."""
    written = collections.Counter(token for source, target in pairs for token in set(target) - set(source))
    words = [id_ for piece, id_ in tokenizer.get_vocab().items() if piece[1:].islower() and piece[0] == "▁"]
    ranked = dict.fromkeys([t5.END, *(token for token, count in written.most_common() if count > 1), *sorted(words)])
    return sorted(list(ranked)[:size])


def _pack(pairs: Sequence[tuple[list[int], list[int]]]) -> Packed:
    groups = pack([(len(source), len(target)) for source, target in pairs], (_SOURCE_LENGTH, _TARGET_LENGTH))
    arrays = []
    for side, length in enumerate((_SOURCE_LENGTH, _TARGET_LENGTH)):
        tokens, segments = np.zeros((2, len(groups), length), np.int32)
        for row, group in enumerate(groups):
            parts = [pairs[index][side] for index in group]
            size = sum(map(len, parts))
            tokens[row, :size] = np.concatenate(parts)
            segments[row, :size] = np.repeat(np.arange(len(parts)) + 1, list(map(len, parts)))
        arrays += [tokens, segments]
    return Packed(*arrays)
