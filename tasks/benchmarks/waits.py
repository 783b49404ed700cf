"""How long users wait, through the command and in a warm Python process. The yardstick is importing JAX and Flax."""

import contextlib
import csv
import functools
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import murmur_jax
from murmur_jax import engines
from murmur_jax.errors import ModelError, ReadError
from tasks.benchmarks import Options, Row, in_own_process, workloads
from tasks.benchmarks.racing import REPEATS, gigabytes, rounded, timed
from tasks.datasets.examples import Example

_IMPORT = "import jax, flax.nnx"


class _Case(NamedTuple):
    name: str
    files: Sequence[Path]
    is_small: bool = (
        True  # Then it is timed several times, the first with nothing compiled. Others use the usual cache.
    )
    form: str = "text"


def _run(arguments: Sequence[object], cache: Path | None) -> tuple[float, float]:
    """The seconds and the peak memory of a Python process."""
    own_cache = {"JAX_COMPILATION_CACHE_DIR": str(cache), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0.1"}
    environment = {**os.environ, **(own_cache if cache else {})}
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, env=environment)
    seconds, (_, status, usage) = timed(lambda: os.wait4(process.pid, 0))
    if code := os.waitstatus_to_exitcode(status):
        raise ModelError(f"the command that was being timed ended with {code}")
    return seconds, gigabytes(usage)


def _saved(example: Example, file: Path) -> Path:
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([example.header, *example.rows])
        out.writelines(f"{' | '.join(triple)}\n" for triple in example.triples)
    return file


def _is_readable(file: Path) -> bool:
    """A few of LogicNLG's headers hold numbers, and need an option."""
    with contextlib.suppress(ReadError):
        return bool(murmur_jax.read_all(file))
    return False


def write_cases(options: Options, folder: Path) -> list[_Case]:
    rng, count = random.Random(0), options.limit * 1000 // 64
    real = [*workloads.load("logicnlg", options.split), *workloads.load("logicnlg", "validation")]
    files = (_saved(each, folder / f"{at}.csv") for at, each in enumerate(real))
    corpus = list(itertools.islice(filter(_is_readable, files), count))
    table = _saved(workloads.made_up_table(rng, 1000 * count), folder / "large.csv")
    graph = _saved(workloads.made_up_graph(rng, 3 * count // 10), folder / "large.txt")
    return [
        _Case("one table", [options.examples / "medals.csv"]),
        _Case("one table as HTML", [options.examples / "medals.csv"], form="html"),
        _Case("one graph of 7 triples", [options.examples / "observatory.ttl"]),
        _Case(f"{len(corpus) // 4:,} tables", corpus[: len(corpus) // 4], is_small=False),
        _Case(f"{len(corpus):,} tables", corpus, is_small=False),
        _Case(f"a table of {1000 * count:,} rows", [table], is_small=False),
        _Case(f"a graph of {3 * count // 10:,} triples", [graph], is_small=False),
    ]


def _through_command(case: _Case, models: dict[str, str], folder: Path) -> Row:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in models.items()]
    command = ["-m", "murmur_jax", "describe", *case.files, "--format", case.form, *flags]
    cache = folder / case.name if case.is_small else None
    first = rounded(_run(command, cache)[0]) if cache else None
    runs = [(_run(command, cache), _run(["-c", _IMPORT], cache)[0]) for _ in range(REPEATS if case.is_small else 1)]
    ours, peer = statistics.median(run[0][0] for run in runs), statistics.median(run[1] for run in runs)
    return {
        "name": f"waits: {case.name}",
        "unit": "seconds",
        "ours": rounded(ours),
        "peer": rounded(peer),
        "peer_name": _IMPORT,
        "ratio": rounded(peer / ours),
        "first_run": first,
        "peak_gigabytes": max(run[0][1] for run in runs),
    }


def _through_python(case: _Case, models: dict[str, Any], options: Options) -> float:
    forget_tables = workloads.forgetting(options)

    def describe() -> list[str]:
        forget_tables()
        engines.wording_service(options.modules).forget()
        found = murmur_jax.describe_many(case.files, **models)
        return [each.to_html() if case.form == "html" else each.text for each in found]

    return rounded(statistics.median(timed(describe)[0] for _ in range(REPEATS if case.is_small else 1)))


def waits(options: Options) -> Iterator[Row]:
    named = {
        "adapter": options.adapter,
        "meaning_adapter": options.meaning_adapter,
        **{k: getattr(options.modules, k) for k in ("wording_adapter", "gate_adapter")},
    }
    models = {name: value for name, value in named.items() if value}
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so this one must stay small.
        cases = in_own_process("waits", "write_cases", options, Path(folder))
        rows = [*map(functools.partial(_through_command, models=models, folder=Path(folder)), cases)]
        # Only now may this process take the devices.
        for case, row in zip(cases, rows, strict=True):
            yield row | {"in_python": _through_python(case, models, options)}
