"""Surface Realization and Text Fusion on a local model, tuned or prompted."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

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
from murmur_jax.wording.requests import Proposal, Task, Write, tuned_source

SHIPPED_ADAPTER = Path(__file__).parent.parent / "weights" / "wording"
DEFAULT_PROMPTED_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
_LENGTHS = (32, 72, 112, 160, 224)  # Tokens of input. A longer one gets no proposal.
_WHOLE_PROMPT_LENGTHS = (256, 512, 1024)
_PREFIX_STEP = 128
_SLACK = 16  # Tokens by which a text may outgrow its input.
_MAX_TEXT = 112
_ROWS_PER_CPU = 16  # With fewer, a step takes as long, since it waits for the weights.


class Writer(Protocol):
    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        """Starts writing. The callable waits for a proposal for each request."""


def _limits(mask: jax.Array) -> jax.Array:
    """The most tokens for each row. One that only pads the batch gets none."""
    return (mask.sum(axis=1) + _SLACK) * mask.any(axis=1)


def _start(
    generate: Pmapped, rows: Sequence[Any], lengths: Sequence[int], tokenizer: tokenizers.Tokenizer
) -> Callable[[], list[Proposal]]:
    """Runs the rows that are not None. Those of like length go together, since a call lasts as long as its longest."""
    order = sorted((at for at, row in enumerate(rows) if row is not None), key=lengths.__getitem__)
    wait = generate.submit([rows[at] for at in order])

    def proposal(decoded: Decoded | None) -> Proposal:
        if decoded is None or not decoded.has_ended:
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
        *,
        lengths: Sequence[int] = _LENGTHS,
        beams: int = 1,
        shortlist: Sequence[int] | None = None,
    ) -> None:
        self._tokenizer, self._source, self._lengths = tokenizer, source, lengths

        def generate(params: tuple[t5.T5, jax.Array | None], batch: tuple[jax.Array, jax.Array]) -> Decoded:
            (model, common), (tokens, required) = params, batch
            max_length, limits = min(tokens.shape[1] + _SLACK, _MAX_TEXT), _limits(tokens > 0)
            return generate_t5(
                model, tokens, limits, max_length=max_length, beams=beams, common=common, required=required
            )

        replicas = Replicas((for_decoding(model), np.array(shortlist, np.int32) if shortlist else None))
        self.generate = Pmapped(generate, replicas, lambda _: max(2, _ROWS_PER_CPU // beams))

    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        texts = [*map(self._source, requests)]
        encodings = self._tokenizer.encode_batch(texts)
        return _start(
            self.generate, [*map(self._row, requests, texts, encodings)], [*map(len, encodings)], self._tokenizer
        )

    def _row(self, request: Write, text: str, encoding: tokenizers.Encoding) -> tuple[np.ndarray, np.ndarray] | None:
        """The source's tokens, and which of them spell its names."""
        if len(encoding) > self._lengths[-1]:
            return None
        in_name = np.zeros(len(text) + 1, bool)
        for mention in find_mentions(text, request.names):
            in_name[mention.start : mention.end] = [letter.isalnum() for letter in text[mention.start : mention.end]]
        required = [bool(in_name[start:end].any()) for start, end in encoding.offsets]
        tokens, is_required = pad_rows([encoding.ids, required], 2, bucket(len(encoding), self._lengths))
        return tokens, is_required > 0


class LlamaWriter:
    """Continues a few-shot prompt. A task's demonstrations are read once, and every request attends to them."""

    def __init__(self, model: LanguageModel, prompts: Prompts, *, beams: int = 1) -> None:
        assert isinstance(model.params, Llama)
        self._model, self._tokenizer, self._prompts, self._beams = (
            for_decoding(model.params),
            model.tokenizer,
            prompts,
            beams,
        )
        pieces = model.tokenizer.decode_batch([[token] for token in range(model.params.config.vocab_size)])
        self._is_end = np.array(["\n" in piece for piece in pieces])
        self._is_end[list(model.ends)] = True
        self._generator = functools.cache(self._make_generator)

    def _make_generator(self, task: Task) -> Pmapped:
        ids = self._tokenizer.encode(self._prompts.prefix(task)).ids
        tokens = pad_rows([ids], 1, -(-len(ids) // _PREFIX_STEP) * _PREFIX_STEP)[0]
        _, prefix = jax.jit(Llama.read)(self._model, tokens, np.arange(len(tokens)) < len(ids))

        def generate(params: Any, batch: tuple[jax.Array, jax.Array]) -> Decoded:
            (model, prefix, is_end), (prompt, mask) = params, batch
            limits, max_length = _limits(mask), min(prompt.shape[1] + _SLACK, _MAX_TEXT)
            return generate_llama(model, prefix, prompt, mask, limits, is_end, max_length=max_length, beams=self._beams)

        replicas = Replicas((self._model, prefix, self._is_end))
        return Pmapped(generate, replicas, lambda _: max(2, _ROWS_PER_CPU // 2 // self._beams))

    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        waits = {}
        for task in dict.fromkeys(request.task for request in requests):
            texts = [self._prompts.suffix(request) for request in requests if request.task == task]
            prompts = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]
            waits[task] = _start(
                self._generator(task), [*map(_left_padded, prompts)], [*map(len, prompts)], self._tokenizer
            )

        def collect() -> list[Proposal]:
            by_task = {task: iter(wait()) for task, wait in waits.items()}
            return [next(by_task[request.task]) for request in requests]

        return collect


def _left_padded(ids: list[int]) -> tuple[np.ndarray, np.ndarray] | None:
    if (gap := bucket(len(ids), (*_LENGTHS, 256)) - len(ids)) < 0:
        return None
    return np.array([0] * gap + ids, np.int32), np.arange(gap + len(ids)) >= gap


def load_tuned(adapter: str | os.PathLike[str] | None = None, *, base: str | None = None, beams: int = 1) -> Writer:
    weights, settings = adapters.load_adapter(Path(adapter or SHIPPED_ADAPTER), role="wording")
    folder = hub.find_checkpoint(base or settings["base"])
    model, tokenizer = t5.T5_FORMAT.load(folder, weights), hub.read_tokenizer(folder)
    return T5Writer(model, tokenizer, tuned_source, beams=beams, shortlist=settings["shortlist"])


def load_prompted(name: str | None, prompts: Prompts, *, beams: int = 1) -> Writer:
    model = load_language_model(name or DEFAULT_PROMPTED_MODEL)
    if isinstance(model.params, Llama):
        return LlamaWriter(model, prompts, beams=beams)
    # An encoder reads both ways, so no part of its prompt can be cached.
    return T5Writer(model.params, model.tokenizer, prompts.whole, lengths=_WHOLE_PROMPT_LENGTHS, beams=beams)
