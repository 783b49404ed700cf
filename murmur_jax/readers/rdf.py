"""Reads RDF through Oxigraph, which is given no way to fetch anything."""

import collections
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import pyoxigraph as ox

from murmur_jax.data.graph import RDF, Graph, GraphTerm, Triple, TripleLimit
from murmur_jax.errors import ReadError
from murmur_jax.readers import rdf_names

_SYNTAXES = {
    "turtle": ox.RdfFormat.TRIG,  # It takes in Turtle and N-Triples.
    "xml": ox.RdfFormat.RDF_XML,
    "nquads": ox.RdfFormat.N_QUADS,
    "jsonld": ox.RdfFormat.JSON_LD,
}
# Predicates that name their subject, the most trusted first.
_LABELS = (
    "http://www.w3.org/2004/02/skos/core#prefLabel",
    "http://www.w3.org/2000/01/rdf-schema#label",
    *(f"{scheme}://schema.org/name" for scheme in ("https", "http")),
    "http://xmlns.com/foaf/0.1/name",
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
    "urn:key:name",
)
_LINKS = re.compile(
    r"\b(url|(home|web) ?page|page|website|weblog|same as|see also|"
    r"imports|image|depiction|logo|licen[cs]e|source|match)$",
    re.I,
)
_ORDERED_KEYS = ("recipeInstructions", "step", "itemListElement", "track")  # JSON-LD's arrays are otherwise sets.
_SCHEMA_ORG: dict[str, Any] = {
    "@vocab": "https://schema.org/",
    "schema": "https://schema.org/",
    "id": "@id",
    "type": "@type",
}
_SCHEMA_ORG |= {key: {"@container": "@list"} for key in _ORDERED_KEYS}
_REFINEMENTS = 8

Node: TypeAlias = ox.NamedNode | ox.BlankNode | ox.Literal
Edge: TypeAlias = tuple[Node, ox.NamedNode, Node]


def read_rdf(text: str, syntax: str, limit: TripleLimit) -> Graph:
    edges: set[Edge] = set()
    labels: dict[Node, set[Edge]] = collections.defaultdict(set)
    for edge in _parse(text, _SYNTAXES[syntax]):
        is_label = edge[1].value in _LABELS and isinstance(edge[2], ox.Literal) and edge[2].value.strip()
        (labels[edge[0]] if is_label else edges).add(edge)
        limit.check(len(edges))

    # Wikidata labels a property under one IRI, and states facts with another.
    for subject, predicate, claim in [edge for edge in edges if edge[1].value.endswith("ontology#directClaim")]:
        edges.remove((subject, predicate, claim))
        labels[claim] = {(claim, *edge[1:]) for edge in labels.pop(subject, set())}
    labels = {node: candidates for node, candidates in labels.items() if candidates}
    used, names, notes = {node for edge in edges for node in edge}, {}, []
    for node, candidates in labels.items():
        label = min(candidates, key=lambda edge: (_language_rank(edge[2]), _LABELS.index(edge[1].value), str(edge[2])))
        if node in used:
            names[node] = " ".join(label[2].value.split())
        # A name in its language is used up by naming; any other is a fact.
        others = (edge for edge in candidates if edge[2].value != label[2].value)
        edges.update([*others, label])
        labels[node] = {label} if node in used else set()
    edges, translations = _one_language(edges)
    edges -= {edge for naming in labels.values() for edge in naming}
    if translations:
        notes.append(f"left out {translations:,} {'text' if translations == 1 else 'texts'} in other languages")
    if not edges:
        raise ReadError("there are no triples")
    limit.check(len(edges))
    terms = _terms(edges, names)
    predicates = {
        p: GraphTerm(names.get(p) or rdf_names.predicate_name(p.value), p.value) for p in {e[1] for e in edges}
    }
    return Graph(tuple(sorted({Triple(terms[s], predicates[p], terms[o]) for s, p, o in edges})), notes=tuple(notes))


def _parse(text: str, syntax: ox.RdfFormat) -> Iterator[Edge]:
    try:
        if syntax == ox.RdfFormat.JSON_LD:
            text = json.dumps(_with_local_contexts(json.loads(text)))
        # A strict JSON-LD parser drops, without a word, every triple whose IRI holds a space.
        for quad in ox.parse(text, syntax, base_iri="file:///", lenient=syntax == ox.RdfFormat.JSON_LD):
            if isinstance(quad.subject, ox.Triple) or isinstance(quad.object, ox.Triple):
                raise ReadError("it makes statements about triples (RDF-star), which cannot be described")
            yield quad.subject, quad.predicate, quad.object
    except (SyntaxError, json.JSONDecodeError) as error:
        raise ReadError(
            f"it does not parse: {getattr(error, 'msg', '') if syntax != ox.RdfFormat.JSON_LD else error}"
        ) from None
    except RecursionError:
        raise ReadError("it is nested too deeply") from None


def _with_local_contexts(document: Any) -> Any:
    """Gives every key a meaning, since JSON-LD drops those that have none, and spells out schema.org's context."""

    def local(context: Any) -> Any:
        if isinstance(context, str) and not re.match(r"https?://schema\.org(?:/|$)", context):
            raise ReadError(f"its context is at {context}, and nothing is fetched; put the context in the file")
        return _SCHEMA_ORG if isinstance(context, str) else context

    def visit(node: Any) -> Any:
        if not isinstance(node, dict):
            return [visit(item) for item in node] if isinstance(node, list) else node
        return {
            key: [*map(local, value if isinstance(value, list) else [value])] if key == "@context" else visit(value)
            for key, value in node.items()
        }

    tops = visit(document if isinstance(document, list) else [document])
    if not all(isinstance(top, dict) for top in tops):
        raise ReadError("JSON-LD is an object, or a list of objects")
    return [{**top, "@context": [{"@vocab": "urn:key:"}, *top.get("@context", [])]} for top in tops]


