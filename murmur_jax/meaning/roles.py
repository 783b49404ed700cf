"""What a column is for, judged by its header and its values. Roles limit what is said, never what a path computes."""

import enum
import re

import numpy as np

from murmur_jax.data import cells, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.errors import ReadError
from murmur_jax.meaning.headers import Header, is_participle, is_plural, word_set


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


MEASURES = (Role.AMOUNT, Role.MEASURE)
TIMELINES = (Role.TIME, Role.SEQUENCE)
PERIODS = word_set("date dates year season quarter month day period")
STOCKS = word_set(
    "population enrollment enrolment capacity subscribers staff employees members balance area users inventory stock "
    "headcount assets debt followers"
)

# The rest are heads of headers, too. An attribute describes its row, even when every row has its own.
_ATTRIBUTES = word_set(
    "opponent opponents result score record location nationality position hometown mascot nickname winner "
    "loss decision status type class category surface partner director writer college capital currency "
    "outcome format owner genre role up visitor home away candidates notes chassis engine entrant by "
    "builder manufacturer maker operator publisher developer producer"
)
_CODES = word_set(
    "id code zip postcode postal phone isbn ssn sku no number catalog catalogue dial numeric fips iata icao "
    "serial version ref identifier"
)
_NUMBERED = _CODES | word_set(
    "cluster flight entered channel draw track lane bib heat jersey seed season series edition year level division "
    "class group grade type diagram mark order story psip platform tier site district firm individual subject "
    "patient store plot block region state school customer user location county"
)
_COORDINATES = word_set("latitude longitude lat lon lng")
_SEQUENCES = word_set("week game round episode match stage pick leg day step epoch quarter month")
_RANKS = word_set("rank ranking place position finish standing grid placing")
_YEARS = word_set("year years season date election since from until debut founded established built opened born")
_FLOWS = word_set(
    "revenue profit spend spending cost expenditure attendance crowd total gold silver bronze quantity "
    "amount usage output production money purse gross budget count precipitation rainfall turnover won lost sold "
    "generation consumption"
)
_PHYSICAL = word_set("elevation altitude height length depth weight distance price output power torque speed point")
_SIZES = _PHYSICAL | word_set("value rating score rent salary income")
_TALLIES = word_set("drawn draw tied w l d played against")
_NOT_SUMMED = word_set("years days games matches draws laps floors layers parameters flops events cores cylinders")

_RATE = re.compile(
    r"^(high|low|long)( \w+)?$|\b(average|mean|median|rate|ratio|share|percent(age)?|per|index|price|score|"
    r"best|maximum|min(imum)?|highest|lowest|longest|difference|cumulative|running|odds|top)\b|[%/@]"
)
_BETTER_LOW = re.compile(r"\b(time|latency|error( rate)?|wer|cer|rmse|mae|mse|loss|perplexity|to par)$")
_NOT_SAID = re.compile(
    r"notes?|comments?|remarks?|description|summary|report|links?|url|references?|box score|fcc info|out of"
)
_NUMBERED_ANYWAY = re.compile(r"^(channel|class)$|\((week|round|day)\)$")
_UNNAMED = re.compile(r"Column \d+|Unnamed: \d+|\W*")
_PROSE_LENGTH = 60


def is_better_low(column: Column) -> bool:
    return column.better == "low" if column.better else bool(_BETTER_LOW.search(column.header.key))


def role_named(name: str, column: Column) -> Role:
    """The role that a user asks for, if the column can have it."""
    roles = {role.value.split()[0]: role for role in Role}
    if not (role := roles.get(name.strip().lower().partition(" ")[0])):
        raise ReadError(f"a role is one of {', '.join(roles)}, not {name!r}")
    kinds = [Kind.NUMBER, Kind.DURATION] if role in MEASURES else [kind for kind in Kind if kind is not Kind.TEXT]
    if role in (*MEASURES, *TIMELINES, Role.RANK) and (column.kind not in kinds or column.texts[len(column.numbers) :]):
        odd = "".join(column.texts[-1:])
        raise ReadError(f"column {column.name!r} holds {odd!r}, so it cannot be {name}; --missing sets a text aside")
    if role is Role.NAME and not column.is_key:
        raise ReadError(f"column {column.name!r} cannot name the rows, since it has repeats or gaps; try category")
    return role


def role_of(column: Column, is_first: bool) -> Role:
    header, is_unnamed = column.header, _UNNAMED.fullmatch(column.name)
    if not len(column.texts) or _NOT_SAID.fullmatch(header.key):
        return Role.UNUSED
    if column.kind is Kind.TEXT:
        return _text_role(column, header, is_first) if is_first or not is_unnamed else Role.UNUSED
    if len(column.texts) > len(column.numbers):  # A cell such as "8 (3)" or "playoff" may outrank the numbers.
        return Role.UNUSED
    if column.kind in (Kind.DATE, Kind.MONTH):
        return Role.TIME
    if is_unnamed:
        return Role.UNUSED
    if column.kind is Kind.DAY:
        return Role.TIME if _is_within_one_year(column) else Role.CATEGORY
    return Role.MEASURE if column.kind is Kind.DURATION else _number_role(column, header, is_first)


