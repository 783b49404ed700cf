"""MURMUR's best-first search, for any problem.

A search is a generator: it yields what it needs scored and is sent the scores. So it holds no model,
and a scheduler can run many searches on shared device calls.
"""

import collections
from collections.abc import Generator, Hashable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

StateT = TypeVar("StateT")
ResultT = TypeVar("ResultT")
Search: TypeAlias = Generator[Any, Any, ResultT]  # Yields requests, receives scores, returns its result.


class Scored(NamedTuple, Generic[StateT]):
    score: float
    state: StateT


class Problem(Protocol[StateT]):
    def expand(self, beam: Sequence[Scored[StateT]]) -> Search[list[Scored[StateT]]]:
        """Scores every successor of the beam. The order they come in breaks ties, so it must follow content."""

    def is_complete(self, state: StateT) -> bool:
        """Whether the state is an answer. An answer may still be extended."""

    def is_open(self, state: StateT) -> bool:
        """Whether any step can follow."""

    def family(self, state: StateT) -> Hashable:
        """States of one family are near-copies, and only the best few are kept."""


def best_first(
    problem: Problem[StateT], start: StateT, *, beam_size: int, num_paths: int, family_size: int = 2
) -> Search[list[Scored[StateT]]]:
    """The best complete states, best first.

    The paper pops one state at a time from a queue of the best `beam_size`. Here the whole queue is
    expanded at once, which makes one batch of each round.
    """

    def best(states: Iterable[Scored[StateT]], count: int) -> list[Scored[StateT]]:
        kept: list[Scored[StateT]] = []
        members: collections.Counter[Hashable] = collections.Counter()
        for scored in sorted(states, key=lambda scored: -scored.score):
            family = problem.family(scored.state)
            members[family] += 1
            if members[family] <= family_size:
                kept.append(scored)
            if len(kept) == count:
                break
        return kept

    beam, complete = [Scored(1.0, start)], list[Scored[StateT]]()
    while beam:
        successors = yield from problem.expand(beam)
        complete = best(complete + [s for s in successors if problem.is_complete(s.state)], num_paths)
        beam = best((s for s in successors if problem.is_open(s.state)), beam_size)
    return complete
