"""What a reader should know of how a table was understood."""

import json
from collections.abc import Collection, Iterator

from murmur_jax import english
from murmur_jax.meaning.value import Aggregation, Author, Meaning


def notes_on(meaning: Meaning, spoken_of: Collection[str]) -> Iterator[str]:
    """The totals that were found, and the one doubt that matters most among the columns that the text speaks of."""
    for name, own in meaning.columns.items():
        totals = [repr(value) for value, kind in own.levels.items() if kind == "total"]
        if totals and not meaning.is_stated("levels", name):
            what = "are totals of other rows, and are" if totals[1:] else "is the total of the other rows, and is"
            yield f"{english.join(totals)} under {name!r} {what} not described"
    decision = meaning.decision("aggregation", meaning.main) if meaning.main in spoken_of else None
    if decision and decision.by is Author.MODEL and decision.value in (Aggregation.RATIO, Aggregation.NONE):
        is_amount = decision.doubt in (Aggregation.FLOW, Aggregation.STOCK)
        if is_amount or (decision.doubt and decision.value is Aggregation.NONE):
            line = f'columns.{json.dumps(meaning.main, ensure_ascii=False)}.aggregation = "{decision.doubt}"'
            advice = f"put {line} in a --meaning file"
            undone = "summed" if is_amount else "averaged"
            yield f"unsure whether {meaning.main!r} may be {undone}, so it is not; if it may, {advice}"
