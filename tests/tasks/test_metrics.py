import json

import numpy as np
import pytest
import sacrebleu
from conftest import FIXTURES

from tasks.datasets.definitions import Task
from tasks.datasets.examples import Example
from tasks.datasets.outputs import Output
from tasks.metrics import overlap, scoring
from tasks.metrics.bertscore import bertscore
from tasks.metrics.faithfulness import faithfulness
from tasks.metrics.meteor import meteor


def total(metric, texts, references, **fields):
    examples = [Example("", tuple(each), **fields) for each in references]
    measure = metric(examples, [text if isinstance(text, Output) else Output.of_line(text) for text in texts])
    return measure.total(measure.counts.sum(axis=0))


def test_challenge_bleu_ignores_case_and_accents_and_counts_a_missing_reference_as_empty():
    def bleu(text, *references):
        return total(overlap.challenge_bleu, [text], [references])["bleu"]

    assert bleu("KÖLN is on the Rhine.", "Koln is on the Rhine .") == pytest.approx(100)
    assert bleu("a b c d", "a b c d e f g h i j") == pytest.approx(100)
    assert bleu("a b c d", *["a b c d e f g h"] * 3) == pytest.approx(100 / np.e)


def test_counts_add_up_to_sacrebleus_corpus_score():
    texts, references = (
        ["The lake is very deep here.", "It rained.", ""],
        ["the lake is deep here.", "It rained all day.", "No."],
    )
    wanted = sacrebleu.corpus_bleu(texts, [references], lowercase=True).score
    assert total(overlap.bleu, texts, zip(references, strict=True))["bleu"] == pytest.approx(wanted)


def test_logicnlg_bleu_is_a_mean_over_five_sentences_or_over_a_published_files_own():
    references = [["Kenya 's total was 1400 , in all", "Fiji won 2 Medal"]]
    assert total(overlap.logicnlg_bleu, ["Kenya's total was 1,400, in all."], references)["bleu_3"] == pytest.approx(20)
    published = Output(("fiji won 2 medal", "fiji won 9 medal"), is_published=True)
    scores = total(overlap.logicnlg_bleu, [published], references)
    assert [*scores.values()] == pytest.approx([(100 + 75) / 2, (100 + 100 * (3 / 4 * 1 / 3) ** 0.5) / 2, 50])


def test_rouge_l_stems_and_takes_the_best_reference():
    assert total(overlap.rouge_l, ["models win"], [["it rained", "the model wins"]])["rouge_l"] == pytest.approx(80)


def test_bertscore_equals_the_packages():
    recorded = json.loads((FIXTURES / "bertscore.json").read_text())
    examples = [Example("", tuple(each)) for each in recorded["references"]]
    outputs = [*map(Output.of_line, recorded["texts"]), Output(())]
    measure = bertscore([*examples, examples[0]], outputs, str(FIXTURES / "tiny_roberta"), 2)
    assert measure.counts[:, 1] / 100 == pytest.approx([*recorded["f1"], 0], abs=1e-5)


def test_meteor_is_javas_and_takes_any_text_as_text():
    scores = total(meteor, ["the lake ||| is deep", "", "it rained"], [["the lake is deep"], ["so"], ["it rained"]])
    if not scores:
        pytest.skip("it needs Java and the meteor extra")
    assert 30 < scores["meteor"] < 100 == pytest.approx(total(meteor, ["it rained"], [["it rained"]])["meteor"])


def test_faithfulness_counts_omissions_inventions_and_true_paths():
    triples = (("Ferry_Inn", "opened", "1891-06-14"), ("Ferry_Inn", "town", "Ely"))
    said = ["Ferry Inn opened in Ely on June 14th, 1891.", "Ferry Inn opened on 14 June 1891 in Rye, with 12 rooms."]
    assert [total(faithfulness, [text], [[""]], triples=triples) for text in said] == [
        {"inventions": 0, "omissions": 0},
        {"inventions": 2, "omissions": 1},
    ]
    paths = ("eq { sum { all_rows ; n } ; 7 }", "eq { avg { all_rows ; n } ; 9 }", "not { a path")
    table = {"header": ("inn", "n"), "rows": (("Elm", "3"), ("Oak", "4"))}
    scores = total(faithfulness, [Output(("In all 7.", "On average 9."), paths)], [[""]], **table)
    assert scores == pytest.approx({"inventions": 1, "statements": 2, "percent_paths_true": 100 / 3})


def test_the_paired_bootstrap_tells_a_steady_lead_from_luck():
    examples = [Example(str(at), ("yes",), group="ab"[at % 2]) for at in range(60)]

    def right(wanted):
        return [Output(("yes" if wanted(at) else "no",)) for at in range(60)]

    task, ours = Task("t", ("accuracy",)), right(lambda at: at % 2 == 0)
    luck = scoring.score(task, examples, ours, right(lambda at: at % 2 and at > 5))
    lead = scoring.score(task, examples, ours, right(lambda at: at % 2 == 0 and at > 20))
    assert (lead["accuracy"], lead["accuracy_a"], lead["accuracy_b"]) == (50, 100, 0)
    assert luck["difference"]["accuracy"]["p"] > 0.5 and luck["difference"]["accuracy"]["low"] < 0
    assert lead["difference"]["accuracy"]["p"] < 0.01 and lead["difference"]["accuracy"]["low"] > 0
