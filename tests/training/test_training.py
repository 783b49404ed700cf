import dataclasses
import functools
import json
import shutil

import jax
import numpy as np
import pytest
from conftest import FIXTURES, ROOT, TINY_BERT, run_python, table_of

import murmur_jax
from murmur_jax import ConfigError, engines
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import parse
from murmur_jax.models.adapters import load_adapter
from murmur_jax.runtime.costs import count_flops
from murmur_jax.training.config import TrainConfig, build_config, read_settings
from murmur_jax.training.loop import train
from murmur_jax.training.step import Job
from murmur_jax.training.workdir import claim_workdir, export
from tasks.datasets import catalogue, meaning_data
from tasks.datasets.gold_paths import strict_chain
from tasks.evaluation.meaning_evaluation import evaluate_meaning
from tasks.evaluation.running import evaluate
from tasks.jobs.meaning_training import MeaningConfig, meaning_job
from tasks.jobs.running import JOBS, run_training
from tasks.jobs.saliency_training import SaliencyConfig

TINY = [f"model.base={TINY_BERT}", "batch_size=8", "validation_paths=8", "lora_rank=2"]


pytestmark = pytest.mark.usefixtures("data_dir")


def losses(workdir):
    return {
        line["step"]: line["loss"] for line in map(json.loads, (workdir / "metrics.jsonl").read_text().splitlines())
    }


def test_training_learns_and_its_adapter_describes_tables(tmp_path):
    run_training(ROOT / "configs" / "saliency.toml", tmp_path, [*TINY, "steps=150", "learning_rate=0.02", "rivals=40"])
    metrics = evaluate("saliency", str(tmp_path / "adapter"), "valid", None)
    assert metrics["accuracy"] > 0.85
    assert metrics["top_1"] > 0.8 > 0.5 > metrics["random_top_1"]
    table = table_of("Club,Price,Points\nAsh,$2.50,1\nBay,$1.20,6\nCove,$9.10,3")
    description = murmur_jax.describe(table, 1, adapter=tmp_path / "adapter")
    assert str(description) == "Bay had the most points (6), three more than Cove."
    soundness = evaluate("soundness", str(tmp_path / "adapter"), "valid", None)
    assert (
        soundness["sentences"]
        > soundness["false_paths"]
        == soundness["unsupported"]
        == soundness["changed_by_shuffle"]
        == 0
    )
    with pytest.raises(ConfigError, match="holds a run with"):
        run_training(ROOT / "configs" / "saliency.toml", tmp_path, TINY)


def test_the_papers_cross_encoder_trains_on_two_devices_and_exports(tmp_path):
    settings = [
        f"--set={setting}"
        for setting in [
            *TINY,
            "steps=3",
            "checkpoint_every=2",
            "lora_rank=0",
            "shards=2",
            "batch_size=2",
            "validation_paths=2",
        ]
    ]
    result = run_python(
        "scripts/train.py", "configs/saliency_paper_221.toml", "--workdir", tmp_path, *settings, devices=2
    )
    assert result.returncode == 0, result.stderr
    assert list(losses(tmp_path)) == [1, 2, 3]
    assert export(tmp_path, tmp_path / "last") == 3 and export(tmp_path, tmp_path / "earlier", 2) == 2
    trained, last, earlier = (load_adapter(tmp_path / name) for name in ("adapter", "last", "earlier"))
    np.testing.assert_equal(last, trained)
    assert (earlier[0]["bert/words/embedding"] != last[0]["bert/words/embedding"]).any()
    assert murmur_jax.describe(table_of("Club,Points\nAsh,1\nBay,6"), adapter=tmp_path / "last").statements
    with pytest.raises(ConfigError, match="these steps: 2, 3"):
        export(tmp_path, tmp_path / "none", 1)


def regression(fail_at=None, poison_at=None, **fields):
    def batch(step, rows):
        if step == fail_at:
            raise KeyboardInterrupt
        x = np.random.default_rng(step).normal(size=(8, 3)).astype(np.float32)
        return x[rows] * (np.nan if step == poison_at else 1)

    def loss(weights, x, _):
        return ((x @ weights["w"] - x.sum(axis=1)) ** 2).mean()

    return Job({}, {"w": np.zeros(3, np.float32)}, loss, batch, {}, **fields)


CONFIG = TrainConfig(task="regression", steps=40, checkpoint_every=15, batch_size=8, learning_rate=0.1)


