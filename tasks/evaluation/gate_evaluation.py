"""Corrupts people's texts by rule, and counts how many the gate refuses."""

import collections
import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from murmur_jax.english.mentions import find_mentions, replace_mentions
from murmur_jax.rewording import gate
from murmur_jax.rewording.gist import Disguise, Gist
from murmur_jax.rewording.service import WordingService
from murmur_jax.search.best_first import Search
from murmur_jax.search.scheduler import run_searches
from tasks.datasets import catalogue, wording_data
from tasks.datasets.gate_frames import Relation

# None of these is among the claims that the gate was trained to refuse.
_CLAIMS = ("went bankrupt", "is protected by law", "appears on television", "is hard to reach", "burned down")
_STRICTNESS = {"more than": "at least", "at least": "more than", "less than": "at most", "fewer than": "at most"}


class Trial(NamedTuple):
    kind: str
    text: str
    gist: Gist


def corruptions(example: wording_data.WordingExample, rng: random.Random) -> Iterator[Trial]:
    gist, facts = example.gist, example.facts
    text = Disguise(gist.names).take_off(example.text)
    yield Trial("faithful", text, gist)

    def changed(kind: str, pattern: str, replacement: Callable[[re.Match[str]], str] | str) -> Iterator[Trial]:
        if matches := list(re.finditer(pattern, text)):
            at = rng.choice(matches)
            new = at.expand(replacement) if isinstance(replacement, str) else replacement(at)
            yield Trial(kind, text[: at.start()] + new + text[at.end() :], gist)

    yield from changed("number", r"\d", lambda digit: str((int(digit[0]) + rng.randint(1, 9)) % 10))
    yield from changed("negation", r"\b(is|was|are|were) ", r"\1 not ")
    yield from changed("strictness", "|".join(_STRICTNESS), lambda words: _STRICTNESS[words[0]])
    if not facts:
        return
    fact = rng.choice(facts)
    if not Relation(fact.predicate, "name", ()).is_symmetric:
        other = {fact.subject: fact.objects[0], fact.objects[0]: fact.subject}
        swapped = replace_mentions(text, find_mentions(text, gist.names), lambda at: other.get(at.name, at.spelling))
        yield Trial("swap", swapped, gist)
    yield Trial("added_claim", f"{text} {facts[0].subject} {rng.choice(_CLAIMS)}.", gist)
    if len(facts) > 1:
        rest = Gist.of_all(each.gist for each in facts if each is not fact)
        yield Trial("added_fact", text, rest)
        yield Trial("dropped_fact", rest.text, gist)


def evaluate_gate(service: WordingService, split: str, limit: int | None) -> tuple[dict[str, float], list[dict]]:
    """The percentage of each kind that is refused, and the trials that were judged wrongly."""
    rng = random.Random(0)
    paths = wording_data.path_examples(catalogue.load("logic2text", "valid"))
    groups: Sequence[Sequence[wording_data.WordingExample]] = (
        wording_data.graph_examples(catalogue.load("webnlg", split)),
        [each for each in paths if re.search("|".join(_STRICTNESS), each.text)],
    )
    examples = [each for group in groups for each in rng.sample(group, min(len(group), limit or len(group)))]
    trials = [trial for example in examples for trial in corruptions(example, rng)]

    def judge(trial: Trial) -> Search[str | None]:
        fault = gate.rule_fault(trial.text, trial.gist)
        return fault or gate.verdict((yield tuple(gate.questions(trial.text, trial.gist))), trial.gist).fault

    refused, misjudged = collections.defaultdict(list), []
    for trial, fault in zip(trials, run_searches(map(judge, trials), service.submit, service.group_size), strict=True):
        for kind in (trial.kind, *["corrupted"] * (trial.kind != "faithful")):
            refused[kind].append(bool(fault))
        if bool(fault) == (trial.kind == "faithful"):
            misjudged.append({"kind": trial.kind, "text": trial.text, "source": trial.gist.text, "fault": fault})
    scores: dict[str, float] = {}
    for kind, flags in sorted(refused.items()):
        scores |= {kind: len(flags), f"{kind}_refused": round(100 * sum(flags) / len(flags), 2)}
    return scores, misjudged
