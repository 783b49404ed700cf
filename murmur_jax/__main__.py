"""`python -m murmur_jax` is the `murmur` command."""

from murmur_jax.cli import run

run()
