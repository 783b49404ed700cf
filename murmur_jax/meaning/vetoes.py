"""The data's veto: what a column's cells rule out, and what its figures prove, whatever its header says."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from murmur_jax.data import cells, periods, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column, determines, tell_apart
from murmur_jax.data.table import Table
from murmur_jax.meaning import arithmetic, vocabulary
from murmur_jax.meaning.headers import UNNAMED, parse_header
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import ORDERED, TIMELINES, Aggregation, Author, Decision, Meaning, Role, decide

_SUMMED = (Aggregation.FLOW, Aggregation.STOCK, Aggregation.RUNNING)
_PROSE_LENGTH = 60
_LEAST_STEPS, _LEAST_RUNNING_STEPS = 4, 9
_LEAST_REPEATS = 4
_LEAST_REGIONS = 2  # One may be a namesake, as the band Europe is.
_MAX_REGIONS = 36  # Each one makes every path deeper.
# A whole is believed when so many totals were as likely by chance. The second is for one with a name such as "All".
_SURE_WHOLE, _NAMED_WHOLE = 2000, 10
_EXACT = 250  # Below this, a group that is about half of everything would pass for a whole.


def against_role(role: Role, column: Column) -> str | None:
    """Why no one can give the column this role."""
    if role in TIMELINES and column.kind is Kind.TEXT:  # Seasons and months' names are times without an order.
        shape = vocabulary.load("values")["shapes"]
        timely = [
            any(vocabulary.matches(shape[each], text) for each in ("digits", "months")) for text in _sample(column)
        ]
        return None if 2 * sum(timely) >= len(timely) else f"it holds {column.texts[0]!r}"
    if role in ORDERED and column.strays:
        return f"it holds {column.strays[-1]!r}; --missing sets a text aside"
    is_date = column.kind not in (Kind.NUMBER, Kind.DURATION, Kind.TEXT)
    return "it holds dates" if role in (Role.MEASURE, Role.RANK) and is_date else None


def _sample(column: Column) -> list[str]:
    return list(column.texts[:: max(1, len(column.texts) // 200)])


def likely_roles(column: Column, *, is_first: bool) -> set[Role]:
    """The roles that a model may choose among."""
    is_unnamed = UNNAMED.fullmatch(column.name) and not (is_first and column.kind is Kind.TEXT)
    if not len(column.texts) or (column.kind is not Kind.TEXT and column.strays):  # A stray may outrank the numbers.
        return {Role.UNUSED}
    if column.kind in cells.DATED:
        return {Role.TIME}
    if is_unnamed:
        return {Role.TIME} if arithmetic.are_years(column) and is_first else {Role.UNUSED, Role.IDENTIFIER}
    if column.kind is Kind.TEXT:
        sample, link = _sample(column), vocabulary.load("values")["link"]
        if np.mean([*map(len, sample)]) > _PROSE_LENGTH or any(vocabulary.matches(link, text) for text in sample):
            return {Role.UNUSED}
        is_lone_cell = len(column.codes) == 1  # Too little to be set aside on.
        return {role for role in Role if not against_role(role, column)} - {is_lone_cell and Role.UNUSED}
    if column.kind is Kind.DAY:
        return {Role.TIME if _is_within_one_year(column) else Role.CATEGORY}
    return {Role.MEASURE, Role.UNUSED} if column.kind is Kind.DURATION else _roles_of_numbers(column)


def _roles_of_numbers(column: Column) -> set[Role]:
    if column.unit == units.ORDINAL:
        return {Role.RANK, Role.SEQUENCE, Role.CATEGORY}
    low, high, rows = column.numbers[0], column.numbers[-1], len(column.codes)
    is_place = low >= 1 and high <= max(500, 5 * rows) and not column.unit
    is_flag = (low, high, len(column.numbers)) == (0, 1, 2) and rows > 30
    return set(Role) - {Role.NAME, not is_place and Role.RANK, is_flag and Role.MEASURE}


def _is_within_one_year(column: Column) -> bool:
    """Days without a year have a known order only when the longest gap between them spans New Year."""
    days = column.numbers / cells.SECONDS_PER_DAY
    over_new_year = 366 - (days[-1] - days[0])
    return bool(over_new_year >= 45 and over_new_year > np.diff(days).max(initial=0))


def _against_time(names: tuple[str, ...], table: Table) -> str | None:
    parts = [table.column(name) for name in names]
    if parts[1:] and not periods.combined_name(parts):
        return "they are not a year with its quarter, its month, or its month and day"
    return against_role(Role.TIME, parts[0])


def _against_weight(name: str, table: Table) -> str | None:
    column = table.column(name)
    return against_role(Role.MEASURE, column) or ("it has negative figures" if (column.numbers < 0).any() else None)


_AGAINST_TABLE_FIELD: dict[str, Callable[[Any, Table], str | None]] = {
    "time": _against_time,
    "weight": _against_weight,
    "key": lambda name, table: None if table.column(name).is_key else "it has repeats or gaps",
}


def against_cells(decision: Decision, table: Table) -> str | None:
    """Why the cells rule a decision out."""
    place, field, value, *_ = decision
    if not place and value and field in _AGAINST_TABLE_FIELD:
        return _AGAINST_TABLE_FIELD[field](value, table)
    if place[:1] != ("columns",):
        return None
    column = table.column(place[1])
    if field == "yes" and value and len(column.texts) > 2:
        return f"it has {len(column.texts):,} values"
    return against_role(value, column) if field == "role" else None


def against_shape(decision: Decision, profile: Profile) -> str | None:
    """Why the rows, once their time is known, rule a decision out."""
    place, field, value, *_ = decision
    if field == "entity" and value and (time := profile.time):
        is_panel = tell_apart(profile.table.column(value), time, *profile.splitters)
        return None if is_panel else f"it has several rows for one value of {time.name!r}"
    if (
        place[:1] == ("columns",)
        and value == Aggregation.RUNNING
        and _often_falls(profile.table.column(place[1]), profile)
    ):
        return "it often falls"
    return None


def _often_falls(column: Column, profile: Profile) -> bool:
    clock = profile.clock
    return bool(
        clock and (clock.is_key or profile.entity) and arithmetic.course(column, clock, profile.entity).falls > 0.3
    )


def wholes(profile: Profile) -> Iterator[Decision]:
    """Finds a level that is the total of the others, such as "Persons" beside "Male" and "Female"."""
    amounts = [c for c in profile.table.columns if profile[c].role is Role.MEASURE and c.kind is Kind.NUMBER][:12]
    for groups in profile.table.columns:
        is_grouping = groups.kind is Kind.TEXT and profile[groups].role in (Role.NAME, Role.CATEGORY)
        if not is_grouping or not groups.is_full or groups in profile.splitters or profile[groups].levels:
            continue
        odds: dict[int, float] = {}
        for level, chances in filter(None, (arithmetic.whole_of(groups, column) for column in amounts)):
            if chances >= _EXACT or _is_named_as_total(groups, level):
                odds[level] = odds.get(level, 1) * chances / (1 if level in odds else len(amounts))
        for level, chances in odds.items():
            is_parallel = groups.counts[level] <= np.sort(groups.counts)[-2]  # Or it is only the largest group.
            if is_parallel and chances >= (_NAMED_WHOLE if _is_named_as_total(groups, level) else _SURE_WHOLE):
                yield from decide(Author.DATA, groups.name, levels={groups.texts[level]: "total"})


def _is_named_as_total(groups: Column, level: int) -> bool:
    return vocabulary.matches(vocabulary.load("values")["likely_totals"], groups.texts[level])


def sums(profile: Profile) -> Iterator[Decision]:
    """Takes back the sums that the figures speak against."""
    measures = [column for column in profile.table.columns if profile.roles[column] is Role.MEASURE]
    if not (summed := [column for column in measures if profile[column].aggregation in _SUMMED]):
        return
    groups = [
        column
        for column in profile.table.columns
        if profile[column].role in (Role.NAME, Role.IDENTIFIER, Role.CATEGORY, Role.TIME)
        and 1 < len(column.texts) <= column.counts.sum() - _LEAST_REPEATS
    ]
    holds_wholes = any(_holds_wholes(column, profile) for column in profile.table.columns)
    for column in summed:
        # A figure that is copied onto each row of its group, as a country's area is, would be counted many times.
        is_copied = len(column.texts) > 1 and any(determines(group, column) for group in groups)
        is_percentage = "%" in (column.unit, parse_header(column.name).unit)
        if (holds_wholes or is_copied or is_percentage) and profile[column].aggregation is not Aggregation.RUNNING:
            yield from decide(Author.DATA, column.name, aggregation=Aggregation.RATIO)
        else:
            yield from decide(Author.DATA, column.name, aggregation=_through_time(column, profile))


def _through_time(column: Column, profile: Profile) -> Aggregation | None:
    """A measure that almost never falls may be a running total, and is not added over time."""
    aggregation, clock = profile[column].aggregation, profile.clock
    if aggregation is Aggregation.RUNNING:
        return Aggregation.NONE if _often_falls(column, profile) else None
    if not clock or not (clock.is_key or profile.entity or 10 <= len(clock.texts) <= len(clock.codes) / 2):
        return None
    steps, falls, rises = arithmetic.course(column, clock, profile.entity)
    if aggregation is Aggregation.STOCK or steps < _LEAST_STEPS or falls > 0.03 or rises < 0.3:
        return None
    starts_near_zero = column.numbers[0] < 0.2 * column.numbers[-1] and len(clock.texts) > _LEAST_RUNNING_STEPS
    return Aggregation.RUNNING if starts_near_zero else Aggregation.STOCK


def _holds_wholes(column: Column, profile: Profile) -> bool:
    """Whether some rows are for wholes and others for their parts, so that a sum would count things twice."""
    words = vocabulary.load("values")
    if any(re.fullmatch(words["regions"], text) for text in profile[column].levels):  # Others may have been missed.
        return True
    return bool(_regions(column, profile)) or any(re.fullmatch(words["wholes"], t) for t in _names(column, profile))


def _names(column: Column, profile: Profile) -> Sequence[str]:
    is_label = profile[column].role in (Role.NAME, Role.CATEGORY) and column.kind is Kind.TEXT
    return column.texts if is_label and 1 < len(column.texts) < 1000 else ()


def _regions(column: Column, profile: Profile) -> list[str]:
    """Those that stand among many more countries."""
    found = [text for text in _names(column, profile) if re.fullmatch(vocabulary.load("values")["regions"], text)]
    return found if 4 * len(found) < len(column.texts) else []


def regions(profile: Profile) -> Iterator[Decision]:
    """Sets aside the regions among countries. Some may be missed, so the rest are not counted as countries."""
    if (name := profile.name) and len(found := _regions(name, profile)) >= _LEAST_REGIONS:
        found += [text for at, text in enumerate(name.texts) if _is_named_as_total(name, at) and text not in found]
        levels = {**profile[name].levels, **dict.fromkeys(found[:_MAX_REGIONS], "total")}
        yield from decide(Author.DATA, name.name, levels=levels, noun="entity")
        yield from decide(Author.DATA, noun="entity" if name.is_key else None)


def permitted(meaning: Meaning, table: Table) -> Iterator[Decision]:
    """A model's decisions, without those that the cells rule out."""
    for decision in meaning.decisions.values():
        column = table.column(decision.place[1]) if decision.field == "role" else None
        if column and decision.value not in likely_roles(column, is_first=column is table.columns[0]):
            continue
        if not against_cells(decision, table):
            yield decision
