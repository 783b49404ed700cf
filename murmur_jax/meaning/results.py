"""Reads a table as experimental results: which of its names are metrics, systems, parts and baselines."""

import collections
import dataclasses
import html
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from murmur_jax.data import cells, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column
from murmur_jax.data.table import Table
from murmur_jax.english.mentions import unaccented
from murmur_jax.meaning import arithmetic, vocabulary
from murmur_jax.meaning.headers import parse_header
from murmur_jax.meaning.metric_names import better_end, direction, is_a, mentions
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.stated import with_stated
from murmur_jax.meaning.value import TIMELINES, Author, Better, Role, decide

_MAX_COLUMNS, _MAX_BLOCKS = 24, 8
# HTML, SciGen's marks of style, and what PDF extraction leaves of a glyph. "<5" and "<unk>" are content.
_MARKUP = re.compile(
    r"</?(?:b|i|u|em|strong|su[bp]|br|span|p|a|bold|italic)(?: [^<>]*)?/?>|"
    r"\[(?:BOLD|ITALIC|EMPTY|CONTINUE)\]|\(cid:\d+\)"
)
_SYMBOLS = re.compile(r"[*∗†‡§¶⋆★◊♦♣♠•\\{}]")


class Caption(NamedTuple):
    table: str  # "Table 2", or nothing.
    opening: str  # Its first sentence, to follow "shows": "the results on the test set".
    whole: str
    is_sentence: bool  # Then nothing can "show" it, and both are as they were written.


class Metric(NamedTuple):
    name: str
    better: Better
    is_summary: bool  # As F1 is of precision and recall.
    is_development: bool  # Measured on a development or training set.


class Block(NamedTuple):
    """Rows that compete with each other, such as those of one data set."""

    names: Mapping[int, str]  # By row. Empty for one that its name does not tell from another.
    baseline: int | None
    are_systems: bool  # A system can beat another, but a data set or a class only has a higher score.
    name: str = ""
    level: int | None = None  # Its value in the column that divides the table.
    is_development: bool = False


class RowsCompete(NamedTuple):
    metrics: Mapping[Column, Metric]
    namers: Sequence[Column]  # They name a row within its block.
    divider: Column | None
    derived: Sequence[str]  # Values of the last namer, for rows that are worked out from the others.
    blocks: Sequence[Block]


class ColumnsCompete(NamedTuple):
    metrics: Mapping[int, Metric]  # By row.
    namers: Sequence[Column]
    names: Mapping[Column, str]
    are_systems: bool


@dataclasses.dataclass(frozen=True)
class Results:
    """All that is decided from the words of a table of results."""

    table: Table
    caption: Caption
    layout: RowsCompete | ColumnsCompete | None

    @classmethod
    def of(cls, profile: Profile) -> "Results":
        return cls(profile.table, _caption(profile.table.title or ""), _layout(profile))


def clean(text: str) -> str:
    """Graph2Seq's preprocessing: text without markup, stray symbols or accents."""
    return " ".join(unaccented(_SYMBOLS.sub("", _MARKUP.sub(" ", html.unescape(text)))).split())


def clean_table(table: Table) -> Table:
    """The table itself, unless markup in its cells kept figures from being read."""
    texts = [column for column in table.columns if column.kind is Kind.TEXT]
    if not (marked := {column for column in texts if any(map(_MARKUP.search, column.texts))}):
        return table

    def retyped(column: Column) -> Column:
        rows = [[_MARKUP.sub(" ", cell)] for cell in column.source]
        return Table.from_rows([column.name], rows, keep_rows=True).columns[0]

    return dataclasses.replace(table, columns=tuple(retyped(c) if c in marked else c for c in table.columns))


def plain_profile(table: Table) -> Profile:
    """Of the cleaned table, and with no model: what the user says, the times, sequences and ranks, and a key."""
    table, stated = with_stated(clean_table(table))
    roles = {column: _plain_role(column) for column in table.columns}
    texts = [column for column in table.columns if column.kind is Kind.TEXT]
    keys = [c.name for c in (*texts[:1], *(c for c in roles if roles[c] in TIMELINES)) if c.is_key]
    found = [decide(Author.DATA, column.name, role=role) for column, role in roles.items()]
    lows = (c.name for c in roles if better_end(parse_header(c.name).label) == "low")  # "val_loss"
    found += [decide(Author.VOCABULARY, name, better="low") for name in lows]
    return Profile(table, stated.revised(*found, decide(Author.DATA, key=next(iter(keys), None))))


