"""Checks descriptions of LogicNLG's tables against the promises of exact wording."""

import collections
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from tqdm import tqdm

from murmur_jax import english
from murmur_jax.data import units
from murmur_jax.data.numbers import find_numbers
from murmur_jax.data.table import Table
from murmur_jax.english import figures
from murmur_jax.logic.executor import execute
from murmur_jax.logic.modules import MODULES
from murmur_jax.logic.syntax import Node, parse
from murmur_jax.logic.values import Type
from murmur_jax.meaning import arithmetic
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import ColumnMeaning, Role
from murmur_jax.pipeline import describe_tables
from murmur_jax.render.report import Statement
from murmur_jax.scoring.service import SaliencyService
from murmur_jax.search.scheduler import Service
from tasks.datasets import catalogue

_SENTENCES = 5
_HIGH = frozenset("highest most longest largest greatest oldest latest worst peaked".split())
_LOW = frozenset("lowest fewest shortest smallest youngest earliest best".split())
# All that a sentence may say of its own accord. "One" and "first" also say `only` and rank 1, which have no digits.
_OWN_WORDS = frozenset(
    """a an the all any both every some no none not one ones only other it that which whose there then than and or s
    about above across after against among apart as at before below between by for from in of on to under with
    is are was were be had has have
    table lists listed covers including includes marked row rows data entry entries figure figures value missing values
    ignoring number total totals combined average mean median middle weighted share correlation
    period first same different common joint jointly tied
    more fewer less least higher lower longer shorter larger smaller greater older younger later earlier better worse
    top high low unusually ahead followed minus ranged rose fell rise fall up down stood overall
    accounted accounting contributed tended wholly partly lead""".split()
).union(_HIGH, _LOW)
_NUMBER_WORDS = {word: n for words in (english.CARDINALS, english.ORDINALS) for n, word in enumerate(words) if n > 1}
_COMPOUNDS = "|".join(word for word in english.CARDINALS if "-" in word)
_TOKEN = re.compile(rf"\b(?:{_COMPOUNDS})\b|[^\W\d_]+|\d+")
# A scale or an ordinal's ending is checked with its figure. "Week" could be a column's name, but "every week" cannot.
_PLAIN_WHERE_THEY_STAND = re.compile(
    rf"(?<=[\d|] )(st|nd|rd|th|days|{'|'.join(units.SCALES)}) |(?<= every )(year|quarter|month|week|day) "
)
_SERIES_ENDS = {"top": [True], "nth_top": [True], "bottom": [False], "change_by": [True, False]}  # "The largest fall".


def unsupported(statement: Statement, profile: Profile) -> list[str]:
    """The sentence's figures, names and words that its path does not give, and superlatives that it contradicts.

    A word may come from the path's literals, the title, the noun for a row, or the meaning of a column in the path.
    """
    path, text, listed_faults = parse(statement.path), statement.text, []
    if overview := re.fullmatch(r"(The table .*), with figures (?:for|including) (.*)", text):
        measures = (own for own in _meanings(profile) if own.role is Role.MEASURE)
        phrases = [own.phrase for own in (*measures, *profile.meaning.metrics.values())]
        text, numbers = overview[1], _numbers(phrases)
        listed_faults = _foreign_figures(overview[2], numbers) + _foreign_words(_spaced(overview[2]), phrases, numbers)
    names, values = _literals(path)
    meanings = [profile[profile.table.column(name)] for name in names]
    meanings += [own for value, own in profile.meaning.metrics.items() if value in values]
    wording = [profile.table.title or "", *names, *_nouns(profile), *_wording(meanings, values)]
    given = [*wording, *values, *_dates(values, names, profile.table)]
    scales = {0, *(units.SCALES[own.scale] for own in meanings if own.scale)}
    numbers = {number.scaleb(scale) for number in _numbers(given) for scale in scales}

    faults = _foreign_figures(text, numbers)
    rest, strangers = _without_names(text, given, _other_names(profile.table, wording))
    faults += [*strangers, *_foreign_words(rest, given, numbers), *_contradicted(rest, path), *listed_faults]
    return list(dict.fromkeys(faults))


def _spaced(text: str) -> str:
    """Its words and digits in lower case, with a space on each side of each."""
    return f" {' '.join(_TOKEN.findall(text.casefold()))} "


def _literals(path: Node) -> tuple[list[str], list[str]]:
    """The path's columns, and its other literals."""
    typed = [
        pair for node in path.walk() if node.args for pair in zip(node.args, MODULES[node.module].inputs, strict=True)
    ]
    literals = [(arg, kind is Type.COLUMN) for arg, kind in typed if isinstance(arg, str)]
    return [arg for arg, is_name in literals if is_name], [arg for arg, is_name in literals if not is_name]


def _meanings(profile: Profile) -> list[ColumnMeaning]:
    return [profile[column] for column in profile.table.columns]


