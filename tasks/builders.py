"""The TFDS builders. They read MURMUR_DATA_DIR when it is set, and otherwise download the pinned sources."""

import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import platformdirs
import tensorflow as tf
import tensorflow_datasets as tfds

from murmur_jax.errors import ReadError
from tasks.datasets import sources
from tasks.datasets.examples import Example

_TEXTS = ("id", "title", "path", "text", "group", "description")
_LISTS = ("references", "header", "triples", "rows")  # The last two are flat, row after row.
FEATURES = tfds.features.FeaturesDict(
    {
        **{name: tfds.features.Text() for name in (*_TEXTS, "source", "split")},
        **{name: tfds.features.Sequence(tfds.features.Text()) for name in _LISTS},
        "subjects": np.int32,
    }
)


def to_features(example: Example, split: str) -> dict[str, Any]:
    flat = {name: [cell for row in getattr(example, name) for cell in row] for name in ("triples", "rows")}
    lists = {"references": [*example.references], "header": [*example.header], **flat}
    return {**example._asdict(), **lists, "source": example.source, "split": split}


def from_features(features: dict[str, Any]) -> Example:
    fields: dict[str, Any] = {name: features[name].decode() for name in _TEXTS}
    fields |= {name: tuple(item.decode() for item in features[name]) for name in _LISTS}
    for name, width in (("triples", 3), ("rows", len(fields["header"]))):
        fields[name] = tuple(zip(*[iter(fields[name])] * width, strict=True))
    return Example(**fields, subjects=int(features["subjects"]))


def to_dataset(examples: Iterable[Example], split: str) -> tf.data.Dataset:
    rows = [to_features(example, split) for example in examples]
    return tf.data.Dataset.from_generator(rows.__iter__, output_signature=FEATURES.get_tensor_spec())


class _Info(tfds.core.DatasetInfo):
    def initialize_from_bucket(self) -> None:
        """TFDS would ask its own bucket about the data set, which is not there."""


class _Builder(tfds.core.GeneratorBasedBuilder, skip_registration=True):  # type: ignore[call-arg]
    VERSION = tfds.core.Version("1.0.0")  # Raise it when a reader changes, or prepared copies go on being used.
    SOURCE: ClassVar[str]

    def __init__(self, *, data_dir: Any = None, **options: Any) -> None:
        self._source = sources.SOURCES[self.SOURCE]
        self._local = Path(root).expanduser().resolve() if (root := os.environ.get("MURMUR_DATA_DIR")) else None
        cache = Path(os.environ.get("TFDS_DATA_DIR") or platformdirs.user_cache_path("murmur-jax") / "tfds")
        super().__init__(data_dir=data_dir or cache / self._fingerprint(), **options)

    def _fingerprint(self) -> str:
        """Prepared data is kept apart for each state of the local files, so that a change to them is never missed."""
        if not self._local:
            return "downloaded"
        digest = hashlib.sha256()
        for folder in self._source.folders:
            for parent, _, names in sorted(os.walk(self._local / folder, followlinks=True)):
                for path in sorted(os.path.join(parent, name) for name in names):
                    digest.update(repr((path, (stat := os.stat(path)).st_size, stat.st_mtime_ns)).encode())
        return digest.hexdigest()[:16]

    def _info(self) -> tfds.core.DatasetInfo:
        origin = sources.ORIGINS[self._source.folders[0]]
        return _Info(
            builder=self,
            description=self.__doc__,
            features=FEATURES,
            homepage=origin.page,
            license=origin.licence,
            disable_shuffling=True,  # Published outputs are matched by position.
        )

    def download_and_prepare(self, **options: Any) -> None:
        options.setdefault("download_config", tfds.download.DownloadConfig(try_download_gcs=False))
        super().download_and_prepare(**options)

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Iterator[Any]]:
        find = functools.partial(sources.find_under, self._local) if self._local else _downloader(dl_manager)
        found, missing = {}, []
        for split in self._source.splits:
            try:
                if examples := list(self._source.read(find, split)):
                    found[split] = self._generate_examples(examples, split)
            except sources.MissingData as error:
                missing.append(error)
        if not found:
            raise missing[0] if missing else ReadError(f"the files of {self.SOURCE} hold no examples")
        return found

    def _generate_examples(self, examples: list[Example], split: str) -> Iterator[tuple[int, dict[str, Any]]]:
        return enumerate(to_features(example, split) for example in examples)

    def load(self, split: str) -> tf.data.Dataset:
        if not sys.stderr.isatty():
            tfds.disable_progress_bar()
        with contextlib.redirect_stdout(sys.stderr):
            self.download_and_prepare()
        if split not in self.info.splits:
            if self._local:  # Reading it names the file that is missing.
                next(self._source.read(functools.partial(sources.find_under, self._local), split), None)
            raise ReadError(f"{self.SOURCE} has no examples in its {split} split")
        return self.as_dataset(split=split, read_config=tfds.ReadConfig(interleave_cycle_length=1))


def _downloader(manager: tfds.download.DownloadManager) -> sources.Find:
    @functools.cache
    def repository(folder: str) -> Path:
        origin = sources.ORIGINS[folder]
        try:
            (root,) = Path(manager.download_and_extract(origin.archive)).iterdir()
        except (OSError, tfds.download.DownloadError) as error:
            advice = f"get {origin.page} and put it at $MURMUR_DATA_DIR/{folder}"
            raise ReadError(f"cannot download {origin.archive} ({type(error).__name__}): {advice}") from None
        return root

    def find(name: str) -> Path:
        folder, _, rest = name.partition("/")
        if name == sources.ZIPPED:
            return next(Path(manager.extract(next(repository(folder).rglob("all_csv.zip")))).rglob("all_csv"))
        if not (path := repository(folder) / sources.ORIGINS[folder].folder / rest).exists():
            raise sources.MissingData(name)
        return path

    return find


class MurmurWebnlg(_Builder):
    """WebNLG 2017 (Gardent et al., 2017): RDF graphs, each with all its references."""

    SOURCE = "webnlg"


class MurmurLogicnlg(_Builder):
    """LogicNLG (Chen et al., 2020): Wikipedia tables, each with about five statements that follow from it."""

    SOURCE = "logicnlg"


class MurmurLogic2text(_Builder):
    """Logic2Text (Chen et al., 2020): a table, a logical form and its sentence."""

    SOURCE = "logic2text"


class MurmurNumericnlg(_Builder):
    """numericNLG (Suadaa et al., 2021): tables of results, with what their papers say of them."""

    SOURCE = "numericnlg"


class MurmurScigen(_Builder):
    """SciGen (Moosavi et al., 2021): scientific tables with descriptions."""

    SOURCE = "scigen"


class MurmurRel2text(_Builder):
    """Rel2Text (Kasner et al., 2023): single triples over many relations, each with a sentence."""

    SOURCE = "rel2text"


BUILDERS = {builder.SOURCE: builder for builder in _Builder.__subclasses__()}
