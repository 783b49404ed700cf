"""Runs every kind of finding on a table, and on each of its metrics or currencies apart."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from murmur_jax.logic.syntax import ALL_ROWS, call, rebased
from murmur_jax.meaning.value import Aggregation
from murmur_jax.tables.findings import across, cases, changes, groups, overview, relations, spread, trends
from murmur_jax.tables.findings.drafting import Finding
from murmur_jax.tables.findings.study import Study

_FINDERS = (overview.about_focus, *(each.find for each in (trends, changes, spread, groups, relations, cases, across)))
_MAX_PARTS, _MAX_ROW_PARTS = 4, 20  # The second is for metrics that have a row each.


def survey(study: Study) -> list[Finding]:
    return [*_findings(study), *_of_parts(study)]


def _findings(study: Study) -> Iterator[Finding]:
    return (finding for find in _FINDERS for finding in find(study))


def _of_parts(study: Study) -> Iterator[Finding]:
    """The rows of one metric, or else of one unit, are a table of their own, in which mixed measures are plain."""
    profile = study.profile
    mixed = {column.name for column in profile.table.columns if profile[column].aggregation is Aggregation.MIXED}
    if not (mixed and profile.splitters):
        return
    by = profile.splitters[0]
    levels = np.argsort(-by.counts, kind="stable")[: _MAX_ROW_PARTS if by.is_key else _MAX_PARTS].tolist()
    asked = study.focus.level if study.focus and study.focus.column is by else None
    for level in levels if asked is None else [asked]:
        rows = call("filter_eq", ALL_ROWS, by.name, by.literal(level))
        setting = "" if profile.meaning.metric else f"among the {profile.nouns} in {by.texts[level]}, "
        for finding in _findings(study.of(rows, setting)):
            if any(column.name in mixed for column in finding.columns):
                strength = finding.strength * (1 if asked is None else 30)
                gist = frozenset((level, part) for part in finding.gist)
                yield dataclasses.replace(finding, path=rebased(finding.path, rows), strength=strength, gist=gist)
