"""Enough of English verbs to tell whether a predicate is one: `knows` is, `awards` and `languages` are not."""

import re

AUXILIARIES = frozenset("is are was were can cannot could may might must will would should does did had".split())
ADVERBS = frozenset("also first last once never not often still now".split())

# Verbs whose -s form, opening a predicate, is more likely the verb than a plural noun.
_VERBS = frozenset(
    """accept acquire act adjoin administer admire advise affect afflict agree allow amend appear apply approve assist
    attend belong bind block border build buy call carry cause cite coach collaborate come commemorate compete
    comprise concern conform connect consist consume contain contradict contribute control convert cover create cross
    decay define deliver depend depict derive describe destroy develop differ direct disagree discuss dislike
    distribute drain drive eat edit employ emulate enable encode end enjoy equal exclude exist extend face feature
    feed flow fly follow found fund generate give go govern grow hate have help hold host implement imply import
    include indicate influence inhabit inherit inhibit innervate inspire interact invest involve join know lack lead
    lie like link live love maintain make manage manufacture marry measure meet mention mentor monitor need observe
    occupy occur offer operate oppose orbit organise organize originate overlap overlie own participate pass pay
    perform play precede prefer prevent produce promote protect provide publish quote reach read receive recommend
    refer regulate relate rely repeal replace represent require reside run see sell send serve share sing sit speak
    sponsor stand start study succeed supersede supervise supply support surround take teach touch train treat trust
    underlie use visit want watch wear win work write""".split()
)
_VERBS_BEFORE_PREPOSITION = frozenset("report point map star focus result open close trade vote attach".split())
_PAST = frozenset("wrote won knew gave took sang spoke drove flew grew ran saw ate beat became began met wore".split())
# In "played for" the subject acts; in "named for" it is acted on.
_ACTIVE = frozenset(
    """acted appeared arrived belonged collaborated competed contributed debuted died emigrated ended fought graduated
    happened invested lived migrated moved occurred originated participated performed played premiered reported
    resided resigned retired served starred started studied taught travelled traveled voted worked""".split()
)
# These describe how things stand, so they take "is"; other participles tell of an event, and take "was".
_STANDING = frozenset(
    """accepted administered affiliated associated attached based called classified composed connected contained
    controlled covered dedicated defined depicted derived described distributed employed encoded fed followed found
    governed headquartered held included indexed interested involved known led licensed limited linked listed located
    made maintained managed married measured mentioned named offered operated owned powered regulated related
    represented required run served set shared situated spoken sponsored stored supervised supported surrounded
    twinned used""".split()
)
_ADJECTIVES = frozenset(
    """active adjacent available close compatible different disjoint dual equal fluent indigenous native near next
    open opposite parallel popular prior similar""".split()
)


def is_present(word: str, before_preposition: bool = False) -> bool:
    """Whether the word is a verb's -s form."""
    stems = {word[:-1], word.removesuffix("es"), re.sub("ies$", "y", word)} if word.endswith("s") else set()
    return bool(stems & _VERBS or (before_preposition and stems & _VERBS_BEFORE_PREPOSITION))


def is_bare(word: str) -> bool:
    return word in _VERBS


def is_past(word: str) -> bool:
    """Whether the subject does this, even when a preposition other than "by" follows."""
    return word in _PAST or word in _ACTIVE


def is_adjective(word: str) -> bool:
    return word in _ADJECTIVES or bool(re.fullmatch(r"[a-z]{3,}(?:able|ible|ous|ic|sive|ful|alent|dent)", word))


def copula(participle: str) -> str:
    return "is" if participle in _STANDING else "was"


def third_person(verb: str) -> str:
    return "has" if verb == "have" else re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|ch|sh|o)$", r"\1e", verb)) + "s"
