"""The evaluations that `scripts/evaluate.py` runs."""

from murmur_jax.scoring.loading import SaliencyService, load_saliency
from tasks.saliency_evaluation import evaluate_saliency

EVALUATIONS = {"saliency": evaluate_saliency}


def evaluate(task: str, system: str, split: str, limit: int | None) -> dict[str, object]:
    service = SaliencyService(load_saliency(None if system == "murmur" else system))
    return {"task": task, "system": system, "split": split, **EVALUATIONS[task](service, split, limit)}
