"""What every system is: settings, the services that hold its models, and searches that call on those services."""

import abc
import dataclasses
import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table
from murmur_jax.errors import ReadError
from murmur_jax.runtime.compile_cache import use_compile_cache
from murmur_jax.search.best_first import Search
from murmur_jax.search.scheduler import run_searches
from tasks.datasets.examples import Example
from tasks.datasets.outputs import Output

Services = Callable[
    [str], Any
]  # Gives a service by name. It has `submit` and `group_size`, and may be in another process.


class Input(NamedTuple):
    subject: Table | Graph | str
    path: str = ""  # A logical form to word, in place of a search.

    @classmethod
    def of(cls, example: Example) -> "Input":
        return cls(example.text or example.read(), example.path)

    def structured(self) -> Table | Graph:
        if isinstance(self.subject, str):
            raise ReadError("this system reads tables and graphs, not text")
        return self.subject


class Brief(NamedTuple):
    """What is wanted of a table."""

    sentences: int = 5
    style: Literal["findings", "paragraph"] = "findings"


@dataclasses.dataclass(frozen=True)
class System(abc.ABC):
    @abc.abstractmethod
    def load(self, service: str) -> Any:
        """Builds one of its services on this host's devices."""

    @abc.abstractmethod
    def write(self, inputs: Sequence[Input], brief: Brief, services: Services) -> Iterator[Output]:
        """An output for each of the inputs, which are all tables or all graphs."""

    def services(self) -> Services:
        use_compile_cache()
        return functools.cache(self.load)


class Batched:
    """Makes a service of a writer: each search asks for several texts at a time."""

    def __init__(self, writer: Any, group_size: int, **facts: Any) -> None:
        self._writer, self.group_size = writer, group_size
        vars(self).update(facts)

    def submit(self, batches: Sequence[Sequence[Hashable]]) -> Callable[[], list[list[Any]]]:
        distinct = list(dict.fromkeys(request for batch in batches for request in batch))
        wait = self._writer.submit(distinct)

        def collect() -> list[list[Any]]:
            answers = dict(zip(distinct, wait(), strict=True))
            return [[answers[request] for request in batch] for batch in batches]

        return collect


def ask(service: Any, requests: Iterable[Any]) -> Iterator[Any]:
    """The service's answer to each request, in order, with many in flight."""

    def one(request: Any) -> Search[Any]:
        return (yield request)

    return run_searches(map(one, requests), service.submit, service.group_size)
