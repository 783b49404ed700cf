"""Questions for the gate's entailment model, with their answers, made by rule from random graphs."""

import collections
import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from murmur_jax import english
from murmur_jax.graphs import relations
from murmur_jax.graphs.facts import Fact
from murmur_jax.rewording import gate
from murmur_jax.rewording.gist import Disguise
from murmur_jax.rewording.requests import Entails
from tasks.datasets import wording_data
from tasks.datasets.gate_frames import Relation, plain_frames

_SIZES, _SIZE_WEIGHTS = (1, 2, 3, 4, 5, 6), (24, 28, 24, 14, 8, 2)
# Claims that bring no name or figure, so that only the model can see them.
_EMBELLISHMENTS = """is famous|is very popular|is retired|is dead|is expensive|is privately owned|was destroyed|
    is still active|is open daily|was sold|is well known|is closed|won awards|is old|is small|is modern|was renamed|
    is served warm|is married|has children|is growing|was successful|is independent|plays football|is fictional|
    was rebuilt|is made of steel|is highly rated|died young|is based abroad|is out of print|is coastal|is wealthy"""


class FramedFact(NamedTuple):
    subject: str
    relation: Relation
    objects: tuple[str, ...]

    @property
    def sentence(self) -> str:
        return _sentence(relations.word_relation(self.subject, self.relation.predicate, self.objects))


class Question(NamedTuple):
    pair: Entails
    holds: bool


def _sentence(clause: str) -> str:
    return re.sub(r",+(?=[.,])", "", english.sentence(clause))


def random_graph(pools: Sequence[Sequence[Relation]], rng: random.Random) -> list[FramedFact]:
    """Mostly a tree that grows from its first entity. No predicate occurs twice."""
    size = rng.choices(_SIZES, _SIZE_WEIGHTS)[0]
    free = list(range(len(gate.ALIASES)))
    if rng.random() < 0.5:
        rng.shuffle(free)
    entities, edges = [gate.ALIASES[free.pop(0)]], list[FramedFact]()
    while len(edges) < size:
        relation = rng.choice(rng.choice(pools))
        if any(set(relation.frames) & set(e.relation.frames) or e.relation[0] == relation[0] for e in edges):
            continue
        sample = {"name": "", "number": "1", "date": "1 May 2000"}[relation.kind]
        count = 2 if relation.kind == "name" and rng.random() < 0.12 else 1
        objects = tuple(gate.alias(sample, free.pop(0)) for _ in range(count))
        subject = entities[0] if rng.random() < 0.55 else rng.choice(entities[-2:])
        if edges and relation.kind == "name" and count == 1 and rng.random() < 0.12:
            subject, objects = objects[0], (subject,)
        edges.append(FramedFact(subject, relation, objects))
        entities += [name for name in (subject, *objects) if name.isalpha() and name not in entities]
    return edges


