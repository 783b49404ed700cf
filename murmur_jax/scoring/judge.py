"""Scores pairs of texts for entailment on this host's devices."""

from collections.abc import Callable, Sequence

import jax
import numpy as np

from murmur_jax.models.deberta import Deberta
from murmur_jax.models.weights import for_inference
from murmur_jax.runtime.pmapped import Pmapped, Replicas
from murmur_jax.scoring import nli

_TOKENS_PER_CHUNK = 128  # The fewest on which a CPU multiplies near its full rate.
_CHUNKS_PER_CPU = 8


def _rows_per_chunk(length: int) -> int:
    return max(1, _TOKENS_PER_CHUNK // length)


class Judge:
    def __init__(self, model: nli.Entailment) -> None:
        self.replicas = Replicas(for_inference(model.params))
        self._model = model._replace(params=self.replicas.params)

        def score(params: Deberta, batch: nli.PairBatch) -> jax.Array:
            if self.replicas.factor > 1:
                return nli.entailment(params, batch)
            return nli.entailment_in_chunks(params, batch, _rows_per_chunk(batch.tokens.shape[-1]))

        self.score = Pmapped(score, self.replicas, lambda row: _CHUNKS_PER_CPU * _rows_per_chunk(len(row.tokens)))

    def prepare(self) -> None:
        """Compiles or loads the programs for the commonest lengths."""
        for length in nli.LENGTHS[:3]:
            self.score.prepare(nli.PairBatch(np.zeros(length, np.int32), np.zeros(length, bool)))

    def submit(self, pairs: Sequence[tuple[str, str]]) -> Callable[[], list[float]]:
        """Starts scoring. The callable waits for each probability. What is too long to read is not entailed."""
        rows = {at: ids for at, ids in enumerate(self._model.encode(pairs)) if len(ids) <= nli.LENGTHS[-1]}
        wait = self.score.submit([nli.PairBatch(*(array[0] for array in nli.padded([ids]))) for ids in rows.values()])

        def collect() -> list[float]:
            scores = dict(zip(rows, map(float, wait()), strict=True))
            return [scores.get(at, 0.0) for at in range(len(pairs))]

        return collect
