"""Builds a saliency scorer from a base model and an adapter."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import jax
from flax import nnx

from murmur_jax.errors import ModelError
from murmur_jax.models import adapters, hub
from murmur_jax.models.bert import BERT
from murmur_jax.models.weights import prefixed, with_weights
from murmur_jax.scoring.cross_encoder import CrossEncoder, PairPacker, cross_saliency
from murmur_jax.scoring.meaning_heads import HeadsConfig, MeaningHeads, MeaningModel
from murmur_jax.scoring.packing import Packer, Tokenizer
from murmur_jax.scoring.table_once import TableOnceScorer, saliency

SHIPPED_ADAPTER = Path(__file__).parent.parent / "weights" / "saliency"
SHIPPED_HEADS = SHIPPED_ADAPTER.with_name("meaning")


class ScorerParts(NamedTuple):
    model: Callable[..., Any]
    function: Callable[[Any, Any], jax.Array]
    packer: type[Packer] | type[PairPacker]


ARCHITECTURES = {
    "table_once": ScorerParts(TableOnceScorer, saliency, Packer),
    "cross_encoder": ScorerParts(CrossEncoder, cross_saliency, PairPacker),
}


@dataclasses.dataclass(frozen=True)
class SaliencySpec:
    """What an adapter records, to rebuild its model."""

    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    architecture: Literal["table_once", "cross_encoder"] = "table_once"
    view: Literal["summary", "rows"] = "summary"  # "rows" is the paper's linearised table.


class Saliency(NamedTuple):
    """`function(params, batch)` scores the rows that `packer` makes."""

    params: Any
    function: Callable[[Any, Any], jax.Array]
    packer: Packer | PairPacker
    spec: SaliencySpec


def load_saliency(
    adapter: str | os.PathLike[str] | None = None, *, base: str | None = None, on_device: bool = True
) -> Saliency:
    """Loads a trained scorer.

    Args:
      adapter: a folder that training wrote; the shipped adapter when not given.
      base: a folder that holds the base model, in place of the hub's copy.
      on_device: whether the weights are placed on the default device, or left as NumPy arrays.
    """
    weights, settings = adapters.load_adapter(Path(adapter or SHIPPED_ADAPTER))
    if set(settings) != {field.name for field in dataclasses.fields(SaliencySpec)}:
        raise ModelError(f"{adapter} holds no saliency adapter")
    spec = SaliencySpec(**settings)
    architecture = ARCHITECTURES[spec.architecture]
    folder = hub.find_checkpoint(base or spec.base)
    config = BERT.read_config(folder)
    abstract = jax.eval_shape(lambda: architecture.model(config, nnx.Rngs(0)))
    params = with_weights(abstract, adapters.merge(prefixed("bert", BERT.read_weights(folder)), weights))
    return Saliency(
        jax.device_put(params) if on_device else params,
        architecture.function,
        architecture.packer(hub.read_tokenizer(folder)),
        spec,
    )


def load_heads(adapter: str | os.PathLike[str] | None = None) -> tuple[MeaningHeads, str | None]:
    """The meaning heads, and the saliency adapter whose encoding they read, unless that is the shipped one."""
    weights, settings = adapters.load_adapter(Path(adapter or SHIPPED_HEADS), role="meaning")
    config, nouns = HeadsConfig(**settings["model"]), tuple(settings["nouns"])
    abstract = jax.eval_shape(lambda: MeaningHeads(config, settings["encoding_dim"], nouns, nnx.Rngs(0)))
    return with_weights(abstract, weights), settings["saliency"]


class MeaningScorer(NamedTuple):
    """`read_columns(params, batch)` reads the rows that `pack_columns` makes with the tokenizer."""

    params: MeaningModel
    tokenizer: Tokenizer


def load_meaning(adapter: str | os.PathLike[str] | None = None, *, base: str | None = None) -> MeaningScorer:
    """Loads the model of what columns mean.

    Args:
      adapter: a folder that training wrote; the shipped heads when not given.
      base: a folder that holds the base model, in place of the hub's copy.
    """
    heads, saliency_adapter = load_heads(adapter)
    scorer = load_saliency(saliency_adapter, base=base)
    return MeaningScorer(MeaningModel(scorer.params, jax.device_put(heads)), scorer.packer.tokenizer)
