"""A graph's triples as facts, each of which exact wording says in one sentence."""

import collections
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from murmur_jax import english
from murmur_jax.data.graph import RDF, Graph, GraphTerm, Triple
from murmur_jax.graphs import relations
from murmur_jax.rewording.gist import Gist, is_prose

_MAX_OBJECTS = 8  # In one sentence.
_MAX_PROPERTIES = 5  # Of a blank node that is described where it is mentioned.
_MAX_REWORDED_OBJECTS = 4


class Fact(NamedTuple):
    """A subject, a predicate, and its objects."""

    subject: str
    predicate: str
    objects: tuple[str, ...]
    sentence: str
    triples: tuple[Triple, ...]
    is_fixed: bool = False  # Whether only the exact wording will do.

    @property
    def gist(self) -> Gist:
        return Gist((self.sentence,), tuple(dict.fromkeys((self.subject, *self.objects))))

    @property
    def line(self) -> str:
        return f"{self.subject} | {self.predicate} | {english.join(self.objects)}"


def facts_of(graph: Graph, *, merge_objects: bool = True) -> list[Fact]:
    """Facts that hold each triple once."""
    blanks = _BlankNodes(graph.triples)
    facts = []
    for (subject, predicate), group in itertools.groupby(graph.triples, key=lambda t: (t.subject, t.predicate.name)):
        if subject in blanks.absorbed:
            continue
        name, triples = blanks.name(subject), sorted(group, key=lambda triple: blanks.name(triple.object))
        described = [triple for triple in triples if triple.object in blanks.described]
        for triple in described:
            clause = blanks.clause(name, predicate, triple.object)
            covered = (triple, *blanks.triples_under(triple.object))
            facts.append(Fact(name, predicate, (), _sentence(clause, name), covered, is_fixed=True))
        plain = [triple for triple in triples if triple.object not in blanks.described]
        size = -(-len(plain) // -(-len(plain) // _MAX_OBJECTS)) if plain and merge_objects else 1
        for at in range(0, len(plain), size):
            part = plain[at : at + size]
            objects = tuple(dict.fromkeys(blanks.name(triple.object) for triple in part))
            clause = relations.word_relation(name, predicate, objects, is_partial=len(part) < len(triples))
            covered = (*part, *(under for triple in part for under in blanks.triples_under(triple.object)))
            is_fixed = (
                len(objects) > _MAX_REWORDED_OBJECTS
                or (merge_objects and len(part) < len(triples))
                or name in objects
                or predicate == relations.IS_A
                or objects[0].lower() in ("true", "false")
                or not predicate.isascii()
            )
            facts.append(Fact(name, predicate, objects, _sentence(clause, name), covered, is_fixed))
    return facts


def _sentence(clause: str, subject: str) -> str:
    is_common_noun = re.match(r"[a-z]+(?: |$)", subject)
    return english.sentence(clause, () if is_common_noun else [subject])


def _shown(term: GraphTerm) -> str:
    is_quoted = term.kind == "literal" and (is_prose(term.name) or not term.name)
    return english.printable(f"“{term.name}”" if is_quoted else term.name)


class _BlankNodes:
    """How to speak of nodes that have no name: as a list, as a quantity, by their properties, or by a number."""

    def __init__(self, triples: Sequence[Triple]) -> None:
        self._out, self._in = collections.defaultdict(list), collections.defaultdict(list)
        for triple in triples:
            self._out[triple.subject].append(triple)
            self._in[triple.object].append(triple)
        nameless = sorted(node for node in {*self._out, *self._in} if node.kind == "blank" and not node.name)
        private = [node for node in nameless if len(self._in[node]) == 1]
        self._names: dict[GraphTerm, str] = {}
        self._under: dict[GraphTerm, list[Triple]] = {}
        for node in private:
            self._fold_quantity(node)
        for node in private:
            if self._in[node][0].predicate.id != f"{RDF}rest":
                self._fold_list(node)
        self.absorbed = {triple.subject for under in self._under.values() for triple in under}
        self.described = {
            node
            for node in private
            if node not in self.absorbed
            and len(self._out[node]) <= _MAX_PROPERTIES
            and all(self._is_named(triple.object) for triple in self._out[node])
        }
        for node in self.described:
            self._under[node] = [t for own in self._out[node] for t in (own, *self.triples_under(own.object))]
        self.absorbed |= self.described
        by_noun = collections.defaultdict(list)
        for node in nameless:
            if node not in self.absorbed:
                by_noun[self._noun(node)].append(node)
        for noun, nodes in by_noun.items():
            for number, node in enumerate(nodes, 1):
                self._names[node] = f"the unnamed {noun}" if len(nodes) == 1 else f"unnamed {noun} {number}"

    def name(self, term: GraphTerm) -> str:
        return self._names.get(term) or _shown(term)

    def triples_under(self, term: GraphTerm) -> list[Triple]:
        return self._under.get(term, [])

    def clause(self, subject: str, predicate: str, node: GraphTerm) -> str:
        """As in "the bakery has an oven whose fuel is wood"."""
        properties = {
            words: [self.name(triple.object) for triple in group]
            for words, group in itertools.groupby(self._out[node], key=lambda triple: triple.predicate.name)
        }
        kinds = english.join([english.with_article(kind) for kind in properties.pop(relations.IS_A, [])])
        clauses = english.join([relations.word_property(*pair) for pair in properties.items()])
        if not kinds and relations.is_noun(predicate):
            return english.phrase(subject, "has", english.with_article(predicate.removeprefix("has ")), clauses)
        is_partial = sum(t.predicate.name == predicate for t in self._out[self._in[node][0].subject][:50]) > 1
        thing = english.phrase(kinds or "something", clauses)
        return relations.word_relation(subject, predicate, [thing], is_partial=is_partial)

    def _is_named(self, term: GraphTerm) -> bool:
        return term.kind != "blank" or bool(term.name) or term in self._names

    def _noun(self, node: GraphTerm) -> str:
        kinds = [t.object.name for t in self._out[node] if t.predicate.name == relations.IS_A]
        roles = [t.predicate.name.removeprefix("has ") for t in self._in[node] if relations.is_noun(t.predicate.name)]
        return next(filter(None, kinds + roles), "item")

    def _fold_quantity(self, node: GraphTerm) -> None:
        parts = {re.sub(r"^(has|numeric) | (text|code)$", "", t.predicate.name): t.object for t in self._out[node]}
        if len(self._out[node]) == 2 and set(parts) == {"value", "unit"} and all(t.name for t in parts.values()):
            self._names[node], self._under[node] = f"{_shown(parts['value'])} {_shown(parts['unit'])}", self._out[node]

    def _fold_list(self, head: GraphTerm) -> None:
        items, triples, node = [], [], head
        while node.id != f"{RDF}nil":
            links = {triple.predicate.id: triple.object for triple in self._out[node]}
            is_cell = len(self._out[node]) == 2 and set(links) == {f"{RDF}first", f"{RDF}rest"}
            if not is_cell or node.name or len(self._in[node]) != 1 or not links[f"{RDF}first"].name:
                return
            items.append(_shown(links[f"{RDF}first"]))
            triples += self._out[node]
            node = links[f"{RDF}rest"]
        self._names[head], self._under[head] = english.join(items) + ", in that order" * (len(items) > 1), triples
