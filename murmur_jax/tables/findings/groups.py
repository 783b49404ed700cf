"""Findings about groups of rows: the commonest, the largest share of a total, the highest average."""

from collections.abc import Iterator

import numpy as np

from murmur_jax import english
from murmur_jax.data.column import Column
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning.value import Role
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt
from murmur_jax.tables.findings.study import LONG_TABLE, Study

_MIN_GROUP = 3


def find(study: Study) -> Iterator[Finding]:
    rows = study.snapshot
    for by, by_weight in study.groupings.items():
        if by is study.entity:
            continue
        if not study.entity:
            yield from attempt(study, commonest, by, by_weight)
        for column, weight in study.measures.items():
            if study.adds_up(column, rows):
                yield from attempt(study, largest_share, rows, by, column, weight * by_weight)
            yield from attempt(study, highest_average, rows, by, column, weight * by_weight)


def _heading(study: Study, by: Column) -> str:
    own = study.profile[by]
    return own.noun if own.role is Role.NAME and own.noun else study.profile.label(by)


def _lead(shares: np.ndarray) -> float:
    """From 0, when the groups are level, to 1, when the largest is twice an even share."""
    return float(min(1, (shares.max() / shares.mean() - 1) / min(1, (len(shares) - 1) * 0.6)))


def commonest(draft: Draft, by: Column, weight: float) -> Finding:
    study, sizes = draft.study, call("group_count", ALL_ROWS, by.name)
    draft.require(len(study.table) > LONG_TABLE, study.term(by).is_noun, not study.profile.weight)
    first, name = draft.key(call("top", sizes), by)
    part = draft.share(call("at", sizes, first), call("count", ALL_ROWS))
    text = f"the most common {_heading(study, by)} was {name}, with {part}"
    if len(by.texts) > 2 and study.run(runner_up := call("nth_top", sizes, "2")):
        second, name = draft.key(runner_up, by)
        text += f", ahead of {name} with {draft.count(call('at', sizes, second))}"
    strength = (
        weight * (0.25 + 0.55 * _lead(by.counts)) * (0.65 if study.measures and by is not study.profile.main else 2)
    )
    return draft.finish("groups", text, strength, [by], [("split", frozenset([by]))])


def largest_share(draft: Draft, rows: Node, by: Column, column: Column, weight: float) -> Finding:
    totals, whole = call("group_sum", rows, by.name, column.name), call("sum", rows, column.name)
    series = draft.study.run(totals)
    draft.require(len(series) > 1, column.numbers[0] >= 0)
    draft.over(rows, by, column)
    first, name = draft.key(call("top", totals), by)
    part, what = call("at", totals, first), draft.study.term(column).things
    text = (
        f"{draft.setting(rows)}by {_heading(draft.study, by)}, {name} had the largest share of {what}, "
        f"with {draft.figure(part, column)} of {draft.figure(whole, column)} "
        f"({draft.percent(call('share', part, whole))})"
    )
    if len(series) > 2 and draft.study.run(runner_up := call("nth_top", totals, "2")):
        second, name = draft.key(runner_up, by)
        text += f", ahead of {name} with {draft.figure(call('at', totals, second), column)}"
    gist = [("by", by, column), ("aggregate", column)]
    return draft.finish("groups", text, weight * (0.45 + 0.5 * _lead(series.rough)), [by, column], gist)


def explained(study: Study, rows: Node, by: Column, column: Column) -> float:
    """The share of the column's variance that lies between the groups, less what chance alone would give."""
    means, sizes = (
        study.run(call("group_avg", rows, by.name, column.name)),
        study.run(call("group_count", rows, by.name)),
    )
    weights = sizes.rough[np.searchsorted(sizes.levels, means.levels)]
    counts = column.count_levels(column.at(study.run(rows)))
    mean = np.average(column.numbers, weights=counts)
    variance = np.average((column.numbers - mean) ** 2, weights=counts)
    share = np.average((means.rough - mean) ** 2, weights=weights) / variance if variance else 0
    return float(1 - (1 - share) * (counts.sum() - 1) / max(1, counts.sum() - len(means)))


def highest_average(draft: Draft, rows: Node, by: Column, column: Column, weight: float) -> Finding:
    study, term, means = draft.study, draft.study.term(column), call("group_avg", rows, by.name, column.name)
    draft.require(study.profile.averages(column), len(series := study.run(means)) > 1)
    effect = explained(study, rows, by, column)
    draft.require(effect > (0.01 if len(study.table) > 1000 else 0.1 if len(study.table) > LONG_TABLE else 0.3))
    draft.over(rows, by, column)
    ends = [draft.key(call(end, means), by) for end in ("top", "bottom")]
    sizes = (draft.number(call("at", call("group_count", rows, by.name), key)) for key, _ in ends)
    draft.require(min(sizes) >= (_MIN_GROUP if len(series) > 2 or len(study.table) > LONG_TABLE else 2))
    shown = draft.figures(column, *(call("at", means, key) for key, _ in ends))
    degrees = english.DEGREES["highest"][:2] if len(series) > 2 else english.DEGREES["highest"][2:]
    sides = [(degree, f"for {name} ({figure})") for degree, (_, name), figure in zip(degrees, ends, shown, strict=True)]
    (degree, first), (other, second) = sides[:: -1 if draft.study.profile.is_better_low(column) else 1]
    contrast = f"{degree} {first} {f'and {other}' if len(series) > 2 else 'than'} {second}"
    is_averaged = term.meaning.summary in ("average", "median")
    subject = f"{term.subject} {term.was} on average" if is_averaged else f"{term.aggregate('avg')} {term.was}"
    text = f"{draft.setting(rows)}by {_heading(draft.study, by)}, {subject} {contrast}"
    return draft.finish("groups", text, weight * (0.3 + 0.8 * effect**0.5), [by, column], [("by", by, column)])
