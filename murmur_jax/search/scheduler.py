"""Runs many searches at once, merging their requests into shared device calls."""

import collections
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Protocol, TypeAlias

from murmur_jax.search.best_first import ResultT, Search

Submit: TypeAlias = Callable[[Sequence[Any]], Callable[[], Sequence[Any]]]  # Starts work; the callable waits for it.
_GROUPS = 2  # While the devices score one group's requests, the host advances the other.


class Service(Protocol):
    group_size: int  # Searches that are best run together.

    def submit(self, requests: Sequence[Any]) -> Callable[[], Sequence[Any]]: ...


def routed(service_for: Callable[[Any], Service]) -> Submit:
    """Sends each request to the service that answers its kind."""

    def submit(requests: Sequence[Any]) -> Callable[[], list[Any]]:
        services = [*map(service_for, requests)]
        own = {
            service: [r for r, s in zip(requests, services, strict=True) if s is service]
            for service in dict.fromkeys(services)
        }
        waits = {service: service.submit(its) for service, its in own.items()}

        def collect() -> list[Any]:
            answers = {service: iter(wait()) for service, wait in waits.items()}
            return [next(answers[service]) for service in services]

        return collect

    return submit


def run_searches(searches: Iterable[Search[ResultT]], submit: Submit, group_size: int) -> Iterator[ResultT]:
    """Yields each search's result in input order. Searches are drawn only as there is room for them."""
    waiting = enumerate(searches)
    results: dict[int, ResultT] = {}
    in_flight: collections.deque[tuple[dict[Hashable, list[tuple[int, Search[ResultT]]]], Callable[[], Sequence[Any]]]]
    in_flight = collections.deque([({}, list)] * _GROUPS)
    next_out = 0

    while in_flight:
        askers, wait = in_flight.popleft()
        answered = [(*asker, answer) for group, answer in zip(askers.values(), wait(), strict=True) for asker in group]
        fresh = ((index, search, None) for index, search in waiting)
        askers, active = collections.defaultdict(list), 0
        for index, search, answer in itertools.chain(answered, fresh):
            try:
                askers[search.send(answer)].append((index, search))  # Equal requests are scored once.
                active += 1
            except StopIteration as finished:
                results[index] = finished.value
            if active == group_size:
                break
        if askers:
            in_flight.append((askers, submit(list(askers))))
        while next_out in results:
            yield results.pop(next_out)
            next_out += 1


def together(searches: Iterable[Search[ResultT]]) -> Search[list[ResultT]]:
    """One search made of many, whose requests are tuples: each round sends all of them as one."""
    running = dict(enumerate(searches))
    answers: dict[int, Any] = dict.fromkeys(running)
    results: dict[int, ResultT] = {}
    while True:
        requests = {}
        for index, answer in answers.items():
            try:
                requests[index] = running[index].send(answer)
            except StopIteration as finished:
                results[index] = finished.value
        if not requests:
            return [results[index] for index in running]
        replies = iter((yield tuple(itertools.chain.from_iterable(requests.values()))))
        answers = {index: list(itertools.islice(replies, len(request))) for index, request in requests.items()}
