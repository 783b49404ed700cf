"""What each column is for, and what a row is. Roles limit what is said, never what a path computes."""

import dataclasses
import enum
import re
from collections.abc import Sequence

import numpy as np

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.data.headers import Header, is_participle, is_plural, parse_header, singular


class Role(enum.Enum):
    NAME = "name"  # says which row this is
    IDENTIFIER = "identifier"  # a code or number that is only a label
    CATEGORY = "category"
    TIME = "time"
    SEQUENCE = "sequence"  # week 3, round 2
    RANK = "rank"  # 1 is best
    AMOUNT = "additive measure"
    MEASURE = "measure"  # may be ranked and averaged, but has no meaningful sum
    UNUSED = "unused"  # prose, links, and figures that cannot be compared


@dataclasses.dataclass(frozen=True)
class Profile:
    roles: dict[Column, Role]
    noun: str  # What one row is: "nation", "game", or "entry" when nothing says.
    key: Column | None  # The column that best tells the rows apart.
    descriptors: tuple[Column, ...]  # Without a key, what a row is about and when: country and year.


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PEOPLE = _words(
    "player driver rider athlete candidate incumbent artist performer actor author member person student "
    "employee customer coach manager shooter swimmer gymnast golfer cyclist contestant senator patient user competitor"
)
FIXTURES = _words("game match fight final")
_THINGS = PEOPLE | _words(
    "name title nation country team club school institution university company airline model system method "
    "song film album episode ship station county province state city town municipality district region "
    "tournament competition race event manager"
    " channel firm product item store branch couple language building run major"
)
# A column with one of these heads describes its row, even when every row has its own value.
_ATTRIBUTES = _words(
    "opponent opponents result score record location nationality position hometown mascot nickname winner "
    "loss decision status type class category surface partner director writer college capital currency "
    "outcome format owner genre role up visitor home away candidates notes chassis engine entrant by"
)
_IDENTIFIER_HEADS = _words(
    "id code zip postcode postal phone isbn ssn sku no number cluster catalog catalogue channel lane bib key "
    "index heat dial numeric fips iata icao serial version frequency jersey ref"
)
_SEQUENCE_HEADS = _words("week game round episode match stage pick overall draw track leg day step epoch quarter month")
_RANK_HEADS = _words("rank ranking place position finish seed standing grid start peak placing")
_YEAR_HEADS = _words("year season years date election since from until debut")
_RATE = re.compile(
    r"^(high|low|long)( \w+)?$|\b(average|mean|median|rate|ratio|share|percent(age)?|per|index|price|score|"
    r"best|maximum|min(imum)?|highest|lowest|longest|difference|cumulative|running|odds|top)\b|[%/@]"
)
_FLOWS = _words(
    "revenue profit income spend spending cost expenditure attendance crowd total gold silver bronze quantity "
    "amount usage output production money purse gross budget count precipitation rainfall turnover"
)
_STOCKS = _words(
    "population enrollment enrolment capacity subscribers staff employees members balance area users followers"
)
_SIZES = _words("elevation altitude height length depth weight distance price value rating score rent salary")
_TALLIES = _words("won lost drawn draw tied w l d played")
_NOT_SUMMED = _words("years days games matches draws laps floors layers parameters flops events cores cylinders")
# What a bare "name" is the name of, judged by the other headers.
_NOUN_CLUES = [
    ("competitor", {"rank", "nationality"}),
    ("competitor", {"rank", "nation"}),
    ("player", {"team", "games"}),
    *(("player", {"position", clue}) for clue in ("college", "nationality", "goals", "appearances", "league goals")),
    ("building", {"floors"}),
    ("employee", {"salary"}),
]
_BETTER_LOW = re.compile(r"\b(time|latency|error( rate)?|wer|cer|rmse|mae|mse|loss|perplexity|to par)$")
_NOT_SAID = re.compile(
    r"(notes?|comments?|remarks?|description|summary|report|links?|url|references?|box score|fcc info)"
)


