"""What a table's columns mean together: what a row is, and which columns tell the rows apart."""

import dataclasses
import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.meaning.headers import is_participle, is_plural, singular, word_set
from murmur_jax.meaning.roles import MEASURES, PERIODS, STOCKS, TIMELINES, Role, role_of

Roles = dict[Column, Role]

ENTRY = "entry"  # The noun for a row when nothing gives a better one.
FIXTURES = word_set("game match fight final")
PEOPLE = word_set(
    "player driver rider athlete candidate incumbent artist performer actor author member person student employee "
    "customer coach manager shooter swimmer gymnast golfer cyclist contestant senator patient user competitor"
)
AGENTS = PEOPLE | word_set("nation country team club school side province state")
_THINGS = PEOPLE | word_set(
    "name title nation country team club school institution university company airline model system method song "
    "film album episode ship station county province state city town municipality district region tournament "
    "competition race event channel firm product item store branch couple language building run major species "
    "symbol ticker group"
)
_NOT_NOUNS = word_set("the first second third winning losing home away from local other english kanji")
_BARE_NAMES = word_set("name title full official english original common first last")
_RIVAL = r"opponents?|opposing teams?|opposition"
# Rows that are occasions, which no single column names. Each pattern must match some header.
_OCCASIONS = [
    ("fight", ["opponent", "method"]),
    ("episode", [r"(original |first )?(us )?air date"]),
    ("final", [r"opponents? in (the )?final"]),
    ("race", ["circuit|grand prix", r".*(winn|pole).*"]),
    ("final", [_RIVAL, "outcome", "tournament|championship"]),
    ("managerial change", ["outgoing manager"]),
    ("match", [_RIVAL, "surface|tournament"]),
    ("game", [_RIVAL, "date|week|game|result|score"]),
    ("match", ["date", "venue", "result", "competition"]),
    ("game", ["game", "date", "team|score"]),
    ("game", ["visitor|visiting team", "home|home team|host team"]),
    ("game", [".+ team", "attendance", "date", "winner|score"]),
    ("match", ["home|home team|team 1", "away|away team|team 2", "score|.* score|date|aggregate"]),
]
_OCCASION_KEYS = {
    "episode": ["title", "episode title", "episode", "name", "air date", "original air date"],
    "managerial change": [],
    "race": ["race", "race name", "race title", "grand prix", "name", "round", "date"],
}
_FIXTURE_KEYS = ["date", "week", "game", "opponent", "opponents", "home team", "home", "event", "round"]
# What a bare "name" is the name of.
_BEARERS = [
    ("competitor", ["rank", "nation|nationality"]),
    ("player", ["team", "games"]),
    ("player", ["position", "college|nationality|appearances|height|.*goals"]),
    ("player", ["caps|transfer fee"]),
    ("building", ["floors"]),
    ("employee", ["salary"]),
]
_LISTED = re.compile(r"(?:^list of|tallest) (?:[\w-]+ ){0,3}?([a-z]{3,}s)(?: (?:in|of|by|from|at|for|on)\b|$)")
_RANGE = re.compile(r"\d+ ?[-–/&] ?\d+")
_IDENTIFIED = re.compile(r"[a-z]+ (group|band|range|bracket)$|[a-z]*[^s ](?= (id|no|number|code)$)|goal$")
# Beside several metrics, units or currencies, one column holds figures that cannot be compared.
_MIXERS = re.compile(r"metric|(indicator|series)( name)?|measure|parameter|statistic|variable|kpi|units?|currency")
_MIN_PARTS = 6
_WHOLES = re.compile(r"world|total|both( sexes)?|all (ages|countries|regions|sexes|sectors|items|industries)", re.I)
_REGIONS = re.compile(
    r"europe(an union)?.*|asia|africa|(north|south) america|oceania|oecd.*|eu ?-?\d*|.* income.*", re.I
)
_CURRENCY = re.compile(r"currency( code)?|ccy")
_MONEY = word_set("revenue sales total spend income profit balance fee budget pay price cost amount value salary")
_MIXED = word_set("value amount figure price cost salary")


