"""Table-to-text as a search problem: states are executed partial paths, and saliency is their value."""

from collections.abc import Hashable, Sequence

import numpy as np

from murmur_jax.data.column import Column
from murmur_jax.logic import grammar
from murmur_jax.logic.claims import genre_of
from murmur_jax.logic.state import State
from murmur_jax.logic.values import Type
from murmur_jax.meaning.profile import Profile
from murmur_jax.scoring.requests import Branch, Request
from murmur_jax.search.best_first import Scored, Search
from murmur_jax.tables.view import Viewer

_NEGLIGIBLE = 5e-4  # No step raises a path's probability, so nothing below this needs exploring.


class TableProblem:
    """A path's score is its probability: the product of each step's share among its rivals.

    That puts paths of any depth on one scale, on which a further condition has to earn its place.
    """

    def __init__(self, profile: Profile, view: str = "summary", favoured: Column | None = None) -> None:
        self.start = State.start(profile, favoured)
        # How likely a person is to open with each column, by name.
        self.interest = dict.fromkeys((column.name for column in self.start.scope.columns), 0.0)
        self._favoured = favoured
        self._viewer = Viewer(self.start.scope, view)

    def expand(self, beam: Sequence[Scored[State]]) -> Search[list[Scored[State]]]:
        expansions = [(scored, list(grammar.expand(scored.state))) for scored in beam]
        contested = [(scored.state, options) for scored, options in expansions if self._is_contest(options)]
        logits = np.empty(0)
        if contested:
            logits = yield Request(self._viewer.table, tuple(self._branch(*choice) for choice in contested))
        successors = []
        for scored, options in expansions:
            shares = np.ones(len(options))
            if self._is_contest(options):
                shares, logits = _shares(options, logits[: len(options)]), logits[len(options) :]
            if scored.state is self.start:
                for option, share in zip(options, shares.round(5).tolist(), strict=True):
                    if option.column and not option.names_a_row:
                        self.interest[option.column.name] += share
            if self._favoured:
                shares = np.where([option.column is self._favoured for option in options], shares**0.3, shares)
            # Rounding keeps the last bits of a float, which vary between devices, from deciding ties.
            scores = np.round(scored.score * shares, 5).tolist()
            successors += [Scored(*pair) for pair in zip(scores, options, strict=True) if pair[0] >= _NEGLIGIBLE]
        return successors

    def _is_contest(self, options: Sequence[State]) -> bool:
        """In a table of one row, every cell is worth saying."""
        return len(options) > 1 and len(self.start.rows) > 1

    def _branch(self, state: State, options: Sequence[State]) -> Branch:
        return Branch(tuple(map(self._viewer.step, state.steps())), tuple(map(self._viewer.step, options)))

    def is_complete(self, state: State) -> bool:
        return genre_of(state) is not None

    def is_open(self, state: State) -> bool:
        is_readout = state.module == "hop" and state.before.names_a_row
        return state.type in (Type.ROWS, Type.ROW) or state.module == "only" or is_readout

    def family(self, state: State) -> Hashable:
        return tuple((step.module, step.column) for step in state.steps())


def _shares(options: Sequence[State], logits: np.ndarray) -> np.ndarray:
    """A softmax, except that picking a row by name costs the best row nothing.

    Otherwise a comparison, which names two rows of many, could never rival a statement that names none.
    """
    shares = np.exp(logits - logits.max())
    shares /= shares.sum()
    picks_row = np.array([option.names_a_row or option.before.module == "hop" for option in options])
    if picks_row.any():
        shares[picks_row] *= shares[picks_row].sum() / max(shares[picks_row].max(), 1e-30)
    return shares
