"""The evaluations that `scripts/evaluate.py` runs."""

from collections.abc import Callable, Mapping

from murmur_jax.scoring.loading import load_saliency
from murmur_jax.scoring.service import SaliencyService
from tasks.saliency_evaluation import evaluate_saliency
from tasks.soundness import evaluate_soundness

EVALUATIONS: dict[str, Callable[[SaliencyService, str, int | None], Mapping[str, float]]] = {
    "saliency": evaluate_saliency,
    "soundness": evaluate_soundness,
}


def evaluate(task: str, system: str, split: str, limit: int | None) -> dict[str, object]:
    service = SaliencyService(load_saliency(None if system == "murmur" else system))
    return {"task": task, "system": system, "split": split, **EVALUATIONS[task](service, split, limit)}
