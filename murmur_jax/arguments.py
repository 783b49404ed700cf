"""The arguments of the `murmur` command."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from murmur_jax.data.options import GRAPH_FORMATS, TABLE_FORMATS
from murmur_jax.rewording.requests import WORDINGS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


class _ByColumn(argparse.Action):
    """Gathers COLUMN=VALUE arguments into a dictionary."""

    def __call__(self, parser: argparse.ArgumentParser, args: argparse.Namespace, text: Any, flag: Any = None) -> None:
        column, _, value = text.rpartition("=")
        if not column:
            parser.error(f"{flag} takes {self.metavar}, not {text!r}")
        setattr(args, self.dest, {**(getattr(args, self.dest) or {}), column.strip(): value.strip()})


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="murmur", description="True, salient and checkable English from tables and graphs.")
    commands, reading = top.add_subparsers(required=True, metavar="COMMAND", dest="command"), _reading()
    with_models = [reading, _understanding()]
    _describing(
        commands.add_parser("describe", parents=with_models, help="say what matters in tables, and all in graphs")
    )

    check = commands.add_parser(
        "check", parents=[reading], help="run a path or a saved report; exit 1 when it is false"
    )
    check.add_argument("file", metavar="FILE")
    what = check.add_mutually_exclusive_group(required=True)
    what.add_argument("path", nargs="?", metavar="PATH", help="for example 'eq { count { all_rows } ; 12 }'")
    what.add_argument("--report", metavar="JSON", help="what `describe --format json` wrote earlier")

    inspect = commands.add_parser("inspect", parents=with_models, help="show how a file was read and understood")
    inspect.add_argument("file", metavar="FILE")
    inspect.add_argument("--save-meaning", type=Path, metavar="TOML", help="write the meaning, to correct and reuse")
    return top


def _reading() -> _Parser:
    reading = _Parser(add_help=False)
    add = reading.add_argument_group("reading").add_argument
    add("--title", metavar="T", help="what the table is about; replaces a title row")
    add("--input-format", choices=TABLE_FORMATS + GRAPH_FORMATS, metavar="F", help="one of %(choices)s")
    add("--encoding", help="when the file is not UTF-8, UTF-16 or Windows-1252")
    add("--delimiter", type=lambda text: text.replace("\\t", "\t"), help="the character between fields")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, '.' or ','")
    add("--dates", choices=["day-first", "month-first"], help="the order in dates such as 01/02/2024")
    add("--sheet", metavar="NAME", help="one sheet of a workbook or table of a page, by name or number")
    add("--header-line", type=int, metavar="N", help="the line or row where the header starts")
    add("--header-rows", type=int, metavar="N", help="how many rows the header has")
    add("--keep-rows", action="store_true", default=None, help="count totals and notes as data")
    add("--missing", action="append", metavar="TEXT", help="a further text that means a gap")
    add("--not-missing", action="append", metavar="TEXT", help="a text that is a value, such as '-'")
    add("--about", metavar="ENTITY", help="keep only a graph's triples that hold this entity")

    add = reading.add_argument_group("what columns mean (each may be repeated)").add_argument
    roles = "name, identifier, category, time, sequence, rank, additive, measure, outcome, treatment or unused"
    add("--meaning", metavar="FILE", help="a meaning file, a datapackage.json, CSVW metadata or a dbt schema.yml")
    add("--role", action=_ByColumn, dest="roles", metavar="COLUMN=ROLE", help=roles)
    add("--label", action=_ByColumn, dest="labels", metavar="COLUMN=WORDS", help="how to word its header")
    add("--unit", action=_ByColumn, dest="units", metavar="COLUMN=UNIT", help="the unit of its figures")
    add("--better", action=_ByColumn, metavar="COLUMN=high|low", help="which end leads")
    add("--text", action="append", metavar="COLUMN", help="never read it as numbers or dates")
    add("--noun", metavar="NOUN", help="what one row is, such as 'order'")
    return reading


def _understanding() -> _Parser:
    understanding = _Parser(add_help=False)
    add = understanding.add_argument_group("models").add_argument
    add(
        "--meaning-model", metavar="NAME", help="a language model that proposes what a table means, here or on --server"
    )
    add("--meaning-adapter", metavar="DIR", help="meaning heads that you trained")
    add("--base-model", metavar="DIR", help="a local copy of the saliency adapter's base model")
    add("--server", metavar="URL", help="an OpenAI-compatible API; its key is in MURMUR_API_KEY")
    add("--timeout", type=float, metavar="S", help="seconds to wait for the server (default 120)")
    add("--concurrency", type=int, metavar="N", help="requests to the server at once (default 8)")
    return understanding


def _describing(describe: argparse.ArgumentParser) -> None:
    add = describe.add_argument
    add("files", nargs="+", metavar="FILE", help="a table or a graph; '-' reads standard input")
    add("-n", type=int, default=5, help="the most sentences for one table (default 5)")
    add("--where", action="append", metavar="CONDITION", help="only rows that meet it, such as 'Year >= 2000'")
    add("--focus", metavar="NAME", help="a column or a value to speak of first")
    add("--wording", choices=WORDINGS, help="exact is by rule, and the default for tables; tuned is for graphs")
    add("--format", choices=["text", "json", "markdown", "html"], default="text", help="all but text add the evidence")
    add("-o", "--output", type=Path, metavar="OUT", help="write here instead of to stdout")

    add = describe.add_argument_group("the search of a table").add_argument
    add("--beam-size", type=int, metavar="B", help="partial paths kept at each depth (default 20)")
    add("--num-paths", type=int, metavar="P", help="paths to choose sentences from (default 200)")
    add("--adapter", metavar="DIR", help="a saliency adapter that you trained")

    add = describe.add_argument_group("neural wording").add_argument
    add("--model", metavar="NAME", help="the model to prompt: a hub name, a folder, or the server's")
    add("--shots", type=int, metavar="K", help="demonstrations in a prompt (default 4)")
    add("--demonstrations", metavar="FILE", help="your own, as JSON Lines")
    add("--decoder-beams", type=int, metavar="B", help="beams of a local model (default 1)")
    add("--wording-adapter", metavar="DIR", help="a wording adapter that you trained")
    add("--gate-adapter", metavar="DIR", help="a gate adapter that you trained")
    add("--gate-model", metavar="DIR", help="a local copy of the gate adapter's base model")
