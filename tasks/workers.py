"""Spreads the host's work over processes. They read, search and word; this process alone holds the devices."""

import collections
import functools
import itertools
import multiprocessing
import multiprocessing.connection
import os
import queue
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax

from murmur_jax.errors import MurmurError
from tasks.corpus import Chunk
from tasks.systems.base import Services

Work = Callable[[Chunk, Services], Any]


class _Message(NamedTuple):
    worker: int
    ticket: int
    kind: str  # "next" with the last chunk's result, "attribute", "submit" or "failed".
    service: str = ""
    content: Any = None


class _Link:
    """A worker's end of its queues. Replies may overtake one another, so each is claimed by its ticket."""

    def __init__(self, worker: int, inbox: Any, outbox: Any) -> None:
        self._worker, self._inbox, self._outbox = worker, inbox, outbox
        self._tickets, self._replies = itertools.count(), dict[int, Any]()

    def send(self, kind: str, service: str = "", content: Any = None) -> Callable[[], Any]:
        self._outbox.put(_Message(self._worker, ticket := next(self._tickets), kind, service, content))

        def wait() -> Any:
            while ticket not in self._replies:
                self._replies.update([self._inbox.get()])
            return self._replies.pop(ticket)

        return wait


class _RemoteService:
    def __init__(self, link: _Link, name: str) -> None:
        self.submit = functools.partial(link.send, "submit", name)
        self._attribute = functools.cache(lambda attribute: link.send("attribute", name, attribute)())

    def __getattr__(self, name: str) -> Any:
        return self._attribute(name)


def _work(work: Work, worker: int, inbox: Any, outbox: Any) -> None:
    def leave_with_parent() -> None:
        multiprocessing.connection.wait([multiprocessing.parent_process().sentinel])  # type: ignore[union-attr]
        os._exit(1)

    jax.config.update("jax_platforms", "cpu")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    threading.Thread(target=leave_with_parent, daemon=True).start()
    link, result = _Link(worker, inbox, outbox), None
    services = functools.cache(functools.partial(_RemoteService, link))
    try:
        while chunk := link.send("next", content=result)():
            result = chunk.number, work(chunk, services)
    except MurmurError as error:
        link.send("failed", content=error)()


def run(work: Work, chunks: Iterator[Chunk], services: Services, count: int) -> Iterator[tuple[int, Any]]:
    """Each chunk's number and result, as it is finished. Requests that arrive together share their device calls."""
    context = multiprocessing.get_context("spawn")  # Forking is unsafe once JAX has started its threads.
    inbox, outboxes = context.Queue(), [context.Queue() for _ in range(count)]
    processes = {
        at: context.Process(target=_work, args=(work, at, outboxes[at], inbox), daemon=True) for at in range(count)
    }
    busy = dict(processes)
    in_flight: list[tuple[list[_Message], Callable[[], Sequence[Any]]]] = []

    def reply(message: _Message, content: Any) -> None:
        outboxes[message.worker].put((message.ticket, content))

    try:
        for process in processes.values():
            process.start()
        while busy:
            asking = collections.defaultdict(list)
            for message in _arrivals(inbox, waits=not in_flight):
                if message.kind == "failed":
                    raise message.content
                if message.kind == "submit":
                    asking[message.service].append(message)
                elif message.kind == "attribute":
                    value = getattr(services(message.service), message.content)
                    reply(message, -(-value // count) if message.content == "group_size" else value)
                else:
                    reply(message, chunk := next(chunks, None))
                    busy = {at: process for at, process in busy.items() if chunk or at != message.worker}
                    yield from [message.content] if message.content else ()
            # New calls are started before the last ones are collected, so that the devices are never left waiting.
            started = [
                (group, services(name).submit([r for m in group for r in m.content])) for name, group in asking.items()
            ]
            for group, wait in in_flight:
                answers = iter(wait())
                for message in group:
                    reply(message, list(itertools.islice(answers, len(message.content))))
            in_flight = started
            if dead := [process.exitcode for process in busy.values() if not process.is_alive()]:
                raise ChildProcessError(f"a worker ended with status {dead[0]}; the same command goes on from here")
    finally:
        for process, outbox in zip(processes.values(), outboxes, strict=True):
            outbox.cancel_join_thread()
            if process.pid:
                process.kill()


def _arrivals(inbox: Any, *, waits: bool) -> Iterator[_Message]:
    try:
        yield inbox.get(waits, timeout=1)
        while True:
            yield inbox.get_nowait()
    except queue.Empty:
        return
