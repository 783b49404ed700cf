import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import murmur_jax
from murmur_jax import Graph, ReadError, read, read_all

PREFIXES = """@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"""
MILL = [("Weir Mill", "opening year", "1874"), ("Weir Mill", "river", "Lode")]


def names(graph):
    return [tuple(term.name for term in triple) for triple in graph.triples]


def exactly(source, **options):
    return murmur_jax.describe(source, wording="exact", **options)


@pytest.fixture
def turtle(write):
    return lambda text: write(PREFIXES + text, "graph.ttl")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ttl", PREFIXES + ":Weir_Mill :openingYear 1874 ; :river :Lode, :Lode ."),
        ("a.ttl", (PREFIXES + ":Weir_Mill :opening_year 1874 ;\r\n :river :Lode .").encode("utf-16")),
        (
            "a.nt",
            '\ufeff<e:Weir%20Mill> <http://e/x#openingYear> "1874" .\n<e:Weir%20Mill> <e:river> <e:Lode> .',
        ),
        ("a.jsonld", '{"@context": "https://schema.org", "name": "Weir Mill", "openingYear": 1874, "river": "Lode"}'),
        ("a.txt", '```text\nWeir Mill | "opening year" | 1874|\nWeir Mill | river | Lode |\n```'),
        ("a.json", '{"@id": "Weir Mill", "opening year": 1874, "river": {"@id": "Lode"}}'),
        (
            "a.rdf",
            '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://e/">'
            '<r:Description r:about="http://e/Weir_Mill"><openingYear>1874</openingYear><river>Lode</river>'
            "</r:Description></r:RDF>",
        ),
        (
            "a.txt",
            'Weir_Mill | openingYear | 1874\r\n\r\n# a note\r\nWeir Mill|river|"Lode"\r\nWeir Mill | river | Lode',
        ),
        (
            "a.txt",
            "|Subject|Predicate|Object|\n|---|---|---|\n| Weir Mill | opening year | 1874 |\nWeir Mill|river|Lode",
        ),
    ],
)
def test_every_format_gives_the_same_triples(write, name, content):
    assert names(read(write(content, name))) == MILL


def test_triples_from_python():
    assert names(read([("Weir_Mill", "river", "Lode"), ["Weir Mill", "openingYear", 1874]])) == MILL


def test_webnlg_xml_holds_a_graph_for_each_entry(write):
    entry = "<entry><modifiedtripleset><mtriple>{}</mtriple></modifiedtripleset><lex>x</lex></entry>"
    lines = ['Ada | timeInSpace | "52.0"(minutes)', 'Ada | birthDate | "1930-01-20"']
    file = write(f"<benchmark><entries>{''.join(map(entry.format, lines))}</entries></benchmark>", "a.xml")
    assert [names(graph)[0][2] for graph in read_all(file)] == ["52.0 minutes", "20 January 1930"]
    assert len(murmur_jax.describe_many([file], wording="exact")) == 2
    with pytest.raises(ReadError, match="2 graphs"):
        exactly(file)


def test_labels_name_things_in_english_and_the_rest_is_reported(turtle):
    text = """:Q1 rdfs:label "See"@de, "Lake"@en-GB, "Mere"@en-GB ; :P1 :Q2 ; :motto "Tief"@de, "Deep"@en .
        :Q2 rdfs:label "Fluss"@de . :P1 rdfs:label "outflow" ."""
    graph = read(turtle(text))
    assert names(graph) == [("Lake", "label", "Mere"), ("Lake", "motto", "Deep"), ("Lake", "outflow", "Fluss")]
    assert graph.notes == ("left out 2 texts in other languages",)


def test_namesakes_stay_apart(turtle):
    text = ':Q1 rdfs:label "Ann" ; :age 30 . :Q2 rdfs:label "Ann" ; :age 61 .'
    assert names(read(turtle(text))) == [("Ann (Q1)", "age", "30"), ("Ann (Q2)", "age", "61")]


@pytest.mark.parametrize(
    ("literal", "name"),
    [
        ('"1931-03-05Z"^^xsd:date', "5 March 1931"),
        ('"1931-02-30"^^xsd:date', "1931-02-30"),
        ('"2020-05-01T14:30:00Z"^^xsd:dateTime', "1 May 2020 at 14:30 UTC"),
        ('"1987-06"^^xsd:gYearMonth', "June 1987"),
        ('"PT1H30M"^^xsd:duration', "1 hour 30 minutes"),
        ("1.25e+03", "1250"),
        ("1e400", "1e400"),
        ('"00417"', "00417"),
        ('"1"^^xsd:boolean', "true"),
        ('"12"^^:kilometre', "12 kilometre"),
        ("<mailto:ann_b@example.org>", "ann_b@example.org"),
        ("<http://dbpedia.org/resource/AC/DC>", "AC/DC"),
        ("<http://example.org/book/17>", "book 17"),
    ],
)
def test_values(turtle, literal, name):
    assert names(read(turtle(f":a :b {literal} ."))) == [("a", "b", name)]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (':Inn :address [ :town "Ely" ] .', "Inn has an address whose town is Ely."),
        (":Inn :ownedBy [ a :Trust ; :locatedIn :Ely ] .", "Inn is owned by a Trust that is located in Ely."),
        (':Inn :area [ :value 40 ; :unit "m2" ] .', "The area of Inn is 40 m2."),
        (":Tour :stages (:Ely :Bath :Ely) .", "The stages of Tour include Ely, Bath and Ely, in that order."),
        ("[] a :Ship ; :length 30 .", "The unnamed Ship is a Ship. The length of the unnamed Ship is 30."),
    ],
)
def test_blank_nodes(turtle, text, wanted):
    assert exactly(turtle(text)).text == wanted


