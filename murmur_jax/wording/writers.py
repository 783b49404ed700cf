"""Surface Realization and Text Fusion on a local model, tuned or prompted."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import jax
import numpy as np
import tokenizers

from murmur_jax.models import adapters, hub, t5
from murmur_jax.models.decoding import Decoded
from murmur_jax.models.generation import generate_llama, generate_t5
from murmur_jax.models.llama import Llama
from murmur_jax.models.weights import for_decoding
from murmur_jax.runtime.pmapped import Pmapped, Replicas
from murmur_jax.runtime.shapes import bucket, pad_rows
from murmur_jax.scoring.likelihood import LanguageModel, load_language_model
from murmur_jax.wording.mentions import find_mentions
from murmur_jax.wording.prompts import Prompts
from murmur_jax.wording.requests import Proposal, Write, tuned_source

SHIPPED_ADAPTER = Path(__file__).parent.parent / "weights" / "wording"
DEFAULT_PROMPTED_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
_WHOLE_PROMPT_LENGTHS = (256, 512, 1024)
_PREFIX_STEP = 128


class Writer(Protocol):
    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        """Starts writing. The callable waits for a proposal for each request."""


class Limits(NamedTuple):
    lengths: tuple[int, ...] = (32, 72, 112, 160, 224)  # Tokens of input. A longer one gets no proposal.
    slack: int = 16  # Tokens by which a text may outgrow its input.
    max_text: int = 112
    rows_per_cpu: int = 16  # With fewer, a step takes as long, since it waits for the weights.
    keeps_unfinished: bool = False

    def of_rows(self, mask: jax.Array) -> tuple[jax.Array, int]:
        """The most tokens for each row, and for any. A row that only pads the batch gets none."""
        return (mask.sum(axis=1) + self.slack) * mask.any(axis=1), min(mask.shape[1] + self.slack, self.max_text)

    def rows(self, beams: int) -> int:
        return max(2, self.rows_per_cpu // beams)


_PROMPT_LIMITS = Limits((*Limits().lengths, 256), rows_per_cpu=8)


def _start(
    generate: Pmapped, rows: Sequence[Any], lengths: Sequence[int], tokenizer: tokenizers.Tokenizer, limits: Limits
) -> Callable[[], list[Proposal]]:
    """Runs the rows that are not None. Those of like length go together, since a call lasts as long as its longest."""
    order = sorted((at for at, row in enumerate(rows) if row is not None), key=lengths.__getitem__)
    wait = generate.submit([rows[at] for at in order])

    def proposal(decoded: Decoded | None) -> Proposal:
        if decoded is None or not (decoded.has_ended or limits.keeps_unfinished):
            return Proposal("", 0.0)
        text = tokenizer.decode(decoded.tokens[: decoded.length].tolist()).partition("\n")[0].strip()
        return Proposal(text, float(np.exp(decoded.log_likelihood / decoded.length)))

    def collect() -> list[Proposal]:
        results = dict(zip(order, wait(), strict=True))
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
        self._tokenizer, self._source, self._limits = tokenizer, source, limits

        def generate(params: tuple[t5.T5, jax.Array | None], batch: tuple[jax.Array, jax.Array]) -> Decoded:
            (model, common), (tokens, required) = params, batch
            each, most = limits.of_rows(tokens > 0)
            return generate_t5(model, tokens, each, max_length=most, beams=beams, common=common, required=required)

        replicas = Replicas((for_decoding(model), np.array(shortlist, np.int32) if shortlist else None))
        self.generate = Pmapped(generate, replicas, lambda _: limits.rows(beams))

    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        texts = [*map(self._source, requests)]
        encodings = self._tokenizer.encode_batch(texts)
        return _start(
            self.generate,
            [*map(self._row, requests, texts, encodings)],
            [*map(len, encodings)],
            self._tokenizer,
            self._limits,
        )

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
        self._replicas, self._tokenizer = Replicas(for_decoding(model.params)), model.tokenizer
        self._prompts, self._limits, self._beams = prompts, limits, beams
        pieces = model.tokenizer.decode_batch([[token] for token in range(model.params.config.vocab_size)])
        self._is_end = np.array(["\n" in piece for piece in pieces])
        self._is_end[list(model.ends)] = True
        self._generator = functools.cache(self._make_generator)

    def _make_generator(self, task: str) -> Pmapped:
        ids = self._tokenizer.encode(self._prompts.prefix(task)).ids
        tokens = pad_rows([ids], 1, -(-len(ids) // _PREFIX_STEP) * _PREFIX_STEP)[0]
        _, prefix = jax.jit(Llama.read)(self._replicas.params, tokens, np.arange(len(tokens)) < len(ids))

        def generate(params: Any, batch: tuple[jax.Array, jax.Array]) -> Decoded:
            (model, prefix, is_end), (prompt, mask) = params, batch
            each, most = self._limits.of_rows(mask)
            return generate_llama(model, prefix, prompt, mask, each, is_end, max_length=most, beams=self._beams)

        replicas = Replicas((self._replicas.params, prefix, self._is_end), is_split=self._replicas.is_split)
        bytes_per_token = sum(array.nbytes for array in jax.tree.leaves(prefix.memories)) // len(tokens)

        def rows(row: tuple[np.ndarray, np.ndarray]) -> int:
            cached = bytes_per_token * (len(row[0]) + self._beams * self._limits.max_text)
            return min(self._limits.rows(self._beams), replicas.rows_that_fit(cached))

        return Pmapped(generate, replicas, rows)

    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        waits = {}
        for task in dict.fromkeys(request.task for request in requests):
            texts = [self._prompts.suffix(request) for request in requests if request.task == task]
            prompts = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
            rows = [_left_padded(prompt, self._limits.lengths) for prompt in prompts]
            waits[task] = _start(self._generator(task), rows, [*map(len, prompts)], self._tokenizer, self._limits)

        def collect() -> list[Proposal]:
            by_task = {task: iter(wait()) for task, wait in waits.items()}
            return [next(by_task[request.task]) for request in requests]

        return collect


def _left_padded(ids: list[int], lengths: Sequence[int]) -> tuple[np.ndarray, np.ndarray] | None:
    if (gap := bucket(len(ids), lengths) - len(ids)) < 0:
        return None
    return np.array([0] * gap + ids, np.int32), np.arange(gap + len(ids)) >= gap


def load_tuned(adapter: str | os.PathLike[str] | None = None, *, base: str | None = None, beams: int = 1) -> Writer:
    weights, settings = adapters.load_adapter(Path(adapter or SHIPPED_ADAPTER), role="wording")
    folder = hub.find_checkpoint(base or settings["base"])
    model, tokenizer = t5.T5_FORMAT.load(folder, weights, on_device=False), hub.read_tokenizer(folder)
    return T5Writer(model, tokenizer, tuned_source, Limits(), beams=beams, shortlist=settings["shortlist"])


def load_prompted(name: str | None, prompts: Prompts, limits: Limits | None = None, *, beams: int = 1) -> Writer:
    model = load_language_model(name or DEFAULT_PROMPTED_MODEL, on_device=False)
    if isinstance(model.params, Llama):
        return LlamaWriter(model, prompts, limits or _PROMPT_LIMITS, beams=beams)
    # An encoder reads both ways, so no part of its prompt can be cached.
    limits = (limits or Limits())._replace(lengths=_WHOLE_PROMPT_LENGTHS)
    return T5Writer(model.params, model.tokenizer, prompts.whole, limits, beams=beams)
