"""The rules of a race, on a made-up clock; and each benchmark on tiny models, where the peers are installed."""

import importlib

import pytest
from conftest import EXAMPLES, run_python

from murmur_jax.errors import ModelError
from tasks.benchmarks import BENCHMARKS, Options, racing, workloads
from tasks.benchmarks.racing import Contest, race, same_share


@pytest.fixture
def runner(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(racing.time, "perf_counter", lambda: now[0])

    def make(answers, seconds, first=None):
        costs = iter([first or seconds])

        def run():
            now[0] += next(costs, seconds)
            return answers

        return run

    return make


def test_the_base_is_the_fastest_peer_that_agrees(runner):
    peers = {"plain": runner("abcd", 8), "compiled": runner("abcd", 4, 60), "broken": runner("dcba", 1), "absent": None}
    row = race(Contest("letters", 4, same_share), runner("abcd", 2, first=30), peers.items())
    assert (row["ours"], row["peer"], row["peer_name"], row["ratio"]) == (2, 1, "compiled", 2)
    assert row["compile_seconds"] == 28 and row["ratios"] == [2, 2]
    assert row["settings"]["broken"] == {"rate": 4, "agreement": 0} and row["settings"]["absent"] == "not available"
    assert race(Contest("letters", 4, same_share, admits_any=True), runner("abcd", 2), peers.items())["ratio"] == 0.5


def test_nothing_is_timed_against_a_reference_that_disagrees(runner):
    with pytest.raises(ModelError, match=r"we and plain agree only to 0\.50"):
        race(Contest("letters", 2, same_share), runner("ab", 1), [("plain", runner("ac", 1))])


def test_made_up_inputs_stand_in_for_the_data_sets(monkeypatch):
    monkeypatch.delenv("MURMUR_DATA_DIR", raising=False)
    options = Options(EXAMPLES, limit=5, is_random=True)
    assert len({table.title for table in workloads.tables(options)}) > 1
    assert {each.task for each in workloads.wording_requests(workloads.Write, options)} == {"triple", "fusion"}


def test_a_misspelt_name_is_refused_before_any_work():
    result = run_python("scripts/benchmark.py", "saliency", "decode_t4")
    assert (result.returncode, result.stdout) == (2, "") and "decode_t5" in result.stderr


@pytest.fixture(scope="module")
def tiny_models(tmp_path_factory):
    pytest.importorskip("peft")
    from tasks.benchmarks import random_models

    sizes = dict(hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4, vocab_size=3200)
    t5 = dict(d_model=32, d_ff=64, num_layers=2, num_heads=2, vocab_size=3200)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MURMUR_DATA_DIR", raising=False)
        for name, (kind, settings, templates) in random_models.SHAPES.items():
            small = t5 if name == "t5" else sizes | ({"num_key_value_heads": 2} if name == "llama" else {})
            patch.setitem(random_models.SHAPES, name, (kind, settings | small, templates))
        patch.setattr(racing, "_RACE_SECONDS", 0)
        options = Options(EXAMPLES, limit=2, compiles_peers=False, is_random=True)
        yield next(random_models.with_random_models(options, tmp_path_factory.mktemp("random")))


@pytest.mark.parametrize("name", [name for name in BENCHMARKS if name not in ("graph2seq", "waits")])
def test_each_peer_agrees_with_us(name, tiny_models, quick_compiles):
    (row,) = getattr(importlib.import_module(f"tasks.benchmarks.{BENCHMARKS[name]}"), name)(tiny_models)
    assert row["ratio"] == pytest.approx(row["ours"] / row["peer"], rel=0.02)
    assert next(iter(row["settings"].values()))["agreement"] > (
        0.6 if name == "decode_t5" else 0.99
    )  # We keep to a shortlist.
