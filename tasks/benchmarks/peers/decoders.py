"""Greedy decoding in transformers and CTranslate2, within the limits of length that we keep."""

import copy
import functools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import tokenizers
import torch

from murmur_jax.engines import Modules
from murmur_jax.models import adapters, hub, t5
from murmur_jax.rewording.prompts import Prompts
from murmur_jax.rewording.requests import Write, tuned_source
from murmur_jax.rewording.writers import SHIPPED_ADAPTER, Limits, line_ends
from murmur_jax.runtime.pmapped import cores
from tasks.benchmarks.peers import common

_BATCH = 32
Writer = Callable[[Sequence[Write]], list[str]]
Generate = Callable[..., Sequence[Sequence[int]]]


def _most(rows: Sequence[Sequence[int]], limits: Limits) -> int:
    return min(max(map(len, rows)) + limits.slack, limits.max_text)


def _texts(tokenizer: tokenizers.Tokenizer, rows: Sequence[Sequence[int]]) -> list[str]:
    return [text.partition("\n")[0].strip() for text in tokenizer.decode_batch(rows)]


def tuned_checkpoint(modules: Modules) -> tuple[common.Checkpoint, list[int]]:
    adapter, settings = adapters.load_adapter(Path(modules.wording_adapter or SHIPPED_ADAPTER), "wording")
    folder = hub.find_checkpoint(settings["base"])
    return common.Checkpoint(folder, "AutoModelForSeq2SeqLM", t5.T5_FORMAT, adapter), settings["shortlist"]


def t5_writer(folder: Path, model: Any, limits: Limits) -> Writer:
    def generate(rows: list[list[int]]) -> Any:
        tokens, mask = common.padded(rows)
        return model.generate(tokens, attention_mask=mask, max_new_tokens=_most(rows, limits))

    return _tuned(hub.read_tokenizer(folder), functools.partial(common.by_length, generate, size=_BATCH))


def _tuned(tokenizer: tokenizers.Tokenizer, generate: Generate) -> Writer:
    def write(requests: Sequence[Write]) -> list[str]:
        sources = tokenizer.encode_batch_fast([*map(tuned_source, requests)])
        return _texts(tokenizer, generate([each.ids for each in sources]))

    return write


def t5_writers(modules: Modules, limits: Limits) -> Iterator[tuple[str, Writer | None]]:
    checkpoint, shortlist = tuned_checkpoint(modules)
    for setting, model in checkpoint.settings(quantises=False):
        yield f"transformers, {setting}", t5_writer(checkpoint.folder, model, limits)

    tokenizer = hub.read_tokenizer(checkpoint.folder)

    def generate(translator: Any, rows: list[list[int]]) -> list[list[int]]:
        pieces = [[*map(tokenizer.id_to_token, row)] for row in rows]
        options = {"beam_size": 1, "use_vmap": True, "max_decoding_length": _most(rows, limits), "return_scores": True}
        results = translator.translate_batch(pieces, max_batch_size=_BATCH, **options)
        return [[tokenizer.token_to_id(piece) or 0 for piece in each.hypotheses[0]] for each in results]

    # It gets our shortlist too: the common tokens, and each of the source's own.
    common_pieces = " ".join(filter(None, map(tokenizer.id_to_token, shortlist)))
    vocabulary_map = "".join([f"\t{common_pieces}\n", *(f"{piece}\t{piece}\n" for piece in tokenizer.get_vocab())])
    for name, translator in _in_ctranslate2(checkpoint, "Translator", vocabulary_map):
        yield name, translator and _tuned(tokenizer, functools.partial(generate, translator))


def prompted_writers(folder: Path, prompts: Prompts, limits: Limits) -> Iterator[tuple[str, Writer | None]]:
    """Each reads a task's demonstrations once, and keeps them."""
    checkpoint, tokenizer = common.Checkpoint(folder, "AutoModelForCausalLM"), hub.read_tokenizer(folder)
    ends = sorted({*line_ends(tokenizer), *torch.tensor(hub.read_config(folder)["eos_token_id"]).view(-1).tolist()})

    def write(generate: Generate, requests: Sequence[Write]) -> list[str]:
        texts: dict[Write, str] = {}
        for task in {request.task for request in requests}:
            own = [request for request in requests if request.task == task]
            rows = tokenizer.encode_batch_fast([*map(prompts.suffix, own)], add_special_tokens=False)
            written = generate(tuple(tokenizer.encode(prompts.prefix(task)).ids), [each.ids for each in rows])
            texts.update(zip(own, _texts(tokenizer, written), strict=True))
        return [texts[request] for request in requests]

    def in_transformers(model: Any) -> Generate:
        read = functools.cache(lambda prefix: model(common.padded([prefix])[0]).past_key_values)

        def run(prefix: tuple[int, ...], rows: list[list[int]]) -> Any:
            (cache := copy.deepcopy(read(prefix))).batch_repeat_interleave(len(rows))
            parts = zip(common.padded([prefix] * len(rows)), common.padded([row[::-1] for row in rows]), strict=True)
            tokens, mask = (torch.cat([shared, own.flip(1)], dim=1) for shared, own in parts)
            options = {"max_new_tokens": _most(rows, limits), "eos_token_id": ends, "pad_token_id": ends[0]}
            return model.generate(tokens, attention_mask=mask, past_key_values=cache, **options)[:, tokens.shape[1] :]

        return lambda prefix, rows: common.by_length(functools.partial(run, prefix), rows, _BATCH // 2)

    def in_ctranslate2(generator: Any, prefix: tuple[int, ...], rows: list[list[int]]) -> list[list[int]]:
        shared, *own = ([*map(tokenizer.id_to_token, row)] for row in (prefix, *rows))
        options = {"max_length": _most(rows, limits), "end_token": ends, "include_prompt_in_result": False}
        size = _BATCH // 4  # A batch reads only its shortest prompt in one pass.
        results = generator.generate_batch(own, static_prompt=shared, max_batch_size=size, **options)
        return [each.sequences_ids[0] for each in results]

    for setting, model in checkpoint.settings(quantises=False):
        yield f"transformers, {setting}", functools.partial(write, in_transformers(model))
    for name, generator in _in_ctranslate2(checkpoint, "Generator"):
        yield name, generator and functools.partial(write, functools.partial(in_ctranslate2, generator))


def _in_ctranslate2(checkpoint: common.Checkpoint, kind: str, vocabulary_map: str = "") -> Iterator[tuple[str, Any]]:
    if not common.runs_on_cpu("ctranslate2"):
        yield "CTranslate2", None
        return
    import ctranslate2

    converter = ctranslate2.converters.TransformersConverter(str(checkpoint.folder))
    converter.load_model = lambda *_, **__: checkpoint.load().cpu()
    with tempfile.TemporaryDirectory() as folder:
        converter.convert(folder, force=True)
        if vocabulary_map:
            Path(folder, "vmap.txt").write_text(vocabulary_map, encoding="utf-8")
        for precision in ("float32", "int8"):
            engine = getattr(ctranslate2, kind)(folder, compute_type=precision, inter_threads=cores(), intra_threads=1)
            yield f"CTranslate2, {precision}", engine
