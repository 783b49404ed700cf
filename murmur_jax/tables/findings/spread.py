"""Findings about one measure across the rows: its leader's margin, outliers, concentration, median and range."""

from collections.abc import Hashable, Iterator

from murmur_jax import english
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column, tell_apart
from murmur_jax.english import Predicate
from murmur_jax.logic.claims import cells_of
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning.value import Aggregation, Role
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt
from murmur_jax.tables.findings.study import LONG_TABLE, Study
from murmur_jax.tables.phrasing.terms import Age, Count

_MIN_SPREAD = 12  # rows
_MAX_NAMED = 3


def find(study: Study) -> Iterator[Finding]:
    for column, weight in study.measures.items():
        for finder in (margin, joint_leaders, leading_name, outliers, concentration, middle):
            yield from attempt(study, finder, study.snapshot, column, weight)


def _naming_columns(study: Study) -> list[Column]:
    """The namer; or a name that repeats, with the column that settles which row is meant."""
    if study.namer or study.clock:
        return [study.namer] if study.namer else []
    name, roles = study.profile.name, study.profile.roles
    texts = (c for c in study.table.columns[:4] if c.kind is Kind.TEXT and roles[c] is Role.CATEGORY and c is not name)
    return next(([name, other] for other in texts if name and tell_apart(name, other)), [])


def row_name(draft: Draft, row: Node) -> str:
    columns = _naming_columns(draft.study)
    draft.require(columns, len(draft.study.run(row)) == 1)
    name, *others = (draft.key(call("hop", row, column.name), column)[1] for column in columns)
    return name + "".join(f" ({draft.study.profile.label(columns[1])}: {other})" for other in others)


def _gist(draft: Draft, column: Column, *rows: Node) -> list[Hashable]:
    return [cells_of(draft.study.profile, column, draft.study.run(each)) for each in rows]


def against(draft: Draft, column: Column, best: Node, second: Node, rival: str, greater: bool) -> tuple[str, str]:
    """The leader's figure, and the words that set it against the runner-up's."""
    term, shown = draft.study.term(column), draft.figures(column, best, second)
    # A margin that is worked out from rounded figures would not match them.
    if draft.is_rounded(best) or draft.is_rounded(second) or isinstance(term, Age):
        return shown[0], english.followed_by(rival, shown[1])
    degrees = english.DEGREES["most"] if isinstance(term, Count) else term.degrees
    gap = english.spell_small(draft.gap(call("diff", best, second), column))
    return shown[0], english.by_margin(gap, degrees.comparative(greater), rival)


def leading_name(draft: Draft, rows: Node, column: Column, weight: float) -> Finding:
    """Where a name has several rows, the leader is the one with the largest total."""
    study, by = draft.study, draft.study.profile.name
    draft.require(by and not by.is_key and by is not study.entity and by.is_full, study.adds_up(column, rows))
    assert by
    totals, term = call("group_sum", rows, by.name, column.name), study.term(column)
    draft.over(rows, column)
    (first, name), (second, rival) = (draft.key(end, by) for end in (call("top", totals), call("nth_top", totals, "2")))
    highest = Predicate("had", f"the highest {term.aggregate('sum').removeprefix('the ')}")
    claim = term.superlative(True, 1).predicate if isinstance(term, Count) else highest
    figures = against(draft, column, call("at", totals, first), call("at", totals, second), rival, True)
    text = draft.setting(rows) + english.leads(name, claim, *figures)
    return draft.finish("leader", text, weight * 1.1, [by, column], [("by", by, column)])


def margin(draft: Draft, rows: Node, column: Column, weight: float) -> Finding:
    term, end = draft.study.term(column), "min" if draft.study.profile.is_better_low(column) else "max"
    leader, runner_up = call(f"arg{end}", rows, column.name), call(f"nth_arg{end}", rows, column.name, "2")
    best, second = call(end, rows, column.name), call(f"nth_{end}", rows, column.name, "2")
    draft.require(
        len(draft.study.run(rows)) > 2,
        draft.study.profile[column].aggregation is not Aggregation.RUNNING or draft.study.entity,
    )
    draft.over(rows, column)
    name, claim = row_name(draft, leader), term.superlative(end == "max", 1).predicate
    text = english.leads(name, claim, *against(draft, column, best, second, row_name(draft, runner_up), end == "max"))
    gap = call("diff", best, second)
    lead = abs(draft.number(gap)) / (column.numbers[-1] - column.numbers[0])
    gist = _gist(draft, column, leader, runner_up)
    return draft.finish("leader", draft.setting(rows) + text, weight * (1.05 + min(0.4, lead)), [column], gist)


