"""Times murmur-jax against its peers."""

import argparse
import json
import os
from pathlib import Path

from murmur_jax.errors import exit_on_error
from tasks.benchmarks import BENCHMARKS, Options, run_benchmarks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each")
    parser.add_argument("--adapter", help="a saliency adapter in place of the shipped one")
    parser.add_argument("--limit", type=int, default=64, help="how many tables or graphs to use (default: 64)")
    parser.add_argument("--split", choices=["validation", "test"], default="test", help="tune on validation")
    parser.add_argument("--random", action="store_true", help="random weights at larger shapes; downloads nothing")
    parser.add_argument("--no-compile", action="store_true", help="leave out torch.compile, which takes minutes")
    args = parser.parse_args()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # The peers share the GPU.
    examples = Path(__file__).parent.parent / "examples"
    options = Options(examples, args.limit, args.split, not args.no_compile, args.random, args.adapter)
    with exit_on_error("benchmark"):
        for row in run_benchmarks(args.names or [*BENCHMARKS], options):
            line = "{name}: {ours:,} {unit}; {peer_name}: {peer:,}; ratio {ratio}"
            print(json.dumps(row) if args.json else line.format(**row), flush=True)


if __name__ == "__main__":
    main()
