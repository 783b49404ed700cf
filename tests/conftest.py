import csv
import dataclasses
import io
import os
import random
import socket
import subprocess
import sys
import time
from pathlib import Path

import hypothesis
import numpy as np
import pytest

from murmur_jax import engines
from murmur_jax.cli import main
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import execute
from murmur_jax.meaning.headers import parse_header
from murmur_jax.scoring.requests import ENDS, FORMS, MARKS, USES, ColumnBeliefs
from murmur_jax.tables.findings.study import Study
from murmur_jax.tables.findings.survey import survey

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
FIXTURES = ROOT / "tests" / "fixtures"
TINY_BERT, TINY_T5, TINY_LLAMA, TINY_DEBERTA = (
    FIXTURES / f"tiny_{name}" for name in ("bert", "t5", "llama", "deberta")
)

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
hypothesis.settings.load_profile("seeded")


def table_of(text, title=None):
    header, *rows = csv.reader(io.StringIO("\n".join(line.strip() for line in text.strip().splitlines())))
    return Table.from_rows(header, rows, title=title)


def csv_of(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def random_rows(seed):
    """A header and rows with ties, gaps, repeats and every kind of cell."""
    rng = random.Random(seed)
    makers = {
        "Region": lambda: rng.choice(["North", "South", "East"]),
        "Points": lambda: str(rng.randint(0, 6)),
        "Price": lambda: f"${rng.randint(1, 4000) / 100:.2f}",
        "Founded": lambda: str(rng.randint(1990, 2000)),
        "Visit date": lambda: f"2021-0{rng.randint(1, 9)}-1{rng.randint(0, 9)}",
        "Lap time": lambda: f"1:{rng.randint(10, 59)}.{rng.randint(0, 9)}",
        "Rank": lambda: str(rng.randint(1, 12)),
    }
    header = rng.sample(list(makers), rng.randint(1, 5))
    gaps = rng.choice([0, 0, 0.15])
    rows = [
        [f"Club {chr(65 + i)}"] + ["" if rng.random() < gaps else makers[h]() for h in header]
        for i in range(rng.randint(1, 14))
    ]
    return ["Club", *header], rows


def random_table(seed):
    return Table.from_rows(*random_rows(seed))


RANDOM_USES = {
    "Club": "name",
    "Region": "cat",
    "Points": "flow main",
    "Price": "ratio",
    "Rank": "rank",
    "Founded": "time",
    "Visit date": "time",
    "Lap time": "ratio low",
}


class StatedBeliefs:
    """Stands in for the meaning model, so that a test does not hang on its guesses.

    A column, or a metric, is given words of `USES`, `FORMS`, `ENDS` and `MARKS`: "flow mass main". A word may have a
    probability: "flow:0.7 ratio:0.3". What is not given is a category, whose header counts things if it can.
    """

    group_size = 64

    def __init__(self, noun="", **uses):
        self.nouns = {noun: 1.0}
        self.words = {parse_header(name).label: words.split() for name, words in uses.items()}

    def submit(self, batches):
        return lambda: [[self._answer(request.headers) for request in batch] for batch in batches]

    def _answer(self, headers):
        parts = zip(*map(self._about, headers), strict=True)
        return ColumnBeliefs(*map(np.array, parts), self.nouns)

    def _about(self, header):
        pairs = (word.partition(":") for word in self.words.get(header, ()))
        chances = {word: float(chance or 1) for word, _, chance in pairs}
        assert chances.keys() <= {*USES, *FORMS, *ENDS, *MARKS}
        for names, default in ((USES, "cat"), (FORMS, "count"), (ENDS, "")):
            chances.setdefault(default, float(chances.keys().isdisjoint(names)))
        marks = chances | {"noun": 0, "time": chances.get("time", 0) + chances.get("seq", 0)}
        choices = ([chances.get(name, 0.0) for name in names] for names in (USES, FORMS, ENDS))
        return *choices, [marks.get(mark, 0.0) for mark in MARKS]


class EvenSaliency:
    """Stands in for the saliency model, and likes every step as well as any other."""

    group_size = 64

    def __init__(self):
        from murmur_jax.scoring.loading import SaliencySpec

        self.spec = SaliencySpec()

    def submit(self, requests):
        return lambda: [np.zeros(sum(len(branch.options) for branch in each.branches)) for each in requests]


def profile_of(table, /, noun="", **uses):
    """A table, or its text, as it is understood when the model believes what `StatedBeliefs` is told."""
    table = table_of(table) if isinstance(table, str) else table
    return next(engines.profiles([table], StatedBeliefs(noun, **uses)))


def findings(profile):
    """The text of every finding, each of which is checked."""
    found = survey(Study(profile, dict.fromkeys((column.name for column in profile.columns), 0.1)))
    assert all(execute(finding.path, profile.table) is True for finding in found)
    return [finding.text for finding in found]


@pytest.fixture
def believe(monkeypatch):
    """Puts the stand-ins behind the Python interface and the command. A named saliency adapter is still loaded."""
    load = engines.saliency_service

    def believe(noun="", **uses):
        monkeypatch.setattr(engines, "meaning_service", lambda *_: StatedBeliefs(noun, **uses))
        monkeypatch.setattr(engines, "saliency_service", lambda at, base: load(at, base) if at else EvenSaliency())

    return believe


@pytest.fixture
def murmur(capsys):
    """Runs the command, and gives its exit code, stdout and stderr."""

    def murmur(*args):
        try:
            code = main([str(arg) for arg in args])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return murmur


def start_python(*args, devices=1, **env):
    """A fresh process, since JAX fixes its devices when it starts."""
    flags = {"XLA_FLAGS": f"--xla_force_host_platform_device_count={devices}", "JAX_PLATFORMS": "cpu"}
    search_path = os.pathsep.join(filter(None, [str(ROOT), str(ROOT / "tests"), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, **flags, "PYTHONPATH": search_path, **env}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *map(str, args)], **pipes, cwd=ROOT, env=environment)


def finished(process):
    try:
        out, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, out, errors)


