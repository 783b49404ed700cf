"""Reads the meaning that a user gives: a meaning file, a data dictionary, plain data or a `Meaning`."""

import json
import os
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from murmur_jax.data.table import Table
from murmur_jax.errors import ReadError
from murmur_jax.meaning.dictionaries import is_dictionary, read_dictionary
from murmur_jax.meaning.file import from_dict, naming, to_dict
from murmur_jax.meaning.value import Meaning

MAX_MEANING_BYTES = 10_000_000
_SYNTAXES = {".toml": "TOML", ".json": "JSON", ".jsonld": "JSON", ".yml": "YAML", ".yaml": "YAML"}


def read_meaning(given: str | os.PathLike[str] | Mapping[str, Any] | Meaning, table: Table) -> Meaning:
    """The partial meaning that a user gives for a table.

    Args:
      given: the path of a meaning file, a Frictionless data package, CSVW metadata or a dbt schema; the content of
        any of these as a mapping; or a `Meaning`.
      table: the table whose columns it must name.

    Raises:
      ReadError: it cannot be read, is malformed, or names a column that the table lacks.
    """
    with naming(os.fspath(given) if isinstance(given, str | os.PathLike) else "meaning"):
        if isinstance(given, str | os.PathLike):
            document = _load(Path(given))
        else:
            document = to_dict(given) if isinstance(given, Meaning) else given
        if not isinstance(document, Mapping):
            raise ReadError("it is neither a meaning file nor a data dictionary; --save-meaning writes one to edit")
        return read_dictionary(document, table) if is_dictionary(document) else from_dict(document, table)


def _load(file: Path) -> Any:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_MEANING_BYTES + 1)
    except OSError as error:
        raise ReadError(error.strerror or str(error)) from None
    if len(data) > MAX_MEANING_BYTES:
        raise ReadError(f"the file is larger than the limit of {MAX_MEANING_BYTES // 1_000_000} MB")
    text = (data and UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""
    syntax = _SYNTAXES.get(file.suffix.lower()) or ("JSON" if text.lstrip().startswith("{") else "TOML")
    parsers: dict[str, Callable[[str], Any]] = {"TOML": tomllib.loads, "JSON": json.loads, "YAML": _parse_yaml}
    try:
        return parsers[syntax](text)
    except (ValueError, RecursionError) as error:
        raise ReadError(f"it is not valid {syntax}: {' '.join(str(error).split())}") from None


def _parse_yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(error) from None
