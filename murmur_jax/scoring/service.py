"""Answers the search's requests on this host's devices."""

import collections
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from murmur_jax.models.weights import for_inference
from murmur_jax.runtime.pmapped import Pmapped, Replicas
from murmur_jax.scoring.loading import Saliency
from murmur_jax.scoring.requests import Request
from murmur_jax.scoring.table_once import EncodedTable, SaliencyBatch, encode_table, score_steps

_CALLS_PER_GROUP = 8  # Rows come in several shapes, and each shape should still fill its calls.
_LEAST_GROUP = 64
_TOKENS_PER_CPU = 256  # On fewer, a call spends more on reading the weights than on multiplying.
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
        wait = self.scorer.submit(self._with_encoded_tables(rows) if self._shares_tables else rows)

        def collect() -> list[np.ndarray]:
            logits = iter(wait())
            return [np.concatenate([[], *(next(logits)[: part.options] for part in parts)]) for parts in packed]

        return collect

    def forget(self) -> None:
        self.tables.clear()
        self.packer.tokenizer.words.cache_clear()

    def _with_encoded_tables(self, rows: list[SaliencyBatch]) -> list[Any]:
        """Encodes each table once. The result waits on the host, so that a later round may run on any device."""
        keys = [row.table.tobytes() for row in rows]
        unseen = {key: row.table for key, row in zip(keys, rows, strict=True) if key not in self.tables}
        self.tables.update(zip(unseen, self.encoder.submit(list(unseen.values()))(), strict=True))
        ready = [(self.tables[key], row.stem, row.options) for key, row in zip(keys, rows, strict=True)]
        for key in keys:
            self.tables.move_to_end(key)
        while len(self.tables) > _GROUPS_REMEMBERED * self.group_size:
            self.tables.popitem(last=False)
        return ready
