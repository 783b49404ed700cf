"""MURMUR: as shipped, as published, and without its saliency model."""

import dataclasses
import random
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal

import numpy as np

from murmur_jax import engines, narrating, pipeline
from murmur_jax.data.graph import Graph
from murmur_jax.data.table import Table
from murmur_jax.errors import ConfigError, PathError
from murmur_jax.logic.claims import close
from murmur_jax.logic.syntax import parse
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.results import plain_profile
from murmur_jax.rewording.prompts import Demonstration, Prompts, read_demonstrations
from murmur_jax.rewording.proposing import Recipe
from murmur_jax.rewording.requests import Write
from murmur_jax.rewording.service import WordingService
from murmur_jax.rewording.writers import Limits
from murmur_jax.scoring.loading import SaliencySpec
from murmur_jax.scoring.nli import DEFAULT_MODEL, Entailment, load_entailment
from murmur_jax.scoring.requests import Request
from murmur_jax.search.best_first import Search, best_first
from murmur_jax.tables.phrasing.exact import word_path
from murmur_jax.tables.problem import TableProblem
from murmur_jax.tables.results.paragraph import paragraph
from tasks.datasets import catalogue, wording_data
from tasks.datasets.outputs import Output
from tasks.systems.base import Batched, Brief, Input, Services, System, ask

_IN_BULK = Limits(lengths=(112, 256), slots=16)


class RandomSaliency:
    """The paper's ablation: each step is drawn at random from those that the grammar allows."""

    spec, group_size = SaliencySpec(), 64

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def submit(self, requests: Sequence[Request]) -> Callable[[], list[np.ndarray]]:
        def logits(request: Request) -> np.ndarray:
            rng = np.random.default_rng([self._seed, zlib.crc32(repr(request).encode())])
            return rng.gumbel(size=sum(len(branch.options) for branch in request.branches))

        return lambda: [*map(logits, requests)]


