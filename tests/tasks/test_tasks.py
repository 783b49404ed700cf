"""The TFDS builders and the SeqIO tasks."""

import functools
import http.server
import io
import json
import shutil
import threading
import zipfile

import pytest
import seqio
from conftest import run_python

from murmur_jax import ConfigError, ReadError
from tasks import registry
from tasks.datasets import catalogue, definitions, meaning_data, sources

pytestmark = pytest.mark.usefixtures("data_dir")
LENGTHS = {"inputs": 64, "targets": 64}


@pytest.mark.parametrize("name", [*definitions.TASKS, *definitions.MIXTURES])
def test_each_task_gives_tokens_to_any_model(name, data_dir, monkeypatch):
    monkeypatch.setattr(meaning_data, "LABELS", data_dir / "meaning_labels")
    split = "validation" if name in ("logicnlg", "numericnlg") else "train"
    example = next(seqio.get_mixture_or_task(name).get_dataset(LENGTHS, split, shuffle=False).as_numpy_iterator())
    assert all(1 < len(example[side]) <= 64 and example[side][-1] == 1 for side in LENGTHS)


def test_importing_the_package_registers_the_tasks_only_once_seqio_is_wanted():
    code = "import sys, tasks.evaluation.running; assert 'tensorflow' not in sys.modules\n"
    code += "import seqio; seqio.get_mixture_or_task('fusion')"
    assert (result := run_python("-c", code)).returncode == 0, result.stderr


def test_training_has_an_example_for_each_reference_and_evaluation_one_for_each_input():
    task = seqio.get_mixture_or_task("webnlg")
    train, test = (
        list(task.get_dataset(None, split, shuffle=False).as_numpy_iterator()) for split in ("train", "test")
    )
    assert (len(train), len(test)) == (16, 12)
    assert test[1]["inputs_pretokenized"] == b"Elm | town | Ely ; Elm | owner | Ann"
    assert len(test[0]["references"]) == 2


@pytest.mark.parametrize(("name", "key", "wanted"), [("rel2text", "bleu", 100), ("logicnlg", "bleu_1", 40)])
def test_seqios_evaluator_scores_a_model_that_repeats_its_targets(name, key, wanted):
    evaluator = seqio.Evaluator(name, seqio.EncDecFeatureConverter(pack=False), "validation", sequence_length=LENGTHS)

    def predict(dataset, **_):
        return [(index, example["decoder_target_tokens"]) for index, example in dataset.as_numpy_iterator()]

    metrics = evaluator.evaluate(compute_metrics=True, predict_fn=predict)[0].result()
    assert metrics[name][key] == pytest.approx(wanted)


def test_what_is_evaluated_on_is_not_trained_on(data_dir):
    held_out = {example.id for split in ("val", "test") for example in catalogue.load("logicnlg", split)}
    trained = {example.id for example in catalogue.load("logic2text", "train")}
    assert len(trained) == len(json.loads((data_dir / "logic2text" / "train.json").read_text())) - 2
    assert not trained & held_out
    assert len(catalogue.load("scigen", "train")) == 8  # The ninth has the figures of one of numericNLG's.


def test_numericnlg_has_its_row_headers_as_columns_and_its_tables_sentences_as_reference():
    single, composed, _ = catalogue.load("numericnlg", "validation")
    assert (single.group, composed.group) == ("single", "composed")
    assert composed.header == ("Model", "Test F1", "Test WER") and composed.rows[0][0] == "Baseline"
    assert composed.references == ("Table 2 shows the results on the test set.",)


def test_a_missing_file_is_named_and_is_read_once_it_is_there(data_dir, tmp_path, monkeypatch):
    folder = shutil.copytree(data_dir / "numericnlg", tmp_path / "numericnlg")
    monkeypatch.setenv("MURMUR_DATA_DIR", str(tmp_path))
    with pytest.raises(
        ReadError, match=r"github.com/titech-nlp/.* put it at \$MURMUR_DATA_DIR/numericnlg/table_train.json"
    ):
        catalogue.load("numericnlg", "train")
    with pytest.raises(ReadError, match="webnlg2017/train is missing"):
        catalogue.load("webnlg", "train")
    for name in ("table", "table_desc"):
        shutil.copy(folder / f"{name}_val.json", folder / f"{name}_train.json")
    assert len(catalogue.load("numericnlg", "train")) == 3


def test_without_a_data_folder_the_pinned_archive_is_downloaded(data_dir, tmp_path, monkeypatch):
    wanted, tables = catalogue.load("logicnlg", "test"), io.BytesIO()
    with zipfile.ZipFile(tables, "w") as inner:
        for file in (data_dir / "logicnlg" / "all_csv").iterdir():
            inner.write(file, f"all_csv/{file.name}")
    with zipfile.ZipFile(tmp_path / f"{sources.ORIGINS['logicnlg'].commit}.zip", "w") as archive:
        archive.writestr("LogicNLG-main/all_csv.zip", tables.getvalue())
        archive.write(data_dir / "logicnlg" / "test_lm.json", "LogicNLG-main/data/test_lm.json")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(sources.Upstream, "archive", property(lambda origin: f"{address}/{origin.commit}.zip"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("MURMUR_DATA_DIR")
        try:
            assert catalogue.load("logicnlg", "test") == wanted
            with pytest.raises(ReadError, match=r"cannot download .* put it at \$MURMUR_DATA_DIR/rel2text"):
                catalogue.load("rel2text", "train")
        finally:
            server.shutdown()


def test_a_users_json_lines_become_a_task(write):
    lines = [
        '{"triples": [["Elm", "town", "Ely"]], "references": "Elm is in Ely."}',
        "",
        '{"id": 7, "header": ["Inn", "Price"], "rows": [["Elm", 7.50], ["Oak", null]], "references": ["No."]}',
    ]
    write("\ufeff" + "\r\n".join(lines), "mine.jsonl")
    config = write('name = "inns"\ntest = "mine.jsonl"', "inns.toml")
    graph, table = catalogue.load(str(config), "test")
    assert (graph.references, table.id, table.rows) == (("Elm is in Ely.",), "7", (("Elm", "7.50"), ("Oak", "")))
    assert len(list(registry.register(config).get_dataset(LENGTHS, "test", shuffle=False))) == 2
    with pytest.raises(ConfigError, match="no split 'train'"):
        catalogue.load(str(config), "train")
    for line, cause in (("{", "not JSON"), ('{"text": "a"}', "needs references"), ('{"rows": [[1]]}', "header has 0")):
        write(f"{lines[0]}\n{line}", "mine.jsonl")
        with pytest.raises(ReadError, match=f"line 2: .*{cause}"):
            catalogue.load(str(config), "test")