def test_an_interrupted_run_resumes_to_the_same_losses(tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    train(regression(), CONFIG, whole)
    with pytest.raises(KeyboardInterrupt):
        train(regression(fail_at=25), CONFIG, broken)
    train(regression(fail_at=3), CONFIG, broken)  # Step 3 is not run again.
    assert list(losses(broken).items()) == list(losses(whole).items())
    assert losses(whole)[40] < losses(whole)[1] / 10


def test_microbatches_add_up_to_the_whole_batch(tmp_path):
    train(regression(), CONFIG, tmp_path / "whole")
    train(regression(), dataclasses.replace(CONFIG, microbatches=4), tmp_path / "parts")
    assert losses(tmp_path / "parts") == pytest.approx(losses(tmp_path / "whole"), rel=1e-3)
    with pytest.raises(ConfigError, match="multiple of 3"):
        train(regression(), dataclasses.replace(CONFIG, microbatches=3), tmp_path / "odd")


def test_the_best_weights_outlive_worse_ones_and_a_resume(tmp_path):
    job = functools.partial(
        regression,
        validation=[np.zeros((8, 3))],
        measure=lambda weights, _: {"valid_loss": abs(weights["w"] - 0.4).sum()},
    )
    config = dataclasses.replace(CONFIG, checkpoint_every=5, profile=True)
    with pytest.raises(KeyboardInterrupt):
        train(job(fail_at=22), config, tmp_path)
    train(job(), dataclasses.replace(config, profile=False), tmp_path)
    records = [*map(json.loads, (tmp_path / "metrics.jsonl").read_text().splitlines())]
    measured = [record["valid_loss"] for record in records if "valid_loss" in record]
    assert len(measured) == 8 and min(measured) < measured[-1] / 2
    assert abs(load_adapter(tmp_path / "best")[0]["w"] - 0.4).sum() == pytest.approx(min(measured), abs=2e-3)
    assert all(record["examples_per_second"] > 0 and "flop_utilisation" in record for record in records)
    board = tmp_path / "tensorboard"
    assert any(b"valid_loss" in file.read_bytes() for file in board.glob("events*")) and any(board.rglob("*.xplane.pb"))


def test_a_workdir_of_the_last_release_resumes(tmp_path):
    workdir = shutil.copytree(FIXTURES / "workdir_format_1", tmp_path / "old")
    before = losses(workdir)
    claim_workdir(workdir, CONFIG)
    train(regression(fail_at=3), CONFIG, workdir)
    train(regression(), CONFIG, tmp_path / "new")
    assert len(before) == 20 and losses(workdir) == pytest.approx(losses(tmp_path / "new"), rel=1e-4)
    assert export(workdir, tmp_path / "out") == 40


def test_only_a_run_that_has_begun_holds_its_workdir_and_its_data_may_not_change(tmp_path):
    with pytest.raises(ConfigError, match="not that of a training run"):
        claim_workdir(shutil.copytree(TINY_BERT, tmp_path / "model"), CONFIG)
    claim_workdir(tmp_path, dataclasses.replace(CONFIG, batch_size=7))
    claim_workdir(tmp_path, CONFIG)
    train(regression(), CONFIG, tmp_path)
    with pytest.raises(ConfigError, match="already at step 40"):
        train(regression(), dataclasses.replace(CONFIG, steps=5), tmp_path)
    with pytest.raises(ConfigError, match="on other data"):
        train(dataclasses.replace(regression(), settings={"vocabulary": ["new"]}), CONFIG, tmp_path)


def test_flops_are_counted_through_loops_and_calls():
    def function(x):
        return jax.lax.scan(lambda y, _: (jax.jit(lambda y: y @ x)(y), None), np.ones((2, 4)), length=5)[0]

    assert count_flops(jax.make_jaxpr(function)(np.ones((4, 4))).jaxpr) == 5 * 2 * (2 * 4 * 4)


def test_a_loss_that_is_not_finite_stops_the_run_and_spares_the_checkpoint(tmp_path):
    with pytest.raises(ConfigError, match="nan at step 29"):
        train(regression(poison_at=28), CONFIG, tmp_path)
    assert [folder.name for folder in (tmp_path / "checkpoints").iterdir()] == ["15"]


@pytest.mark.parametrize("file", sorted((ROOT / "configs").glob("*.toml")), ids=lambda file: file.stem)
def test_shipped_configs_load(file):
    settings = read_settings(file, ["steps=40"])
    assert dataclasses.asdict(build_config(JOBS[settings["task"]][0], settings))["steps"] == 40


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("stepz=4", "did you mean 'steps'"),
        ("steps=many", "of type int"),
        ("steps=0", "at least 1"),
        ("model.view=x", "one of summary"),
        ("precision=bf16", "did you mean 'bfloat16'"),
        ("model.bass=x", "'model.bass'; did you mean 'base'"),
        ("steps", "KEY=VALUE"),
    ],
)
def test_config_errors_name_the_key(override, cause):
    with pytest.raises(ConfigError, match=cause):
        build_config(SaliencyConfig, read_settings(ROOT / "configs" / "saliency.toml", [override]))


@pytest.mark.parametrize(
    ("form", "modules", "is_whole"),
    [
        ("eq { count { filter_eq { all_rows ; result ; w } } ; 2 }", ["filter_contains", "count"], True),
        ("eq { count { filter_all { all_rows ; team } } ; 3 }", ["count"], True),
        ("most_eq { all_rows ; result ; l }", [], False),
        (
            "and { eq { max { all_rows ; n } ; 5 } ; eq { hop { argmax { all_rows ; n } ; team } ; bay } }",
            ["argmax", "hop"],
            True,
        ),
    ],
)
def test_loose_forms_map_to_strict_steps(form, modules, is_whole):
    table = table_of("team,result,n\nash,w 2 - 1,3\nbay,w 4 - 0,5\ncove,l 0 - 1,1")
    chain = strict_chain(parse(form), State.start(next(engines.profiles([table]))))
    assert ([step.module for step in chain.steps], chain.is_whole) == (modules, is_whole)


def test_meaning_heads_learn_their_labels_and_then_understand_a_table(tmp_path, data_dir, monkeypatch, tiny_adapter):
    monkeypatch.setattr(meaning_data, "LABELS", data_dir / "meaning_labels")
    examples = list(meaning_data.meaning(catalogue.load, "train")) * 8
    settings = ["steps=80", "batch_size=8", "learning_rate=0.01", "variants=1", "model.dim=16", "model.dropout=0.1"]
    config = build_config(
        MeaningConfig, read_settings(ROOT / "configs" / "meaning.toml", [*settings, f"saliency={tiny_adapter}"])
    )
    train(meaning_job(config, lambda *_: examples), config, tmp_path)
    service = engines.meaning_service(tmp_path / "adapter", None)
    metrics = evaluate_meaning(service, "validation", 1, lambda *_: examples)
    assert (metrics["role"], metrics["noun"]) == (100, 100)
