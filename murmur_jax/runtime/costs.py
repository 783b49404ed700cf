"""Counts the arithmetic of a traced function, and measures how fast a device can do it."""

import functools
import math
import time

import jax
import jax.numpy as jnp
from jax.extend import core


def count_flops(jaxpr: core.Jaxpr, trips: int = 1) -> int:
    """The operations in matrix products, with `trips` for a loop of unknown length. XLA's count takes any loop once."""
    total = 0
    for equation in jaxpr.eqns:
        if equation.primitive.name == "dot_general":
            (contracted, _), _ = equation.params["dimension_numbers"]
            left, result = equation.invars[0].aval, equation.outvars[0].aval
            total += 2 * result.size * math.prod(left.shape[axis] for axis in contracted)  # type: ignore[attr-defined]
        repeats = {"scan": equation.params.get("length", 1), "while": trips}.get(equation.primitive.name, 1)
        total += repeats * sum(count_flops(inner, trips) for inner in core.jaxprs_in_params(equation.params))
    return total


@functools.cache
def matrix_rate(dtype: str) -> float:
    """The FLOP/s of one large product on one device: the ceiling against which utilisation is told."""
    size = 1024 if jax.default_backend() == "cpu" else 8192
    product = jax.jit(functools.partial(jnp.dot, precision="highest", preferred_element_type=jnp.float32))
    matrix, seconds = jax.random.normal(jax.random.key(0), (size, size), dtype), []
    for _ in range(4):
        start = time.perf_counter()
        product(matrix, matrix).block_until_ready()
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds)
