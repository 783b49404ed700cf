"""What a search may ask of the neural modules and the scorers."""

from typing import NamedTuple

WORDINGS = ("exact", "tuned", "prompted")


class Write(NamedTuple):
    """Surface Realization of a triple or a path, or Text Fusion of two texts."""

    task: str  # "triple", "fusion" or "path", unless the prompts have other forms.
    inputs: tuple[str, ...]  # A triple's line; two texts; or a path's topic, header, path and exact wording.
    names: tuple[str, ...] = ()  # Given on a second try, after the gate refused the first: the names to insist on.
    facts: tuple[str, ...] = ()  # For fusion, the lines of the triples that the texts say.


class Proposal(NamedTuple):
    text: str  # Empty when the input was too long, or the model never finished.
    fluency: float | None  # A server may not say.


class Entails(NamedTuple):
    premise: str
    hypothesis: str


def tuned_source(request: Write) -> str:
    """What a tuned model reads."""
    if request.task == "fusion":
        facts, texts = " ; ".join(request.facts), " + ".join(request.inputs)
        texts = "" if request.names else texts  # They led it astray, so it starts afresh from the triples.
        return " ".join([f"say: {facts}"] * bool(facts) + [f"fuse: {texts}"] * bool(texts))
    return f"{'say' if request.task == 'triple' else 'reword'}: {request.inputs[-1]}"
