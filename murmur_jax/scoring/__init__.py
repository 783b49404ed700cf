"""Pure batched scorers, `f(params, batch) -> scores`, for use under `jit`, `vmap`, `pmap` and `grad`."""

from murmur_jax.scoring.loading import load_saliency
from murmur_jax.scoring.requests import Branch, Request, Step, TableView
from murmur_jax.scoring.table_once import SaliencyBatch, saliency

__all__ = ["Branch", "Request", "SaliencyBatch", "Step", "TableView", "load_saliency", "saliency"]
