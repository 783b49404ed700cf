"""What a system gives for one input, and its line in a file of predictions."""

from typing import Any, NamedTuple

from murmur_jax.render.description import Description
from tasks.datasets.linear import SEPARATOR


class Output(NamedTuple):
    statements: tuple[str, ...]
    paths: tuple[str, ...] = ()  # Those that the system claims to be true.
    details: dict[str, Any] | None = None  # MURMUR's JSON report.
    is_published: bool = False  # Whether it comes in the form of LogicNLG's published outputs.

    @property
    def text(self) -> str:
        return " ".join(self.statements)

    @classmethod
    def of_line(cls, line: str) -> "Output":
        return cls(tuple(filter(None, map(str.strip, line.split(SEPARATOR.strip())))))

    @classmethod
    def of_description(cls, description: Description) -> "Output":
        return cls.of_record(description.to_dict())

    @classmethod
    def of_record(cls, record: dict[str, Any]) -> "Output":
        """Reads what `to_record` wrote, a JSON report, or any object with a `text`."""
        if "statements" not in record:
            return cls.of_line(record["text"])
        statements = [each if isinstance(each, dict) else {"text": each} for each in record["statements"]]
        paths = record.get("paths") or [each["path"] for each in statements if "path" in each]
        return cls(
            tuple(each["text"].strip() for each in statements), tuple(paths), record if "kind" in record else None
        )

    def to_record(self) -> dict[str, Any]:
        statements = [{"text": text} for text in self.statements]
        return self.details or {"text": self.text, "statements": statements, "paths": [*self.paths]}
