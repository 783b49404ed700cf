"""Trains the model that a config describes. Run it again on the same workdir to resume."""

import argparse
from pathlib import Path

from murmur_jax.errors import exit_on_error
from murmur_jax.runtime import hosts
from murmur_jax.runtime.memory import tune_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--workdir", type=hosts.shared_folder, required=True, help="gets metrics, checkpoints, weights")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="overrides a setting")
    hosts.add_arguments(parser)
    args = parser.parse_args()
    tune_process()
    with exit_on_error("train"):
        hosts.join(args, in_step=True)
        from tasks.jobs.running import run_training  # Nothing may touch a device before the hosts have met.

        run_training(args.config, args.workdir, args.set)


if __name__ == "__main__":
    main()
