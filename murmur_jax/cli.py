"""The `murmur` command."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import murmur_jax
from murmur_jax import arguments
from murmur_jax.errors import ConfigError, exit_on_error
from murmur_jax.runtime.memory import tune_process

if TYPE_CHECKING:
    from murmur_jax.render.description import Description


def _options(args: argparse.Namespace, *others: str) -> dict[str, Any]:
    """The arguments that were given, but for these, which the Python interface takes under the same names."""
    return {name: value for name, value in vars(args).items() if value is not None and name not in ("command", *others)}


def _check_output(output: Path, inputs: Sequence[str]) -> None:
    if not output.parent.is_dir() or output.is_dir():
        raise ConfigError(f"cannot write to {output}: it is a folder, or its folder does not exist")
    if output.exists() and any(os.path.exists(file) and output.samefile(file) for file in inputs):
        raise ConfigError(f"{output} is an input, and would be overwritten")


def _describe(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from murmur_jax.english import printable

    if args.output:
        _check_output(args.output, [*args.files, args.meaning or ""])

    def descriptions() -> Iterator["Description"]:
        for description in murmur_jax.describe_each(args.files, **_options(args, "files", "format", "output")):
            where = " ".join(filter(None, (description.source, description.part)))
            for note in description.notes + (() if description.statements else ("found nothing to say",)):
                tqdm.write(printable(f"{where}: {note}"), file=sys.stderr)
            yield description

    # A file is written only once all went well, so a failure leaves the old one as it was.
    out = io.StringIO() if args.output else sys.stdout
    for text in _formatted(descriptions(), args.format):
        tqdm.write(text, file=out)
    if isinstance(out, io.StringIO) and args.output:
        args.output.write_text(out.getvalue(), encoding="utf-8", errors="backslashreplace")
    return 0


def _formatted(descriptions: Iterator["Description"], form: str) -> Iterator[str]:
    if form == "html":
        from murmur_jax.render.page import to_html

        yield to_html(descriptions)
    for index, description in enumerate(descriptions):
        if form == "json":
            yield description.to_json()
        elif description.statements:
            yield "\n" * bool(index) + (str(description) if form == "text" else description.to_markdown())


def _check(args: argparse.Namespace) -> int:
    from murmur_jax.api import table_for
    from murmur_jax.english import printable

    def show(*cells: object) -> None:
        print("\t".join(printable(f"{c:f}" if isinstance(c, Decimal) else " ".join(str(c).split())) for c in cells))

    options = _options(args, "file", "path", "report")
    if args.report:
        results = murmur_jax.check_report(args.file, args.report, **options)
        for result in results:
            show(f"{'holds' if result.holds else 'FAILS'}: {result.text}")
            for change in result.changes:
                show("", change)
        return 0 if all(result.holds for result in results) else 1
    table = table_for(args.path, args.file, **options)
    value = murmur_jax.check(table, args.path)
    if isinstance(value, list):
        show(*(column.name for column in table.columns))
        for row in value:
            show(*(column.source[row] for column in table.columns))
    elif isinstance(value, dict):
        for pair in value.items():
            show(*pair)
    else:
        show("no value" if value is None else str(value).lower() if isinstance(value, bool) else value)
    return 1 if value is False or value is None else 0


def _inspect(args: argparse.Namespace) -> int:
    from murmur_jax.data.options import OPTION_NAMES
    from murmur_jax.files import write_whole
    from murmur_jax.meaning.file import to_toml
    from murmur_jax.meaning.profile import Profile
    from murmur_jax.render.inspection import inspection

    options, saved = _options(args, "file", "save_meaning"), args.save_meaning
    if saved:
        _check_output(saved, [args.file])
        # A meaning file holds someone's corrections, which survive only if it is also read.
        if saved.exists() and not (args.meaning and os.path.exists(args.meaning) and saved.samefile(args.meaning)):
            raise ConfigError(f"{saved} exists; give it as --meaning too to update it, or choose another name")
    found = murmur_jax.read_all(args.file, **{name: options.pop(name) for name in OPTION_NAMES if name in options})
    if saved and (len(found) > 1 or not isinstance(found[0], murmur_jax.Table)):
        raise ConfigError("a meaning file is for one table; choose one with --sheet")
    subjects = [
        Profile(each, murmur_jax.understand(each, **options)) if isinstance(each, murmur_jax.Table) else each
        for each in found
    ]
    if saved and isinstance(profile := subjects[0], Profile):
        write_whole(saved, to_toml(profile.meaning, profile.table))
    print(*map(inspection, subjects), sep="\n\n")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    args = arguments.parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    with exit_on_error("murmur"):
        try:
            return {"describe": _describe, "check": _check, "inspect": _inspect}[args.command](args)
        except BrokenPipeError:  # As after `| head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except KeyboardInterrupt:
            return 130


def run() -> None:
    """`main`, in a process that is ours to tune."""
    tune_process()
    code = main()
    gc.freeze()  # Or Python's exit searches all of JAX's objects for cycles.
    sys.exit(code)
