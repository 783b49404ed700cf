"""A graph: a set of triples, each part with the name that a sentence calls it by."""

import dataclasses
import datetime
import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from murmur_jax.data import cells, numbers, units
from murmur_jax.errors import ReadError, did_you_mean

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_WORD_BREAK = re.compile(r"_+|(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_WITH_UNIT = re.compile(rf'"?(-?[\d.,]+(?: {numbers.SCALE})?)"? ?\(([^()\d]+)\)"?')  # WebNLG's "52.0"(minutes)
_ADDRESS = re.compile(r"\w+://|www\.|\S+@\S+\.\w")


class GraphTerm(NamedTuple):
    name: str  # Empty for a blank node that has none.
    id: str  # As the source has it: an IRI, a literal's text, or `_:` and a label.
    kind: Literal["entity", "blank", "literal"] = "entity"


class Triple(NamedTuple):
    subject: GraphTerm
    predicate: GraphTerm
    object: GraphTerm

    @property
    def ids(self) -> tuple[str, str, str]:
        return self.subject.id, self.predicate.id, self.object.id


class TripleLimit(NamedTuple):
    """Readers check it as they go, so that a large file is refused before it is read to its end."""

    most: int = 1_000_000
    advice: str = "split the file"

    def check(self, count: int) -> None:
        if count > self.most:
            raise ReadError(f"the graph has more than {self.most:,} triples; {self.advice}")


@dataclasses.dataclass(frozen=True)
class Graph:
    triples: tuple[Triple, ...]  # Sorted and distinct, so that nothing depends on the source's order.
    title: str | None = None
    source: str | None = None
    notes: tuple[str, ...] = ()  # What reading left out, and why.
    # In the source's order, where it has one. Only the baselines that read a graph as a line of text look at it.
    listed: tuple[Triple, ...] = dataclasses.field(default=(), compare=False, repr=False)

    @classmethod
    def from_triples(cls, triples: Iterable[Sequence[object]], *, title: str | None = None) -> "Graph":
        """Builds a graph from (subject, predicate, object), spelled as WebNLG or as a person would."""
        spellings: dict[str, GraphTerm] = {}  # "New_York" and "New York" are one node.
        named = []
        for triple in triples:
            if not isinstance(triple, tuple | list) or len(triple) != 3:
                raise ReadError(f"a triple is a subject, a predicate and an object, not {triple!r}")
            subject, predicate, value = ("" if part is None else str(part).strip() for part in triple)
            parts = plain_term(subject), GraphTerm(predicate_words(predicate.strip('" ')), predicate), plain_term(value)
            if not all(part.name for part in parts):
                raise ReadError(f"a part of the triple {tuple(triple)!r} is empty")
            keys = parts[0].name, f"| {parts[1].name}", parts[2].name
            for key, part in zip(keys, parts, strict=True):
                spellings[key] = min(part, spellings.get(key, part))
            named.append(keys)
        if not named:
            raise ReadError("there are no triples")
        listed = tuple(dict.fromkeys(Triple(*(spellings[key] for key in keys)) for keys in named))
        return cls(tuple(sorted(listed)), title, listed=listed)

    def about(self, entity: str) -> "Graph":
        """The triples that hold an entity, with those of the blank nodes that they lead to."""
        nodes = {term for triple in self.triples for term in (triple.subject, triple.object) if term.name}
        wanted = plain_term(entity).name.casefold()
        matches = (
            {node for node in nodes if entity in (node.id, node.name)}
            or {node for node in nodes if node.name.casefold() == wanted}
            or {node for node in nodes if re.split(r"[/#:]", node.id)[-1] == entity.rpartition(":")[2]}
        )
        if not matches:
            raise ReadError(f"the graph has no entity {entity!r}{did_you_mean(entity, (n.name for n in nodes))}")
        if len(entities := sorted(node.id for node in matches if node.kind != "literal")) > 1:
            raise ReadError(f"{entity!r} could be {entities[0]} or {entities[1]}; give one of these")
        touching: dict[GraphTerm, list[Triple]] = {}
        for triple in self.triples:
            for term in (triple.subject, triple.object):
                touching.setdefault(term, []).append(triple)
        kept, waiting = set[Triple](), list(matches)
        while waiting:
            for triple in touching.pop(waiting.pop(), []):
                kept.add(triple)
                waiting += [term for term in (triple.subject, triple.object) if not term.name]
        return dataclasses.replace(self, triples=tuple(sorted(kept)), listed=())


def plain_term(text: str) -> GraphTerm:
    if (measure := _WITH_UNIT.fullmatch(text)) and units.STEM.search(measure[2]):
        return GraphTerm(f"{measure[1]} {measure[2]}", text, "literal")
    if quoted := re.fullmatch(r'"(.*)"(?:@[a-zA-Z-]+|\^\^\S+)?|<(\w+://.*)>', text, re.S):
        return GraphTerm(
            literal_name(re.sub(r"^''+(.*?)'*$", r"\1", quoted[1] or quoted[2] or "").strip() or text.strip('"')),
            text,
            "literal",
        )
    # Underscores stand for spaces in a page's title, but not in `john_doe` or `my_file.txt`.
    is_verbatim = _ADDRESS.match(text) or " " in text or re.match(r"[a-z_]", text)
    return GraphTerm(literal_name(text if is_verbatim else text.replace("_", " ")), text)


def literal_name(text: str) -> str:
    """A literal on one line, with an ISO date spelled out."""
    text = " ".join(text.split())
    if iso := re.fullmatch(r"([12]\d{3})-(\d\d)-(\d\d)", text):
        try:
            day = datetime.date(*map(int, iso.groups()))
        except ValueError:
            return text
        return f"{day.day} {cells.MONTHS[day.month - 1]} {day.year}"
    return text


def predicate_words(text: str) -> str:
    """`cityServed` as "city served". Acronyms keep their capitals, and so does a phrase that has spaces."""
    text = re.sub(r"^[a-z]+:(?=\w)", "", text)
    if " " in text and not re.search(r"[a-z]{2}[A-Z]", text):
        return " ".join(text.replace("_", " ").split())
    words = _WORD_BREAK.sub(" ", text.lower() if text.isupper() and "_" in text else text).split()
    return " ".join(word if sum(map(str.isupper, word)) > 1 else word.lower() for word in words)
