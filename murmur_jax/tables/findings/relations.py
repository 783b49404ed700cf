"""Findings that two measures go together. They are worded as a tendency, never as a cause."""

import itertools
import re
from collections.abc import Iterator

from murmur_jax.data.column import Column
from murmur_jax.logic.syntax import call
from murmur_jax.meaning.roles import MEASURES, Role
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt
from murmur_jax.tables.findings.study import Study
from murmur_jax.tables.phrasing.terms import Count, Term

_MIN_ROWS = 20
_NOTABLE, _SIZE_DRIVEN, _DEFINITIONAL = 0.5, 0.75, 0.95
_SUMMARY = re.compile(r"\b(median|mean|average|total|overall|p\d+(th)?|q\d)\b")
_SCORE = re.compile(r"score|accuracy|@|\b(f1|em|auc|bleu|precision|recall)\b")  # On a leaderboard they all agree.
_CELLS = 8_000_000  # The budget for measures other than the main ones.


def find(study: Study) -> Iterator[Finding]:
    # Two series that both drift with time always correlate.
    if len(study.run(study.snapshot)) < _MIN_ROWS or (study.clock and study.clock.is_key and len(study.table) < 365):
        return
    main = list(study.measures)
    others = [c for c in study.table.columns if study.profile.roles[c] in MEASURES and c not in main]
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
    keys = first.header.key, second.header.key
    are_sizes = all(study.profile.roles[c] is Role.AMOUNT or c in study.profile.stocks for c in (first, second))
    words = [set(re.findall(r"[a-z]{3,}", key)) for key in keys]
    summaries = sum(bool(_SUMMARY.search(key)) for key in keys)
    is_part = (
        summaries
        and first.decimals == second.decimals
        and 0.5 < (first.numbers[-1] or 1) / (second.numbers[-1] or 1) < 2
    )
    are_scores = all(_SCORE.search(key) for key in keys) or all(re.fullmatch(r"\d{4}", key) for key in keys)
    return bool(are_sizes or are_scores or words[0] & words[1] or summaries == 2 or is_part)


def correlation(draft: Draft, first: Column, second: Column, weight: float) -> Finding:
    study, rows = draft.study, draft.study.snapshot
    linear = call("correlation", rows, first.name, second.name)
    r = draft.number(linear)
    draft.require(_NOTABLE <= abs(r) < _DEFINITIONAL)
    draft.require(
        draft.number(call("rank_correlation", rows, first.name, second.name)) * r / abs(r) > 0.4
    )  # No one outlier.
    # A count that rises with another whole number mostly shows that some rows are bigger than others.
    has_a_size = Role.AMOUNT in (study.profile.roles[first], study.profile.roles[second])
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
