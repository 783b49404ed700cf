"""The gate: a proposal may stand for its source only if the rules agree and entailment holds both ways."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from murmur_jax.english.mentions import find_all_names, find_mentions, is_date, is_figure, replace_mentions
from murmur_jax.rewording.agreement import disagreement, repetition
from murmur_jax.rewording.gist import Gist
from murmur_jax.rewording.requests import Entails

THRESHOLD = 0.85  # Reversed and misplaced facts often score between a half and this.
# The entailment model reads these in place of the real names. So it cannot excuse "Paris is the capital" by what
# it knows of France, a name in any script is one token, and graphs of one shape share their questions.
ALIASES = "Baker Clark Davis Evans Foster Grant Hayes Irving Jordan Kelly Logan Morgan Nelson Owen Parker Quinn".split()
# "X is a partner of Y" and "X is a type of Y" are the right way round.
_MUTUAL = re.compile(r"partner|spouse|sibling|friend|relative|neighbou?r|type|kind|class|genre|style|format|course")


class Verdict(NamedTuple):
    covers: float  # P(the text entails each sentence of the source), for the least likely one.
    is_supported: float  # P(the source entails the text).
    fault: str | None  # Why the text may not stand.


def rule_fault(text: str, gist: Gist) -> str | None:
    if not text:
        return "is empty"
    if len(gist.names) > len(ALIASES):
        return "holds too many names to check"
    return disagreement(text, gist.text, gist.names) or repetition(text, gist.text, gist.names) or _reversal(text, gist)


def _reversal(text: str, gist: Gist) -> str | None:
    """ "The event of X is Y" makes Y the event, so a text may not say that X is one."""
    said, source = with_aliases(text, gist.names, is_whole=True), with_aliases(gist.text, gist.names)
    for noun, subject in re.findall(r"\bThe (?:[a-z]+ )*?([a-z]+?)s? of ([A-Z]\w+) (?:is|are|include)\b", source):
        is_one_too = _MUTUAL.fullmatch(noun) or re.search(
            rf"{noun}s? of \w+ (?:is|are|include) [^.]*\b{subject}\b", source
        )
        claim = rf"(?:^|\. |, |\band ){subject}(?:,? wh\w+)? (?:is|was|are|were) (?:an?|the) (?:[a-z]+ )?{noun}\b"
        if not is_one_too and re.search(claim, said):
            return f"makes the subject the {noun}"
    return None


def alias(name: str, index: int) -> str:
    return str(1951 + 3 * index) if is_date(name) else str(17 + 5 * index) if is_figure(name) else ALIASES[index]


def with_aliases(text: str, names: Sequence[str], *, is_whole: bool = False) -> str:
    mentions = (find_all_names if is_whole else find_mentions)(text, names)
    text = replace_mentions(text, mentions, lambda at: alias(at.name, names.index(at.name)))
    return re.sub(rf"\b[Tt]he (?=(?:{'|'.join(ALIASES)})\b)", "", text)


def questions(text: str, gist: Gist) -> list[Entails]:
    """One for each sentence of the source, since a model overlooks a slip among many; then the other direction."""
    text, sentences = (
        with_aliases(text, gist.names, is_whole=True),
        [with_aliases(s, gist.names) for s in gist.sentences],
    )
    return [*(Entails(text, sentence) for sentence in sentences), Entails(" ".join(sentences), text)]


def verdict(answers: Sequence[float], gist: Gist) -> Verdict:
    """Judges by the least likely answer: their mean would give an omission a half."""
    *each, is_supported = answers
    covers = min(each)
    if covers < THRESHOLD:
        return Verdict(covers, is_supported, f"may not say: {gist.sentences[each.index(covers)]}")
    return Verdict(covers, is_supported, "may say more than its source" if is_supported < THRESHOLD else None)
