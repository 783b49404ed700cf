"""The three scorers, from text to scores on the host."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import nnx

from murmur_jax import engines, scoring
from murmur_jax.logic.state import State
from murmur_jax.meaning.profile import Profile
from murmur_jax.models import adapters, hub, t5
from murmur_jax.models.bert import BERT
from murmur_jax.models.weights import prefixed, with_weights
from murmur_jax.rewording import gate
from murmur_jax.rewording.requests import Entails
from murmur_jax.rewording.writers import DEFAULT_PROMPTED_MODEL, SHIPPED_ADAPTER
from murmur_jax.runtime.pmapped import rows_factor
from murmur_jax.runtime.shapes import pad_rows
from murmur_jax.scoring.cross_encoder import CrossBatch, CrossEncoder, PairPacker, cross_saliency
from murmur_jax.scoring.judge import Judge
from murmur_jax.scoring.requests import Request
from murmur_jax.scoring.service import SaliencyService
from murmur_jax.tables.steering import steer
from murmur_jax.tables.view import Viewer
from tasks.benchmarks import Options, Row, workloads
from tasks.benchmarks.racing import Contest, Peers, flops_per_token, race, rounded, same_share, timed, worst

_PAPERS_MODEL = "google-bert/bert-base-uncased"
_SAMPLED_CANDIDATES = 384  # For a cross-encoder on a CPU, which would take minutes over them all.
_TEXTS_PER_CALL = 8


def random_head(folder: Path) -> np.ndarray:
    """A cross-encoder's speed does not depend on its training."""
    size = BERT.read_config(folder).hidden_size
    return np.random.default_rng(0).normal(0, size**-0.5, size).astype(np.float32)


def cross_encoder(folder: Path) -> CrossEncoder:
    abstract = jax.eval_shape(lambda: CrossEncoder(BERT.read_config(folder), nnx.Rngs(0)))
    head = {"head/kernel": random_head(folder)[:, None], "head/bias": np.zeros(1, np.float32)}
    return jax.device_put(with_weights(abstract, prefixed("bert", BERT.read_weights(folder)) | head))


def _sampled_pairs(requests: Sequence[Request], folder: Path, count: int) -> list[list[int]]:
    packer = PairPacker(hub.read_tokenizer(folder))
    return workloads.sample([pair for request in requests for pair in packer.pairs(request)], count)


def saliency(options: Options) -> Iterator[Row]:
    """The peer, which is not charged for tokenising, must agree with our own cross-encoder."""
    tables = workloads.tables(options)
    requests, service = (
        workloads.saliency_requests(tables, options),
        SaliencyService(scoring.load_saliency(options.adapter)),
    )
    folder = hub.find_checkpoint(service.spec.base)
    pairs = _sampled_pairs(requests, folder, _SAMPLED_CANDIDATES * rows_factor())

    def ours() -> list[np.ndarray]:
        service.forget()
        size = service.group_size
        waits = [service.submit(requests[at : at + size]) for at in range(0, len(requests), size)]
        return [logits for wait in waits for logits in wait()]

    @functools.cache
    def expected() -> Any:
        checked = pairs[:64]
        batch: Any = pad_rows(checked, len(checked), max(map(len, checked)))
        return jax.jit(cross_saliency)(cross_encoder(folder), CrossBatch(batch))

    def peers() -> Peers:
        from tasks.benchmarks.peers.scorers import cross_encoders

        for name, score in cross_encoders(folder, random_head(folder), compiles=options.compiles_peers):
            yield name, functools.partial(score, pairs)

    def flops(_: Any) -> float:
        layers, one_of_each_table = service.replicas.params.bert.layers, {r.view: r for r in requests}.values()
        tokens = sum(int(np.count_nonzero(service.packer.pack(r)[0].row[0])) for r in one_of_each_table)
        return flops_per_token(layers) * (tokens + count) - count * flops_per_token([(a.key, a.value) for a in layers])

    count = sum(len(branch.options) for request in requests for branch in request.branches)
    contest = Contest(
        "candidates", count, lambda _, got: np.corrcoef(expected(), got[:64])[0, 1], peer_amount=len(pairs)
    )
    row = race(contest, ours, peers(), flops)
    profiles = engines.profiles(tables, workloads.meaning_service(options))
    papers = _papers_rates(profiles, requests, folder if options.is_random else hub.find_checkpoint(_PAPERS_MODEL))
    yield row | {"papers_setting": papers, "papers_ratio": rounded(row["ours"] / max(papers.values()))}


