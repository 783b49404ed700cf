"""Pure batched scorers, `f(params, batch) -> scores`, for use under `jit`, `vmap`, `pmap` and `grad`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from murmur_jax.models.weights import for_inference
    from murmur_jax.scoring.likelihood import TextBatch, fluency, load_language_model
    from murmur_jax.scoring.loading import load_meaning, load_saliency
    from murmur_jax.scoring.meaning_heads import ColumnBatch, pack_columns, read_columns
    from murmur_jax.scoring.nli import PairBatch, entailment, load_entailment
    from murmur_jax.scoring.requests import USES, Branch, Request, Step, TableView
    from murmur_jax.scoring.table_once import SaliencyBatch, saliency
    from murmur_jax.scoring.value_function import value

# Loaded on first use, so that a search can name the value function without importing JAX.
_HOMES = {
    **dict.fromkeys(["USES", "Branch", "Request", "Step", "TableView"], "requests"),
    **dict.fromkeys(["SaliencyBatch", "saliency"], "table_once"),
    **dict.fromkeys(["PairBatch", "entailment", "load_entailment"], "nli"),
    **dict.fromkeys(["TextBatch", "fluency", "load_language_model"], "likelihood"),
    **dict.fromkeys(["ColumnBatch", "pack_columns", "read_columns"], "meaning_heads"),
    **dict.fromkeys(["load_meaning", "load_saliency"], "loading"),
    "for_inference": ".models.weights",
    "value": "value_function",
}
__all__ = [
    "USES",
    "Branch",
    "ColumnBatch",
    "PairBatch",
    "Request",
    "SaliencyBatch",
    "Step",
    "TableView",
    "TextBatch",
    "entailment",
    "fluency",
    "for_inference",
    "load_entailment",
    "load_language_model",
    "load_meaning",
    "load_saliency",
    "pack_columns",
    "read_columns",
    "saliency",
    "value",
]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
