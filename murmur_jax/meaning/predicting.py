"""The shipped model as a source: from its probabilities to decisions, which are cautious where it is unsure."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from murmur_jax.data.cells import SECONDS_PER_DAY, Kind
from murmur_jax.data.column import Column
from murmur_jax.data.periods import start_of
from murmur_jax.data.table import Table
from murmur_jax.meaning import arithmetic, nouns, phrasing, vetoes, vocabulary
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
_LABELS = (Role.CATEGORY, Role.IDENTIFIER, Role.SEQUENCE)
# The probabilities that a decision needs, chosen on the validation tables.
_SURE_SUM = 0.9
_UNCLEAR_FOR_SUM = 0.3
_SURE_MEASURE = 0.6
_SURE_END = 0.75
_SURE_NOUN = 0.7  # A lower bar is right a little more often, and wrong twice as often.
_SURE_ENTITY = 0.5
_SURE_OF_OTHER_THAN_PERIOD = 0.9
_MOSTLY_DISTINCT = 0.9  # A few repeated names may be namesakes.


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
        if role is Role.CATEGORY and Role.NAME in roles and column.is_key and beliefs.mark("name", column) > 0.5:
            role = Role.NAME
        if not known.decision("role", column.name):
            yield Decision(place, "role", role, Author.MODEL if len(roles) > 1 else Author.DATA, chances[role])
        forms = beliefs.forms[column.name]
        if role is Role.MEASURE:
            is_clear = forms["unclear"] < _UNCLEAR_FOR_SUM or phrasing.is_known_count(column.name, beliefs.forms)
            yield _aggregation(place, uses, chances[role], is_clear=is_clear)
            end, chance = max(beliefs.ends[column.name].items(), key=lambda item: item[1])
            if end and chance >= _SURE_END:
                yield Decision(place, "better", end, Author.MODEL, chance)
        if role is Role.CATEGORY and (yes := _yes(column)) and (column.kind is Kind.TEXT or uses["flag"] > 0.7):
            yield Decision(place, "yes", yes, Author.MODEL, max(uses["flag"], column.kind is Kind.TEXT))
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


def _aggregation(place: tuple[str, ...], uses: dict[str, float], is_measure: float, *, is_clear: bool) -> Decision:
    """Nothing is summed unless its header says what it is."""
    flow, adds_up = uses["flow"], uses["flow"] + uses["stock"]
    likeliest = max(("flow", "stock", "running", "ratio", "mixed"), key=uses.__getitem__)
    if is_clear and flow >= _SURE_SUM:
        found, chance = "flow", flow
    elif is_clear and adds_up >= _SURE_SUM:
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
    for main in beliefs.choose("main", columns, 0.0):
        own = profile.meaning[main.value]  # Of a measure's periods, the latest is the main one.
        periods = [c for c in columns if own.period and profile[c].period and profile[c].phrase == own.phrase]
        yield main._replace(value=max(periods, key=lambda c: start_of(profile[c].period)).name) if periods else main
    for column in columns:
        if profile[column].role is Role.MEASURE:
            importance = round(0.5 + 1.5 * beliefs.mark("main", column), 1)
            yield from decide(Author.MODEL, column.name, importance=importance)


def of_rows(profile: Profile, beliefs: Beliefs) -> Iterator[Decision]:
    """Gives a noun to the rows; or in a panel, to the things that they follow."""
    entity, time, chances = profile.entity, profile.time, _noun_chances(profile, beliefs)
    is_period = {noun: nouns.kind_of(noun) is RowKind.PERIOD for noun in chances}
    noun = max((noun for noun in chances if not is_period[noun]), key=chances.__getitem__)
    noun, chance = noun if chances[noun] >= _SURE_NOUN else ENTRY, chances[noun]
    is_unnamed = not (profile.name or profile.meaning.key) and (noun == ENTRY or chance < _SURE_OF_OTHER_THAN_PERIOD)
    is_timeline = is_unnamed or max(chances[each] * is_period[each] for each in chances) > chance
    if followed := entity or _followed(profile, beliefs, noun):
        yield from decide(Author.DATA, entity=entity and entity.name)
        if noun != ENTRY and followed is profile.name and chances.get(nouns.noun_of(followed.name), 0) < _SURE_NOUN:
            yield Decision(("columns", followed.name), "noun", noun, Author.MODEL, chance)
    elif time and time.is_key and is_timeline and (period := _period(profile, time)):
        yield from decide(Author.DATA, noun=period, row_kind=RowKind.PERIOD)
    else:
        yield Decision((), "noun", noun, Author.MODEL, chance)


def _followed(profile: Profile, beliefs: Beliefs, noun: str) -> Column | None:
    """The column, if any, whose repeated values the noun is for. Rows that share a country are not countries."""
    if (profile.name and profile.name.is_key) or nouns.kind_of(noun) in (RowKind.EVENT, RowKind.PERIOD):
        return None
    for column in profile.table.columns:
        is_label = profile.roles[column] in _LABELS
        lacks_noun = column is profile.name and profile[column].role is Role.NAME and not nouns.noun_of(column.name)
        is_repeated = len(column.texts) < _MOSTLY_DISTINCT * column.counts.sum()
        if is_label and is_repeated and (lacks_noun or beliefs.mark("entity", column) >= _SURE_ENTITY):
            return column
    return None


def _noun_chances(profile: Profile, beliefs: Beliefs) -> dict[str, float]:
    chances = {ENTRY: 0.0} | {noun or ENTRY: chance for noun, chance in beliefs.nouns.items()}
    for mark, noun_in in (("opening", nouns.opening_noun), ("noun", nouns.noun_of)):
        for column in profile.table.columns:
            if noun := noun_in(column.name):  # Either head's word is enough.
                chances[noun] = 1 - (1 - chances.get(noun, 0)) * (1 - beliefs.mark(mark, column) * 0.9)
    if listed := nouns.listed_in(profile.table.title or ""):
        chances[listed] = 1.0
    labels = (column for column in profile.table.columns if profile.roles[column] in _LABELS)
    # Rows that share a customer are not customers.
    shared = {nouns.noun_of(c.name) for c in labels if c is not profile.entity and len(c.texts) < c.counts.sum()}
    return {noun: chance for noun, chance in chances.items() if noun not in shared}


def _period(profile: Profile, time: Column) -> str:
    """What each of the times is. Dates that mostly follow one another are days, as trading days are."""
    if spacing := arithmetic.spacing(time):
        return spacing
    if time.period == "date" and len(time.numbers) > 1 and np.median(np.diff(time.numbers)) == SECONDS_PER_DAY:
        return "day"
    return "" if time.period == "time" else profile[time].calendar or nouns.noun_of(time.name)
