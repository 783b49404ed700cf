"""A run's folder: its config, its metrics and its Orbax checkpoints."""

import dataclasses
import json
import os
from pathlib import Path
from typing import Any

import orbax.checkpoint as ocp
from jaxtyping import PyTree

from murmur_jax.errors import ConfigError
from murmur_jax.training.config import TrainConfig

FORMAT_VERSION = 1
_MAY_CHANGE = ("steps", "checkpoint_every")


def claim_workdir(folder: Path, config: TrainConfig) -> None:
    """Records the config, and refuses a folder that holds another run."""
    settings = {"format_version": FORMAT_VERSION, **dataclasses.asdict(config)}
    record = folder / "config.json"
    if record.exists():
        stored = json.loads(record.read_text(encoding="utf-8"))
        for key, value in settings.items():
            if key not in _MAY_CHANGE and stored.get(key) != value:
                raise ConfigError(
                    f"{folder} holds a run with {key} = {stored.get(key)!r}, not {value!r}; choose another workdir"
                )
    folder.mkdir(parents=True, exist_ok=True)
    _replace(record, json.dumps(settings, indent=2) + "\n")


def _replace(file: Path, text: str) -> None:
    partial = file.with_suffix(".partial")
    partial.write_text(text, encoding="utf-8")
    os.replace(partial, file)


class Checkpoints:
    def __init__(self, workdir: Path) -> None:
        options = ocp.CheckpointManagerOptions(max_to_keep=2, cleanup_tmp_directories=True)
        self._manager = ocp.CheckpointManager(workdir.resolve() / "checkpoints", options=options)

    def restore(self, fresh: PyTree) -> tuple[int, PyTree]:
        """The last saved step and state, placed as `fresh` is; or step 0 and `fresh`."""
        step = self._manager.latest_step()
        return (0, fresh) if step is None else (step, self._manager.restore(step, args=ocp.args.StandardRestore(fresh)))

    def save(self, step: int, state: PyTree) -> None:
        self._manager.save(step, args=ocp.args.StandardSave(state), force=True)

    def close(self) -> None:
        self._manager.close()


class MetricsLog:
    """`metrics.jsonl`, with each step once: lines past the checkpoint that a run resumes from are dropped."""

    def __init__(self, workdir: Path, resumed_step: int) -> None:
        self._file = workdir / "metrics.jsonl"
        lines = self._file.read_text(encoding="utf-8").splitlines(keepends=True) if self._file.exists() else []
        _replace(self._file, "".join(x for x in lines if x.endswith("\n") and json.loads(x)["step"] <= resumed_step))

    def write(self, records: list[dict[str, Any]]) -> None:
        with self._file.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