@pytest.mark.parametrize("seed", range(40))
def test_each_triple_is_said_once_whatever_the_order_and_the_blank_labels(write, seed):
    rng = random.Random(seed)
    nodes = [f"<e:Node{i}>" for i in range(rng.randint(1, 12))] + [f"_:{{{i}}}" for i in range(rng.randint(0, 5))]
    lines = {
        f"{rng.choice(nodes)} <e:{rng.choice(['knows', 'owner', 'partOf', 'size'])}> {rng.choice([*nodes, '5', '7'])} ."
        for _ in range(rng.randint(1, 40))
    }
    reports = []
    for _ in range(2):
        text = "\n".join(rng.sample(sorted(lines), len(lines))).format(*rng.sample("abcde", 5))
        reports.append(exactly(write(text, "graph.ttl")))
    assert reports[0].to_json() == reports[1].to_json()
    said = [triple for statement in reports[0].statements for triple in statement.triples]
    assert len(said) == len(set(said)) == len(lines)
    assert "_:" not in reports[0].text


def test_about_keeps_a_neighbourhood(turtle):
    file = turtle(':Old_Inn :address [ :town "Ely" ] . :Ann :owns :Old_Inn ; :age 30 .')
    assert exactly(file, about="old inn").text == exactly(file, about="http://example.org/Old_Inn").text
    assert "Ely" in exactly(file, about="Old_Inn").text and "30" not in exactly(file, about="Old_Inn").text
    with pytest.raises(ReadError, match="did you mean 'Old Inn'"):
        read(file, about="Old Ink")


def test_a_large_graph_is_refused_before_its_end_is_read(turtle):
    lines = "".join(f":n{i} :next :n{i + 1} .\n" for i in range(2500))
    with pytest.raises(ReadError, match=r"2,000 triples.*--about"):
        murmur_jax.describe(turtle(lines + "not Turtle"))
    assert len(exactly(turtle(lines)).statements) == 2500
    assert len(read(turtle(lines), about="n7").triples) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ttl", ":a :b :c .", "line 1"),
        ("a.ttl", "# nothing", "no triples"),
        ("a.ttl", PREFIXES + "<< :a :b :c >> :d 1 .", "RDF-star"),
        ("a.jsonld", json.dumps({"a": {"@context": "http://127.0.0.1:9/c", "b": 1}}), "nothing is fetched"),
        ("a.jsonld", json.dumps({"@context": {"@import": "http://127.0.0.1:9/c"}, "b": 1}), "does not parse"),
        ("a.jsonld", "[" * 100_000, "too deeply"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><entry>&e;</entry>', "entity"),
        ("a.xml", "<html/>", "neither RDF nor WebNLG"),
        ("a.txt", "a | b | c\na | b", "line 2"),
        ("a.txt", "Name | Age | Town\nAnn | 30 | Ely", "--delimiter"),
        ("a.txt", "Name | Team | Town\nAnn | Reds | Ely", "--delimiter"),
    ],
)
def test_bad_graphs_name_the_cause(write, name, content, cause):
    with pytest.raises(ReadError, match=cause):
        read(write(content, name))


def test_a_delimiter_makes_three_columns_a_table(write):
    assert len(read(write("Name | Age | Town\nAnn | 30 | Ely", "a.txt"), delimiter="|")) == 1


@given(st.lists(st.tuples(*[st.text(max_size=12)] * 3), max_size=4))
def test_any_triples_are_refused_or_said_printably(triples):
    try:
        graph = Graph.from_triples(triples)
    except ReadError:
        return
    description = exactly(graph)
    assert sum(len(statement.triples) for statement in description.statements) == len(graph.triples)
    assert not any(ord(letter) < 32 for statement in description.statements for letter in statement.text)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (':Ann :knows :p1, :p2 . :p1 rdfs:label "Bo" . :p2 rdfs:label "Bo" .', "Ann knows Bo (p1) and Bo (p2)."),
        (":Inn :website <http://example.org/red_inn> .", "The website of Inn is http://example.org/red_inn."),
        (':Inn :motto "Rest"@en-GB, "Go"@en .', "The mottos of Inn are Go and Rest."),
        (':Inn :opened "2020"^^:Date .', "Inn was opened in 2020."),
        (":Inn :hasBeenSold false .", "Inn has not been sold."),
        (
            ':Inn :d1 :Ely . :P1 rdfs:label "town" ; <http://wikiba.se/ontology#directClaim> :d1 .',
            "The town of Inn is Ely.",
        ),
    ],
)
def test_nothing_is_merged_mangled_or_lost(turtle, text, wanted):
    assert exactly(turtle(text)).text == wanted
