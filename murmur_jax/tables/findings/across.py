"""Findings within one row: the leader among columns that are members of one dimension, and a lone metric's figure."""

from collections.abc import Iterator, Sequence

from murmur_jax import english
from murmur_jax.data.column import Column
from murmur_jax.logic.syntax import ALL_ROWS, call
from murmur_jax.meaning.value import Role
from murmur_jax.tables.findings.drafting import Draft, Finding, attempt
from murmur_jax.tables.findings.study import Study

_MAX_MEMBERS = 40  # The path compares the runner-up with each, and paths nest only so deep.


def find(study: Study) -> Iterator[Finding]:
    profile = study.profile
    measures = [column for column in study.table.columns if profile.roles[column] is Role.MEASURE]
    members = [column for column in measures if profile[column].member_of and not profile[column].summary]
    if study.clock and study.clock.is_key and 2 < len(members) <= _MAX_MEMBERS:
        yield from attempt(study, leading_member, members)
    for column in measures if len(study.table) == 1 and profile.meaning.metric else ():
        if not profile[column].period:
            yield from attempt(study, lone_figure, column)


def leading_member(draft: Draft, members: Sequence[Column]) -> Finding:
    study, clock = draft.study, draft.study.clock
    assert clock
    draft.require(len({(study.profile[column].unit, study.profile[column].scale) for column in members}) == 1)
    cells = {column: call("hop", study.at_time(len(clock.texts) - 1), column.name) for column in members}
    first, second, *others = sorted(members, key=lambda column: -draft.number(cells[column]))
    pairs = [(first, second), *((second, other) for other in others)]
    draft.require(*(draft.claim(call("greater", cells[higher], cells[lower])) for higher, lower in pairs))
    when = draft.when(draft.literal(call("max", ALL_ROWS, clock.name)), clock)
    leader, rival = (study.profile.label(column) for column in (first, second))
    claim = english.Predicate("had", "the highest figure")
    runner_up = english.followed_by(rival, draft.figure(cells[second], second))
    text = f"{when}, {english.leads(leader, claim, draft.figure(cells[first], first), runner_up)}"
    return draft.finish("leader", text, 1.2, [first], [("members",)])


def lone_figure(draft: Draft, column: Column) -> Finding:
    term = draft.study.term(column)
    text = f"{term.subject} {term.was} {draft.figure(call('hop', ALL_ROWS, column.name), column)}"
    return draft.finish("lookup", text, 0.5, [column], [("aggregate", column)])
