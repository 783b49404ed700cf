"""Finds a source's names, numbers and dates in a text, however a writer has spelled them."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from murmur_jax.data import numbers
from murmur_jax.data.cells import MONTHS
from murmur_jax.english.morphology import with_article

_NUMBER = re.compile(rf"(-?)(?!0\d|\d{{4,}},)({numbers.NUMBER})")  # "007" is a code, and "2019,250" a list.
_DATE = re.compile(rf"(\d\d?) ({'|'.join(MONTHS)}) (\d{{4}})")
_QUALIFIED = re.compile(r"(.+?)(?: \(([^()]+)\)|, ([^,]+)| (language|music))")
# Marks that a writer may add to a name or leave out. Any other, as in "C++" or "<5", is part of it.
_LOOSE = r"\s.,'’‘\"“”()\-–—:;/!?_"
_UNSIGNED = r"(?<![^\w]-)(?<!^-)(?<!\d[.,])(?<![^\w]\.)"  # No minus sign or decimal point stands before it.
_UNMARKED = str.maketrans("øłđðıħ–—−’‘“”", "olddih---''\"\"")


class Mention(NamedTuple):
    start: int
    end: int
    name: str
    spelling: str  # What belongs here: the name, or the short form of it that the text chose.


def is_number(name: str) -> bool:
    return bool(_NUMBER.fullmatch(name))


def is_figure(name: str) -> bool:
    """Whether it is a number, a sum of money, a share or a time."""
    return bool(re.fullmatch(numbers.FIGURE, name))


def is_date(name: str) -> bool:
    return bool(_DATE.fullmatch(name))


@functools.cache
def _plain_letter(letter: str) -> str:
    base = unicodedata.normalize("NFD", letter)[0].translate(_UNMARKED)
    return base if base.isascii() else letter


def unaccented(text: str) -> str:
    """Latin letters without their accents. The length stays, so that spans carry over."""
    return text if text.isascii() else "".join(map(_plain_letter, text))


def _number_pattern(sign: str, number: str) -> str:
    whole, _, fraction = number.partition(".")
    digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",?", whole.replace(",", ""))
    kept = fraction.rstrip("0")
    return (sign or _UNSIGNED) + digits + (rf"\.{kept}0*" if kept else r"(?:\.0+)?")


@functools.lru_cache(maxsize=4096)
def _pattern(name: str) -> re.Pattern[str]:
    plain = unaccented(name)
    figure, _, unit = plain.partition(" ")
    if date := _DATE.fullmatch(plain):
        day, month, year = rf"0?{date[1]}(?:st|nd|rd|th)?", rf"{date[2][:3]}(?:{date[2][3:]}|\.)?", date[3]
        iso = f"{year}-{MONTHS.index(date[2]) + 1:02}-{int(date[1]):02}"
        body = rf"(?:(?:the )?{day} (?:of )?{month}|{month} (?:the )?{day}),? ?{year}|{iso}"
    elif number := _NUMBER.fullmatch(figure):
        body = _number_pattern(*number.groups()) + (rf"[{_LOOSE}]{{0,3}}{_words_pattern(unit)}" if unit else "")
    else:
        body = _UNSIGNED * is_figure(plain) * (plain[0] != "-") + _words_pattern(plain)
        body += "(?:e?s)?" if re.fullmatch(r"[A-Z][a-z ]+[a-z]", plain) else ""
    return re.compile(rf"(?<![^\W_])(?:{body})(?![^\W_])(?!(?<=\d)[.,]\d)", re.I)


def _words_pattern(name: str) -> str:
    opening, core, closing = re.fullmatch(rf"([{_LOOSE}]*)(.*?)([{_LOOSE}]*)", name, re.S).groups()  # type: ignore[union-attr]
    if not core:
        return re.escape(name)
    # Between digits a mark carries meaning: 4.15 is not 41.5.
    pieces = re.split(rf"(?<!\d)[{_LOOSE}]+|[{_LOOSE}]+(?!\d)|(?<=\d)\s+", core)
    spelled = (re.escape(piece).replace(r"\&", "(?:&|and)") for piece in pieces if piece)
    marks = ["".join(f"{re.escape(mark)}?" for mark in ends) for ends in (opening, closing)]
    return (re.escape(opening) if core[0].isdigit() else marks[0]) + f"[{_LOOSE}]{{0,3}}".join(spelled) + marks[1]


def short_form(name: str, names: Sequence[str]) -> str | None:
    """The name without its qualifier, where no fact is lost: "Austin, Texas" beside "Texas", "Ring (film)"."""
    parts = _QUALIFIED.fullmatch(name)
    if not parts or not re.search(r"[^\W\d]", parts[1]):
        return None
    others = [other for other in names if other != name]
    if any(other == parts[1] or other.startswith((f"{parts[1]} (", f"{parts[1]}, ")) for other in others):
        return None
    if parts[3]:
        return parts[1] if any(other == parts[3] or other.endswith(f", {parts[3]}") for other in others) else None
    is_kind_of_thing = parts[4] or parts[2] in others or re.fullmatch(rf"(?:[\w'-]+ )*(?:{_KINDS})", parts[2])
    return parts[1] if is_kind_of_thing else None


# What encyclopaedias put in brackets to tell namesakes apart. Anything else there may be a fact.
_KINDS = (
    "film|novel|book|series|album|song|band|musician|singer|rapper|producer|actor|actress|writer|author|artist|"
    "comics|character|comicsCharacter|journal|magazine|company|publisher|footballer|politician|astronaut|state|city|"
    "country|region|river|food|dish|mascot|rocket|ship|automobile|planet|genre|music|sport|United States"
)


def find_mentions(text: str, names: Sequence[str]) -> list[Mention]:
    """In text order, and never overlapping: "Aarhus Airport" is no mention of "Aarhus"."""
    plain, found = unaccented(text), []
    for name in names:
        for spelling in filter(None, (name, short_form(name, names))):
            found += [Mention(*match.span(), name, spelling) for match in _pattern(spelling).finditer(plain)]

    def precedence(mention: Mention) -> tuple[int, bool, int, str]:
        return mention.start - mention.end, text[mention.start : mention.end] != mention.spelling, *mention[::2]

    taken, kept = bytearray(len(text)), []
    for mention in sorted(found, key=precedence):
        written = text[mention.start : mention.end]
        is_inflected = written.lower() in (f"{mention.spelling.lower()}s", f"{mention.spelling.lower()}es")
        if not any(taken[mention.start : mention.end]) and not (is_inflected and written[0].isupper()):
            taken[mention.start : mention.end] = b"\1" * len(written)
            kept.append(mention)
    return sorted(kept)


def find_all_names(text: str, names: Sequence[str]) -> list[Mention]:
    """As `find_mentions`, but "Ithaca, New York" also mentions "New York" when nothing else in the text does."""
    mentions = find_mentions(text, names)
    for name in sorted(set(names) - {mention.name for mention in mentions}):
        for at, whole in enumerate(mentions):
            if whole.spelling.endswith(f", {name}") and text[: whole.end].endswith(f", {name}"):
                first = Mention(whole.start, whole.end - len(name) - 2, whole.name, whole.spelling[: -len(name) - 2])
                mentions[at : at + 1] = [first, Mention(whole.end - len(name), whole.end, name, name)]
                break
    return mentions


def replace_mentions(text: str, mentions: Sequence[Mention], replacement: Callable[[Mention], str]) -> str:
    for mention in reversed(mentions):
        # A name's own full stop may also end the sentence.
        ends_sentence = text[mention.end - 1] == "." and re.match(r"$| [A-Z]", text[mention.end :])
        new = replacement(mention)
        new += "." if ends_sentence and not new.endswith(".") else ""
        rest = text[mention.end :]
        text = text[: mention.start] + new + (rest.removeprefix(".") if new.endswith(".") else rest)
    return text


def respell(text: str, names: Sequence[str]) -> str:
    """The text with each name as the source has it. A common noun may keep the case and number it was given."""

    def is_in_name(article: re.Match[str]) -> bool:
        return any(article[0].rstrip(".,") in name for name in names)

    def spelling(mention: Mention) -> str:
        written, wanted = text[mention.start : mention.end], mention.spelling
        lowered = wanted[0].lower() + wanted[1:]
        is_common = lowered.islower() and written in (lowered, f"{lowered}s", f"{lowered}es")
        opens_sentence = wanted.islower() and re.search(r"(?:^|\. )$", text[: mention.start])
        return written if is_common or (opens_sentence and written == wanted.capitalize()) else wanted

    text = re.sub(r"(?<!\.)\.\.$", ".", replace_mentions(text, find_mentions(text, names), spelling))
    return re.sub(r"\ban? ([^\W_]\S*)", lambda found: found[0] if is_in_name(found) else with_article(found[1]), text)


def split_sentences(text: str, names: Sequence[str]) -> tuple[str, ...]:
    """A full stop inside a name ends no sentence."""
    mentions = find_mentions(text, names)
    inside = {at for mention in mentions for at in range(mention.start + 1, mention.end)}
    starts, ends = {mention.start for mention in mentions}, {mention.end for mention in mentions}
    gaps = [gap.start() for gap in re.finditer(r"(?<=[.!?]) (?![a-z(])", text)]
    cuts = [-1, *(at for at in gaps if at not in inside and not (at in ends and at + 1 in starts)), len(text)]
    return tuple(text[start + 1 : end] for start, end in itertools.pairwise(cuts))
