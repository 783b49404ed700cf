"""Spreads the host's work over processes. They read, search and word; this process alone holds the devices."""

import collections
import functools
import itertools
import multiprocessing
import multiprocessing.connection
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax

from murmur_jax.errors import ConfigError, ModelError, MurmurError, ReadError
from tasks.corpus.folder import Chunk
from tasks.systems.base import Services

Work = Callable[[Chunk, Services], Any]
FATAL = (ModelError, ConfigError, MemoryError, jax.errors.JaxRuntimeError)  # Any other error is one input's.


def cause(error: Exception) -> str:
    return str(error) if isinstance(error, ReadError) else f"{type(error).__name__}: {error}"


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
        self._outbox.send(_Message(self._worker, ticket := next(self._tickets), kind, service, content))

        def wait() -> Any:
            while ticket not in self._replies:
                self._replies.update([self._inbox.get()])
            if isinstance(content := self._replies.pop(ticket), ReadError):
                raise content
            return content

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
    # A pipe tells when its worker dies. Replies go by queue, so that this process never waits for a worker to read.
    outboxes, processes, busy = [context.Queue() for _ in range(count)], [], {}
    in_flight: list[Callable[[], None]] = []

    def reply(message: _Message, content: Any) -> None:
        outboxes[message.worker].put((message.ticket, content))

    try:
        for worker, outbox in enumerate(outboxes):
            busy[worker], theirs = context.Pipe(duplex=False)
            with theirs:
                (process := context.Process(target=_work, args=(work, worker, outbox, theirs), daemon=True)).start()
            processes.append(process)
        while busy:
            asking = collections.defaultdict(list)
            for message in _arrivals([*busy.values()], waits=not in_flight):
                if message.kind == "failed":
                    raise message.content
                if message.kind == "submit":
                    asking[message.service].append(message)
                elif message.kind == "attribute":
                    value = getattr(services(message.service), message.content)
                    reply(message, -(-value // count) if message.content == "group_size" else value)
                else:
                    reply(message, chunk := next(chunks, None))
                    if not chunk:
                        del busy[message.worker]
                    yield from [message.content] if message.content else ()
            # New calls are started before the last ones are collected, so that the devices are never left waiting.
            started = [_serve(services(name), group, reply) for name, group in asking.items()]
            for finish in in_flight:
                finish()
            in_flight = started
    finally:
        for outbox in outboxes:
            outbox.cancel_join_thread()
        for process in processes:
            process.kill()


def _serve(service: Any, group: Sequence[_Message], reply: Callable[[_Message, Any], None]) -> Callable[[], None]:
    """Starts on the messages together. An input's error goes back to the worker that sent it, and to no other."""

    def give_up(error: Exception) -> None:
        if isinstance(error, FATAL):
            raise error
        if len(group) == 1:
            return reply(group[0], ReadError(cause(error)))
        for message in group:
            _serve(service, [message], reply)()
        return None

    def finish() -> None:
        try:
            answers = iter(wait())
        except Exception as error:
            return give_up(error)
        for message in group:
            reply(message, list(itertools.islice(answers, len(message.content))))
        return None

    try:
        wait = service.submit([request for message in group for request in message.content])
    except Exception as error:
        return functools.partial(give_up, error)
    return finish


def _arrivals(pipes: list[Any], *, waits: bool) -> list[_Message]:
    ready: list[Any] = multiprocessing.connection.wait(pipes, None if waits else 0)
    try:
        return [pipe.recv() for pipe in ready]
    except (EOFError, OSError):
        raise ChildProcessError("a worker was killed; the same command goes on from here") from None
