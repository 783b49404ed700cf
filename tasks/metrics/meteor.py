"""METEOR 1.5, the Java program behind the published figures. NLTK's METEOR is on another scale."""

import atexit
import functools
import importlib.util
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from murmur_jax.errors import ModelError
from tasks.datasets.examples import Example
from tasks.datasets.outputs import Output
from tasks.metrics import Measure
from tasks.metrics.overlap import challenge_tokens


@functools.cache
def _start() -> subprocess.Popen[str] | None:
    package = importlib.util.find_spec("pycocoevalcap")
    if not package or not package.submodule_search_locations or not shutil.which("java"):
        return None
    jar = Path(next(iter(package.submodule_search_locations))) / "meteor" / "meteor-1.5.jar"
    command = ["java", "-Xmx2G", "-Duser.language=en", "-jar", str(jar), "-", "-", "-stdio", "-l", "en", "-norm"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
    atexit.register(process.kill)
    return process


def _ask(process: subprocess.Popen[str], *fields: str) -> list[float]:
    assert process.stdin and process.stdout
    process.stdin.write(" ||| ".join(fields) + "\n")
    if not (answer := process.stdout.readline()):
        raise ModelError("METEOR's Java program stopped")
    return [*map(float, answer.split())]


def meteor(examples: Sequence[Example], outputs: Sequence[Output]) -> Measure:
    if not (process := _start()):
        return Measure(
            "not scored: it needs Java and pip install '.[meteor]'", np.zeros((len(examples), 0)), lambda _: {}
        )

    def total(sums: np.ndarray) -> dict[str, float]:
        assert process.stdout
        (score,) = _ask(process, "EVAL", " ".join(map(str, sums)))
        process.stdout.readline()  # The same again, as the score of all segments.
        return {"meteor": 100 * score}

    # Tokenising splits any "|||" in a text, so none can pose as a field.
    counts = [
        _ask(process, "SCORE", *(challenge_tokens(text) or "-" for text in (*example.references, output.text)))
        for example, output in zip(examples, outputs, strict=True)
    ]
    return Measure("METEOR 1.5 in Java: corpus score, -norm, on the WebNLG challenge's tokens", np.array(counts), total)
