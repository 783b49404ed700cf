"""Chooses what to say from the search's paths and the findings: salient, striking, varied, and nothing twice."""

import collections
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.logic.claims import close, genre_of
from murmur_jax.logic.modules import Genre
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import Node, conjuncts
from murmur_jax.logic.values import Type
from murmur_jax.meaning.value import Role
from murmur_jax.search.best_first import Scored
from murmur_jax.tables.dullness import dullness, unfamiliar_terms
from murmur_jax.tables.findings.drafting import Finding
from murmur_jax.tables.findings.study import LONG_TABLE, Study

# Fewer statements are better than one below this. A short table has few strong ones, and its weak ones are still news.
_WORTH_SAYING, _WORTH_SAYING_IN_SHORT = 2e-3, 1e-4
# What a statement keeps of its worth for each earlier one that shares its kind, its column or its group of rows.
_SAME_KIND, _SAME_COLUMN, _SAME_GROUP = 0.4, 0.45, 0.5
_SAME_MAIN_MEASURE = 0.7  # An analyst looks at it from several sides.
_GENRE_WEIGHTS = {
    Genre.SUPERLATIVE: 2.0,
    Genre.UNIQUE: 1.5,
    Genre.AGGREGATION: 0.6,
    Genre.ORDINAL: 0.25,
    Genre.COMPARATIVE: 0.08,
    Genre.LOOKUP: 0.2,
}
_MAIN_MEASURE = 1.5
_HEADLINE = 2.0  # A description opens best with who led, or with what changed.
_LEADS = (Genre.SUPERLATIVE, "trend", "standing", "outcome")
_DULL = 0.3
_ENOUGH = 2  # statements
_LONG_TABLE_SHARE = 0.6  # In a long table one row matters less than the pattern.
_OFF_FOCUS = 0.03
_LEAST_SCALE = 0.05


class Choice(NamedTuple):
    path: Node
    score: float
    text: str | None  # A finding comes worded.


class _Candidate(NamedTuple):
    worth: float
    kind: Hashable
    themes: dict[Hashable, float]
    source: Scored[State] | Finding


def select(found: Sequence[Scored[State]], findings: Sequence[Finding], study: Study, count: int) -> list[Choice]:
    """At most `count` claims, in the order they should be said. A larger count only adds to the end."""
    pool = [_from_search(scored, study) for scored in found]
    # A finding's strength is relative: 1 ranks with the best that the search found.
    scale = max([_LEAST_SCALE, *(candidate.worth for candidate in pool)])
    if len(study.table) > LONG_TABLE and findings:
        pool = [candidate._replace(worth=candidate.worth * _LONG_TABLE_SHARE) for candidate in pool]
    pool += [_from_finding(finding, scale, study) for finding in findings]

    chosen: list[Choice] = []
    gist: set[Hashable] = set()
    facts: set[Node] = set()
    said: collections.Counter[Hashable] = collections.Counter()
    while pool and len(chosen) < count:
        worths = [candidate.worth * _novelty(candidate, said) for candidate in pool]
        best = max(range(len(pool)), key=worths.__getitem__)
        if chosen and worths[best] < (_WORTH_SAYING if len(study.table) > LONG_TABLE else _WORTH_SAYING_IN_SHORT):
            break
        _, _, themes, source = pool.pop(best)
        if isinstance(source, Finding):
            choice, own_gist = Choice(source.path, round(min(1, scale * source.strength), 5), source.text), source.gist
        elif _is_padding(source.state, len(chosen)):
            continue
        else:
            claim = close(source.state)
            choice, own_gist = Choice(claim.path, source.score, None), claim.gist
        if own_gist.isdisjoint(gist) and not facts.issuperset(conjuncts(choice.path)):
            chosen.append(choice)
            gist |= own_gist
            facts.update(conjuncts(choice.path))
            said.update(themes.keys())
    return chosen


