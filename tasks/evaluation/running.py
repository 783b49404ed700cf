"""The evaluations that `scripts/evaluate.py` runs."""

import dataclasses
import hashlib
import itertools
import json
import random
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from murmur_jax.errors import ConfigError, ReadError
from murmur_jax.files import write_whole
from murmur_jax.training.config import build_config, read_settings
from tasks import systems
from tasks.datasets import catalogue, definitions
from tasks.datasets.examples import Example
from tasks.datasets.outputs import Output
from tasks.evaluation import predictions
from tasks.systems.base import Brief, Input, System
from tasks.systems.murmur import Murmur

DIAGNOSTICS = ("meaning", "saliency", "soundness", "gate")  # These test one part of MURMUR, and score no text.


def sample(count: int, limit: int | None) -> list[int]:
    """A fixed sample, since a split's first examples are its smallest."""
    return sorted(random.Random(0).sample(range(count), min(count, limit or count)))


def evaluate(
    task: str,
    system: str = "murmur",
    split: str = "validation",
    limit: int | None = None,
    overrides: Sequence[str] = (),
    out: Path | None = None,
    *,
    made_elsewhere: Path | None = None,
    against: Path | None = None,
    metrics: Sequence[str] = (),
    shuffles_inputs: bool = False,
) -> dict[str, Any]:
    """Scores a system, or a file of predictions. `out` keeps the outputs, and a broken run resumes from it."""
    if limit is not None and limit < 1:
        raise ConfigError("limit must be at least 1")
    head = {"task": task, "system": str(made_elsewhere or system), "split": split}
    head |= {"settings": " ".join(overrides)} if overrides else {}
    head |= {"inputs": "shuffled"} if shuffles_inputs else {}
    if task in DIAGNOSTICS and not made_elsewhere:
        return head | _diagnose(task, systems.load_system(system, overrides), split, limit, out)
    spec = definitions.find_task(task)
    spec = dataclasses.replace(spec, metrics=tuple(metrics) or spec.metrics)
    writer = None if made_elsewhere else systems.load_system(system, overrides)
    examples = catalogue.load(task, split)
    from tasks.metrics import scoring  # Its libraries come with the extra, whose absence loading has reported.

    scoring.check_metrics(spec.metrics)
    if not (chosen := sample(len(examples), limit)):
        raise ReadError(f"{task} has no examples in its {split} split")
    rivals = predictions.read_predictions(against, examples, chosen) if against else None
    if made_elsewhere:
        outputs = predictions.read_predictions(made_elsewhere, examples, chosen)
    else:
        assert writer
        outputs = _write(writer, Brief(spec.sentences or 5, spec.style), examples, chosen, out)
    if shuffles_inputs:  # Each text is judged as if it had been written for another's input.
        outputs = outputs[len(outputs) // 2 :] + outputs[: len(outputs) // 2]
    size = {"graphs" if examples[0].triples else "tables" if examples[0].rows else "texts": len(chosen)}
    return (
        head | size | _wording_shares(outputs) | scoring.score(spec, [examples[at] for at in chosen], outputs, rivals)
    )


def _write(
    system: System, brief: Brief, examples: Sequence[Example], chosen: Sequence[int], out: Path | None
) -> list[Output]:
    run = hashlib.sha256(repr((systems.fingerprint(system), brief, examples)).encode()).hexdigest()[:16]
    done = predictions.resume(out, run) if out else {}
    left, services = [at for at in chosen if at not in done], system.services()

    def written() -> Iterator[tuple[int, Example, Output]]:
        for _, alike in itertools.groupby(
            left, key=lambda at: [*map(bool, attrgetter("triples", "rows", "path")(examples[at]))]
        ):
            group = list(alike)
            outputs = system.write([_input(examples[at]) for at in group], brief, services)
            yield from ((at, examples[at], output) for at, output in zip(group, outputs, strict=True))

    fresh = predictions.append(out, run, written()) if out else ((at, output) for at, _, output in written())
    done.update(iter(tqdm(fresh, total=len(left), unit="input", disable=None)))
    return [done[at] for at in chosen]


def _input(example: Example) -> Input:
    try:
        return Input.of(example)
    except ReadError as error:
        raise ReadError(f"example {example.id}: {error}") from None


def _wording_shares(outputs: Sequence[Output]) -> dict[str, float]:
    if not all(output.details and output.details["kind"] == "graph" for output in outputs):
        return {}
    texts = [[each["wording"] for each in output.details["statements"]] for output in outputs if output.details]
    return {
        "percent_with_fallback": round(100 * sum("exact" in text for text in texts) / len(texts), 2),
        "percent_in_one_piece": round(100 * sum(len(text) == 1 for text in texts) / len(texts), 2),
    }


def _diagnose(task: str, system: System, split: str, limit: int | None, out: Path | None) -> dict[str, Any]:
    from tasks.evaluation.gate_evaluation import evaluate_gate
    from tasks.evaluation.meaning_evaluation import evaluate_meaning
    from tasks.evaluation.saliency_evaluation import evaluate_saliency
    from tasks.evaluation.soundness import evaluate_soundness

    if not isinstance(system, Murmur):
        raise ConfigError(f"{task} tests a part of MURMUR, which this system does not have")
    if task == "meaning":
        return evaluate_meaning(system.load("meaning"), split, limit)
    if task == "saliency":
        return evaluate_saliency(system.load("saliency"), system.load("meaning"), split, limit)
    if task == "soundness":
        return evaluate_soundness(system.load("saliency"), system.load("meaning"), split, limit)
    scores, misjudged = evaluate_gate(system.load("wording"), split, limit)
    if out:
        write_whole(out, "".join(json.dumps(record) + "\n" for record in misjudged))
    return dict(scores)


@dataclasses.dataclass(frozen=True)
class Sweep:
    """One evaluation for each system and each value of one setting."""

    task: str
    systems: list[str]
    vary: str
    values: list[int]
    split: str = "validation"
    limit: int | None = None


def read_sweep(name: str) -> Sweep | None:
    settings = read_settings(Path(name)) if name.endswith(".toml") else {}
    return build_config(Sweep, settings) if "vary" in settings else None


def run_sweep(
    sweep: Sweep, overrides: Sequence[str], folder: Path | None, metrics: Sequence[str] = ()
) -> Iterator[dict[str, Any]]:
    """Each result as it comes, and last each system's mean and standard deviation over the values."""
    summary = {}
    for system in sweep.systems:
        results = []
        for setting in (f"{sweep.vary}={value}" for value in sweep.values):
            out = folder and folder / f"{Path(system).stem}.{setting}.jsonl"
            results.append(
                evaluate(sweep.task, system, sweep.split, sweep.limit, [*overrides, setting], out, metrics=metrics)
            )
            yield {"setting": setting, **results[-1]}
        names = [name for name in results[0] if all(isinstance(each.get(name), float) for each in results)]
        columns = {name: np.array([each[name] for each in results]) for name in names}
        summary[system] = {
            name: {"each": each.tolist(), "mean": round(each.mean(), 2), "deviation": round(each.std(), 2)}
            for name, each in columns.items()
        }
    yield {"task": sweep.task, "split": sweep.split, "vary": sweep.vary, "values": sweep.values, "systems": summary}
