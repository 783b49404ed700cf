"""Surface Realization and Text Fusion on a local model, tuned or prompted."""

import functools
import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import jax
import numpy as np
import tokenizers

from murmur_jax.english.mentions import find_mentions
from murmur_jax.models import adapters, hub, t5
from murmur_jax.models.decoding import Decoded
from murmur_jax.models.generation import generate_llama, generate_t5
from murmur_jax.models.llama import Llama
from murmur_jax.models.streaming import Pace
from murmur_jax.models.weights import for_inference
from murmur_jax.rewording.prompts import Prompts
from murmur_jax.rewording.requests import Proposal, Write, tuned_source
from murmur_jax.runtime.pmapped import Pmapped, Replicas, capacity
from murmur_jax.runtime.precision import chosen_precision
from murmur_jax.runtime.shapes import bucket, pad_rows
from murmur_jax.scoring.likelihood import LanguageModel, load_language_model

SHIPPED_ADAPTER = Path(__file__).parent.parent / "weights" / "wording"
DEFAULT_PROMPTED_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
_WHOLE_PROMPT_LENGTHS = (256, 512, 1024)
_PREFIX_STEP = 64
_PROMPT_CHUNK = 32
_ENCODER_WIDTHS = (32, 64, 96, 144, 384, 768)
_QUEUE_PER_SLOT = 16
_BULK_SLOTS = 16
_STEP_TOKENS = 32  # Past these, a CPU's step costs in proportion to them, and a wrong guess is no longer free.


def _is_exact() -> bool:
    """In float32, not even the last bit of a text's score may depend on what else was asked for."""
    return chosen_precision() == "float32"


class Writer(Protocol):
    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        """Starts writing. The callable waits for a proposal for each request."""


