"""`Meaning`: what a table's rows and columns mean, and who decided each field. docs/meaning.md explains the fields."""

import collections
import dataclasses
import enum
import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

Better = Literal["high", "low", ""]
Place = tuple[str, ...]  # () for the table, ("columns", name) for a column, ("metrics", value) for a metric's rows.


class Role(enum.StrEnum):
    """What a column is for. Roles limit what is said, never what a path computes."""

    NAME = "name"  # says who or what a row is about
    IDENTIFIER = "identifier"  # a code or number that is only a label
    CATEGORY = "category"
    TIME = "time"
    SEQUENCE = "sequence"  # week 3, round 2
    RANK = "rank"  # 1 is best
    MEASURE = "measure"
    UNUSED = "unused"  # prose, links, and cells that hold several things


TIMELINES = (Role.TIME, Role.SEQUENCE)
ORDERED = (Role.MEASURE, *TIMELINES, Role.RANK)


class Aggregation(enum.StrEnum):
    """How a measure's figures may be combined."""

    FLOW = "flow"  # added over any rows, as revenue is
    STOCK = "stock"  # added at one time only, as headcounts are
    RUNNING = "running"  # a total so far: neither added nor averaged
    RATIO = "ratio"  # averaged and never added, as prices are
    NONE = "none"  # only ranked
    MIXED = "mixed"  # compared only within one metric or one unit


class Form(enum.StrEnum):
    """How a column's phrase stands in a sentence."""

    COUNT = "count"  # "the most goals"
    MASS = "mass"  # "revenue of 5"
    NOUN = "noun"  # "a price of 5"
    NAME = "name"  # It may not say what is measured: "the Labour figure".
    QUOTED = "quoted"  # It is no noun: "the “is late” figure".


class RowKind(enum.StrEnum):
    THING = "thing"
    AGENT = "agent"  # It does things, as a team scores goals.
    PERSON = "person"
    EVENT = "event"  # It has no name, and is known by when it was or who took part.
    WORK = "work"  # Its name stands in quotes.
    PERIOD = "period"


class Author(enum.StrEnum):
    """Who decided a field, from the strongest."""

    OPTION = "option"
    FILE = "meaning file"
    DICTIONARY = "data dictionary"
    DATA = "data"
    LANGUAGE_MODEL = "language model"
    VOCABULARY = "vocabulary"
    MODEL = "model"


_WEAKNESS = {author: at for at, author in enumerate(Author)}
USERS = (Author.OPTION, Author.FILE, Author.DICTIONARY)  # What these say stands, unless the data rules it out.


class Decision(NamedTuple):
    place: Place
    field: str
    value: Any
    by: Author
    confidence: float = 1.0
    doubt: str = ""  # A bolder value that was nearly chosen.


def decide(by: Author, column: str | None = None, /, **fields: Any) -> Iterator[Decision]:
    """Sure decisions about a column, or else about the table. A field that is None is left open."""
    place = () if column is None else ("columns", column)
    return (Decision(place, field, value, by) for field, value in fields.items() if value is not None)


@dataclasses.dataclass(frozen=True)
class ColumnMeaning:
    role: Role = Role.UNUSED
    aggregation: Aggregation = Aggregation.NONE
    phrase: str = ""  # "fatal accidents"
    form: Form = Form.NAME
    unit: str = ""
    scale: Literal["", "thousand", "million", "billion", "trillion"] = ""
    better: Better = ""
    importance: float = 1.0  # Beside the other measures.
    missing: tuple[str, ...] = ()  # Cells that mean a gap.
    yes: str = ""  # In a column of yes and no, the value that means yes.
    values: Mapping[str, str] = dataclasses.field(default_factory=dict)  # What a row with each did: "1" is "left".
    levels: Mapping[str, Literal["total", "plan", "forecast"]] = dataclasses.field(default_factory=dict)
    calendar: Literal["", "date", "year", "season", "quarter", "month", "week", "day"] = ""  # What its values are.
    period: str = ""  # The time that all its figures are for: "2022".
    member_of: str = ""  # "country", when each of several columns is one.
    noun: str = ""  # What one of its values names: "customer", for "customer ID".
    summary: Literal["", "total", "average", "median"] = ""  # What each of its figures already is.
    family: str = ""  # Measures of one family are views of one thing.
    is_relative: bool = False  # Whether a change in it is never told in percent, as for a rate or a temperature.
    verb: str = ""  # "won" for medals, "ranked" for a rank.
    degree: Literal["highest", "longest", "largest", "greatest", "oldest"] = "highest"
    frame: str = ""  # What a row with a value did: "was against {}", "was founded {}".
    clause: str = ""  # The same with the value as its subject: "{} won".
    parts: Literal["", "places", "names", "outcome", "remark"] = ""  # What a cell of several things holds.


