"""Training and running the neural modules: tiny random models for the machinery, the shipped ones end to end."""

import json
import random

import jax
import numpy as np
import pytest
from conftest import EXAMPLES, ROOT, TINY_DEBERTA, TINY_LLAMA, TINY_T5

import murmur_jax
from murmur_jax import ModelError, engines, scoring
from murmur_jax.cli import main
from murmur_jax.graphs.facts import facts_of
from murmur_jax.rewording import gate
from murmur_jax.rewording.gist import Gist
from murmur_jax.rewording.prompts import Prompts, read_demonstrations
from murmur_jax.rewording.requests import Write
from murmur_jax.rewording.writers import load_prompted
from tasks.jobs.running import run_training

INN = [("Ferry Inn", "owner", "Ann Holt"), ("Ferry Inn", "location", "Ely"), ("Ely", "river", "Ouse")]


def train(config, workdir, *settings):
    run_training(ROOT / "configs" / f"{config}.toml", workdir, ["lora_rank=2", "checkpoint_every=100", *settings])
    return [json.loads(line)["loss"] for line in (workdir / "metrics.jsonl").read_text().splitlines()]


def test_adapters_train_load_and_never_let_nonsense_through(data_dir, tmp_path):
    tiny = [f"base={TINY_T5}", "max_entries=8", "shortlist=40", "learning_rate=0.02"]
    losses = train("wording_first", tmp_path / "first", *tiny, "steps=20")
    assert losses[-1] < losses[0]
    again = train("wording", tmp_path / "second", *tiny, "steps=2", f"start_from={tmp_path / 'first' / 'adapter'}")
    assert again[0] < losses[0]
    assert np.isfinite(
        train("gate", tmp_path / "gate", f"base={TINY_DEBERTA}", "table_share=0", "steps=1", "batch_size=2")
    ).all()

    folders = {"wording_adapter": tmp_path / "second" / "adapter", "gate_adapter": tmp_path / "gate" / "adapter"}
    assert murmur_jax.describe(INN, **folders).text == murmur_jax.describe(INN, wording="exact").text
    with pytest.raises(ModelError, match="for gate, not for wording"):
        murmur_jax.describe(INN, wording_adapter=folders["gate_adapter"])


@pytest.mark.parametrize("model", [TINY_LLAMA, TINY_T5])
def test_a_prompted_model_answers_each_request_as_it_would_alone(model):
    writer = load_prompted(str(model), Prompts(read_demonstrations(), shots=1))
    requests = [Write("triple", (f"Inn | town | {town}",)) for town in ("Ely", "Rye")] + [
        Write("triple", ("x" * 2000,))
    ]
    together = writer.submit(requests)()
    assert together == [writer.submit([request])()[0] for request in requests]
    assert together[2].text == ""


def test_entailment_is_pure_and_reads_the_models_own_labels():
    model = scoring.load_entailment()
    batch = model.batch([("Kenya won 14 medals.", "Kenya won medals."), ("The lake is deep.", "The lake is shallow.")])
    scores = jax.jit(scoring.entailment)(model.params, batch)
    assert scores[0] > 0.9 and scores[1] < 0.1
    tiny = scoring.load_entailment(TINY_DEBERTA)
    batch = tiny.batch([("a b", "c"), ("d", "e f")])
    wanted = jax.nn.softmax(jax.jit(lambda params: params(*batch))(tiny.params))[:, 0]
    np.testing.assert_allclose(jax.jit(jax.vmap(scoring.entailment, (None, 0)))(tiny.params, batch), wanted, atol=1e-5)
    gradient = jax.jit(jax.grad(lambda params: scoring.entailment(params, batch).sum()))(tiny.params)
    assert np.abs(gradient.classifier.kernel.get_value()).sum() > 0


def test_the_shipped_modules_fuse_a_graph_whatever_its_order_and_company():
    inn = [*INN[:2], ("Ely", "country", "England")]
    alone = murmur_jax.describe(inn)
    assert [(each.wording, len(each.triples)) for each in alone.statements] == [("tuned", 3)]
    assert len(alone.text) < len(murmur_jax.describe(inn, wording="exact").text)
    graphs = [random.Random(seed).sample(inn, 3) for seed in range(3)] + [[("東京タワー", "architect", "Naitō Tachū")]]
    *shuffled, foreign = murmur_jax.describe_many(graphs)
    assert all(each.to_json() == alone.to_json() for each in shuffled)
    assert foreign.statements[0].wording == "tuned" and "東京タワー" in foreign.text and "Naitō Tachū" in foreign.text


@pytest.mark.parametrize(
    ("text", "is_admitted"),
    [
        ("Ann Holt owns Ferry Inn, which is located in Ely, where the river is Ouse.", True),
        ("Ferry Inn owns Ann Holt and is located in Ely, where the river is Ouse.", False),
        ("Ferry Inn is located in Ely, which is owned by Ann Holt. The river of Ely is Ouse.", False),
        ("Ann Holt owns Ferry Inn, which is located in Ely, where the river is Ouse. Ferry Inn burned down.", False),
    ],
)
def test_the_shipped_gate_sees_what_the_rules_cannot(text, is_admitted):
    gist = Gist.of_all(fact.gist for fact in facts_of(murmur_jax.read(INN)))
    assert gate.rule_fault(text, gist) is None
    (answers,) = engines.wording_service(engines.Modules()).submit([gate.questions(text, gist)])()
    assert (gate.verdict(answers, gist).fault is None) == is_admitted


def test_the_command_describes_the_example_graph_as_the_readme_shows(capsys):
    assert main(["describe", str(EXAMPLES / "lighthouse.ttl")]) == 0
    assert capsys.readouterr().out in (ROOT / "README.md").read_text(encoding="utf-8")


def test_tuned_wording_of_a_table_keeps_its_paths_and_figures():
    exact, tuned = (murmur_jax.describe(EXAMPLES / "season.csv", wording=wording) for wording in ("exact", "tuned"))
    assert [each.path for each in tuned.statements] == [each.path for each in exact.statements]
    assert "18,455" in tuned.text and "Quayside Park" in tuned.text
    for before, after in zip(exact.statements, tuned.statements, strict=True):
        assert (after.wording == "tuned") == (after.text != before.text)
