"""Projects throughput on a pod from what can be counted and timed on one machine. No figure of it is a measurement."""

import collections
import functools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from murmur_jax.models.decoding import Decoded
from murmur_jax.rewording.writers import Limits
from murmur_jax.runtime.costs import count_flops
from murmur_jax.runtime.pmapped import CPUS_PER_ACCELERATOR, intercepted
from murmur_jax.training.config import build_config, read_settings
from murmur_jax.training.step import fresh_state, train_step
from tasks import systems
from tasks.datasets import catalogue
from tasks.evaluation import running
from tasks.jobs.running import JOBS
from tasks.systems.base import Brief, Input

CHIPS = (8, 32, 64, 256)
_ROWS_PER_CHIP = 16


class Pod(NamedTuple):
    """By default Cloud TPU v5e as Google specifies it. The utilisation and the link to the host are assumptions."""

    flops: float = 197e12  # In bfloat16, for each chip, as are the next three.
    memory_bandwidth: float = 819e9
    interconnect: float = 200e9
    host_link: float = 16e9
    chips_per_host: int = 8
    workers_per_host: int = 32
    utilisation: float = 0.4


def _size(tree: Any) -> int:
    return sum(leaf.nbytes for leaf in jax.tree.leaves(tree))


class _Tape:
    """Counts the device calls once, and then plays them back, so that only the host's time is left."""

    def __init__(self) -> None:
        self.owner_seconds, self.counts = 0.0, collections.defaultdict[str, float](float)
        self._results: dict[tuple[Any, ...], Any] = {}

    def call(self, program: Any, leaves: Any, batch: Any) -> Any:
        key = (program, *(leaf.flat[:4096].tobytes() for leaf in jax.tree.leaves(batch)))
        if key in self._results:
            return self._results[key]
        result = self._results[key] = jax.device_get(program(leaves, batch))
        trips: tuple[float, ...] = ()
        if isinstance(result, Decoded):  # No guess is counted as right.
            pace = Limits(slots=result.length.size // Limits(slots=1).rows(1)).pace(1, 1)
            steps = int(result.length.sum()) / pace.slots
            trips = steps, int(np.count_nonzero(result.length)) / pace.refill / steps
        self.counts["flops"] += count_flops(jax.make_jaxpr(program)(leaves, batch).jaxpr, trips)
        # An accelerator's call holds that many more rows.
        self.counts["weight_bytes"] += _size(leaves) * (trips[0] if trips else 1) / CPUS_PER_ACCELERATOR
        self.counts["link_bytes"] += _size((batch, result))
        return result

    def timed(self, function: Callable[..., Any], *arguments: Any) -> Any:
        start, result = time.process_time(), function(*arguments)
        self.owner_seconds += time.process_time() - start
        return result


class _Taped:
    """A service whose time counts as that of the process that holds the devices."""

    def __init__(self, service: Any, tape: _Tape) -> None:
        self._service, self._tape = service, tape

    def __getattr__(self, name: str) -> Any:
        return getattr(self._service, name)

    def submit(self, requests: Sequence[Any]) -> Callable[[], Any]:
        return functools.partial(self._tape.timed, self._tape.timed(self._service.submit, requests))


def generation(task: str, limit: int, pod: Pod) -> dict[str, Any]:
    examples, system = catalogue.load(task, "validation"), systems.load_system("murmur")
    chosen, tape = [examples[at] for at in running.sample(len(examples), limit)], _Tape()
    names = ["wording"] if chosen[0].triples else ["saliency", "meaning"]
    services = {name: _Taped(system.load(name), tape) for name in names}
    main = services[names[0]]  # It holds all that is remembered.
    main.forget()
    getattr(main, "judge", None)  # Its loading is no part of the work.

    def run() -> float:
        start = time.process_time()
        with intercepted(tape.call):
            collections.deque(system.write([*map(Input.of, chosen)], Brief(), services.__getitem__), 0)
        return time.process_time() - start

    run()
    main.forget()
    tape.owner_seconds = 0.0
    seconds = run()
    each = {**tape.counts, "owner_seconds": tape.owner_seconds, "worker_seconds": seconds - tape.owner_seconds}
    each = {name: total / len(chosen) for name, total in each.items()}
    per_host = {
        "arithmetic": pod.chips_per_host * pod.utilisation * pod.flops / each["flops"],
        "reading weights": pod.chips_per_host * pod.memory_bandwidth / each["weight_bytes"],
        "link to the host": pod.chips_per_host * pod.host_link / each["link_bytes"],
        "workers": pod.workers_per_host / each["worker_seconds"],
        "the process that holds the devices": 1 / each["owner_seconds"],
    }
    return _projected(
        f"generate {task}", each, lambda chips: {k: v * chips / pod.chips_per_host for k, v in per_host.items()}
    )


def training_run(file: Path, overrides: Sequence[str], pod: Pod) -> dict[str, Any]:
    """In bfloat16, with 16 rows on each chip."""
    settings = read_settings(file, overrides)
    config_type, make_job = JOBS[settings["task"]]
    job = make_job(config := build_config(config_type, settings))
    rows, state = np.arange(config.batch_size), jax.eval_shape(lambda: fresh_state(config, job.adapter))
    job.batch(0, rows)
    start, batches = time.process_time(), [job.batch(step, rows) for step in range(8)]
    seconds, trace = time.process_time() - start, jax.make_jaxpr(functools.partial(train_step, job, config))
    flops = sum(count_flops(trace(state, job.frozen, batch, 0).jaxpr) for batch in batches)
    examples = len(batches) * config.batch_size
    each = {"flops": flops / examples, "host_seconds": seconds / examples, "gradient_bytes": _size(job.adapter)}

    def rates(chips: int) -> dict[str, float]:
        ring = 2 * each["gradient_bytes"] * (chips - 1) / chips / pod.interconnect  # The seconds of one all-reduce.
        return {
            "arithmetic": chips * pod.utilisation * pod.flops / each["flops"],
            "summing gradients": chips * _ROWS_PER_CHIP / ring,
            "assembling batches": math.ceil(chips / pod.chips_per_host) / each["host_seconds"],
        }

    return _projected(f"train {file.stem}", each, rates)


def _projected(name: str, each: dict[str, float], rates: Callable[[int], dict[str, float]]) -> dict[str, Any]:
    def rounded(values: dict[Any, float]) -> dict[Any, float]:
        return {key: float(f"{value:.2g}") for key, value in values.items()}

    return {
        "name": name,
        "counted": rounded(each),
        "limits_on_8_chips": rounded(rates(CHIPS[0])),
        "projected_per_second": rounded({chips: min(rates(chips).values()) for chips in CHIPS}),
        "first_limit": min(largest := rates(CHIPS[-1]), key=largest.__getitem__),
    }


def project(configs: Path, limit: int, pod: Pod) -> Iterator[dict[str, Any]]:
    yield from (generation(task, limit, pod) for task in ("logicnlg", "webnlg"))
    small = {
        "saliency": ["max_paths=256", "validation_paths=1"],
        "wording_first": ["max_entries=400"],
        "graph2seq_gcn_webnlg": ["data=webnlg:validation"],
    }
    yield from (training_run(configs / f"{name}.toml", overrides, pod) for name, overrides in small.items())
