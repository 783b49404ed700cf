"""A table's path, as the neural modules and the gate take it."""

import re

from murmur_jax.data.cells import MONTHS
from murmur_jax.data.numbers import FIGURE
from murmur_jax.data.table import Table
from murmur_jax.english import figures
from murmur_jax.english.mentions import find_mentions, is_number, replace_mentions
from murmur_jax.logic.syntax import Node
from murmur_jax.rewording.gist import Gist
from murmur_jax.rewording.requests import Write

_FIGURE = re.compile(rf"\d\d? (?:{'|'.join(MONTHS)})(?: \d{{4}})?|(?<!\w){FIGURE}(?<![.,:])(?!\w)")


def path_gist(path: Node, table: Table, sentence: str) -> Gist:
    headers = {column.name for column in table.columns}
    literals = (str(arg) for node in path.walk() for arg in node.args if not isinstance(arg, Node))
    cells = {figures.name(text) for text in (*literals, table.title or "") if text and text not in headers}
    mentions = find_mentions(sentence, sorted(cell for cell in cells if not is_number(cell)))
    rest = replace_mentions(sentence, mentions, lambda _: "…")
    names = [mention.name for mention in mentions] + _FIGURE.findall(rest)
    return Gist((sentence,), tuple(dict.fromkeys(names)))


def path_request(path: Node, table: Table, gist: Gist) -> Write:
    header = " # ".join(column.name for column in table.columns[:24])
    return Write("path", (table.title or "", header, str(path), gist.text))