def _language_rank(node: Node) -> int:
    language = getattr(node, "language", None)
    return 1 if not language else 0 if language.partition("-")[0] == "en" else 2


def _one_language(edges: set[Edge]) -> tuple[set[Edge], int]:
    """Drops texts in other languages where English, or else one language, says the same property."""
    chosen: dict[tuple[Node, Node], tuple[int, str]] = {}
    for subject, predicate, value in edges:
        if isinstance(value, ox.Literal) and (value.language or predicate.value in _LABELS):
            key = (subject, predicate if predicate.value not in _LABELS else subject)
            choice = _language_rank(value), (value.language or "").partition("-")[0]
            chosen[key] = min(choice, chosen.get(key, choice))

    def is_kept(subject: Node, predicate: ox.NamedNode, value: Node) -> bool:
        if not isinstance(value, ox.Literal) or not value.language:
            return True
        return (
            value.language.partition("-")[0]
            == chosen[subject, predicate if predicate.value not in _LABELS else subject][1]
        )

    kept = {edge for edge in edges if is_kept(*edge)}
    return kept, len(edges) - len(kept)


def _terms(edges: set[Edge], labels: dict[Node, str]) -> dict[Node, GraphTerm]:
    subjects = {subject for subject, _, _ in edges}
    classes = {value for _, predicate, value in edges if predicate.value == f"{RDF}type"}
    links = {
        predicate
        for predicate in {edge[1] for edge in edges}
        if _LINKS.search(rdf_names.predicate_name(predicate.value))
    }
    addresses = {value for _, predicate, value in edges if predicate in links} - subjects
    blank_ids, terms = _blank_ids(edges, labels), dict[Node, GraphTerm]()
    for node in subjects | {value for _, _, value in edges}:
        if isinstance(node, ox.Literal):
            terms[node] = GraphTerm(rdf_names.typed_name(node.value, node.datatype.value), node.value, "literal")
        elif isinstance(node, ox.BlankNode):
            terms[node] = GraphTerm(labels.get(node, ""), blank_ids[node], "blank")
        else:
            is_address = node in addresses and re.match(r"https?://", node.value)
            name = node.value if is_address else rdf_names.entity_name(node.value, is_class=node in classes)
            terms[node] = GraphTerm(
                labels.get(node) or ("an empty list" if node.value == f"{RDF}nil" else name), node.value
            )

    # Two things of one name would read as one thing.
    namesakes = collections.defaultdict(list)
    for node, term in sorted(terms.items(), key=lambda item: item[1]):
        if term.name and term.kind != "literal" and node not in classes:
            namesakes[term.name].append(node)
    for name, nodes in namesakes.items():
        if len(nodes) > 1:
            tags = [rdf_names.local_name(node.value) if isinstance(node, ox.NamedNode) else "" for node in nodes]
            is_told_apart = all(tags) and len(set(tags)) == len(tags)
            for number, (node, tag) in enumerate(zip(nodes, tags, strict=True), 1):
                terms[node] = terms[node]._replace(name=f"{name} ({tag if is_told_apart else number})")
    return terms


def _blank_ids(edges: Iterable[Edge], labels: dict[Node, str]) -> dict[Node, str]:
    """Numbers blank nodes by what surrounds them, since a parser's labels for them are arbitrary."""
    around: dict[Node, list[tuple[str, Node]]] = collections.defaultdict(list)
    for subject, predicate, value in edges:
        for node, way, other in ((subject, ">", value), (value, "<", subject)):
            if isinstance(node, ox.BlankNode):
                around[node].append((way + predicate.value, other))
    colours = {node: labels.get(node, "") for node in around}

    def look(link: tuple[str, Node]) -> tuple[str, str]:
        return link[0], colours[link[1]] if link[1] in colours else str(link[1])

    # A first colour that refinement cannot find: it tells a ring of two from a ring of three.
    for start in around:
        if "\0" not in colours[start]:
            members, waiting = {start}, [start]
            while waiting:
                fresh = {other for _, other in around[waiting.pop()] if other in around} - members
                members |= fresh
                waiting += fresh
            colours |= {node: f"{colours[node]}\0{len(members)}" for node in members}
    for _ in range(_REFINEMENTS):
        seen = {node: repr((colours[node], sorted(map(look, links)))).encode() for node, links in around.items()}
        colours = {node: hashlib.sha256(view).hexdigest() for node, view in seen.items()}

    # Nodes of one colour can stand for each other, as long as each one's neighbours are numbered with it.
    ids: dict[Node, str] = {}
    is_afloat = {node: all(other in around for _, other in links) for node, links in around.items()}
    waiting = sorted(around, key=lambda node: (is_afloat[node], colours[node]), reverse=True)
    while waiting:
        if (node := waiting.pop()) not in ids:
            ids[node] = f"_:b{len(ids) + 1:0{len(str(len(around)))}}"
            waiting += [other for _, other in sorted(around[node], key=look, reverse=True) if other in around]
    return ids
