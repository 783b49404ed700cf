"""Chooses what to say from the paths that the search found: salient, varied, and never the same thing twice."""

import collections
import re
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from murmur_jax.data.cells import Kind
from murmur_jax.data.headers import parse_header
from murmur_jax.data.profile import FIXTURES
from murmur_jax.data.roles import MEASURES, PERIODS, Role, is_better_low
from murmur_jax.logic.claims import Claim, Genre, close, genre_of
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import Node, conjuncts
from murmur_jax.logic.values import Type
from murmur_jax.search.best_first import Scored
from murmur_jax.wording.phrases import term_for
from murmur_jax.wording.terms import Term

_WORTH_SAYING = 2e-3  # Fewer statements are better than one below this.
# What a statement keeps of its score for each earlier one that shares its genre, its column or its group of rows.
_SAME_GENRE, _SAME_COLUMN, _SAME_GROUP = 0.4, 0.45, 0.5
_GENRE_WEIGHTS = {Genre.SUPERLATIVE: 2.0, Genre.ORDINAL: 0.25, Genre.COMPARATIVE: 0.08, Genre.LOOKUP: 0.2}
_MAIN_MEASURE = 1.5
_HEADLINE = 2.0  # A description opens best with who led.
_DULL = 0.3
_ENOUGH = 2  # statements
_LEADERS = 3
_LONG_TABLE = 30  # rows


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
        if _is_padding(state, len(chosen)):
            continue
        claim = close(state)
        if claim.gist.isdisjoint(gist) and not facts.issuperset(conjuncts(claim.path)):
            chosen.append(Scored(score, claim))
            gist |= claim.gist
            facts.update(conjuncts(claim.path))
            said.update(_themes(state).keys())
    return chosen


def _is_padding(state: State, said: int) -> bool:
    """Whether a statement would only make up the numbers, after `said` others."""
    genre = genre_of(state)
    if genre is Genre.LOOKUP:
        return len(state.scope.table) > 2
    # A leader can be named on any column. Other talk of an unknown one is kept for when there is nothing better.
    is_leader = genre is Genre.SUPERLATIVE and state.column is state.scope.key and not state.filters
    if said >= _ENOUGH and not is_leader and not all(term.is_familiar for term in _terms(state)):
        return True
    if said and _dullness(state) > 1:
        return True
    return genre is Genre.COUNT and not state.filters and said > 0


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
    novelty = _HEADLINE if not said and genre_of(state) is Genre.SUPERLATIVE else 1.0
    for theme, kept in _themes(state).items():
        novelty *= kept ** said[theme]
    return novelty


def _informativeness(state: State) -> float:
    """Corrects for what Logic2Text's writers were asked for: so many of each genre, however little they tell."""
    genre = genre_of(state)
    assert genre
    # Tables tend to put first the measure that they are about.
    scope = state.scope
    main_measure = next((column for column in scope.columns if scope.roles[column] in MEASURES), None)
    emphasis = _MAIN_MEASURE if main_measure and any(step.column is main_measure for step in state.steps()) else 1.0
    # The scorer learnt from sport, where the most is the news. Of errors and delays it is the least.
    if any(step.module == "argmin" and step.column and is_better_low(step.column) for step in state.steps()):
        emphasis /= _DULL
    return _GENRE_WEIGHTS.get(genre, 1.0) * emphasis * _DULL ** _dullness(state)


def _terms(state: State) -> list[Term]:
    columns = {step.column for step in state.steps() if step.column and step.column is not state.scope.key}
    return [term_for(column, state.scope.table.profile) for column in columns]


def _dullness(state: State) -> int:
    return sum(map(bool, _flaws(state)))


def _flaws(state: State) -> Iterator[object]:
    """For each way in which a true statement can be dull, whether this one is."""
    scope, column, genre = state.scope, state.column, genre_of(state)
    # A bound that the search made up, as in "more than 300", tells less than zero or a value of the table's own.
    yield any(re.search("_(greater|less)", step.module) and step.argument != "0" for step in state.steps())
    if genre in (Genre.SUPERLATIVE, Genre.ORDINAL, Genre.UNIQUE):
        yield from _naming_flaws(state)
    if genre in (Genre.SUPERLATIVE, Genre.ORDINAL):
        yield from _ranking_flaws(state.before if state.before.type is Type.ROW else state)
    if genre is Genre.COUNT:
        yield from _count_flaws(state.before)
    if genre is Genre.COMPARATIVE:  # Why these two rows?
        yield from (not scope.key, len(scope.table) > _LONG_TABLE or not scope.key)
        yield column and parse_header(column.name).key in PERIODS
        yield state.module == "eq" or not _is_among_leaders(state)
    # A column whose sense is not known reads stiffly, and its "figures" may be codes.
    profile = scope.table.profile
    for term in _terms(state):
        yield not term.is_familiar
        yield not term.is_familiar and term.column.kind is Kind.TEXT and not re.fullmatch(r"\w+( \w+)?", term.label)
    if state.module.startswith("all_") and scope.table.title:
        yield from [state.argument.casefold() in scope.table.title.casefold()] * 2  # The title has said it.
    # That a figure is exactly 13 is chance, unless it is so for most rows.
    exact = (step for step in state.filters if step.module == "filter_eq" and step.argument != "0" and step.column)
    yield from [any(step.column and scope.roles[step.column] in MEASURES for step in exact)] * 2
    # These tell how the table is laid out, not what it found.
    if genre in (Genre.COUNT, Genre.UNIQUE) and state.filters:
        yield state.filters[-1].column in profile.descriptors
    if genre in (Genre.COUNT, Genre.MAJORITY, Genre.COMPARATIVE) and column:
        yield scope.roles[column] in (Role.TIME, Role.SEQUENCE, Role.IDENTIFIER)
        yield column is scope.key and profile.is_timeline


def _is_among_leaders(comparison: State) -> bool:
    column = comparison.column
    assert column
    level, is_low_best = column.codes[comparison.rows[0]], comparison.scope.roles[column] is Role.RANK
    return bool((column.counts[:level] if is_low_best else column.counts[level + 1 :]).sum() < _LEADERS)


def _naming_flaws(state: State) -> Iterator[object]:
    """A reader wants to know which row it was. A game is known as well by its opponent or its venue."""
    profile, is_named = state.scope.table.profile, state.module in ("hop", "and")
    yield not is_named
    if profile.key:
        yield not is_named or (state.column is not profile.key and profile.noun not in FIXTURES)
    elif profile.descriptors:
        yield state.column not in profile.descriptors


def _ranking_flaws(ranking: State) -> Iterator[object]:
    assert ranking.column
    role = ranking.scope.roles[ranking.column]
    yield role in (Role.SEQUENCE, Role.RANK) or parse_header(ranking.column.name).key in PERIODS
    is_worst = role in (Role.RANK, Role.SEQUENCE) or is_better_low(ranking.column)
    yield ranking.module.endswith("max") and is_worst


def _count_flaws(part: State) -> Iterator[object]:
    yield not part.column or (len(part.rows) == 2 and len(part.before.rows) > 7)
    if part.column and part.module == "filter_eq":  # Only the commonest value stands out.
        counts = part.before.counts(part.column)
        yield len(part.rows) < counts.max() or np.count_nonzero(counts == counts.max()) > 2
