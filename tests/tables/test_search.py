import gc
import json
import random
import weakref

import pytest
from conftest import EXAMPLES, RANDOM_USES, profile_of, random_rows, random_table, run_python, table_of

import murmur_jax
from murmur_jax.logic import grammar
from murmur_jax.logic.claims import close, genre_of
from murmur_jax.logic.executor import execute
from murmur_jax.logic.modules import Genre
from murmur_jax.logic.state import State
from murmur_jax.logic.syntax import conjuncts, parse
from murmur_jax.render.report import Statement
from murmur_jax.search.best_first import Scored, best_first
from murmur_jax.search.scheduler import run_searches
from murmur_jax.tables.phrasing.exact import word_path
from tasks.evaluation.soundness import unsupported


def explore(state, rng=None):
    """Every state that the grammar reaches, or a sample of the deeper ones."""
    for step in grammar.expand(state):
        yield step
        if not rng or rng.random() < 0.4:
            yield from explore(step, rng)


@pytest.mark.parametrize("seed", range(40))
def test_whatever_the_grammar_reaches_is_true_and_worded_from_its_path(seed):
    table = random_table(seed)
    profile = profile_of(table, "club", **RANDOM_USES)
    for state in explore(State.start(profile), random.Random(seed)):
        if genre_of(state):
            path = close(state).path
            assert execute(parse(str(path)), table) is True, str(path)
            text = word_path(path, profile)
            assert not unsupported(Statement(text, str(path), 1, ()), profile), text
            assert "; " not in text, text  # Every supporting fact found its place in the sentence.


def test_the_grammar_reaches_every_genre_and_no_meaningless_step():
    uses = dict(Store="name", Opened="time", Revenue="flow", Employees="stock", Rating="ratio")
    states = list(explore(State.start(profile_of(murmur_jax.read(EXAMPLES / "shops.csv"), "store", **uses))))
    assert {genre_of(state) for state in states} == {*Genre, None}
    assert {state.column.name for state in states if state.module == "sum"} == {"Revenue", "Employees"}
    assert "Opened" not in {state.column.name for state in states if state.module == "avg"}
    assert not [state for state in states if state.module == "only" and state.column.name == "Store"]


class Spelling:
    """Builds three-letter words, where the best first letter leads to poor ones."""

    def expand(self, beam):
        words = [scored.state + letter for scored in beam for letter in "ab"]
        scores = yield tuple(words)
        return [Scored(*pair) for pair in zip(scores, words, strict=True)]

    def is_complete(self, word):
        return len(word) == 3

    def is_open(self, word):
        return len(word) < 3

    def family(self, word):
        return word


def judge(requests):
    values = {"a": 0.9, "b": 0.8, "aa": 0.3, "ab": 0.2, "bb": 0.7, "bba": 0.6, "bbb": 0.5, "aab": 0.25}
    return lambda: [[values.get(word, 0.1) for word in request] for request in requests]


@pytest.mark.parametrize(("beam_size", "best"), [(1, ["aab", "aaa"]), (2, ["bba", "bbb"])])
def test_a_wider_beam_finds_better_paths(beam_size, best):
    [found] = run_searches([best_first(Spelling(), "", beam_size=beam_size, num_paths=2)], judge, 4)
    assert [scored.state for scored in found] == best


def test_the_scheduler_keeps_order_drops_duplicates_and_draws_inputs_lazily():
    batches, started = [], []

    def search(number):
        started.append(number)
        answers = []
        for _ in range(number % 4):
            answers.append((yield number % 2))
        return number, answers

    def submit(requests):
        batches.append(requests)
        return lambda: [10 + request for request in requests]

    results = run_searches(map(search, range(100)), submit, group_size=5)
    assert next(results) == (0, [])
    assert len(started) < 20
    assert list(results) == [(number, [10 + number % 2] * (number % 4)) for number in range(1, 100)]
    assert all(len(set(batch)) == len(batch) for batch in batches)


def test_statements_do_not_depend_on_row_order_or_on_the_batch(tiny_adapter, believe):
    believe("club", **RANDOM_USES)
    together = murmur_jax.describe_many(map(random_table, range(30)), 8, adapter=tiny_adapter)
    for seed, description in enumerate(together):
        header, rows = random_rows(seed)
        shuffled = murmur_jax.Table.from_rows(header, random.Random(seed).sample(rows, len(rows)))
        assert murmur_jax.describe(shuffled, 8, adapter=tiny_adapter).text == description.text != ""


def test_it_says_less_rather_than_repeat_itself(tiny_adapter, believe):
    believe("match", Match="name")
    table = table_of("Match,Surface\nAsh,Clay\nBay,Clay\nCove,Clay\nDale,Grass")
    paths = [statement.path for statement in murmur_jax.describe(table, 50, adapter=tiny_adapter).statements]
    # "Three were clay", "most were clay" and "one was grass" are one fact.
    assert sum("; Surface ; " in path for path in paths) == 1
    assert len({frozenset(conjuncts(parse(path))) for path in paths}) == len(paths) < 8


def test_a_hundred_tables_share_calls_on_eight_devices(tiny_adapter):
    code = f"""
import json, conftest
from murmur_jax.pipeline import describe_tables
from murmur_jax.scoring.loading import load_saliency
from murmur_jax.scoring.service import SaliencyService
service = SaliencyService(load_saliency({str(tiny_adapter)!r}))
meaning = conftest.StatedBeliefs("club", **conftest.RANDOM_USES)
texts = [d.text for d in describe_tables(map(conftest.random_table, range(100)), service, meaning, 5)]
print(json.dumps([len(service.replicas.devices), service.encoder.calls + service.scorer.calls, texts]))
"""
    (one, calls_alone, texts), (eight, calls, same_texts) = (
        json.loads(run_python("-c", code, devices=n).stdout) for n in (1, 8)
    )
    assert (one, eight) == (1, 8)
    assert calls < min(100, calls_alone / 2)  # One device also puts several rows in a call.
    assert texts == same_texts


@pytest.mark.parametrize(
    ("value", "variant", "is_offered"),
    [("TKO", "TKO (cut)", False), ("Peter Baldwin", "Peter Balwin", False), ("North", "North East", True)],
)
def test_a_value_is_not_counted_when_another_cell_could_mean_it_too(value, variant, is_offered):
    table = table_of(f"Name,Kind\nA,{value}\nB,{value}\nC,{variant}\nD,Other\nE,Other")
    steps = {(state.module, state.argument) for state in grammar.expand(State.start(profile_of(table, Name="name")))}
    assert (("filter_eq", value) in steps) == is_offered


def test_a_table_of_one_row_is_read_out(tiny_adapter, believe):
    believe("bridge", Bridge="name", Span="ratio")
    description = murmur_jax.describe(table_of("Bridge,Span,Material\nTollgate,412,Steel"), adapter=tiny_adapter)
    assert str(description) == "Tollgate had a span of 412.\nThe material was Steel for Tollgate."


def test_a_corpus_of_large_tables_holds_few_at_once(tiny_adapter, believe, monkeypatch):
    believe("club", **RANDOM_USES)
    monkeypatch.setattr("murmur_jax.pipeline._LARGE_TABLE", 0)
    alive, counts = weakref.WeakSet(), []

    def tables():
        for seed in range(16):
            alive.add((table := random_table(seed)).columns[0])
            counts.append(len(alive))
            yield table

    gc.disable()  # Nothing may wait for the collector of cycles, which the command seldom runs.
    try:
        assert sum(1 for _ in murmur_jax.describe_each(tables(), adapter=tiny_adapter)) == 16
    finally:
        gc.enable()
    assert max(counts) <= 8
