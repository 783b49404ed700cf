"""What a saliency scorer is asked, as plain text. Requests are hashable, so duplicates can be dropped."""

from typing import NamedTuple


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
