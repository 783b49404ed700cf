"""A table's shape: its time, what names and weighs its rows, and which columns or values are not alike."""

import collections
import itertools
import re
from collections.abc import Iterator, Sequence

from murmur_jax.data import cells, periods
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.data.table import Table
from murmur_jax.meaning import arithmetic, vocabulary
from murmur_jax.meaning.headers import parse_header
from murmur_jax.meaning.predicting import Beliefs
from murmur_jax.meaning.value import TIMELINES, Aggregation, Author, Decision, Form, Meaning, Role, decide

_CALENDAR = ("date", "year", "season", "quarter", "month", "week", "day")
_YEAR = r"(?:19|20)\d\d"
_PERIOD = (
    rf"(?:Q[1-4]|{'|'.join(cells.MONTHS)})(?:[- ]{_YEAR})?|{_YEAR} ?Q[1-4]|FY ?(?:20)?\d\d|{_YEAR}(?:[–-]\d{{2,4}})?"
)
_DATED_LABEL = re.compile(rf"(?:(?P<before>.+?) (?:in )?)??(?P<period>{_PERIOD})(?: (?P<after>[a-z ]+))?")
_SHORT_SPAN = re.compile(r"(.+) for (\d\d)–(\d\d)")
_LEAST_MEMBERS = 3


def _with_roles(table: Table, meaning: Meaning, *roles: Role) -> list[Column]:
    return [column for column in table.columns if meaning[column.name].role in roles]


def of_time(table: Table, meaning: Meaning, beliefs: Beliefs) -> Iterator[Decision]:
    calendars = {c: _calendar(c, meaning[c.name].role) for c in _with_roles(table, meaning, *TIMELINES, Role.CATEGORY)}
    for column, calendar in calendars.items():
        yield from decide(Author.DATA, column.name, calendar=calendar or None)

    def chance(column: Column) -> float:
        # Someone who corrects a column to a time wants to hear of it.
        uses = beliefs.uses[column.name]
        is_corrected = meaning.is_stated("role", column.name) and uses["time"] + uses["seq"] < 0.5
        is_option = meaning.author("role", column.name) is Author.OPTION
        return 1.0 if is_corrected or is_option else beliefs.mark("time", column)

    times = [column for column in _with_roles(table, meaning, *TIMELINES) if chance(column) >= 0.3]
    if not times:
        return
    best = max(times, key=lambda column: chance(column) + 0.3 * (column.kind in cells.DATED) + 0.1 * column.is_full)
    parts: Sequence[Column] = [best]
    for words in (("year", "month", "day"), ("year", "month"), ("year", "quarter")):
        found = [next((c for c in (best, *calendars) if calendars[c] == word), None) for word in words]
        if best in found and all(found) and periods.combined_name([*filter(None, found)]):
            parts = [*filter(None, found)]
            break
    yield Decision((), "time", tuple(column.name for column in parts), Author.MODEL, chance(best))


def _calendar(column: Column, role: Role) -> str:
    """What period each of its values is."""
    if column.period:
        spacing = arithmetic.spacing(column)
        return spacing if spacing in ("week", "month", "quarter", "year") else column.period.replace("time", "date")
    head = parse_header(column.name).head
    if role is Role.TIME and arithmetic.are_years(column):
        return "season" if head == "season" else "year"
    if column.kind is Kind.TEXT and len(column.texts) > 2:
        for part in ("month", "quarter"):
            if periods.part_numbers(part, column) is not None:
                return part
    return head if head in _CALENDAR and (role in TIMELINES or head == parse_header(column.name).key) else ""


def of_rows(table: Table, meaning: Meaning, beliefs: Beliefs) -> Iterator[Decision]:
    """The columns that name, number, weigh and treat the rows."""
    names, codes = (_with_roles(table, meaning, role) for role in (Role.NAME, Role.IDENTIFIER))
    stated = [c for c in names if meaning.author("role", c.name) is Author.OPTION]
    yield from beliefs.choose("name", stated or names or codes, 0.0 if names else 0.4)
    numbers = [*codes, *_with_roles(table, meaning, Role.SEQUENCE)]
    keys = [c for c in numbers if c.is_key and (c.kind is Kind.TEXT or c.decimals == 0) and not (names or meaning.name)]
    yield from decide(Author.DATA, key=max(keys, key=lambda c: beliefs.mark("name", c)).name if keys else None)
    measures = _with_roles(table, meaning, Role.MEASURE)
    weights = [column for column in measures if column.kind is Kind.NUMBER and (column.numbers[:1] >= 0).any()]
    yield from beliefs.choose("weight", weights, 0.6)
    yield from beliefs.choose("treatment", _with_roles(table, meaning, Role.CATEGORY), 0.6)


