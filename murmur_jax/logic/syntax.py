"""Parses and prints paths such as `eq { count { all_rows } ; 12 }`."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple, Union

from murmur_jax.errors import PathError

MAX_DEPTH = 64
_PAPER_SPELLINGS = {
    "arg_max": "argmax",
    "arg_min": "argmin",
    "filter_lesser": "filter_less",
    "filter_lesser_eq": "filter_less_eq",
}
_QUOTED = re.compile(r'\s*("(?:[^"\\]|\\.)*")\s*(?=[;}]|$)')
_BARE = re.compile(r"[^;{}]*")
_NEEDS_QUOTES = re.compile(r'[;{}\x00-\x1f]|^["\s]|\s$|^all_rows$')


class Node(NamedTuple):
    """A module and its arguments, each a node or a literal."""

    module: str
    args: tuple[Union["Node", str], ...] = ()

    def __str__(self) -> str:
        if self == ALL_ROWS:
            return self.module
        # An empty argument takes no space of its own, as in Logic2Text.
        inner = ";".join(f" {text} " if text else " " for text in map(_print_argument, self.args))
        return f"{self.module} {{{inner}}}"

    def walk(self) -> Iterator["Node"]:
        """This node and all below it."""
        yield self
        for arg in self.args:
            if isinstance(arg, Node):
                yield from arg.walk()


ALL_ROWS = Node("all_rows")


def call(module: str, *args: Node | str) -> Node:
    return Node(module, args)


def conjoin(first: Node, *rest: Node) -> Node:
    return call("and", first, conjoin(*rest)) if rest else first


def conjuncts(path: Node) -> list[Node]:
    """The claims that `and` joins."""
    if path.module != "and":
        return [path]
    return [claim for arg in path.args if isinstance(arg, Node) for claim in conjuncts(arg)]


def rebased(path: Node, rows: Node) -> Node:
    """The path, asked of some rows in place of all."""
    if path == ALL_ROWS:
        return rows
    return Node(path.module, tuple(rebased(arg, rows) if isinstance(arg, Node) else arg for arg in path.args))


def ranked_value(rows: Node) -> Node:
    """`max` for `argmax`, and `nth_min` for `nth_argmin`."""
    return Node(rows.module.replace("arg", ""), rows.args)


def parse(text: str) -> Node:
    """Parses a path. Logic2Text's closing `= true` is allowed."""
    text = re.sub(r"\}\s*=\s*true$", "}", text.strip(), flags=re.I)
    path, end = _parse_argument(text, 0, depth=0)
    if text[end:].strip():
        raise PathError(f"unexpected {text[end:].strip()[:20]!r} at character {end + 1} of the path")
    if not isinstance(path, Node):
        raise PathError(f"{text!r} is not a path; a path looks like 'count {{ all_rows }}'")
    return path


def _print_argument(arg: Node | str) -> str:
    return json.dumps(arg, ensure_ascii=False) if isinstance(arg, str) and _NEEDS_QUOTES.search(arg) else str(arg)


def _parse_argument(text: str, at: int, depth: int) -> tuple[Node | str, int]:
    """Returns the argument that starts at `at`, and where it ends."""
    if quoted := _QUOTED.match(text, at):
        try:
            return json.loads(quoted[1], strict=False), quoted.end()
        except json.JSONDecodeError as error:
            raise PathError(f"bad quoted argument {quoted[1]!r}: {error.msg}") from None
    bare = _BARE.match(text, at)
    assert bare
    word, at = bare[0].strip(), bare.end()
    if not text.startswith("{", at):
        return ALL_ROWS if word == ALL_ROWS.module else word, at
    if not re.fullmatch(r"\w+", word):
        raise PathError(f"expected a module's name before '{{' at character {at + 1}; quote a value that holds one")
    if depth == MAX_DEPTH:
        raise PathError(f"the path is nested deeper than the limit of {MAX_DEPTH}")
    args = []
    while text[at] != "}":
        arg, at = _parse_argument(text, at + 1, depth + 1)
        args.append(arg)
        while text[at : at + 1].isspace():
            at += 1
        if at == len(text):
            raise PathError(f"'{word} {{' is never closed with '}}'")
        if text[at] not in ";}":
            raise PathError(f"expected ';' or '}}' at character {at + 1} of the path")
    return Node(_PAPER_SPELLINGS.get(word, word), tuple(args)), at + 1
