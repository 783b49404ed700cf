"""The ways in which a true statement of the search can be dull."""

import re
from collections.abc import Iterator

import numpy as np

from murmur_jax.data.cells import Kind
from murmur_jax.logic.claims import genre_of
from murmur_jax.logic.modules import MODULES, Genre
from murmur_jax.logic.state import State
from murmur_jax.logic.values import Type
from murmur_jax.meaning.value import Role
from murmur_jax.tables.findings.study import LONG_TABLE
from murmur_jax.tables.phrasing.phrases import term_for
from murmur_jax.tables.phrasing.terms import Term

_LEADERS = 3
_BOUND = re.compile("_(greater|less)")


def unfamiliar_terms(state: State) -> list[Term]:
    """Of the columns that the path speaks of, those whose sense is not known."""
    columns = {step.column for step in state.steps() if step.column and step.column is not state.scope.key}
    return [term for column in columns if not (term := term_for(column, state.scope.profile)).is_familiar]


def dullness(state: State) -> int:
    """The number of flaws. A grave one counts twice."""
    return sum(map(bool, _flaws(state)))


def _flaws(state: State) -> Iterator[object]:
    """For each way in which a true statement can be dull, whether this one is."""
    scope, column, genre = state.scope, state.column, genre_of(state)
    # A bound that the search made up, as in "more than 300", tells less than zero or a value of the table's own.
    yield any(_BOUND.search(step.module) and step.argument != "0" for step in state.steps())
    if genre in (Genre.SUPERLATIVE, Genre.ORDINAL, Genre.UNIQUE):
        yield from _naming_flaws(state)
    if genre in (Genre.SUPERLATIVE, Genre.ORDINAL):
        yield from _ranking_flaws(state.before if state.before.type is Type.ROW else state)
    if genre is Genre.COUNT:
        yield from _count_flaws(state.before)
    if genre is Genre.COMPARATIVE:  # Why these two rows?
        yield from (not scope.key, len(scope.table) > LONG_TABLE or not scope.key)
        yield column and scope.profile[column].calendar
        yield state.module == "eq" or not _is_among_leaders(state)
    # In a long table, any subset has a leader and any column a runner-up.
    yield len(scope.table) > LONG_TABLE and (genre is Genre.ORDINAL or len(state.filters) > (genre is Genre.COUNT))
    yield (
        len(scope.table) > LONG_TABLE
        and genre in (Genre.COUNT, Genre.UNIQUE)
        and 10 * len(state.rows) < len(scope.table)
    )
    # A column whose sense is not known reads stiffly, and its "figures" may be codes.
    profile = scope.profile
    for term in unfamiliar_terms(state):
        yield True
        yield term.column.kind is Kind.TEXT and not term.is_noun
    if state.module.startswith("all_") and scope.table.title:
        yield from [state.argument.casefold() in scope.table.title.casefold()] * 2  # The title has said it.
    # That a figure is exactly 13 is chance, unless it is so for most rows.
    exact = (step for step in state.filters if step.module == "filter_eq" and step.argument != "0" and step.column)
    yield from [any(step.column and scope.roles[step.column] is Role.MEASURE for step in exact)] * 2
    yield (
        genre is Genre.AGGREGATION and not state.filters and len(profile.descriptors) > 1
    )  # Over every year of a panel.
    if len(scope.table) > LONG_TABLE and genre in (Genre.MAJORITY, Genre.COUNT) and column:
        yield (
            column.kind is Kind.NUMBER and not profile[column].yes
        )  # A bound or a code, where a median or a name would tell more.
        yield bool(re.fullmatch(r"[A-Z]{1,3}", column.literal(int(column.counts.argmax()))))  # "EU" may be any code.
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
    profile, is_named = state.scope.profile, state.module in ("hop", "and")
    yield not is_named
    yield from [is_named and state.column and state.column.kind is Kind.NUMBER and len(state.column.texts) < 3] * 3
    if profile.key:
        yield not is_named or (state.column is not profile.key and not profile.is_event)
    elif profile.descriptors:
        yield state.column not in profile.descriptors


def _ranking_flaws(ranking: State) -> Iterator[object]:
    assert ranking.column
    role = ranking.scope.roles[ranking.column]
    yield role in (Role.SEQUENCE, Role.RANK) or ranking.column is ranking.scope.profile.time
    is_worst = role in (Role.RANK, Role.SEQUENCE) or ranking.scope.profile.is_better_low(ranking.column)
    yield MODULES[ranking.module].descending and is_worst


def _count_flaws(part: State) -> Iterator[object]:
    yield not part.column or (len(part.rows) == 2 and len(part.before.rows) > 7)
    if part.column and part.module == "filter_eq":  # Only the commonest value stands out.
        counts = part.before.counts(part.column)
        yield len(part.rows) < counts.max() or np.count_nonzero(counts == counts.max()) > 2
