"""Writes the weights of a training checkpoint as a folder that `murmur describe` and `--system` load."""

import argparse
from pathlib import Path

import jax

from murmur_jax.errors import exit_on_error
from murmur_jax.training.workdir import export


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="gets adapter.safetensors")
    parser.add_argument("--step", type=int, help="one of the checkpoints that are kept (default: the last)")
    args = parser.parse_args()
    jax.config.update("jax_platforms", "cpu")  # Training may hold the accelerator.
    with exit_on_error("export"):
        print(f"wrote step {export(args.workdir, args.out, args.step)} to {args.out}")


if __name__ == "__main__":
    main()
