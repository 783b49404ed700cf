"""Runs the training job that a config names."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from murmur_jax.errors import ConfigError, did_you_mean
from murmur_jax.runtime.compile_cache import use_compile_cache
from murmur_jax.training.config import TrainConfig, build_config, read_settings
from murmur_jax.training.loop import mesh_for, train
from murmur_jax.training.step import Job
from murmur_jax.training.workdir import claim_workdir
from tasks.jobs.gate_training import GateConfig, gate_job
from tasks.jobs.graph2seq_training import Graph2SeqConfig, graph2seq_job
from tasks.jobs.meaning_training import MeaningConfig, meaning_job
from tasks.jobs.saliency_training import SaliencyConfig, saliency_job
from tasks.jobs.text_training import TextConfig, WordingConfig, text_job, wording_job

JOBS: dict[str, tuple[type[TrainConfig], Callable[[Any], Job]]] = {
    "saliency": (SaliencyConfig, saliency_job),
    "meaning": (MeaningConfig, meaning_job),
    "wording": (WordingConfig, wording_job),
    "gate": (GateConfig, gate_job),
    "text": (TextConfig, text_job),
    "graph2seq": (Graph2SeqConfig, graph2seq_job),
}


def run_training(config_file: Path, workdir: Path, overrides: Sequence[str] = ()) -> None:
    settings = read_settings(config_file, overrides)
    if (task := str(settings.get("task"))) not in JOBS:
        raise ConfigError(f"task must be one of {', '.join(JOBS)}, not {task!r}{did_you_mean(task, JOBS)}")
    config_type, make_job = JOBS[task]
    config = build_config(config_type, settings)
    mesh_for(config)  # Its mistakes are told before the minutes that the data may take.
    claim_workdir(workdir, config)
    use_compile_cache()
    train(make_job(config), config, workdir)
