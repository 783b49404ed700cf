"""The paper's value function for a text that stands for some triples."""

from typing import Any, TypeVar

ALPHA = 0.05
Scores = TypeVar("Scores", bound=Any)  # Floats, or arrays of them.


def value(fluency: Scores, covers: Scores, is_supported: Scores, alpha: float = ALPHA) -> Scores:
    """Mixes fluency with the mean of P(the text entails its source) and P(the source entails the text)."""
    return alpha * fluency + (1 - alpha) * (covers + is_supported) / 2
