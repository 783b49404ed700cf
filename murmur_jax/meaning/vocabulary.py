"""The words that meaning is read by, from the data files in `words`."""

import functools
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("words")


@functools.cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)  # There are more patterns than `re` remembers.


def matches(pattern: str, text: str) -> bool:
    return bool(_compiled(pattern).fullmatch(text))


def look_up(table: Mapping[str, str], text: str) -> str | None:
    """The first entry whose pattern matches the whole text, with the pattern's groups filled in."""
    found = ((_compiled(pattern).fullmatch(text), entry) for pattern, entry in table.items())
    return next((match.expand(entry) for match, entry in found if match), None)


@functools.cache
def _words(name: str) -> frozenset[str]:
    return frozenset((FOLDER / f"{name}.txt").read_text(encoding="utf-8").split())


@functools.cache
def common_words() -> frozenset[str]:
    """The words and abbreviations that people run together in headers."""
    return _words("common") | {short for short in load("headers")["abbreviations"] if len(short) > 2}


def is_word(word: str) -> bool:
    stems = (word, *(word.removesuffix(ending) for ending in ("s", "es", "d", "ed", "ing")))
    return any(stem in _words("english") or stem in _words("common") for stem in stems)