@dataclasses.dataclass(frozen=True)
class Meaning:
    """Columns go by name, so one meaning serves next month's file too. A source gives a partial one."""

    noun: str = "entry"  # What one row is.
    plural: str = ""
    row_kind: RowKind = RowKind.THING
    key: str = ""  # The column that best tells the rows apart.
    name: str = ""  # The column that says who or what a row is about, even with repeats.
    time: tuple[str, ...] = ()  # When each row was so: one column, or a year with its quarter, month and day.
    entity: str = ""  # In a panel, what has one row at each time.
    main: str = ""  # The outcome, or else the main measure.
    treatment: str = ""
    weight: str = ""  # How many cases each row stands for.
    metric: str = ""  # The column whose values are unlike metrics.
    unit_column: str = ""  # The column of each row's currency or unit.
    columns: Mapping[str, ColumnMeaning] = dataclasses.field(default_factory=dict)
    metrics: Mapping[str, ColumnMeaning] = dataclasses.field(default_factory=dict)  # By value of `metric`.
    decisions: Mapping[tuple[Place, str], Decision] = dataclasses.field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, *sources: "Meaning | Iterable[Decision]") -> "Meaning":
        """Each field as the first source that decides it has it."""
        decisions: dict[tuple[Place, str], Decision] = {}
        for source in sources:
            for decision in source.decisions.values() if isinstance(source, Meaning) else source:
                decisions.setdefault(decision[:2], decision)
        fields: dict[Place, dict[str, Any]] = collections.defaultdict(dict)
        for place, field, value, *_ in decisions.values():
            fields[place][field] = value
        columns, metrics = (
            {place[1]: ColumnMeaning(**own) for place, own in fields.items() if place[:1] == (group,)}
            for group in ("columns", "metrics")
        )
        return cls(**fields[()], columns=columns, metrics=metrics, decisions=decisions)

    def revised(self, *sources: Iterable[Decision]) -> "Meaning":
        """With each further decision in place of an earlier one, unless that one's author is the stronger."""
        decisions = dict(self.decisions)
        for decision in itertools.chain(*sources):
            if _WEAKNESS[decision.by] <= _WEAKNESS[decisions.get(decision[:2], decision).by]:
                decisions[decision[:2]] = decision
        return Meaning.of(decisions.values())

    def __getitem__(self, column: str) -> ColumnMeaning:
        return self.columns.get(column, _UNKNOWN)

    def decision(self, field: str, column: str | None = None) -> Decision | None:
        return self.decisions.get((() if column is None else ("columns", column), field))

    def author(self, field: str, column: str | None = None) -> Author | None:
        return decision.by if (decision := self.decision(field, column)) else None

    def is_stated(self, field: str, column: str | None = None) -> bool:
        """Whether the user decided the field."""
        return self.author(field, column) in USERS


_UNKNOWN = ColumnMeaning()
ENTRY = Meaning().noun  # The noun for a row when nothing gives a better one.
COLUMN_NAMERS = ("key", "name", "time", "entity", "main", "treatment", "weight", "metric", "unit_column")
