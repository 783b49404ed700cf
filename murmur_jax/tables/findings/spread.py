"""Findings about one measure across the rows: its leader's margin, outliers, concentration, median and range."""

from collections.abc import Hashable, Iterator

from murmur_jax import english
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.logic.claims import cells_of
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning.profile import tell_apart
from murmur_jax.meaning.roles import Role, is_better_low
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt, the, things
from murmur_jax.tables.findings.study import LONG_TABLE, Study
from murmur_jax.tables.phrasing.terms import Age, Count

_MIN_SPREAD = 12  # rows
_MAX_OUTLIERS = 3


def find(study: Study) -> Iterator[Finding]:
    for column, weight in study.measures.items():
        for finder in (margin, outliers, concentration, middle):
            yield from attempt(study, finder, study.snapshot, column, weight)


def _naming_columns(study: Study) -> list[Column]:
    """The namer; or a name that repeats, with the column that settles which row is meant."""
    if study.namer or study.clock:
        return [study.namer] if study.namer else []
    texts = [c for c in study.table.columns[:4] if c.kind is Kind.TEXT and study.profile.roles[c] is Role.CATEGORY]
    is_pair = len(texts) > 1 and texts[0].header.head in ("name", "model", "title") and tell_apart(*texts[:2])
    return texts[:2] if is_pair else []


def row_name(draft: Draft, row: Node) -> str:
    columns = _naming_columns(draft.study)
    draft.require(columns, len(draft.study.run(row)) == 1)
    name, *others = (draft.key(call("hop", row, column.name), column)[1] for column in columns)
    return name + "".join(f" ({columns[1].header.label}: {other})" for other in others)


def _gist(draft: Draft, column: Column, *rows: Node) -> list[Hashable]:
    return [cells_of(column, draft.study.run(each)) for each in rows]


def margin(draft: Draft, rows: Node, column: Column, weight: float) -> Finding:
    term, end = draft.study.term(column), "min" if is_better_low(column) else "max"
    leader, runner_up = call(f"arg{end}", rows, column.name), call(f"nth_arg{end}", rows, column.name, "2")
    best, second = call(end, rows, column.name), call(f"nth_{end}", rows, column.name, "2")
    draft.require(len(draft.study.run(rows)) > 2)
    draft.over(rows, column)
    led = f"{row_name(draft, leader)} {term.superlative(end == 'max', 1).predicate.finite()}"
    shown = draft.figures(column, best, second)
    gap = call("diff", best, second)
    # A margin that is worked out from rounded figures would not match them.
    if not (draft.is_rounded(best) or draft.is_rounded(second) or isinstance(term, Age)):
        more = (("more", "fewer") if isinstance(term, Count) else term.degrees[2:])[end == "min"]
        size = english.spell_small(draft.gap(gap, column))
        text = f"{led} ({shown[0]}), {size} {more} than {row_name(draft, runner_up)}"
    else:
        text = f"{led} ({shown[0]}), followed by {row_name(draft, runner_up)} ({shown[1]})"
    lead = abs(draft.number(gap)) / (column.numbers[-1] - column.numbers[0])
    gist = _gist(draft, column, leader, runner_up)
    return draft.finish("leader", draft.setting(rows) + text, weight * (1.05 + min(0.4, lead)), [column], gist)


def outliers(draft: Draft, rows: Node, column: Column, weight: float) -> Finding:
    study, far, median = draft.study, call("outliers", rows, column.name), call("median", rows, column.name)
    count = len(study.run(far))
    draft.require(len(study.run(rows)) >= _MIN_SPREAD, 0 < count <= _MAX_OUTLIERS)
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
        f"{draft.setting(rows)}{the(term)} {term.was} unusually {side} for {english.join(named)}, "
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
    total = (
        f"all {term.label}"
        if isinstance(term, Count)
        else f"the total {things(term).removeprefix('total').strip()}".strip()
    )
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
    centre = "middle value" if "median" in column.header.key else "median"
    text = f"{draft.setting(rows)}{the(study.term(column))} ranged from {low} to {high}, with a {centre} of {median}"
    strength = weight * (0.55 if len(study.table) > LONG_TABLE and rows == ALL_ROWS else 0.3)
    return draft.finish("range", text, strength, [column], [("median", column), ("aggregate", column)])
