"""The meaning file: a `Meaning` as TOML that an analyst can edit, or as the same layout in plain data."""

import contextlib
import enum
import json
import reprlib
import sys
import typing
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from murmur_jax.data.table import Table
from murmur_jax.errors import PathError, ReadError, did_you_mean
from murmur_jax.meaning.value import (
    COLUMN_NAMERS,
    USERS,
    Aggregation,
    Author,
    ColumnMeaning,
    Decision,
    Form,
    Meaning,
    Place,
    Role,
    decide,
)

VERSION = 1
ROLES = (*map(str, Role), "additive", "outcome", "treatment")  # All that a user may give as a role.
_GROUPS = ("columns", "metrics")
_AUTHORS = "decided_by"
_TABLE_TYPES = {
    field: kind for field, kind in typing.get_type_hints(Meaning).items() if field not in (*_GROUPS, "decisions")
}
_COLUMN_TYPES = typing.get_type_hints(ColumnMeaning)
_BLANK = Meaning()
_MOST_USEFUL = ("role", "aggregation", "phrase", "form", "unit", "scale", "better")
_CELL_FIELDS = ("missing", "yes", "period")  # They hold a cell's text, so a number or `true` may go without quotes.
_FRAME_FIELDS = ("frame", "clause")
_OPENING = f"""\
# What this table means. Correct it, and give it to --meaning with this file or next month's.
# Delete a line to have it decided afresh. When you change a phrase, delete its form.
# role: {", ".join(ROLES)}
# aggregation: flow (may be added), stock (added at one time only), running (a total so far),
#   ratio (averaged, never added), none (only ranked), mixed (compared only within one metric or unit)
version = {VERSION}"""


def to_toml(meaning: Meaning, table: Table) -> str:
    """The meaning file for a table, with a comment on each line that says who decided it."""
    sections = _sections(meaning)
    places: list[Place] = [(), *(("columns", column.name) for column in table.columns)]
    lines = [_OPENING]
    for place in (*places, *(("metrics", value) for value in meaning.metrics)):
        decided = sections.get(place, {})
        lines += ["", f"[{_heading(place)}]"]
        lines += [_line(each, decided) for each in decided.values() if _matters(each, decided)]
    return "\n".join(lines) + "\n"


def to_dict(meaning: Meaning) -> dict[str, Any]:
    """Every decided field in the file's layout, as data that JSON can hold, and who decided each."""
    sections = _sections(meaning)

    def layout(show: Callable[[Decision], Any]) -> dict[str, Any]:
        shown = {place: {field: show(each) for field, each in own.items()} for place, own in sections.items()}
        groups = {group: {at[1]: own for at, own in shown.items() if at[:1] == (group,)} for group in _GROUPS}
        return {"table": shown[()], **{group: members for group, members in groups.items() if members}}

    return {"version": VERSION, **layout(lambda each: _plain(each.value)), _AUTHORS: layout(credit)}


def from_dict(document: Mapping[str, Any], table: Table, by: Author = Author.FILE) -> Meaning:
    """The partial meaning that a document in the file's layout states. Its errors name the key, but no file."""
    version = document.get("version", VERSION)
    if type(version) is not int or version != VERSION:
        fix = "upgrade murmur-jax" if type(version) is int and version > VERSION else f"write version = {VERSION}"
        raise ReadError(f"version: this release reads version {VERSION}, not {reprlib.repr(version)}; {fix}")
    for key in document:
        _check_key(key, ("version", "table", *_GROUPS, _AUTHORS))
    decisions = [*_read_section((), document.get("table", {}), table, by)]
    for group in _GROUPS:
        with naming(group):
            members = _mapping(document.get(group, {}))
            names = [column_named(name, table) if group == "columns" else name for name in members]
        for name, section in zip(names, members.values(), strict=True):
            decisions += _read_section((group, name), section, table, by)
    _check_agreement(decisions)
    aggregated = (each.place for each in decisions if each.field == "aggregation")
    return Meaning.of(decisions, (Decision(place, "role", Role.MEASURE, by) for place in aggregated))


