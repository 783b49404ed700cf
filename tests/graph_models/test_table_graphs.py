"""Tables as graphs, and the pipeline's paragraph."""

import random

import pytest
from conftest import random_rows, table_of

from graph_models import arrays
from graph_models.extended import reason
from graph_models.graphs import EdgeKind, NodeRole, to_graph
from graph_models.vocabulary import Vocabulary
from murmur_jax import Graph, ReadError, Table, describe, engines
from murmur_jax.logic.executor import execute
from murmur_jax.meaning.results import clean, clean_table, plain_profile, subject_columns
from murmur_jax.tables.results.paragraph import paragraph
from tasks.metrics.faithfulness import _figures

RESULTS = "Model,F1,WER\nBaseline,70.10,12.5\nTagger,72.4,9.0\nOurs,75.0,9.7"


def facts(graph):
    return {
        (graph.nodes[e.sender].text, EdgeKind(e.relation).name, e.label, graph.nodes[e.receiver].text)
        for e in graph.edges
    }


def text_of(rows, title=None):
    return " ".join(sentence.text for sentence in paragraph(plain_profile(table_of(rows, title))))


def test_cleaning_drops_markup_symbols_and_accents_but_not_content():
    assert clean("<b>Schütze&nbsp;&amp; Co</b>† [BOLD] p < 5 <unk>*") == "Schutze & Co p < 5 <unk>"
    assert clean_table(table_of("Model,F1\nA,[BOLD] 7.5\nB,3")).column("F1").numbers.tolist() == [3, 7.5]


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        (RESULTS, ["Model"]),
        ("Corpus,Topic,F1\nWiki,Law,1\nWiki,Art,2\nNews,Law,4", ["Corpus", "Topic"]),
        ("Task,Model,F1\nNER,A,1\nNER,B,2", ["Model"]),
        ("Year,Sales\n2020,5\n2021,8", ["Year"]),
    ],
)
def test_subjects_are_single_or_composed(rows, names):
    assert [column.name for column in subject_columns(plain_profile(table_of(rows)))] == names


def test_the_extended_table_shares_ranks_and_skips_gaps():
    table = table_of("Model,F1\nA,5\nB,9\nC,\nD,9\nE,1")
    is_min, is_max, ordinal = (array.tolist() for array in reason(table, table.column("F1")))
    assert (is_min, is_max, ordinal) == ([0, 0, 0, 0, 1], [0, 1, 0, 1, 0], [3, 1, 0, 1, 4])


def test_the_papers_graph_has_headers_on_its_edges_only_true_flags_and_the_caption_as_a_chain():
    graph = to_graph(table_of("Data,Model,Dev\nWiki,Old,1.5\nNews,New,2", "Table 1: Scores"), copy=False)
    assert facts(graph) == {
        *(("Table", "NEXT", "", "1"), ("1", "NEXT", "", "Scores")),
        *(("Wiki Old", "HAS", "Dev", "1.5"), ("Wiki Old", "ORDINAL", "Dev", "2"), ("Wiki Old", "MIN", "Dev", "true")),
        *(("News New", "HAS", "Dev", "2"), ("News New", "ORDINAL", "Dev", "1"), ("News New", "MAX", "Dev", "true")),
    }


@pytest.mark.parametrize("seed", range(40))
def test_any_table_fits_whatever_its_order_and_its_paragraph_is_proved(seed):
    header, rows = random_rows(seed)
    table, shuffled = (Table.from_rows(header, each) for each in (rows, random.Random(0).sample(rows, len(rows))))
    graph = to_graph(table, copy=True)
    assert (
        arrays.node_bucket(graph)
        and (graph.nodes, graph.edges) == tuple(vars(to_graph(shuffled, copy=True)).values())[:2]
    )
    assert paragraph(plain_profile(table)) == paragraph(plain_profile(shuffled))
    for text, path in paragraph(plain_profile(table)):
        assert execute(path, table) is True and _figures(text) <= _figures(f"{path} {header}")


def test_a_large_table_keeps_its_extremes_and_a_large_graph_is_refused():
    rows = [[f"Run {at}", *(str((at * 37 + step) % 1009) for step in range(30))] for at in range(1000)]
    table = Table.from_rows(["Run", *(f"Score {chr(65 + at)}x" for at in range(30))], rows, title="word " * 200)
    graph = to_graph(table, copy=True)
    assert arrays.node_bucket(graph) and {fact[3] for fact in facts(graph)} >= {"1008", "true"}
    with pytest.raises(ReadError, match="too large"):
        arrays.node_bucket(to_graph(Graph.from_triples((f"A{at}", "next", f"B{at}") for at in range(60)), copy=True))


def test_names_are_copied_whole_and_come_back_as_they_went_in():
    graph = to_graph(
        Graph.from_triples([("Szőke_(film)", "released", "1891-06-14"), ("Szőke_(film)", "set", "東京")]), copy=True
    )
    tokens = arrays.tokenise("Szoke, set in 東京, came out on June 14th, 1891.", graph, copy=True)
    assert [token.text for token in tokens if token.is_name] == ["Szőke", "東京", "14 June 1891"]
    words = Vocabulary.count([token.text for token in tokens if not token.is_name], [], least=1, most=99)
    choices = arrays.encode_text(tokens, graph, words, copy=True)
    assert arrays.decode_text(choices, graph, words) == "Szőke, set in 東京, came out on 14 June 1891."
    assert graph.nodes[choices[0] - words.outputs].role == NodeRole.SHORT_NAME


