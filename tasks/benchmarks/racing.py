"""One contest: check that the peers agree with us, find the fastest of them, and time it and us in turn."""

import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import jax
import numpy as np

from murmur_jax.errors import ModelError
from murmur_jax.runtime.costs import matrix_rate
from murmur_jax.runtime.precision import chosen_precision
from tasks.benchmarks import Row

REPEATS = 3  # At least. Short runs get more.
_RACE_SECONDS = 20
_WARMS_UP = 10  # Seconds. A longer first run stands for its peer when the fastest is chosen.
Run = Callable[[], Any]  # Does the whole work, and returns its answers on the host.
Peers = Iterable[tuple[str, Run | None]]  # Made one at a time, the float32 reference first. None cannot run here.


class Contest(NamedTuple):
    unit: str
    amount: int  # Of the unit, in one run.
    agreement: Callable[[Any, Any], float]  # Of our answers and a peer's. 1 is whole.
    least_agreement: float = 0.8  # Below it, a peer does not do the same job, however fast.
    peer_amount: int = 0  # If the peer does only a sample.
    admits_any: bool = False  # Then only the reference has to agree.


def timed(run: Run) -> tuple[float, Any]:
    start, answers = time.perf_counter(), run()
    return time.perf_counter() - start, answers


def _first_run(run: Run) -> tuple[float, Any]:
    """Its seconds as they would be with nothing in the compile cache."""
    saved: list[float] = []

    def note(event: str, duration_secs: float, **_: Any) -> None:
        saved.append(duration_secs if event.endswith("compile_time_saved_sec") else 0)

    jax.monitoring.register_event_duration_secs_listener(note)
    seconds, answers = timed(run)
    return seconds + sum(saved), answers


def rounded(number: float) -> float:
    return float(f"{number:.3g}")


def gigabytes(usage: resource.struct_rusage) -> float:
    return rounded(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9)


def same_share(ours: Iterable[Any], theirs: Iterable[Any]) -> float:
    return statistics.fmean(a == b for a, b in zip(ours, theirs, strict=True))


def race(
    contest: Contest, ours: Run, peers: Peers, flops: Callable[[Any], float] | None = None, precision: str = ""
) -> Row:
    """`flops` counts the products that our answers needed, which are told against the device's matrix rate."""
    first, answers = _first_run(ours)
    peak, peer_amount = gigabytes(resource.getrusage(resource.RUSAGE_SELF)), contest.peer_amount or contest.amount
    settings: dict[str, Any] = {}
    fastest: tuple[float, str, Run] = (np.inf, "", ours)
    for name, run in peers:
        if run is None:
            settings[name] = "not available"
            continue
        seconds, theirs = timed(run)
        agreement = contest.agreement(answers, theirs)
        if not settings and not agreement >= contest.least_agreement:
            raise ModelError(f"we and {name} agree only to {agreement:.2f}")
        if seconds < _WARMS_UP or "compiled" in name:
            seconds, _ = timed(run)
        settings[name] = {"rate": rounded(peer_amount / seconds), "agreement": rounded(agreement)}
        if (contest.admits_any or agreement >= contest.least_agreement) and seconds < fastest[0]:
            fastest = seconds, name, run

    rates, end = list[tuple[float, float]](), time.perf_counter() + _RACE_SECONDS
    while len(rates) < REPEATS or (time.perf_counter() < end and len(rates) < 3 * REPEATS):
        rates.append((contest.amount / timed(ours)[0], peer_amount / timed(fastest[2])[0]))
    our_rate, their_rate = map(statistics.median, zip(*rates, strict=True))
    row = {
        "unit": f"{contest.unit}/s",
        "ours": rounded(our_rate),
        "peer": rounded(their_rate),
        "peer_name": fastest[1],
        "ratio": rounded(our_rate / their_rate),
        "ratios": [rounded(pick(a / b for a, b in rates)) for pick in (min, max)],
        "runs": len(rates),
        "amount": contest.amount,
        "compile_seconds": round(max(0, first - contest.amount / our_rate), 1),
        "peak_gigabytes": peak,
        "peak_gigabytes_with_peers": gigabytes(resource.getrusage(resource.RUSAGE_SELF)),
        "precision": precision or chosen_precision(),
        "device": jax.devices()[0].device_kind,
        "settings": settings,
    }
    if flops:
        ceiling = matrix_rate(row["precision"])
        share = flops(answers) * our_rate / contest.amount / ceiling
        row |= {"matrix_gigaflops": rounded(ceiling / 1e9), "share_of_matrix_rate": round(share, 2)}
    return row


def worst(rows: Mapping[str, Row]) -> Row:
    """One row for several models."""
    return {**min(rows.values(), key=lambda row: row["ratio"]), "models": dict(rows)}


def flops_per_token(*layers: Any) -> int:
    return 2 * sum(leaf.size for leaf in jax.tree.leaves(layers) if leaf.ndim == 2)
