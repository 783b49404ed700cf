"""The systems, and the evaluation that runs them."""

import json

import pytest
from conftest import ROOT, TINY_DEBERTA, TINY_LLAMA, TINY_T5, run_python

from murmur_jax import ConfigError, ReadError
from murmur_jax.rewording.requests import Proposal
from tasks import systems
from tasks.datasets import catalogue
from tasks.evaluation import running
from tasks.evaluation.running import evaluate
from tasks.jobs.running import run_training
from tasks.systems import prompting
from tasks.systems.base import Batched, Brief, Input

pytestmark = pytest.mark.usefixtures("data_dir", "quick_compiles")
EXACT, QUICK = ["modules.wording=exact"], {"metrics": ["challenge_bleu", "faithfulness"]}


def records(file):
    return [*map(json.loads, file.read_text().splitlines())]


def test_the_command_prints_the_scores_and_their_protocols_last(tmp_path):
    options = ["--set", *EXACT, "--out", tmp_path / "texts.jsonl", "--split", "test", "--metrics", "challenge_bleu"]
    scores = json.loads(run_python("scripts/evaluate.py", "webnlg", *options).stdout.splitlines()[-1])
    assert (scores["graphs"], scores["percent_with_fallback"]) == (12, 100)
    assert scores["bleu"] == scores["bleu_seen"] > 20 and "WebNLG 2017" in scores["protocols"]["challenge_bleu"]
    assert records(tmp_path / "texts.jsonl")[0]["text"] == "The town of Elm is Ely."


def test_a_run_resumes_from_its_own_outputs_and_never_from_anothers(tmp_path):
    out = tmp_path / "texts.jsonl"
    whole = evaluate("webnlg", overrides=EXACT, out=out, **QUICK)
    lines = out.read_text().splitlines(keepends=True)
    out.write_text("".join(lines[:5]).replace("The town", "A town") + lines[5][:30])
    assert evaluate("webnlg", overrides=EXACT, out=out, **QUICK)["bleu"] < whole["bleu"]
    assert [record["index"] for record in records(out)] == list(range(12))
    assert evaluate("webnlg", overrides=[*EXACT, "seed=1"], out=out, **QUICK)["bleu"] == whole["bleu"]
    assert "A town" in (tmp_path / "texts.jsonl.1").read_text()


def test_predictions_made_elsewhere_score_the_same_in_each_form(tmp_path, write):
    ours = evaluate("webnlg", overrides=EXACT, out=tmp_path / "ours.jsonl", **QUICK)["bleu"]
    texts = [record["text"] for record in records(tmp_path / "ours.jsonl")]
    by_id = [json.dumps({"id": at, "text": text}) for at, text in enumerate(texts)]
    forms = {
        "a.txt": "\ufeff" + "\r\n".join([*texts, "", ""]),
        "b.json": json.dumps(texts),
        "c.jsonl": "\n".join(by_id[::-1]),
    }
    for file in (tmp_path / "ours.jsonl", *(write(text, name) for name, text in forms.items())):
        assert evaluate("webnlg", made_elsewhere=file, **QUICK)["bleu"] == ours
    assert evaluate("webnlg", made_elsewhere=file, shuffles_inputs=True, **QUICK)["bleu"] < ours
    assert evaluate("webnlg", made_elsewhere=file, against=tmp_path / "a.txt", **QUICK)["difference"]["bleu"]["by"] == 0
    for name, text, cause in (
        ("d.txt", "one\ntwo", "holds 2 predictions"),
        ("e.jsonl", by_id[0], "lacks 11"),
        ("f.json", "[", "not a file"),
    ):
        with pytest.raises(ReadError, match=cause):
            evaluate("webnlg", made_elsewhere=write(text, name), **QUICK)


def test_murmur_writes_true_paths_for_each_kind_of_table_task(tiny_adapter):
    for task, system in (("logicnlg", str(tiny_adapter)), ("logicnlg", "no_saliency"), ("numericnlg", "murmur")):
        scores = evaluate(task, system, metrics=["faithfulness"])
        assert scores["statements"] > 1 and (scores["percent_paths_true"], scores["inventions"]) == (100, 0)
    assert evaluate("logic2text")["percent_paths_true"] == 0  # No club is called "someone".
    scores = evaluate("numericnlg", metrics=["bleu", "floors", "whole_description"])
    assert {"bleu_single", "bleu_composed", "whole_rouge_l", "constant_floor_bleu", "caption_floor_bleu"} < set(scores)


