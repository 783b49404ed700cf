"""Times us and the peers in turn, in one run, on the same real inputs."""

import concurrent.futures
import dataclasses
import importlib
import multiprocessing
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from murmur_jax.engines import Modules
from murmur_jax.errors import ConfigError, did_you_mean
from murmur_jax.runtime.memory import tune_process

Row = dict[str, Any]
# Each is a function of that name in its module, which takes Options and yields rows.
BENCHMARKS = {
    **dict.fromkeys(["saliency", "entailment", "fluency"], "scorers"),
    **dict.fromkeys(["decode_t5", "decode_prompted"], "decoders"),
    **dict.fromkeys(["train_saliency", "train_t5", "graph2seq"], "training"),
    **dict.fromkeys(["describe_tables", "describe_graphs"], "searches"),
    "waits": "waits",
}


@dataclasses.dataclass(frozen=True)
class Options:
    examples: Path  # The clone's folder of them.
    limit: int = 64  # Tables or graphs.
    split: str = "test"
    compiles_peers: bool = True
    is_random: bool = False
    adapter: str | None = None  # For saliency.
    meaning_adapter: str | None = None  # Heads on that adapter's encoding.
    modules: Modules = dataclasses.field(default_factory=Modules)
    prompted: str | None = None


def run_benchmarks(names: Sequence[str], options: Options) -> Iterator[Row]:
    for name in set(names) - set(BENCHMARKS):
        raise ConfigError(f"no benchmark {name!r}{did_you_mean(name, BENCHMARKS)}; choose from {', '.join(BENCHMARKS)}")
    if options.limit < 1:
        raise ConfigError(f"limit must be at least 1, not {options.limit}")
    with tempfile.TemporaryDirectory() as folder:
        if options.is_random:
            (options,) = in_own_process("random_models", "with_random_models", options, Path(folder))
        for name in names:
            yield from ({"name": name, **row} for row in in_own_process(BENCHMARKS[name], name, options))


def in_own_process(module: str, function: str, *arguments: Any) -> list[Any]:
    """So that each has its own peak memory, and an accelerator to itself."""
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call, module, function, *arguments).result()


def _call(module: str, function: str, *arguments: Any) -> list[Any]:
    if module != "waits":  # That one stands for a user's own program.
        tune_process()
    try:
        return list(getattr(importlib.import_module(f"{__name__}.{module}"), function)(*arguments))
    except ModuleNotFoundError as error:
        raise ConfigError(f"the benchmark needs {error.name}: pip install '.[bench]'") from None
