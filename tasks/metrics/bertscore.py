"""BERTScore (Zhang et al., 2020) on our Flax encoder, without IDF weights or rescaling."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models import hub
from murmur_jax.models.bert import BERT, ROBERTA, Bert
from murmur_jax.runtime.pmapped import Pmapped, Replicas
from murmur_jax.runtime.shapes import pad_and_mask
from tasks.datasets.examples import Example
from tasks.datasets.outputs import Output
from tasks.metrics import Measure, mean_of

MODEL, LAYER = "FacebookAI/roberta-base", 10  # The layer that BERTScore's authors chose for this model.
_LENGTHS = (32, 64, 96, 128, 192, 288, 512)
_TOKENS_PER_CPU = 384
_EXAMPLES_AT_ONCE = 256


def _unit_states(model: Bert, batch: tuple[Int[Array, "rows length"], Bool[Array, "rows length"]]) -> Array:
    states = model(*batch)[0]
    return states * (states**2).sum(axis=-1, keepdims=True) ** -0.5


def _f1(text: Float[np.ndarray, "text dim"], reference: Float[np.ndarray, "reference dim"]) -> float:
    """The marks that open and close a text can be matched, but are not counted."""
    if min(len(text), len(reference)) <= 2:
        return 0.0
    cosines = text @ reference.T
    precision, recall = cosines[1:-1].max(axis=1).mean(), cosines[:, 1:-1].max(axis=0).mean()
    return float(2 * precision * recall / (precision + recall))


def bertscore(
    examples: Sequence[Example], outputs: Sequence[Output], model: str = MODEL, layer: int = LAYER
) -> Measure:
    folder = hub.find_checkpoint(model)
    tokenizer, is_roberta = hub.read_tokenizer(folder), hub.read_config(folder).get("model_type") == "roberta"
    whole = ROBERTA if is_roberta else BERT
    cut = dataclasses.replace(whole, derive=lambda stored: {**whole.derive(stored), "num_hidden_layers": layer})
    encoder = Pmapped(_unit_states, Replicas(cut.load(folder)), lambda row: max(1, _TOKENS_PER_CPU // len(row[0])))
    tokenizer.enable_truncation(_LENGTHS[-1])

    scores, pairs = [], list(zip(examples, outputs, strict=True))
    for start in range(0, len(pairs), _EXAMPLES_AT_ONCE):
        part = pairs[start : start + _EXAMPLES_AT_ONCE]
        texts = list(dict.fromkeys(text for each, output in part for text in (output.text, *each.references)))
        # RoBERTa's first word gets the space that the others have.
        ids = [tokenizer.encode(" " * (is_roberta and bool(text.strip())) + text.strip()).ids for text in texts]
        found = encoder.submit([tuple(array[0] for array in pad_and_mask([row], _LENGTHS)) for row in ids])()
        states = {text: rows[: len(row)] for text, rows, row in zip(texts, found, ids, strict=True)}
        scores += [[100 * max(_f1(states[out.text], states[text]) for text in each.references)] for each, out in part]
    return mean_of(f"BERTScore F1: {model}, layer {layer}, no IDF, not rescaled", ["bertscore"], scores)
