"""Measures the meanings that `describe` would use, vetoes and all, against the labels of held-out tables."""

import collections
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from murmur_jax import engines
from murmur_jax.meaning.predicting import ROLE_OF_USE
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import ENTRY, Author
from murmur_jax.search.scheduler import Service
from tasks.datasets import catalogue
from tasks.datasets.examples import Load
from tasks.datasets.meaning_data import Labels

_BINS = 10


class Mark(NamedTuple):
    figure: str
    is_right: bool
    about: str  # The column or the answer.
    confidence: float | None = None


def marks(profile: Profile, labels: Labels) -> Iterator[Mark]:
    meaning = profile.meaning
    has_time = "time" in labels.marks
    for column, label in zip(profile.table.columns, labels.columns, strict=True):
        decision = meaning.decision("role", column.name)
        confidence = decision.confidence if decision and decision.by is Author.MODEL else None
        yield Mark("role", meaning[column.name].role is ROLE_OF_USE[label.use], column.name, confidence)
        adds_up_at_one_time = label.use in ("flow", "stock", "running")
        adds_up = label.use == "flow" or (label.use == "stock" and not has_time)
        if profile.adds_up(column):
            yield Mark("sum_precision", adds_up, column.name)
        elif profile.adds_up(column, at_one_time=True):
            yield Mark("sum_precision", adds_up_at_one_time, column.name)
        if adds_up:
            yield Mark("sum_recall", profile.adds_up(column, at_one_time=True), column.name)
    if accepted := [profile.table.columns[at].name for at in labels.marks.get("main", ())]:
        yield Mark("main", meaning.main in accepted, meaning.main)
    # A panel is labelled, and introduced, by the things that it follows.
    followed = profile.entity or (profile.name if profile.noun == ENTRY and "entity" in labels.marks else None)
    noun = meaning[followed.name].noun if followed else "" if profile.noun == ENTRY else profile.noun
    yield Mark("noun", noun in labels.accepted_nouns, noun)
    yield Mark("noun_left_as_entry", not noun and "" not in labels.accepted_nouns, noun)


def evaluate_meaning(
    service: Service, split: str, limit: int | None = None, load: Load = catalogue.load
) -> dict[str, Any]:
    examples = load("meaning", split)[:limit]
    found = collections.defaultdict(list)
    for example, profile in zip(examples, engines.profiles((e.table() for e in examples), service), strict=True):
        for mark in marks(profile, Labels.of(example)):
            found[mark.figure].append(mark)
    sure, right = np.transpose([(m.confidence, m.is_right) for m in found["role"] if m.confidence is not None])
    gaps = np.bincount((sure * _BINS).astype(int).clip(max=_BINS - 1), sure - right)
    return {
        "tables": len(examples),
        "sources": len({example.group for example in examples}),
        **{name: round(100 * float(np.mean([m.is_right for m in own])), 1) for name, own in found.items()},
        **{f"{name}_of": len(found[name]) for name in ("role", "sum_precision", "main")},
        "role_calibration_error": round(100 * float(np.abs(gaps).sum() / len(sure)), 1),
    }
