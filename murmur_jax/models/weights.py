"""A model's weights as a flat dictionary, the form in which they are imported, adapted and saved."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx

from murmur_jax.errors import ModelError
from murmur_jax.runtime.precision import chosen_precision

Weights: TypeAlias = dict[str, Any]  # "layers/0/query/kernel" -> an array, or a LowRank while it is trained
Model = TypeVar("Model", bound=nnx.Module)


class LowRank(NamedTuple):
    """A kernel `base + a @ b`, kept in parts so that training needs no gradient of the kernel's full size."""

    base: jax.Array | np.ndarray
    a: jax.Array | np.ndarray
    b: jax.Array | np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.base.shape


class Transposed(NamedTuple):
    """A kernel stored as [outputs, inputs]. A CPU repacks a right operand at every product, but streams a left one,
    so a product on a few rows is faster this way round."""

    array: jax.Array

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape[::-1]


def _name(path: jax.tree_util.KeyPath) -> str:
    return jax.tree_util.keystr(path[:-1], simple=True, separator="/")  # The last key only opens the Variable.


def weights_of(model: nnx.Module) -> Weights:
    return {_name(path): leaf for path, leaf in jax.tree.leaves_with_path(model)}


def with_weights(model: Model, weights: Mapping[str, Any]) -> Model:
    """A copy of the model, which may be abstract, that holds these weights."""

    def pick(path: jax.tree_util.KeyPath, template: jax.Array) -> Any:
        array = weights.get(_name(path))
        if array is None or array.shape != template.shape:
            raise ModelError(f"the weights have no {_name(path)} of shape {template.shape}")
        return array

    return jax.tree.map_with_path(pick, model)


def lowered(weights: Weights, precision: str) -> Weights:
    """The matrices in this precision. Products follow their kernels, while norms and softmaxes stay in float32."""
    return {name: w.astype(jnp.dtype(precision), copy=False) if w.ndim > 1 else w for name, w in weights.items()}


def for_inference(model: Model) -> Model:
    """A copy in the precision and the layout that this host multiplies fastest."""
    weights = lowered(weights_of(model), chosen_precision())
    is_matrix = {name: name.endswith("kernel") and w.ndim == 2 for name, w in weights.items()}
    return with_weights(model, {name: Transposed(w.T) if is_matrix[name] else w for name, w in weights.items()})


def prefixed(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}/{name}": array for name, array in weights.items()}
