"""Loads the examples of a task. SeqIO, and so TensorFlow, is imported on the first call."""

from murmur_jax.errors import ConfigError
from tasks.datasets.definitions import MIXTURES, find_task, split_named
from tasks.datasets.examples import Example, Load, by_table


def load(name: str, split: str) -> list[Example]:
    """The examples of a SeqIO task's split, in order; for a mixture, those of each of its tasks."""
    if name in MIXTURES:
        return [example for member in MIXTURES[name] for example in load(member, split)]
    task = find_task(name)
    try:
        from tasks.registry import examples
    except ModuleNotFoundError as error:
        raise ConfigError(f"data sets need {error.name}: pip install '.[tasks]'") from None
    return examples(task, split_named(split, task))


def forms_by_table(split: str, load: Load = load) -> list[list[Example]]:
    """Logic2Text's examples, with those of one table together."""
    return by_table(load("logic2text", split))
