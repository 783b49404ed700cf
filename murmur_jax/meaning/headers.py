"""Turns a header into the words that name a column, and the unit that it states."""

import functools
import re
from typing import NamedTuple

from murmur_jax import english
from murmur_jax.data import cells, units
from murmur_jax.meaning import vocabulary

UNNAMED = re.compile(r"Column \d+|Unnamed: \d+|\W*")
_WORD_BREAK = re.compile(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[a-z]{3})(?=[A-Z]{2,}\b)|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})")
# These end a header only as its unit, even without brackets.
_BARE_UNITS = re.compile(
    rf"%|{'|'.join(units.CURRENCY_CODES)}|km²?|kg|(?-i:g)|mm|cm|ms|mph|[km]hz|[kmg]wh?|[mg]b", re.I
)
_SHORT_SCALES = {short.lower(): word for short, word in units.SHORT_SCALES.items()} | {"000s": "thousand"}


class Header(NamedTuple):
    label: str  # As it would stand inside a sentence: "fatal accidents".
    unit: str = ""
    scale: str = ""  # "million", when the numbers are given in millions.

    @property
    def key(self) -> str:
        """The label in lower case and without remarks in brackets, for matching against the vocabulary."""
        return re.sub(r" ?\(.*?\)", "", self.label.lower()).strip()

    @property
    def head(self) -> str:
        return english.head(self.key)


@functools.lru_cache(maxsize=4096)
def parse_header(name: str) -> Header:
    text, unit, scale = _without_unit(_spaced(name[:200]))
    shouts = text.isupper()
    words = [_spell(part) for word in text.split() for part in _unglued(word, shouts)]
    if len(words) > 1 and words[-1] in ("maximum", "min", "average", "mean", "median"):
        words.insert(0, words.pop())
    if len(words) > 1 and words[0] == "min":
        words[0] = "minimum"
    if words[1:] and words[0].lower() in ("number", "n", "no") and english.is_plural(" ".join(words[1:])):
        words[:1] = ["number"] if words[1] == "of" else ["number", "of"]
    return Header(" ".join(words) or name, unit, scale)


def _spaced(name: str) -> str:
    """The header with spaces between its words, and any year last."""
    text = name
    if not re.search(vocabulary.load("headers")["timed"], name, re.I):  # Then "(s)" is a plural, and not seconds.
        text = re.sub(r" ?\( ?s ?\)(?!$)|(?<=[a-z]{4}) ?\( ?s ?\)", "", name)
    text = re.sub(r"(?<=\() | (?=\)|'s)", "", text).replace(" - ", "-")
    text = re.sub(r"_(\d+)_(\d+)$", r" for \1–\2", text)
    if re.fullmatch(r"[A-Za-z]\w*(\.\w+)+", text) and not re.search(r"\d\.\d", text):  # As R writes.
        text = text.replace(".", " ")
    text = re.sub(r"(?<=[a-z]{3})(?=(?:19|20)\d\d$)", " ", _WORD_BREAK.sub(" ", text).strip(" :*'"))
    if repeat := re.fullmatch(r"(.+) \(([23])\)", text):  # As `Table` names a repeated header.
        text = f"{english.ordinal(int(repeat[2]))} {repeat[1]}"
    text = re.sub(r"\bkm ?(2|square)\b", "km²", text)
    text = re.sub(r"^((?:19|20)\d\d) ([A-Za-z ]{4,})$", r"\2 in \1", text)
    dated = re.fullmatch(r"(?i)([a-z ]{3,}?)(?: in| census| for| of)? \(?((?:19|20)\d\d)(?: census)?\)?", text)
    if dated and dated[1].split()[-1].lower() not in cells.MONTH_NUMBERS:
        text = f"{dated[1]} in {dated[2]}"
    return re.sub(r"(?i)^(name|title) of (the )?", "", text)


def _without_unit(text: str) -> tuple[str, str, str]:
    if remark := re.search(r" ?[(\[]([^()\[\]]+)[)\]]$", text):
        is_counted = remark[1] == "m" and english.is_plural(text[: remark.start()])  # Viewers come in millions.
        unit, scale = _read_remark("M" if is_counted else remark[1])
        return text[: remark.start()] if (unit or scale) and remark.start() else text, unit, scale
    if (last := re.fullmatch(r"(.*?[^/ ])(?: in | |(?=%))(\S+)", text)) and _BARE_UNITS.fullmatch(last[2]):
        needs_noun = last[2] == "%" and not re.search(vocabulary.load("headers")["proportion"], last[1], re.I)
        if not last[1].lower().endswith(" per"):
            return last[1] + " percentage" * needs_noun, last[2], ""
    return text, "", ""


def _read_remark(remark: str) -> tuple[str, str]:
    unit = scale = ""
    is_one_unit = units.UNIT.fullmatch(remark) and remark != "M"
    for part in [remark] if is_one_unit else remark.removeprefix("in ").split(" "):
        if (word := part.lower().rstrip("s")) in units.SCALES:
            scale = word
        elif part != "m" and part.lower() in _SHORT_SCALES:
            scale = _SHORT_SCALES[part.lower()]
        elif units.UNIT.fullmatch(part) and not unit:
            unit = re.sub(r" ?(2|square)$", "²", part).replace(" / ", "/")
        else:
            return "", ""
    return unit, scale


def _unglued(word: str, shouts: bool) -> list[str]:
    """Splits "ORDERDATE" and "priceeach". Capitals that spell no word are an acronym, and stay."""
    lower = word.lower()
    if not (word.isalpha() and word.isascii() and (word.islower() or word.istitle() or shouts)) or len(word) > 30:
        return [word]
    if vocabulary.is_word(lower):
        return [lower if shouts and len(word) > 2 else word]
    return _pieces(lower) or [lower if shouts and len(word) > 6 else word]


def _pieces(word: str) -> list[str]:
    """The fewest common words that spell it, and of those the longest at the end, where the head noun stands."""
    best: dict[int, list[str]] = {0: []}
    for end in range(2, len(word) + 1):
        ways = ([*before, word[at:end]] for at, before in best.items() if word[at:end] in vocabulary.common_words())
        if way := min(ways, key=len, default=None):
            best[end] = way
    pieces = best.get(len(word), [])
    return pieces if len(word) >= 3 * len(pieces) else []


def _spell(word: str) -> str:
    """Expands an abbreviation and drops a heading's capital, but keeps those of acronyms and letters."""
    plain = word.lower().rstrip(".")
    if plain in cells.MONTH_NUMBERS:
        return cells.MONTHS[cells.MONTH_NUMBERS[plain] - 1]
    if plain in (abbreviations := vocabulary.load("headers")["abbreviations"]):
        return abbreviations[plain]
    letters = re.sub(r"[-'.]", "", word)
    return word.lower() if len(letters) > 1 and letters.isalpha() and letters.istitle() else word
