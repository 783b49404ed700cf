"""The noun for what a column's values name, and the kind of thing that a noun is."""

import re

from murmur_jax import english
from murmur_jax.meaning import vocabulary
from murmur_jax.meaning.headers import parse_header
from murmur_jax.meaning.value import RowKind


def noun_of(header: str) -> str:
    """As "customer" is of `customer_id`. Empty when the header holds no noun for a thing."""
    words = vocabulary.load("nouns")
    noun = english.singular(re.sub(words["suffix"], "", parse_header(header).key))
    parts = noun.split()
    is_plain = 0 < len(parts) < 3 and all(part.isalpha() and vocabulary.is_word(part) for part in parts)
    is_noun = is_plain and not set(words["never"]) & set(parts) and not english.is_participle(parts[-1])
    return noun if is_noun else ""


def opening_noun(header: str) -> str:
    """As "order" is of `order_date`."""
    first, *others = parse_header(header).key.split() or [""]
    return noun_of(first) if others else ""


def listed_in(title: str) -> str:
    """As "ship" is in "List of ships of the navy"."""
    words = vocabulary.load("nouns")
    listed = re.search(words["listed"], title.lower())
    noun = english.singular(listed[1]) if listed and english.is_plural(listed[1]) else ""
    return "" if noun in words["never"] else noun


def kind_of(noun: str) -> RowKind:
    kinds = vocabulary.load("nouns")["kinds"]
    return next((RowKind(kind) for kind, nouns in kinds.items() if english.head(noun) in nouns.split()), RowKind.THING)
