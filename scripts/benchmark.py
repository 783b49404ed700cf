"""Times murmur-jax against its peers."""

import argparse
import json
from pathlib import Path

from murmur_jax.errors import exit_on_error
from murmur_jax.runtime.memory import keep_freed_memory
from tasks.benchmarks import BENCHMARKS, Options, run_benchmark


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each")
    parser.add_argument("--adapter", help="a saliency adapter in place of the shipped one")
    parser.add_argument("--limit", type=int, default=64, help="how many of LogicNLG's tables to use")
    args = parser.parse_args()
    keep_freed_memory()
    options = Options(Path(__file__).parent.parent / "examples", args.adapter, args.limit)
    with exit_on_error("benchmark"):
        for name in args.names or BENCHMARKS:
            row = run_benchmark(name, options)
            line = "{name}: {ours:,} {unit}; {peer_name}: {peer:,}; ratio {ratio}"
            print(json.dumps(row) if args.json else line.format(**row), flush=True)


if __name__ == "__main__":
    main()
