"""The shared layers, set up for training from scratch."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from murmur_jax.models.layers import Linear


def dense(inputs: int, outputs: int, rngs: nnx.Rngs, *, bias: bool = True) -> Linear:
    return Linear(inputs, outputs, rngs, bias=bias, init=nnx.initializers.lecun_normal())


def vectors(count: int, dim: int, rngs: nnx.Rngs) -> nnx.Embed:
    return nnx.Embed(count, dim, embedding_init=nnx.initializers.normal(dim**-0.5), rngs=rngs)


def dropout(
    x: Float[Array, "batch length dim"], rate: float, key: jax.Array | None
) -> Float[Array, "batch length dim"]:
    """One mask for a whole example, which suits a recurrent model, costs little, and ignores padding."""
    if key is None or not rate:
        return x
    return jnp.where(jax.random.bernoulli(key, 1 - rate, (len(x), 1, x.shape[-1])), x / (1 - rate), 0)