def _plain_role(column: Column) -> Role:
    if column.kind is Kind.TEXT:
        return Role.NAME
    if column.strays or column.kind in cells.DATED:
        return Role.UNUSED if column.strays else Role.TIME
    if column.unit == units.ORDINAL:
        return Role.RANK
    role = Role(vocabulary.look_up(vocabulary.load("metrics")["roles"], parse_header(column.name).key) or Role.MEASURE)
    is_whole = column.decimals == 0 and not column.unit and column.numbers[0] >= (role is Role.RANK)
    return role if is_whole and (role is not Role.TIME or arithmetic.are_years(column)) else Role.MEASURE


def _has_role(profile: Profile, column: Column, *roles: Role) -> bool:
    """Figures with decimals are scores, unless the user says otherwise."""
    is_score = column.kind is Kind.NUMBER and column.decimals != 0
    return profile[column].role in roles and (not is_score or profile.meaning.is_stated("role", column.name))


def subject_columns(profile: Profile) -> list[Column]:
    """The columns that name a row: one for a single subject, and several for a composed one.

    They are the text that stands left of the figures. A table that opens with figures is named by its key, if any.
    """
    columns, leading = profile.table.columns, []
    for column in columns:
        if column.kind is not Kind.TEXT and not _has_role(profile, column, *TIMELINES):
            break
        leading.append(column)
    key = profile.key if profile.key in columns else None
    if key and leading[1:] and len(columns) == len(leading):
        return [key]
    return [column for column in leading if len(column.texts) > 1] or leading[-1:] or [key or columns[0]]


def subject_of(columns: Sequence[Column], row: int) -> str:
    return clean(_as_written(columns, row))


def _as_written(columns: Sequence[Column], row: int) -> str:
    return " ".join(word for column in columns if column.codes[row] != MISSING for word in column.cell(row).split())


def _caption(title: str) -> Caption:
    words = vocabulary.load("metrics")["caption"]
    table, whole = re.fullmatch(words["parts"], clean(title)).groups("")  # type: ignore[union-attr]
    parts = [part.rstrip(".") for part in (re.split(words["sentence_end"], whole)[0], whole)]
    is_sentence = vocabulary.matches(words["sentence"], parts[0])

    def shown(text: str) -> str:
        if is_sentence or not text:
            return text
        text = text[0].lower() + text[1:] if vocabulary.matches(words["common_opening"], text.split()[0]) else text
        return text if vocabulary.matches(words["determined"], text) else f"the {text}"

    return Caption(table, shown(parts[0]), shown(parts[1]), is_sentence)


def _layout(profile: Profile) -> RowsCompete | ColumnsCompete | None:
    table, subjects = profile.table, subject_columns(profile)
    columns = [
        column
        for column in table.columns
        if column not in subjects
        and not _has_role(profile, column, *TIMELINES, Role.RANK)
        and (profile.meaning.is_stated("better", column.name) or not mentions("no_metric", column.name))
        and any(re.search(r"\d", text) for text in column.texts[:3])
    ]
    rows = [subject_of(subjects, row) for row in range(len(table))] if len(table) <= _MAX_COLUMNS else []
    headers = [clean(column.name) for column in columns]
    if any(profile.meaning.is_stated("better", column.name) for column in columns):  # Only a metric has a better end.
        return _rows_compete(profile, subjects, columns)
    in_rows, in_headers = (np.mean([bool(better_end(name)) for name in each or [""]]) for each in (rows, headers))
    if min(in_rows, in_headers) > 0.4:  # Metrics both ways, and no systems to compare.
        return None
    in_rows += any(mentions("system", name) for name in headers) / 2
    in_headers += any(mentions("system", name) for name in rows) / 2
    if rows and in_rows > max(0.4, in_headers):
        return _columns_compete(profile, subjects, columns, rows)
    return _rows_compete(profile, subjects, columns)


def _called(profile: Profile, column: Column) -> str:
    """The user's phrase, or else the header as it is written, since a metric or a system is known by its name."""
    return clean(profile[column].phrase if profile.meaning.is_stated("phrase", column.name) else column.name)


def _metric(name: str, better: Better) -> Metric:
    return Metric(name, better, mentions("summary", name), mentions("development", name))


def _can_be_ranked(column: Column, profile: Profile) -> bool:
    """A cell that could not be read might be the leader, and a blank or repeated header does not say what it is."""
    name = column.name
    is_repeat = re.search(r" \(\d\d?\)$", name) or any(c.name == f"{name} (2)" for c in profile.table.columns)
    is_named = profile.meaning.is_stated("phrase", name) or not (is_repeat or is_a("unnamed", clean(name)))
    return column.kind is Kind.NUMBER and not column.strays and is_named


