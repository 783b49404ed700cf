"""Answers the searches' requests for texts and for entailment."""

import collections
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from murmur_jax.models import adapters
from murmur_jax.runtime.compile_cache import use_compile_cache
from murmur_jax.runtime.pmapped import Pmapped, Replicas
from murmur_jax.scoring import nli
from murmur_jax.wording.requests import Entails, Write
from murmur_jax.wording.writers import Writer

_WEIGHTS = Path(__file__).parent.parent / "weights"
# The prompted wording's gate has seen no WebNLG, and so is free of its licence.
SHIPPED_GATES = {"tuned": _WEIGHTS / "gate_webnlg", "prompted": _WEIGHTS / "gate"}
_TOKENS_PER_CPU = 320
_SEARCHES_PER_CPU = 128
_REMEMBERED = 50_000


def load_gate(adapter: str | os.PathLike[str], *, base: str | None = None) -> nli.Entailment:
    weights, settings = adapters.load_adapter(Path(adapter), role="gate")
    return nli.load_entailment(base or settings["base"], weights)


class WordingService:
    def __init__(self, writer: Writer, judge: nli.Entailment) -> None:
        use_compile_cache()
        self.writer, self._judge, replicas = writer, judge, Replicas(judge.params)
        self.group_size = _SEARCHES_PER_CPU * replicas.capacity  # Searches that are best run together.
        self.entailment = Pmapped(nli.entailment, replicas, lambda row: max(1, _TOKENS_PER_CPU // len(row.tokens)))
        self._known: collections.OrderedDict[Write | Entails, Any] = collections.OrderedDict()

    def forget(self) -> None:
        self._known.clear()

    def submit(self, batches: Sequence[Sequence[Write | Entails]]) -> Callable[[], list[list[Any]]]:
        """Starts on what has not been asked lately. The callable waits for a Proposal or a probability for each."""
        answers = {request: self._known.get(request) for batch in batches for request in batch}
        writes = [request for request, known in answers.items() if known is None and isinstance(request, Write)]
        pairs = [request for request, known in answers.items() if known is None and isinstance(request, Entails)]
        wait_for_texts = self.writer.submit(writes)
        rows = dict(zip(pairs, self._judge.encode(pairs), strict=True))
        rows = {pair: ids for pair, ids in rows.items() if len(ids) <= nli.LENGTHS[-1]}
        answers |= dict.fromkeys(pairs, 0.0)  # What is too long to read is not entailed.
        wait_for_scores = self.entailment.submit(
            [nli.PairBatch(*(a[0] for a in nli.padded([r]))) for r in rows.values()]
        )

        def collect() -> list[list[Any]]:
            answers.update(zip(writes, wait_for_texts(), strict=True))
            answers.update(zip(rows, map(float, wait_for_scores()), strict=True))
            self._known.update(answers)
            while len(self._known) > _REMEMBERED:
                self._known.popitem(last=False)
            return [[answers[request] for request in batch] for batch in batches]

        return collect
