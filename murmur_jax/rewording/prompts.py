"""Few-shot prompts for the neural modules: an instruction, demonstrations, then the input in the same form."""

import dataclasses
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from murmur_jax.errors import ConfigError
from murmur_jax.rewording.requests import Write

_SHIPPED = Path(__file__).with_name("demonstrations.jsonl")


class PromptForm(NamedTuple):
    instruction: str
    fields: tuple[str, ...]
    answer: str


_FORMS = {
    "triple": PromptForm(
        "Put each fact into one sentence. Keep its names and figures as they are, and add nothing.",
        ("Fact",),
        "Sentence",
    ),
    "fusion": PromptForm(
        "Join each pair of texts into one. Keep every fact, name and figure, and add nothing.",
        ("First", "Second"),
        "Joined",
    ),
    "path": PromptForm(
        "Put each finding about a table into one sentence. Keep its names and figures, and add nothing.",
        ("Topic", "Columns", "Finding", "Draft"),
        "Sentence",
    ),
}


class Demonstration(NamedTuple):
    request: Write
    text: str


@dataclasses.dataclass(frozen=True)
class Prompts:
    demonstrations: tuple[Demonstration, ...]
    shots: int = 4  # The first of each task's demonstrations are shown.
    with_draft: bool = True  # Whether a path comes with its exact wording. In the paper it does not.
    forms: Mapping[str, PromptForm] = dataclasses.field(default_factory=_FORMS.copy)

    def instruction(self, task: str) -> str:
        return self.forms[task].instruction

    def shown(self, task: str) -> list[Demonstration]:
        return [each for each in self.demonstrations if each.request.task == task][: self.shots]

    def question(self, request: Write) -> str:
        """Each input takes one line, so none can pose as another field."""
        inputs = request.inputs[::-1] if request.names else request.inputs  # A second try swaps the two texts.
        fields = zip(self.forms[request.task].fields, inputs, strict=True)
        lines = [f"{name}: {' '.join(text.split())}" for name, text in fields if self.with_draft or name != "Draft"]
        return "\n".join([*lines, f"{self.forms[request.task].answer}:"])

    def whole(self, request: Write) -> str:
        return self.prefix(request.task) + self.suffix(request)

    def prefix(self, task: str) -> str:
        """What all of a task's prompts open with. It ends at a colon, where any tokenizer would also cut."""
        shown = (f"{self.question(each.request)} {each.text}" for each in self.shown(task))
        return "\n\n".join([self.instruction(task), *shown, f"{self.forms[task].fields[0]}:"])

    def suffix(self, request: Write) -> str:
        return self.question(request).partition(":")[2]


def read_demonstrations(file: str | os.PathLike[str] | None = None) -> tuple[Demonstration, ...]:
    """Reads JSON Lines with the keys `task`, `inputs` and `text`. Tasks that the file lacks keep the shipped ones."""
    found = []
    for number, line in enumerate(Path(file or _SHIPPED).read_bytes().splitlines(), 1):
        try:
            if line.strip():
                record = json.loads(line)
                fields = zip(_FORMS[record["task"]].fields, record["inputs"], strict=True)
                request = Write(record["task"], tuple(text.strip() for _, text in fields))
                found.append(Demonstration(request, " ".join(record["text"].split())))
        except (ValueError, KeyError, TypeError, AttributeError):
            wanted = "a task (triple, fusion or path), its inputs (1, 2 or 4 strings) and a text"
            raise ConfigError(f"{file}: line {number} must be a JSON object with {wanted}") from None
    tasks = {each.request.task for each in found}
    return (*found, *(each for each in (read_demonstrations() if file else ()) if each.request.task not in tasks))