def decide_role(by: Author, column: str, role: Any) -> list[Decision]:
    """What a user means by giving a column one of `ROLES`. The last three are short for other fields."""
    role = _choice("additive" if role == "additive measure" else role, ROLES)
    if role == "outcome":
        return [*decide(by, main=column)]
    if role == "treatment":
        return [*decide(by, column, role=Role.CATEGORY), *decide(by, treatment=column)]
    if role == "additive":
        return [*decide(by, column, role=Role.MEASURE, aggregation=Aggregation.FLOW)]
    return [*decide(by, column, role=Role(role))]


def column_named(name: str, table: Table) -> str:
    """The table's own spelling of a column's name."""
    try:
        return table.column(name).name
    except PathError as error:
        raise ReadError(f"the table has {error}") from None


@contextlib.contextmanager
def naming(where: str) -> Iterator[None]:
    """Says where an error arose."""
    try:
        yield
    except ReadError as error:
        raise ReadError(f"{where}: {error}") from None


def _sections(meaning: Meaning) -> dict[Place, dict[str, Decision]]:
    """The decided fields of each place, most useful first. One that was set by hand counts as the user's."""
    holders: dict[Place, Any] = {(): meaning}
    holders |= {(group, name): own for group in _GROUPS for name, own in getattr(meaning, group).items()}
    sections: dict[Place, dict[str, Decision]] = {place: {} for place in holders}
    for place, holder in holders.items():
        for field in dict.fromkeys([*_MOST_USEFUL, *_COLUMN_TYPES] if place else _TABLE_TYPES):
            value, decision = getattr(holder, field), meaning.decisions.get((place, field))
            if value != (decision.value if decision else _default(place, field)):
                decision = Decision(place, field, value, Author.FILE)
            if decision:
                sections[place][field] = decision
    return sections


def _default(place: Place, field: str) -> Any:
    return getattr(_BLANK[""] if place else _BLANK, field)


def _matters(decision: Decision, section: Mapping[str, Decision]) -> bool:
    """A guess that nothing is special, such as an empty unit, would only lengthen the file."""
    place, field, value, by, _, doubt = decision
    if field == "aggregation" and "role" in section and section["role"].value == Role.MEASURE:
        return True
    is_basic = field in (("role", "form") if place else ("noun",))
    return is_basic or by in USERS or bool(doubt) or value != _default(place, field)


def _line(decision: Decision, section: Mapping[str, Decision]) -> str:
    # These forms stand in for a phrase that nobody found. Left in force, they would spoil the one an analyst gives.
    is_stand_in = "form" in section and section["form"].value in (Form.NAME, Form.QUOTED)
    is_off = is_stand_in and decision.field in ("phrase", "form") and decision.by not in USERS
    return f"{'# ' * is_off}{decision.field} = {_toml(_plain(decision.value))}  # {_escaped(credit(decision))}"


def credit(decision: Decision) -> str:
    sureness = f", {decision.confidence:.0%}" if decision.confidence < 1 else ""
    return f"{decision.by}{sureness}" + (f"; perhaps {decision.doubt}" if decision.doubt else "")


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [*map(_plain, value)]
    if isinstance(value, enum.Enum):
        return value.value
    return value.item() if hasattr(value, "item") else value  # NumPy's scalars


