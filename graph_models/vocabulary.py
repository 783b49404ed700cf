"""Words and their numbers. A checkpoint holds its vocabulary, and a change to `words` needs a new format."""

import collections
import re
from collections.abc import Iterable, Sequence

PADDING, END, UNKNOWN, FIGURE, COPIED = range(5)
_RESERVED = ("<padding>", "<end>", "<unknown>", "<figure>", "<copied>")
_WORD = re.compile(r"(?:[A-Z]\.){2,}|'s\b|[^\W_]+(?:(?:[-/@]|(?<=\d)[.,](?=\d))[^\W_]+)*|\S")


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def is_figure(word: str) -> bool:
    return word[:1].isdigit()


def join_words(tokens: Sequence[str]) -> str:
    text = ""
    for token in tokens:
        is_attached = not text or token in (*".,;:%)?!", "'s") or text.endswith("(")
        text += "" if token == "." and text.endswith(".") else token if is_attached else f" {token}"
    return text


class Vocabulary:
    """The decoder writes the first `outputs` words; the rest only label nodes and edges. Case does not count."""

    def __init__(self, spellings: Sequence[str], outputs: int) -> None:
        self.spellings, self.outputs = list(spellings), outputs
        self._numbers = {word.lower(): number for number, word in enumerate(spellings)}

    @classmethod
    def count(cls, written: Iterable[str], read: Iterable[str], *, least: int, most: int) -> "Vocabulary":
        """Words that occur at least `least` times, each in its commonest spelling, and at most `most` of each kind."""
        kept: dict[str, str] = {}
        sizes = []
        for tokens in (written, read):
            spelled, folded = collections.Counter(tokens), collections.Counter[str]()
            for word, count in spelled.items():
                folded[word.lower()] += count
            commonest = {word.lower(): word for word, _ in reversed(spelled.most_common())}
            new = [word for word, count in folded.most_common() if count >= least and word not in kept][:most]
            kept |= {word: word if word in spelled else commonest[word] for word in new}
            sizes.append(len(_RESERVED) + len(kept))
        return cls([*_RESERVED, *kept.values()], sizes[0])

    def read(self, word: str) -> int:
        return self._numbers.get(word.lower(), FIGURE if is_figure(word) else UNKNOWN)

    def write(self, word: str) -> int:
        number = self._numbers.get(word.lower(), UNKNOWN)
        return number if len(_RESERVED) <= number < self.outputs else UNKNOWN
