"""What the peers in PyTorch share: our weights in transformers' models, each precision, and length-sorted batches."""

import importlib.util
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import torch
import transformers

from murmur_jax.models import adapters
from murmur_jax.models.importing import Format
from murmur_jax.models.weights import Weights
from murmur_jax.runtime.shapes import pad_rows

DEVICE = "cuda" if jax.default_backend() == "gpu" else "cpu"
ROWS_FACTOR = 1 if DEVICE == "cpu" else 32
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Checkpoint(NamedTuple):
    folder: Path
    kind: str  # A class of transformers.
    layout: Format | None = None
    adapter: Weights | None = None

    def load(self, dtype: torch.dtype = torch.float32) -> Any:
        model = getattr(transformers, self.kind).from_pretrained(self.folder, dtype=torch.float32).eval()
        if self.layout and self.adapter:
            merged = adapters.merge(self.layout.read_weights(self.folder), self.adapter)
            for theirs, parameter in model.named_parameters():
                ours = self.layout.our_name(theirs)
                parameter.data = torch.tensor(merged[ours].T if ours.endswith("kernel") else merged[ours]).contiguous()
        return model.to(DEVICE, dtype)

    def settings(self, *, compiles: bool = False, quantises: bool = True) -> Iterator[tuple[str, Any]]:
        yield "float32", self.load()
        yield "bfloat16", self.load(torch.bfloat16)
        if compiles:
            yield "bfloat16, compiled", torch.compile(self.load(torch.bfloat16), dynamic=True)
        if quantises and DEVICE == "cpu":
            yield "int8", torch.ao.quantization.quantize_dynamic(self.load(), {torch.nn.Linear})


def runs_on_cpu(*modules: str) -> bool:
    """Only PyTorch is raced on a GPU."""
    return DEVICE == "cpu" and all(map(importlib.util.find_spec, modules))


def padded(rows: Sequence[Sequence[int]]) -> tuple[torch.Tensor, torch.Tensor]:
    """The tokens and their mask."""
    lengths = np.array([*map(len, rows)])
    arrays = pad_rows(rows, len(rows), lengths.max()), np.arange(lengths.max()) < lengths[:, None]
    tokens, mask = (torch.from_numpy(array).to(DEVICE, torch.int64) for array in arrays)
    return tokens, mask


def by_length(
    run: Callable[[list[Any]], Sequence[Any]], rows: Sequence[Any], size: int, length: Callable[[Any], Any] = len
) -> list[Any]:
    """Each row's answer, from batches of rows of like length."""
    order, size = sorted(range(len(rows)), key=lambda at: length(rows[at])), size * ROWS_FACTOR
    with torch.inference_mode():
        batches = [run([rows[at] for at in order[start : start + size]]) for start in range(0, len(order), size)]
    answers = [answer for batch in batches for answer in (batch.tolist() if hasattr(batch, "tolist") else batch)]
    return [answers[at] for at in np.argsort(order)]
