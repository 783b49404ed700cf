"""Answers the search's requests on this host's devices."""

import collections
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from murmur_jax.models.weights import for_inference
from murmur_jax.runtime.pmapped import Pmapped, Replicas
from murmur_jax.scoring.loading import Saliency
from murmur_jax.scoring.meaning_heads import MeaningHeads, beliefs, pack_columns, read_encoded
from murmur_jax.scoring.requests import ColumnBeliefs, ColumnsRequest, Request
from murmur_jax.scoring.table_once import EncodedTable, encode_table, score_steps

_CALLS_PER_GROUP = 8  # Rows come in several shapes, and each shape should still fill its calls.
_LEAST_GROUP = 64
_TOKENS_PER_CPU = 256  # On fewer, a call spends more on reading the weights than on multiplying.
_TABLES_PER_CPU = 2
_GROUPS_REMEMBERED = 3  # The scheduler has two in flight.


class SaliencyService:
    def __init__(self, scorer: Saliency) -> None:
        self.spec, self.packer = scorer.spec, scorer.packer
        self.replicas = Replicas(for_inference(scorer.params))
        # Requests that are best submitted together.
        self.group_size = max(_LEAST_GROUP, _CALLS_PER_GROUP * self.replicas.capacity)
        self.tables: collections.OrderedDict[bytes, EncodedTable] = collections.OrderedDict()
        self._shares_tables = scorer.spec.architecture == "table_once"
        self.encoder = Pmapped(encode_table, self.replicas, lambda tokens: self._rows_for(len(tokens)))
        if self._shares_tables:
            self.scorer = Pmapped(
                score_steps, self.replicas, lambda row: self._rows_for(sum(len(s.anchor) for s in row[1:]))
            )
        else:
            self.scorer = Pmapped(scorer.function, self.replicas)

    def _rows_for(self, tokens: int) -> int:
        return max(1, _TOKENS_PER_CPU // (tokens * self.replicas.factor))

    def submit(self, requests: Sequence[Request]) -> Callable[[], list[np.ndarray]]:
        """Starts scoring. The callable waits for each request's logits, one for every option in order."""
        packed = [self.packer.pack(request) for request in requests]
        rows = [part.row for parts in packed for part in parts]
        if self._shares_tables:
            tables = self.encoded([row.table for row in rows])
            rows = [(table, row.stem, row.options) for table, row in zip(tables, rows, strict=True)]
        wait = self.scorer.submit(rows)

        def collect() -> list[np.ndarray]:
            logits = iter(wait())
            return [np.concatenate([[], *(next(logits)[: part.options] for part in parts)]) for parts in packed]

        return collect

    def forget(self) -> None:
        self.tables.clear()
        self.packer.tokenizer.words.cache_clear()

    def encoded(self, tables: Sequence[Any]) -> list[EncodedTable]:
        """Encodes each table once. The result waits on the host, so that a later round may run on any device."""
        keys = [table.tobytes() for table in tables]
        unseen = {key: table for key, table in zip(keys, tables, strict=True) if key not in self.tables}
        self.tables.update(zip(unseen, self.encoder.submit(list(unseen.values()))(), strict=True))
        ready = [self.tables[key] for key in keys]
        for key in keys:
            self.tables.move_to_end(key)
        while len(self.tables) > _GROUPS_REMEMBERED * self.group_size:
            self.tables.popitem(last=False)
        return ready


class MeaningService:
    """Runs the meaning heads on a saliency service's encodings, so that one pass over a table serves both."""

    def __init__(self, heads: MeaningHeads, saliency: SaliencyService) -> None:
        self._saliency, self._nouns, self.group_size = saliency, heads.nouns, saliency.group_size
        self.heads = Pmapped(read_encoded, Replicas(heads), lambda _: _TABLES_PER_CPU)

    def submit(self, batches: Sequence[Sequence[ColumnsRequest]]) -> Callable[[], list[list[ColumnBeliefs]]]:
        """Starts on each search's requests. The callable waits for the beliefs about each request's columns."""
        rows = [pack_columns(self._saliency.packer.tokenizer, request) for batch in batches for request in batch]
        tables = self._saliency.encoded([row.table for row in rows])
        wait = self.heads.submit([(table, row.spans, row.traits) for table, row in zip(tables, rows, strict=True)])

        def collect() -> list[list[ColumnBeliefs]]:
            logits = iter(wait())
            return [[beliefs(next(logits), len(r.headers), self._nouns) for r in batch] for batch in batches]

        return collect