def joint_leaders(draft: Draft, rows: Node, column: Column, weight: float) -> Finding:
    study, by, end = draft.study, draft.study.namer, "min" if draft.study.profile.is_better_low(column) else "max"
    best = call(end, rows, column.name)
    tied = study.run(top := call("filter_eq", rows, column.name, best))
    draft.require(by and 1 < len(tied) <= min(_MAX_NAMED, len(study.run(rows)) / 2), draft.literal(call("count", top)))
    assert by
    draft.require(by.is_full, study.profile[column].aggregation is not Aggregation.RUNNING or study.entity)
    literals = [by.literal(level) for level in sorted(by.codes[tied].tolist())]
    draft.require(*(draft.claim(call("only", call("filter_eq", top, by.name, literal))) for literal in literals))
    draft.over(rows, column)
    claim = study.term(column).superlative(end == "max", 1).predicate
    text = english.tie([draft.named(literal, by) for literal in literals], claim, draft.figure(best, column))
    return draft.finish("leader", draft.setting(rows) + text, weight * 1.05, [column], _gist(draft, column, top))


def outliers(draft: Draft, rows: Node, column: Column, weight: float) -> Finding:
    study, far, median = draft.study, call("outliers", rows, column.name), call("median", rows, column.name)
    count = len(study.run(far))
    draft.require(len(study.run(rows)) >= _MIN_SPREAD, 0 < count <= _MAX_NAMED)
    is_high = draft.claim(call("all_greater", far, column.name, median))
    draft.require(is_high or draft.claim(call("all_less", far, column.name, median)), draft.literal(call("count", far)))
    draft.over(rows, column)
    end, named, ranked = "max" if is_high else "min", [], []
    for rank in map(str, range(1, count + 1)):
        ranked.append(call(f"nth_arg{end}", far, column.name, rank))
        figure = draft.figure(call(f"nth_{end}", far, column.name, rank), column)
        named.append(f"{row_name(draft, ranked[-1])} ({figure})")
    term, side = study.term(column), "high" if is_high else "low"
    text = (
        f"{draft.setting(rows)}{term.subject} {term.was} unusually {side} for {english.join(named)}, "
        f"against a median of {draft.figure(median, column)}"
    )
    return draft.finish("outliers", text, weight * 1.2, [column], [*_gist(draft, column, *ranked), ("median", column)])


def concentration(draft: Draft, rows: Node, column: Column, weight: float) -> Finding:
    study = draft.study
    draft.require(study.namer, study.adds_up(column, rows), column.numbers[0] >= 0, len(study.run(rows)) >= _MIN_SPREAD)
    assert study.namer
    amounts, whole = call("group_sum", rows, study.namer.name, column.name), call("sum", rows, column.name)
    size = len(study.run(amounts))
    count = 3 if size < 40 else 5 if size < 100 else 10
    share = call("share", call("top_sum", amounts, str(count)), whole)
    part = draft.number(share) / 100
    draft.require(part >= max(0.4, 2.5 * count / size), part < 1)
    term, everyone = study.term(column), draft.count(call("size", amounts))
    total = f"all {term.label}" if isinstance(term, Count) else term.aggregate("sum")
    draft.over(rows, column)
    text = (
        f"{draft.setting(rows)}the top {english.cardinal(count)} of the {everyone} {study.nouns} "
        f"accounted for {draft.percent(share)} of {total} "
        f"({draft.figure(whole, column)})"
    )
    return draft.finish("concentration", text, weight * (0.3 + 0.7 * part), [column], [("aggregate", column)])


def middle(draft: Draft, rows: Node, column: Column, weight: float) -> Finding:
    study = draft.study
    draft.require(len(study.run(rows)) >= _MIN_SPREAD, study.is_scale(column))
    draft.over(rows, column)
    low, high, median = draft.figures(column, *(call(module, rows, column.name) for module in ("min", "max", "median")))
    centre = "middle value" if study.profile[column].summary == "median" else "median"
    text = f"{draft.setting(rows)}{study.term(column).subject} ranged from {low} to {high}, with a {centre} of {median}"
    strength = weight * (0.55 if len(study.table) > LONG_TABLE and rows == ALL_ROWS else 0.3)
    return draft.finish("range", text, strength, [column], [("median", column), ("aggregate", column)])
