"""A run's folder: its config, its Orbax checkpoints, and the weights that can be exported from them."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp
from jaxtyping import PyTree

from murmur_jax.errors import ConfigError
from murmur_jax.files import write_whole
from murmur_jax.models import adapters
from murmur_jax.training.config import TrainConfig, build_config

FORMAT_VERSION = 1
# What a run that goes on for longer, or on other devices, has to change.
_MAY_CHANGE = ("steps", "checkpoint_every", "shards", "microbatches", "remat", "profile")


def _stored_config(folder: Path) -> dict[str, Any]:
    try:
        stored = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        version = stored.pop("format_version")
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise ConfigError(f"{folder / 'config.json'} is missing, or is not that of a training run") from None
    if version != FORMAT_VERSION:
        raise ConfigError(f"{folder} has format {version}; this release reads format {FORMAT_VERSION}")
    return stored


def claim_workdir(folder: Path, config: TrainConfig) -> None:
    """Records the config, and refuses a folder that holds another run."""
    settings = dataclasses.asdict(config)
    stored = _stored_config(folder) if (folder / "config.json").exists() else {}  # Anyone else's file is refused.
    logs = folder.glob("metrics.jsonl")
    # A start that failed before its first step has no claim.
    if any((folder / "checkpoints").glob("*")) or any(file.stat().st_size for file in logs):
        if stored.get("task") == config.task:  # Settings that the stored run did not know of had their defaults.
            stored = dataclasses.asdict(build_config(type(config), stored))
        for key, value in settings.items():
            if key not in _MAY_CHANGE and stored.get(key) != value:
                raise ConfigError(
                    f"{folder} holds a run with {key} = {stored.get(key)!r}, not {value!r}; choose another workdir"
                )
    if jax.process_index() == 0:
        write_whole(folder / "config.json", json.dumps({"format_version": FORMAT_VERSION, **settings}, indent=2) + "\n")


def record_model(folder: Path, settings: dict[str, Any], *, resumes: bool) -> None:
    """With these, weights can be exported without the training data. They hold any vocabulary."""
    file, text = folder / "model.json", json.dumps(settings) + "\n"
    if resumes and file.exists() and json.loads(file.read_text(encoding="utf-8")) != json.loads(text):
        raise ConfigError(f"{folder} holds a run on other data, with another vocabulary; choose another workdir")
    if jax.process_index() == 0:
        write_whole(file, text)


class Checkpoints:
    """Saved in the background. One that was cut short is never taken for whole."""

    def __init__(self, workdir: Path, *, read_only: bool = False) -> None:
        writing = {"max_to_keep": 2, "cleanup_tmp_directories": True}
        options = ocp.CheckpointManagerOptions(**({"read_only": True} if read_only else writing))
        self._manager = ocp.CheckpointManager(workdir.resolve() / "checkpoints", options=options)

    def steps(self) -> list[int]:
        return sorted(self._manager.all_steps())

    def restore(self, step: int, shapes: PyTree) -> PyTree:
        """The state, placed as `shapes` says, whatever devices saved it."""
        return self._manager.restore(step, args=ocp.args.StandardRestore(shapes))

    def read_adapter(self, step: int) -> PyTree:
        folder, reader = self._manager.directory / str(step) / "default", ocp.PyTreeCheckpointer()
        wanted = {"adapter": reader.metadata(folder).item_metadata.tree["adapter"]}
        on_host = jax.tree.map(lambda _: ocp.RestoreArgs(restore_type=np.ndarray), wanted)
        restore = ocp.args.PyTreeRestore(wanted, restore_args=on_host, partial_restore=True)
        return reader.restore(folder, restore)["adapter"]

    def save(self, step: int, state: PyTree, seed: int) -> None:
        """Random numbers and batches are functions of the seed and the step, so those two are their whole state."""
        position = {"format_version": FORMAT_VERSION, "seed": seed, "batches_read": step}
        self._manager.save(step, args=ocp.args.StandardSave(state), force=True, custom_metadata=position)

    def close(self) -> None:
        self._manager.close()


def export(workdir: Path, out: Path, step: int | None = None) -> int:
    """Writes a checkpoint's weights as an adapter, and returns its step. The run may still be going."""
    _stored_config(workdir)
    checkpoints = Checkpoints(workdir, read_only=True)
    if not (steps := checkpoints.steps()) or (step is not None and step not in steps):
        raise ConfigError(f"{workdir} holds checkpoints of these steps: {', '.join(map(str, steps)) or 'none'}")
    if not (workdir / "model.json").exists():
        raise ConfigError(f"{workdir} lacks model.json; start its training command once, which writes it")
    step = steps[-1] if step is None else step
    settings = json.loads((workdir / "model.json").read_text(encoding="utf-8"))
    adapters.save_adapter(out, checkpoints.read_adapter(step), settings)
    return step
