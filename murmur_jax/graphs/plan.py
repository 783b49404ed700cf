"""Plans a graph's facts into paragraphs of short passages, so that the search's cost grows linearly."""

import collections
import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from murmur_jax.graphs.facts import Fact

Passage: TypeAlias = tuple[Fact, ...]  # Facts that may be fused, in the order in which to say them.

_WHOLE = 7  # A component of this many facts is one passage.
_PASSAGE, _PARAGRAPH = 4, 10  # Facts in each, for a larger one.
# What a thing is and where it comes from go first, and how it ended goes last. Other predicates go at the gap.
_ORDER = (
    r"^is a$|^type$|(full|birth|alternative) ?name|nickname",
    r"birth ?place|place of birth",
    r"birth|born",
    r"nationality|occupation|creator|author",
    r"^(location|address|city|town)$|located",
    r"^(state|region|county|is part of)$",
    r"^country$",
    None,
    r"start|found|establish|open|preced|predecessor",
    r"complet|\bend\b|retire|clos|followed|successor",
    r"death|died",
)


def _rank(fact: Fact) -> int:
    matches = (at for at, words in enumerate(_ORDER) if words and re.search(words, fact.predicate))
    return next(matches, _ORDER.index(None))


def plan(facts: Sequence[Fact]) -> list[list[Passage]]:
    """Paragraphs that hold each fact once. None mixes two components, and the largest comes first."""
    about: dict[str, list[Fact]] = collections.defaultdict(list)
    for fact in sorted(facts, key=lambda fact: (_rank(fact), fact)):
        about[fact.subject].append(fact)
    about = dict(about)
    paragraphs = []
    for subjects in sorted(_components(about), key=lambda names: (-sum(len(about[name]) for name in names), names)):
        if sum(len(about[name]) for name in subjects) <= _WHOLE:
            paragraphs.append([_depth_first(subjects, about)])
        else:
            paragraphs += _by_subject(subjects, about)
    return paragraphs


def _components(about: dict[str, list[Fact]]) -> Iterator[list[str]]:
    """Each component's subjects. One that nothing points to comes first, then those that it leads to."""
    touching = collections.defaultdict(list)
    for fact in (fact for facts in about.values() for fact in facts):
        for name, triple in zip(fact.objects, fact.triples, strict=False):
            if name in about or triple.object.kind != "literal":  # Sharing a figure is no connection.
                touching[name].append(fact.subject)
                touching[fact.subject].append(name)
    pointed_to = {name for facts in about.values() for fact in facts for name in fact.objects}
    roots = sorted(about, key=lambda name: (name in pointed_to, -len(about[name]), name))
    component: dict[str, str] = {}
    for root in roots:
        waiting = [root]
        while waiting:
            if (name := waiting.pop()) not in component:
                component[name] = root
                waiting += touching[name]
    ordered: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for root in roots:
        waiting, seen = [root], ordered[component[root]]
        while waiting:
            if (name := waiting.pop()) in about and name not in seen:
                seen[name] = None
                waiting += [name for fact in reversed(about[name]) for name in reversed(fact.objects)]
    return (list(subjects) for subjects in ordered.values())


def _depth_first(subjects: list[str], about: dict[str, list[Fact]]) -> Passage:
    """What is known of an object follows its mention, and ends its subject's run, where a relative clause fits."""
    unvisited = set(subjects)

    def visit(subject: str) -> Iterator[Fact]:
        if subject in unvisited:
            unvisited.remove(subject)
            for fact in sorted(about[subject], key=lambda fact: any(name in unvisited for name in fact.objects)):
                yield fact
                for name in fact.objects:
                    yield from visit(name)

    return tuple(fact for subject in subjects for fact in visit(subject))


def _by_subject(subjects: list[str], about: dict[str, list[Fact]]) -> list[list[Passage]]:
    paragraphs: list[list[Passage]] = []
    room = 0
    for subject in subjects:
        for facts in _even_parts(about[subject], _PARAGRAPH):
            if len(facts) > min(room, _PASSAGE):
                paragraphs.append([])
                room = _PARAGRAPH
            paragraphs[-1] += _even_parts(facts, _PASSAGE)
            room -= len(facts)
    return paragraphs


def _even_parts(facts: Sequence[Fact], size: int) -> list[Passage]:
    count = -(-len(facts) // size)
    return [tuple(facts[len(facts) * part // count : len(facts) * (part + 1) // count]) for part in range(count)]
