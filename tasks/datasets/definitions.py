"""What each task is and how it is scored."""

import dataclasses
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from murmur_jax.errors import ConfigError, did_you_mean
from murmur_jax.training.config import build_config, read_settings
from tasks.datasets.examples import Example, read_examples

SPLITS = ("train", "validation", "test")
MIXTURES = {
    "murmur_modules": ("realization", "fusion", "saliency"),
    "data_to_text": ("webnlg", "logic2text", "rel2text"),
}


@dataclasses.dataclass(frozen=True)
class Task:
    name: str
    metrics: tuple[str, ...]
    read: Callable[[str], Iterable[Example]] | None = None  # Of a split. A built-in task is read by its name.
    splits: tuple[str, ...] = SPLITS
    sentences: int = 0  # How many separate statements an output is; 0 for one running text.
    style: Literal["findings", "paragraph"] = "findings"  # What MURMUR writes of its tables.


_PARAGRAPH_METRICS = ("bleu", "rouge_l", "meteor", "bertscore", "faithfulness")
TASKS = {
    task.name: task
    for task in (
        Task("webnlg", ("challenge_bleu", "meteor", "faithfulness")),
        Task("logicnlg", ("logicnlg_bleu", "faithfulness"), sentences=5),
        Task("logic2text", ("bleu", "rouge_l", "faithfulness")),
        Task("numericnlg", (*_PARAGRAPH_METRICS, "whole_description", "floors"), style="paragraph"),
        Task("scigen", _PARAGRAPH_METRICS, style="paragraph"),
        Task("rel2text", ("bleu", "faithfulness")),
        Task("meaning", ("accuracy",)),
        Task("saliency", ("accuracy",), splits=SPLITS[:2]),
        Task("realization", ("bleu",), splits=SPLITS[:2]),
        Task("fusion", ("bleu",), splits=SPLITS[:2]),
        Task("table_to_path", ("accuracy",), splits=SPLITS[:2]),
        Task("table_to_sentence", ("bleu",), splits=SPLITS[:2]),
    )
}


@dataclasses.dataclass(frozen=True)
class TaskFile:
    """A user's own task. Its files are JSON Lines, and are looked for beside the config."""

    name: str
    train: str = ""
    validation: str = ""
    test: str = ""
    metrics: str = "bleu rouge_l faithfulness"
    sentences: int = 0
    style: Literal["findings", "paragraph"] = "findings"


def find_task(name: str) -> Task:
    """A task by its name, or the one that a TOML file describes."""
    if name.endswith(".toml"):
        return _task_of_file(Path(name).resolve())
    if name not in TASKS:
        raise ConfigError(f"no task {name!r}{did_you_mean(name, TASKS)}")
    return TASKS[name]


def _task_of_file(file: Path) -> Task:
    config = build_config(TaskFile, read_settings(file))
    if config.name in (*TASKS, *MIXTURES) or not re.fullmatch(r"\w+", config.name):
        raise ConfigError(f"{file}: name must be one word, and not that of a built-in task")
    files = {split: file.parent / path for split in SPLITS if (path := getattr(config, split))}
    if not files:
        raise ConfigError(f"{file}: name a file for train, validation or test")
    metrics = tuple(config.metrics.replace(",", " ").split())
    return Task(
        config.name, metrics, lambda split: read_examples(files[split]), (*files,), config.sentences, config.style
    )


def split_named(name: str, task: Task) -> str:
    split = "validation" if name in ("val", "valid", "dev") else name
    if split not in task.splits:
        raise ConfigError(f"{task.name} has no split {name!r}; it has {', '.join(task.splits)}")
    return split