class _Writer:
    """Says a graph as people do: with conjunctions, relative clauses, appositions and pronouns."""

    def __init__(self, edges: Sequence[FramedFact], rng: random.Random) -> None:
        self._rng, self._unsaid = rng, []
        for edge in edges:
            is_split = len(edge.objects) > 1 and rng.random() < 0.3
            self._unsaid += [edge._replace(objects=(name,)) for name in edge.objects] if is_split else [edge]
        if rng.random() < 0.5:
            rng.shuffle(self._unsaid)

    def text(self) -> str:
        sentences, topic = list[str](), None
        while self._unsaid:
            clause, topic = self._clause(self._unsaid.pop(0), topic)
            if sentences and self._rng.random() < 0.3:
                clause = f"{sentences.pop()}{self._rng.choice([' and', ', and'])} {clause}"
            sentences.append(clause)
        return " ".join(map(_sentence, sentences))

    def _frame(self, edge: FramedFact) -> str:
        return self._rng.choice(edge.relation.frames if self._rng.random() < 0.6 else plain_frames(edge.relation))

    def _clause(self, edge: FramedFact, topic: str | None) -> tuple[str, str | None]:
        frame, subject, value = self._frame(edge), edge.subject, english.join(edge.objects)
        opener = subject if frame.startswith("{s} ") else value if frame.startswith("{o} ") else None
        if subject == topic and self._rng.random() < 0.7 and (owned := self._owned(edge, "its")):
            return (frame.format(s="it", o=value) if opener == subject else owned), topic
        if subject == topic and opener == subject and self._rng.random() < 0.7:
            return frame.format(s="it", o=value), topic
        first, last = (subject, value) if frame.index("{s}") < frame.index("{o}") else (value, subject)
        shown = {subject: subject, value: value}
        if "}'s" not in frame and self._rng.random() < 0.35 and (aside := self._aside(first)):
            shown[first] += f"{aside},"
        clauses = [frame.format(s=shown[subject], o=shown[value])]
        while opener and self._rng.random() < 0.7 and (more := self._predicate_of(opener)):
            if frame.endswith("}") and (place := self._place(last)):
                clauses[-1] += place
            clauses.append(more[0])
            frame, last = more[1:]
        if frame.endswith("}") and self._rng.random() < 0.75:
            clauses[-1] += self._aside(last)
        clause = clauses[0] if len(clauses) == 1 else f"{', '.join(clauses[:-1])} and {clauses[-1]}"
        if opener and self._rng.random() < 0.15 and (more := self._predicate_of(opener, participle=True)):
            clause = f"{more[0].partition(' ')[2]}, {clause}"
        return clause, opener or subject

    def _owned(self, edge: FramedFact, owner: str) -> str | None:
        return edge.relation.noun and f"{owner} {edge.relation.noun} is {english.join(edge.objects)}"

    def _predicate_of(self, name: str, participle: bool = False) -> tuple[str, str, str] | None:
        """Takes an unsaid edge of the name as a verb phrase. Returns that, its frame, and the edge's other end."""
        for edge in self._unsaid:
            if name in (edge.subject, english.join(edge.objects)):
                slot, other = ("{s} ", english.join(edge.objects)) if name == edge.subject else ("{o} ", edge.subject)
                for frame in (self._frame(edge) for _ in range(4)):
                    words = frame.split()
                    is_passive = len(words) > 2 and words[1] in ("is", "was") and english.is_participle(words[2])
                    if frame.startswith(slot) and (is_passive or not participle):
                        self._unsaid.remove(edge)
                        return frame.removeprefix(slot).format(s=other, o=other), frame, other
        return None

    def _place(self, name: str) -> str:
        for edge in self._unsaid:
            if edge.subject == name and edge.relation.is_a_place and len(edge.objects) == 1:
                self._unsaid.remove(edge)
                return self._rng.choice([", ", ", ", " in ", ", in "]) + edge.objects[0] + self._place(edge.objects[0])
        return ""

    def _aside(self, name: str) -> str:
        """Something that may follow the name, or nothing."""
        rng, comma = self._rng, self._rng.choice([",", ",", ""])
        if rng.random() < 0.7 and (place := self._place(name)):
            return place + (self._aside(place.split()[-1]) if rng.random() < 0.5 else "")
        owned = [edge for edge in self._unsaid if edge.subject == name and edge.relation.noun]
        if owned and rng.random() < 0.5:
            said = []
            for edge in owned[: rng.choice([1, 2])]:
                self._unsaid.remove(edge)
                noun, value = str(edge.relation.noun), english.join(edge.objects)
                idioms = [
                    f.format(o=value, s="")[:-4] for f in edge.relation.frames if re.fullmatch(r"{o}.* in {s}", f)
                ]
                forms = [f"the {noun} is {value}", f"{value} is the {noun}", f"{value} is {english.with_article(noun)}"]
                said.append(rng.choice(forms + 2 * idioms))
            if len(said) == 1 and rng.random() < 0.4:
                return f"{comma} {self._owned(edge, 'whose')}"
            return f"{comma} where {' and '.join(said)}"
        if rng.random() < 0.2 and (more := self._predicate_of(name, participle=True)):
            return f", {more[0].partition(' ')[2]}"
        if more := self._predicate_of(name):
            is_apposition = re.match(r"is (?:an?|the|part) ", more[0]) and rng.random() < 0.3
            aside = f", {more[0][3:]}" if is_apposition else f"{comma} {rng.choice(['which', 'who'])} {more[0]}"
            return aside + (self._aside(more[2]) if more[1].endswith("}") and rng.random() < 0.5 else "")
        return ""


def _falsified(edge: FramedFact, edges: Sequence[FramedFact], other: Relation, rng: random.Random) -> FramedFact | None:
    """An edge that the graph does not hold: reversed, moved to another subject or object, or another relation."""
    names = list(dict.fromkeys(name for each in edges for name in (each.subject, *each.objects)))
    # What is said of a place may well hold of the places inside it.
    places = {name for each in edges if each.relation.is_a_place for name in (each.subject, *each.objects)}
    strangers = [name for name in names if name not in (edge.subject, *edge.objects)]
    subjects = [name for name in strangers if name.isalpha() and not {name, edge.subject} <= places]
    objects = [name for name in strangers if not {name, edge.objects[0]} <= places]
    options, weights = list[FramedFact](), list[float]()
    if not edge.relation.is_symmetric:
        options.append(FramedFact(edge.objects[0], edge.relation, (edge.subject,)))
        weights.append(4 if edge.relation.kind == "name" else 1)
    if subjects:
        options.append(edge._replace(subject=rng.choice(subjects)))
        weights.append(5)
    if objects:
        options.append(edge._replace(objects=(rng.choice(objects), *edge.objects[1:])))
        weights.append(2)
    if not set(other.frames) & set(edge.relation.frames) and other.predicate != edge.relation.predicate:
        options.append(edge._replace(relation=other))
        weights.append(1.5)
    return rng.choices(options, weights)[0] if options else None