def profile(columns: Sequence[Column], title: str | None) -> Profile:
    roles = {column: _role(column, position) for position, column in enumerate(columns)}
    timelines = [column for column, role in roles.items() if role in (Role.TIME, Role.SEQUENCE)]
    is_dated = any(parse_header(column.name).key in ("year", "date", "month", "season") for column in timelines)
    for column, role in roles.items():
        is_stock = parse_header(column.name).head in _STOCKS
        if role is Role.AMOUNT and ((is_stock and is_dated) or any(_runs_along(column, t) for t in timelines)):
            roles[column] = Role.MEASURE
    if list(roles.values()).count(Role.IDENTIFIER) >= 4:  # In a register of codes, a bare acronym is one more.
        roles |= {
            c: Role.IDENTIFIER
            for c, role in roles.items()
            if role is Role.MEASURE and c.name.isupper() and c.decimals == 0
        }
    noun, key = _identify_rows(roles, (title or "").lower())
    for column, role in roles.items():
        if noun in FIXTURES and role is Role.MEASURE and parse_header(column.name).key == "points":
            roles[column] = Role.UNUSED  # The standing after each game, not the game's own points.
        if role is Role.NAME and column is not key:
            roles[column] = Role.CATEGORY
    if key and roles[key] is Role.CATEGORY:
        roles[key] = Role.NAME
    return Profile(roles, noun, key, () if key else _descriptors(roles))


def is_better_low(column: Column) -> bool:
    return bool(_BETTER_LOW.search(parse_header(column.name).key))


def _role(column: Column, position: int) -> Role:
    header = parse_header(column.name)
    is_unnamed = bool(re.fullmatch(r"Column \d+|Unnamed: \d+|\W*", column.name))
    if not len(column.texts) or _NOT_SAID.fullmatch(header.key):
        return Role.UNUSED
    if column.kind is Kind.TEXT:
        return _text_role(column, header) if position == 0 or not is_unnamed else Role.UNUSED
    if is_unnamed:
        return Role.UNUSED
    if len(column.texts) > len(column.numbers):  # A cell such as "8 (3)" or "playoff" may outrank the numbers.
        return Role.UNUSED
    if column.kind is Kind.DAY:
        return Role.TIME if _is_within_one_year(column) else Role.CATEGORY
    if column.kind is Kind.DURATION:
        return Role.MEASURE
    return _number_role(column, header, position) if column.kind is Kind.NUMBER else Role.TIME


