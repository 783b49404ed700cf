"""Findings that two measures go together. They are worded as a tendency, never as a cause."""

import itertools
from collections.abc import Iterator

from murmur_jax.data.column import Column
from murmur_jax.logic.syntax import call
from murmur_jax.meaning.value import Aggregation, Role
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt
from murmur_jax.tables.findings.study import Study
from murmur_jax.tables.phrasing.terms import Count, Term

_MIN_ROWS = 20
_NOTABLE, _SIZE_DRIVEN, _DEFINITIONAL = 0.5, 0.75, 0.95
_CELLS = 8_000_000  # The budget for measures other than the main ones.


def find(study: Study) -> Iterator[Finding]:
    # Two series that both drift with time always correlate.
    if len(study.run(study.snapshot)) < _MIN_ROWS or (study.clock and study.clock.is_key and len(study.table) < 365):
        return
    main = list(study.measures)
    others = [c for c in study.table.columns if study.profile.roles[c] is Role.MEASURE and c not in main]
    pairs = [
        *itertools.combinations(main, 2),
        *itertools.product(main[:1], others[: min(30, _CELLS // len(study.table))]),
    ]
    for first, second in pairs:
        if study.is_scale(first) and study.is_scale(second) and not _are_bound(study, first, second):
            weight = study.measures[first] * (0.6 + 0.4 * study.measures.get(second, 0))
            yield from attempt(study, correlation, first, second, weight)


def _are_bound(study: Study, first: Column, second: Column) -> bool:
    """Whether they go together by their nature: two sizes, two views of one thing, or a summary and its part."""
    one, other = study.profile[first], study.profile[second]
    are_sizes = {one.aggregation, other.aggregation} <= {Aggregation.FLOW, Aggregation.STOCK}
    is_like = first.decimals == second.decimals and 0.5 < (first.numbers[-1] or 1) / (second.numbers[-1] or 1) < 2
    return bool(
        are_sizes or (one.family and one.family == other.family) or (is_like and (one.summary or other.summary))
    )


def correlation(draft: Draft, first: Column, second: Column, weight: float) -> Finding:
    study, rows = draft.study, draft.study.snapshot
    linear = call("correlation", rows, first.name, second.name)
    r = draft.number(linear)
    draft.require(_NOTABLE <= abs(r) < _DEFINITIONAL)
    draft.require(
        draft.number(call("rank_correlation", rows, first.name, second.name)) * r / abs(r) > 0.4
    )  # No one outlier.
    # A count that rises with another whole number mostly shows that some rows are bigger than others.
    has_a_size = study.adds_up(first) or study.adds_up(second)
    draft.require(r < _SIZE_DRIVEN or not (has_a_size and first.decimals == second.decimals == 0))
    draft.over(rows, first, second)

    def more(column: Column, greater: bool) -> str:
        term = study.term(column)
        return (term.comparative(greater) if isinstance(term, Count) else Term.comparative(term, greater)).rest

    text = (
        f"{draft.setting(rows)}{study.nouns} with {more(second, True)} tended to have {more(first, r > 0)} "
        f"(correlation {draft.rounded(linear, 2)})"
    )
    return draft.finish(
        "correlation", text, weight * 1.5 * abs(r), [first, second], [("relation", first), ("relation", second)]
    )
