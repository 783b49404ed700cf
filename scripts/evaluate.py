"""Evaluates a system on a task. The last line printed is the metrics, as JSON."""

import argparse
import json
from pathlib import Path

from murmur_jax.errors import exit_on_error
from tasks.evaluation import EVALUATIONS, evaluate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=EVALUATIONS)
    parser.add_argument(
        "--system",
        default="murmur",
        help="'murmur' as shipped, a saliency adapter's folder, or a file like those in configs/systems",
    )
    parser.add_argument("--split", default="valid")
    parser.add_argument("--limit", type=int, help="use only the first N tables, or a fixed sample of N graphs")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="overrides a system's setting")
    parser.add_argument("--out", type=Path, help="gets the texts, as JSON Lines")
    args = parser.parse_args()
    with exit_on_error("evaluate"):
        print(json.dumps(evaluate(args.task, args.system, args.split, args.limit, args.set, args.out)))


if __name__ == "__main__":
    main()
