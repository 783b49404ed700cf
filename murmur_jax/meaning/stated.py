"""What the user says a table means, in options, a meaning file or a data dictionary. It needs no model."""

from collections.abc import Callable, Iterator

from murmur_jax.data import cells
from murmur_jax.data.table import Table
from murmur_jax.errors import ReadError
from murmur_jax.meaning import vetoes
from murmur_jax.meaning.file import from_dict
from murmur_jax.meaning.given import read_meaning
from murmur_jax.meaning.value import USERS, Author, Decision, Meaning

_OPTION_FIELDS = {"roles": "role", "labels": "phrase", "units": "unit", "better": "better"}


def with_stated(table: Table) -> tuple[Table, Meaning]:
    """The table with the gaps that the user names, and all that they say of it.

    Raises:
      ReadError: a column is unknown, or its cells contradict a field.
    """
    meaning = Meaning.of(_from_options(table), read_meaning(given, table) if (given := table.options.meaning) else ())
    for name, column in meaning.columns.items():
        table = table.with_gaps(name, column.missing)
    refuse(meaning, lambda decision: vetoes.against_cells(decision, table))
    return table, meaning


def _from_options(table: Table) -> Meaning:
    columns: dict[str, dict[str, str]] = {}
    for option, field in _OPTION_FIELDS.items():
        for name, value in getattr(table.options, option).items():
            columns.setdefault(name, {})[field] = cells.tidy(value)
    for own in columns.values():
        if own.get("role", "").lower() == "measure":  # As against "additive".
            own["aggregation"] = "ratio"
    noun = cells.tidy(table.options.noun or "")
    return from_dict({"table": {"noun": noun} if noun else {}, "columns": columns}, table, Author.OPTION)


def refuse(meaning: Meaning, objection: Callable[[Decision], str | None]) -> None:
    for decision, reason in _objections(meaning, objection):
        subject = f"column {decision.place[1]!r}" if decision.place else "the table"
        value = list(decision.value) if isinstance(decision.value, tuple) else str(decision.value)
        raise ReadError(f"{subject} cannot have {decision.field} = {value!r}, as the {decision.by} says: {reason}")


def _objections(meaning: Meaning, objection: Callable[[Decision], str | None]) -> Iterator[tuple[Decision, str]]:
    stated = (decision for decision in meaning.decisions.values() if decision.by in USERS)
    return ((decision, reason) for decision in stated if (reason := objection(decision)))
