"""The shipped model as a source: from its probabilities to decisions, which are cautious where it is unsure."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.data.table import Table
from murmur_jax.meaning import arithmetic, nouns, vetoes, vocabulary
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import ENTRY, Aggregation, Author, Decision, Form, Meaning, Role, RowKind, decide
from murmur_jax.meaning.view import columns_request
from murmur_jax.scoring.requests import ENDS, FORMS, MARKS, USES, VIEW_COLUMNS, ColumnBeliefs, ColumnsRequest

ROLE_OF_USE = {
    **dict.fromkeys(USES, Role.MEASURE),
    "name": Role.NAME,
    "id": Role.IDENTIFIER,
    "cat": Role.CATEGORY,
    "flag": Role.CATEGORY,
    "time": Role.TIME,
    "seq": Role.SEQUENCE,
    "rank": Role.RANK,
    "unused": Role.UNUSED,
}
# The probabilities that a decision needs, chosen on the validation tables.
_SURE_SUM = 0.93
_SURE_MEASURE = 0.6
_SURE_END = 0.75
_SURE_NOUN = 0.3


def requests(table: Table) -> tuple[ColumnsRequest, ...]:
    """One for a narrow table, whose view the search shares; else one for each of several even runs of columns."""
    size = math.ceil(len(table.columns) / math.ceil(len(table.columns) / VIEW_COLUMNS))
    return tuple(columns_request(table, table.columns[at : at + size]) for at in range(0, len(table.columns), size))


class Beliefs:
    """The answers to `requests`, by column."""

    def __init__(self, table: Table, answers: Sequence[ColumnBeliefs]) -> None:
        self.nouns = answers[0].nouns
        self.uses, self.forms, self.ends, self._marks = (
            {
                column.name: dict(zip(names, row, strict=True))
                for column, row in zip(table.columns, np.concatenate([a[at] for a in answers]).tolist(), strict=True)
            }
            for at, names in enumerate((USES, FORMS, ENDS, MARKS))
        )

    def mark(self, mark: str, column: Column) -> float:
        return self._marks[column.name][mark]

    def choose(self, field: str, columns: Iterable[Column], least: float) -> Iterator[Decision]:
        """Gives a field of the table to the likeliest of the columns, if that is likely enough."""
        best = max(columns, key=lambda column: self.mark(field, column), default=None)
        if best and self.mark(field, best) >= least:
            yield Decision((), field, best.name, Author.MODEL, self.mark(field, best))


def of_columns(table: Table, known: Meaning, beliefs: Beliefs) -> Iterator[Decision]:
    for column in table.columns:
        place, roles = ("columns", column.name), _open_roles(column, table, known)
        uses = {use: chance + 1e-6 for use, chance in beliefs.uses[column.name].items() if ROLE_OF_USE[use] in roles}
        whole = sum(uses.values())
        uses = {use: chance / whole for use, chance in uses.items()}
        chances = {role: sum(uses[use] for use in uses if ROLE_OF_USE[use] is role) for role in Role}
        role = max(chances, key=chances.__getitem__)
        if not known.decision("role", column.name):
            yield Decision(place, "role", role, Author.MODEL if len(roles) > 1 else Author.DATA, chances[role])
        if role is Role.MEASURE:
            yield _aggregation(place, uses, chances[role])
            end, chance = max(beliefs.ends[column.name].items(), key=lambda item: item[1])
            if end and chance >= _SURE_END:
                yield Decision(place, "better", end, Author.MODEL, chance)
        if role is Role.CATEGORY and (yes := _yes(column)) and (column.kind is Kind.TEXT or uses["flag"] > 0.7):
            yield Decision(place, "yes", yes, Author.MODEL, max(uses["flag"], column.kind is Kind.TEXT))
        forms = beliefs.forms[column.name]
        form = "unclear" if forms["unclear"] > 0.5 else max(FORMS[:-1], key=forms.__getitem__)
        yield Decision(place, "form", Form.NAME if form == "unclear" else Form(form), Author.MODEL, forms[form])


def _open_roles(column: Column, table: Table, known: Meaning) -> set[Role]:
    if known.decision("role", column.name):
        return {known[column.name].role}
    likely = vetoes.likely_roles(column, is_first=column is table.columns[0])
    implied = {
        **dict.fromkeys(known.time, {Role.TIME, Role.SEQUENCE}),  # noqa: RUF024
        **dict.fromkeys((known.name, known.entity), {Role.NAME, Role.IDENTIFIER}),  # noqa: RUF024
        **dict.fromkeys((known.treatment, known.metric, known.unit_column), {Role.CATEGORY}),  # noqa: RUF024
        known.main: {Role.MEASURE, Role.CATEGORY, Role.RANK},
        known.weight: {Role.MEASURE},
    }.get(column.name, likely)
    return likely & implied or {role for role in implied if not vetoes.against_role(role, column)}


def _aggregation(place: tuple[str, ...], uses: dict[str, float], is_measure: float) -> Decision:
    flow, adds_up = uses["flow"], uses["flow"] + uses["stock"]
    likeliest = max(("flow", "stock", "running", "ratio", "mixed"), key=uses.__getitem__)
    if flow >= _SURE_SUM:
        found, chance = "flow", flow
    elif adds_up >= _SURE_SUM:
        found, chance = "stock", adds_up
    elif is_measure < _SURE_MEASURE:
        found, chance = "none", is_measure
    else:
        found = likeliest if likeliest in ("running", "mixed") else "ratio"
        chance = uses[found]
    return Decision(place, "aggregation", Aggregation(found), Author.MODEL, chance, likeliest * (likeliest != found))


def _yes(column: Column) -> str:
    values = {column.literal(level).lower(): column.literal(level) for level in range(min(3, len(column.texts)))}
    pairs = vocabulary.load("values")["yes_and_no"]
    return next((values[yes] for yes, no in pairs if values.keys() == {yes, no}), "")


def of_main(profile: Profile, beliefs: Beliefs) -> Iterator[Decision]:
    columns = [c for c in profile.table.columns if profile[c].role in (Role.MEASURE, Role.CATEGORY, Role.RANK)]
    columns = [column for column in columns if column not in profile.splitters and len(column.texts) > 1]
    yield from beliefs.choose("main", columns, 0.0)
    for column in columns:
        if profile[column].role is Role.MEASURE:
            importance = round(0.5 + 1.5 * beliefs.mark("main", column), 1)
            yield from decide(Author.MODEL, column.name, importance=importance)


def of_rows(profile: Profile, beliefs: Beliefs) -> Iterator[Decision]:
    """Gives a noun to the rows; or in a panel, to the things that they follow."""
    table, entity = profile.table, profile.entity
    chances = {noun or ENTRY: chance for noun, chance in beliefs.nouns.items()}
    for column in table.columns:
        if noun := nouns.noun_of(column.name):
            chances[noun] = max(chances.get(noun, 0), beliefs.mark("noun", column))
            if column is not entity and profile.roles[column] is not Role.MEASURE and _repeats(column):
                chances[noun] = -1  # Rows that share a customer are not customers.
    if listed := nouns.listed_in(table.title or ""):
        chances[listed] = 1.0
    is_dated = profile.time is not None and profile.time.is_key
    possible = [noun for noun in chances if is_dated or nouns.kind_of(noun) is not RowKind.PERIOD]
    noun = max(possible, key=chances.__getitem__)
    noun, chance = noun if chances[noun] >= _SURE_NOUN else ENTRY, chances[noun]
    if entity:
        yield from decide(Author.DATA, entity=entity.name)
        if noun != ENTRY and not nouns.noun_of(entity.name) and entity is profile.name:
            yield Decision(("columns", entity.name), "noun", noun, Author.MODEL, chance)
    elif profile.time and is_dated and (nouns.kind_of(noun) is RowKind.PERIOD or (noun == ENTRY and not profile.name)):
        period = arithmetic.spacing(profile.time) or profile[profile.time].calendar
        is_moment = profile.time.period == "time"
        yield from decide(Author.DATA, noun=ENTRY if is_moment else period or profile[profile.time].noun or ENTRY)
        yield from decide(Author.DATA, row_kind=RowKind.THING if is_moment else RowKind.PERIOD)
    else:
        yield Decision((), "noun", noun, Author.MODEL, chance)


def _repeats(column: Column) -> bool:
    return len(column.texts) < column.counts.sum()
