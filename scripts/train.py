"""Trains the model that a config describes. Run it again on the same workdir to resume."""

import argparse
from pathlib import Path

from murmur_jax.errors import exit_on_error
from tasks.training import run_training


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--workdir", type=Path, required=True, help="gets metrics.jsonl, checkpoints/ and adapter/")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="overrides a setting")
    args = parser.parse_args()
    with exit_on_error("train"):
        run_training(args.config, args.workdir, args.set)


if __name__ == "__main__":
    main()