def test_the_paragraph_names_the_best_the_margin_and_knows_where_lower_is_better():
    assert text_of(RESULTS, "Table 2: Results on the test set. Bold is best.") == (
        "Table 2 shows the results on the test set. The comparison includes Baseline, Ours and Tagger. "
        "In terms of F1, Ours achieves the best score of 75.0, and outperforms Tagger by 2.6 points. "
        "Tagger in turn performs better than Baseline. "
        "Compared to the baseline, Ours improves F1 from 70.10 to 75.0. "
        "On WER, Tagger has the lowest score of 9.0, compared to 9.7 for Ours."
    )


@pytest.mark.parametrize(
    ("rows", "said", "unsaid"),
    [
        ("Model,F1\nA1,5\nB1,5\nC1,2", "share the best score of 5", "outperforms"),
        ("Model,Drift\nAda,5\nBob,3", "the highest score of 5", "best"),
        ("Language,F1\nThai,5\nUrdu,3", "Thai achieves the highest", "outperforms"),
        (
            "Metric,Baseline,Ours\nBLEU,20,22\nPerplexity,9,7",
            "On Perplexity, Ours has the lowest score of 7",
            "BLEU has",
        ),
        (
            "Data,Model,F1\nWiki,Old,1\nWiki,New,2\nNews,Old,9\nNews,New,8",
            "On Wiki F1, New has the best score of 2",
            "Wiki New",
        ),
        ("Model,F1,BLEU\nAda,5,1\nBob,3,2\nCy,9 (2),0", "BLEU, Bob achieves", "F1"),
        ("Model,F1,BLEU,P\nAda,5,4,1\nBob,3,2,9 (2)", "Ada outperforms all other models on F1 and BLEU.", " P"),
        ("Model,F1\nBERT,70\nBERT†,92\nLSTM,80", "BERT† achieves", "BERT achieves"),
        ("Model,WER\nBaseline,20.1\nOurs,17.2\nImprovement,2.9", "Ours achieves the lowest", "Improvement"),
        ("Model,F1,BLEU\nFull,80,9\nNo copy,-1,7\nNo gate,-3,6", "BLEU, Full", "F1"),
        ("Model,MAP,MAP SD\nAda,5,1\nBob,3,2", "MAP, Ada", "SD"),
        ("Name,Accuracy\nSST,90\nCR,80", "SST achieves the highest", "outperforms"),
    ],
)
def test_the_paragraph_claims_no_more_than_the_table_shows(rows, said, unsaid):
    assert said in text_of(rows) and unsaid not in text_of(rows)


@pytest.mark.parametrize(
    ("title", "said"),
    [
        ("Grammatical error correction", "Bob achieves the highest"),
        ("Word error rate on two sets", "Ada achieves the lowest"),
        ("Results, in error percentages", "Ada achieves the lowest"),
        ("Accuracy on two sets", "Bob achieves the best"),
        ("BLEU degradation (lower is better)", "Ada achieves the lowest"),
    ],
)
def test_a_caption_tells_which_end_is_better_only_when_it_names_the_metric(title, said):
    assert said in text_of("Model,WSJ\nAda,60\nBob,80", title)


def test_the_columns_of_a_single_row_are_no_contest_unless_they_are_systems():
    assert not text_of("Sample,Good 1+,Good 2+\nCaptions,96.9,90.3")
    assert "Ours achieves the best" in text_of("Metric,Baseline,Ours\nBLEU,20.5,22")


@pytest.mark.parametrize(
    ("header", "options", "leader", "said"),
    [
        ("Perplexity", {}, "Ada", "the lowest"),
        ("word_error_rate", {}, "Ada", "the lowest"),
        ("BLEU", {}, "Cy", "the best"),
        ("Perplexity", {"better": {"Perplexity": "high"}}, "Cy", "the best"),
        ("Size", {"better": {"Size": "low"}, "labels": {"Size": "memory use"}}, "Ada", "In terms of memory use"),
    ],
)
def test_the_findings_and_the_paragraph_agree_on_the_better_end(header, options, leader, said):
    rows = [["Ada", "21.5"], ["Bob", "34.2"], ["Eve", "40.9"], ["Cy", "58.1"]]
    table = Table.from_rows(["Model", header], rows, roles={header: "measure"}, **options)
    assert str(describe(table, 1)).startswith(f"{leader} had the")
    for profile in (*engines.profiles([table]), plain_profile(table)):
        text = " ".join(sentence.text for sentence in paragraph(profile))
        assert f"{leader} achieves" in text and said in text


def test_a_figure_keeps_the_unit_of_its_cells():
    assert "lowest score of 4 h" in text_of("Model,Time\nAda,4h\nBob,8h")
