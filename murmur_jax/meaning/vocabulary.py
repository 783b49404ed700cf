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
