"""Exact wording of a relation, with subject and object the right way round whatever the predicate's grammar."""

import re
from collections.abc import Sequence

from murmur_jax import english
from murmur_jax.data import units
from murmur_jax.english import verbs
from murmur_jax.english.mentions import is_date, is_number

IS_A = "is a"  # The words of `rdf:type`.
# "Tons" stays in the predicate, where the word before it tells which: metric, long or short.
_UNIT = re.compile(rf"(.+?) \(?(?:in )?(?!tons)({units.NAMES}|km|kg|cm|mm|(?<=in ){units.TIME_NAMES})\)?")
_NOUN = ""  # A rule's answer when the predicate cannot be made a verb.
_ARTICLES = ("a", "an", "the")
_MONTH_OR_YEAR = re.compile(r"(?:[A-Z][a-z]+ )?[12]\d{3}")
_LIFE = re.compile(r"(birth|death) ?(?:place|date|year)|(?:place|date|year) of (birth|death)")
_ONE_OF_MANY = re.compile(
    r"(?:sub)?(?:member|instance|class|type|kind|property|point|child|friend|student|resident|citizen|branch|"
    r"subsidiary|tributary|dialect|component|element|example|version|variant|feature|employee|ingredient|part)\b"
)
# In "member of sports team" the subject is the member, though in "place of burial" the object is the place.
_SAID_OF_THE_SUBJECT = {"part": "", "member": "a", "coach": "a", "present": "", "valid": "", "active": ""}
# What stands between a lone participle and its object.
_LINKS = {"born": "in", "located": "in", "based": "in", "headquartered": "in", "called": "", "named": "", "titled": ""}
_REPHRASED = {
    "a": IS_A,
    "same as": "is the same as",
    "see also": "is related to",
    "sub class of": "is a subclass of",
    "sub property of": "is a subproperty of",
    "starring": "features",
    "related": "is related to",
    "population total": "total population",
    "area total": "total area",
    "alt label": "is also called",
    "said to be the same as": "is said to be the same as",
    "in scheme": "is in the scheme",
    "on property": "is on the property",
    "some values from": "takes some values from",
    "all values from": "takes all values from",
    "broader": "broader concept",
    "narrower": "narrower concept",
}


def word_relation(subject: str, predicate: str, objects: Sequence[str], *, is_partial: bool = False) -> str:
    """One sentence, without its capital and full stop.

    Args:
      subject: a name.
      predicate: its words, as in "birth place", "influenced" or "is part of".
      objects: the names of one or more objects.
      is_partial: whether the subject has further objects for this predicate.
    """
    predicate = _REPHRASED.get(predicate, predicate)
    subject, value = english.with_the(subject), english.join([english.with_the(name) for name in objects])
    is_a_text = re.search(r"name|title|label|called|value|answer", predicate)
    if (
        value.lower() in ("true", "false")
        and not is_a_text
        and (claim := _yes_or_no(predicate, value.lower() == "true"))
    ):
        return f"{subject} {claim}"
    if predicate == IS_A:
        return f"{subject} is {english.join([english.with_article(name) for name in objects])}"
    parse = _Parse(predicate, value, objects, is_partial)
    if verb_phrase := next(said for rule in _RULES if (said := rule(parse)) is not None):
        return f"{subject} {verb_phrase}"
    noun, value = _noun_and_value(predicate.removeprefix("has "), value, objects)
    is_many = len(objects) > 1 or is_partial
    if is_many:
        noun = english.plural(noun)
    verb = "include" if is_partial or (english.is_plural(noun) and not is_many and _is_a_name(value)) else "is"
    if verb == "is" and (is_many or english.is_plural(noun)):
        verb = "are"
    if english.PREPOSITIONS & set(noun.split()) and not noun.startswith("number of"):
        return f"{subject}'s {noun} {verb} {value}"
    return f"the {noun} of {subject} {verb} {value}"


def word_property(predicate: str, objects: Sequence[str]) -> str:
    """The relation as a relative clause: "whose town is Harwick", "that is part of Texas"."""
    sentence = word_relation("\0", predicate, objects)
    if sentence.startswith("\0 "):
        return f"that{sentence[1:]}"
    return "whose " + sentence.replace(" of \0", "").removeprefix("the ").removeprefix("\0's ")


def is_noun(predicate: str) -> bool:
    return not word_relation("\0", predicate, ["Name"]).startswith("\0 ") or bool(re.fullmatch(r"has \w+", predicate))


