"""Exact wording of a relation, with subject and object the right way round whatever the predicate's grammar."""

import re
from collections.abc import Sequence

from murmur_jax import english
from murmur_jax.english import verbs
from murmur_jax.english.mentions import is_date, is_number

IS_A = "is a"  # The words of `rdf:type`.
_UNIT = re.compile(
    r"(.+?) \(?(?:in )?((?:square |cubic |kilo|centi|milli)*(?:met(?:re|er)|gram|lit(?:re|er))s?|feet|miles|inches|"
    r"hectares|acres|tonnes|pounds|dollars|euros|knots|km|kg|cm|mm|(?<=in )(?:year|day|hour|minute|second)s)\)?"
)
_LIFE = re.compile(r"(birth|death) ?(?:place|date|year)|(?:place|date|year) of (birth|death)")
_ONE_OF_MANY = re.compile(
    r"(?:sub)?(?:member|instance|class|type|kind|property|point|child|friend|student|resident|citizen|branch|"
    r"subsidiary|tributary|dialect|component|element|example|version|variant|feature|employee|ingredient|part)\b"
)
# In "member of sports team" the subject is the member, though in "place of burial" the object is the place.
_SAID_OF_THE_SUBJECT = {"part": "", "member": "a", "coach": "a", "present": "", "valid": "", "active": ""}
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
    if verb_phrase := _verb_phrase(predicate, value, objects, is_partial):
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


def _verb_phrase(predicate: str, value: str, objects: Sequence[str], is_partial: bool) -> str | None:
    """What follows the subject, when the predicate can be made a verb."""
    words = predicate.split()
    opening = next((at for at, word in enumerate(words[:-1]) if not _is_adverb(word)), len(words) - 1)
    head, after, last = words[opening].lower(), words[opening + 1 :], words[-1]
    is_open = last in english.PREPOSITIONS  # The object completes it, as in "located in".
    has_preposition_next = bool(after) and after[0] in english.PREPOSITIONS
    when = "on" if is_date(objects[0]) else "in" if re.fullmatch(r"(?:[A-Z][a-z]+ )?[12]\d{3}", objects[0]) else ""

    if (life := _LIFE.fullmatch(predicate)) and not is_partial:
        return f"{'was born' if 'birth' in life.groups() else 'died'} {when or 'in'} {value}"
    counted = re.fullmatch(r"(?:number of|num) ([a-z ]+s)|([a-z]+) count", predicate)
    if counted and re.fullmatch(r"[\d,]+", value) and not english.PREPOSITIONS & set(words[2:]):
        noun = counted[1] or counted[2]
        return f"has {value} {english.singular(noun) if value == '1' else english.plural(noun)}"
    if head == "has" and has_preposition_next:
        return f"has {value} {' '.join(after)}"
    if head == "has" and after[-2:-1] == ["the"] and english.PREPOSITIONS & set(after):
        return f"{predicate} {value}"  # "has works in the collection"
    if head in _SAID_OF_THE_SUBJECT and has_preposition_next and not is_open:
        return english.phrase("is", _SAID_OF_THE_SUBJECT[head], _with_apposition(words, opening, value))
    if head == "has" and after and not is_open and not english.is_participle(last):
        if len(after) == 1 and _ONE_OF_MANY.fullmatch(last):
            return f"has {value} as {english.plural(last) if len(objects) > 1 else english.with_article(last)}"
        return None
    if head in verbs.AUXILIARIES or head == "has":
        if head in ("is", "was") and len(after) > 1 and last == "of" and after[0] not in ("a", "an", "the", "not"):
            return f"{head} {_complement(' '.join(after))} {value}"
        needs_when = when and not is_open and any(map(english.is_participle, after))
        return english.phrase(predicate, when if needs_when else "", value)
    is_counted = not after and is_number(value)  # "visits: 40"
    is_of = after[:1] == ["of"] and head != "consists"  # "causes of death"
    takes_an_object = head.endswith("s") and after[:1] in (["the"], ["a"], ["an"])
    if (takes_an_object or verbs.is_present(head, has_preposition_next)) and not (is_counted or is_of):
        if is_open or not after:
            return f"{predicate} {value}"
        if not english.is_participle(last):
            return _with_apposition(words, opening, value)
    if verbs.is_past(head) and (is_open or not after) and last != "by":
        return english.phrase(predicate, "" if after else when, value)
    if english.is_participle(head):
        if is_open:
            return f"{verbs.copula(head)} {predicate} {value}"
        if has_preposition_next:
            return f"{verbs.copula(head)} {_with_apposition(words, opening, value, when)}"
        if not after and when:
            return f"was {predicate} {when} {value}"
        if not after and head in ("born", "located", "based", "headquartered", "called", "named", "titled"):
            return english.phrase(verbs.copula(head), predicate, "in" * (head[0] in "blh"), value)
        return None if after or not _is_a_name(value) else f"{predicate} {value}"
    if not is_open:
        return None
    if verbs.is_bare(head) and has_preposition_next and after[0] not in ("of", "by"):
        return english.phrase(*words[:opening], verbs.third_person(head), *after, value)
    is_of_a_noun = opening < len(words) - 1 and not any(
        english.is_participle(w) or verbs.is_adjective(w) for w in words
    )
    if is_of_a_noun and last in ("above", "below", "before", "after"):
        return None  # The subject's "level below" is the object.
    if is_of_a_noun and last in ("by", "with", "at") and not _ONE_OF_MANY.match(head):
        is_bare = last == "by" or english.is_plural(predicate)  # "lyrics by", "a partnership with"
        return f"has {predicate if is_bare else english.with_article(predicate)} {value}"
    if len(words) > 2 and (english.is_participle(words[-2]) or verbs.is_present(words[-2])):
        if words[-3] not in verbs.AUXILIARIES and not verbs.is_present(words[-2]):
            words = [*words[:-2], verbs.copula(words[-2]), *words[-2:]]
        return f"is such that its {' '.join(words)} {value}"
    return f"is {_complement(predicate)} {value}"


def _with_apposition(words: list[str], opening: int, value: str, when: str = "") -> str:
    """A verb with its own noun, which the object then names: "located in time zone" gives "in the time zone X"."""
    at = opening + 1
    while at < len(words) and words[at] in english.PREPOSITIONS:
        at += 1
    article = [] if at == len(words) or words[at] in ("the", "a", "an") else ["the"]
    return english.phrase(*words[:at], *article, *words[at:], when, value)


def _complement(phrase: str) -> str:
    """What follows "is": "part of", "a member of", "the capital of", "similar to"."""
    first = phrase.split()[0]
    is_bare = first in english.PREPOSITIONS or first in ("a", "an", "the") or phrase.endswith(" than")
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
    is_one = value == "1" or unit[2].endswith(("s", "feet")) or len(unit[2]) == 2
    return unit[1], f"{value} {unit[2] if is_one else unit[2] + 's'}"


def _is_adverb(word: str) -> bool:
    return word in verbs.ADVERBS or bool(re.fullmatch(r"[a-z]{3,}(?:al|ent|ed|er|ive|ous|ct|in|ar)ly", word))


def _is_a_name(value: str) -> bool:
    return not re.match(r"[-~<>$€£]?\d", value)
