"""The forms of words: plurals, participles and articles."""

import functools
import re

import inflection

PREPOSITIONS = frozenset(
    """about above across after against along among around as at before behind below beside between by during for from
    in inside into near of on onto outside over than through to towards under upon via with within without""".split()
)
_PLURALS = {
    **{noun: noun for noun in "series chassis species staff aircraft".split()},
    "person": "people",
    "status": "statuses",
    "human": "humans",
    "specimen": "specimens",
    "leaf": "leaves",
}
_IRREGULAR_PLURALS = frozenset("men women people children staff".split())
_SINGULAR_IN_S = re.compile(r".*(ss|us|is|ics)|series|species|news|alias|diabetes|.{,3}")
_PARTICIPLES = frozenset(
    """born built made known held led sold bought taught found given taken written spoken shown seen drawn driven
    grown lit shot sung sent kept paid spent lost won broadcast begun chosen worn hidden""".split()
)
_TAKES_THE = re.compile(
    r"(?i:united (?:states|kingdom|nations|arab emirates)\b|(?:czech|dominican) republic$|"
    r"(?:usa?|uk|netherlands|philippines|bahamas|soviet union|european union)$)|"
    r"(?:University|Republic|Kingdom|Battle|Church|Department|Ministry|Museum|Bank|Isle|Province|Order|House) of "
)


def is_participle(word: str) -> bool:
    return word in _PARTICIPLES or bool(re.fullmatch(r"[a-z-]*[aeiouy][a-z-]*[^e]ed|agreed|[fl]ed", word))


def _split_at_head(phrase: str) -> tuple[list[str], int]:
    words = phrase.split() or [""]
    ends = (at for at, word in enumerate(words) if at and (word in (*PREPOSITIONS, "per") or word.startswith("(")))
    at = next(ends, len(words)) - 1
    while at and (is_participle(words[at]) or not re.search(r"[^\W\d_]", words[at])):
        at -= 1
    return words, at


@functools.lru_cache(maxsize=4096)
def head(phrase: str) -> str:
    """The noun that a phrase is about: "goals" in "goals against", "date" in "date of birth"."""
    words, at = _split_at_head(phrase)
    return words[at]


@functools.lru_cache(maxsize=4096)
def is_plural(phrase: str) -> bool:
    noun = head(phrase).lower()
    return noun in _IRREGULAR_PLURALS or (noun.endswith("s") and not _SINGULAR_IN_S.fullmatch(noun))


@functools.lru_cache(maxsize=4096)
def plural(phrase: str) -> str:
    words, at = _split_at_head(phrase)
    if words[at].isascii() and not is_plural(phrase):
        words[at] = _PLURALS.get(words[at]) or inflection.pluralize(words[at])
    return " ".join(words)


@functools.lru_cache(maxsize=4096)
def singular(phrase: str) -> str:
    words, at = _split_at_head(phrase)
    if is_plural(phrase):
        words[at] = inflection.singularize(words[at])
    return " ".join(words)


def counted(amount: str, noun: str) -> str:
    """As in "1 floor" and "12 floors"."""
    return f"{amount} {singular(noun) if amount == '1' else plural(noun)}"


def with_article(phrase: str) -> str:
    word = phrase.split()[0].lstrip("“")
    if re.fullmatch(r"[A-Z]{1,3}\d*|[A-Z][^aeiouAEIOU\W]{2,}", word) and word.isupper():  # Read letter by letter.
        takes_an = word[0] in "AEFHILMNORSX"
    else:
        takes_an = bool(
            re.match(r"(?!uni[^nm]|us[aeu]|us\b|uk\b|uti|uef|eu|one\b)[aeiou]|hour|hono|8|1[18]\b", word, re.I)
        )
    return f"{'an' if takes_an else 'a'} {phrase}"


def with_the(name: str) -> str:
    """As in "the Netherlands"."""
    return f"the {name}" if _TAKES_THE.match(name) else name


def infinitive(past: str) -> str:
    """For the verbs of things that happen at a time: "opened", "took office"."""
    verb, space, rest = past.partition(" ")
    regular = verb[:-1] if re.search(r"(?:^di|[vcsz]|[^aeiou][aeiou]t|etir)ed$", verb) else verb.removesuffix("ed")
    return {"was": "be", "left": "leave", "took": "take", "won": "win"}.get(verb, regular) + space + rest
