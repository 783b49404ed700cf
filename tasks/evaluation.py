"""The evaluations that `scripts/evaluate.py` runs."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from murmur_jax.scoring.loading import load_saliency
from murmur_jax.scoring.service import SaliencyService
from murmur_jax.training.config import build_config, read_settings
from tasks.gate_evaluation import evaluate_gate
from tasks.graph_evaluation import GraphSystem, evaluate_webnlg
from tasks.saliency_evaluation import evaluate_saliency
from tasks.soundness import evaluate_soundness

_ON_TABLES: dict[str, Callable[..., Mapping[str, float]]] = {
    "saliency": evaluate_saliency,
    "soundness": evaluate_soundness,
}
_ON_GRAPHS = {"webnlg": evaluate_webnlg, "gate": evaluate_gate}
EVALUATIONS = (*_ON_TABLES, *_ON_GRAPHS)


def evaluate(
    task: str, system: str, split: str, limit: int | None, overrides: Sequence[str] = (), out: Path | None = None
) -> dict[str, object]:
    head = {"task": task, "system": system, "split": split}
    if task in _ON_TABLES:
        service = SaliencyService(load_saliency(None if system == "murmur" else system))
        return {**head, **_ON_TABLES[task](service, split, limit)}
    settings = read_settings(None if system == "murmur" else Path(system), overrides)
    scores, records = _ON_GRAPHS[task](build_config(GraphSystem, settings), split, limit)
    if out:
        out.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return {**head, **scores}
