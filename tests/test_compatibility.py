"""What the first release's README and usage guide show still runs, and what it stored still opens.

Commit 510dcc0 wrote the report and the adapter in fixtures/first_release.
"""

import io
import json

import jax
import numpy as np
import pandas as pd
import pytest
from conftest import FIXTURES, ROOT, TINY_BERT, TINY_DEBERTA, TINY_LLAMA

import murmur_jax
from murmur_jax import scoring

STORED = FIXTURES / "first_release"


@pytest.fixture(autouse=True)
def _in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_commands(murmur, tmp_path, monkeypatch):
    medals, page, saved = "examples/medals.csv", tmp_path / "report.html", tmp_path / "saved.json"
    code, text, _ = murmur("describe", medals)
    assert code == 0 and "Kenya" in text
    assert "Gannet Rock Lighthouse" in murmur("describe", "examples/lighthouse.ttl", "--wording", "exact")[1]
    assert murmur("check", medals, "eq { hop { argmax { all_rows ; Gold } ; Nation } ; Kenya }") == (0, "true\n", "")
    assert murmur("describe", medals, "--format", "html", "-o", page)[0] == 0 and "Kenya" in page.read_text("utf-8")
    assert "Kenya" in murmur("describe", medals, "--format", "markdown")[1]
    steering = ["-n", 3, "--where", "Gold >= 2", "--focus", "Silver", "--beam-size", 5, "--num-paths", 50]
    assert murmur("describe", medals, *steering, "--format", "json", "-o", saved)[0] == 0
    code, out, _ = murmur("check", medals, "--report", saved)
    assert (code, out.count("holds: ")) == (0, 3)
    report = json.loads(saved.read_text("utf-8"))
    assert report["version"] == 1 and {"source", "kind", "title", "text", "statements"} <= report.keys()
    assert {"text", "path", "score", "cells", "wording", "cell_count", "sources"} <= report["statements"][0].keys()
    assert "rows: 20" in murmur("inspect", medals)[1]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO((ROOT / medals).read_bytes())))
    assert murmur("describe", "-")[1] == text


def test_the_programs_that_describe_and_check():
    statements = murmur_jax.describe("examples/shops.csv", n=3).statements
    assert [bool(statement.text and statement.path) for statement in statements] == [True] * 3
    assert any(statement.cells for statement in statements)

    description = murmur_jax.describe("examples/medals.csv", n=3)
    assert " ".join(str(description).splitlines()) == description.text != ""
    for statement in description.statements:
        assert murmur_jax.check("examples/medals.csv", statement.path) is True


def test_the_functions_and_their_options():
    frame = pd.read_csv("examples/medals.csv")
    options = dict(roles={"Gold": "additive"}, labels={"Gold": "wins"}, units={"Silver": "kg"}, better={"Gold": "high"})
    description = murmur_jax.describe(frame, **options)
    assert murmur_jax.describe_many([frame], **options) == [description]
    assert [*murmur_jax.describe_each([frame], progress=False, **options)] == [description]
    assert json.loads(description.to_json()) == description.to_dict() and isinstance(description.notes, tuple)
    assert all("wins" in text for text in (description.text, description.to_markdown(), description.to_html()))
    assert murmur_jax.read("examples/shops.csv").columns[3].source[0] == "$1,240,500"
    assert [*map(type, murmur_jax.read_all([("Inn", "town", "Ely")]))] == [murmur_jax.Graph]
    errors = (murmur_jax.ReadError, murmur_jax.PathError, murmur_jax.ModelError, murmur_jax.ConfigError)
    assert all(issubclass(error, murmur_jax.MurmurError) for error in errors)


def logits_of(scorer):
    view = scoring.TableView("medal table", ("nation : Kenya , Fiji", "gold : 0 , 14"))
    options = tuple(scoring.Step(module, 1, "gold", "", "1 of 20") for module in ("argmax", "argmin"))
    [packed] = scorer.packer.pack(scoring.Request(view, (scoring.Branch(stem=(), options=options),)))
    return jax.jit(scoring.saliency)(scorer.params, packed.row)[: packed.options]


def test_the_programs_that_score(quick_compiles):
    most, fewest = logits_of(scoring.load_saliency())
    assert most > fewest

    nli = scoring.load_entailment(TINY_DEBERTA)
    source, text = "The capital of Peru is Lima.", "Lima is Peru's capital."
    covers, is_supported = jax.jit(scoring.entailment)(nli.params, nli.batch([(text, source), (source, text)]))
    lm = scoring.load_language_model(TINY_LLAMA)
    [fluency] = jax.jit(scoring.fluency)(lm.params, lm.batch([text]))
    assert 0 < scoring.value(fluency, covers, is_supported) < 1


def test_a_stored_report_is_still_checked(write):
    """It holds findings, two conditions, and quarters that its release read as text."""
    table, report = STORED / "quarters.csv", STORED / "quarters.json"
    assert [result.changes for result in murmur_jax.check_report(table, report)] == [()] * 6
    changed = write(table.read_text().replace("Q4 2023,North,657", "Q4 2023,North,500"))
    failed = [result for result in murmur_jax.check_report(changed, report) if not result.holds]
    assert any("Q4 2023" in result.text and "was 657" in " ".join(result.changes) for result in failed)


def test_a_stored_adapter_scores_as_it_did_and_describes(quick_compiles):
    """The base that it names is not there, so only the given copy can serve."""
    logits = logits_of(scoring.load_saliency(STORED / "adapter", base=str(TINY_BERT)))
    np.testing.assert_allclose(logits, [0.03909, 4.20766], atol=1e-3)
    table = STORED / "quarters.csv"
    statements = murmur_jax.describe(table, adapter=STORED / "adapter", base_model=TINY_BERT).statements
    assert len(statements) > 2 and all(murmur_jax.check(table, each.path) is True for each in statements)