@dataclasses.dataclass(frozen=True)
class Profile:
    roles: Roles
    noun: str  # What one row is: "nation", "game", "year".
    key: Column | None  # The column that best tells the rows apart.
    descriptors: tuple[Column, ...]  # Without a key, what a row is about and when: country and year.
    stocks: tuple[Column, ...] = ()  # Measures that add up at one time, but not over time.

    @property
    def is_timeline(self) -> bool:
        return self.noun in PERIODS

    def has_header(self, pattern: str) -> bool:
        return _matches(self.roles, [pattern])


def profile(columns: Sequence[Column], title: str | None, given: Roles, given_noun: str | None) -> Profile:
    """What the user has said, of roles and of the noun, stands."""
    roles = {column: role_of(column, is_first=column is columns[0]) for column in columns} | given
    if any(role is Role.AMOUNT for role in roles.values()) and any(_holds_wholes(c, roles[c]) for c in columns):
        roles = {column: Role.MEASURE if role is Role.AMOUNT else role for column, role in roles.items()} | given
    alone, roles = roles, {column: _role_in_company(column, roles) for column in columns} | given
    stocks = [column for column in columns if (alone[column], roles[column]) == (Role.AMOUNT, Role.MEASURE)]
    noun, key = _occasion(roles) or _named_or_dated(roles, (title or "").lower()) or _numbered(roles)
    if named := next((column for column in given if given[column] is Role.NAME), None):
        noun, key = _noun_of(named, roles, (title or "").lower()), named
    noun = singular(given_noun) if given_noun else noun
    for column, role in roles.items():
        if column in given:
            continue
        if role in (Role.NAME, Role.CATEGORY):
            roles[column] = Role.NAME if column is key else Role.CATEGORY
        elif noun in FIXTURES and role in MEASURES and _key(column).startswith("opponent"):
            roles[column] = Role.UNUSED  # Their score, not a count of them.
        elif role is Role.SEQUENCE and _key(column) == noun and not column.is_key:
            roles[column] = Role.UNUSED  # An episode's number within one of several seasons.
        elif noun in FIXTURES and role is Role.MEASURE and _key(column) == "points":
            roles[column] = Role.UNUSED  # The standing after each game, not the game's own points.
    return Profile(roles, noun, key, () if key else _descriptors(roles), tuple(stocks))


def _holds_wholes(column: Column, role: Role) -> bool:
    """Whether some rows are for wholes and others for their parts, so that a sum would count things twice."""
    if role is Role.AMOUNT and _MIN_PARTS < len(column.codes) < 1000 and column.numbers[0] >= 0:
        ascending = np.repeat(column.numbers, column.counts[: len(column.numbers)])
        is_a_sum = np.isclose(ascending[_MIN_PARTS:], np.cumsum(ascending)[_MIN_PARTS - 1 : -1], rtol=0.002)
        return bool((is_a_sum & (ascending[_MIN_PARTS:] > 500))[-3:].any())
    if role not in (Role.NAME, Role.CATEGORY) or column.kind is not Kind.TEXT or not 1 < len(column.texts) < 1000:
        return False
    regions = sum(bool(_REGIONS.fullmatch(text)) for text in column.texts)
    return any(map(_WHOLES.fullmatch, column.texts)) or (0 < 4 * regions < len(column.texts) and _is_place(column))


def _is_place(column: Column) -> bool:
    return bool(re.search(r"country|entity|location|area|geo", _key(column)))


def _key(column: Column) -> str:
    return column.header.key


def _is_thing(column: Column) -> bool:
    return singular(column.header.head) in _THINGS


def _matches(roles: Roles, patterns: Sequence[str]) -> bool:
    return all(any(re.fullmatch(pattern, _key(column)) for column in roles) for pattern in patterns)


def _first_key(roles: Roles, headers: Sequence[str]) -> Column | None:
    keys = [column for column, role in roles.items() if column.is_key and role not in (Role.UNUSED, *MEASURES)]
    return next((column for header in headers for column in keys if _key(column) == header), None)


def mixers(column: Column, columns: Iterable[Column]) -> list[Column]:
    """The columns that say which metric, unit or currency each of this one's figures is in."""
    kinds = (
        _MIXERS if _key(column) in _MIXED else _CURRENCY if column.header.head in _MONEY and not column.unit else None
    )
    is_converted = bool(column.header.unit)  # "Revenue (USD)"
    return [
        c
        for c in columns
        if kinds and kinds.fullmatch(_key(c)) and c.kind is Kind.TEXT and c.texts[1:] and not is_converted
    ]


