"""Measures a saliency scorer on Logic2Text: the paper's accuracy, and the ranking that the search needs."""

import itertools

import numpy as np
from tqdm import tqdm

from murmur_jax.scoring.service import SaliencyService
from murmur_jax.search.scheduler import Service
from tasks.datasets import catalogue
from tasks.datasets.saliency_data import gold_forms, with_meanings

_TOP = (1, 5, 20)


def evaluate_saliency(
    service: SaliencyService, meaning: Service, split: str, limit: int | None = None
) -> dict[str, float]:
    """Accuracy is over pairs of a gold step and one perturbation; ranks are over the forms that the search reaches."""
    forms = strict = reachable = 0
    verdicts: list[bool] = []
    searched: list[bool] = []
    true_only: list[bool] = []
    ranks: list[tuple[int, int]] = []  # The gold step's rank, and the number of candidates.
    tables = catalogue.forms_by_table(split)[:limit]
    for table in tqdm(with_meanings(tables, meaning), total=len(tables), unit="table", disable=None):
        # The seed is not training's, so these perturbations are not those that its curves show.
        found = list(gold_forms(table, view=service.spec.view, perturbations=1, seed=-1))
        for example, logits in zip(found, service.submit([e.request() for e in found])(), strict=True):
            forms, strict, reachable = forms + 1, strict + example.is_strict, reachable + example.is_reachable
            scores = iter(logits.tolist())
            for choice in example.choices:
                gold, perturbed = next(scores), [next(scores) for _ in choice.perturbations]
                rivals = list(itertools.islice(scores, len(choice.rivals)))
                for step, score in zip(choice.perturbations, perturbed, strict=True):
                    verdicts += [gold > 0, score <= 0]
                    searched += verdicts[-2:] * choice.is_searched
                    true_only += verdicts[-2:] * step.holds
                if example.is_reachable and choice.is_searched:
                    ranks.append((1 + sum(score >= gold for score in rivals), 1 + len(rivals)))
    rank, field = np.transpose(ranks)
    contested = field > _TOP[-1]
    return {
        "forms": forms,
        "strict_share": strict / forms,
        "reachable_share": reachable / forms,
        "samples": len(verdicts),
        "accuracy": float(np.mean(verdicts)),
        "accuracy_searched_steps": float(np.mean(searched)),
        "accuracy_true_perturbations": float(np.mean(true_only)),
        "ranked_steps": len(ranks),
        **{f"top_{k}": float(np.mean(rank <= k)) for k in _TOP},
        **{f"random_top_{k}": float(np.mean(np.minimum(1, k / field))) for k in _TOP},
        "top_20_of_over_20": float(np.mean(rank[contested] <= 20)),
        "random_top_20_of_over_20": float(np.mean(20 / field[contested])),
    }
