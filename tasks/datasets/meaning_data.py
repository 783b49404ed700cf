"""Tables with model-written labels of what they mean. docs/training.md says how the labels were made."""

import functools
import json
import os
import random
import urllib.parse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
import urllib3

from murmur_jax.data.table import Table
from murmur_jax.errors import ReadError
from murmur_jax.files import write_whole
from murmur_jax.readers.registry import read
from tasks.datasets.examples import Example, Load

LABELS = Path(__file__).with_name("meaning_labels")
_MAX_ROWS = 1000  # The first are kept, and not a sample, so that a panel stays a panel.
_GENERIC = ("-", "entry", "row", "record", "observation")
_STYLES: tuple[Callable[[str], str], ...] = (
    str.capitalize,
    str.title,
    lambda words: words.replace(" ", "_"),
    lambda words: words.title().replace(" ", ""),
    lambda words: words.upper().replace(" ", ""),
)


class ColumnLabel(NamedTuple):
    header: str
    use: str  # One of `scoring.requests.USES`.
    form: str  # Of a measure: "c" for a count, "m" for a mass noun, "n" for any other, "x" if the header is unclear.
    better: str
    phrase: str


class Labels(NamedTuple):
    nouns: list[str]  # For a row, best first.
    marks: dict[str, list[int]]  # The columns that are the main one, the name, the time and so on.
    columns: list[ColumnLabel]

    @classmethod
    def of(cls, example: Example) -> "Labels":
        nouns, marks, columns = json.loads(example.references[0])
        return cls(nouns, marks, [ColumnLabel(*column) for column in columns])

    @property
    def accepted_nouns(self) -> list[str]:
        """A word such as "entry" is "", and will do only where a reader could think of nothing better."""
        is_unknown = "-" in self.nouns or self.nouns[0] in _GENERIC
        return [noun for noun in self.nouns if noun not in _GENERIC] + [""] * is_unknown


def meaning(load: Load, split: str) -> Iterator[Example]:
    """Each table's labelled columns, with its labels as the reference and its source as the group."""
    pages = functools.cache(lambda: {example.id: example for example in load("logic2text", "train")})
    for line in (LABELS / f"{split}.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        header, title = tuple(column[0] for column in record["columns"]), ""
        if record["source"] == "wikipedia":
            rows, title = pages()[record["file"]].rows, pages()[record["file"]].title
        elif not (rows := record.get("rows")):
            table = read(_fetched(record))
            assert isinstance(table, Table)
            table = table.take(table.every_row[:_MAX_ROWS])
            rows = tuple(zip(*(table.column(name).source for name in header), strict=True))
        labels = json.dumps([record[key] for key in Labels._fields])
        cut = tuple(tuple(row[: len(header)]) for row in rows)
        yield Example(record["file"], (labels,), title=title, header=header, rows=cut, group=record["source"])


def _fetched(record: dict[str, Any]) -> Path:
    """The table's file under MURMUR_DATA_DIR; or without that, a download of its pinned commit."""
    local = os.environ.get("MURMUR_DATA_DIR")
    file = Path(local or platformdirs.user_cache_path("murmur-jax")).expanduser() / record["file"]
    url = f"https://raw.githubusercontent.com/{record['repo']}/{record['commit']}/{urllib.parse.quote(record['path'])}"
    if not file.exists():
        try:
            response = None if local else urllib3.request("GET", url, timeout=60)
        except urllib3.exceptions.HTTPError:
            response = None
        if not response or response.status != 200:
            raise ReadError(f"{record['file']} is missing: get {url} and put it at $MURMUR_DATA_DIR/{record['file']}")
        write_whole(file, response.data)
    return file


def varied(example: Example, rng: random.Random) -> Example:
    """The table as another author might have saved it: with other headers, fewer rows, and fewer columns."""
    labels = Labels.of(example)
    marked = {at for mark, columns in labels.marks.items() for at in columns[: 1 if mark == "main" else None]}
    share = rng.choice([1, 0.8, 0.5])
    kept = [at for at in range(len(example.header)) if at in marked or at < 2 or rng.random() < share]
    if rng.random() < 0.2:
        rng.shuffle(kept)
    style, columns = rng.choice(_STYLES) if rng.random() < 0.7 else None, [labels.columns[at] for at in kept]
    columns = [
        c._replace(header=style(c.phrase)) if style and c.form != "x" and rng.random() < 0.9 else c for c in columns
    ]
    rows = example.rows
    if len(rows) > 12 and rng.random() < 0.4 and not labels.marks.keys() & {"entity", "weight", "metric", "unit"}:
        rows = tuple(rng.sample(rows, rng.randint(6, min(len(rows), 80))))
    marks = {mark: [kept.index(at) for at in own if at in kept] for mark, own in labels.marks.items()}
    return example._replace(
        references=(json.dumps([labels.nouns, marks, columns]),),
        title=example.title if rng.random() < 0.5 else "",
        header=tuple(column.header for column in columns),
        rows=tuple(tuple(row[at] for at in kept) for row in rows),
    )
