"""Small invented data sets, laid out as the real ones are."""

import json
import random

from conftest import random_rows

INNS = list(zip(["Elm", "Oak", "Ash", "Yew"], ["Ely", "Rye", "Wem", "Par"], strict=True))


def write(root):
    def put(name, content):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content if isinstance(content, str) else json.dumps(content))

    for part in (graphs, wikipedia_tables, result_tables, meaning_labels):
        part(put)
    return root


def graphs(put):
    def entry(lines, *texts):
        triples = "".join(f"<mtriple>{line}</mtriple>" for line in lines)
        said = "".join(f"<lex>{text}</lex>" for text in texts)
        return f"<entry><modifiedtripleset>{triples}</modifiedtripleset>{said}</entry>"

    entries = []
    for inn, town in INNS:
        facts = [f"{inn} | town | {town}", f"{inn} | owner | Ann", f"{town} | river | Ouse"]
        entries += [entry(facts[:1], f"{inn} is in {town}.", f"The town of {inn} is {town}.")]
        entries += [entry(facts[:2], f"Ann owns {inn}, in {town}.")]
        entries += [entry(facts, f"Ann owns {inn}, in {town}, whose river is Ouse.")]
    for name in ("train/1triples/inns.xml", "dev/1triples/inns.xml", "test/testdata_with_lex.xml"):
        put(f"webnlg2017/{name}", f"<benchmark>{''.join(entries)}</benchmark>")
    words = "keeper baker cook host guest agent heir judge".split()
    records = [{"in": f"<head> Elm <rel> {word} <tail> Ann", "out": f"Ann is the {word} of Elm."} for word in words]
    for split in ("train", "dev"):
        put(f"rel2text/{split}.json", {"data": records})


def wikipedia_tables(put):
    """People always say who has the most points."""
    entries = []
    for seed in range(120):
        header, rows = random_rows(seed)
        put(f"logicnlg/all_csv/{seed}.csv", "\n".join(map("#".join, [header, *rows])))
        if "Points" in header:
            form = "eq { hop { argmax { all_rows ; Points } ; Club } ; someone } = true"
            said = {"logic_str": form, "sent": "someone scored the most points ."}
            entries.append(
                {"topic": "clubs", "url": f"x/{seed}.csv", **said, "table_header": header, "table_cont": rows}
            )
    put("logic2text/train.json", entries[12:])
    put("logic2text/valid.json", entries[:12])
    references = [[text, [0], "clubs", ""] for text in ("Club A had the most Point", "there were 2 Club , in all")]
    for split, entry in (("val", entries[-1]), ("test", entries[-2])):
        put(f"logicnlg/{split}_lm.json", {entry["url"][2:]: references})


def meaning_labels(put):
    """The real ones are in the package, and point to tables that only the real data folder has."""
    columns = [["Inn", "name", "", "", "inn"], ["Town", "cat", "", "", "town"]]
    record = {"source": "invented", "file": "inns", "rows": INNS, "nouns": ["inn"], "marks": {}, "columns": columns}
    put("meaning_labels/train.jsonl", record)


def results(seed):
    rng = random.Random(seed)
    return [[name, *(f"{rng.uniform(10, 99):.2f}" for _ in range(2))] for name in ("Baseline", "Tagger", "Ours")]


def result_tables(put):
    for split, seeds in (("val", range(3)), ("test", range(3, 6))):
        tables = [
            {
                "table_id_paper": str(seed),
                "table_name": "Table 2",
                "caption": "Results on the test set.",
                "row_header_level": 1 + seed % 2,
                "row_headers": [["Model"] * (seed % 2) + row[:1] for row in results(seed)],
                "column_headers": [["Test", "F1"], ["Test", "WER"]],
                "contents": [row[1:] for row in results(seed)],
            }
            for seed in seeds
        ]
        sentences = ["We ran it twice.", "Table 2 shows the results on the test set."]
        said = {"description": " ".join(sentences), "sentences": sentences, "class_sentence": [0, 1]}
        put(f"numericnlg/table_{split}.json", tables)
        put(f"numericnlg/table_desc_{split}.json", [{"table_id_paper": str(seed), **said} for seed in seeds])
    files = {
        "train/few-shot/train": range(5, 14),
        "development/few-shot/dev": [20],
        "test/test-CL": [21],
        "test/test-Other": [22],
    }
    for name, seeds in files.items():
        common = {"table_caption": "Table 1: Scores.", "table_column_names": ["[EMPTY]", "[BOLD] F1", "WER"]}
        tables = {
            seed: {**common, "table_content_values": results(seed), "text": "Table 1 has the scores."} for seed in seeds
        }
        put(f"scigen/{name}.json", tables)