@dataclasses.dataclass(frozen=True)
class Murmur(System):
    """The defaults are the product's."""

    modules: engines.Modules = dataclasses.field(default_factory=engines.Modules)
    recipe: Recipe = dataclasses.field(default_factory=Recipe)
    demonstrations: Literal["shipped", "train"] = "shipped"
    seed: int = 0  # Of the demonstrations drawn from the training split, and of the search without saliency.
    adapter: str | None = None  # For saliency.
    meaning_adapter: str | None = None
    saliency: bool = True
    beam_size: int = 20  # Of the search of a table.
    num_paths: int = 200
    rewords_tables: bool = False  # Whether the neural modules also propose for tables, behind the gate.
    order: int = 0  # Seeds a shuffle of a table's rows; 0 leaves them. A graph has no order to shuffle.

    def __post_init__(self) -> None:
        if min(self.beam_size, self.num_paths) < 1:
            raise ConfigError("beam_size and num_paths must be at least 1")

    def load(self, service: str) -> Any:
        if service == "saliency":
            return engines.saliency_service(self.adapter, None) if self.saliency else RandomSaliency(self.seed)
        if service == "meaning":
            return engines.meaning_service(self.meaning_adapter, None)
        if service == "realization":
            return load_realization(self.modules, self.seed)
        if self.recipe.gated and self.demonstrations == "shipped":
            return engines.wording_service(self.modules)
        prompts = Prompts(self._demonstrations(), self.modules.shots)
        return WordingService(engines.writer(self.modules, prompts, _IN_BULK), self._judge)

    def _judge(self) -> Entailment:
        """Without the gate, texts are ranked by an entailment model as it was published."""
        if self.recipe.gated:
            return engines.gate(self.modules)
        return load_entailment(self.modules.gate_model or DEFAULT_MODEL)

    def _demonstrations(self) -> tuple[Demonstration, ...]:
        if self.demonstrations == "shipped":
            return read_demonstrations(self.modules.demonstrations)
        small = [each for each in catalogue.load("webnlg", "train") if len(each.triples) <= 3]
        examples = wording_data.graph_examples(small)
        drawn = random.Random(self.seed).sample(examples, len(examples))
        paths = (each for each in read_demonstrations() if each.request.task == "path")
        return (*(Demonstration(each.request, each.text) for each in drawn), *paths)

    def write(self, inputs: Sequence[Input], brief: Brief, services: Services) -> Iterator[Output]:
        subjects: list[Any] = [each.structured() for each in inputs]
        if isinstance(subjects[0], Graph):
            if self.modules.wording == "exact":
                return map(Output.of_description, map(narrating.describe_exactly, subjects))
            described = narrating.describe_graphs(subjects, services("wording"), self.modules.wording, self.recipe)
            return map(Output.of_description, described)
        tables = [
            table.take(np.random.default_rng(self.order).permutation(len(table))) if self.order else table
            for table in subjects
        ]
        if brief.style == "paragraph":
            if not (self.recipe.gated and self.saliency):
                raise ConfigError("only the system murmur writes the pipeline's paragraph")
            return map(_paragraph, tables)
        given = [[each.path.removesuffix(" = true")] for each in inputs if each.path]
        if not self.recipe.gated:
            return realize(tables, given or self._best_paths(tables, brief.sentences, services), services)
        if given:
            profiles = engines.profiles(tables, services("meaning"))
            return (_exactly(profile, path) for profile, (path,) in zip(profiles, given, strict=True))
        search: dict[str, Any] = {"beam_size": self.beam_size, "num_paths": self.num_paths}
        found = pipeline.describe_tables(tables, services("saliency"), services("meaning"), brief.sentences, **search)
        if self.rewords_tables and self.modules.wording != "exact":
            found = pipeline.reword_tables(found, services("wording"), self.modules.wording)
        return map(Output.of_description, found)

    def _best_paths(self, tables: Sequence[Table], count: int, services: Services) -> Iterator[list[str]]:
        """As in the paper: the best-scored paths, with no findings and no rules of selection."""
        saliency = services("saliency")

        def search(profile: Profile) -> Search[list[str]]:
            problem = TableProblem(profile, saliency.spec.view)
            found = yield from best_first(problem, problem.start, beam_size=self.beam_size, num_paths=count)
            return [str(close(scored.state).path) for scored in found]

        return pipeline.search_tables(search, tables, saliency, services("meaning"))


def _paragraph(table: Table) -> Output:
    """It reads the table as Graph2Seq does, to which it is compared."""
    sentences = paragraph(plain_profile(table))
    return Output(tuple(each.text for each in sentences), tuple(str(each.path) for each in sentences if each.path))


def _exactly(profile: Profile, path: str) -> Output:
    """A form that is false under strict semantics gets no sentence."""
    try:
        return Output((word_path(parse(path), profile, with_title=True),), (path,))
    except (PathError, NotImplementedError):
        return Output((), (path,))


def _path_request(title: str, header: Iterable[str], path: str) -> Write:
    return Write("path", (title, " # ".join(header), path, ""))


def load_realization(modules: engines.Modules, seed: int) -> Batched:
    """The paper's Surface Realization of a path: prompted with Logic2Text's sentences, and shown no draft."""
    if modules.wording != "prompted":
        raise ConfigError("without the gate, tables need modules.wording = 'prompted'")
    forms = catalogue.load("logic2text", "train")
    shown = tuple(
        Demonstration(_path_request(form.title, form.header, form.path.removesuffix(" = true")), form.references[0])
        for form in random.Random(seed).sample(forms, min(len(forms), modules.shots))
    )
    limits = _IN_BULK._replace(slack=0, max_text=48)
    return Batched(engines.writer(modules, Prompts(shown, modules.shots, with_draft=False), limits), 128)


def realize(tables: Sequence[Table], paths: Iterable[Sequence[str]], services: Services) -> Iterator[Output]:
    found = list(paths)
    requests = (
        tuple(_path_request(table.title or "", (column.name for column in table.columns[:24]), path) for path in own)
        for table, own in zip(tables, found, strict=True)
    )
    for own, proposals in zip(found, ask(services("realization"), requests), strict=True):
        yield Output(tuple(proposal.text for proposal in proposals if proposal.text), tuple(own))