class Limits(NamedTuple):
    lengths: tuple[int, ...] = (224,)  # Tokens of input, with a program for each. A longer one gets no proposal.
    slack: int = 16  # Tokens by which a text may outgrow its input.
    max_text: int = 112
    slots: int = 4  # Texts that a CPU writes at once.
    keeps_unfinished: bool = False

    def of_rows(self, lengths: jax.Array, width: int) -> tuple[jax.Array, int]:
        """The most tokens for each row, and for any. A row that only pads the batch gets none."""
        return (lengths + self.slack) * (lengths > 0), min(width + self.slack, self.max_text)

    def for_load(self, rows: int) -> "Limits":
        """More slots write many texts sooner, and few later."""
        is_bulk = rows >= 2 * _BULK_SLOTS * capacity() and not _is_exact()
        return self._replace(slots=max(self.slots, _BULK_SLOTS)) if is_bulk else self

    def pace(self, beams: int, factor: int) -> Pace:
        """For a device that does the work of `factor` CPUs."""
        slots = self.slots * factor
        refill = 1 if factor == 1 and (_is_exact() or slots < _BULK_SLOTS) else max(1, slots // 4)
        return Pace(slots, min(4, max(2, _STEP_TOKENS // self.slots)), refill, beams)

    def rows(self, beams: int) -> int:
        return _QUEUE_PER_SLOT * self.slots if beams == 1 else max(2, 16 // beams)

    def spreads_past(self, beams: int) -> int | None:
        return self.slots if beams == 1 else None


PROMPT_LIMITS = Limits((112, 256), slots=8)


def _start(
    generator: Callable[[Limits], Pmapped],
    rows: Sequence[Any],
    lengths: Sequence[int],
    tokenizer: tokenizers.Tokenizer,
    limits: Limits,
) -> Callable[[], list[Proposal]]:
    """Runs the rows that are not None. Those of like length go together, since a call lasts as long as its longest."""
    order = sorted((at for at, row in enumerate(rows) if row is not None), key=lengths.__getitem__)
    groups = [list(same) for _, same in itertools.groupby(order, key=lambda at: len(rows[at][0]))]
    waits = [generator(limits.for_load(len(group))).submit([rows[at] for at in group]) for group in groups]

    def proposal(decoded: Decoded | None) -> Proposal:
        if decoded is None or not (decoded.has_ended or limits.keeps_unfinished):
            return Proposal("", 0.0)
        text = tokenizer.decode(decoded.tokens[: decoded.length].tolist()).partition("\n")[0].strip()
        return Proposal(text, float(np.exp(decoded.log_likelihood / decoded.length)))

    def collect() -> list[Proposal]:
        results = dict(zip(order, (decoded for wait in waits for decoded in wait()), strict=True))
        return [proposal(results.get(at)) for at in range(len(rows))]

    return collect


class T5Writer:
    """Writes from a source text, which for a tuned model is the input alone, and otherwise a whole prompt."""

    def __init__(
        self,
        model: t5.T5,
        tokenizer: tokenizers.Tokenizer,
        source: Callable[[Write], str],
        limits: Limits,
        *,
        beams: int = 1,
        shortlist: Sequence[int] | None = None,
    ) -> None:
        self.tokenizer, self._source, self._limits = tokenizer, source, limits

        self.replicas = Replicas((for_inference(model), np.array(shortlist, np.int32) if shortlist else None))
        self._beams, self._generator = beams, functools.cache(self._make_generator)

    def _make_generator(self, limits: Limits) -> Pmapped:
        pace = limits.pace(self._beams, self.replicas.factor)
        cuts = pace.refill == 1 or not _is_exact()  # Rows that start together set each other's width.

        def generate(params: tuple[t5.T5, jax.Array | None], batch: tuple[jax.Array, jax.Array]) -> Decoded:
            (model, common), (tokens, required) = params, batch
            each, most = limits.of_rows((tokens > 0).sum(axis=1), width := tokens.shape[1])
            shortest = max((length for length in limits.lengths if length < width), default=0)
            widths = [cut for cut in _ENCODER_WIDTHS if shortest < cut < width and cuts]
            return generate_t5(
                model, tokens, each, max_length=most, pace=pace, widths=widths, common=common, required=required
            )

        return Pmapped(generate, self.replicas, lambda _: limits.rows(self._beams), limits.spreads_past(self._beams))

    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        texts = [*map(self._source, requests)]
        encodings = self.tokenizer.encode_batch(texts)
        rows = [*map(self._row, requests, texts, encodings)]
        return _start(self._generator, rows, [*map(len, encodings)], self.tokenizer, self._limits)

    def _row(self, request: Write, text: str, encoding: tokenizers.Encoding) -> tuple[np.ndarray, np.ndarray] | None:
        """The source's tokens, and which of them spell its names."""
        if len(encoding) > self._limits.lengths[-1]:
            return None
        in_name = np.zeros(len(text) + 1, bool)
        for mention in find_mentions(text, request.names):
            in_name[mention.start : mention.end] = [letter.isalnum() for letter in text[mention.start : mention.end]]
        required = [bool(in_name[start:end].any()) for start, end in encoding.offsets]
        tokens, is_required = pad_rows([encoding.ids, required], 2, bucket(len(encoding), self._limits.lengths))
        return tokens, is_required > 0


class LlamaWriter:
    """Continues a few-shot prompt. A task's demonstrations are read once, and every request attends to them."""

    def __init__(self, model: LanguageModel, prompts: Prompts, limits: Limits, *, beams: int = 1) -> None:
        assert isinstance(model.params, Llama)
        self.replicas, self.tokenizer = Replicas(for_inference(model.params)), model.tokenizer
        self._prompts, self._limits, self._beams = prompts, limits, beams
        self._is_end = np.isin(np.arange(model.params.config.vocab_size), [*model.ends, *line_ends(model.tokenizer)])
        self._with_prefix, self._generator = functools.cache(self._read_prefix), functools.cache(self._make_generator)

    def _read_prefix(self, task: str) -> Replicas:
        ids = self.tokenizer.encode(self._prompts.prefix(task)).ids
        tokens = pad_rows([ids], 1, -(-len(ids) // _PREFIX_STEP) * _PREFIX_STEP)[0]
        with self.replicas.turn:
            mask = np.arange(len(tokens)) < len(ids)
            _, prefix = jax.block_until_ready(jax.jit(Llama.read)(self.replicas.params, tokens, mask))
        return Replicas((self.replicas.params, prefix, self._is_end), is_split=self.replicas.is_split)

    def _make_generator(self, task: str, limits: Limits) -> Pmapped:
        replicas = self._with_prefix(task)
        memories = replicas.params[1].memories
        bytes_per_token = sum(array.nbytes for array in jax.tree.leaves(memories)) // memories[0].length

        def fitted(width: int) -> Limits:
            cached = bytes_per_token * (width + self._beams * limits.max_text)
            return limits._replace(slots=min(limits.slots, replicas.rows_that_fit(cached)))

        def generate(params: Any, batch: tuple[jax.Array, jax.Array]) -> Decoded:
            (model, prefix, is_end), (prompt, lengths) = params, batch
            each, most = limits.of_rows(lengths, width := prompt.shape[1])
            pace = fitted(width).pace(self._beams, replicas.factor)
            return generate_llama(
                model, prefix, prompt, lengths, each, is_end, max_length=most, pace=pace, chunk=_PROMPT_CHUNK
            )

        def rows(row: tuple[np.ndarray, np.ndarray]) -> int:
            if self._beams > 1:  # Every row then has a cache.
                return min(limits.rows(self._beams), fitted(len(row[0])).slots)
            return fitted(len(row[0])).rows(1)

        return Pmapped(generate, replicas, rows, limits.spreads_past(self._beams))

    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        waits = {}
        for task in dict.fromkeys(request.task for request in requests):
            texts = [self._prompts.suffix(request) for request in requests if request.task == task]
            prompts = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
            rows = [_padded(prompt, self._limits.lengths) for prompt in prompts]
            waits[task] = _start(
                functools.partial(self._generator, task), rows, [*map(len, prompts)], self.tokenizer, self._limits
            )

        def collect() -> list[Proposal]:
            by_task = {task: iter(wait()) for task, wait in waits.items()}
            return [next(by_task[request.task]) for request in requests]

        return collect


def line_ends(tokenizer: tokenizers.Tokenizer) -> list[int]:
    pieces = tokenizer.decode_batch([[token] for token in range(tokenizer.get_vocab_size())])
    return [token for token, piece in enumerate(pieces) if "\n" in piece]


def _padded(ids: list[int], lengths: Sequence[int]) -> tuple[np.ndarray, np.ndarray] | None:
    if len(ids) > lengths[-1]:
        return None
    return pad_rows([ids], 1, bucket(len(ids), lengths))[0], np.array(len(ids), np.int32)


def load_tuned(
    adapter: str | os.PathLike[str] | None = None,
    *,
    base: str | None = None,
    limits: Limits | None = None,
    beams: int = 1,
) -> T5Writer:
    weights, settings = adapters.load_adapter(Path(adapter or SHIPPED_ADAPTER), role="wording")
    folder = hub.find_checkpoint(base or settings["base"])
    model, tokenizer = t5.T5_FORMAT.load(folder, weights, on_device=False), hub.read_tokenizer(folder)
    return T5Writer(model, tokenizer, tuned_source, limits or Limits(), beams=beams, shortlist=settings["shortlist"])


def load_prompted(name: str | None, prompts: Prompts, limits: Limits | None = None, *, beams: int = 1) -> Writer:
    model = load_language_model(name or DEFAULT_PROMPTED_MODEL, on_device=False)
    if isinstance(model.params, Llama):
        return LlamaWriter(model, prompts, limits or PROMPT_LIMITS, beams=beams)
    # An encoder reads both ways, so no part of its prompt can be cached.
    limits = (limits or Limits())._replace(lengths=_WHOLE_PROMPT_LENGTHS)
    return T5Writer(model.params, model.tokenizer, prompts.whole, limits, beams=beams)
