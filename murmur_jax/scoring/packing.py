"""Turns requests into the fixed-shape rows that `saliency` takes."""

import functools
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import tokenizers

from murmur_jax.runtime.shapes import bucket, pad_rows
from murmur_jax.scoring.requests import Branch, Request, Step, TableView
from murmur_jax.scoring.table_once import TEXT_FIELDS, TRAIT_BUCKETS, SaliencyBatch, Steps

TABLE_BUCKETS = (64, 96, 192)
# The options and the steps of stem that a row holds. These pad the search's requests least.
ROW_SIZES = ((24, 8), (56, 16), (96, 16), (176, 16))
_TITLE_TOKENS = 20
_WORDS_PER_FIELD = 6
_TRAITS_PER_STEP = 14
_MAX_CHARACTERS = 2_000


class Packed(NamedTuple):
    row: Any  # A batch without its leading axis.
    options: int  # How many of its options are real.


class Tokenizer:
    """A tokenizer that remembers, since a search asks about the same few texts again and again."""

    def __init__(self, tokenizer: tokenizers.Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._start, self._separator = tokenizer.encode("").ids
        self.words = functools.lru_cache(maxsize=16_384)(self._words)

    def _words(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(text[:_MAX_CHARACTERS], add_special_tokens=False).ids)

    def table(self, view: TableView, limit: int) -> tuple[list[int], list[int]]:
        """At most `limit` tokens, shared evenly by the columns, and where each column starts."""
        tokens = [self._start, *self.words(view.title)[:_TITLE_TOKENS]]
        columns = [(self._separator, *self.words(column)) for column in view.columns]
        share = max(map(len, columns), default=0)
        while share > 1 and len(tokens) + sum(min(len(column), share) for column in columns) > limit:
            share -= 1
        anchors = []
        for column in columns:
            anchors.append(min(len(tokens), limit - 1))
            tokens += column[:share]
        return tokens[:limit], anchors

    def padded_table(self, view: TableView) -> tuple[np.ndarray, list[int]]:
        tokens, anchors = self.table(view, TABLE_BUCKETS[-1])
        return pad_rows([tokens], 1, bucket(len(tokens), TABLE_BUCKETS))[0], anchors


@functools.lru_cache(maxsize=16_384)
def trait_id(trait: str, buckets: int = TRAIT_BUCKETS) -> int:
    """Hashing spares a vocabulary, so a new module needs training but no new format."""
    return 1 + zlib.crc32(trait.encode()) % (buckets - 1)


class Packer:
    """Turns a request into rows for `saliency`.

    A row's shape depends on its own request alone, so its scores do not depend on the rest of the batch.
    """

    def __init__(self, tokenizer: tokenizers.Tokenizer) -> None:
        self.tokenizer = Tokenizer(tokenizer)

    def pack(self, request: Request) -> list[Packed]:
        """Rows whose real options, taken in order, are those of the request's branches."""
        table, anchors = self.tokenizer.padded_table(request.view)
        rows = []
        for branches in _fill_rows(request.branches):
            options = sum(len(branch.options) for branch in branches)
            stem = len({prefix for branch in branches for prefix in _prefixes(branch.stem)})
            sizes = next(sizes for sizes in ROW_SIZES if options <= sizes[0] and stem <= sizes[1])
            rows.append(Packed(self._row(table, anchors, branches, *sizes), options))
        return rows

    def pack_example(self, request: Request, options: int, stem: int) -> SaliencyBatch:
        """One row of a fixed shape, for training."""
        tokens, anchors = self.tokenizer.table(request.view, TABLE_BUCKETS[-1])
        return self._row(pad_rows([tokens], 1, TABLE_BUCKETS[-1])[0], anchors, request.branches, options, stem)

    def _row(
        self, table: np.ndarray, anchors: list[int], branches: Sequence[Branch], size: int, stem_size: int
    ) -> SaliencyBatch:
        slots = {
            prefix: slot for slot, prefix in enumerate(dict.fromkeys(p for b in branches for p in _prefixes(b.stem)))
        }

        def encode(groups: Sequence[Branch], count: int) -> Steps:
            steps = [step for group in groups for step in group.options]
            follows, start = np.zeros((count, stem_size), bool), 0
            for group in groups:
                follows[start : start + len(group.options), [slots[prefix] for prefix in _prefixes(group.stem)]] = True
                start += len(group.options)
            texts = [self.tokenizer.words(text) for step in steps for text in (step.header, step.argument, step.result)]
            traits = [[trait_id(trait) for trait in (step.module, *step.traits)] for step in steps]
            anchor = pad_rows([[anchors[step.column] if step.column >= 0 else 0 for step in steps]], 1, count)[0]
            words = pad_rows(texts, count * TEXT_FIELDS, _WORDS_PER_FIELD).reshape(count, TEXT_FIELDS, -1)
            return Steps(words, pad_rows(traits, count, _TRAITS_PER_STEP), anchor, follows)  # type: ignore[arg-type]

        stem = [Branch(prefix[:-1], prefix[-1:]) for prefix in slots]
        return SaliencyBatch(table, encode(stem, stem_size), encode(branches, size))  # type: ignore[arg-type]


def _prefixes(stem: tuple[Step, ...]) -> list[tuple[Step, ...]]:
    return [stem[:end] for end in range(1, len(stem) + 1)]


def _fill_rows(branches: Sequence[Branch]) -> Iterator[list[Branch]]:
    """Fills each row until its options or its stem run out, splitting a branch where need be."""
    row: list[Branch] = []
    stems: set[tuple[Step, ...]] = set()
    room = most_options = ROW_SIZES[-1][0]
    for stem, options in branches:
        while options:
            if not room or len(stems.union(_prefixes(stem))) > ROW_SIZES[-1][1]:
                yield row
                row, stems, room = [], set(), most_options
            row.append(Branch(stem, options[:room]))
            stems.update(_prefixes(stem))
            options, room = options[room:], room - len(row[-1].options)
    if row:
        yield row
