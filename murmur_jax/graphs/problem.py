"""The search over a passage: word each fact, then fuse texts in pairs, best first."""

import itertools
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from murmur_jax.graphs.facts import Fact
from murmur_jax.graphs.plan import Passage
from murmur_jax.rewording.gist import Gist
from murmur_jax.rewording.proposing import Recipe, WordingStep, propose
from murmur_jax.rewording.requests import Write
from murmur_jax.search.best_first import Scored, Search, best_first
from murmur_jax.search.scheduler import together

_COST_OF_A_BREAK = 0.1  # Between finished texts, the one in fewer pieces wins.


class Piece(NamedTuple):
    """A text that says some facts, and the steps that made it."""

    text: str
    facts: tuple[Fact, ...]
    steps: tuple[WordingStep, ...]
    score: float
    is_exact: bool = False

    @property
    def gist(self) -> Gist:
        return Gist.of_all(fact.gist for fact in self.facts)


class PassageDraft(NamedTuple):
    pieces: tuple[Piece, ...]
    is_finished: bool = False


def exact_piece(fact: Fact, *rejected: WordingStep) -> Piece:
    lines = tuple(" | ".join(triple.ids) for triple in fact.triples)
    return Piece(
        fact.sentence, (fact,), (*rejected, WordingStep("exact_wording", lines, fact.sentence, score=1.0)), 1.0, True
    )


def word_passage(passage: Passage, recipe: Recipe) -> Search[tuple[Piece, ...]]:
    def realize(fact: Fact) -> Search[Piece]:
        if fact.is_fixed:
            return exact_piece(fact)
        step = yield from propose(Write("triple", (fact.line,)), fact.gist, recipe)
        return exact_piece(fact, step) if step.rejected else Piece(step.output, (fact,), (step,), step.score or 0.0)

    pieces = yield from together(map(realize, passage))
    (best,) = yield from best_first(
        FusionProblem(recipe), PassageDraft(tuple(pieces)), beam_size=recipe.beam_size, num_paths=1
    )
    return best.state.pieces


class FusionProblem:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._fused: dict[tuple[Piece, Piece], Piece | None] = {}

    def expand(self, beam: Sequence[Scored[PassageDraft]]) -> Search[list[Scored[PassageDraft]]]:
        pairs = [(draft.pieces[i], draft.pieces[j]) for _, draft in beam for i, j in self._pairs(draft)]
        untried = [pair for pair in dict.fromkeys(pairs) if pair not in self._fused]
        self._fused.update(zip(untried, (yield from together(self._fuse(*pair) for pair in untried)), strict=True))

        successors: list[Scored[PassageDraft]] = []
        for _, draft in beam:
            pieces, count = draft.pieces, len(successors)
            for i, j in self._pairs(draft):
                if fused := self._fused[pieces[i], pieces[j]]:
                    successors.append(
                        Scored(fused.score, PassageDraft((*pieces[:i], fused, *pieces[i + 1 : j], *pieces[j + 1 :])))
                    )
            if len(successors) == count:
                merit = min(piece.score for piece in pieces) - _COST_OF_A_BREAK * len(pieces)
                successors.append(Scored(merit, PassageDraft(pieces, is_finished=True)))
        return successors

    def is_complete(self, state: PassageDraft) -> bool:
        return state.is_finished

    def is_open(self, state: PassageDraft) -> bool:
        return not state.is_finished

    def family(self, state: PassageDraft) -> Hashable:
        return tuple(piece.text for piece in state.pieces)

    def _pairs(self, draft: PassageDraft) -> list[tuple[int, int]]:
        free = [at for at, piece in enumerate(draft.pieces) if not piece.facts[0].is_fixed]
        if self._recipe.all_pairs:
            return list(itertools.combinations(free, 2))
        names = [set(piece.gist.names) for piece in draft.pieces]
        return [(i, j) for i, j in itertools.pairwise(free) if names[i] & names[j]]

    def _fuse(self, first: Piece, second: Piece) -> Search[Piece | None]:
        """The gate judges against the facts, never against the two texts, so errors cannot add up."""
        facts = first.facts + second.facts
        gist = Gist.of_all(fact.gist for fact in facts)
        lines = tuple(fact.line for fact in facts)
        fusion = Write("fusion", (first.text, second.text), facts=lines)
        for request in (fusion, fusion._replace(names=gist.names)):
            step = yield from propose(request, gist, self._recipe)
            if not step.rejected:
                return Piece(step.output, facts, (*first.steps, *second.steps, step), step.score or 0.0)
        return None
