"""Evaluates a system on a task. The last line printed is the metrics, as JSON."""

import argparse
import json

from murmur_jax.errors import exit_on_error
from tasks.evaluation import EVALUATIONS, evaluate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=EVALUATIONS)
    parser.add_argument("--system", default="murmur", help="'murmur' as shipped, or the folder of a saliency adapter")
    parser.add_argument("--split", default="valid")
    parser.add_argument("--limit", type=int, help="use only the first N tables")
    args = parser.parse_args()
    with exit_on_error("evaluate"):
        print(json.dumps(evaluate(args.task, args.system, args.split, args.limit)))


if __name__ == "__main__":
    main()
