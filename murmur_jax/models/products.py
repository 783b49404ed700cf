"""Matrix products, each in the form that runs fastest for its precision and its number of rows."""

from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from murmur_jax.models.weights import Transposed

# Accelerators otherwise round float32 products to fewer bits.
PRECISION = jax.lax.Precision.HIGHEST
_FEW_ROWS = 64
_VECTOR = 16  # The sums that a CPU with bfloat16 keeps in one register.
_keep = jax.lax.optimization_barrier  # Or XLA folds transposes away.


def multiply(spec: str, left: Array, right: Array) -> Array:
    """An einsum in the right operand's precision, summed in float32."""
    return jnp.einsum(spec, left.astype(right.dtype), right, precision=PRECISION, preferred_element_type=jnp.float32)


def product(x: Float[Array, "*batch inputs"], kernel: Array | Transposed) -> Float[Array, "*batch outputs"]:
    rows = x.reshape(-1, x.shape[-1])  # With one batch axis, a CPU runs this and its gradients as plain products.
    if not isinstance(kernel, Transposed):
        lowers = kernel.dtype == jnp.bfloat16
        result = _lowered(rows.astype(kernel.dtype), kernel) if lowers else multiply("ri,io->ro", rows, kernel)
    elif kernel.array.dtype == jnp.float32 and len(rows) <= _FEW_ROWS:
        result = _keep(multiply("oi,ir->or", kernel.array, _keep(rows.T))).T
    elif len(rows) <= 2 * _FEW_ROWS and not len(rows) % _VECTOR and kernel.array.dtype == jnp.bfloat16:
        result = _keep(multiply("oi,ri->or", kernel.array, rows.astype(jnp.bfloat16))).T
    else:
        result = multiply("ri,oi->ro", rows, kernel.array)
    return result.reshape(*x.shape[:-1], -1)


def logits_of(hidden: Float[Array, "*batch dim"], vectors: Float[Array, "words dim"]) -> Float[Array, "*batch words"]:
    return product(hidden, Transposed(vectors))


@jax.custom_vjp
def _lowered(rows: Float[Array, "rows inputs"], kernel: Float[Array, "inputs outputs"]) -> Float[Array, "rows outputs"]:
    """A product in bfloat16 whose gradients are too. JAX would follow the float32 sum, at half the speed."""
    return multiply("ri,io->ro", rows, kernel)


def _forward(rows: Any, kernel: Any) -> tuple[Array, tuple[Array | None, Array]]:
    return _lowered(rows.value, kernel.value), (rows.value if kernel.perturbed else None, kernel.value)


def _backward(kept: tuple[Array | None, Array], gradient: Array) -> tuple[Array, Array | None]:
    rows, kernel = kept
    of_kernel = None if rows is None else multiply("ro,ri->io", gradient, rows).astype(kernel.dtype)
    return multiply("ro,io->ri", gradient, kernel).astype(kernel.dtype), of_kernel


_lowered.defvjp(_forward, _backward, symbolic_zeros=True)