def _columns_compete(
    profile: Profile, subjects: Sequence[Column], columns: Sequence[Column], rows: Sequence[str]
) -> ColumnsCompete | None:
    names = {column: _called(profile, column) for column in columns if not is_a("derived", clean(column.name))}
    is_contest = all(_can_be_ranked(column, profile) and not better_end(name) for column, name in names.items())
    if not is_contest or not 1 < len(set(names.values())) == len(names) <= _MAX_COLUMNS:
        return None
    metrics = {
        row: _metric(name, direction(name, rows, profile.table.title or ""))
        for row, name in sorted(enumerate(rows), key=lambda item: item[1])
        if name and rows.count(name) == 1 and not mentions("no_metric", name)
    }
    return ColumnsCompete(metrics, subjects, names, any(mentions("system", name) for name in names.values()))


def _rows_compete(profile: Profile, subjects: Sequence[Column], columns: Sequence[Column]) -> RowsCompete:
    table, headers = profile.table, [column.name for column in columns]
    metrics = {
        column: _metric(_called(profile, column), _better(profile, column, headers))
        for column in columns[:_MAX_COLUMNS]
        if _can_be_ranked(column, profile)
    }
    subjects = [column for column in subjects if not all(map(str.isdecimal, column.texts))] or subjects
    last, divider = subjects[-1], subjects[0] if _divides(subjects) else None
    derived = [level for level, text in enumerate(last.texts) if is_a("derived", clean(text))][:_MAX_BLOCKS]
    # A gap passes no filter, so it goes with the derived rows.
    is_kept = ~np.isin(last.codes, [*derived, MISSING]) if derived else np.ones(len(table), bool)
    namers = subjects[1:] if divider else subjects
    blocks = tuple(_blocks(profile, namers, divider, is_kept))
    return RowsCompete(metrics, namers, divider, [last.texts[level] for level in derived], blocks)


def _better(profile: Profile, column: Column, headers: Sequence[str]) -> Better:
    """What the user says stands. The model's guess is too little to say that one system beats another."""
    decision = profile.meaning.decision("better", column.name)
    if profile.meaning.is_stated("better", column.name):
        return profile[column].better
    known: Better = decision.value if decision and decision.by is not Author.MODEL else ""
    return direction(column.name, headers, profile.table.title or "", known)


def _divides(subjects: Sequence[Column]) -> bool:
    """Whether the first column gives parts, such as data sets, within which the rows compete."""
    first, *rest = subjects
    if not rest or not first.is_full or len(first.texts) > _MAX_BLOCKS:
        return False
    distinct = {*zip(*(column.codes.tolist() for column in rest), strict=True)}
    comes_again = 2 * len(distinct) <= len(first.codes) + 1 and not mentions("systems", first.name)
    return comes_again or is_a("parts", first.name)


def _blocks(profile: Profile, namers: Sequence[Column], divider: Column | None, is_kept: np.ndarray) -> Iterator[Block]:
    are_parts = any(is_a("parts", column.name) for column in namers)
    is_headed = any(mentions("systems", column.name) for column in namers)
    levels: Mapping[str, int | None] = {clean(t): at for at, t in enumerate(divider.texts)} if divider else {"": None}
    for name, level in levels.items():
        members = np.flatnonzero(is_kept & (divider.codes == level) if divider else is_kept)
        names = _row_names(namers, _called(profile, namers[0]), members.tolist())
        baselines = [row for row, own in names.items() if mentions("baseline", own)]
        are_systems = not are_parts and (is_headed or any(mentions("system", own) for own in names.values()))
        baseline = baselines[0] if len(baselines) == 1 else None
        yield Block(names, baseline, are_systems, name, level, mentions("development", name))


def _row_names(namers: Sequence[Column], header: str, members: Sequence[int]) -> dict[int, str]:
    """A mark that tells one row from another, as in "BERT†", stays."""
    plain = {row: subject_of(namers, row) for row in members}
    counts = collections.Counter(plain.values())
    found = {row: name if counts[name] == 1 else _as_written(namers, row) for row, name in plain.items()}
    counts = collections.Counter(found.values())
    for row, name in found.items():
        if counts[name] > 1 or better_end(name) == "low":
            found[row] = ""
        elif name and not re.search(r"[^\W\d]", name) and not is_a("unnamed", header):
            found[row] = f"{header} {name}"  # "Layers 3", not "3".
    return found
