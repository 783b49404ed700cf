"""The half of the gate that needs no model: the same names and figures, and the same logical words."""

import collections
import re
from collections.abc import Iterator, Sequence

from murmur_jax import english
from murmur_jax.data import units
from murmur_jax.english import verbs
from murmur_jax.english.mentions import Mention, find_all_names, find_mentions, is_figure, replace_mentions, unaccented

_NAME, _NUMBER = "\ue000", "\ue001"  # These stand for mentions while the words around them are read.
_FIGURE = rf"(?= (?:the )?(?:{_NUMBER}|\d))"
_DIGITS_OR_SIGN = re.compile(rf"\d+|[%{units.CURRENCIES}]")
# A text must use words of exactly the classes that its source uses. Earlier classes take their words first.
_CLASSES = {
    "at least": r"at least|no (?:less|fewer) than|or (?:more|above|higher|greater|later)|a minimum of",
    "at most": r"at most|no more than|or (?:less|fewer|below|lower|earlier)|a maximum of|up to",
    "negation": r"not|no|never|none|neither|nor|without|cannot|\w+n't|except|apart from|other than|unlike|false|"
    r"fail(?:s|ed)? to|den(?:y|ies|ied)|lack(?:s|ed|ing)?",
    "more": rf"more|greater|higher|larger|bigger|longer|taller|exceed\w*|(?:over|above){_FIGURE}",
    "less": rf"less|fewer|lower|smaller|shorter|(?:under|below){_FIGURE}",
    "earlier": r"before|earlier|prior to|until|preced(?:es|ing)|predecessor|prequel|followed by|succeeded by",
    "later": r"after|later|since|follow(?:s|ing)|successor|sequel|preceded by",
    "highest": r"highest|largest|greatest|biggest|longest|tallest|maximum|max|the most",
    "lowest": r"lowest|smallest|fewest|shortest|minimum|min|least",
    "best": r"best|better",
    "worst": r"worst|worse",
    "latest": r"latest|last|final|newest",
    "majority": r"most|majority|mostly",
    "all": r"(?<!are )(?<!were )all|every|each|always",
    "only": r"only|sole|solely",
    "some": r"some|several|many|few",
    "average": r"averag\w+|mean",
    "median": r"median",
    "total": r"(?<!\ba )total\w*|a total(?! of)|sum|combined|altogether",
    "tie": r"tie[ds]?|joint(?:ly)?|same",
    "approximation": rf"approximately|roughly|nearly|almost|(?:about|around){_FIGURE}",
    "doubt": r"may|might|perhaps|probably|possibly|allegedly|reportedly|supposedly|would|should|will",
    "cause": r"because|therefore|thus|hence|due to|thanks to|despite",
    "the past": r"former(?:ly)?|previous(?:ly)?|used to|once",
    "sign": r"minus|negative|bce?",
    "suffix": r"junior|senior|jr|sr",
    "missing values": r"missing",
    "a man": r"he|him|his|himself",  # A name does not tell its bearer's gender.
    "a woman": r"she|her|hers|herself",
    "speaker": r"i|we|you|my|our|your",
    **{way: way.replace("-", "[ -]?") for way in ("north-east", "north-west", "south-east", "south-west")},
    **{way: way for way in ("north", "south", "east", "west", "half", "twice")},
    **{word: f"{word}|{rank}(?:st|nd|rd|th)" for rank, word in enumerate(english.ORDINALS) if rank},
    **{word: f"{word}|{count}" for count, word in enumerate(english.CARDINALS) if count != 1 and "-" not in word},
    **{unit: f"{unit}s?" for unit in ("hundred", *units.SCALES, "dozen", "mile", "minute", "hour")},
    "kilometres": r"kilomet(?:re|er)s?|km",
    "metres": r"met(?:re|er)s?|m",
    "feet": r"feet|foot|ft",
    **{unit: unit for unit in "pounds dollars euros inches acres hectares tonnes seconds degrees percent".split()},
    **{unit: f"{unit}s?" for unit in ("gram", "kilogram", "kelvin")},
}
_CLASS = re.compile("|".join(rf"\b({words})\b" for words in _CLASSES.values()), re.I)
_OPENERS = english.PREPOSITIONS | frozenset(
    """a an the it its they their this that these those there one another other both also additionally however
    people born located found based part while when where although and with""".split()
)
_PARTICIPIAL = re.compile(
    rf"[A-Z][a-z]+(?:ed|en) (?:{'|'.join(sorted(english.PREPOSITIONS))}) "
)  # "Founded in", not "Alfred is".
_FUNCTION_WORDS = (
    _OPENERS | verbs.AUXILIARIES | set("has have be been being which who whose or but so x s whilst plus too".split())
)
# Nouns and adjectives that name a relation or a measure, and claim nothing about what a thing is.
_NEUTRAL = frozenset(
    """member members part name kind type types number numbers code place location area ones time times long high tall
    wide home national citizen resident native people date year amount player work spoken count birthplace birth
    inhabitants total origin latter include including called""".split()
)
_PLACE = "locat|situat|country|region|city|state|county|town|district|municipal|province|address|part|place|headquarter"
_NEEDS_GROUNDS = {
    "located|situated": rf"{_PLACE}|ground|campus|elevation|born|died|\bx\b",
    "part of|belongs?|a member of": rf"{_PLACE}|belong|member|club|team|famil|order|genus|class|division|series|"
    "league|categor|affiliat|associat|band|parent|group|crew|discipline",
}
# Relations that English often says in other words, as "club" in "plays for". Any other must keep a word of its own.
_HAS_IDIOMS = re.compile(
    rf"{_PLACE}|nationalit|origin|residen|famil|order|genus|class|division|categor|club|team|league|ground|language|"
    "ethnic|ingredient|material|surface|genre|occupation|status|title|course|alma mater|award|served|alternative|"
    "name|season|operat|serving|leader|spouse|successor|predecessor|follow|preced|features|battle|parent|tenant|media|author|writer|"
    "creator|architect|builder|manufacturer|founder|found(?:ing|ation)|elevation|length|height|population|demonym|child"
)


