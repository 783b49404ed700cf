"""Writes about every table and graph of a corpus. Run it again on the same folder to resume."""

import argparse
import json
from pathlib import Path

from murmur_jax.errors import exit_on_error
from murmur_jax.runtime import hosts
from murmur_jax.runtime.memory import tune_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "inputs", nargs="+", type=Path, metavar="INPUT", help="files, folders, or JSON Lines with an input on each line"
    )
    add("--out", type=hosts.shared_folder, required=True, help="gets manifest.json and part-*.jsonl")
    add("--system", default="murmur", help="a name such as gcn, a TOML file, or a folder of trained weights")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="overrides a system's setting")
    add("-n", type=int, default=5, help="the most sentences for one table (default 5)")
    add("--style", choices=["findings", "paragraph"], default="findings", help="paragraph is for tables of results")
    add("--chunk", type=int, default=256, metavar="N", help="inputs in a part (default 256)")
    add("--workers", type=int, metavar="N", help="processes for the host's work (default: half the cores)")
    hosts.add_arguments(parser)
    args = parser.parse_args()
    tune_process()
    with exit_on_error("generate"):
        host = hosts.join(args, in_step=False)
        from tasks import systems  # Nothing may touch a device before the hosts have met.
        from tasks.corpus import generation

        system, brief = systems.load_system(args.system, args.set), generation.Brief(args.n, args.style)
        sizes = {"chunk_size": args.chunk, "worker_count": args.workers}
        print(json.dumps(generation.generate(args.inputs, args.out, system, brief, host=host, **sizes)))


if __name__ == "__main__":
    main()
