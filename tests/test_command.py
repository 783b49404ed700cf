"""The command, with the shipped adapter and the real base model."""

import json
import shutil
import zipfile

import pytest
from conftest import EXAMPLES, ROOT, run_python

import murmur_jax

MEDALS = str(EXAMPLES / "medals.csv")


def test_describe_prints_salient_sentences_one_a_line(murmur):
    code, out, err = murmur("describe", MEDALS)
    assert (code, err) == (0, "")
    assert "Kenya won the most gold medals (14), three more than Jamaica." in out.splitlines()
    assert out == str(murmur_jax.describe(MEDALS)) + "\n"
    assert out in (ROOT / "README.md").read_text(encoding="utf-8")


def test_json_has_a_line_for_each_table_and_every_path_checks(murmur, tmp_path):
    files = sorted(map(str, EXAMPLES.glob("*.csv")))
    code, out, _ = murmur("describe", *files, "-n", 7, "--format", "json", "-o", tmp_path / "out.json")
    reports = [json.loads(line) for line in (tmp_path / "out.json").read_text().splitlines()]
    assert (code, out, [report["source"] for report in reports]) == (0, "", files)
    for report in reports:
        assert list(report) == ["version", "source", "kind", "title", "text", "statements", "options", "meaning"]
        assert 3 <= len(report["statements"]) <= 7
        for statement in report["statements"]:
            assert list(statement) == ["text", "path", "score", "cells", "wording", "cell_count", "sources"]
            assert murmur("check", report["source"], statement["path"])[:2] == (0, "true\n")


@pytest.mark.parametrize(
    ("path", "code", "out"),
    [
        ("sum { all_rows ; Gold }", 0, "77\n"),
        ("eq { sum { all_rows ; Gold } ; 78 }", 1, "false\n"),
        ("hop { all_rows ; Nation }", 1, "no value\n"),
        ("min { all_rows ; Gold }", 0, "0\n"),
        (
            "argmax { all_rows ; Gold }",
            0,
            "Nation\tRegion\tGold\tSilver\tBronze\tAthletes\nKenya\tAfrica\t14\t9\t6\t82\n",
        ),
    ],
)
def test_check(murmur, path, code, out):
    assert murmur("check", MEDALS, path) == (code, out, "")


def test_inspect_shows_roles_and_what_was_left_out(murmur, believe):
    believe(Store="name", Revenue="flow")
    _, out, _ = murmur("inspect", EXAMPLES / "shops.csv")
    assert "rows: 8" in out and "measure (flow)" in out and "left out the total row 'Total'" in out


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["describe", "absent.csv"], "absent.csv: No such file"),
        (["describe", EXAMPLES], "directory"),
        (["describe", MEDALS, "-n", 0], "at least 1"),
        (["describe", MEDALS, "--format", "pdf"], "invalid choice"),
        (["describe", MEDALS, "-o", MEDALS], "would be overwritten"),
        (["describe", MEDALS, "--adapter", "absent"], "cannot read an adapter"),
        (["describe", MEDALS, "--encoding", "klingon"], "klingon"),
        (["check", MEDALS, "max { all_rows ; Gould }"], "did you mean 'Gold'"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(murmur, args, cause):
    code, out, err = murmur(*args)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_failed_run_leaves_the_old_output(murmur, write):
    old = write("kept", "out.txt")
    assert murmur("describe", MEDALS, "absent.csv", "-o", old)[0] == 2
    assert old.read_text() == "kept"


def test_a_model_that_cannot_be_fetched_gets_one_line(tmp_path):
    result = run_python("-m", "murmur_jax", "describe", MEDALS, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "cannot fetch the model" in result.stderr


@pytest.mark.parametrize(
    "args",
    [
        ["--help"],
        ["check", MEDALS, "count { all_rows }"],
        ["check", MEDALS, "count { all_rows }", "--role", "Gold=additive"],
        ["inspect", EXAMPLES / "lighthouse.ttl"],
    ],
)
def test_only_the_models_import_jax(args):
    result = run_python("-X", "importtime", "-m", "murmur_jax", *args)
    assert result.returncode == 0
    assert not {"jax", "flax"} & {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_a_built_wheel_describes_a_table_outside_the_checkout(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "runs", "build", "*.egg-info")
    )
    assert run_python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source).returncode == 0
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    code = f"import murmur_jax.cli as cli; print(cli.__file__); cli.main(['describe', {MEDALS!r}])"
    result = run_python("-P", "-c", code, PYTHONPATH=str(tmp_path / "site"))
    assert result.stdout.startswith(str(tmp_path / "site")) and "Kenya" in result.stdout