def logical_words(text: str) -> set[str]:
    classes = list(_CLASSES)
    return {classes[(match.lastindex or 0) - 1] for match in _CLASS.finditer(text)}


def disagreement(text: str, source: str, names: Sequence[str]) -> str | None:
    """Why `text` cannot stand for `source`, whose names, numbers and dates are `names`; None when it may."""
    mentions = find_all_names(text, names)
    if missing := sorted(set(names) - {mention.name for mention in mentions}):
        return f"omits {missing[0]}"
    if not re.search(r"[.!?][”\")]?$", text) or re.search(r"[,;:]\.|\bit's|\b(?:the|an?|and|which \w+ from)\.", text):
        return "is ill-formed"
    said = replace_mentions(text, mentions, _mask)
    meant = replace_mentions(source, find_mentions(source, names), _mask)
    if differing := sorted(logical_words(said) ^ logical_words(meant)):
        return f"differs in {differing[0]}"

    if re.search(rf"{_NAME}[.-]?{_NAME}|{_NAME}-(?!based|born)[a-z]", said):
        return "runs two names together"
    known = set(_tokens(meant.lower()))
    said, meant = _CLASS.sub("x", said), _CLASS.sub("x", meant)
    if lost := sorted(set(_DIGITS_OR_SIGN.findall(meant)) - set(_DIGITS_OR_SIGN.findall(said))):
        return f"omits {lost[0]}"
    for sentence in re.split(r"(?<=[.!?]) ", said):
        for at, token in enumerate(_tokens(sentence)):
            is_opener = not at and (token.lower() in _OPENERS or bool(_PARTICIPIAL.match(sentence)))
            if not (re.fullmatch(rf"[a-z]+|[{_NAME}{_NUMBER}.,;:'’()-]", token) or token.lower() in known or is_opener):
                return f"adds {token}"
    return next((f"adds {noun}" for noun in _nouns(said) if is_new(noun, source)), _other_relation(said, meant))


def _other_relation(said: str, meant: str) -> str | None:
    """A small model forces a relation that it does not know into one that it does, and entailment often misses it."""
    for words, grounds in _NEEDS_GROUNDS.items():
        if (found := re.search(rf"\b(?:{words})\b", said, re.I)) and not re.search(grounds, meant, re.I):
            return f"adds {found[0]}"
    for sentence in meant.lower().split(". "):
        own = [word for word in re.findall(r"[a-z]{3,}", sentence) if word not in _FUNCTION_WORDS | _NEUTRAL]
        if own and all(is_new(word, said) for word in own) and not _HAS_IDIOMS.search(sentence):
            return f"omits {own[0]}"
    return None


def repetition(text: str, source: str, names: Sequence[str]) -> str | None:
    """A name that the text uses more often than the source does, or three times in one sentence."""
    mentions = find_mentions(text, names)
    allowed = collections.Counter(mention.name for mention in find_mentions(source, names))
    for name, count in sorted(collections.Counter(mention.name for mention in mentions).items()):
        is_inside_another = any(name in other for other in names if other != name)
        if count > allowed[name] + is_inside_another:
            return f"repeats {name}"
    numbered = replace_mentions(text, mentions, lambda mention: f"{_NAME}{names.index(mention.name)}{_NAME}")
    thrice = re.search(rf"({_NAME}(\d+){_NAME})(?:[^.]*\1){{2}}", numbered)
    return f"repeats {names[int(thrice[2])]}" if thrice else None


def is_new(word: str, source: str) -> bool:
    """Whether a word has a meaning of its own, and the source holds no form of it."""
    stem = re.sub(r"(?<=\w{4})ing$", "", word)[: max(3, min(len(word) - 2, 5))]
    return word not in _NEUTRAL and word not in _FUNCTION_WORDS and stem not in unaccented(source).lower()


def _nouns(text: str) -> Iterator[str]:
    """The words that an article or a figure introduces. A new one says what a thing is: "the novel X", "5 lakes"."""
    for opening in re.finditer(
        rf"(?:\b(?:[Aa]n?|[Tt]he|[Ii]ts|[Tt]his|[Tt]heir|x)|'s|{_NUMBER})(?=((?: [a-z{_NAME}]+)+))", text
    ):
        for at, word in enumerate(opening[1].split()):
            is_verb = english.is_participle(word) or verbs.is_present(word) or verbs.is_past(word)
            if word in _FUNCTION_WORDS or (is_verb and (at or opening[0] == _NUMBER)) or (word == _NAME and at):
                break
            if word != _NAME:
                yield word


def _mask(mention: Mention) -> str:
    return _NUMBER if is_figure(mention.name) else _NAME


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|\S", text)
