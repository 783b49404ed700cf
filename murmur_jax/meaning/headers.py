"""Splits a header into the words that name a column and the unit that it states."""

import functools
import re
from typing import NamedTuple

import inflection

from murmur_jax.data.cells import MONTHS

_ABBREVIATIONS = {
    "avg": "average",
    "pts": "points",
    "pos": "position",
    "res": "result",
    "pop": "population",
    "temp": "temperature",
    "max": "maximum",
    "apps": "appearances",
    "qty": "quantity",
    "amt": "amount",
    "nat": "nationality",
    "prod": "production",
    "airdate": "air date",
    "originalairdate": "original air date",
    "yds": "yards",
    "id": "ID",
    "diff": "difference",
    "pct": "percentage",
    "dept": "department",
    "avail": "available",
    "rd": "round",
    "agg": "aggregate",
    "gdp": "GDP",
    "us": "US",
    "uk": "UK",
    "tv": "TV",
    "loses": "losses",
    "expect": "expectancy",
    "params": "parameters",
    "num": "number",
    "dob": "date of birth",
    "estd": "established",
    "percap": "per capita",
    **{month[:3].lower(): month for month in MONTHS},
    **{month.lower(): month for month in MONTHS},
    "matchday": "match day",
}
_SCALES = {"m": "million", "mn": "million", "b": "billion", "bn": "billion", "k": "thousand", "000s": "thousand"}
_UNIT = re.compile(
    r"[%$€£¥]|(us ?\$|usd|eur|gbp|chf|jpy|cad|aud|inr)|°[cf]|[kcm]?m ?(2|3|²|³|square)?|sq ?(mi|km|ft)|mi|ft|in|"
    r"[mk]?g|lbs?|t|tonnes|tons|ha|acres|ms|s|sec|min|h|hours|days|years|minutes|seconds|miles|feet|met(re|er)s|"
    r"[kmg]hz|[kmg]?wh?|[kmgt]b|km ?/ ?h|m ?/ ?s|mph|cc|hp|m?l|ppm|mg ?/ ?l|kcal",
    re.I,
)
_PLAIN_UNITS = re.compile(r"%|usd|eur|gbp|km²?|kg|(?-i:g)|mm|cm|ms|mph|[km]hz|[kmg]wh?|[mg]b", re.I)
_UNCOUNTED = frozenset(
    [
        "status",
        "class",
        "series",
        "gross",
        "loss",
        "census",
        "bonus",
        "radius",
        "mass",
        "chassis",
        "progress",
        "species",
    ]
)


class Header(NamedTuple):
    label: str  # As it would stand inside a sentence: "fatal accidents".
    unit: str = ""
    scale: str = ""  # "million", when the numbers are given in millions.

    @property
    def key(self) -> str:
        """The label in lower case and without remarks in brackets, for matching against vocabularies."""
        return _key_and_head(self.label)[0]

    @property
    def head(self) -> str:
        """The noun that the label is about: "goals" in "goals against", "date" in "date of birth"."""
        return _key_and_head(self.label)[1]


@functools.lru_cache(maxsize=4096)
def _key_and_head(label: str) -> tuple[str, str]:
    key = re.sub(r" ?\(.*?\)", "", label.lower()).strip()
    front = re.split(r" (?:of|in|for|against|per|with|at|as|to|by|on|from)\b", key)[0]
    words = re.findall(r"[^\W\d_]+(?:'s)?", front)
    while len(words) > 1 and is_participle(words[-1]):
        words.pop()
    return key, words[-1] if words else ""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def is_participle(word: str) -> bool:
    irregular = (
        "won",
        "lost",
        "drawn",
        "sold",
        "made",
        "built",
        "born",
        "written",
        "taken",
        "paid",
        "spent",
        "held",
        "led",
    )
    return word in irregular or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))


@functools.lru_cache(maxsize=4096)
def is_plural(word: str) -> bool:
    if word in ("men", "women", "people", "children", "staff"):
        return True
    return (
        len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is", "ics")) and word not in _UNCOUNTED
    )


