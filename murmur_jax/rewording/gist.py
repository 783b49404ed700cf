"""What a text has to say, in the form that the neural modules and the gate take."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from murmur_jax.english.mentions import find_mentions, replace_mentions, respell, unaccented

_STAND_INS = [start + end for end in ("an", "ia", "on", "us") for start in ("Zorv", "Kelm", "Brav", "Tald", "Morv")]
_PLAIN = re.compile(r"[A-Za-z0-9 .,'&/()+:%$!-]{1,70}")
_MAX_WORDS = 9


class Gist(NamedTuple):
    sentences: tuple[str, ...]  # The exact wording.
    names: tuple[str, ...]  # Its names, numbers and dates, in order of first use.

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    @classmethod
    def of_all(cls, gists: Iterable["Gist"]) -> "Gist":
        sentences, names = zip(*gists, strict=True)
        return cls(sum(sentences, ()), tuple(dict.fromkeys(sum(names, ()))))


def is_prose(name: str) -> bool:
    """Whether a value is running text. It is quoted, and no model reads it."""
    words = name.split()
    return len(words) > _MAX_WORDS or (len(words) > 4 and bool(re.search(r"[a-z]{4}[.!?](?: |$)", name)))


class Disguise:
    """Swaps names that a model would mangle, or could take for an instruction, for plain ones, and back."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        spare = (name for name in _STAND_INS if not any(name.lower() in real.lower() for real in names))
        hidden = [name for name in names if is_prose(name) or not _PLAIN.fullmatch(unaccented(name))]
        self._stand_ins = dict(zip(hidden, spare, strict=False))

    def put_on(self, text: str) -> str:
        if self._stand_ins:
            mentions = [mention for mention in find_mentions(text, self._names) if mention.name in self._stand_ins]
            text = replace_mentions(text, mentions, lambda mention: self._stand_ins[mention.name])
        return unaccented(text)

    def take_off(self, text: str) -> str:
        real = {stand_in: name for name, stand_in in self._stand_ins.items()}
        text = replace_mentions(text, find_mentions(text, list(real)), lambda mention: real[mention.name])
        return respell(text, self._names)
