"""Evaluates a system on a task. The last line printed is the metrics, as JSON."""

import argparse
import dataclasses
import json
from pathlib import Path

from murmur_jax.errors import exit_on_error
from murmur_jax.runtime.memory import tune_process
from tasks import systems
from tasks.datasets import definitions
from tasks.evaluation import running


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add, tasks = parser.add_argument, ", ".join(dict.fromkeys([*definitions.TASKS, *running.DIAGNOSTICS]))
    add("task", help=f"{tasks}; or the TOML file of your own task, or of a sweep")
    add("--system", default="murmur", help=f"{', '.join(systems.names())}; a TOML file; or a folder of trained weights")
    add("--split", help="train, validation (the default) or test")
    add("--limit", type=int, metavar="N", help="a fixed sample of N inputs; for saliency and soundness, the first N")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="overrides a system's setting")
    add("--out", type=Path, help="keeps the outputs as JSON Lines, and resumes from them; for a sweep, a folder")
    add("--predictions", type=Path, metavar="FILE", help="scores outputs that were made elsewhere")
    add("--against", type=Path, metavar="FILE", help="another system's outputs, for a paired bootstrap")
    add("--metrics", nargs="+", default=(), metavar="NAME", help="in place of the task's own")
    add("--shuffle-inputs", action="store_true", help="gives each example the output for another's input")
    args = parser.parse_args()
    tune_process()
    with exit_on_error("evaluate"):
        if sweep := running.read_sweep(args.task):
            if args.predictions or args.against or args.shuffle_inputs or args.system != "murmur":
                parser.error("a sweep names its own systems, and compares them with nothing else")
            sweep = dataclasses.replace(sweep, split=args.split or sweep.split, limit=args.limit or sweep.limit)
            for result in running.run_sweep(sweep, args.set, args.out, args.metrics):
                print(json.dumps(result), flush=True)
            return
        result = running.evaluate(
            *(args.task, args.system, args.split or "valid", args.limit, args.set, args.out),
            made_elsewhere=args.predictions,
            against=args.against,
            metrics=args.metrics,
            shuffles_inputs=args.shuffle_inputs,
        )
        print(json.dumps(result))


if __name__ == "__main__":
    main()
