"""The words that compare: degrees, bounds, leaders and ties."""

from collections.abc import Sequence
from typing import NamedTuple

from murmur_jax.english.numerals import ordinal
from murmur_jax.english.sentences import Predicate, join, phrase


class Degrees(NamedTuple):
    highest: str
    lowest: str
    higher: str
    lower: str

    def superlative(self, descending: bool, rank: int = 1) -> str:
        """As in "second-highest"."""
        word = self.highest if descending else self.lowest
        return word if rank == 1 else f"{ordinal(rank)}-{word}"

    def comparative(self, greater: bool) -> str:
        return self.higher if greater else self.lower


# By the word for the top end.
DEGREES = {
    words.split()[0]: Degrees(*words.split())
    for words in (
        "highest lowest higher lower",
        "most fewest more fewer",
        "longest shortest longer shorter",
        "largest smallest larger smaller",
        "greatest lowest greater lower",
        "oldest youngest older younger",
        "latest earliest later earlier",
        "worst best worse better",
    )
}
_TESTS = ("greater", "less", "greater_eq", "less_eq")
_BOUNDS = {
    "amount": ("more than {}", "less than {}", "at least {}", "at most {}"),
    "count": ("more than {}", "fewer than {}", "at least {}", "at most {}"),
    "level": ("above {}", "below {}", "at least {}", "at most {}"),
    "rank": ("worse than {}", "better than {}", "of {} or worse", "of {} or better"),
    "time": ("after {}", "before {}", "{} or later", "{} or earlier"),
    "event": ("after {}", "before {}", "{on} or after {}", "{on} or before {}"),
}


def bound(test: str, value: str, scale: str = "amount", on: str = "") -> str:
    """A value as a test sets it: "at least 5". `on` is the preposition of a time."""
    forms = {"eq": "{on} {}", "not_eq": "not {}", **dict(zip(_TESTS, _BOUNDS[scale], strict=True))}
    return forms[test].format(value, on=on).strip()


def leads(name: str, claim: Predicate, figure: str = "", rival: str = "") -> str:
    """As in "Kenya won the most gold medals (14), three more than Jamaica". `rival` is from one of the next two."""
    return phrase(name, claim.finite(), figure and f"({figure})") + (rival and f", {rival}")


def by_margin(gap: str, comparative: str, name: str) -> str:
    return f"{gap} {comparative} than {name}"


def followed_by(name: str, figure: str) -> str:
    return f"followed by {name} ({figure})"


def tie(names: Sequence[str], claim: Predicate, figure: str = "") -> str:
    """As in "Kenya and Fiji jointly won the most gold medals (14)"."""
    verb = {"had": "tied for", "be": "tied for", "share": "share"}.get(claim.verb, f"jointly {claim.verb}")
    return leads(join(names), Predicate(verb, claim.rest), figure)
