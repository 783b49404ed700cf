"""Which rows a description is of, and what the user wants to hear of first."""

import bisect
import datetime
from collections.abc import Sequence
from typing import NamedTuple

from murmur_jax import english
from murmur_jax.data import cells
from murmur_jax.errors import PathError, did_you_mean
from murmur_jax.logic import conditions
from murmur_jax.logic.executor import select_rows
from murmur_jax.logic.modules import MODULES
from murmur_jax.logic.syntax import ALL_ROWS, Node, call
from murmur_jax.meaning import arithmetic
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import Role
from murmur_jax.tables.findings.study import Focus
from murmur_jax.tables.phrasing.phrases import term_for


class Steering(NamedTuple):
    rows: Node  # Of the whole table.
    profile: Profile  # Of those rows.
    conditions: str  # In words: "whose region is North". Leaving one total out needs none.
    focus: Focus | None


def steer(whole: Profile, where: Sequence[str], focus: str | None) -> Steering:
    """Totals, plans, forecasts and years to come are left out, unless the user asks for them."""
    rows, aim = conditions.filters(where, whole.table), _find_focus(focus, whole) if focus else None
    if aim and aim.level is not None and aim.column.texts[aim.level] in whole[aim.column].levels:
        rows, focus = call("filter_eq", rows, aim.column.name, aim.column.literal(aim.level)), None
    told = rows if aim and aim.level is not None and aim.column is whole.clock else _without_projections(rows, whole)
    told = conditions.without_odd_levels(told, whole, ("plan", "forecast"))
    rows = conditions.without_odd_levels(told, whole, ("total",))
    profile = whole if rows == ALL_ROWS else Profile(whole.table.take(select_rows(rows, whole.table)), whole.meaning)
    totals = [node for node in rows.walk() if node not in [*told.walk()]]
    words = english.phrase(_in_words(told, whole), "apart from some totals" * (len(totals) > 1))
    return Steering(rows, profile, words, _find_focus(focus, profile) if focus else None)


def _without_projections(rows: Node, profile: Profile) -> Node:
    """Figures for years to come are projections, and the past tense would make facts of them."""
    clock, table = profile.clock, profile.table
    if not clock or not (clock.kind in cells.DATED or arithmetic.are_years(clock)):
        return rows
    this_year = f"{datetime.date.today().year}"
    past = bisect.bisect_left(range(len(clock.numbers)), this_year, key=lambda level: clock.literal(level)[:4])
    runs_ahead = clock.literal(len(clock.numbers) - 1)[:4] > this_year  # Then this year's may be projected too.
    asked = {table.column(str(node.args[1])) for node in rows.walk() if node != ALL_ROWS}
    if not (past and runs_ahead) or asked & {clock, *clock.parents}:
        return rows
    fewer = call("filter_less_eq", rows, clock.name, clock.literal(past - 1))
    return fewer if len(select_rows(fewer, table)) else rows


def _find_focus(name: str, profile: Profile) -> Focus:
    table = profile.table
    try:
        return Focus(table.column(name))
    except PathError:
        holders = [(column, level) for column in table.columns if (level := column.level(name)) is not None]
    if not holders:
        known = (text for column in table.columns for text in (column.name, *column.strays[:1000]))
        raise PathError(f"no column or value {name!r} to focus on{did_you_mean(name, known)}")
    return Focus(*min(holders, key=lambda holder: holder[0] not in (profile.key, *profile.descriptors)))


def _in_words(rows: Node, profile: Profile) -> str:
    said = []
    for node in reversed([node for node in rows.walk() if node != ALL_ROWS]):
        term, test = term_for(profile.table.column(str(node.args[1])), profile), MODULES[node.module].test
        others = [text for text in term.column.texts if text not in term.meaning.levels]
        if test == "not_eq" and node.args[2] in term.meaning.levels and len(others) == 1:
            condition = f"is {others[0]}"
        elif test == "contains":
            condition = f"includes “{node.args[2]}”"
        else:
            is_time = term.role is Role.TIME or term.meaning.calendar
            condition = "is " + english.bound(test, term.show(str(node.args[2])), "time" if is_time else "level")
        said.append(f"whose {term.label if not term.is_familiar else term.noun} {condition}")
    return english.join([*dict.fromkeys(said)])
