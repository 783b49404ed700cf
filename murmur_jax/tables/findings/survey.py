"""Runs every kind of finding on a table, or on each metric of a table in long format."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from murmur_jax.data.column import Column
from murmur_jax.logic.syntax import ALL_ROWS, call, rebased
from murmur_jax.meaning.profile import mixers
from murmur_jax.meaning.roles import Role
from murmur_jax.tables.findings import changes, groups, overview, relations, spread, trends
from murmur_jax.tables.findings.drafting import Finding
from murmur_jax.tables.findings.study import Study

_FINDERS = (overview.about_focus, trends.find, changes.find, spread.find, groups.find, relations.find)
_MAX_METRICS = 4


def survey(study: Study) -> list[Finding]:
    found = [finding for find in _FINDERS for finding in find(study)]
    for column in study.table.columns:
        if study.profile.roles[column] is Role.UNUSED and len(column.numbers) == len(column.texts):
            found += _by_metric(study, column)
    return found


def _by_metric(study: Study, values: Column) -> Iterator[Finding]:
    """Each metric's rows are a table of their own, whose column of values takes the metric's name."""
    table, mixing = study.table, mixers(values, study.table.columns)
    units = [column for column in mixing if column.header.key in ("unit", "units", "currency")]
    for metric in [column for column in mixing if column not in units][:1]:
        levels = np.argsort(-metric.counts, kind="stable").tolist()
        asked = study.focus.level if study.focus and study.focus.column is metric else None
        for level in levels[:_MAX_METRICS] if asked is None else [asked]:
            rows = call("filter_eq", ALL_ROWS, metric.name, metric.literal(level))
            part = table.take(study.run(rows))
            if any(len(part.column(column.name).texts) > 1 for column in mixing):
                continue
            unit = "".join(text for column in units[:1] for text in part.column(column.name).texts)
            named = dataclasses.replace(part.column(values.name), label=metric.texts[level], unit=values.unit or unit)
            part = dataclasses.replace(part, columns=tuple(named if c.name == values.name else c for c in part.columns))
            for finding in survey(study.of(part)):
                if named in finding.columns:
                    strength = finding.strength * (1 if asked is None else 30)
                    yield dataclasses.replace(finding, path=rebased(finding.path, rows), strength=strength)
