"""The `murmur` command."""

import argparse
import dataclasses
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import murmur_jax
from murmur_jax.errors import ConfigError, exit_on_error
from murmur_jax.report.engines import WORDINGS, Modules


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _parser() -> argparse.ArgumentParser:
    reading = _Parser(add_help=False)
    options = reading.add_argument_group("reading")
    options.add_argument("--title", metavar="T", help="what the table is about; replaces a title row")
    options.add_argument("--encoding", help="when the file is not UTF-8, UTF-16 or Windows-1252")
    options.add_argument(
        "--delimiter", type=lambda text: text.replace("\\t", "\t"), help="the character between fields"
    )
    options.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, '.' or ','")
    options.add_argument("--dates", choices=["day-first", "month-first"], help="the order in dates such as 01/02/2024")
    options.add_argument("--about", metavar="ENTITY", help="keep only a graph's triples that hold this entity")

    parser = _Parser(prog="murmur", description="True, salient and checkable English from tables and graphs.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    describe = commands.add_parser(
        "describe", parents=[reading], help="say what matters in tables, and all that graphs hold"
    )
    describe.add_argument(
        "files", nargs="+", metavar="FILE", help="a table (CSV, TSV) or a graph (RDF, WebNLG XML, triples)"
    )
    describe.add_argument("-n", type=int, default=5, help="the most sentences for one table (default 5)")
    describe.add_argument(
        "--wording",
        choices=WORDINGS,
        help="by rule (exact, the default for tables), or by a gated model (tuned for graphs)",
    )
    describe.add_argument(
        "--format", choices=["text", "json"], default="text", help="json adds each statement's evidence"
    )
    describe.add_argument("-o", "--output", type=Path, metavar="OUT", help="write here instead of to stdout")
    describe.add_argument(
        "--beam-size", type=int, default=20, metavar="B", help="partial paths kept at each depth (default 20)"
    )
    describe.add_argument(
        "--num-paths", type=int, default=200, metavar="P", help="paths to choose sentences from (default 200)"
    )
    describe.add_argument("--adapter", metavar="DIR", help="a saliency adapter that you trained")
    describe.add_argument("--base-model", metavar="DIR", help="a local copy of the adapter's base model")
    modules = describe.add_argument_group("neural wording")
    modules.add_argument("--model", metavar="NAME", help="the model to prompt: a hub name, a folder, or the server's")
    modules.add_argument("--server", metavar="URL", help="an OpenAI-compatible API; its key is in MURMUR_API_KEY")
    modules.add_argument("--shots", type=int, metavar="K", help="demonstrations in a prompt (default 4)")
    modules.add_argument("--demonstrations", metavar="FILE", help="your own, as JSON Lines")
    modules.add_argument("--timeout", type=float, metavar="S", help="seconds to wait for the server (default 120)")
    modules.add_argument("--concurrency", type=int, metavar="N", help="requests to the server at once (default 8)")
    modules.add_argument("--decoder-beams", type=int, metavar="B", help="beams of a local model (default 1)")
    modules.add_argument("--wording-adapter", metavar="DIR", help="a wording adapter that you trained")
    modules.add_argument("--gate-adapter", metavar="DIR", help="a gate adapter that you trained")
    modules.add_argument("--gate-model", metavar="DIR", help="a local copy of the gate adapter's base model")
    describe.set_defaults(run=_describe)

    check = commands.add_parser("check", parents=[reading], help="print a path's value; exit with 1 when it is false")
    check.add_argument("file", metavar="FILE")
    check.add_argument("path", metavar="PATH", help="for example 'eq { count { all_rows } ; 12 }'")
    check.set_defaults(run=_check)

    inspect = commands.add_parser("inspect", parents=[reading], help="show how a file was read")
    inspect.add_argument("file", metavar="FILE")
    inspect.set_defaults(run=_inspect)
    return parser


def _read_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("title", "encoding", "delimiter", "decimal", "dates", "about")}


def _describe(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from murmur_jax.wording.figures import printable

    if args.output:
        if not args.output.parent.is_dir() or args.output.is_dir():
            raise ConfigError(f"cannot write to {args.output}: it is a folder, or its folder does not exist")
        if args.output.exists() and any(os.path.exists(file) and args.output.samefile(file) for file in args.files):
            raise ConfigError(f"{args.output} is an input, and would be overwritten")
    names = ["beam_size", "num_paths", "adapter", "base_model", *(field.name for field in dataclasses.fields(Modules))]
    search = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    # A file is written only once all went well, so a failure leaves the old one as it was.
    out = io.StringIO() if args.output else sys.stdout
    for index, description in enumerate(murmur_jax.describe_each(args.files, args.n, **search, **_read_options(args))):
        for note in description.notes + (() if description.statements else ("found nothing to say",)):
            tqdm.write(printable(f"{description.source}: {note}"), file=sys.stderr)
        if args.format == "json":
            tqdm.write(description.to_json(), file=out)
        elif description.statements:
            tqdm.write("\n" * bool(index) + str(description), file=out)
    if isinstance(out, io.StringIO) and args.output:
        args.output.write_text(out.getvalue(), encoding="utf-8", errors="backslashreplace")
    return 0


def _check(args: argparse.Namespace) -> int:
    from murmur_jax.wording.figures import printable

    table, *_ = murmur_jax.read_all(args.file, **_read_options(args))
    value = murmur_jax.check(table, args.path)
    if isinstance(value, list) and isinstance(table, murmur_jax.Table):
        print("\t".join(printable(column.name) for column in table.columns))
        for row in value:
            print("\t".join(printable(" ".join(column.source[row].split())) for column in table.columns))
    elif value is None or isinstance(value, bool):
        print({None: "no value", True: "true", False: "false"}[value])
    else:
        print(printable(value) if isinstance(value, str) else f"{value:f}")
    return 1 if value is False or value is None else 0


def _inspect(args: argparse.Namespace) -> int:
    from murmur_jax.report.inspection import inspection

    print(*map(inspection, murmur_jax.read_all(args.file, **_read_options(args))), sep="\n\n")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    with exit_on_error("murmur"):
        try:
            return args.run(args)
        except BrokenPipeError:  # As after `| head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except KeyboardInterrupt:
            return 130
