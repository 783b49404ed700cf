"""Generating a corpus: on many hosts and cores, with bad inputs, and through kills."""

import json
import shutil

import pytest
from conftest import EXAMPLES, finished, on_loopback, random_rows, start_python, wait_until

import murmur_jax
from murmur_jax import ConfigError, ModelError
from murmur_jax.runtime.hosts import Host
from tasks import systems
from tasks.corpus import generation
from tasks.systems.base import Brief

pytestmark = pytest.mark.usefixtures("quick_compiles")
EXACT = "modules.wording=exact"


def line(seed):
    header, rows = random_rows(seed)
    content = {"header": header, "rows": rows} if seed % 3 else {"triples": [[f"Inn {seed}", "town", "Ely"]]}
    content |= {"title": "cut \ud83d"} if seed == 10 else {}  # Half an emoji, which only the tokenizer refuses.
    return "{ cut short" if seed == 7 else json.dumps({"id": seed, **content})


def records(out):
    return [json.loads(line) for part in sorted(out.glob("part-*")) for line in part.read_text().splitlines()]


def run(inputs, out, system="murmur", settings=(EXACT,), **options):
    return generation.generate(
        inputs, out, systems.load_system(system, settings), Brief(), **{"host": Host(), **options}
    )


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, tiny_adapter):
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "lines.jsonl").write_text("\n".join(map(line, range(60))))
    run([folder / "lines.jsonl"], folder / "alone", str(tiny_adapter), chunk_size=4, worker_count=0)
    return (
        "scripts/generate.py",
        folder / "lines.jsonl",
        f"--system={tiny_adapter}",
        f"--set={EXACT}",
        "--chunk=4",
    ), records(folder / "alone")


def test_each_input_gets_the_text_that_it_would_alone_and_a_bad_one_its_cause(corpus, tiny_adapter):
    found = corpus[1]
    assert [record.get("id") for record in found] == [None if seed == 7 else str(seed) for seed in range(60)]
    assert found[7]["input"].endswith("lines.jsonl:8") and "not JSON" in found[7]["error"]
    assert [at for at, record in enumerate(found) if "error" in record] == [7, 10]
    assert (
        found[4]["text"] == murmur_jax.describe(murmur_jax.Table.from_rows(*random_rows(4)), adapter=tiny_adapter).text
    )


def test_two_hosts_share_the_corpus(corpus, tmp_path):
    pod = [start_python(*corpus[0], "--out", tmp_path, "--workers=0", *host, devices=2) for host in on_loopback(2)]
    assert [json.loads(finished(process).stdout.splitlines()[-1])["parts_written"] for process in pod] == [8, 7]
    assert [record.get("text") for record in records(tmp_path)] == [record.get("text") for record in corpus[1]]


def test_a_killed_run_with_workers_ends_with_each_input_once_on_other_hosts(corpus, tmp_path, tiny_adapter):
    process = start_python(*corpus[0], "--out", tmp_path, "--workers=2")
    wait_until(lambda: len(list(tmp_path.glob("part-*"))) >= 4, process)
    process.kill()
    finished(process)  # Its pipes close only when its workers have gone too.
    before = {part: part.stat().st_mtime_ns for part in tmp_path.glob("part-*")}
    assert len(before) < 15
    for host in range(3):
        run([corpus[0][1]], tmp_path, str(tiny_adapter), chunk_size=4, worker_count=0, host=Host(host, 3))
    assert [{**each, "error": "error" in each} for each in records(tmp_path)] == [
        {**each, "error": "error" in each} for each in corpus[1]
    ]
    assert all(part.stat().st_mtime_ns == was for part, was in before.items())


def test_a_folder_may_hold_any_files_and_the_output_too(tmp_path, data_dir, write):
    shutil.copy(EXAMPLES / "lighthouse.ttl", tmp_path)
    shutil.copy(data_dir / "webnlg2017" / "test" / "testdata_with_lex.xml", tmp_path)
    write('{"inn": "Elm", "rooms": 4}\n{"inn": "Oak", "rooms": 9}', "rows.jsonl")
    write(b"%PDF-1.4", "scan.pdf"), write("x", ".DS_Store")
    assert run([tmp_path], tmp_path / "out", "no_saliency")["errors"] == 1
    assert [record.get("kind") for record in records(tmp_path / "out")] == ["graph", "table", None, *["graph"] * 12]
    assert run([tmp_path], tmp_path / "out", "no_saliency")["parts_written"] == 0
    with pytest.raises(ConfigError, match="holds a run with system"):
        run([tmp_path], tmp_path / "out", "no_saliency", [EXACT, "seed=1"])
    write(b"%PDF-1.5", "scan.pdf")
    with pytest.raises(ConfigError, match="holds a run with corpus"):
        run([tmp_path], tmp_path / "out", "no_saliency")


def test_an_input_that_fails_in_the_search_stands_alone_but_a_missing_model_stops_the_run(tmp_path, write, monkeypatch):
    from murmur_jax import narrating

    file, describe = write("\n".join(map(line, range(0, 30, 3))), "lines.jsonl"), narrating.describe_exactly
    monkeypatch.setattr(
        narrating, "describe_exactly", lambda graph: {}[0] if "Inn 12" in repr(graph) else describe(graph)
    )
    assert run([file], tmp_path / "out")["errors"] == 1
    assert [record.get("error") for record in records(tmp_path / "out")] == [None] * 4 + ["KeyError: 0"] + [None] * 5
    with pytest.raises(ModelError, match="cannot read an adapter"):
        run([file], tmp_path / "other", "gcn", [f"checkpoint={tmp_path}"])
    assert not records(tmp_path / "other") and run([file], tmp_path / "other")["parts_written"] == 1
    write('{"name": "my app"}', "manifest.json")
    with pytest.raises(ConfigError, match="not a corpus run's"):
        run([file], tmp_path)


def test_inputs_that_change_during_a_run_stop_it(tmp_path, write, monkeypatch):
    (folder := tmp_path / "in").mkdir()
    for name in "ac":
        (folder / name).mkdir()
        write(line(3), f"in/{name}/2.jsonl")
    write_chunk = generation.write_chunk
    monkeypatch.setattr(generation, "write_chunk", lambda *each: write(line(6), "in/c/1.jsonl") and write_chunk(*each))
    with pytest.raises(murmur_jax.ReadError, match="changed during the run"):
        run([folder], tmp_path / "out", chunk_size=1, worker_count=0)
    assert len(records(tmp_path / "out")) == 1