def of_levels(table: Table, meaning: Meaning, beliefs: Beliefs) -> Iterator[Decision]:
    """The columns whose values are scenarios, currencies or unlike metrics."""
    words = vocabulary.load("values")
    texts = _with_roles(table, meaning, Role.NAME, Role.CATEGORY, Role.IDENTIFIER)
    texts = [column for column in texts if column.kind is Kind.TEXT and 1 < len(column.texts) <= 1000]
    for column in texts:
        kinds = {text: vocabulary.look_up(words["scenarios"], text) for text in column.texts[:8]}
        if column.is_full and all(kinds.values()) and list(kinds.values()).count("actual") == 1:
            yield from decide(
                Author.DATA, column.name, levels={t: kind for t, kind in kinds.items() if kind != "actual"}
            )
    units = [column for column in texts if _holds_units(column)]
    yield from decide(Author.DATA, unit_column=units[0].name if units else None)
    others = [column for column in texts if column not in units]
    is_mixed = any(meaning[column.name].aggregation is Aggregation.MIXED for column in table.columns)
    yield from beliefs.choose("metric", others, 0.2 if is_mixed and not units else 0.5)


def _holds_units(column: Column) -> bool:
    words = vocabulary.load("values")
    currencies = sum(vocabulary.matches(words["currency"], text) for text in column.texts)
    is_headed = vocabulary.matches(words["unit_header"], parse_header(column.name).key)
    return (is_headed or 2 * currencies > len(column.texts)) and not (column.is_key and len(column.texts) > 12)


def of_mixed(table: Table, meaning: Meaning, beliefs: Beliefs) -> Iterator[Decision]:
    """The measures whose figures are in a row's own metric or unit."""
    measures = _with_roles(table, meaning, Role.MEASURE)
    chances = {column: beliefs.uses[column.name]["mixed"] for column in measures}
    in_currencies = meaning.unit_column and any(
        vocabulary.matches(vocabulary.load("values")["currency"], text)
        for text in table.column(meaning.unit_column).texts
    )
    for column in measures:
        own = meaning[column.name]
        if not (meaning.metric or meaning.unit_column):
            if own.aggregation is Aggregation.MIXED:  # Nothing says which rows go together.
                yield Decision(("columns", column.name), "aggregation", Aggregation.NONE, Author.MODEL, chances[column])
            continue
        has_own_unit = column.unit or parse_header(column.name).unit
        may_be_money = in_currencies and not has_own_unit and own.form is not Form.COUNT
        is_likely = chances[column] > 0.15 or chances[column] == max(chances.values())
        if may_be_money or (is_likely and not has_own_unit) or (meaning.metric and own.period):
            yield from decide(Author.DATA, column.name, aggregation=Aggregation.MIXED)


def of_columns(table: Table, meaning: Meaning, beliefs: Beliefs) -> Iterator[Decision]:
    """The measures that are periods, or members of one dimension."""
    measures = _with_roles(table, meaning, Role.MEASURE)
    labels = _with_centuries({column: parse_header(column.name).label for column in measures})
    by_stem: dict[str, dict[Column, str]] = collections.defaultdict(dict)
    for column, label in labels.items():
        if dated := _DATED_LABEL.fullmatch(label):
            by_stem[" ".join(filter(None, dated.group("before", "after")))][column] = dated["period"]
    found: dict[Column, str] = {}
    for stem, own in by_stem.items():
        are_questions = not stem and all(re.fullmatch(r"Q\d", period) for period in own.values())
        is_amount = any(meaning[column.name].aggregation in ("flow", "stock", "mixed") for column in own)
        if len(set(own.values())) > 1 and (is_amount or not are_questions):
            found |= own
            for column, period in own.items():
                yield from decide(Author.DATA, column.name, period=period)
                yield from decide(Author.VOCABULARY, column.name, phrase=stem)
    members = [column for column in measures if column not in found and beliefs.mark("members", column) > 0.5]
    for column in members if len(members) >= _LEAST_MEMBERS else ():
        yield Decision(("columns", column.name), "member_of", "group", Author.MODEL, beliefs.mark("members", column))


def _with_centuries(labels: dict[Column, str]) -> dict[Column, str]:
    """Reads `_85_99` as years. Only spans that run on across 2000 are sure not to be ages."""
    spans = {column: match for column, label in labels.items() if (match := _SHORT_SPAN.fullmatch(label))}

    def year(digits: str) -> int:
        return int(digits) + (1900 if int(digits) >= 50 else 2000)

    years = sorted({(year(span[2]), year(span[3])) for span in spans.values()})
    runs_on = all(before[1] + 1 == after[0] for before, after in itertools.pairwise(years))
    if not (years and runs_on and 1960 <= years[0][0] < 2000 <= years[-1][1] <= 2040):
        return labels
    return labels | {column: f"{span[1]} in {year(span[2])}–{year(span[3])}" for column, span in spans.items()}