def _text_role(column: Column, header: Header) -> Role:
    sample = column.texts[:: max(1, len(column.texts) // 200)]
    if np.mean([len(text) for text in sample]) > 60 or any(re.match(r"https?:|www\.", text) for text in sample):
        return Role.UNUSED
    is_identifier = header.head in _IDENTIFIER_HEADS - {"channel", "cluster", "lane", "key", "index"}
    if is_identifier or header.key in ("date", "dates", "season", "year", "quarter", "month", "period"):
        return Role.IDENTIFIER if is_identifier else Role.CATEGORY
    # Scores, ranges and mixed units: "3 - 1" says little to count, and names nothing.
    is_figure = [bool(re.match(r"[^\w]*\d", text)) and len(re.findall(r"[^\W\d]", text)) < 4 for text in sample]
    if np.mean(is_figure) > 0.5:
        return Role.UNUSED
    return Role.NAME if column.is_key and header.head not in _ATTRIBUTES else Role.CATEGORY


def _number_role(column: Column, header: Header, position: int) -> Role:
    numbers, head = column.numbers, header.head
    is_bare = not (column.unit or header.unit or header.scale) and column.decimals == 0 and numbers[0] >= 0
    is_count = bool(re.match(r"(no\.?|number|#) of|(of|total) ", header.key))
    if is_bare and not is_count:
        is_when = head in _YEAR_HEADS or is_participle(head) or header.key.startswith("year")
        is_size = _is_quantity(head) or head in _SIZES
        if numbers[0] >= (1000 if is_when else 1850) and numbers[-1] <= 2100 and (is_when or not is_size):
            return Role.TIME
        if head in ("date", "opened", "created", "updated") and 20_000 < numbers[0] <= numbers[-1] < 60_000:
            return Role.UNUSED  # A spreadsheet's day numbers.
        if head in _IDENTIFIER_HEADS - {"frequency", "index"} or header.key in ("index", "#") or "#" in header.key:
            return Role.IDENTIFIER
        if (
            head in _SEQUENCE_HEADS
            and header.key in (head, "match day", "game week")
            and numbers[0] >= (head == "draw")
        ):
            return Role.SEQUENCE if head != "draw" or column.is_key else Role.MEASURE
        is_serial = column.is_key and len(numbers) >= 5 and numbers[-1] - numbers[0] + 1 == len(numbers)
        if (
            is_serial
            and (position == 0 or (len(numbers) >= 10 and numbers[0] <= 1))
            and not is_size
            and head not in _RANK_HEADS
            and not column.unit
        ):
            return Role.IDENTIFIER
        if head in ("season", "series", "edition", "year", "level", "division", "class", "group", "grade", "type"):
            return Role.IDENTIFIER
    if column.unit == cells.ORDINAL or (is_bare and head in _RANK_HEADS and numbers[0] >= 1):
        return Role.RANK if head not in _SEQUENCE_HEADS else Role.SEQUENCE
    if is_bare and numbers.tolist() == [0, 1] and not _is_quantity(head) and not is_count and head not in _TALLIES:
        return Role.CATEGORY  # Yes or no.
    if head in ("latitude", "longitude", "lat", "lon", "lng") or re.match(r"frequency( mhz)?$", header.key):
        return Role.IDENTIFIER
    is_rate = _RATE.search(header.key) or "%" in column.unit + header.unit
    adds_up = is_count or _is_quantity(head) or header.key in ("won", "lost", "sold")
    return Role.AMOUNT if adds_up and not is_rate and head not in _NOT_SUMMED else Role.MEASURE


def _is_quantity(head: str) -> bool:
    return is_plural(head) or head in _FLOWS or head in _STOCKS


def _is_within_one_year(column: Column) -> bool:
    """Days without a year have a known order only when the longest gap between them spans New Year."""
    days = column.numbers / cells.SECONDS_PER_DAY
    over_new_year = 366 - (days[-1] - days[0])
    return bool(over_new_year >= 45 and over_new_year > np.diff(days).max(initial=0))


def _runs_along(column: Column, timeline: Column) -> bool:
    """Whether the column never falls over time, as a running total does."""
    if not timeline.is_key or len(column.codes) < 5:
        return False
    codes = column.codes[np.argsort(timeline.codes)]
    return bool(np.all(np.diff(codes[codes != MISSING]) >= 0))


def _identify_rows(roles: dict[Column, Role], title: str) -> tuple[str, Column | None]:
    headers = {column: parse_header(column.name) for column, role in roles.items() if role is not Role.UNUSED}
    keys = [column for column in headers if column.is_key]

    def first_key(*wanted: str) -> Column | None:
        return next((column for key in wanted for column in keys if headers[column].key == key), None)

    all_headers = {parse_header(column.name).key for column in roles}
    if noun := _event_noun(all_headers):
        if any(h.key == "opponent" and (c.codes == MISSING).any() for c, h in headers.items()):
            return "entry", first_key("week", "date")  # Some rows are no games.
        if noun == "episode":
            return noun, first_key("title", "episode title", "episode", "name", "air date", "original air date")
        if noun == "race":
            return noun, first_key("race", "race name", "race title", "grand prix", "name", "round", "date")
        return noun, first_key("date", "week", "game", "opponent", "opponents", "home team", "home", "event", "round")

    names = [column for column in keys if roles[column] is Role.NAME]
    period = first_key("year", "season", "date", "month", "quarter", "week", "day", "period")
    known = [column for column in names if singular(headers[column].head) in _THINGS]
    if period and roles[period] not in (Role.AMOUNT, Role.MEASURE) and not (known and list(roles).index(known[0]) < 2):
        return _period_noun(period, headers[period]), period
    if names:
        people = [column for column in known if headers[column].key in ("incumbent", "player", "driver", "rider")]
        name = (people or (known if list(roles).index(names[0]) else []) or names)[0]
        return _name_noun(name, headers[name], all_headers, title), name
    for column in keys:
        header = headers[column]
        owner = re.fullmatch(r"([a-z]+) (id|no|number|code)", header.key)
        if roles[column] is Role.IDENTIFIER and owner:
            return owner[1], column
        if (roles[column] is Role.SEQUENCE and header.key != "overall") or (
            roles[column] is Role.IDENTIFIER and header.key == "goal"
        ):
            return header.key, column
    return "entry", next((column for column in keys if roles[column] is Role.IDENTIFIER), None)


def _event_noun(headers: set[str]) -> str | None:
    """The noun for tables whose rows are occasions, which no single column names."""
    if {"opponent", "method"} <= headers:
        return "fight"
    if any(re.fullmatch(r"(original |first )?(US |us )?air date", header) for header in headers):
        return "episode"
    if any(re.fullmatch(r"opponents? in (the )?final", header) for header in headers):
        return "final"
    if "circuit" in headers and any(re.search(r"winn|pole", header) for header in headers):
        return "race"
    has_sides = any(pair <= headers for pair in ({"home team", "away team"}, {"home", "away"}, {"team 1", "team 2"}))
    has_rival = headers & {"opponent", "opponents", "opposing team", "opposing teams", "opposition"}
    if has_rival and headers & {"surface", "tournament"}:
        return "match"
    is_fixture = (
        has_rival and headers & {"date", "week", "game", "result", "score"} and not headers & {"player", "name"}
    )
    if (
        is_fixture
        or {"game", "date"} <= headers
        or {"visitor", "home"} <= headers
        or {"visiting team", "host team"} <= headers
    ):
        return "game"
    return "match" if has_sides and not headers & {"season", "player"} else None


def _period_noun(column: Column, header: Header) -> str:
    if column.period == "time":
        return "entry"
    return column.period if column.period and header.key in ("date", "period") else header.key


def _descriptors(roles: dict[Column, Role]) -> tuple[Column, ...]:
    times = [column for column, role in roles.items() if role is Role.TIME and len(column.texts) > 1][:1]

    def is_subject(column: Column) -> bool:
        if singular(parse_header(column.name).head) in _THINGS | {"specie", "species", "symbol", "ticker"}:
            return True
        pairs = (column.codes.astype(np.int64) * (len(time.texts) + 1) + time.codes for time in times)
        return any(len(np.unique(pair)) == len(pair) > 2 * len(column.texts) for pair in pairs)

    texts = [column for column, role in roles.items() if role is Role.CATEGORY and column.kind is Kind.TEXT]
    subject = next((column for column in texts if len(column.texts) > 1 and is_subject(column)), None)
    return (subject, *times) if subject else tuple(times)


def _name_noun(column: Column, header: Header, headers: set[str], title: str) -> str:
    noun = singular(re.sub(r" (name|title)$|^(name|title) of (the )?", "", header.key))
    if noun in ("name", "title", "full", "official", "english", "original", "common", "first", "last"):
        listed = re.search(
            r"(?:^list of|tallest) (?:[\w-]+ ){0,3}?([a-z]{3,}s)(?: (?:in|of|by|from|at|for|on)\b|$)", title
        )
        if listed and is_plural(listed[1]) and listed[1] not in ("records", "submissions", "awards", "statistics"):
            return singular(listed[1])
        hinted = (hint for hint, clues in _NOUN_CLUES if clues <= headers and noun == "name")
        return next(hinted, "title" if noun == "title" else "entry")
    words = noun.split()
    is_known = words[-1] in _THINGS or (len(words) == 1 and not is_participle(noun)) if words else False
    is_plain_noun = (
        is_known and re.fullmatch(r"[a-z]{3,}( [a-z]{3,})?", noun) and noun not in ("from", "local", "other", "english")
    )
    is_plain_noun = is_plain_noun and words[0] not in (
        "the",
        "first",
        "second",
        "third",
        "winning",
        "losing",
        "home",
        "away",
    )
    return noun if is_plain_noun and not column.name.startswith("Column ") else "entry"
