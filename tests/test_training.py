import dataclasses
import json

import numpy as np
import pytest
from conftest import ROOT, TINY_BERT, random_rows, run_python, table_of

import murmur_jax
from murmur_jax import ConfigError
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import parse
from murmur_jax.models.adapters import load_adapter
from murmur_jax.training.config import TrainConfig, build_config, read_settings
from murmur_jax.training.loop import Job, train
from tasks import sources
from tasks.evaluation import evaluate
from tasks.gold_paths import strict_chain
from tasks.saliency_training import SaliencyConfig
from tasks.training import JOBS, run_training

TINY = [f"model.base={TINY_BERT}", "batch_size=8", "validation_paths=8", "lora_rank=2"]


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    """Tables laid out as Logic2Text and LogicNLG are, about which people always say who has the most points."""
    root, entries = tmp_path_factory.mktemp("data"), []
    (root / "logic2text").mkdir()
    (root / "logicnlg" / "all_csv").mkdir(parents=True)
    for seed in range(120):
        header, rows = random_rows(seed)
        (root / "logicnlg" / "all_csv" / f"{seed}.csv").write_text("\n".join(map("#".join, [header, *rows])))
        if "Points" in header:
            form = "eq { hop { argmax { all_rows ; Points } ; Club } ; someone } = true"
            entries.append(
                {
                    "topic": "clubs",
                    "url": f"x/{seed}.csv",
                    "logic_str": form,
                    "sent": "someone scored the most points .",
                    "table_header": header,
                    "table_cont": rows,
                }
            )
    (root / "logic2text" / "train.json").write_text(json.dumps(entries[12:]))
    (root / "logic2text" / "valid.json").write_text(json.dumps(entries[:12]))
    for split, entry in (("val", entries[-1]), ("test", entries[-2])):
        (root / "logicnlg" / f"{split}_lm.json").write_text(json.dumps({entry["url"][2:]: [["", [], "clubs", ""]]}))
    return root


@pytest.fixture(autouse=True)
def _use_data(data_dir, monkeypatch):
    monkeypatch.setenv("MURMUR_DATA_DIR", str(data_dir))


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


def test_the_papers_cross_encoder_trains_on_two_devices(tmp_path):
    settings = [f"--set={setting}" for setting in [*TINY, "steps=3", "lora_rank=0"]]
    result = run_python(
        "scripts/train.py", "configs/saliency_paper_221.toml", "--workdir", tmp_path, *settings, devices=2
    )
    assert result.returncode == 0, result.stderr
    assert list(losses(tmp_path)) == [1, 2, 3]
    assert "bert/words/embedding" in load_adapter(tmp_path / "adapter")[0]
    assert murmur_jax.describe(table_of("Club,Points\nAsh,1\nBay,6"), adapter=tmp_path / "adapter").statements


def regression(fail_at=None, poison_at=None):
    def batch(step):
        if step == fail_at:
            raise KeyboardInterrupt
        return np.random.default_rng(step).normal(size=(8, 3)).astype(np.float32) * (np.nan if step == poison_at else 1)

    def loss(weights, x):
        return ((x @ weights["w"] - x.sum(axis=1)) ** 2).mean()

    return Job({}, {"w": np.zeros(3, np.float32)}, loss, batch, lambda weights: {}, {})


CONFIG = TrainConfig(task="regression", steps=40, checkpoint_every=15, batch_size=8, learning_rate=0.1)


def test_an_interrupted_run_resumes_to_the_same_losses(tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    train(regression(), CONFIG, whole)
    with pytest.raises(KeyboardInterrupt):
        train(regression(fail_at=25), CONFIG, broken)
    train(regression(fail_at=3), CONFIG, broken)  # Step 3 is not run again.
    assert (broken / "metrics.jsonl").read_text() == (whole / "metrics.jsonl").read_text()
    assert losses(whole)[40] < losses(whole)[1] / 10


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
        ("steps", "KEY=VALUE"),
    ],
)
def test_config_errors_name_the_key(override, cause):
    with pytest.raises(ConfigError, match=cause):
        build_config(SaliencyConfig, read_settings(ROOT / "configs" / "saliency.toml", [override]))


def test_tables_that_logicnlg_evaluates_on_are_not_trained_on(data_dir):
    held_out = {table.id for split in ("val", "test") for table in sources.logicnlg(split)}
    trained = {gold.table.id for gold in sources.logic2text("train")}
    assert len(trained) == len(json.loads((data_dir / "logic2text" / "train.json").read_text())) - 2
    assert not trained & held_out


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
    chain = strict_chain(
        parse(form), State.start(table_of("team,result,n\nash,w 2 - 1,3\nbay,w 4 - 0,5\ncove,l 0 - 1,1"))
    )
    assert ([step.module for step in chain.steps], chain.is_whole) == (modules, is_whole)
