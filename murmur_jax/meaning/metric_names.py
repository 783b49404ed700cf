"""What the names in a table of results tell, by the patterns in words/metrics.toml."""

import re
from collections.abc import Sequence

from murmur_jax.meaning import vocabulary
from murmur_jax.meaning.value import Better


def mentions(kind: str, name: str) -> bool:
    return bool(re.search(vocabulary.load("metrics")["within"][kind], name))


def is_a(kind: str, name: str) -> bool:
    return vocabulary.matches(vocabulary.load("metrics")["whole"][kind], name)


def better_end(name: str, *, is_caption: bool = False) -> Better:
    is_low = mentions("low", name) or (not is_caption and mentions("low_at_end", name))
    return "" if is_low == mentions("high", name) or mentions("relative", name) else "low" if is_low else "high"


def direction(metric: str, others: Sequence[str], title: str, known: Better = "") -> Better:
    """By the metric's name. Where no header names a metric, the title may name the one that they all share."""
    own = known or better_end(metric)
    stated = {said.lower() for said in re.findall(vocabulary.load("metrics")["caption"]["better"], title)}
    if len(stated) == 1:
        return "" if own and {own} != stated else stated.pop()
    if (
        own
        or stated
        or any(map(better_end, others))
        or mentions("own_quantity", metric)
        or mentions("relative", metric)
    ):
        return own
    return better_end(title.partition(". ")[0], is_caption=True)
