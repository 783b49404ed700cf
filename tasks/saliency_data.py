"""The saliency scorer's examples: each gold step beside its perturbations and the search's own candidates."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from murmur_jax.logic import grammar
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import parse
from murmur_jax.scoring.requests import Branch, Request
from murmur_jax.search.table_view import Viewer
from tasks import gold_paths
from tasks.sources import GoldTable

MAX_STEPS = 4


class Choice(NamedTuple):
    """One gold step and what it is to be told from."""

    gold: State
    perturbations: list[State]
    rivals: list[State]  # The search's other candidates.
    is_candidate: bool  # Whether the search offers the gold step at all.


class Example(NamedTuple):
    """One gold form."""

    viewer: Viewer
    choices: list[Choice]
    is_strict: bool  # Whether the whole form holds under strict semantics.

    @property
    def is_reachable(self) -> bool:
        return self.is_strict and all(choice.is_candidate for choice in self.choices)

    def request(self) -> Request:
        """A branch for each choice, whose options are the gold step, its perturbations, then its rivals."""
        step = self.viewer.step
        branches = [
            Branch(tuple(map(step, choice.gold.before.steps())), tuple(map(step, [choice.gold, *choice.perturbations, *choice.rivals])))
            for choice in self.choices
        ]
        return Request(self.viewer.table, tuple(branches))


def examples(gold: GoldTable, *, view: str, perturbations: int, seed: int = 0) -> Iterator[Example]:
    start = State.start(gold.table.read())
    viewer, rng = Viewer(start.scope, view), random.Random(f"{seed} {gold.table.id}")
    chains = [gold_paths.strict_chain(parse(form), start) for form in gold.forms]
    written = [step for chain in chains for step in chain.steps]
    first_steps = list(grammar.expand(start))
    for chain in chains:
        choices = []
        for step in chain.steps[:MAX_STEPS]:
            candidates = list(grammar.expand(step.before)) if step.before.parent else first_steps
            twin = next((other for other in candidates if gold_paths.same_step(step, other)), None)
            drawn = (gold_paths.perturb(step, rng, written) for _ in range(perturbations))
            # The search's own spelling of the step stands in for it, or spelling would give the answer away.
            choices.append(Choice(twin or step, [*filter(None, drawn)], [c for c in candidates if c is not twin], bool(twin)))
        yield Example(viewer, choices, chain.is_whole and len(chain.steps) <= MAX_STEPS)
