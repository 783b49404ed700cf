"""Projects throughput on 8 to 256 chips from counted FLOPs and bytes, and from the host's time on this machine."""

import argparse
import json
from pathlib import Path

from murmur_jax.errors import exit_on_error
from tasks.benchmarks.projection import Pod, project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=48, help="how many tables, and how many graphs, to run")
    for name, default in Pod._field_defaults.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}", type=type(default), default=default, help=f"default {default:g}"
        )
    args = parser.parse_args()
    with exit_on_error("project"):
        pod = Pod(*(getattr(args, name) for name in Pod._fields))
        for line in project(Path(__file__).parent.parent / "configs", args.limit, pod):
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
