"""Checks descriptions of LogicNLG's tables against the promises of exact wording."""

import collections
import functools
import importlib.resources
import random
import re
from decimal import Decimal

from tqdm import tqdm

from murmur_jax import english
from murmur_jax.data import cells
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import execute
from murmur_jax.logic.syntax import Node, parse
from murmur_jax.meaning.headers import singular
from murmur_jax.pipeline import describe_tables
from murmur_jax.render.report import Statement
from murmur_jax.scoring.service import SaliencyService
from tasks.datasets import catalogue

_SENTENCES = 5
_SCALES = {"million": 6, "billion": 9, "trillion": 12}
_NUMBER = re.compile(rf"(\d+(?:,\d{{3}})*(?:\.\d+)?)(?: ({'|'.join(_SCALES)}))?")
_RULES = (
    *(f"wording/{name}" for name in "clauses english exact facts figures labels lexicon phrases terms times".split()),
    *(f"findings/{name}" for name in "changes drafting groups overview relations spread study timeline trends".split()),
    "data/headers",
    "data/profile",
)
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
# "One", "first" and "zero" also say `only`, rank 1 and "no", for which a path has no digits.
_NUMBER_WORDS = {word: n for words in (english.CARDINALS, english.ORDINALS) for n, word in enumerate(words) if n > 1}


def _numbers(text: str) -> list[set[Decimal]]:
    """Each number in the text, as the values that it may stand for."""
    found = []
    for digits, scale in _NUMBER.findall(text):
        number = Decimal(digits.replace(",", ""))
        found.append({number, number.scaleb(_SCALES.get(scale, 0))})
    for word in _WORD.findall(text.lower()):
        if spelled := _NUMBER_WORDS.get(word) or _NUMBER_WORDS.get(word.partition("-")[0]):
            found.append({Decimal(spelled)})
    return found


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.casefold()))


@functools.cache
def _own_vocabulary() -> frozenset[str]:
    """Every word in the rules of wording, which know no table."""
    package = importlib.resources.files("murmur_jax")
    text = " ".join((package / f"{name}.py").read_text(encoding="utf-8") for name in _RULES)
    words = _words(re.sub(r'"""[\s\S]*?"""|# .*', "", text)) | _words(" ".join(cells.MONTHS))
    return frozenset([*words, *map(english.plural, words), *map(singular, words)])


def unsupported(statement: Statement, table: Table) -> list[str]:
    """The sentence's numbers and names that are not in its path, the headers or the title."""
    literals = [arg for node in parse(statement.path).walk() for arg in node.args if not isinstance(arg, Node)]
    headers = [f"{column.name} {column.unit}" for column in table.columns]
    given = " ; ".join([*literals, table.title or "", *headers])
    numbers = set().union(*_numbers(given), *_numbers(given.replace(",", " ")), *_numbers(given.replace(" ,", ",")))
    faults = [str(min(readings)) for readings in _numbers(statement.text) if not readings & numbers]
    spelling = cells.fold(given)
    for word in _words(statement.text) - _own_vocabulary():
        # Wording inflects a header's words, so a word's stem is enough.
        if word[: max(3, len(word) - 3)] not in spelling and word[:-1] not in spelling:
            faults.append(word)
    return faults


def evaluate_soundness(service: SaliencyService, split: str, limit: int | None = None) -> dict[str, int]:
    raw = catalogue.load("logicnlg", split)[:limit]
    tables = [table.table() for table in raw]
    shuffled = (
        table._replace(rows=(*random.Random(table.id).sample(table.rows, len(table.rows)),)).table() for table in raw
    )
    pairs = zip(*(describe_tables(each, service, _SENTENCES) for each in (tables, shuffled)), strict=True)
    tally = collections.Counter(
        tables=0, sentences=0, silent_tables=0, false_paths=0, unsupported=0, changed_by_shuffle=0
    )
    for table, (description, again) in tqdm(
        zip(tables, pairs, strict=True), total=len(raw), unit="table", disable=None
    ):
        statements = description.statements
        tally.update(
            tables=1,
            sentences=len(statements),
            silent_tables=not statements,
            false_paths=sum(execute(parse(statement.path), table) is not True for statement in statements),
            unsupported=sum(bool(unsupported(statement, table)) for statement in statements),
            changed_by_shuffle=description.text != again.text,
        )
    return dict(tally)