def _nouns(profile: Profile) -> list[str]:
    """What the rows may be called. Those of one time, in a panel, are called as the things that they follow."""
    namers = filter(None, (profile.name, profile.entity))
    return [profile.noun, profile.nouns, *(profile[column].noun for column in namers)]


def _wording(meanings: Iterable[ColumnMeaning], values: Sequence[str]) -> Iterator[str]:
    stated = {*map(_spaced, values)}
    for own in meanings:
        yield from (
            own.phrase,
            own.noun,
            own.unit,
            own.scale,
            own.period,
            own.calendar,
            own.verb,
            own.frame,
            own.clause,
        )
        yield "percentage point" * (own.unit == "%")
        yield english.infinitive(own.frame)
        yield from (said for value, said in own.values.items() if _spaced(value) in stated)


def _dates(values: Sequence[str], names: Sequence[str], table: Table) -> set[str]:
    """The literals as dates are spelled out, and the period from each date to the next."""
    dated = {column for column in map(table.column, names) if column.period or arithmetic.are_years(column)}
    periods = {*map(arithmetic.spacing, dated)}
    return periods | {figures.figure(value, column) for column in dated if column.period for value in values}


def _numbers(texts: Sequence[str]) -> set[Decimal]:
    """A sentence gives a difference without its sign, and a cell's text without the space before a comma."""
    found = (number.value for text in texts for each in (text, figures.name(text)) for number in find_numbers(each))
    return {reading for number in found for reading in (number, abs(number))}


def _other_names(table: Table, wording: Sequence[str]) -> set[str]:
    """The table's texts that a sentence can only have from a cell."""
    known = _spaced(" ".join(wording))
    texts = {_spaced(text) for column in table.columns for text in column.strays}
    plain = _OWN_WORDS | _NUMBER_WORDS.keys()
    return {
        text for text in texts if text not in known and any(w not in plain and not w.isdigit() for w in text.split())
    }


def _without_names(text: str, given: Sequence[str], names: set[str]) -> tuple[str, list[str]]:
    """The text without what is given, and the names in it that are not. The longest goes first: "West Virginia"."""
    rest, known, strangers = _spaced(text), {*map(_spaced, given)}, []
    for name in sorted((name for name in known | names if name.strip() and name in rest), key=lambda n: (-len(n), n)):
        strangers += [name.strip()] * (name in rest and name not in known)
        rest = rest.replace(name, " | ")
    return rest, strangers


def _foreign_figures(text: str, numbers: set[Decimal]) -> list[str]:
    return [str(number.digits) for number in find_numbers(text) if number.value not in numbers]


def _foreign_words(spaced: str, given: Sequence[str], numbers: set[Decimal]) -> list[str]:
    words = {word for text in given for word in _spaced(text).split()}
    known = _OWN_WORDS.union(words, map(english.plural, words), map(english.singular, words))
    spaced = _PLAIN_WHERE_THEY_STAND.sub("", spaced)
    unknown = (word for word in spaced.split() if word[0].isalpha() and word not in known)
    return [str(_NUMBER_WORDS.get(word, word)) for word in unknown if _NUMBER_WORDS.get(word) not in numbers]


def _contradicted(spaced: str, path: Node) -> list[str]:
    """The words for one end, when the path ranks only from the other."""
    modules = [MODULES[node.module] for node in path.walk() if node.args]
    ends = {end for module in modules for end in _SERIES_ENDS.get(module.name, [module.descending])} - {None}
    wrong = _LOW if ends == {True} else _HIGH if ends == {False} else frozenset()
    return [word for word in re.sub(r" (at most|most of)(?= )", "", spaced).split() if word in wrong]


def evaluate_soundness(
    saliency: SaliencyService, meaning: Service, split: str, limit: int | None = None
) -> dict[str, int]:
    raw = catalogue.load("logicnlg", split)[:limit]
    tables = [table.table() for table in raw]
    shuffled = (
        table._replace(rows=(*random.Random(table.id).sample(table.rows, len(table.rows)),)).table() for table in raw
    )
    pairs = zip(*(describe_tables(each, saliency, meaning, _SENTENCES) for each in (tables, shuffled)), strict=True)
    tally = collections.Counter(
        tables=0, sentences=0, silent_tables=0, false_paths=0, unsupported=0, changed_by_shuffle=0
    )
    for table, (description, again) in tqdm(
        zip(tables, pairs, strict=True), total=len(raw), unit="table", disable=None
    ):
        assert description.meaning
        statements, profile = description.statements, Profile(table, description.meaning)
        tally.update(
            tables=1,
            sentences=len(statements),
            silent_tables=not statements,
            false_paths=sum(execute(parse(statement.path), table) is not True for statement in statements),
            unsupported=sum(bool(unsupported(statement, profile)) for statement in statements),
            changed_by_shuffle=description.text != again.text,
        )
    return dict(tally)
