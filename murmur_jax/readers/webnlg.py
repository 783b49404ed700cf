"""Reads the XML of the WebNLG corpus, in which each entry is a graph."""

from typing import NamedTuple
from xml.etree import ElementTree

from murmur_jax.data.graph import Graph
from murmur_jax.errors import ReadError


class WebnlgEntry(NamedTuple):
    graph: Graph
    category: str
    references: tuple[str, ...]


def parse_xml(data: bytes | str) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(data)  # It resolves no external entity, and Expat bounds internal ones.
    except (ElementTree.ParseError, ValueError) as error:
        raise ReadError(f"the XML is malformed: {error}") from None


def read_entries(root: ElementTree.Element) -> list[WebnlgEntry]:
    entries = []
    for number, entry in enumerate(root.iter("entry"), 1):
        lines = entry.findall("modifiedtripleset/mtriple") or entry.findall("originaltripleset[1]/otriple")
        try:
            graph = Graph.from_triples((line.text or "").split(" | ", 2) for line in lines)
        except ReadError as error:
            raise ReadError(f"entry {number}: {error}") from None
        references = tuple((lex.findtext("text") or lex.text or "").strip() for lex in entry.iter("lex"))
        entries.append(WebnlgEntry(graph, entry.get("category", ""), references))
    if not entries:
        raise ReadError("the XML is neither RDF nor WebNLG entries")
    return entries
