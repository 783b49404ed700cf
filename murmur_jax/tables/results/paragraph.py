"""The pipeline: a paragraph about a table of results, each sentence of which comes with a path that was executed."""

import collections
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from murmur_jax import english
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import execute
from murmur_jax.logic.syntax import Node, call, conjoin
from murmur_jax.logic.values import Value
from murmur_jax.tables.results.cleaning import clean, clean_table
from murmur_jax.tables.results.standings import Entry, Standing, standings

_MAX_STANDINGS = 4
_MAX_LISTED = 6


class Sentence(NamedTuple):
    text: str
    path: Node | None  # None for the opening, which only repeats the title.


def paragraph(table: Table, *, is_plain: bool = False) -> list[Sentence]:
    """Its paths are about the cleaned table. A plain one says only what the graph shows, and so suits training."""
    table = clean_table(table)
    every = standings(table)
    results = [[*_result(table, standing, place)] for place, standing in enumerate(_chosen(every))]
    if is_plain or not results:
        body = [*itertools.chain(*results)]
    else:
        main, wins = _chosen(every)[0], [*_wins(every)]
        others = itertools.chain(*results[1 : 2 if wins else 3])
        body = [*_field(every), *wins, *results[0], *_runner_up(main), *_gain(main), *others]
    found = [*_opening(table, is_whole=not body), *body]
    true = (each for each in found if each.path is None or execute(each.path, table) is True)
    return [each._replace(text=english.printable(re.sub(r"\.\.$", ".", each.text))) for each in true]


def chosen_standings(table: Table) -> list[Standing]:
    return _chosen(standings(table))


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
    is_summary = re.search(r"(?i)\b(f-?(1|0\.5|score|measure)?|avg|average|overall|all)\b", standing.metric)
    is_development = re.search(r"(?i)\b(dev|val|train)", standing.label)
    return standing.is_tied(0), not standing.better, bool(is_development), not is_summary


def margin(table: Table, standing: Standing, other: Entry) -> str:
    value = execute(standing.gap(other), table)
    assert isinstance(value, Value)
    return value.text


def _opening(table: Table, *, is_whole: bool) -> Iterator[Sentence]:
    """The caption's first sentence; or all of it, when there is nothing else to say."""
    name, caption = re.fullmatch(r"(?:(Table \w+) ?[:.] ?)?(.*)", clean(table.title or "")).groups()  # type: ignore[union-attr]
    caption = (
        re.split(r"(?<!\bvs)(?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\b[A-Z][a-z]{2})\. ", caption)[0]
        if not is_whole
        else caption
    )
    caption = caption.rstrip(".")
    if re.match(r"(We|This|Here|These|In|Each) ", caption):  # A sentence, which nothing can "show".
        yield Sentence(f'{name or "The table"} has the caption "{caption}".', None)
    elif caption:
        first = caption.split()[0]
        caption = caption[0].lower() + caption[1:] if re.fullmatch(_COMMON_OPENING, first) else caption
        article = "" if re.match(r"(?i)(the|an?|our|some|how|this) ", caption) else "the "
        yield Sentence(f"{name or 'The table'} shows {article}{caption}.", None)


# Any other first word of a caption may be a name, and keeps its capital.
_COMMON_OPENING = (
    r"The|An?|Our|Baseline|Test|Main|Overall|Human|Automatic|Average|Model|System|Mean|Number|Effects?|Impact|Error|"
    r"Word|Final|Results?|Scores?|Recall|Comparisons?|"
    r"[A-Z][a-z]+(?:[ts]ions?|[ae]nces?|acy|acies|ity|ities|ments?|tal|tive|ics|ing|sis)"
)


def _field(every: Sequence[Standing]) -> Iterator[Sentence]:
    entries = (entry for each in every for entry in (each.baseline, *each.entries) if entry and entry.name)
    named = list({entry.name: entry for entry in entries}.values())[:_MAX_LISTED]
    if len(named) > 2:
        proof = (call("eq", entry.cell, entry.value.text) for entry in named)
        yield Sentence(f"The comparison includes {english.join([entry.name for entry in named])}.", conjoin(*proof))


def _wins(every: Sequence[Standing]) -> Iterator[Sentence]:
    """Where one system leads alone. The metrics are named, since a count would hide those that could not be read."""
    is_contest = all(each.better and each.are_systems for each in every)
    clear = [each for each in every if not each.is_tied(0) and (is_contest or each.better != "low")]
    for leader, count in collections.Counter(each.entries[0].name for each in clear).most_common(1):
        won = [each for each in clear if each.entries[0].name == leader][:_MAX_STANDINGS]
        if count > 1:
            claim = "outperforms all other models" if is_contest else "has the highest score"
            text = f"We can see that {leader} {claim} on {english.join([each.label for each in won])}."
            yield Sentence(text, conjoin(*(conjoin(*each.claims) for each in won)))


def _runner_up(standing: Standing) -> Iterator[Sentence]:
    (_, second, *others), is_contest = standing.entries, standing.better and standing.are_systems
    if is_contest and others and others[0].name and not (standing.is_tied(0) or standing.is_tied(1)):
        text = f"{second.name} in turn performs better than {others[0].name}."
        yield Sentence(text, conjoin(*standing.claims))


def _result(table: Table, standing: Standing, place: int) -> Iterator[Sentence]:
    (first, second, *_), label = standing.entries, standing.label
    is_contest, proof = standing.better and standing.are_systems, conjoin(*standing.claims)
    best, higher = ("lowest", "lower") if standing.better == "low" else ("best" if is_contest else "highest", "higher")
    if standing.is_tied(0):
        if not standing.is_tied(1):
            yield Sentence(
                f"On {label}, {first.name} and {second.name} share the {best} score of {first.shown}.", proof
            )
    elif place:
        rival = f"compared to {second.shown} for {second.name}"
        yield Sentence(f"On {label}, {first.name} has the {best} score of {first.shown}, {rival}.", proof)
    else:
        gap = margin(table, standing, second)
        beating = (
            f"and outperforms {second.name} by {gap} points"
            if is_contest
            else f"which is {gap} {higher} than that of {second.name}"
        )
        text = f"In terms of {label}, {first.name} achieves the {best} score of {first.shown}, {beating}."
        yield Sentence(text, conjoin(call("eq", standing.gap(second), gap), proof))


def _gain(standing: Standing) -> Iterator[Sentence]:
    first, second, *_ = standing.entries
    baseline = standing.baseline
    if baseline and standing.better and baseline not in (first, second) and baseline.value != first.value:
        text = (
            f"Compared to the baseline, {first.name} improves {standing.label} from {baseline.shown} to {first.shown}."
        )
        yield Sentence(text, conjoin(*standing.claims))