@functools.lru_cache(maxsize=4096)
def singular(noun: str) -> str:
    return inflection.singularize(noun) if is_plural(noun.split(" ")[-1].lower()) else noun


@functools.lru_cache(maxsize=4096)
def parse_header(name: str) -> Header:
    text = re.sub(r" ?\( ?s ?\)(?!$)|(?<=[a-z]{4}) ?\( ?s ?\)", "", name) if not _is_timed(name) else name
    text = re.sub(r"\( ", "(", re.sub(r" \)", ")", text)).replace(" - ", "-").replace(" 's", "'s")
    text = re.sub(r"(?i)\b(td|int|\d+)'s", r"\1s", text)
    text = re.sub(r"_(\d+)_(\d+)$", r" for \1–\2", text).replace("_", " ")
    text = text.replace(".", " ") if re.fullmatch(r"[A-Za-z]{2,}(\.[A-Za-z0-9]{2,})+", text) else text  # As R writes.
    text = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})|(?<=[a-z]{3})(?=ID\b)", " ", text).strip(" :*'")
    if repeat := re.fullmatch(r"(.+) \(([23])\)", text):  # As `Table` names a repeated header.
        text = f"{'second' if repeat[2] == '2' else 'third'} {repeat[1]}"
    text = re.sub(r"\bkm ?(2|square)\b", "km²", text)
    text = re.sub(r"^((?:19|20)\d\d) ([A-Za-z ]{4,})$", r"\2 in \1", text)
    text = re.sub(r"(?i)^([a-z ]{3,}?)(?: in| census| for| of)? \(?((?:19|20)\d\d)(?: census)?\)?$", r"\1 in \2", text)
    text = re.sub(r"(?i)^(name|title) of (the )?", "", text)
    unit = scale = ""
    if remark := re.search(r" ?[(\[]([^()\[\]]+)[)\]]$", text):
        # Viewers come in millions, not metres.
        unit, scale = _read_remark("M" if remark[1] == "m" and is_plural(text[: remark.start()]) else remark[1])
        if (unit or scale) and remark.start():
            text = text[: remark.start()]
    elif (last := re.fullmatch(r"(.*?[^/ ])(?: in | |(?=%))(\S+)", text)) and _PLAIN_UNITS.fullmatch(last[2]):
        text, unit = last[1], last[2]
        if unit == "%" and not re.search(r"rate|share|ratio|growth|change|margin|turnout", text, re.I):
            text += " percentage"
    shouts = text.isupper() and (
        len(text) > 4 or text in ("NAME", "DATE", "YEAR", "AGE", "CITY", "TEAM", "TYPE", "TIME", "RANK", "COST", "RATE")
    )
    words = [_spell(word.lower() if shouts else word) for word in text.split()]
    if len(words) > 1 and words[-1].lower() in ("maximum", "min", "average", "mean"):
        words.insert(0, words.pop().replace("min", "minimum"))
    return Header(" ".join(words) or name, unit, scale)


def _is_timed(name: str) -> bool:
    """Whether `(s)` is seconds, and not an optional plural."""
    return bool(re.search(r"time|duration|latency|delay|period", name, re.I))


def _read_remark(remark: str) -> tuple[str, str]:
    unit = scale = ""
    for part in re.sub(r"^in ", "", remark).split(" ") if not _UNIT.fullmatch(remark) or remark == "M" else [remark]:
        if part.lower().rstrip("s") in ("thousand", "million", "billion"):
            scale = part.lower().rstrip("s")
        elif part != "m" and part.lower() in _SCALES:
            scale = _SCALES[part.lower()]
        elif _UNIT.fullmatch(part) and not unit:
            unit = re.sub(r" ?(2|square)$", "²", part).replace(" / ", "/")
        else:
            return "", ""
    return unit, scale


def _spell(word: str) -> str:
    """Expands an abbreviation and drops a heading's capital, but keeps those of acronyms and letters."""
    if word.lower().rstrip(".") in _ABBREVIATIONS:
        return _ABBREVIATIONS[word.lower().rstrip(".")]
    letters = re.sub(r"[-'.]", "", word)
    return word.lower() if len(letters) > 1 and letters.isalpha() and letters.istitle() else word
