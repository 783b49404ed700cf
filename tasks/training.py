"""Runs the training job that a config names."""

from collections.abc import Sequence
from pathlib import Path

from murmur_jax.errors import ConfigError
from murmur_jax.training.config import build_config, read_settings
from murmur_jax.training.loop import train
from murmur_jax.training.workdir import claim_workdir
from tasks.saliency_training import SaliencyConfig, saliency_job

JOBS = {"saliency": (SaliencyConfig, saliency_job)}


def run_training(config_file: Path, workdir: Path, overrides: Sequence[str] = ()) -> None:
    settings = read_settings(config_file, overrides)
    if settings.get("task") not in list(JOBS):
        raise ConfigError(f"task must be one of {', '.join(JOBS)}, not {settings.get('task')!r}")
    config_type, make_job = JOBS[settings["task"]]
    config = build_config(config_type, settings)
    claim_workdir(workdir, config)
    train(make_job(config), config, workdir)