def _from_finding(finding: Finding, scale: float, study: Study) -> _Candidate:
    kind = Genre.SUPERLATIVE if finding.kind in ("leader", "outliers", "peak") else finding.kind
    themes: dict[Hashable, float] = {kind: _SAME_KIND, **dict.fromkeys(finding.columns, _SAME_COLUMN)}
    themes |= dict.fromkeys(set(finding.columns) & set(list(study.measures)[:1]), _SAME_MAIN_MEASURE)
    is_asked_for = study.focus and study.focus.level is not None  # Such findings are strong already.
    emphasis = 1 if is_asked_for else _emphasis(study, finding.columns, ())
    return _Candidate(scale * finding.strength * emphasis, kind, themes, finding)


def _from_search(scored: Scored[State], study: Study) -> _Candidate:
    state, genre = scored.state, genre_of(scored.state)
    assert genre
    kind = Genre.SUPERLATIVE if genre is Genre.ORDINAL else genre
    themes: dict[Hashable, float] = {kind: _SAME_KIND} if genre is not Genre.LOOKUP or state.filters else {}
    for step in state.steps():
        if step.column and step.column is not state.scope.namer:
            themes[step.column] = _SAME_COLUMN
        if step.type is Type.ROWS:
            themes[step.path] = _SAME_GROUP

    # Logic2Text's writers were asked for so many statements of each genre, however little those tell.
    worth = scored.score * _GENRE_WEIGHTS.get(genre, 1.0) * _DULL ** dullness(state)
    columns = [step.column for step in state.steps() if step.column]
    worth *= _MAIN_MEASURE if next(iter(study.measures), None) in columns else 1
    if len(study.table) > LONG_TABLE:  # The findings have weighed the measures.
        measures = (column for column in columns if study.profile.roles[column] is Role.MEASURE)
        worth *= min((study.measures.get(column, _DULL) for column in measures), default=1)
    # The scorer learnt from sport, where the most is the news. Of errors and delays it is the least.
    if any(
        step.module == "argmin" and step.column and study.profile.is_better_low(step.column) for step in state.steps()
    ):
        worth /= _DULL
    worth *= _emphasis(study, columns, [step.argument for step in state.steps()])
    return _Candidate(worth, genre, themes, scored)


def _emphasis(study: Study, columns: Sequence[Column], arguments: Sequence[str]) -> float:
    if not (focus := study.focus):
        return 1
    is_on = focus.column in columns if focus.level is None else focus.column.literal(focus.level) in arguments
    return 1 if is_on else _OFF_FOCUS


def _novelty(candidate: _Candidate, said: collections.Counter[Hashable]) -> float:
    novelty = _HEADLINE if not said and candidate.kind in _LEADS else 1.0
    for theme, kept in candidate.themes.items():
        novelty *= kept ** said[theme]
    return novelty


def _is_padding(state: State, said: int) -> bool:
    """Whether a statement would only make up the numbers, after `said` others."""
    genre = genre_of(state)
    if genre is Genre.LOOKUP:
        return len(state.scope.table) > 2
    column, profile = state.column, state.scope.profile
    if profile.weight and not (genre is Genre.SUPERLATIVE and column is profile.key):
        return True  # Its rows stand for more cases or fewer, so counting or comparing them would mislead.
    if genre in (Genre.COUNT, Genre.MAJORITY) and column and column in (profile.entity, profile.clock):
        return True  # That is how a panel is laid out.
    is_code = column and column.kind is Kind.NUMBER and state.scope.roles[column] is Role.CATEGORY
    if said and column and is_code and not profile[column].yes:  # Nobody knows what its values stand for.
        return True
    # A leader can be named on any column. Other talk of an unknown one is kept for when there is nothing better.
    is_leader = genre is Genre.SUPERLATIVE and state.column is state.scope.key and not state.filters
    if said >= (_ENOUGH if len(state.scope.table) <= LONG_TABLE else 1) and not is_leader and unfamiliar_terms(state):
        return True
    if said and dullness(state) > 1:
        return True
    return genre is Genre.COUNT and not state.filters
