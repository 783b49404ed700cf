"""What the scorers of a table are asked, as plain text. Requests are hashable, so duplicates can be dropped."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

VIEW_COLUMNS = 24  # The most in one view.
# What the meaning heads choose among. Adapters hold a weight for each, by position.
USES = (*"name id cat flag time seq rank".split(), *"flow stock running ratio mixed".split(), "unused")
FORMS = ("count", "mass", "noun", "unclear")
ENDS = ("", "high", "low")
MARKS = ("main", "name", "time", "entity", "weight", "treatment", "metric", "members", "noun", "opening")


class TableView(NamedTuple):
    title: str
    columns: tuple[str, ...]  # A short description of each.


class Step(NamedTuple):
    """One executed step of a path."""

    module: str
    column: int  # An index into the view's columns, or -1.
    header: str
    argument: str
    result: str
    traits: tuple[str, ...] = ()  # Categorical facts about the step, such as "rows:2".


class Branch(NamedTuple):
    stem: tuple[Step, ...]  # The steps taken so far.
    options: tuple[Step, ...]  # The next steps to score.


class Request(NamedTuple):
    view: TableView
    branches: tuple[Branch, ...]


class ColumnsRequest(NamedTuple):
    """Asks what the columns of a view mean."""

    view: TableView
    headers: tuple[str, ...]  # The words that open each of the view's columns.
    traits: tuple[tuple[str, ...], ...]  # Categorical facts about the table, and then about each column.


class ColumnBeliefs(NamedTuple):
    """The answer, as probabilities."""

    uses: np.ndarray  # [columns, USES]
    forms: np.ndarray  # [columns, FORMS]
    ends: np.ndarray  # [columns, ENDS] which end is better
    marks: (
        np.ndarray
    )  # [columns, MARKS] each apart; the last two are that its header, or its first word, names the rows
    nouns: Mapping[str, float]  # That a reader would accept each for the rows. "" stands for "entry".
