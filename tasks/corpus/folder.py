"""Streams a corpus as numbered chunks of inputs, which are listed without being read."""

import contextlib
import hashlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from murmur_jax.data.graph import Graph
from murmur_jax.errors import ReadError
from murmur_jax.readers.registry import read_all
from tasks.datasets.examples import numbered_lines, parse_example
from tasks.systems.base import Input

_LINES_SEEN = 10


class Item(NamedTuple):
    """One input: a file, a line of JSON Lines, or an entry of WebNLG's XML."""

    name: str
    content: Path | bytes | Graph

    def read(self) -> tuple[str | None, list[Input]]:
        """The id that a line gives itself, and the inputs. A workbook or a page may hold several."""
        if isinstance(self.content, bytes):
            example = parse_example(self.content, "")
            return example.id or None, [Input.of(example)]
        return None, [Input(each) for each in read_all(self.content)]


class Chunk(NamedTuple):
    number: int
    items: list[Item]

    def digest(self) -> bytes:
        return hashlib.sha256(b"".join(repr(name).encode() + _digest(each) for name, each in self.items)).digest()[:8]


def _files(path: Path, out: Path) -> Iterator[Path]:
    if path.exists() and not (path.is_dir() or path.is_file()):
        raise ReadError(f"{path} is a pipe or a device, and a corpus is read twice; save it to a file")
    if not path.is_dir():
        yield path
    elif path.resolve() != out.resolve():
        for name in sorted(os.listdir(path)):
            if not name.startswith((".", "~$")):  # Hidden files, and the locks that Office leaves.
                yield from _files(path / name, out)


def _holds_examples(file: Path) -> bool:
    """JSON Lines may also be one table, with a row on each line. A corpus may open with a bad line."""
    for _, line in itertools.islice(numbered_lines(file), _LINES_SEEN):
        with contextlib.suppress(ReadError):
            if (example := parse_example(line, "")).triples or example.rows:
                return True
    return False


def _items_of(file: Path) -> Iterable[Item]:
    with contextlib.suppress(ReadError, OSError):  # Reading it again records the cause.
        if file.suffix.lower() in (".jsonl", ".ndjson") and _holds_examples(file):
            return (Item(f"{file}:{number}", line) for number, line in numbered_lines(file))
        if file.suffix.lower() == ".xml" and len(found := read_all(file)) > 1:
            return [Item(f"{file}:{number}", each) for number, each in enumerate(found, 1) if isinstance(each, Graph)]
    return [Item(str(file), file)]


class Corpus(NamedTuple):
    paths: Sequence[Path]
    out: Path  # Never an input, even when it lies in an input's folder.

    def items(self) -> Iterator[Item]:
        for path in self.paths:
            if not path.exists():
                raise ReadError(f"{path} does not exist")
            yield from (item for file in _files(path, self.out) for item in _items_of(file))

    def chunks(self, size: int) -> Iterator[Chunk]:
        items = self.items()
        return itertools.starmap(Chunk, enumerate(iter(lambda: list(itertools.islice(items, size)), [])))

    def survey(self, size: int) -> tuple[int, list[bytes]]:
        """How many inputs there are, and each chunk's digest."""
        found = [(len(chunk.items), chunk.digest()) for chunk in self.chunks(size)]
        return sum(count for count, _ in found), [digest for _, digest in found]

    def checked_chunks(self, size: int, digests: Sequence[bytes], is_wanted: Callable[[int], bool]) -> Iterator[Chunk]:
        """An input that came or went since the survey would shift the others, and some would be lost or doubled."""
        for chunk, digest in itertools.zip_longest(self.chunks(size), digests):
            if not chunk or not digest or ((is_due := is_wanted(chunk.number)) and chunk.digest() != digest):
                raise ReadError("the inputs changed during the run; put them back as they were, and run it again")
            if is_due:
                yield chunk


def _digest(content: Path | bytes | Graph) -> bytes:
    if not isinstance(content, Path):
        return content if isinstance(content, bytes) else repr(content.triples).encode()
    try:
        with content.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return b""
