"""A meaning applied to one table's columns: which of them tell the rows apart, and what may be added up.

Some of a table's rows may have a shape of their own. One year of a panel is a list of countries, and one metric of a
long table has a measure like any other. So this much is worked out from the rows at hand.
"""

import dataclasses
import functools

from murmur_jax import english
from murmur_jax.data import periods, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column, tell_apart
from murmur_jax.data.table import Table
from murmur_jax.meaning import arithmetic
from murmur_jax.meaning.value import (
    ENTRY,
    ORDERED,
    TIMELINES,
    Aggregation,
    Author,
    ColumnMeaning,
    Form,
    Meaning,
    Role,
    RowKind,
)

_AT_ONE_TIME = (Aggregation.FLOW, Aggregation.STOCK, Aggregation.RUNNING)
_AVERAGED = (Aggregation.FLOW, Aggregation.STOCK, Aggregation.RATIO)


def _with_unit(own: ColumnMeaning, column: Column) -> ColumnMeaning:
    """The unit in the cells is no part of a meaning, since next month's may differ."""
    is_needless = column.unit in ("", units.ORDINAL, own.phrase)  # Not "weeks of 10 weeks".
    return own if own.unit or is_needless else dataclasses.replace(own, unit=column.unit)


class Profile:
    def __init__(self, table: Table, meaning: Meaning) -> None:
        self.table, self.meaning = table, meaning
        self.name, self.weight, self.main, self.treatment = (
            table.column(name) if name else None
            for name in (meaning.name, meaning.weight, meaning.main, meaning.treatment)
        )
        parts = [table.column(name) for name in meaning.time]
        combined = periods.combined_name(parts)
        self.time = table.column(combined) if combined else next(iter(parts), None)
        self.columns = [*table.columns, *([self.time] if self.time and combined else [])]
        # The columns whose values keep the figures of a mixed measure apart.
        self.splitters = [table.column(name) for name in (meaning.metric, meaning.unit_column) if name]
        self._meanings = {column: self._unmixed(_with_unit(meaning[column.name], column)) for column in table.columns}
        self.roles = {column: self._role(column) for column in self.columns}
        self.roles |= dict.fromkeys(parts if combined else (), Role.UNUSED)
        if self.key and self.key is self.name and self[self.key].role in (Role.NAME, Role.CATEGORY):
            self.roles[self.key] = Role.NAME

    def __getitem__(self, column: Column) -> ColumnMeaning:
        if column.parents:
            word = column.name.partition(" ")[0]
            calendar = "day" if word == "weekday" else word
            return ColumnMeaning(Role.TIME, phrase=word, form=Form.NOUN, noun=word, calendar=calendar, frame="was {}")  # type: ignore[arg-type]
        return self._meanings[column]

    def _unmixed(self, own: ColumnMeaning) -> ColumnMeaning:
        """Among rows of one metric and one unit, a mixed measure is a measure of that metric in that unit."""
        splitters = self.splitters
        if own.aggregation is not Aggregation.MIXED or not splitters:
            return own
        if not all(column.is_full and len(column.texts) == 1 for column in splitters):
            return own
        found = dataclasses.replace(own, aggregation=Aggregation.RATIO)
        if self.meaning.metric:
            if not (metric := self.meaning.metrics.get(splitters[0].texts[0])):
                return own
            found = dataclasses.replace(metric, role=own.role, period=own.period, unit=metric.unit or own.unit)
        return dataclasses.replace(found, unit=splitters[-1].texts[0]) if self.meaning.unit_column else found

    def _role(self, column: Column) -> Role:
        own = self[column]
        is_sampling_weight = column is self.weight and own.aggregation not in _AT_ONE_TIME
        is_settled = own.levels and len(column.texts) == 1  # Only the actual rows are left.
        if (
            not len(column.texts)
            or is_sampling_weight
            or is_settled
            or (own.role, own.aggregation) == (Role.MEASURE, "mixed")
        ):
            return Role.UNUSED
        if own.role is Role.NAME or (own.role in ORDERED and column.kind is Kind.TEXT):
            return Role.CATEGORY  # Until it proves to be the key.
        return own.role

    def _with_roles(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if self.roles[column] in roles]

    @functools.cached_property
    def key(self) -> Column | None:
        """The column that best tells the rows apart."""
        stated = self.table.column(self.meaning.key) if self.meaning.key else None
        is_dated = self.meaning.row_kind in (RowKind.PERIOD, RowKind.EVENT) and not self.meaning.is_stated("key")
        order = (self.time, self.name, stated) if is_dated else (stated, self.name, self.time)
        return next((c for c in order if c and c.is_key and self.roles[c] is not Role.UNUSED), None)

    @functools.cached_property
    def clock(self) -> Column | None:
        """The time through which the rows run. A list of people, of named things or of games has none."""
        time, key = self.time, self.key
        are_named = (
            key and key is not time and (self.roles[key] is Role.NAME or self.meaning.row_kind is RowKind.PERSON)
        )
        if not time or self.is_event or are_named:
            return None
        is_ordered = self.roles[time] in TIMELINES and time.kind is not Kind.DAY
        return time if is_ordered and time.is_full and len(time.texts) > 1 else None

    @functools.cached_property
    def entity(self) -> Column | None:
        """In a panel, what has one row at each time: the country, of countries by year."""
        if not (clock := self.clock) or clock.is_key:
            return None
        panels = [
            column
            for column in self._with_roles(Role.CATEGORY, Role.IDENTIFIER)
            if 1 < len(column.texts) <= column.counts.sum() / 2
            and len(column.texts) * len(clock.texts) <= 2 * len(self.table)
            and not (self[column].calendar or self[column].yes or column in self.splitters)
            and tell_apart(column, clock)
        ]
        wanted = (self.meaning.entity, self.meaning.name)
        return min(panels, key=lambda c: (*(c.name != name for name in wanted), c.kind is not Kind.TEXT), default=None)

    @functools.cached_property
    def descriptors(self) -> tuple[Column, ...]:
        """Without a key, what a row is about and when: country and year."""
        columns = () if self.key else (self.entity or self.name, self.time)
        return tuple(c for c in columns if c and len(c.texts) > 1 and self.roles[c] is not Role.UNUSED)

    @functools.cached_property
    def noun(self) -> str:
        """What one row is."""
        if self.meaning.noun != ENTRY or not self.key or self.meaning.author("noun") is Author.OPTION:
            return self.meaning.noun
        if self.key is self.time:
            return arithmetic.spacing(self.key) or self[self.key].calendar or ENTRY
        return self[self.key].noun if self.key is self.name and self[self.key].noun else ENTRY

    @property
    def nouns(self) -> str:
        return (self.noun == self.meaning.noun and self.meaning.plural) or english.plural(self.noun)

    @property
    def is_timeline(self) -> bool:
        """Whether each row is a time, which is in a sentence's setting and not its subject."""
        is_period = self.meaning.row_kind is RowKind.PERIOD or self.meaning.noun == ENTRY != self.noun
        return is_period and self.key is not None and self.key is self.time

    @property
    def is_event(self) -> bool:
        return self.meaning.row_kind is RowKind.EVENT

    def label(self, column: Column) -> str:
        own = self[column]
        return " in ".join(filter(None, (own.phrase, own.period))) or column.name

    def adds_up(self, column: Column, *, at_one_time: bool = False) -> bool:
        """Whether a sum over all the rows means something, or over those of one time."""
        aggregation = self[column].aggregation if self.roles[column] is Role.MEASURE else None
        if self.entity and at_one_time:
            return aggregation in _AT_ONE_TIME
        is_list_of_things = self.key is not None and self.key is self.name and not self.clock
        return aggregation is Aggregation.FLOW or (aggregation is Aggregation.STOCK and is_list_of_things)

    def averages(self, column: Column) -> bool:
        """Whether a plain mean or median over the rows means something. It does not where rows have weights."""
        return self.roles[column] is Role.MEASURE and self[column].aggregation in _AVERAGED and not self.weight

    def is_better_low(self, column: Column) -> bool:
        return self[column].better == "low"
