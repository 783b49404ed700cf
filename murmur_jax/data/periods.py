"""The years, months and weekdays of a column of dates, and the spans of time that headers name."""

import dataclasses
import itertools
import re
from collections.abc import Sequence

import numpy as np

from murmur_jax.data import cells
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import MISSING, Column

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DERIVED = re.compile(r"(year|month name|month|weekday) of (.+)", re.I)
_SHORT_SPAN = re.compile(r"(.+) for (\d\d)–(\d\d)")


def derive(part: str, dates: Column) -> Column:
    """A column that paths name as `year of Date`."""
    day_numbers = (dates.numbers // cells.SECONDS_PER_DAY).astype(np.int64) - 1
    days = np.datetime64("0001-01-01") + day_numbers
    months = days.astype("datetime64[M]")
    if part == "year":
        kind, values = Kind.NUMBER, days.astype("datetime64[Y]").astype(np.int64) + 1970
    elif part == "month":
        first_days = months.astype("datetime64[D]") - np.datetime64("0001-01-01")
        kind, values = Kind.MONTH, (first_days.astype(np.int64) + 1) * cells.SECONDS_PER_DAY
    else:
        names, at = (WEEKDAYS, day_numbers % 7) if part == "weekday" else (cells.MONTHS, months.astype(np.int64) % 12)
        kind, values = Kind.TEXT, np.argsort(np.argsort(names))[at]  # Text levels stand in alphabetical order.
    distinct, levels = np.unique(values, return_inverse=True)
    if kind is Kind.TEXT:
        numbers, texts = np.empty(0), [sorted(names)[at] for at in distinct]
    else:
        numbers, texts = distinct.astype(float), [cells.plain_text(kind, cells.exact(each)) for each in distinct]
    codes = np.r_[levels, np.full(len(dates.texts) - len(levels) + 1, MISSING)].astype(np.int32)[dates.codes]
    return Column(
        f"{part} of {dates.name}", dates.written, kind, codes, numbers, texts, label=part.split()[0], parent=dates
    )


def with_centuries(columns: Sequence[Column]) -> list[Column]:
    """Words `fatalities_85_99` as years. Only spans that run on across 2000 are sure not to be ages."""
    spans = {column: match for column in columns if (match := _SHORT_SPAN.fullmatch(column.header.label))}

    def year(digits: str) -> int:
        return int(digits) + (1900 if int(digits) >= 50 else 2000)

    years = sorted({(year(span[2]), year(span[3])) for span in spans.values()})
    runs_on = all(before[1] + 1 == after[0] for before, after in itertools.pairwise(years))
    if not (years and runs_on and 1960 <= years[0][0] < 2000 <= years[-1][1] <= 2040):
        return list(columns)
    labels = {column: f"{span[1]} in {year(span[2])}–{year(span[3])}" for column, span in spans.items()}
    return [dataclasses.replace(c, label=labels[c]) if c in labels and not c.label else c for c in columns]