def run_python(*args, **options):
    return finished(start_python(*args, **options))


def wait_until(condition, process):
    deadline = time.monotonic() + 200
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline, finished(process).stderr
        time.sleep(0.002)


def on_loopback(hosts):
    """The arguments that make each of several processes a host."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    return [("--coordinator", f"127.0.0.1:{port}", "--hosts", hosts, "--host", host) for host in range(hosts)]


@pytest.fixture(scope="session", autouse=True)
def _private_caches(tmp_path_factory):
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(tmp_path_factory.mktemp("xla"))
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.1"
    os.environ["MURMUR_PRECISION"] = "float32"  # The same texts on every machine.
    os.environ["TFDS_DATA_DIR"] = str(tmp_path_factory.mktemp("tfds"))


@pytest.fixture(scope="module")
def quick_compiles():
    """A tiny model takes far longer to optimise than to run."""
    import jax

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
        jax.config.update("jax_disable_most_optimizations", True)
        yield
        jax.config.update("jax_disable_most_optimizations", False)


@pytest.fixture(scope="session")
def _made_up_data(tmp_path_factory):
    import made_up_data

    return made_up_data.write(tmp_path_factory.mktemp("data"))


@pytest.fixture
def data_dir(_made_up_data, monkeypatch):
    monkeypatch.setenv("MURMUR_DATA_DIR", str(_made_up_data))
    return _made_up_data


@pytest.fixture(scope="session")
def tiny_adapter(tmp_path_factory):
    """An untrained scorer on the tiny BERT: its choices are arbitrary, and so exercise the whole grammar."""
    from flax import nnx

    from murmur_jax.models.adapters import save_adapter
    from murmur_jax.models.bert import BERT
    from murmur_jax.models.weights import prefixed, weights_of
    from murmur_jax.scoring.loading import SaliencySpec
    from murmur_jax.scoring.table_once import StepHead

    head = prefixed("head", weights_of(StepHead(BERT.read_config(TINY_BERT), nnx.Rngs(0))))
    head["head/score/kernel"] *= 30
    folder = tmp_path_factory.mktemp("adapter")
    save_adapter(folder, head, dataclasses.asdict(SaliencySpec(base=str(TINY_BERT))))
    return folder


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write
