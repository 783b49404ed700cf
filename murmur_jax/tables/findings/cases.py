"""Findings about the cases that rows stand for: how many had a yes, and what weighted rows come to."""

from collections.abc import Iterator

import numpy as np

from murmur_jax import english
from murmur_jax.data.column import Column
from murmur_jax.logic.syntax import ALL_ROWS, call
from murmur_jax.meaning.value import Aggregation, Role
from murmur_jax.tables.findings import groups
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt
from murmur_jax.tables.findings.study import Study

_MAX_STEPS = 12  # Of a scale such as 1 to 5, whose values are counted like those of a category.


def find(study: Study) -> Iterator[Finding]:
    profile = study.profile
    if not (weight := profile.weight):
        if profile.main and profile[profile.main].yes and not study.entity:
            yield from attempt(study, outcome_rate, profile.main)
        return
    for column in profile.table.columns:
        role = profile.roles[column]
        if column is weight or role not in (Role.MEASURE, Role.CATEGORY):
            continue
        if role is Role.MEASURE and profile[column].aggregation is Aggregation.RATIO:
            yield from attempt(study, weighted_mean, column, weight)
        is_grouping = role is Role.CATEGORY or (column.decimals == 0 and np.ptp(column.numbers) < _MAX_STEPS)
        if is_grouping and study.adds_up(weight):
            yield from attempt(study, groups.largest_share, ALL_ROWS, column, weight, 1.5)


def outcome_rate(draft: Draft, column: Column) -> Finding:
    term = draft.study.term(column)
    part, whole = call("count", call("filter_eq", ALL_ROWS, column.name, term.meaning.yes)), call("count", ALL_ROWS)
    draft.require(column.is_full, draft.number(part))
    deed = term.condition("eq", term.meaning.yes).finite(plural=draft.number(part) != 1)
    text = english.phrase("in all,", draft.share(part, whole), deed)
    return draft.finish("outcome", text, 1.5, [column], [("split", frozenset([column]))])


def weighted_mean(draft: Draft, column: Column, weight: Column) -> Finding:
    study, term = draft.study, draft.study.term(column)
    draft.over(ALL_ROWS, column, weight)
    figure = draft.figure(call("weighted_avg", ALL_ROWS, column.name, weight.name), column)
    text = f"weighted by {study.term(weight).things}, {term.aggregate('avg')} {term.was} {figure}"
    return draft.finish("range", text, study.measures.get(column, 0.1), [column], [("aggregate", column)])
