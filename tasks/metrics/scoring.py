"""Scores outputs under a task's protocol, and tests the difference between two systems."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from murmur_jax.errors import ConfigError, did_you_mean
from tasks.datasets.definitions import Task
from tasks.datasets.examples import Example
from tasks.datasets.outputs import Output
from tasks.metrics import Measure, overlap
from tasks.metrics.bertscore import bertscore
from tasks.metrics.faithfulness import faithfulness
from tasks.metrics.meteor import meteor

_RESAMPLES = 1000
_STOCK_PARAGRAPH = (
    "Table 2 shows the results of our experiments on the test set. We can see that our model outperforms the "
    "baseline models on all of the datasets. In particular, the proposed "
    "method achieves the best performance in terms of F1 score, which demonstrates the effectiveness of our approach. "
    "Compared with the state-of-the-art methods, it also obtains a significant improvement."
)


def _bleu_and_rouge(protocol: str, **variants: tuple[Sequence[Example], Sequence[Output]]) -> Measure:
    parts = [(prefix, metric(*pair)) for prefix, pair in variants.items() for metric in (overlap.bleu, overlap.rouge_l)]
    ends = np.cumsum([measure.counts.shape[1] for _, measure in parts])

    def total(sums: np.ndarray) -> dict[str, float]:
        totals = ((prefix, part.total(own)) for (prefix, part), own in zip(parts, np.split(sums, ends), strict=False))
        return {f"{prefix}_{name}": value for prefix, scores in totals for name, value in scores.items()}

    return Measure(protocol, np.hstack([measure.counts for _, measure in parts]), total)


def whole_description(examples: Sequence[Example], outputs: Sequence[Output]) -> Measure:
    whole = [example._replace(references=(example.description,)) for example in examples]
    return _bleu_and_rouge("bleu and rouge_l, against all that the paper says of the table", whole=(whole, outputs))


def floors(examples: Sequence[Example], _: Sequence[Output]) -> Measure:
    def filled_in(example: Example) -> str:
        name = " ".join(example.rows[-1][: example.subjects or 1]) if example.rows else "it"
        return f"We can see that {name} achieves the best performance on {''.join(example.header[-1:])}."

    captions = [Output((example.title.replace(":", " shows", 1), filled_in(example))) for example in examples]
    return _bleu_and_rouge(
        "scores of texts that read no figure: a constant paragraph, and the caption with the last row as best",
        constant_floor=(examples, [Output((_STOCK_PARAGRAPH,))] * len(examples)),
        caption_floor=(examples, captions),
    )


METRICS: dict[str, Callable[[Sequence[Example], Sequence[Output]], Measure]] = {
    metric.__name__: metric
    for metric in (
        *(overlap.bleu, overlap.challenge_bleu, overlap.logicnlg_bleu, overlap.rouge_l, overlap.accuracy),
        *(meteor, bertscore, faithfulness, whole_description, floors),
    )
}


def check_metrics(names: Sequence[str]) -> None:
    for name in names:
        if name not in METRICS:
            raise ConfigError(f"no metric {name!r}{did_you_mean(name, METRICS)}")


def score(
    task: Task, examples: Sequence[Example], outputs: Sequence[Output], rivals: Sequence[Output] | None = None
) -> dict[str, Any]:
    """Each score, for all examples and for each group, with the protocols. With `rivals`, the differences too."""
    check_metrics(task.metrics)
    groups = np.array([example.group for example in examples])
    result: dict[str, Any] = {}
    protocols, differences = dict[str, str](), dict[str, dict[str, float]]()
    for name in task.metrics:
        measure = METRICS[name](examples, outputs)
        protocols[name] = measure.protocol
        result |= _rounded(measure.total(measure.counts.sum(axis=0)))
        for group in sorted(set(groups) - {""}) if name not in ("floors", "whole_description") else ():
            result |= _rounded(measure.total(measure.counts[groups == group].sum(axis=0)), f"_{group}")
        if rivals is not None and name != "floors":
            differences |= paired_bootstrap(measure, other := METRICS[name](examples, rivals))
            protocols |= {f"{name} of the other": other.protocol} if other.protocol != measure.protocol else {}
    if rivals is not None:
        result["difference"] = differences
        protocols["difference"] = f"paired bootstrap over inputs, {_RESAMPLES} resamples: 95% interval, two-sided p"
    return {**result, "protocols": protocols}


def _rounded(scores: dict[str, float], suffix: str = "") -> dict[str, float]:
    return {name + suffix: round(float(value), 2) for name, value in scores.items()}


def paired_bootstrap(ours: Measure, theirs: Measure) -> dict[str, dict[str, float]]:
    def differences(weights: np.ndarray) -> dict[str, float]:
        first, second = (measure.total(weights @ measure.counts) for measure in (ours, theirs))
        return {name: first[name] - second[name] for name in first if name in second}

    size, rng = len(ours.counts), np.random.default_rng(0)
    draws = [differences(np.bincount(rng.integers(size, size=size), minlength=size)) for _ in range(_RESAMPLES)]
    result = {}
    for name, difference in differences(np.ones(size)).items():
        found = np.array([draw[name] for draw in draws if name in draw])
        low, high = np.percentile(found, [2.5, 97.5])
        chance = 2 * (1 + min((found <= 0).sum(), (found >= 0).sum())) / (1 + len(found))
        result[name] = {**_rounded({"by": difference, "low": low, "high": high}), "p": round(min(1, float(chance)), 3)}
    return result
