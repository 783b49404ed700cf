"""Describes WebNLG's graphs with one of our systems, and scores the texts."""

import dataclasses
import random
from collections.abc import Iterator, Sequence
from typing import Literal

from tqdm import tqdm

from murmur_jax.data.webnlg import Entry
from murmur_jax.report import engines, narrating
from murmur_jax.report.description import Description
from murmur_jax.scoring.nli import DEFAULT_MODEL, load_entailment
from murmur_jax.search.proposing import Recipe
from murmur_jax.wording.prompts import Demonstration, Prompts, read_demonstrations
from murmur_jax.wording.service import WordingService
from tasks import metrics, sources, wording_data

_SEEN = 971  # The test set's first entries are of the categories that training has.


@dataclasses.dataclass(frozen=True)
class GraphSystem:
    """What a file in `configs/systems` holds. The defaults are the product's."""

    modules: engines.Modules = dataclasses.field(default_factory=engines.Modules)
    recipe: Recipe = dataclasses.field(default_factory=Recipe)
    demonstrations: Literal["shipped", "train"] = "shipped"
    seed: int = 0  # Of the demonstrations drawn from the training split.

    def service(self) -> WordingService:
        if self.recipe.gated and self.demonstrations == "shipped":
            return engines.wording_service(self.modules)
        prompts = Prompts(self._demonstrations(), self.modules.shots)
        # Without the gate, texts are ranked by an entailment model as it was published.
        judge = (
            engines.gate(self.modules)
            if self.recipe.gated
            else load_entailment(self.modules.gate_model or DEFAULT_MODEL)
        )
        return WordingService(engines.writer(self.modules, prompts), judge)

    def describe(self, entries: Sequence[Entry]) -> Iterator[Description]:
        graphs = (entry.graph for entry in entries)
        if self.modules.wording == "exact":
            return map(narrating.describe_exactly, graphs)
        return narrating.describe_graphs(graphs, self.service(), self.modules.wording, self.recipe)

    def _demonstrations(self) -> tuple[Demonstration, ...]:
        if self.demonstrations == "shipped":
            return read_demonstrations(self.modules.demonstrations)
        examples = [each for each in wording_data.graph_examples(sources.webnlg("train")) if len(each.facts) <= 3]
        drawn = random.Random(self.seed).sample(examples, len(examples))
        return tuple(Demonstration(each.request, each.text) for each in drawn)


def sample(count: int, limit: int | None) -> list[int]:
    """A fixed sample, since a split's first entries are its smallest graphs."""
    return sorted(random.Random(0).sample(range(count), min(count, limit or count)))


def evaluate_webnlg(system: GraphSystem, split: str, limit: int | None) -> tuple[dict[str, float], list[dict]]:
    """The metrics, and each description as JSON."""
    entries = sources.webnlg(split)
    chosen = sample(len(entries), limit)
    entries = [entries[at] for at in chosen]
    described = list(tqdm(system.describe(entries), total=len(entries), unit="graph", disable=None))

    parts = {"bleu": range(len(chosen))}
    if split == "test":
        first_unseen = sum(at < _SEEN for at in chosen)
        parts |= {"bleu_seen": range(first_unseen), "bleu_unseen": range(first_unseen, len(chosen))}
    scores = {
        name: metrics.challenge_bleu([described[at].text for at in part], [entries[at].references for at in part])
        for name, part in parts.items()
        if part
    }
    has_fallback = (any(each.wording == "exact" for each in description.statements) for description in described)
    scores["percent_with_fallback"] = 100 * sum(has_fallback) / len(described)
    scores["percent_in_one_piece"] = 100 * sum(len(each.statements) == 1 for each in described) / len(described)
    records = [{"index": at, **each.to_dict()} for at, each in zip(chosen, described, strict=True)]
    return {"graphs": len(chosen), **{name: round(score, 2) for name, score in scores.items()}}, records