def _toml(value: Any) -> str:
    """TOML writes texts, numbers and lists as JSON does."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(str(key))} = {_toml(each)}" for key, each in value.items()) + "}"
    return _escaped(json.dumps(value, ensure_ascii=False))


def _escaped(text: str) -> str:
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08X}" for letter in text)


def _heading(place: Place) -> str:
    return f"{place[0]}.{_toml(place[1])}" if place else "table"


def _read_section(place: Place, section: Any, table: Table, by: Author) -> Iterator[Decision]:
    types = _COLUMN_TYPES if place else _TABLE_TYPES
    with naming(_heading(place)):
        for field in (section := _mapping(section)):
            _check_key(field, types)
    for field, given in section.items():
        with naming(f"{_heading(place)}.{field}"):
            if field == "role":
                yield from _read_role(place, given, by)
            else:
                value = _typed(given, types[field], field)
                yield Decision(place, field, _resolved(value, table) if _names_columns(place, field) else value, by)


def _read_role(place: Place, given: Any, by: Author) -> list[Decision]:
    decisions = decide_role(by, place[1], given)
    if place[0] == "metrics" and not all(each.place for each in decisions):
        raise ReadError(f"only a column can be the {given}; give a metric the role measure")
    return [each._replace(place=place) if each.place else each for each in decisions]


def _names_columns(place: Place, field: str) -> bool:
    return not place and field in COLUMN_NAMERS


def _resolved(names: str | tuple[str, ...], table: Table) -> str | tuple[str, ...]:
    """An empty name says that the table has no such column."""
    if isinstance(names, str):
        return names and column_named(names, table)
    return tuple(column_named(name, table) for name in names if name)


def _typed(given: Any, kind: Any, field: str) -> Any:
    """What was given, as the type that the field is declared with."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is tuple:
        items = given if isinstance(given, list | tuple) else [given]
        return tuple(_typed(each, arguments[0], field) for each in items)
    if origin is Mapping:
        return {key: _typed(each, arguments[1], field) for key, each in _mapping(given).items()}
    if origin is typing.Literal:
        return _choice(given, arguments)
    if issubclass(kind, enum.Enum):
        return kind(_choice(given, [member.value for member in kind]))
    if kind is str:
        return _text(given, field)
    if kind is bool:
        return _expect(given, isinstance(given, bool), "true or false")
    is_number = isinstance(given, kind | int) and not isinstance(given, bool) and 0 <= given <= sys.float_info.max
    return kind(_expect(given, is_number, "a number from 0 up"))


def _text(given: Any, field: str) -> str:
    if field in _CELL_FIELDS and isinstance(given, int | float):
        return str(given).lower()
    _expect(given, isinstance(given, str), "text in quotes")
    is_whole = field not in _FRAME_FIELDS or not given or given.count("{}") == 1
    return _expect(given, is_whole, 'text that holds {} once, where the value goes, as in "was against {}"')


def _choice(given: Any, choices: Collection[str]) -> str:
    chosen = given.strip().lower() if isinstance(given, str) else None
    _expect(given, chosen in choices, "one of " + ", ".join(choice or '""' for choice in choices))
    return str(chosen)


def _mapping(given: Any) -> dict[str, Any]:
    _expect(given, isinstance(given, Mapping), "a section of keys and values")
    return {str(key): each for key, each in given.items()}


def _expect(given: Any, is_right: bool, wanted: str) -> Any:
    if not is_right:
        raise ReadError(f"must be {wanted}, not {reprlib.repr(given)}")
    return given


def _check_key(key: Any, known: Collection[str]) -> None:
    if key not in known:
        homes = {"[table]": _TABLE_TYPES, '[columns."Name"]': _COLUMN_TYPES}
        home = " or ".join(home for home, fields in homes.items() if key in fields)
        fix = f"; it belongs under {home}" if home else did_you_mean(str(key), known)
        raise ReadError(f"unknown key {key!r}{fix}")


def _check_agreement(decisions: Iterable[Decision]) -> None:
    """A short role, or a column spelled in two ways, can state one field twice."""
    stated: dict[tuple[Place, str], Any] = {}
    for place, field, value, *_ in decisions:
        if (first := stated.setdefault((place, field), value)) != value:
            both = f"{_toml(_plain(first))} and {_toml(_plain(value))}"
            raise ReadError(f"{_heading(place)}.{field}: it is given as both {both}; keep one")