def _role_in_company(column: Column, roles: Roles) -> Role:
    """Corrects a role by what the other columns show."""
    role = roles[column]
    if _key(column) == "pick" and role is Role.SEQUENCE and _matches(roles, ["overall"]):
        return Role.UNUSED  # Counted within its round.
    if role is Role.CATEGORY and column.kind is Kind.NUMBER and _matches(roles, ["total|wins|events|points"]):
        return Role.MEASURE  # Among tallies, 0 and 1 are tallies too.
    if column.kind is Kind.DAY and any(_key(c) in ("year", "season") and len(c.texts) > 1 for c in roles):
        return Role.CATEGORY  # Days of different years have no order.
    if role not in MEASURES:
        return role
    if mixers(column, roles):
        return Role.UNUSED
    if _key(column) == "frequency" and _matches(roles, ["call ?sign"]):
        return Role.IDENTIFIER
    if _key(column) == "start" and _matches(roles, ["finish"]) and column.decimals == 0:
        return Role.RANK
    if _key(column) == "overall" and _matches(roles, ["pick|round"]):
        return Role.SEQUENCE
    if column.name.isupper() and column.decimals == 0 and list(roles.values()).count(Role.IDENTIFIER) >= 4:
        return Role.IDENTIFIER  # In a register of codes, a bare acronym is one more.
    timelines = [other for other in roles if roles[other] in TIMELINES]
    is_stock_over_time = column.header.head in STOCKS and any(_key(t) in PERIODS for t in timelines)
    return Role.MEASURE if is_stock_over_time or any(_runs_along(column, t) for t in timelines) else role


def _runs_along(column: Column, timeline: Column) -> bool:
    """Whether the column never falls over time, as a running total does."""
    if not timeline.is_key:  # Then the mean at each time must never fall.
        is_filled = (column.codes != MISSING) & (timeline.codes != MISSING)
        times = timeline.codes[is_filled]
        if not 10 <= len(timeline.texts) <= len(times) / 2:
            return False
        sizes = np.bincount(times)
        means = np.bincount(times, column.numbers[column.codes[is_filled]])[sizes > 0] / sizes[sizes > 0]
        return bool(np.all(np.diff(means) >= -1e-9 * np.abs(means[1:])) and np.mean(np.diff(means) > 0) > 0.3)
    if len(column.codes) < 5:
        return False
    codes = np.empty_like(column.codes)
    codes[timeline.codes] = column.codes
    return bool(np.all(np.diff(codes[codes != MISSING]) >= 0))


def _occasion(roles: Roles) -> tuple[str, Column | None] | None:
    noun = next((noun for noun, patterns in _OCCASIONS if _matches(roles, patterns)), None)
    if not noun or (noun in FIXTURES and _matches(roles, ["player|name"])):
        return None
    if noun == "match" and _matches(roles, ["competition"]) and not _first_key(roles, _FIXTURE_KEYS):
        return None  # A scorer's goals, some in the same match.
    if any(_key(column) == "opponent" and (column.codes == MISSING).any() for column in roles):
        return ENTRY, _first_key(roles, ["week", "date"])  # Some rows are no games.
    if noun == "episode" and any(_key(c).startswith("no") and any(map(_RANGE.fullmatch, c.texts)) for c in roles):
        return ENTRY, _first_key(roles, _OCCASION_KEYS[noun])  # A row holds two episodes.
    return noun, _first_key(roles, _OCCASION_KEYS.get(noun, _FIXTURE_KEYS))


