"""Low-rank training in PyTorch and PEFT. Each run returns its loss on our first batch, from before any training."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import peft
import torch
import torch.nn.functional as functional

from tasks.benchmarks.peers import common
from tasks.benchmarks.peers.scorers import cross_logits
from tasks.benchmarks.racing import Run
from tasks.jobs.saliency_training import GOLD, PADDING, PERTURBED, Examples
from tasks.jobs.text_training import PackedExamples


def _trainers(
    checkpoint: common.Checkpoint, rank: int, loss: Callable[[Any, Any], Any], probe: Any, batches: Sequence[Any]
) -> Iterator[tuple[str, Run]]:
    def train(model: Any, lowering: Any, optimizer: Any, first_loss: float) -> float:
        for batch in batches:
            optimizer.zero_grad()
            with lowering:
                value = loss(model, batch)
            value.backward()
            torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
            optimizer.step()
        value.item()  # Waits for the device.
        return first_loss

    for setting, base in checkpoint.settings(quantises=False):
        lowering = torch.autocast(common.DEVICE, torch.bfloat16, enabled=setting != "float32")
        model = peft.get_peft_model(base, peft.LoraConfig(r=rank, target_modules="all-linear")).eval()  # No dropout.
        optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], 1e-4, fused=True)
        with lowering:
            first_loss = loss(model, probe).item()
        yield f"PEFT, {setting}", functools.partial(train, model, lowering, optimizer, first_loss)


def saliency_trainers(folder: Path, rank: int, head: np.ndarray, batches: Sequence[Examples]) -> Iterator[Any]:
    """A cross-encoder on our objective. It sees no padded option, and the others in batches of like length."""
    weights = torch.tensor(head, device=common.DEVICE)

    def collate(batch: Examples) -> tuple[Any, ...]:
        paths, options = np.nonzero(batch.labels != PADDING)
        order = np.argsort(np.count_nonzero(batch.rows.options[paths, options], axis=1))
        paths, options = paths[order], options[order]
        groups = np.unique(paths * 256 + batch.steps[paths, options], return_inverse=True)[1]
        marks = (torch.tensor(each, device=common.DEVICE) for each in (batch.labels[paths, options], groups))
        return [np.trim_zeros(pair) for pair in batch.rows.options[paths, options]], *marks

    def loss(model: Any, batch: tuple[Any, ...]) -> Any:
        (pairs, labels, groups), size = batch, 32 * common.ROWS_FACTOR
        logits = torch.cat([cross_logits(model, weights, pairs[at : at + size]) for at in range(0, len(pairs), size)])
        logits, is_gold, is_judged = logits.float(), labels == GOLD, (labels == GOLD) | (labels == PERTURBED)
        totals = torch.zeros_like(logits).index_add(0, groups, logits.exp() * (labels != PERTURBED))
        ranking = (totals[groups[is_gold]].log() - logits[is_gold]).mean()
        return ranking + functional.binary_cross_entropy_with_logits(logits[is_judged], is_gold[is_judged].float())

    collated = [*map(collate, batches)]
    return _trainers(common.Checkpoint(folder, "BertModel"), rank, loss, collated[0], collated)


def t5_trainers(folder: Path, rank: int, batches: Sequence[PackedExamples]) -> Iterator[Any]:
    """The same examples in as many steps, grouped by length and padded beforehand."""

    def unpacked(batch: PackedExamples) -> list[tuple[np.ndarray, np.ndarray]]:
        return [
            (source[in_source == part], target[in_target == part])
            for source, in_source, target, in_target in zip(*batch, strict=True)
            for part in range(1, in_source.max() + 1)
        ]

    def collate(pairs: Sequence[Any]) -> dict[str, Any]:
        (source, mask), (target, is_real) = map(common.padded, zip(*pairs, strict=True))
        return {"input_ids": source, "attention_mask": mask, "labels": target.masked_fill(is_real == 0, -100)}

    def loss(model: Any, batch: dict[str, Any]) -> Any:
        return model(**batch, use_cache=False).loss

    pairs = sorted((pair for batch in batches for pair in unpacked(batch)), key=lambda pair: sum(map(len, pair)))
    grouped = [collate([pairs[at] for at in part]) for part in np.array_split(np.arange(len(pairs)), len(batches))]
    checkpoint = common.Checkpoint(folder, "AutoModelForSeq2SeqLM")
    return _trainers(checkpoint, rank, loss, collate(unpacked(batches[0])), grouped)
