"""Scoring saliency: the table read once, against a PyTorch cross-encoder on the same backbone."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import torch
import transformers

import murmur_jax
from murmur_jax.data.table import Table
from murmur_jax.models import hub
from murmur_jax.report.describing import describe_tables
from murmur_jax.runtime.shapes import pad_rows
from murmur_jax.scoring.cross_encoder import PairPacker
from murmur_jax.scoring.loading import load_saliency
from murmur_jax.scoring.requests import Request
from murmur_jax.scoring.service import SaliencyService
from tasks.benchmarks import Options, common

_PEER_CANDIDATES = {"cpu": 192, "gpu": 16_384}  # The peer scores a random sample, or it would take hours.


def _record_requests(tables: Sequence[murmur_jax.Table], adapter: str | None) -> list[Request]:
    """What the search really asks the scorer when it describes the tables."""
    requests: list[Request] = []

    class Recorder(SaliencyService):
        def submit(self, batch: Sequence[Request]) -> Callable[[], list[np.ndarray]]:
            requests.extend(batch)
            return super().submit(batch)

    list(describe_tables(tables, Recorder(load_saliency(adapter)), 5))
    return requests


def run(options: Options) -> dict[str, Any]:
    """Candidates scored per second, from their text to their scores on the host."""
    tables, adapter = (
        [each.table() for each in common.local_examples("logicnlg", "test")[: options.limit]],
        options.adapter,
    )
    tables = tables or [
        each for each in map(murmur_jax.read, sorted(options.examples.glob("*.csv"))) if isinstance(each, Table)
    ]
    requests = _record_requests(tables, adapter)
    candidates = sum(len(branch.options) for request in requests for branch in request.branches)
    scorer = load_saliency(adapter)
    service, folder = SaliencyService(scorer), hub.find_checkpoint(scorer.spec.base)
    tokenizer = hub.read_tokenizer(folder)

    def ours() -> None:
        service.packer = type(scorer.packer)(tokenizer)  # Nothing stays tokenised or encoded from the run before.
        service.forget()
        group = service.group_size
        for wait in [service.submit(requests[at : at + group]) for at in range(0, len(requests), group)]:
            wait()

    seconds = common.median_seconds(ours)
    pairs = [pair for request in requests for pair in PairPacker(tokenizer).pairs(request)]
    sample = np.random.default_rng(0).permutation(len(pairs))[: _PEER_CANDIDATES.get(jax.default_backend(), 192)]
    rates = _cross_encoder_rates(folder, [pairs[index] for index in sample])
    best = max(rates, key=rates.__getitem__)
    return {
        "unit": "candidates/s",
        "ours": round(candidates / seconds, 1),
        "peer": round(rates[best], 1),
        "peer_name": f"PyTorch cross-encoder, {best}",
        "ratio": round(candidates / seconds / rates[best], 1),
        "peer_settings": {setting: round(rate, 1) for setting, rate in rates.items()},
        "tables": len(tables),
        "candidates": candidates,
        "peer_tokens_per_candidate": round(float(np.mean([len(pair) for pair in pairs])), 1),
        "device": jax.devices()[0].device_kind,
    }


def _cross_encoder_rates(folder: Path, pairs: list[list[int]]) -> dict[str, float]:
    """The peer at each precision, on length-sorted batches. It is not charged for tokenising."""
    device = "cuda" if jax.default_backend() == "gpu" else "cpu"
    transformers.logging.set_verbosity_error()

    def load(dtype: Any) -> Any:
        return (
            transformers.BertForSequenceClassification.from_pretrained(folder, num_labels=1, dtype=dtype)
            .to(device)
            .eval()
        )

    models = {"float32": load(torch.float32), "bfloat16": load(torch.bfloat16)}
    if device == "cpu":
        models["int8"] = torch.ao.quantization.quantize_dynamic(load(torch.float32), {torch.nn.Linear})
    else:
        models["float16"] = load(torch.float16)
    pairs, size = sorted(pairs, key=len), 16 if device == "cpu" else 1024

    def score_all(model: Any) -> None:
        with torch.inference_mode():
            scores = []
            for at in range(0, len(pairs), size):
                batch = pairs[at : at + size]
                ids = torch.from_numpy(pad_rows(batch, len(batch), len(batch[-1]))).to(device)
                scores.append(
                    model(input_ids=ids.abs(), attention_mask=ids != 0, token_type_ids=(ids < 0).int()).logits
                )
            torch.cat(scores).cpu()

    return {
        name: len(pairs) / common.median_seconds(functools.partial(score_all, model)) for name, model in models.items()
    }