def test_the_papers_method_has_no_gate(tmp_path, tiny_adapter):
    tiny = [
        f"modules.model={TINY_LLAMA}",
        f"modules.gate_model={TINY_DEBERTA}",
        "modules.shots=1",
        f"adapter={tiny_adapter}",
    ]
    file = ROOT / "configs" / "systems" / "murmur_paper.toml"
    assert systems.load_system(str(file)) == systems.load_system("murmur_paper")
    evaluate("webnlg", str(file), limit=1, overrides=tiny, out=tmp_path / "graphs.jsonl", **QUICK)
    steps = [step for each in records(tmp_path / "graphs.jsonl")[0]["statements"] for step in each["steps"]]
    assert {step.get("rejected") for step in steps} <= {None, "is empty"} and steps[0][
        "module"
    ] == "surface_realization"
    evaluate("logicnlg", "murmur_paper", overrides=tiny, out=tmp_path / "tables.jsonl")
    assert len(records(tmp_path / "tables.jsonl")[0]["paths"]) == 5


class Echo:
    """Stands in for a language model: it answers as its first demonstration does."""

    def __init__(self, modules, prompts, limits):
        self.prompts = prompts

    def submit(self, requests):
        return lambda: [Proposal(self.prompts.shown(request.task)[0].text, None) for request in requests]


def test_prompting_shows_k_demonstrations_and_reads_the_answer_out_of_a_chain(monkeypatch):
    monkeypatch.setattr(prompting.engines, "writer", Echo)

    def written(system, task):
        system = systems.load_system(system)
        return next(system.write([Input.of(catalogue.load(task, "validation")[0])], Brief(), system.services()))

    assert written("direct", "webnlg") == written("chain_of_thought", "webnlg")
    direct, chain = written("direct", "logicnlg"), written("chain_of_thought", "logicnlg")
    assert direct.statements == chain.statements and len(chain.paths) == len(chain.statements) > 1 and not direct.paths
    monkeypatch.setattr(prompting, "Batched", lambda writer, _: writer.prompts)
    prompts = systems.load_system("chain_of_thought", ["modules.shots=3"]).load("graph")
    assert prompts.prefix("graph").count("Steps: The town of") == 3
    assert (
        Batched(Echo(None, prompts, None), 1).submit([[prompts.demonstrations[0].request]])()[0][0].text.count("##")
        == 3
    )


def test_a_fine_tuned_t5_is_a_system_by_its_folder(tmp_path):
    tiny = [f"base={TINY_T5}", "shortlist=60", "steps=2", "lora_rank=0", "source_length=32", "target_length=96"]
    run_training(ROOT / "configs" / "t5_paths.toml", tmp_path, tiny)
    out, folder = tmp_path / "texts.jsonl", str(tmp_path / "best")
    scores = evaluate("logicnlg", folder, overrides=[f"modules.model={TINY_LLAMA}", "modules.shots=0"], out=out)
    assert len(records(out)[0]["paths"]) == 5 and scores["percent_paths_true"] == 0
    assert evaluate("logicnlg", "one_pass", overrides=[f"adapter={folder}"])["statements"] == 5


def test_a_sweep_runs_each_value_and_sums_up(write, tmp_path):
    config = write('task = "logicnlg"\nsystems = ["no_saliency"]\nvary = "beam_size"\nvalues = [1, 20]', "sweep.toml")
    *results, summary = running.run_sweep(running.read_sweep(str(config)), [], tmp_path / "out")
    assert [result["setting"] for result in results] == ["beam_size=1", "beam_size=20"]
    assert summary["systems"]["no_saliency"]["bleu_1"]["each"] == [result["bleu_1"] for result in results]
    for file in (ROOT / "configs" / "sweeps").glob("*.toml"):
        sweep = running.read_sweep(str(file))
        assert all(systems.load_system(name, [f"{sweep.vary}={sweep.values[0]}"]) for name in sweep.systems)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "webnlp"}, "did you mean 'webnlg'"),
        ({"system": "gnc"}, "did you mean 'gcn'"),
        ({"overrides": ["beam=3"]}, "did you mean 'beam_size'"),
        ({"metrics": ["blue"]}, "did you mean 'bleu'"),
        ({"split": "testing"}, "it has train, validation, test"),
        ({"task": "gate", "system": "gcn"}, "a part of MURMUR"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(ConfigError, match=cause):
        evaluate(**{"task": "webnlg", **options})
