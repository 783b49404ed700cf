"""The layers that every model is made of."""

import contextlib
import contextvars
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from murmur_jax.models.products import multiply, product
from murmur_jax.models.weights import LowRank, Model

MASKED = -1e9
_INIT = nnx.initializers.normal(0.02)
_REMAT = contextvars.ContextVar("remat", default=False)


@contextlib.contextmanager
def rematerialising() -> Iterator[None]:
    """Layers that are traced in here keep only their inputs for the backward pass."""
    token = _REMAT.set(True)
    try:
        yield
    finally:
        _REMAT.reset(token)


def block(function: Callable[..., Any], static_argnums: tuple[int, ...] = ()) -> Callable[..., Any]:
    """Marks a model's repeated layer. It is jitted, so that the model traces one of them and not each."""
    plain = jax.jit(function, static_argnums=static_argnums)
    forgetful = jax.checkpoint(plain, static_argnums=static_argnums)
    return functools.wraps(function)(lambda *args: (forgetful if _REMAT.get() else plain)(*args))


def repeated(make: Callable[[nnx.Rngs], Model], count: int, rngs: nnx.Rngs) -> nnx.List[Model]:
    """Layers of one shape. Tracing the first serves for the rest, which spares a second of every start."""
    draw = jax.jit(lambda key: make(nnx.Rngs(key)))
    return nnx.List([draw(rngs.params()) for _ in range(count)])


class Linear(nnx.Module):
    def __init__(
        self, inputs: int, outputs: int, rngs: nnx.Rngs, *, bias: bool = True, init: Callable[..., Array] = _INIT
    ) -> None:
        self.kernel = nnx.Param(init(rngs.params(), (inputs, outputs)))
        self.bias = nnx.Param(jnp.zeros(outputs)) if bias else None

    def __call__(self, x: Float[Array, "*batch inputs"]) -> Float[Array, "*batch outputs"]:
        kernel = self.kernel.get_value()
        y = product(x, kernel.base if isinstance(kernel, LowRank) else kernel)
        if isinstance(kernel, LowRank):
            y += product(product(x, kernel.a), kernel.b)
        return (y if self.bias is None else y + self.bias.get_value()).astype(self.dtype)

    @property
    def dtype(self) -> jnp.dtype:
        return jax.tree.leaves(self.kernel)[0].dtype


def embedding(count: int, dim: int, rngs: nnx.Rngs) -> nnx.Embed:
    return nnx.Embed(count, dim, embedding_init=_INIT, rngs=rngs)


def layer_norm(dim: int, epsilon: float, rngs: nnx.Rngs) -> nnx.LayerNorm:
    return nnx.LayerNorm(dim, epsilon=epsilon, use_fast_variance=False, rngs=rngs)


def gelu(x: Float[Array, "..."]) -> Float[Array, "..."]:
    """The exact GELU. `jax.nn.gelu` computes it with erfc, which takes three times as long on a CPU."""
    return 0.5 * x * (1 + jax.lax.erf(x.astype(jnp.float32) * 0.5**0.5))


class FeedForward(nnx.Module):
    """With its norm in front and no biases, as in T5 and Llama."""

    def __init__(
        self,
        dim: int,
        hidden: int,
        activation: Callable[[Array], Array],
        epsilon: float,
        rngs: nnx.Rngs,
        *,
        gated: bool,
    ) -> None:
        self.activation = activation
        self.norm = nnx.RMSNorm(dim, epsilon=epsilon, rngs=rngs)
        self.gate = Linear(dim, hidden, rngs, bias=False) if gated else None
        self.up = Linear(dim, hidden, rngs, bias=False)
        self.down = Linear(hidden, dim, rngs, bias=False)

    def __call__(self, x: Float[Array, "*batch dim"]) -> Float[Array, "*batch dim"]:
        x = self.norm(x)
        return self.down(
            self.activation(self.up(x)) if self.gate is None else self.activation(self.gate(x)) * self.up(x)
        )


