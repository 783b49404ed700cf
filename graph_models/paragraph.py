"""The pipeline: a paragraph about a table of results, each sentence of which comes with a path that was executed."""

import collections
import re
from collections.abc import Iterator
from typing import NamedTuple

from graph_models.cleaning import clean
from graph_models.standings import Entry, Standing, standings
from murmur_jax.data.table import Table
from murmur_jax.logic.executor import execute
from murmur_jax.logic.syntax import Node, call, conjoin
from murmur_jax.logic.values import Value
from murmur_jax.wording import english, figures

_MAX_STANDINGS = 3
_MAX_IN_TALLY = 12


class Sentence(NamedTuple):
    text: str
    path: Node | None  # None for the opening, which only repeats the title.


def paragraph(table: Table, *, tally: bool = True) -> list[Sentence]:
    """Without the tally of wins, it says only what the table's graph shows, and so suits training."""
    found = [*_opening(table), *(_overall(table) if tally else ())]
    for place, standing in enumerate(chosen_standings(table)):
        found += _result(table, standing, place)
    true = (each for each in found if each.path is None or execute(each.path, table) is True)
    return [each._replace(text=figures.printable(each.text)) for each in true]


def chosen_standings(table: Table) -> list[Standing]:
    """Summary metrics and test sets first, and then those that another system leads."""
    left = sorted(standings(table), key=_precedence)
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


def shown(entry: Entry, standing: Standing) -> str:
    return entry.value.text + "%" * standing.is_percentage


def margin(table: Table, standing: Standing, place: int) -> str:
    value = execute(standing.gap(place), table)
    assert isinstance(value, Value)
    return value.text


def _opening(table: Table) -> Iterator[Sentence]:
    name, caption = re.fullmatch(r"(?:(Table \w+)[:.] ?)?(.*)", clean(table.title or "")).groups()  # type: ignore[union-attr]
    caption = re.split(r"(?<!\bvs)(?<!\bal)(?<!\be\.g)(?<!\bi\.e)\. (?=[A-Z(])", caption)[0].rstrip(".")
    if caption:
        first = caption.split()[0]
        caption = caption[0].lower() + caption[1:] if re.fullmatch(_COMMON_OPENING, first) else caption
        article = "" if re.match(r"(?i)(the|an?|our|some|how|this) ", caption) else "the "
        yield Sentence(f"{name or 'The table'} shows {article}{caption}.", None)


# Any other first word of a caption may be a name, and keeps its capital.
_COMMON_OPENING = (
    r"The|An?|Our|Test|Main|Overall|Human|Automatic|Average|Model|System|Mean|Number|Effects?|Impact|Error|Word|Final|"
    r"Results?|Scores?|Recall|Comparisons?|[A-Z][a-z]+(?:tion|sion|ance|ence|acy|acies|ity|ities|ments?|tal|tive|ics|ing|sis)"
)


def _overall(table: Table) -> Iterator[Sentence]:
    """Who leads on the most metrics."""
    found = standings(table)
    if not 1 < len(found) <= _MAX_IN_TALLY:
        return
    wins = collections.Counter(each.entries[0].name for each in found if not each.is_tied(0))
    for leader, count in wins.most_common(1):
        is_known = all(each.better for each in found)
        if 2 * count > len(found) and (is_known or not any(each.better == "low" for each in found)):
            proof = [conjoin(*each.claims) for each in found]
            tally = f"{english.cardinal(count)} of the {english.cardinal(len(found))} comparisons"
            cases = tally if count < len(found) else "both comparisons" if count == 2 else f"all {english.cardinal(count)} comparisons"
            claim = "achieves the best performance" if is_known else "has the highest scores"
            yield Sentence(f"We can see that {leader} {claim} in {cases}.", conjoin(*proof))


def _result(table: Table, standing: Standing, place: int) -> Iterator[Sentence]:
    first, second, *others = standing.entries
    best = {"high": "best", "low": "lowest", "": "highest"}[standing.better]
    proof = conjoin(*standing.claims)
    if standing.is_tied(0):
        if not standing.is_tied(1):
            yield Sentence(
                f"On {standing.label}, {first.name} and {second.name} share the {best} score of {shown(first, standing)}.",
                proof,
            )
        return
    gap = margin(table, standing, 1)
    if place == 0:
        beating = f"outperforming {second.name} by {gap} points" if standing.better else f"{gap} more than {second.name}"
        text = f"In terms of {standing.label}, {first.name} achieves the {best} score of {shown(first, standing)}, {beating}."
        yield Sentence(text, conjoin(call("eq", standing.gap(1), gap), proof))
    else:
        text = (
            f"On {standing.label}, {first.name} has the {best} score of {shown(first, standing)}, "
            f"compared to {shown(second, standing)} for {second.name}."
        )
        yield Sentence(text, proof)