def _yes_or_no(predicate: str, holds: bool) -> str | None:
    first, _, rest = predicate.partition(" ")
    no = "" if holds else "not "
    if first in verbs.AUXILIARIES and rest:
        return f"{first} {no}{rest}"
    if first == "has" and rest:
        is_perfect = rest.split()[0] == "been" or english.is_participle(rest.split()[0])
        return f"has {no if is_perfect else no.replace('not', 'no')}{rest}"
    return f"is {no}{first}" if not rest and (english.is_participle(first) or verbs.is_adjective(first)) else None


class _Parse:
    """A predicate, split at its first word that is no adverb, and the objects that it is said of."""

    def __init__(self, predicate: str, value: str, objects: Sequence[str], is_partial: bool) -> None:
        self.predicate, self.value, self.objects, self.is_partial = predicate, value, objects, is_partial
        self.words = words = predicate.split()
        self.opening = next((at for at, word in enumerate(words[:-1]) if not _is_adverb(word)), len(words) - 1)
        self.head, self.after, self.last = words[self.opening].lower(), words[self.opening + 1 :], words[-1]
        self.is_open = self.last in english.PREPOSITIONS  # The object completes it, as in "located in".
        self.has_preposition_next = bool(self.after) and self.after[0] in english.PREPOSITIONS
        self.when = "on" if is_date(objects[0]) else "in" if _MONTH_OR_YEAR.fullmatch(objects[0]) else ""

    def with_apposition(self, when: str = "") -> str:
        """A verb with its own noun, which the object then names: "located in time zone" gives "in the time zone X"."""
        words, at = self.words, self.opening + 1
        while at < len(words) and words[at] in english.PREPOSITIONS:
            at += 1
        article = "" if at == len(words) or words[at] in _ARTICLES else "the"
        return english.phrase(*words[:at], article, *words[at:], when, self.value)


def _birth_or_death(p: _Parse) -> str | None:
    if p.is_partial or not (life := _LIFE.fullmatch(p.predicate)):
        return None
    return f"{'was born' if 'birth' in life.groups() else 'died'} {p.when or 'in'} {p.value}"


def _count(p: _Parse) -> str | None:
    noun = re.fullmatch(r"(?:number of|num) ([a-z ]+s)|([a-z]+) count", p.predicate)
    if not noun or not re.fullmatch(r"[\d,]+", p.value) or english.PREPOSITIONS & set(p.words[2:]):
        return None
    return f"has {english.counted(p.value, noun[1] or noun[2])}"


def _possession(p: _Parse) -> str | None:
    if p.head != "has" or not p.after:
        return None
    if p.has_preposition_next:
        return f"has {p.value} {' '.join(p.after)}"
    if p.after[-2:-1] == ["the"] and english.PREPOSITIONS & set(p.after):
        return f"{p.predicate} {p.value}"  # "has works in the collection"
    if p.is_open or english.is_participle(p.last):
        return None
    if len(p.after) == 1 and _ONE_OF_MANY.fullmatch(p.last):
        return f"has {p.value} as {english.plural(p.last) if len(p.objects) > 1 else english.with_article(p.last)}"
    return _NOUN


def _said_of_the_subject(p: _Parse) -> str | None:
    applies = p.head in _SAID_OF_THE_SUBJECT and p.has_preposition_next and not p.is_open
    return english.phrase("is", _SAID_OF_THE_SUBJECT[p.head], p.with_apposition()) if applies else None


def _auxiliary(p: _Parse) -> str | None:
    if p.head not in verbs.AUXILIARIES and p.head != "has":
        return None
    if p.head in ("is", "was") and len(p.after) > 1 and p.last == "of" and p.after[0] not in (*_ARTICLES, "not"):
        return f"{p.head} {_complement(' '.join(p.after))} {p.value}"
    needs_when = not p.is_open and any(map(english.is_participle, p.after))
    return english.phrase(p.predicate, p.when * needs_when, p.value)


def _present_tense(p: _Parse) -> str | None:
    is_counted = not p.after and is_number(p.value)  # "visits: 40"
    is_of = p.after[:1] == ["of"] and p.head != "consists"  # "causes of death"
    takes_an_object = p.head.endswith("s") and p.after and p.after[0] in _ARTICLES
    if is_counted or is_of or not (takes_an_object or verbs.is_present(p.head, p.has_preposition_next)):
        return None
    if p.is_open or not p.after:
        return f"{p.predicate} {p.value}"
    return None if english.is_participle(p.last) else p.with_apposition()