class Memory(NamedTuple):
    """What one layer's attention can look at. Each array lies as its product wants it, and is not repacked."""

    keys: Float[Array, "*batch heads head_dim memory"]
    values: Float[Array, "*batch heads memory head_dim"]

    @classmethod
    def of(
        cls, keys: Float[Array, "*batch memory dim"], values: Float[Array, "*batch memory dim"], heads: int
    ) -> "Memory":
        return cls(split_heads(keys, heads).mT, split_heads(values, heads))

    @property
    def length(self) -> int:
        return self.keys.shape[-1]

    def _along(self, change: Callable[..., Array], *others: "Memory") -> "Memory":
        return Memory(*map(change, (-1, -2), self, *others))

    def extend(self, other: "Memory") -> "Memory":
        return self._along(lambda axis, *both: jnp.concatenate(both, axis), other)

    def padded(self, length: int) -> "Memory":
        def pad(axis: int, array: Array) -> Array:
            return jnp.pad(array, [(0, (length - self.length) * (at == axis)) for at in range(-array.ndim, 0)])

        return self._along(pad)

    def write(self, other: "Memory", at: Int[Array, "*batch"] | Int[Array, ""]) -> "Memory":
        if at.ndim:
            return jax.vmap(Memory.write)(self, other, at)
        update = jax.lax.dynamic_update_slice_in_dim
        return self._along(lambda axis, old, new: update(old, new.astype(old.dtype), at, axis), other)


def split_heads(x: Float[Array, "*batch length dim"], heads: int) -> Float[Array, "*batch heads length head_dim"]:
    return x.reshape(*x.shape[:-1], heads, -1).swapaxes(-2, -3)


def join_heads(x: Float[Array, "*batch heads length head_dim"]) -> Float[Array, "*batch length dim"]:
    return x.swapaxes(-2, -3).reshape(*x.shape[:-3], x.shape[-2], -1)


def mask_bias(mask: Bool[Array, "*batch length memory"]) -> Float[Array, "*batch 1 length memory"]:
    return jnp.where(mask[..., None, :, :], 0.0, MASKED)


def attend(
    queries: Float[Array, "*batch heads length head_dim"],
    *parts: tuple[Memory, Float[Array, "*#batch #heads #length memory"]],
) -> Float[Array, "*batch length dim"]:
    """Attention over one or more memories, each with a bias on its logits. The queries come scaled.

    A memory may have fewer heads than the queries, and axes of size one that many rows share.
    """
    *batch, heads, length, _ = queries.shape
    grouped = queries.reshape(*batch, parts[0][0].keys.shape[-3], -1, queries.shape[-1])
    logits = [
        multiply("...qd,...dk->...qk", grouped, memory.keys).reshape(*batch, heads, length, -1) + bias
        for memory, bias in parts
    ]
    weights = jax.nn.softmax(jnp.concatenate(logits, axis=-1)).reshape(*grouped.shape[:-1], -1)
    attended, start = jnp.zeros(grouped.shape), 0
    for memory, _ in parts:
        end = start + memory.length
        attended += multiply("...qk,...kd->...qd", weights[..., start:end], memory.values)
        start = end
    return join_heads(attended.reshape(queries.shape))


class Attention(nnx.Module):
    """The norm and the projections of an attention block without biases, as in T5 and Llama."""

    def __init__(self, dim: int, heads: int, memory_heads: int, head_dim: int, epsilon: float, rngs: nnx.Rngs) -> None:
        self.heads, self.memory_heads, self.head_dim = heads, memory_heads, head_dim
        self.norm = nnx.RMSNorm(dim, epsilon=epsilon, rngs=rngs)
        self.query = Linear(dim, heads * head_dim, rngs, bias=False)
        self.key = Linear(dim, memory_heads * head_dim, rngs, bias=False)
        self.value = Linear(dim, memory_heads * head_dim, rngs, bias=False)
        self.out = Linear(heads * head_dim, dim, rngs, bias=False)

    def ask(self, x: Float[Array, "*batch length dim"]) -> Float[Array, "*batch heads length head_dim"]:
        return split_heads(self.query(x), self.heads)

    @block
    def remember(self, x: Float[Array, "*batch length dim"]) -> Memory:
        return Memory.of(self.key(x), self.value(x), self.memory_heads)

    def blank_memory(self, batch: tuple[int, ...], length: int) -> Memory:
        # To write one token in bfloat16, a CPU converts the whole array to float32 and back.
        dtype = jnp.float32 if jax.default_backend() == "cpu" else self.key.dtype
        zeros = jnp.zeros((*batch, length, self.memory_heads * self.head_dim), dtype)
        return Memory.of(zeros, zeros, self.memory_heads)
