"""What the table is, and where the entity that the user asked about stands in it."""

from collections.abc import Iterator

from murmur_jax import english
from murmur_jax.data.column import Column
from murmur_jax.english import figures
from murmur_jax.logic.claims import cells_of
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning.value import Role
from murmur_jax.tables.findings import trends
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt
from murmur_jax.tables.findings.study import Study
from murmur_jax.tables.phrasing.phrases import dated_event

_MAX_LISTED = 4


def overview(draft: Draft, conditions: str) -> Finding:
    """`conditions` says which rows the user chose, as in "whose region was North"."""
    study, table, clock = draft.study, draft.study.table, draft.study.clock
    if study.entity:
        what = f"{draft.count(call('size', call('group_count', ALL_ROWS, study.entity.name)))} {study.nouns}"
    else:
        what = f"{draft.count(call('count', ALL_ROWS))} {study.say.noun if len(table) == 1 else study.nouns}"
    name = study.profile.name
    if name and not (study.entity or study.profile.key or study.profile.weight) and study.profile[name].noun:
        names = draft.count(call("size", call("group_count", ALL_ROWS, name.name)))
        what += f" for {names} {study.plural(name)}" * (len(name.texts) > 1)
    event = dated_event(table.title) if table.title and not conditions else None
    text = english.phrase("covers" if clock else "lists", what, f"in the {event}" if event else conditions)
    if clock:
        first, last = (
            draft.key(call(end, ALL_ROWS, clock.name), clock)[1].partition(" at ")[0] for end in ("min", "max")
        )
        text += f"{',' * bool(conditions)} from {first} to {last}" if first != last else f" on {first}"
    measures = [column for column in table.columns if study.profile.roles[column] is Role.MEASURE]
    listed = [
        column for column in measures if column in list(study.measures)[: _MAX_LISTED - (len(measures) > _MAX_LISTED)]
    ]
    labels = list(dict.fromkeys(study.profile[column].phrase for column in listed))
    if labels and all(len(label) > 2 and label[0].isalpha() for label in labels):
        text += f", with figures {'for' if len(listed) == len(measures) else 'including'} {english.join(labels)}"
    subject = f"the table “{figures.name(table.title).rstrip('.:')}”" if table.title and not event else "the table"
    return draft.finish("overview", f"{subject} {text}", 1.0, [], [])


def about_focus(study: Study) -> Iterator[Finding]:
    if not study.focus or study.focus.level is None:
        return
    by, literal = study.focus.column, study.focus.column.literal(study.focus.level)
    rows = call("filter_eq", ALL_ROWS, by.name, literal)
    for column, weight in study.measures.items():
        yield from attempt(study, standing, by, literal, column, 30 * weight)
        if study.clock and by is not study.clock and not by.is_key:
            yield from attempt(
                study, trends.trend, column, 25 * weight, rows, f" for {Draft(study).named(literal, by)}"
            )
    if not by.is_key and by is not study.entity:
        yield from attempt(study, frequency, by, literal, rows)


def standing(draft: Draft, by: Column, literal: str, column: Column, weight: float) -> Finding:
    study, term = draft.study, draft.study.term(column)
    rows = ALL_ROWS if by is study.clock else study.snapshot
    is_single = study.run(call("group_count", rows, by.name)).rough.max() == 1
    aggregate = "sum" if is_single or study.adds_up(column, rows) else "avg"
    draft.require(aggregate == "sum" or study.profile.averages(column))
    series = call(f"group_{aggregate}", rows, by.name, column.name)
    rank, own = int(draft.literal(call("rank_of", series, literal))), call("at", series, literal)
    is_shared = not draft.claim(call("eq", call("nth_top", series, str(rank)), literal))
    place = "joint " * is_shared + english.DEGREES["highest"].superlative(True, rank)
    noun = term.noun if is_single else term.aggregate(aggregate).removeprefix("the ")
    among = study.nouns if by is study.profile.key else study.plural(by)
    draft.over(rows, column)
    text = (
        f"{draft.setting(rows)}{draft.named(literal, by)} had the {place} "
        f"{noun} of the {draft.count(call('size', series))} {among}, at {draft.figure(own, column)}"
    )
    gist = cells_of(draft.study.profile, column, study.run(call("filter_eq", rows, by.name, literal)))
    return draft.finish("standing", text, weight, [column], [gist, ("by", by, column)])


def frequency(draft: Draft, by: Column, literal: str, rows: Node) -> Finding:
    study, part, whole = draft.study, call("count", rows), call("count", ALL_ROWS)
    draft.require(study.profile.roles[by] is Role.CATEGORY, not study.profile.weight)
    text = f"the {study.term(by).noun} was {draft.named(literal, by)} for {draft.share(part, whole)}"
    return draft.finish("groups", text, 15, [by], [("split", frozenset([by]))])
