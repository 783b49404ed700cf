"""Answers the searches' requests for texts and for entailment."""

import collections
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from murmur_jax.models import adapters
from murmur_jax.rewording.requests import Entails, Write
from murmur_jax.rewording.writers import Writer
from murmur_jax.runtime.pmapped import capacity
from murmur_jax.scoring import nli
from murmur_jax.scoring.judge import Judge

_WEIGHTS = Path(__file__).parent.parent / "weights"
# The prompted wording's gate has seen no WebNLG, and so is free of its licence.
SHIPPED_GATES = {"tuned": _WEIGHTS / "gate_webnlg", "prompted": _WEIGHTS / "gate"}
_SEARCHES_PER_CPU = 128
_REMEMBERED = 50_000


def load_gate(adapter: str | os.PathLike[str], *, base: str | None = None) -> nli.Entailment:
    weights, settings = adapters.load_adapter(Path(adapter), role="gate")
    return nli.load_entailment(base or settings["base"], weights, on_device=False)


class WordingService:
    def __init__(self, writer: Writer, load_judge: Callable[[], nli.Entailment]) -> None:
        self.writer, self._load_judge = writer, load_judge
        self.group_size = _SEARCHES_PER_CPU * capacity()  # Searches that are best run together.
        self._known: collections.OrderedDict[Write | Entails, Any] = collections.OrderedDict()

    @functools.cached_property
    def judge(self) -> Judge:
        """It loads while the first texts are being written."""
        judge = Judge(self._load_judge())
        judge.prepare()
        return judge

    def forget(self) -> None:
        self._known.clear()

    def submit(self, batches: Sequence[Sequence[Write | Entails]]) -> Callable[[], list[list[Any]]]:
        """Starts on what has not been asked lately. The callable waits for a Proposal or a probability for each."""
        answers = {request: self._known.get(request) for batch in batches for request in batch}
        writes = [request for request, known in answers.items() if known is None and isinstance(request, Write)]
        pairs = [request for request, known in answers.items() if known is None and isinstance(request, Entails)]
        wait_for_texts = self.writer.submit(writes)
        wait_for_scores = self.judge.submit(pairs)

        def collect() -> list[list[Any]]:
            answers.update(zip(writes, wait_for_texts(), strict=True))
            answers.update(zip(pairs, wait_for_scores(), strict=True))
            self._known.update(answers)
            while len(self._known) > _REMEMBERED:
                self._known.popitem(last=False)
            return [[answers[request] for request in batch] for batch in batches]

        return collect
