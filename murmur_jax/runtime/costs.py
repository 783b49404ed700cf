"""Counts the arithmetic of a traced function, and measures how fast a device can do it."""

import functools
import math
import time
from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax.extend import core


def count_flops(jaxpr: core.Jaxpr, trips: Sequence[float] = ()) -> float:
    """The operations in matrix products, by the dearest branch. XLA's own count takes any loop once.

    `trips` are those of the loops of unknown length, outermost first.
    """
    total = 0.0
    for equation in jaxpr.eqns:
        if equation.primitive.name == "dot_general":
            (contracted, _), _ = equation.params["dimension_numbers"]
            left, result = equation.invars[0].aval, equation.outvars[0].aval
            total += 2 * result.size * math.prod(left.shape[axis] for axis in contracted)  # type: ignore[attr-defined]
        is_open = equation.primitive.name == "while" and bool(trips)
        inner = (count_flops(each, trips[is_open:]) for each in core.jaxprs_in_params(equation.params))
        total += (trips[0] if is_open else equation.params.get("length", 1)) * max(inner, default=0)
    return total


@functools.cache
def matrix_rate(dtype: str) -> float:
    """The FLOP/s of one large product on one device: the ceiling against which utilisation is told."""
    size = 1024 if jax.default_backend() == "cpu" else 8192
    product = jax.jit(functools.partial(jnp.dot, precision="highest", preferred_element_type=jnp.float32))
    matrix, seconds = jax.random.normal(jax.random.key(0), (size, size), dtype), []
    for _ in range(8):
        start = time.perf_counter()
        product(matrix, matrix).block_until_ready()
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds)
