"""The two writers, on the requests that describing graphs makes. Agreement is the share of identical texts."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from murmur_jax.models import hub
from murmur_jax.rewording import writers
from murmur_jax.rewording.prompts import Prompts, read_demonstrations
from murmur_jax.rewording.requests import Write, tuned_source
from murmur_jax.runtime.pmapped import rows_factor
from tasks.benchmarks import Options, Row, workloads
from tasks.benchmarks.racing import Contest, flops_per_token, race, same_share

_LEAST_SAME = 0.8  # One near tie changes the rest of a text.


def _requests(options: Options) -> list[Write]:
    """But for second tries, which urge the names on the model as no peer can."""
    return [request for request in workloads.wording_requests(Write, options) if not request.names]


def _fitted(limits: writers.Limits, options: Options) -> writers.Limits:
    """A random model never ends a text, so then all of them get one length."""
    limits = limits._replace(keeps_unfinished=True)
    return limits._replace(slack=32, max_text=32) if options.is_random else limits


def _race(
    writer: writers.Writer,
    requests: Sequence[Write],
    peers: Callable[[], Iterable[tuple[str, Any]]],
    flops: Callable[[list[str]], float],
    options: Options,
) -> Row:
    def runs() -> Iterator[Any]:
        yield from ((name, write and functools.partial(write, requests)) for name, write in peers())

    contest = Contest("texts", len(requests), same_share, 0 if options.is_random else _LEAST_SAME, admits_any=True)
    return race(contest, lambda: [proposal.text for proposal in writer.submit(requests)()], runs(), flops)


def _tokens(writer: Any, texts: Iterable[str]) -> int:
    return sum(map(len, writer.tokenizer.encode_batch_fast(list(texts))))


def decode_t5(options: Options) -> Iterator[Row]:
    requests, limits = workloads.sample(_requests(options), 256 * rows_factor()), _fitted(writers.Limits(), options)
    writer = writers.load_tuned(options.modules.wording_adapter, limits=limits)

    def peers() -> Any:
        from tasks.benchmarks.peers.decoders import t5_writers

        return t5_writers(options.modules, limits)

    def flops(texts: list[str]) -> float:
        model, common = writer.replicas.params
        reading = [(layer.cross.key, layer.cross.value) for layer in model.decoder.layers]
        writing = (
            flops_per_token(model.decoder.layers) - flops_per_token(reading) + 2 * len(common) * model.config.d_model
        )
        read = flops_per_token(model.encoder.layers, reading) * _tokens(writer, map(tuned_source, requests))
        return read + writing * _tokens(writer, texts)

    yield _race(writer, requests, peers, flops, options)


def decode_prompted(options: Options) -> Iterator[Row]:
    requests, prompts = workloads.sample(_requests(options), 32 * rows_factor()), Prompts(read_demonstrations())
    folder = hub.find_checkpoint(options.prompted or writers.DEFAULT_PROMPTED_MODEL)
    limits = _fitted(writers.PROMPT_LIMITS, options)
    writer: Any = writers.load_prompted(str(folder), prompts, limits)

    def peers() -> Any:
        from tasks.benchmarks.peers.decoders import prompted_writers

        return prompted_writers(folder, prompts, limits)

    def flops(texts: list[str]) -> float:
        model, read = writer.replicas.params, _tokens(writer, map(prompts.suffix, requests))
        return flops_per_token(model.layers) * read + flops_per_token(model.layers, model.words) * _tokens(
            writer, texts
        )

    yield _race(writer, requests, peers, flops, options)
