"""One reasoning step: a neural module proposes a text, the gate judges it, and the value function scores it."""

import dataclasses
from typing import NamedTuple

from murmur_jax.rewording import gate
from murmur_jax.rewording.gist import Disguise, Gist
from murmur_jax.rewording.requests import Entails, Write
from murmur_jax.scoring.value_function import ALPHA, value
from murmur_jax.search.best_first import Search


@dataclasses.dataclass(frozen=True)
class Recipe:
    """How texts are searched for. The defaults are the product's."""

    gated: bool = True  # The paper admits every proposal.
    all_pairs: bool = False  # The paper fuses any two texts; we fuse neighbours in the plan that share a name.
    merge_objects: bool = True  # The paper words each triple alone.
    beam_size: int = 1
    alpha: float = ALPHA


class WordingStep(NamedTuple):
    module: str
    inputs: tuple[str, ...]
    output: str
    fluency: float | None = None
    covers: float | None = None  # P(the output entails its source).
    is_supported: float | None = None  # P(the source entails the output).
    score: float | None = None
    rejected: str | None = None  # Why the gate refused the output.


def propose(request: Write, gist: Gist, recipe: Recipe) -> Search[WordingStep]:
    disguise = Disguise(gist.names)
    (proposal,) = yield (
        Write(
            request.task,
            *(tuple(map(disguise.put_on, each)) for each in (request.inputs, request.names, request.facts)),
        ),
    )
    text = disguise.take_off(proposal.text)
    step = WordingStep(
        "text_fusion" if request.task == "fusion" else "surface_realization", request.inputs, text, proposal.fluency
    )
    if recipe.gated or not text:
        if fault := gate.rule_fault(text, gist):
            return step._replace(rejected=fault)
        covers, is_supported, fault = gate.verdict((yield tuple(gate.questions(text, gist))), gist)
    else:
        (covers, is_supported), fault = (yield (Entails(text, gist.text), Entails(gist.text, text))), None
    score = value(proposal.fluency or 0.0, covers, is_supported, 0.0 if proposal.fluency is None else recipe.alpha)
    return step._replace(covers=covers, is_supported=is_supported, score=score, rejected=fault)
