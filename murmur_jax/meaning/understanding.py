"""Decides what a table means, once, from all the sources in turn."""

import dataclasses
from collections.abc import Callable, Collection, Iterator

import numpy as np

from murmur_jax import english
from murmur_jax.data.options import ReadOptions
from murmur_jax.data.table import Table
from murmur_jax.meaning import nouns, phrasing, predicting, shapes, stated, vetoes
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import Aggregation, Author, Decision, Meaning, decide
from murmur_jax.search.best_first import Search
from murmur_jax.search.scheduler import together

Source = Callable[[Table], Meaning]
_SHAPES = (shapes.of_time, shapes.of_rows, shapes.of_levels, shapes.of_columns, shapes.of_mixed)
_MAX_METRICS, _MAX_STUDIED_METRICS = 60, 4


def understand(table: Table, adviser: Source | None = None) -> Search[Profile]:
    """A search whose requests are for the meaning heads. A stronger source's decision is never revised by a weaker.

    Args:
      table: with the options that it was read with, which hold what the user says of it.
      adviser: a further source, such as a language model.
    """
    table, meaning = stated.with_stated(table)
    if adviser:
        meaning = meaning.revised(vetoes.permitted(adviser(table), table))
    beliefs = predicting.Beliefs(table, (yield predicting.requests(table)))
    meaning = meaning.revised(predicting.of_columns(table, meaning, beliefs))
    for shape in _SHAPES:
        meaning = meaning.revised(shape(table, meaning, beliefs))
    meaning = meaning.revised(vetoes.wholes(Profile(table, meaning)))
    meaning = meaning.revised(vetoes.regions(Profile(table, meaning)))
    plain = Profile(_without_odd_levels(table, meaning), meaning)
    stated.refuse(meaning, lambda decision: vetoes.against_shape(decision, plain))
    meaning = meaning.revised(
        vetoes.sums(plain), predicting.of_main(plain, beliefs), predicting.of_rows(plain, beliefs)
    )
    meaning = meaning.revised(_of_noun(meaning))
    meaning = meaning.revised(phrasing.find(Profile(plain.table, meaning)))
    if meaning.metric:
        meaning = meaning.revised((yield from _of_metrics(plain.table, meaning)))
    return Profile(table, meaning)


def _without_odd_levels(table: Table, meaning: Meaning) -> Table:
    """The rows that are neither totals, nor plans, nor forecasts."""
    is_kept = np.ones(len(table), bool)
    for column in table.columns:
        for level in {column.level(value) for value in meaning[column.name].levels} - {None}:
            is_kept &= column.codes != level
    return table.take(np.flatnonzero(is_kept)) if is_kept.any() and not is_kept.all() else table


def _of_noun(meaning: Meaning) -> Iterator[Decision]:
    if (given := meaning.decision("noun")) and english.is_plural(given.value) and not meaning.plural:
        yield given._replace(value=english.singular(given.value))
    yield from decide(Author.VOCABULARY, row_kind=nouns.kind_of(english.singular(meaning.noun)))


def _of_metrics(table: Table, meaning: Meaning) -> Search[list[Decision]]:
    """Each metric is read as a header. The model is asked whether the commonest ones add up."""
    metric = table.column(meaning.metric)
    levels = np.argsort(-metric.counts, kind="stable")[:_MAX_METRICS].tolist()
    found = [
        Decision(("metrics", metric.texts[level]), field, value, Author.MODEL)
        for level in levels
        for field, value in phrasing.of_metric(metric.texts[level]).items()
        if value is not None
    ]
    mixed = [name for name, own in meaning.columns.items() if own.aggregation is Aggregation.MIXED]
    studied = [level for level in levels[:_MAX_STUDIED_METRICS] if len(mixed) == 1 and metric.counts[level] > 1]
    studied = [level for level in studied if metric.texts[level] not in meaning.columns]
    parts = (_of_one_metric(table, meaning, level, mixed) for level in studied)
    for level, part in zip(studied, (yield from together(map(understand, parts))), strict=True):
        own = (each for each in part.meaning.decisions.values() if each.place == ("columns", metric.texts[level]))
        wanted = (each for each in own if each.field in ("aggregation", "form") and each.value != Aggregation.MIXED)
        found += [each._replace(place=("metrics", metric.texts[level])) for each in wanted]
    return found


def _of_one_metric(table: Table, meaning: Meaning, level: int, mixed: Collection[str]) -> Table:
    """A metric's rows, with its name as the header of their figures."""
    metric = table.column(meaning.metric)
    part = table.take(np.flatnonzero(metric.codes == level))
    kept = (column for column in part.columns if column.name not in (meaning.metric, meaning.unit_column))
    columns = (dataclasses.replace(c, name=metric.texts[level]) if c.name in mixed else c for c in kept)
    return dataclasses.replace(part, columns=tuple(columns), options=ReadOptions())
