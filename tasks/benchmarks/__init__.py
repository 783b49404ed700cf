"""Times us and a peer in turn, in one run, on the same real inputs."""

import importlib
from pathlib import Path
from typing import Any, NamedTuple

from murmur_jax.errors import ConfigError

BENCHMARKS = ("saliency", "graph2seq")  # Each is a module with a function `run`.


class Options(NamedTuple):
    examples: Path  # The folder of files to use when MURMUR_DATA_DIR is not set.
    adapter: str | None = None  # For saliency, as is the next.
    limit: int = 64


def run_benchmark(name: str, options: Options) -> dict[str, Any]:
    if name not in BENCHMARKS:
        raise ConfigError(f"no benchmark {name!r}; choose from {', '.join(BENCHMARKS)}")
    try:
        return {"name": name, **importlib.import_module(f"{__name__}.{name}").run(options)}
    except ModuleNotFoundError as error:
        raise ConfigError(f"the benchmark needs {error.name}: pip install '.[bench]'") from None
