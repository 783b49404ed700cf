"""The saliency scorer's examples: each gold step beside its perturbations and the search's own candidates."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from murmur_jax import engines
from murmur_jax.logic import grammar
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import parse
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import Meaning
from murmur_jax.scoring.requests import Branch, Request
from murmur_jax.search.scheduler import Service
from murmur_jax.tables.view import Viewer
from tasks.datasets import gold_paths
from tasks.datasets.examples import Example

MAX_STEPS = 8


class GoldStep(NamedTuple):
    """One gold step and what it is to be told from."""

    gold: State
    perturbations: list[State]
    rivals: list[State]  # The search's other candidates.
    is_candidate: bool  # Whether the search offers the gold step at all.
    is_searched: bool = True  # False for a step that closing a path adds, with no choice to make.


class GoldForm(NamedTuple):
    """One gold form."""

    viewer: Viewer
    choices: list[GoldStep]
    is_strict: bool  # Whether the whole form holds under strict semantics.

    @property
    def is_reachable(self) -> bool:
        return self.is_strict and all(choice.is_candidate for choice in self.choices if choice.is_searched)

    def request(self) -> Request:
        """A branch for each choice, whose options are the gold step, its perturbations, then its rivals."""
        step = self.viewer.step
        branches = [
            Branch(
                tuple(map(step, choice.gold.before.steps())),
                tuple(map(step, [choice.gold, *choice.perturbations, *choice.rivals])),
            )
            for choice in self.choices
        ]
        return Request(self.viewer.table, tuple(branches))


class GoldTable(NamedTuple):
    """The forms of one table, with its meaning. It pickles, so that a worker needs no model."""

    forms: Sequence[Example]
    meaning: Meaning


def with_meanings(tables: Sequence[Sequence[Example]], service: Service | None = None) -> Iterator[GoldTable]:
    profiles = engines.profiles((forms[0].table() for forms in tables), service)
    return (GoldTable(forms, profile.meaning) for forms, profile in zip(tables, profiles, strict=True))


def gold_forms(table: GoldTable, *, view: str, perturbations: int, seed: int = 0) -> Iterator[GoldForm]:
    gold = table.forms
    start = State.start(Profile(gold[0].table(), table.meaning))
    viewer, rng = Viewer(start.scope, view), random.Random(f"{seed} {gold[0].id}")
    forms = [parse(form.path) for form in gold]
    chains = [gold_paths.strict_chain(form, start) for form in forms]
    modules = [gold_paths.every_step(form, start) for form in forms]
    written = [step for chain, steps in zip(chains, modules, strict=True) for step in (*chain.steps, *steps)]
    first_steps = list(grammar.expand(start))

    def perturbed(step: State) -> list[State]:
        return [*filter(None, (gold_paths.perturb(step, rng, written) for _ in range(perturbations)))]

    for chain, steps in zip(chains, modules, strict=True):
        choices = []
        for step in chain.steps:
            candidates = list(grammar.expand(step.before)) if step.before.parent else first_steps
            twin = next((other for other in candidates if gold_paths.same_step(step, other)), None)
            # The search's own spelling of the step stands in for it, or spelling would give the answer away.
            rivals = [other for other in candidates if other is not twin]
            choices.append(GoldStep(twin or step, perturbed(step), rivals, bool(twin)))
        searched = {step.path for step in chain.steps}
        choices += [GoldStep(step, perturbed(step), [], False, False) for step in steps if step.path not in searched]
        yield GoldForm(viewer, choices[:MAX_STEPS], chain.is_whole)
