"""The pipeline: a paragraph about a table of results, each sentence of which comes with a path that was executed."""

import collections
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from murmur_jax import english
from murmur_jax.data.table import Table
from murmur_jax.english import Predicate
from murmur_jax.logic.executor import execute
from murmur_jax.logic.syntax import Node, call, conjoin
from murmur_jax.logic.values import Value
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.results import Caption, Results
from murmur_jax.tables.results.standings import Entry, Standing, standings

_MAX_STANDINGS = 4
_MAX_LISTED = 6
_HIGH, _GOOD = english.DEGREES["highest"], english.DEGREES["worst"]


class Sentence(NamedTuple):
    text: str
    path: Node | None  # None for the opening, which only repeats the title.


def paragraph(profile: Profile, *, is_plain: bool = False) -> list[Sentence]:
    """For a table that `clean_table` gave. A plain one says only what the graph shows, and so suits training."""
    table, read = profile.table, Results.of(profile)
    every = standings(read)
    results = [[*_result(table, standing, place)] for place, standing in enumerate(_chosen(every))]
    if is_plain or not results:
        body = [*itertools.chain(*results)]
    else:
        main, wins = _chosen(every)[0], [*_wins(every)]
        others = itertools.chain(*results[1 : 2 if wins else 3])
        body = [*_field(every), *wins, *results[0], *_runner_up(main), *_gain(main), *others]
    found = [*_opening(read.caption, is_whole=not body), *body]
    names = [entry.name for standing in every for entry in standing.entries]
    true = (each for each in found if each.path is None or execute(each.path, table) is True)
    return [each._replace(text=english.sentence(each.text, filter(None, names))) for each in true]


def chosen_standings(profile: Profile) -> list[Standing]:
    return _chosen(standings(Results.of(profile)))


def _chosen(every: Sequence[Standing]) -> list[Standing]:
    """Summary metrics and test sets first, and then those that another system leads."""
    left = sorted(every, key=_precedence)
    chosen: list[Standing] = []
    while left and len(chosen) < _MAX_STANDINGS:
        leaders = {standing.entries[0].name for standing in chosen}
        news = (standing for standing in left if standing.entries[0].name not in leaders and standing.better)
        chosen.append(next(news, left[0]) if len(chosen) == 1 else left[0])
        left.remove(chosen[-1])
    return chosen


def _precedence(standing: Standing) -> tuple[bool, ...]:
    is_development = standing.metric.is_development or bool(standing.block and standing.block.is_development)
    return standing.is_tied(0), not standing.better, is_development, not standing.metric.is_summary


def margin(table: Table, standing: Standing, other: Entry) -> str:
    value = execute(standing.gap(other), table)
    assert isinstance(value, Value)
    return value.text


def _opening(caption: Caption, *, is_whole: bool) -> Iterator[Sentence]:
    """The caption's first sentence; or all of it, when there is nothing else to say."""
    if text := caption.whole if is_whole else caption.opening:
        said = f'has the caption "{text}"' if caption.is_sentence else f"shows {text}"
        yield Sentence(f"{caption.table or 'The table'} {said}", None)


def _field(every: Sequence[Standing]) -> Iterator[Sentence]:
    entries = (entry for each in every for entry in (each.baseline, *each.entries) if entry and entry.name)
    named = list({entry.name: entry for entry in entries}.values())[:_MAX_LISTED]
    if len(named) > 2:
        proof = (call("eq", entry.cell, entry.value.text) for entry in named)
        yield Sentence(f"The comparison includes {english.join([entry.name for entry in named])}", conjoin(*proof))


def _wins(every: Sequence[Standing]) -> Iterator[Sentence]:
    """Where one system leads alone. The metrics are named, since a count would hide those that could not be read."""
    is_contest = all(each.is_contest for each in every)
    clear = [each for each in every if not each.is_tied(0) and (is_contest or each.better != "low")]
    for leader, count in collections.Counter(each.entries[0].name for each in clear).most_common(1):
        won = [each for each in clear if each.entries[0].name == leader][:_MAX_STANDINGS]
        if count > 1:
            claim = "outperforms all other models" if is_contest else f"has the {_HIGH.highest} score"
            text = f"We can see that {leader} {claim} on {english.join([each.label for each in won])}"
            yield Sentence(text, conjoin(*(conjoin(*each.claims) for each in won)))


def _runner_up(standing: Standing) -> Iterator[Sentence]:
    _, second, *others = standing.entries
    if standing.is_contest and others and others[0].name and not (standing.is_tied(0) or standing.is_tied(1)):
        text = f"{second.name} in turn performs {_GOOD.comparative(False)} than {others[0].name}"
        yield Sentence(text, conjoin(*standing.claims))


def _result(table: Table, standing: Standing, place: int) -> Iterator[Sentence]:
    (first, second, *_), label, proof = standing.entries, standing.label, conjoin(*standing.claims)
    is_high = standing.better != "low"
    best = _GOOD.superlative(False) if standing.is_contest and is_high else _HIGH.superlative(is_high)
    score = f"the {best} score of {first.shown}"
    if standing.is_tied(0):
        if not standing.is_tied(1):
            yield Sentence(f"On {label}, {english.tie([first.name, second.name], Predicate('share', score))}", proof)
    elif place:
        rival = f"compared to {second.shown} for {second.name}"
        yield Sentence(f"On {label}, {english.leads(first.name, Predicate('has', score), rival=rival)}", proof)
    else:
        gap = margin(table, standing, second)
        rival = (
            f"and outperforms {second.name} by {gap} points"
            if standing.is_contest
            else f"which is {english.by_margin(gap, _HIGH.comparative(is_high), f'that of {second.name}')}"
        )
        text = f"In terms of {label}, {english.leads(first.name, Predicate('achieves', score), rival=rival)}"
        yield Sentence(text, conjoin(call("eq", standing.gap(second), gap), proof))


def _gain(standing: Standing) -> Iterator[Sentence]:
    (first, second, *_), baseline = standing.entries, standing.baseline
    if baseline and standing.better and baseline not in (first, second) and baseline.value != first.value:
        gain = f"improves {standing.label} from {baseline.shown} to {first.shown}"
        yield Sentence(f"Compared to the baseline, {first.name} {gain}", conjoin(*standing.claims))