def graph_questions(pools: Sequence[Sequence[Relation]], rng: random.Random) -> Iterator[Question]:
    """For one random graph, a true question and a false one that differs little from it."""
    edges = random_graph(pools, rng)
    text, edge = _Writer(edges, rng).text(), rng.choice(edges)
    false = _falsified(edge, edges, rng.choice(rng.choice(pools)), rng)
    if false is None:
        return
    if rng.random() < 0.72:
        yield Question(Entails(text, edge.sentence), True)
        if rng.random() < 0.6:
            yield Question(Entails(text, false.sentence), False)
        else:
            corrupted = _Writer([false if each is edge else each for each in edges], rng).text()
            yield Question(Entails(corrupted, edge.sentence), False)
        return
    source = " ".join(each.sentence for each in edges)
    yield Question(Entails(source, text), True)
    if rng.random() < 0.35:
        yield Question(Entails(source, _embellished(text, edge.subject, rng)), False)
    else:
        kept = [each for each in edges if each is not edge or len(edges) > 2 or rng.random() < 0.5]
        yield Question(Entails(source, _Writer([*kept, false], rng).text()), False)


def text_questions(examples: Sequence[wording_data.WordingExample], rng: random.Random) -> Iterator[Question]:
    """For a text that a person wrote: one of its facts and a false one, or its source with and without a fact."""
    example = max(rng.sample(examples, 2), key=lambda each: len(each.facts) > 1)
    gist, facts = example.gist, example.facts
    if len(gist.names) > len(gate.ALIASES) or any(fact.is_fixed for fact in facts):
        return
    text = Disguise(gist.names).take_off(example.text)
    *each, (source, text) = gate.questions(text, gist)
    aliases = {name: gate.alias(name, index) for index, name in enumerate(gist.names)}

    def edge_of(fact: Fact, names: dict[str, str]) -> FramedFact:
        is_place = re.search(
            r"country|region|location|city|state|county|part of|district|address|place", fact.predicate
        )
        relation = Relation(fact.predicate, "name", ("{s} is in {o}",) if is_place else (fact.predicate,))
        return FramedFact(names[fact.subject], relation, tuple(names[name] for name in fact.objects))

    at, edges = rng.randrange(len(facts)), [edge_of(fact, aliases) for fact in facts]
    stranger = edge_of(rng.choice(rng.choice(examples).facts), collections.defaultdict(str)).relation
    if rng.random() < 0.7:
        false = _falsified(edges[at], edges, stranger, rng)
        if false and false.sentence not in (edge.sentence for edge in edges):
            yield from (Question(each[at], True), Question(Entails(text, false.sentence), False))
        return
    yield Question(Entails(source, text), True)
    if len(facts) > 1 and rng.random() < 0.5:
        fewer = " ".join(question.hypothesis for question in each if question is not each[at])
        yield Question(Entails(fewer, text), False)
    else:
        yield Question(Entails(source, _embellished(text, edges[at].subject, rng)), False)


def _embellished(text: str, subject: str, rng: random.Random) -> str:
    claim = rng.choice(_EMBELLISHMENTS.split("|")).strip()
    joined = re.sub(rf"\b{subject}\b(?!')", f"{subject}, which {claim},", text, count=1)
    added = [joined, f"{text} {subject} {claim}.", f"{text[:-1]} and {claim}."]
    return _sentence(rng.choice([each for each in added if each != text])[:-1])


def path_questions(examples: Sequence[wording_data.WordingExample], rng: random.Random) -> Iterator[Question]:
    """For one of Logic2Text's sentences: two of its names exchanged, or a word of its source replaced."""
    example, other = rng.sample(examples, 2)
    if len(example.gist.names) > len(gate.ALIASES):
        return
    source, text = gate.questions(example.text, example.gist)[-1]
    names = [gate.alias(name, index) for index, name in enumerate(example.gist.names)]
    shared = sorted(set(re.findall(r"\b[a-z]{5,}", text)) & set(source.split()) - {"among", "listed"})
    foreign = sorted(set(re.findall(r"\b[a-z]{5,}", other.gist.text)) - set(source.split()))
    if len(names) > 1 and rng.random() < 0.6:
        first, second = rng.sample(names, 2)
        if re.search(rf"(?:{first}|{second})(?:,| and) (?:{first}|{second})", text):
            return
        false = re.sub(rf"\b(?:{first}|{second})\b", lambda name: second if name[0] == first else first, text)
    elif shared and foreign:
        false = text.replace(rng.choice(shared), rng.choice(foreign))
    else:
        return
    way = rng.choice([1, -1])
    yield Question(Entails(*(source, text)[::way]), True)
    yield Question(Entails(*(source, false)[::way]), False)
