"""Saliency, entailment and fluency in transformers and ONNX Runtime."""

import functools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as functional

from murmur_jax.engines import Modules
from murmur_jax.models import adapters, hub
from murmur_jax.models.deberta import DEBERTA
from murmur_jax.rewording.requests import Entails
from murmur_jax.rewording.service import SHIPPED_GATES
from tasks.benchmarks.peers import common

_BATCH = 32
Scorer = Callable[[Sequence[Any]], list[float]]


def cross_logits(bert: Any, head: torch.Tensor, pairs: Sequence[Sequence[int]]) -> torch.Tensor:
    """Of pairs as `PairPacker` writes them."""
    ids, mask = common.padded(pairs)
    return bert(input_ids=ids.abs(), attention_mask=mask, token_type_ids=(ids < 0).long())[0][:, 0].float() @ head


def cross_encoders(folder: Path, head: np.ndarray, *, compiles: bool) -> Iterator[tuple[str, Scorer]]:
    for setting, bert in common.Checkpoint(folder, "BertModel").settings(compiles=compiles):
        run = functools.partial(cross_logits, bert, torch.tensor(head, device=common.DEVICE))
        yield f"PyTorch cross-encoder, {setting}", functools.partial(common.by_length, run, size=_BATCH // 2)


def gate_checkpoint(modules: Modules) -> common.Checkpoint:
    adapter, settings = adapters.load_adapter(Path(modules.gate_adapter or SHIPPED_GATES["tuned"]), "gate")
    folder = hub.find_checkpoint(settings["base"])
    return common.Checkpoint(folder, "AutoModelForSequenceClassification", DEBERTA, adapter)


def judge(folder: Path, model: Callable[..., Any]) -> Scorer:
    tokenizer = hub.read_tokenizer(folder)
    label = {name.lower(): at for name, at in hub.read_config(folder)["label2id"].items()}["entailment"]

    def run(rows: list[list[int]]) -> Any:
        return model(*common.padded(rows))[0].float().softmax(-1)[:, label]

    def score(pairs: Sequence[Entails]) -> list[float]:
        rows = [each.ids for each in tokenizer.encode_batch_fast([(*pair,) for pair in pairs])]
        return common.by_length(run, rows, _BATCH)

    return score


def judges(modules: Modules, *, compiles: bool) -> Iterator[tuple[str, Scorer | None]]:
    checkpoint = gate_checkpoint(modules)
    for setting, model in checkpoint.settings(compiles=compiles):
        yield f"transformers, {setting}", judge(checkpoint.folder, model)
    if not common.runs_on_cpu("onnx", "onnxruntime"):
        yield "ONNX Runtime", None
    else:
        yield from ((f"ONNX Runtime, {name}", judge(checkpoint.folder, run)) for name, run in _in_onnx(checkpoint))


def _in_onnx(checkpoint: common.Checkpoint) -> Iterator[tuple[str, Callable[..., Any]]]:
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    def run(session: Any, tokens: torch.Tensor, mask: torch.Tensor) -> list[torch.Tensor]:
        return [*map(torch.from_numpy, session.run(None, {"tokens": tokens.numpy(), "mask": mask.numpy()}))]

    with tempfile.TemporaryDirectory() as folder:
        axes = {name: {0: "batch", 1: "length"} for name in ("tokens", "mask")}
        shown, options = common.padded([[1, 5, 6, 2], [1, 2]]), {"input_names": [*axes], "dynamic_axes": axes}
        torch.onnx.export(checkpoint.load(), shown, f"{folder}/float32.onnx", dynamo=False, **options)
        quantize_dynamic(f"{folder}/float32.onnx", f"{folder}/int8.onnx", ["MatMul"], per_channel=True)
        for name in ("float32", "int8"):
            yield name, functools.partial(run, onnxruntime.InferenceSession(f"{folder}/{name}.onnx"))


def fluency_scorers(folder: Path, *, compiles: bool) -> Iterator[tuple[str, Scorer]]:
    """Each scores (prompt, text) pairs. A decoder gets no prompt but the token that ends a text."""
    config, tokenizer = hub.read_config(folder), hub.read_tokenizer(folder)
    is_t5 = config["model_type"] == "t5"
    first = 0 if is_t5 else int(np.ravel(config["eos_token_id"])[0])

    def run(model: Any, rows: list[tuple[list[int], list[int]]]) -> Any:
        (prompt, prompt_mask), (text, mask) = map(common.padded, zip(*rows, strict=True))
        before = functional.pad(text[:, :-1], (1, 0), value=first)
        logits = model(*((prompt, prompt_mask, before) if is_t5 else (before,)), use_cache=False).logits
        surprise = functional.cross_entropy(logits.flatten(0, 1).float(), text.flatten(), reduction="none")
        return (-(surprise.view_as(text) * mask).sum(1) / mask.sum(1)).exp()

    def score(model: Any, pairs: Sequence[tuple[str, str]]) -> list[float]:
        sides = (tokenizer.encode_batch_fast(side, add_special_tokens=is_t5) for side in zip(*pairs, strict=True))
        rows = [(prompt.ids, text.ids) for prompt, text in zip(*sides, strict=True)]
        return common.by_length(functools.partial(run, model), rows, _BATCH // 4, lambda row: len(row[0] + row[1]))

    checkpoint = common.Checkpoint(folder, "AutoModelForSeq2SeqLM" if is_t5 else "AutoModelForCausalLM")
    for setting, model in checkpoint.settings(compiles=compiles):
        yield f"transformers, {setting}", functools.partial(score, model)
