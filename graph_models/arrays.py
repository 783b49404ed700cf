"""Graphs and texts as arrays of a few static shapes.

A text is a list of *choices*. Those below `vocabulary.outputs` are words; choice `outputs + n` copies node n whole.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Int

from graph_models.graphs import NodeRole, TextGraph
from graph_models.vocabulary import END, UNKNOWN, Vocabulary, join_words, words
from murmur_jax.english.mentions import find_all_names
from murmur_jax.errors import ReadError
from murmur_jax.runtime.shapes import pad_rows

NODE_BUCKETS = (8, 16, 24, 32, 64, 96, 128, 160)  # Each has room for twice as many edges, and half as many labels.
_WORDS_PER_TEXT = 4
_SPELLED_AS_WORDS = (NodeRole.WORD, NodeRole.PREDICATE)
_NEVER_COPIED = (NodeRole.PADDING, NodeRole.ORDINAL, NodeRole.FLAG)
NO_CHOICE = -1


class Graphs(NamedTuple):
    """The last node is always padding, and as in Jraph every padding edge is a loop on it."""

    words: Int[Array, "*batch nodes words"]
    roles: Int[Array, "*batch nodes"]
    choices: Int[Array, "*batch nodes"]  # What copying each node writes. Nodes of one text share a choice.
    senders: Int[Array, "*batch edges"]
    receivers: Int[Array, "*batch edges"]
    labels: Int[Array, "*batch edges"]  # An index into the next two.
    label_words: Int[Array, "*batch labels words"]
    label_relations: Int[Array, "*batch labels"]


class Token(NamedTuple):
    text: str
    is_name: bool  # Whether it is the whole text of a node that is not a word.


def node_bucket(graph: TextGraph) -> int:
    size = max(len(graph.nodes) + 1, len(graph.edges) / 2, 2 * len({edge[2:] for edge in graph.edges}))
    if size > NODE_BUCKETS[-1]:
        raise ReadError(f"the graph is too large for Graph2Seq, which takes about {NODE_BUCKETS[-1] // 3} triples")
    return next(limit for limit in NODE_BUCKETS if limit >= size)


def tokenise(text: str, graph: TextGraph, *, copy: bool) -> list[Token]:
    """The text's words; with `copy`, each mention of a node's name, however it is spelled, is one token."""
    quoted = (node for node in graph.nodes if copy and node.role not in (*_SPELLED_AS_WORDS, *_NEVER_COPIED))
    names = dict.fromkeys(
        node.text for node in quoted if node.role != NodeRole.SHORT_NAME and re.search(r"\w", node.text)
    )
    known, tokens, at = {node.text for node in graph.nodes}, [], 0
    lowered = text.lower()
    likely = [name for name in names if not name[0].isdigit() or name.rstrip("0.%")[:1] in lowered]
    for mention in find_all_names(text, likely):
        # A system called "A" or "Our" is not what the article or the pronoun refers to.
        is_chance = (
            len(mention.name) < 4 and mention.name.isalpha() and text[mention.start : mention.end] != mention.name
        )
        if mention.spelling in known and not is_chance:
            ends_sentence = text[mention.end - 1] == "." and re.match(r"$| [A-Z]", text[mention.end :])
            tokens += [Token(word, False) for word in words(text[at : mention.start])] + [Token(mention.spelling, True)]
            at = mention.end - bool(ends_sentence)
    return tokens + [Token(word, False) for word in words(text[at:])]


def _choices(graph: TextGraph, vocabulary: Vocabulary) -> tuple[list[int], dict[Token, int]]:
    """Each node's choice, and the choice for each token that a node can supply."""
    by_token: dict[Token, int] = {}
    choices = []
    for number, (text, role) in enumerate(graph.nodes):
        is_word = role in _SPELLED_AS_WORDS
        if role in _NEVER_COPIED or not text:
            choices.append(NO_CHOICE)
        elif is_word and (word := vocabulary.write(text)) != UNKNOWN:
            choices.append(word)
        else:
            choices.append(
                by_token.setdefault(Token(text.lower() if is_word else text, not is_word), vocabulary.outputs + number)
            )
    return choices, by_token


def encode_graph(graph: TextGraph, vocabulary: Vocabulary, size: int) -> Graphs:
    def spelled(texts: Sequence[str], count: int) -> np.ndarray:
        return pad_rows([[*map(vocabulary.read, words(text))] for text in texts], count, _WORDS_PER_TEXT)

    def padded(values: Sequence[int], count: int, filler: int = 0) -> np.ndarray:
        return np.array([*values, *[filler] * (count - len(values))], np.int32)

    labels = {label: number for number, label in enumerate(dict.fromkeys(edge[2:] for edge in graph.edges))}
    arrays = (
        spelled([node.text for node in graph.nodes], size),
        padded([node.role for node in graph.nodes], size),
        padded(_choices(graph, vocabulary)[0], size, NO_CHOICE),
        padded([edge.sender for edge in graph.edges], 2 * size, size - 1),
        padded([edge.receiver for edge in graph.edges], 2 * size, size - 1),
        padded([labels[edge[2:]] for edge in graph.edges], 2 * size),
        spelled([str(text) for _, text in labels], size // 2),
        padded([int(relation) for relation, _ in labels], size // 2),
    )
    return Graphs(*arrays)  # type: ignore[arg-type]


def encode_text(tokens: Sequence[Token], graph: TextGraph, vocabulary: Vocabulary, *, copy: bool) -> list[int]:
    copies = _choices(graph, vocabulary)[1] if copy else {}
    keys = (token if token.is_name else Token(token.text.lower(), False) for token in tokens)
    return [*(copies.get(key) or vocabulary.write(key.text) for key in keys), END]


def decode_text(choices: Sequence[int], graph: TextGraph, vocabulary: Vocabulary) -> str:
    """A text that the limit cut short ends with its last whole sentence."""
    acronyms = {
        node.text.lower(): node.text
        for node in graph.nodes
        if node.role == NodeRole.WORD and node.text[1:] != node.text[1:].lower()
    }
    tokens: list[str] = []
    for choice in (choice for choice in choices if choice != END):
        if choice >= vocabulary.outputs:
            tokens.append(graph.nodes[choice - vocabulary.outputs].text)
        else:
            word = acronyms.get(vocabulary.spellings[choice].lower(), vocabulary.spellings[choice])
            tokens.append(word[0].upper() + word[1:] if tokens[-1:] in ([], ["."]) else word)
    if END not in choices and "." in tokens:
        tokens = tokens[: len(tokens) - tokens[::-1].index(".")]
    return join_words(tokens)