def _papers_rates(profiles: Iterable[Profile], requests: Sequence[Request], folder: Path) -> dict[str, float]:
    """BERT-base, reading the table's rows with each candidate."""
    from tasks.benchmarks.peers.scorers import cross_encoders

    scopes = (State.start(steer(profile, (), None).profile).scope for profile in profiles)
    whole = {Viewer(scope, "summary").table: Viewer(scope, "rows").table for scope in scopes}
    asked = [request._replace(view=whole[request.view]) for request in requests]
    pairs, rates = _sampled_pairs(asked, folder, 32 * rows_factor()), {}
    for name, score in cross_encoders(folder, random_head(folder), compiles=False):
        score(pairs[:2])
        rates[name] = rounded(len(pairs) / timed(functools.partial(score, pairs))[0])
    return rates


def entailment(options: Options) -> Iterator[Row]:
    """Agreement is the share of pairs that fall on the same side of the gate's threshold."""
    pairs, model = workloads.wording_requests(Entails, options), engines.gate(options.modules)
    judge = Judge(model)

    def peers() -> Peers:
        from tasks.benchmarks.peers.scorers import judges

        for name, score in judges(options.modules, compiles=options.compiles_peers):
            yield name, score and functools.partial(score, pairs)

    def agreement(*both: Sequence[float]) -> float:
        return same_share(*(np.greater_equal(scores, gate.THRESHOLD) for scores in both))

    flops = flops_per_token(list(model.params.layers)[:-1]) * sum(map(len, model.encode(pairs)))
    yield race(Contest("pairs", len(pairs), agreement, 0.98), lambda: judge.submit(pairs)(), peers(), lambda _: flops)


def fluency(options: Options) -> Iterator[Row]:
    """The pure function under `jit`, on WebNLG's references. T5 is given the graph, and Llama nothing."""
    tuned = adapters.load_adapter(Path(options.modules.wording_adapter or SHIPPED_ADAPTER), "wording")[1]["base"]
    models = {"t5": tuned, "llama": options.prompted or DEFAULT_PROMPTED_MODEL}
    yield worst({kind: _fluency(hub.find_checkpoint(name), options) for kind, name in models.items()})


def _fluency(folder: Path, options: Options) -> Row:
    model = scoring.load_language_model(folder)
    params, is_t5 = scoring.for_inference(model.params), isinstance(model.params, t5.T5)
    examples = workloads.sample(workloads.load("webnlg", options.split), options.limit * (4 if is_t5 else 1))
    pairs = [(each.source if is_t5 else "", each.references[0]) for each in examples]
    score, size = jax.jit(scoring.fluency), _TEXTS_PER_CALL * rows_factor()
    prompt_sizes, sizes = (
        np.array([len(model.tokenizer.encode(t)) for t in side]) for side in zip(*pairs, strict=True)
    )

    def ours() -> np.ndarray:
        order = np.argsort([len(model.tokenizer.encode(prompt + text)) for prompt, text in pairs])
        groups = (zip(*(pairs[i] for i in order[at : at + size]), strict=True) for at in range(0, len(order), size))
        scores = [score(params, model.batch(texts, prompts)) for prompts, texts in groups]
        return np.concatenate(scores)[np.argsort(order)]

    def peers() -> Peers:
        from tasks.benchmarks.peers.scorers import fluency_scorers

        for name, scorer in fluency_scorers(folder, compiles=options.compiles_peers):
            yield name, functools.partial(scorer, pairs)

    layers = (params.decoder if isinstance(params, t5.T5) else params).layers
    flops = sizes.sum() * flops_per_token(layers, params.words)
    flops += prompt_sizes.sum() * flops_per_token(params.encoder.layers) if isinstance(params, t5.T5) else 0
    contest = Contest("texts", len(pairs), lambda a, b: float(np.isclose(a, b, rtol=0.1).mean()))
    return race(contest, ours, peers(), lambda _: flops)
