"""Chooses what to say from the paths that the search found: salient, varied, and never the same thing twice."""

import collections
from collections.abc import Hashable, Sequence

from murmur_jax.logic.claims import Claim, Genre, close, genre_of
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import Node, conjuncts
from murmur_jax.logic.values import Type
from murmur_jax.search.best_first import Scored

_WORTH_SAYING = 2e-3  # Fewer statements are better than one below this.
# What a statement keeps of its score for each earlier one that shares its genre, its column or its group of rows.
_SAME_GENRE, _SAME_COLUMN, _SAME_GROUP = 0.4, 0.45, 0.5


def select(found: Sequence[Scored[State]], count: int) -> list[Scored[Claim]]:
    """At most `count` claims, in the order they should be said. A larger count only adds to the end."""
    pool = [(scored.score * _informativeness(scored.state), scored) for scored in found]
    chosen: list[Scored[Claim]] = []
    gist: set[Hashable] = set()
    facts: set[Node] = set()
    said: collections.Counter[Hashable] = collections.Counter()
    while pool and len(chosen) < count:
        worth = [score * _novelty(scored.state, said) for score, scored in pool]
        best = max(range(len(pool)), key=worth.__getitem__)
        if chosen and worth[best] < _WORTH_SAYING:
            break
        score, state = pool.pop(best)[1]
        claim = close(state)
        if claim.gist.isdisjoint(gist) and not facts.issuperset(conjuncts(claim.path)):
            chosen.append(Scored(score, claim))
            gist |= claim.gist
            facts.update(conjuncts(claim.path))
            said.update(_themes(state).keys())
    return chosen


def _themes(state: State) -> dict[Hashable, float]:
    genre = Genre.SUPERLATIVE if genre_of(state) is Genre.ORDINAL else genre_of(state)
    themes: dict[Hashable, float] = {genre: _SAME_GENRE} if genre is not Genre.LOOKUP or state.filters else {}
    for step in state.steps():
        if step.column and step.column is not state.scope.namer:
            themes[step.column] = _SAME_COLUMN
        if step.type is Type.ROWS:
            themes[step.path] = _SAME_GROUP
    return themes


def _novelty(state: State, said: collections.Counter[Hashable]) -> float:
    novelty = 1.0
    for theme, kept in _themes(state).items():
        novelty *= kept ** said[theme]
    return novelty


def _informativeness(state: State) -> float:
    """Corrects for what Logic2Text's writers were asked for: so many of each genre, however little they tell."""
    genre, scope = genre_of(state), state.scope
    weight = {Genre.ORDINAL: 0.25, Genre.COMPARATIVE: 0.25, Genre.SUPERLATIVE: 1.5}.get(genre, 1.0) if genre else 0.0
    if genre is Genre.LOOKUP and state.filters:
        weight = 0.03
    # A reader wants to know which row it was.
    could_name = genre in (Genre.SUPERLATIVE, Genre.ORDINAL, Genre.UNIQUE) and scope.key
    if could_name and (state.column is not scope.key or state.module not in ("hop", "and")):
        weight *= 0.15 if scope.table.profile.noun not in ("game", "match", "fight", "final") or state.module not in ("hop", "and") else 1
    if genre is Genre.COUNT and not state.filters:
        weight *= 0.3
    return weight
