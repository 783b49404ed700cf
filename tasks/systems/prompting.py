"""The few-shot baselines: a language model writes from the whole input, directly or by a chain of thought."""

import dataclasses
import random
from collections.abc import Iterator, Sequence
from typing import Any

import murmur_jax
from murmur_jax import engines
from murmur_jax.data.graph import Graph
from murmur_jax.errors import ConfigError
from murmur_jax.graphs.facts import facts_of
from murmur_jax.logic.modules import MODULES
from murmur_jax.logic.syntax import conjuncts, parse
from murmur_jax.rewording.prompts import Demonstration, PromptForm, Prompts
from murmur_jax.rewording.requests import Write
from murmur_jax.rewording.writers import Limits
from murmur_jax.tables.phrasing.exact import word_path
from tasks.datasets import catalogue
from tasks.datasets.linear import SEPARATOR, linearise
from tasks.datasets.outputs import Output
from tasks.systems.base import Batched, Brief, Input, Services, System, ask

_SO = " => "  # Between a path and its sentence.
_FORMS = {
    ("graph", False): PromptForm("Write a text that says all of the facts and nothing else.", ("Facts",), "Text"),
    ("graph", True): PromptForm(
        "Put each fact into a sentence, and then join them into one text.", ("Facts",), "Steps"
    ),
    ("table", False): PromptForm("Write five statements that follow from the table.", ("Table",), "Statements"),
    ("table", True): PromptForm(
        "Five times, work out a finding from the table and then say it.", ("Table",), "Findings"
    ),
}
_MAX_TOKENS = {("graph", False): 112, ("graph", True): 224, ("table", False): 144, ("table", True): 352}
_SENTENCES = 5


@dataclasses.dataclass(frozen=True)
class Prompting(System):
    modules: engines.Modules = dataclasses.field(default_factory=lambda: engines.Modules("prompted"))
    thinks: bool = False
    seed: int = 0  # Of the demonstrations, which come from WebNLG's and Logic2Text's training splits.
    order: int = 0  # Seeds a shuffle of the triples or rows; 0 leaves them.
    table_characters: int = 600  # Rows past this are not shown.

    def __post_init__(self) -> None:
        if self.modules.wording != "prompted":
            raise ConfigError("this method needs modules.wording = 'prompted'")

    def load(self, service: str) -> Any:
        shown = self._graph_demonstrations() if service == "graph" else self._table_demonstrations()
        prompts = Prompts(tuple(shown), self.modules.shots, forms={service: _FORMS[service, self.thinks]})
        most = _MAX_TOKENS[service, self.thinks]
        lengths = (64, 128, 256) if service == "graph" else (160, 256, 384, 640, 2048)
        # A graph's text grows with its input, and a table's does not.
        limits = Limits(
            lengths, 32 * (1 + 2 * self.thinks) if service == "graph" else most, most, 16, keeps_unfinished=True
        )
        return Batched(engines.writer(self.modules, prompts, limits), 256)

    def _drawn(self, candidates: Sequence[Any]) -> Sequence[Any]:
        """A run with fewer shots sees the first of those that one with more does."""
        return random.Random(self.seed).sample(candidates, len(candidates))[: self.modules.shots]

    def _request(self, each: Input, order: int) -> Write:
        subject = each.structured()
        line = linearise(subject, order, each.path)
        if isinstance(subject, Graph):
            return Write("graph", (line,))
        is_long = len(line) > self.table_characters
        return Write("table", (line[: self.table_characters].rsplit(" ; ", 1)[0] if is_long else line,))

    def _graph_demonstrations(self) -> Iterator[Demonstration]:
        examples = [
            each for each in catalogue.load("webnlg", "train") if 3 <= len(each.triples) <= 5 and each.references
        ]
        for example in self._drawn(examples):
            alone = (facts_of(Graph.from_triples([triple]))[0].sentence for triple in example.triples)
            steps = [*(alone if self.thinks else ()), " ".join(example.references[0].split())]
            yield Demonstration(self._request(Input.of(example), 0), SEPARATOR.join(steps))

    def _table_demonstrations(self) -> Iterator[Demonstration]:
        """Logic2Text has at most three statements for a table, so MURMUR's own make up the five."""
        tables = catalogue.forms_by_table("train")
        most = max(map(len, tables))
        for forms in self._drawn([forms for forms in tables if len(forms) == most]):
            (profile,) = engines.profiles([table := forms[0].table()])
            steps = [(form.path.removesuffix(" = true"), form.references[0]) for form in forms]
            claims = (
                conjuncts(parse(each.path))[0] for each in murmur_jax.describe(table, 2 * _SENTENCES).statements[1:]
            )
            searched = (claim for claim in claims if all(MODULES[n.module].candidates for n in claim.walk() if n.args))
            steps += [(str(claim), word_path(claim, profile).lower()) for claim in searched]
            said = (path + _SO + text if self.thinks else text for path, text in steps[:_SENTENCES])
            yield Demonstration(self._request(Input(table), 0), SEPARATOR.join(said))

    def write(self, inputs: Sequence[Input], brief: Brief, services: Services) -> Iterator[Output]:
        requests = [self._request(each, self.order) for each in inputs]
        count = 1 if inputs[0].path else brief.sentences
        for (proposal,) in ask(services(requests[0].task), ((request,) for request in requests)):
            parts = Output.of_line(proposal.text).statements
            if requests[0].task == "graph":
                yield Output(parts[-1:] if self.thinks else parts)
            elif self.thinks:
                steps = [part.partition(_SO) for part in parts[:count]]
                yield Output(tuple(text for *_, text in steps if text), tuple(path for path, so, _ in steps if so))
            else:
                yield Output(parts[:count])