def _named_or_dated(roles: Roles, title: str) -> tuple[str, Column] | None:
    columns = list(roles)
    names = [column for column in columns if roles[column] is Role.NAME and not _has_counterpart(column, roles)]
    # Far along a table, "original artist" may be unique by chance. A plain "Venue" there names its row.
    first_text = next((column for column in columns if column.kind is Kind.TEXT), None)
    names = [
        column for column in names if column is first_text or re.fullmatch(r"\w+|.*\b(name|title)\b.*", _key(column))
    ]
    things = [column for column in names if _is_thing(column)]
    period = _first_key(roles, ["year", "season", "date", "month", "quarter", "week", "day", "period"])
    if not period and roles[columns[0]] is Role.TIME and columns[0].is_key and columns[0].period and not names:
        period = columns[0]
    if (
        period
        and not set(things) & set(columns[:2])
        and (period is columns[0] or roles[columns[0]] is not Role.CATEGORY)
    ):
        noun = _key(period) if _key(period) in (PERIODS | {"week"}) - {"date", "period"} else period.period
        return ENTRY if period.period == "time" else noun or _key(period), period
    if not names or (first_text and _key(first_text) in ("name", "title") and first_text not in names):
        return None  # Where names repeat, another column is unique only by chance.
    people = [column for column in things if _key(column) in ("incumbent", "player", "driver", "rider")]
    name = (people or [column for column in names if column is columns[0]] or things or names)[0]
    noun = _noun_of(name, roles, title)
    return ENTRY if noun in PEOPLE and _has_pairs(name) else noun, name


def _has_pairs(people: Column) -> bool:
    """Whether some row is for several people, so that rows do not count people."""
    sample = people.texts[:200]
    if is_plural(_key(people)) and any("," in text for text in sample):
        return True
    return any(" / " in text or any(" " in name and text.startswith(f"{name} ") for name in sample) for text in sample)


def _has_counterpart(column: Column, roles: Roles) -> bool:
    """Beside "losing team", a "winning team" is one party to its row, and the row's figures are not its own."""
    header = column.header
    others = (other.header for other in roles if other is not column and other.kind is Kind.TEXT)
    is_name = header.head in ("name", "title")
    return " " in header.key and not is_name and any(other.head == header.head and " " in other.key for other in others)


def _noun_of(name: Column, roles: Roles, title: str) -> str:
    noun = singular(re.sub(r" (name|title)$", "", _key(name)))
    if noun in _BARE_NAMES:
        listed = _LISTED.search(title)
        if listed and is_plural(listed[1]) and listed[1] not in ("records", "submissions", "awards", "statistics"):
            return singular(listed[1])
        return noun if noun == "title" else next((n for n, patterns in _BEARERS if _matches(roles, patterns)), ENTRY)
    words = re.fullmatch(r"(?:([a-z]{3,}) )?([a-z]{3,})", noun)
    if not words or _NOT_NOUNS & set(words.groups()) or is_participle(words[2]):
        return ENTRY
    return noun if not words[1] or words[2] in _THINGS else ENTRY


def _numbered(roles: Roles) -> tuple[str, Column | None]:
    keys = [column for column, role in roles.items() if column.is_key and role in (Role.IDENTIFIER, Role.SEQUENCE)]
    for column in keys:
        if roles[column] is Role.SEQUENCE and _key(column) != "overall":
            return _key(column), column
        identified = _IDENTIFIED.match(_key(column))
        if identified and (" " in identified[0] or not any(map(_RANGE.fullmatch, column.texts))):
            return identified[0], column
    is_label = (column for column in keys if column.kind is Kind.TEXT or column.decimals == 0)  # No latitude.
    return ENTRY, next(is_label, None)


def _descriptors(roles: Roles) -> tuple[Column, ...]:
    dated = (c for c, role in roles.items() if role is Role.TIME or (role is Role.CATEGORY and _key(c) in PERIODS))
    times = [column for column in dated if len(column.texts) > 1][:1]

    def makes_a_panel(column: Column) -> bool:
        return bool(times) and len(column.codes) > 2 * len(column.texts) and tell_apart(column, *times)

    texts = [column for column, role in roles.items() if role is Role.CATEGORY and column.kind is Kind.TEXT]
    texts = [column for column in texts if column not in times]
    subjects = [column for column in texts if len(column.texts) > 1 and (_is_thing(column) or makes_a_panel(column))]
    return (*subjects[:1], *times)


def tell_apart(*columns: Column) -> bool:
    """Whether no two rows agree in all these columns."""
    sizes = [len(column.texts) + 1 for column in columns]
    if math.prod(sizes) <= len(columns[0].codes):
        return False
    combined = np.sort(np.ravel_multi_index([column.codes + 1 for column in columns], sizes))
    return not (combined[1:] == combined[:-1]).any()
