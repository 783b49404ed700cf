"""Whole descriptions, against the same search run one input at a time on transformers.

The peer makes the model calls, and is then steered by our answers, so that both searches take the same course.
The meaning model has no PyTorch twin, so the peer runs ours, on one table at a time and with nothing remembered.
"""

import functools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np

from murmur_jax import engines, narrating, pipeline
from murmur_jax.models import hub
from murmur_jax.rewording.requests import Entails, Write
from murmur_jax.rewording.writers import Limits
from murmur_jax.runtime.pmapped import intercepted, rows_factor
from murmur_jax.scoring.cross_encoder import PairPacker
from murmur_jax.scoring.requests import Request
from tasks.benchmarks import Options, Row, workloads
from tasks.benchmarks.racing import Contest, Peers, race, same_share, timed
from tasks.benchmarks.scorers import random_head
from tasks.datasets.examples import Example

_SAMPLED = 12  # Of the inputs, for the peer.
Work = Callable[[Sequence[Any]], object]  # The model calls for a search's requests.


class _Steered(workloads.Recorder):
    def __init__(self, recorder: workloads.Recorder, work: Work) -> None:
        super().__init__(recorder)
        self.answers, self._work, self._seen = recorder.answers, work, set[Any]()

    def submit(self, requests: Sequence[Any]) -> Callable[[], list[Any]]:
        # Only saliency is not asked in batches. Like us, the peer answers nothing twice.
        asked = (each for request in requests for each in ([request] if isinstance(request, Request) else request))
        self._work(fresh := [each for each in dict.fromkeys(asked) if each not in self._seen])
        self._seen.update(fresh)
        return lambda: [self.answers[request] for request in requests]


def _race(
    unit: str,
    examples: Sequence[Example],
    describe: Callable[..., Any],
    services: Sequence[Any],
    forget: Callable[[], None],
    peers: Iterator[tuple[str, Sequence[Work]]],
) -> Row:
    """A peer has work for each service. Inputs are read afresh for each run, since they remember their figures."""
    recorders = [*map(workloads.Recorder, services)]

    def ours() -> list[str]:
        forget()
        return [each.text for each in describe(map(Example.read, examples), *recorders)]

    def theirs(works: Sequence[Work]) -> list[str]:
        forget()
        steered = [*map(_Steered, recorders, works)]
        return [next(describe([each.read()], *steered)).text for each in examples[:sampled]]

    def runs() -> Peers:
        yield from ((f"one at a time, {name}", functools.partial(theirs, works)) for name, works in peers)

    count, sampled = len(examples), min(len(examples), _SAMPLED)
    row = race(Contest(unit, count, lambda a, b: same_share(a[:sampled], b), 1, sampled), ours, runs())
    return row | {"device_busy": _busy_share(ours)}


def _busy_share(run: Callable[[], object]) -> float:
    """The share of a run's time in which some device call is under way."""
    spans = []

    def call(program: Any, *arguments: Any) -> Any:
        start, result = time.perf_counter(), jax.block_until_ready(program(*arguments))
        spans.append((start, time.perf_counter()))
        return result

    with intercepted(call):
        seconds, _ = timed(run)
    starts, ends = np.array(sorted(spans)).T
    reached = np.maximum.accumulate(ends)
    return round(float((reached - np.maximum(starts, [starts[0], *reached[:-1]])).sum() / seconds), 2)


def describe_tables(options: Options) -> Iterator[Row]:
    service, meaning = engines.saliency_service(options.adapter, None), workloads.meaning_service(options)
    examples = workloads.sample(workloads.load("logicnlg", options.split), options.limit * rows_factor())

    def peers() -> Iterator[tuple[str, Sequence[Work]]]:
        from tasks.benchmarks.peers.scorers import cross_encoders

        def work(score: Any, requests: Sequence[Any]) -> None:
            packer = PairPacker(tokenizer)
            score([pair for request in requests for pair in packer.pairs(request)])

        tokenizer = hub.read_tokenizer(folder := hub.find_checkpoint(service.spec.base))
        for name, score in cross_encoders(folder, random_head(folder), compiles=False):
            yield name, [functools.partial(work, score), lambda requests: meaning.submit([requests])()]

    describe = functools.partial(pipeline.describe_tables, n=5)
    yield _race("tables", examples, describe, [service, meaning], workloads.forgetting(options), peers())


def describe_graphs(options: Options) -> Iterator[Row]:
    service = engines.wording_service(options.modules)
    examples = workloads.sample(workloads.load("webnlg", options.split), options.limit * rows_factor())

    def peers() -> Iterator[tuple[str, Sequence[Work]]]:
        from tasks.benchmarks.peers import decoders, scorers

        def work(write: Any, judge: Any, asked: Sequence[Any]) -> None:
            write([request for request in asked if isinstance(request, Write)])
            judge([request for request in asked if isinstance(request, Entails)])

        writer, gate = decoders.tuned_checkpoint(options.modules)[0], scorers.gate_checkpoint(options.modules)
        for (name, t5), (_, nli) in zip(writer.settings(quantises=False), gate.settings(quantises=False), strict=True):
            models = decoders.t5_writer(writer.folder, t5, Limits()), scorers.judge(gate.folder, nli)
            yield f"transformers, {name}", [functools.partial(work, *models)]

    describe = functools.partial(narrating.describe_graphs, wording="tuned")
    yield _race("graphs", examples, describe, [service], service.forget, peers())