def _text_role(column: Column, header: Header, is_first: bool) -> Role:
    sample = column.texts[:: max(1, len(column.texts) // 200)]
    if np.mean([len(text) for text in sample]) > _PROSE_LENGTH or any(re.match(r"https?:|www\.", t) for t in sample):
        return Role.UNUSED
    if header.head in _CODES and not any(re.fullmatch(r"\D+ \D+", text) for text in sample):
        return Role.IDENTIFIER
    if column.level(column.name) is not None and len(column.texts) < 4:  # The text of links, such as "Report".
        return Role.UNUSED
    if header.head in _PHYSICAL:  # A size that could not be read.
        return Role.UNUSED
    if header.key in PERIODS:
        return Role.CATEGORY
    # A venue and its crowd in one cell; or a header such as "2009", which does not say what its cells are.
    is_dated = not header.head or not set(header.label.split()).isdisjoint(cells.MONTHS)
    if "attendance" in header.key or (is_dated and not is_first):
        return Role.UNUSED
    # Scores, ranges and mixed units: "3 - 1" says little to count.
    is_figure = [bool(re.match(r"\W*\d", text)) and len(re.findall(r"[^\W\d]", text)) < 4 for text in sample]
    if np.mean(is_figure) > 0.5:
        return Role.IDENTIFIER if is_first and column.is_key else Role.UNUSED
    return Role.NAME if column.is_key and (is_first or header.head not in _ATTRIBUTES) else Role.CATEGORY


def _number_role(column: Column, header: Header, is_first: bool) -> Role:
    if column.unit == units.ORDINAL:
        return Role.SEQUENCE if header.head in _SEQUENCES else Role.RANK
    is_code = (
        (header.head in _CODES or re.fullmatch(r"[A-Z]{1,3}ID|[A-Za-z]+(?:ID|Id)", column.name))
        and (column.decimals == 0 or header.head in ("code", "id"))
        and " of " not in header.key
    )
    if is_code or header.head in _COORDINATES or _NUMBERED_ANYWAY.search(header.label.lower()):
        return Role.IDENTIFIER
    if header.key == "to par" and any(text[0] in "123456789" for text in column.texts):
        return Role.UNUSED  # Such scores always have signs, so these have lost theirs.
    is_count = bool(re.match(r"(no\.?|number|#) of|(of|total) ", header.key)) and header.head not in _RANKS
    if (
        is_count
        and " of " in header.key
        and not header.scale
        and any(re.fullmatch(r"\d{1,3}\.\d{3}", text) for text in column.texts)
    ):
        return Role.UNUSED  # Things are not counted in thousandths: the point may separate thousands.
    is_bare = not (column.unit or header.unit or header.scale) and column.decimals == 0 and column.numbers[0] >= 0
    if is_bare and not is_count and (role := _label_role(column, header, is_first)):
        return role
    is_rate = _RATE.search(header.key) or "%" in column.unit + header.unit
    adds_up = (is_count or _is_quantity(header.head)) and header.head not in _NOT_SUMMED
    return Role.AMOUNT if adds_up and not is_rate else Role.MEASURE


def _label_role(column: Column, header: Header, is_first: bool) -> Role | None:
    """The role of whole numbers that measure nothing."""
    head, low, high = header.head, column.numbers[0], column.numbers[-1]
    words = header.key.split() or [""]
    is_event = any(is_participle(word) and word not in _FLOWS | _TALLIES for word in (words[0], words[-1]))
    is_when = head in _YEARS or words[0] == "year" or (is_event and low >= 1600 and not _is_quantity(head))
    if is_when and 1000 <= low <= high <= 2100:
        return Role.TIME
    if header.key == "year" and high > 1000:
        return Role.UNUSED  # Some cells are no years.
    if head in ("date", "opened", "created", "updated") and 20_000 < low <= high < 60_000:
        return Role.UNUSED  # A spreadsheet's day numbers.
    if (head in _NUMBERED and (head != "draw" or column.is_key)) or header.key == "index" or "#" in header.key:
        return Role.IDENTIFIER
    if head in _SEQUENCES and header.key in (head, "match day", "game week"):
        return Role.SEQUENCE if low or head != "pick" else Role.UNUSED  # Pick 0 is a placeholder.
    if head in _RANKS and low >= 1:
        return Role.RANK
    if 1950 <= low <= high <= 2050 and len(column.codes) > 3 and head not in _SIZES | _FLOWS:
        return Role.IDENTIFIER  # So narrow a range is years, even under a plural such as "ends".
    if (low, high) == (0, 1) and len(column.codes) > 30:
        return Role.CATEGORY  # Yes or no, even under a plural.
    if _is_quantity(head) or header.key == "runners-up" or head in _SIZES or head in _TALLIES:
        return None
    if 1850 <= low <= high <= 2100:  # Perhaps years, perhaps not: safe only as labels.
        return Role.IDENTIFIER
    if (low, high) == (0, 1):
        return Role.CATEGORY  # Yes or no.
    counts_rows = column.is_key and high - low + 1 == len(column.numbers) >= (5 if is_first else 10)
    return Role.IDENTIFIER if counts_rows and (is_first or low <= 1) else None


def _is_quantity(head: str) -> bool:
    return is_plural(head) or head in _FLOWS or head in STOCKS


def _is_within_one_year(column: Column) -> bool:
    """Days without a year have a known order only when the longest gap between them spans New Year."""
    days = column.numbers / cells.SECONDS_PER_DAY
    over_new_year = 366 - (days[-1] - days[0])
    return bool(over_new_year >= 45 and over_new_year > np.diff(days).max(initial=0))
