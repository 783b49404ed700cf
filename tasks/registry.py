"""Registers the tasks and mixtures with SeqIO."""

import contextlib
import functools
import os
from collections.abc import Sequence
from typing import Any

import huggingface_hub
import seqio
import tensorflow as tf

from tasks import builders
from tasks.datasets.definitions import MIXTURES, TASKS, Task, find_task
from tasks.datasets.examples import Example
from tasks.datasets.linear import SEPARATOR
from tasks.datasets.outputs import Output


class _T5Vocabulary(seqio.SentencePieceVocabulary):
    """T5's, fetched on first use and not on import."""

    _sentencepiece_model_file: str

    def __init__(self) -> None:
        super().__init__("", extra_ids=100)

    def _model_context(self) -> Any:
        if not self._sentencepiece_model_file:
            self._sentencepiece_model_file = huggingface_hub.hf_hub_download("google/flan-t5-small", "spiece.model")
        return super()._model_context()


VOCABULARY = _T5Vocabulary()


def _to_text(dataset: tf.data.Dataset, *, is_list: bool) -> tf.data.Dataset:
    """Training gets an example for each reference. Evaluation gets one, which keeps all the references."""

    def with_targets(example: dict[str, tf.Tensor]) -> tf.data.Dataset:
        references = example["references"]
        if is_list:
            targets = tf.strings.reduce_join(references, separator=SEPARATOR)[None]
        else:
            targets = references[: tf.where(example["split"] == "train", tf.size(references), 1)]
        inputs = {**example, "inputs": example["source"]}
        return tf.data.Dataset.from_tensor_slices(targets).map(lambda target: {**inputs, "targets": target})

    return dataset.flat_map(with_targets)


def _postprocess(text: str, example: dict[str, Any], is_target: bool = False) -> Example | Output:
    return builders.from_features(example) if is_target else Output.of_line(text)


def register(
    task: Task | str | os.PathLike[str], *, name: str | None = None, vocabulary: seqio.Vocabulary = VOCABULARY
) -> seqio.Task:
    """Registers the task of a TOML file; or a built-in one again, under another name, for a model's own vocabulary."""
    spec = task if isinstance(task, Task) else find_task(os.fspath(task))

    def dataset(split: str, shuffle_files: bool, seed: int | None = None) -> tf.data.Dataset:
        if spec.read:
            return builders.to_dataset(spec.read(split), split)
        if spec.name in builders.BUILDERS:
            return builders.BUILDERS[spec.name]().load(split)
        from tasks.datasets.derived import READERS  # It loads the models' code, which the other tasks do not need.

        return builders.to_dataset(READERS[spec.name](lambda name, part: examples(TASKS[name], part), split), split)

    def scores(targets: Sequence[Example], predictions: Sequence[Output]) -> dict[str, float]:
        from tasks.metrics import scoring  # It loads several libraries, which only scoring needs.

        return {
            key: value for key, value in scoring.score(spec, targets, predictions).items() if isinstance(value, float)
        }

    seqio.TaskRegistry.remove(name or spec.name)
    return seqio.TaskRegistry.add(
        name or spec.name,
        source=seqio.FunctionDataSource(dataset, spec.splits),
        preprocessors=[
            functools.partial(_to_text, is_list=spec.sentences > 0),
            seqio.preprocessors.tokenize,
            seqio.CacheDatasetPlaceholder(),
            seqio.preprocessors.append_eos_after_trim,
        ],
        output_features={side: seqio.Feature(vocabulary) for side in ("inputs", "targets")},
        postprocess_fn=_postprocess,
        metric_fns=[scores],
        shuffle_buffer_size=100_000,  # The sources come sorted by size or topic, so shuffling must span a whole one.
    )


def examples(task: Task, split: str) -> list[Example]:
    """What the SeqIO task's source gives. Our models read its structure, and each has a tokenizer of its own."""
    registered = seqio.TaskRegistry.get(task.name) if task.name in TASKS else register(task)
    with contextlib.suppress(RuntimeError):  # Unless it is already running, TensorFlow must leave the GPUs to JAX.
        tf.config.set_visible_devices([], "GPU")
    return [*map(builders.from_features, registered.source.get_dataset(split, shuffle=False).as_numpy_iterator())]


for _task in TASKS.values():
    register(_task)
for _name, _members in MIXTURES.items():
    seqio.MixtureRegistry.add(_name, _members, default_rate=1.0)