def _past_tense(p: _Parse) -> str | None:
    applies = verbs.is_past(p.head) and (p.is_open or not p.after) and p.last != "by"
    return english.phrase(p.predicate, "" if p.after else p.when, p.value) if applies else None


def _participle(p: _Parse) -> str | None:
    if not english.is_participle(p.head):
        return None
    if p.is_open or p.has_preposition_next:
        return f"{verbs.copula(p.head)} {f'{p.predicate} {p.value}' if p.is_open else p.with_apposition(p.when)}"
    if p.after:
        return _NOUN
    if p.when:
        return f"was {p.predicate} {p.when} {p.value}"
    if p.head in _LINKS:
        return english.phrase(verbs.copula(p.head), p.predicate, _LINKS[p.head], p.value)
    return f"{p.predicate} {p.value}" if _is_a_name(p.value) else _NOUN


def _bare_verb(p: _Parse) -> str | None:
    applies = p.is_open and verbs.is_bare(p.head) and p.has_preposition_next and p.after[0] not in ("of", "by")
    return english.phrase(*p.words[: p.opening], verbs.third_person(p.head), *p.after, p.value) if applies else None


def _noun_and_preposition(p: _Parse) -> str | None:
    if not p.after or any(english.is_participle(word) or verbs.is_adjective(word) for word in p.words):
        return None
    if p.last in ("by", "with", "at") and not _ONE_OF_MANY.match(p.head):
        is_bare = p.last == "by" or english.is_plural(p.predicate)  # "lyrics by", "a partnership with"
        return f"has {p.predicate if is_bare else english.with_article(p.predicate)} {p.value}"
    return _NOUN if p.last in ("above", "below", "before", "after") else None  # Its "level below" is the object.


def _clause(p: _Parse) -> str | None:
    """The predicate has a subject of its own, as in "birthplace located in"."""
    if not p.is_open or len(p.words) < 3:
        return None
    *subject, verb, preposition = p.words
    if not (english.is_participle(verb) or verbs.is_present(verb)):
        return None
    copula = "" if subject[-1] in verbs.AUXILIARIES or verbs.is_present(verb) else verbs.copula(verb)
    return english.phrase("is such that its", *subject, copula, verb, preposition, p.value)


def _description(p: _Parse) -> str:
    return f"is {_complement(p.predicate)} {p.value}" if p.is_open else _NOUN


# Tried in order. Each gives what follows the subject, or `_NOUN`, or None when it does not apply.
_RULES = (
    *(_birth_or_death, _count, _possession, _said_of_the_subject, _auxiliary, _present_tense, _past_tense),
    *(_participle, _bare_verb, _noun_and_preposition, _clause, _description),
)


def _complement(phrase: str) -> str:
    """What follows "is": "part of", "a member of", "the capital of", "similar to"."""
    first = phrase.split()[0]
    is_bare = first in english.PREPOSITIONS or first in _ARTICLES or phrase.endswith(" than")
    is_described = len(phrase.split()) == 2 and (english.is_participle(first) or verbs.is_adjective(first))
    is_described = is_described and not _ONE_OF_MANY.match(first)
    if is_bare or is_described or phrase.startswith("part of"):
        return phrase
    is_one_of_many = _ONE_OF_MANY.search(phrase) or not phrase.endswith(" of")
    return english.with_article(phrase) if is_one_of_many else f"the {phrase}"


def _noun_and_value(noun: str, value: str, objects: Sequence[str]) -> tuple[str, str]:
    """Moves a unit from the predicate to the figure."""
    unit = _UNIT.fullmatch(noun)
    if not unit or not all(map(is_number, objects)) or unit[1].split()[-1] in ("per", "of"):
        return noun, value
    is_invariant = unit[2] in ("feet", "km", "kg", "cm", "mm")
    return unit[1], f"{value} {unit[2]}" if is_invariant else english.counted(value, unit[2])


def _is_adverb(word: str) -> bool:
    return word in verbs.ADVERBS or bool(re.fullmatch(r"[a-z]{3,}(?:al|ent|ed|er|ive|ous|ct|in|ar)ly", word))


def _is_a_name(value: str) -> bool:
    return not re.match(rf"[-~<>{units.CURRENCIES}]?\d", value)
