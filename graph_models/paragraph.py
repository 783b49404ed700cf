"""The pipeline: a paragraph about a table of results, each sentence of which comes with a path that was executed."""

import collections
import re
from collections.abc import Iterator
from typing import NamedTuple

from graph_models.cleaning import clean, clean_table
from graph_models.standings import Entry, Standing, standings
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import execute
from murmur_jax.logic.syntax import Node, call, conjoin
from murmur_jax.logic.values import Value
from murmur_jax.wording import english, figures

_MAX_STANDINGS = 4
_MAX_IN_TALLY = 12


class Sentence(NamedTuple):
    text: str
    path: Node | None  # None for the opening, which only repeats the title.


def paragraph(table: Table, *, is_brief: bool = False) -> list[Sentence]:
    """Its paths are about the cleaned table. A brief one says only what the graph shows, and so suits training."""
    table = clean_table(table)
    chosen = chosen_standings(table)
    found = [*_opening(table), *(() if is_brief else _overall(table))]
    for place, standing in enumerate(chosen):
        found += [*_result(table, standing, place), *(() if is_brief or place else _gain(standing))]
    true = (each for each in found if each.path is None or execute(each.path, table) is True)
    return [each._replace(text=figures.printable(re.sub(r"\.\.$", ".", each.text))) for each in true]


def chosen_standings(table: Table) -> list[Standing]:
    """Summary metrics and test sets first, and then those that another system leads."""
    left = sorted(filter(None, standings(table)), key=_precedence)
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


def _opening(table: Table) -> Iterator[Sentence]:
    name, caption = re.fullmatch(r"(?:(Table \w+) ?[:.] ?)?(.*)", clean(table.title or "")).groups()  # type: ignore[union-attr]
    caption = re.split(r"(?<!\bvs)(?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\b[A-Z][a-z]{2})\. ", caption)[0].rstrip(".")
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


def _overall(table: Table) -> Iterator[Sentence]:
    """Who leads on the most metrics. Where it is not known which end is better, only all the highest can be told."""
    found = [*filter(None, every_case := standings(table))]
    if not 1 < len(found) == len(every_case) <= _MAX_IN_TALLY:  # A case that is left out would make the count false.
        return
    is_known = all(each.better and each.are_systems for each in found)
    wins = collections.Counter(each.entries[0].name for each in found if not each.is_tied(0))
    for leader, count in wins.most_common(1):
        if 2 * count > len(found) and (is_known or not any(each.better == "low" for each in found)):
            some, every = english.cardinal(count), english.cardinal(len(found))
            cases = (
                f"{some} out of {every} cases"
                if count < len(found)
                else "both cases"
                if count == 2
                else f"all {every} cases"
            )
            claim = "achieves the best performance" if is_known else "has the highest score"
            text = f"From the results, we can see that {leader} {claim} in {cases}."
            yield Sentence(text, conjoin(*(conjoin(*each.claims) for each in found)))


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
