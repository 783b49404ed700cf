"""The English that every sentence is written in: words, numbers, comparisons and sentences."""

from murmur_jax.english.comparisons import DEGREES, Degrees, bound, by_margin, followed_by, leads, tie
from murmur_jax.english.morphology import (
    PREPOSITIONS,
    counted,
    head,
    infinitive,
    is_participle,
    is_plural,
    plural,
    singular,
    with_article,
    with_the,
)
from murmur_jax.english.numerals import CARDINALS, ORDINALS, cardinal, opening_cardinal, ordinal, spell_small
from murmur_jax.english.sentences import Predicate, join, phrase, printable, sentence

__all__ = [
    "CARDINALS",
    "DEGREES",
    "ORDINALS",
    "PREPOSITIONS",
    "Degrees",
    "Predicate",
    "bound",
    "by_margin",
    "cardinal",
    "counted",
    "followed_by",
    "head",
    "infinitive",
    "is_participle",
    "is_plural",
    "join",
    "leads",
    "opening_cardinal",
    "ordinal",
    "phrase",
    "plural",
    "printable",
    "sentence",
    "singular",
    "spell_small",
    "tie",
    "with_article",
    "with_the",
]
