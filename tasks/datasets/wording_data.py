"""Examples for the neural wording modules, from WebNLG, Rel2Text and Logic2Text.

Only texts that agree with their source by the gate's rules are kept, so a model learns to write what the gate admits.
"""

import collections
import contextlib
import itertools
import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from murmur_jax import engines, english
from murmur_jax.data.graph import Graph, Triple
from murmur_jax.english.mentions import find_all_names
from murmur_jax.errors import MurmurError
from murmur_jax.graphs.facts import Fact, facts_of
from murmur_jax.graphs.plan import plan
from murmur_jax.logic.syntax import parse
from murmur_jax.rewording.agreement import disagreement, is_new, repetition
from murmur_jax.rewording.gist import Disguise, Gist
from murmur_jax.rewording.requests import Write
from murmur_jax.tables.gist import path_gist, path_request
from murmur_jax.tables.phrasing.exact import word_path
from tasks.datasets.examples import Example, by_table

_ABBREVIATIONS = {r"\bU\.?S\.?A?\b": "United States", r"\bU\.?K\b": "United Kingdom"}
_OF_A_PERSON = re.compile(r"birth|death|occupation|nationality|alma mater|club|crew member")
_MAX_NEW_WORDS = 2
_TEXT_SHARE = 0.35  # Of fusions that come with their facts, those that have texts too.
_EXACT_SHARE = 0.1  # Of fusion inputs: in use, exact wording stands in for rejected proposals.


class WordingExample(NamedTuple):
    request: Write
    text: str
    gist: Gist
    facts: tuple[Fact, ...] = ()


def faithful(reference: str, gist: Gist, facts: Sequence[Fact] = ()) -> str | None:
    """The reference with its names spelled as in the source, if it then agrees with the source."""
    text = re.sub(r" (?=[.,;](?: |$))", "", " ".join(reference.replace('"', "").split()))
    for abbreviation, name in _ABBREVIATIONS.items():
        if name in gist.names:
            text = re.sub(abbreviation + r"(?:\.(?= [a-z]|,))?", name, text)
    if len(people := {fact.subject for fact in facts if _OF_A_PERSON.search(fact.predicate)}) == 1:
        person = people.pop()
        text = re.sub(r"\b(and|but) s?he\b", r"\1", text)
        text = re.sub(r"\b(?:(His|Her)|He|She)\b", lambda pronoun: person + "'s" * bool(pronoun[1]), text)
    text = Disguise(gist.names).take_off(english.sentence(text))
    return None if disagreement(text, gist.text, gist.names) or repetition(text, gist.text, gist.names) else text


def _example(request: Write, text: str, gist: Gist, facts: Sequence[Fact] = ()) -> WordingExample:
    disguise = Disguise(gist.names)
    inputs, lines = (tuple(map(disguise.put_on, texts)) for texts in (request.inputs, request.facts))
    return WordingExample(Write(request.task, inputs, facts=lines), disguise.put_on(text), gist, tuple(facts))


def graph_examples(entries: Sequence[Example], seed: int = 0, *, with_facts: bool = False) -> list[WordingExample]:
    """A graph of one fact teaches realization. A larger one teaches fusion, from texts for two parts of it.

    Without facts, the texts are those nearest to the target, so that fusion learns to copy. With them, the texts
    are any that people wrote, or are left out, so that it learns to write afresh where that reads better.
    """
    rng = random.Random(seed)
    texts: dict[frozenset[Triple], list[str]] = collections.defaultdict(list)
    graphs: dict[frozenset[Triple], list[Fact]] = {}
    for entry in entries:
        graph = Graph.from_triples(entry.triples)
        facts = graphs[frozenset(graph.triples)] = facts_of(graph)
        gist = Gist.of_all(fact.gist for fact in facts)
        texts[frozenset(graph.triples)] += filter(None, (faithful(text, gist, facts) for text in entry.references))

    def text_for(part: Sequence[Fact], target: set[tuple[str, str]]) -> str:
        if (known := texts.get(frozenset(t for fact in part for t in fact.triples))) and rng.random() > _EXACT_SHARE:
            return (
                rng.choice(known)
                if with_facts
                else max(known, key=lambda text: len(_bigrams(text) & target) / len(_bigrams(text) or [0]))
            )
        if len(part) == 1:
            return part[0].sentence
        return " ".join(text_for(half, target) for half in split(part))

    def split(facts: Sequence[Fact]) -> tuple[Sequence[Fact], Sequence[Fact]]:
        """Two parts, for which people wrote texts if possible. The first holds the first fact."""
        first, *rest = facts
        cuts = [
            ([first, *chosen], [fact for fact in rest if fact not in chosen])
            for size in range(len(rest))
            for chosen in itertools.combinations(rest, size)
        ]

        def merit(cut: tuple[list[Fact], list[Fact]]) -> float:
            is_written = (len(p) == 1 or bool(texts.get(frozenset(t for f in p for t in f.triples))) for p in cut)
            is_a_run = cut[0] + cut[1] == list(facts)
            return sum(is_written) + 0.9 * is_a_run + rng.random()

        return max(cuts, key=merit)

    made = []
    for triples, facts in graphs.items():
        gist = Gist.of_all(fact.gist for fact in facts)
        for text in texts[triples]:
            if len(facts) == 1:
                request = Write("triple", (facts[0].line,))
            elif with_facts:
                planned = [fact for passages in plan(facts) for passage in passages for fact in passage]
                halves: Sequence[Sequence[Fact]] = split(planned) if rng.random() < _TEXT_SHARE else ()
                inputs = tuple(text_for(half, set()) for half in halves)
                request = Write("fusion", inputs, facts=tuple(fact.line for fact in planned))
            else:
                halves = split(_in_order_of(text, facts, gist))
                request = Write("fusion", tuple(text_for(half, _bigrams(text)) for half in halves))
            made.append(_example(request, text, gist, facts))
    return made


def _bigrams(text: str) -> set[tuple[str, str]]:
    return set(itertools.pairwise(re.findall(r"\w+", text.lower())))


def _in_order_of(text: str, facts: Sequence[Fact], gist: Gist) -> list[Fact]:
    """The facts in the order in which the text completes them."""
    first_seen = {mention.name: mention.start for mention in reversed(find_all_names(text, gist.names))}
    return sorted(facts, key=lambda fact: max(first_seen[name] for name in fact.gist.names))


def path_examples(logic2text: Sequence[Example]) -> Iterator[WordingExample]:
    """Logic2Text's sentences, for the forms that are true under strict semantics and have exact wording."""
    readable = []
    for forms in by_table(logic2text):
        with contextlib.suppress(MurmurError):
            readable.append((forms, forms[0].table()))
    for (forms, table), profile in zip(readable, engines.profiles(table for _, table in readable), strict=True):
        for form in forms:
            sentence = re.sub(r"(?<=\() | (?=[,)%]|'s\b)", "", form.references[0])
            for with_title in (False, True):
                try:
                    path = parse(form.path)
                    gist = path_gist(path, table, word_path(path, profile, with_title=with_title))
                except (MurmurError, NotImplementedError):
                    break
                # A sentence that draws on the title is no rewording of one that does not.
                extra = {word for word in re.findall(r"[a-z]{4,}", sentence) if is_new(word, gist.text)}
                is_close = len(extra) <= _MAX_NEW_WORDS and not extra & set(form.title.split())
                if is_close and (text := faithful(sentence, gist)):
                    yield _example(path_request(path, table, gist), text, gist)
                    break
