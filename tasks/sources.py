"""Finds the data sets on disk, and reads them."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from murmur_jax.data.table import Table
from murmur_jax.data.webnlg import Entry, parse_xml, read_entries
from murmur_jax.errors import ReadError

_LOGIC2TEXT = "https://github.com/czyssrs/Logic2Text/tree/b17c931844513f0ff08c8a800fc7968899d69912/dataset"
_LOGICNLG = "https://github.com/wenhuchen/LogicNLG/tree/4e06428eb48a68b6005cc319ff8019b273d7a894"
_WEBNLG = "https://github.com/fuzihaofzh/webnlg-dataset/tree/1c777e22cc3f3f8c50ecd791c72756a53663cea8"
_REL2TEXT = "https://github.com/kasnerz/rel2text/tree/fdc510fbf2f6a85425cd5739d5451224262bb448/data/full/rel2text"


class RawTable(NamedTuple):
    id: str
    title: str
    header: list[str]
    rows: list[list[str]]

    def read(self) -> Table:
        return Table.from_rows(self.header, self.rows, title=self.title)


class GoldTable(NamedTuple):
    table: RawTable
    forms: list[str]  # The logical forms that people wrote about it.
    sentences: list[str]  # What they wrote for each form.


def find(origin: str, *names: str) -> Path:
    """The first of these files that is in MURMUR_DATA_DIR."""
    root = os.environ.get("MURMUR_DATA_DIR")
    for name in names:
        if root and (Path(root) / name).exists():
            return Path(root) / name
    raise ReadError(f"{names[0]} is missing: get it from {origin} and put it at $MURMUR_DATA_DIR/{names[0]}")


def _logicnlg_index(split: str) -> dict[str, list]:
    name = {"valid": "val", "validation": "val"}.get(split, split)
    return json.loads(find(f"{_LOGICNLG}/data", f"logicnlg/{name}_lm.json").read_text(encoding="utf-8"))


def logicnlg(split: str) -> list[RawTable]:
    folder = find(f"all_csv.zip in {_LOGICNLG}", "logicnlg/all_csv")
    tables = []
    for name, references in _logicnlg_index(split).items():
        header, *rows = (
            line.split("#") for line in (folder / name).read_text(encoding="utf-8").strip("\n").split("\n")
        )
        tables.append(RawTable(name, references[0][2], header, rows))
    return tables


def logic2text(split: str) -> list[GoldTable]:
    """A split's forms by table. Training leaves out the tables that LogicNLG evaluates on."""
    name = {"val": "valid", "validation": "valid"}.get(split, split)
    file = find(_LOGIC2TEXT, f"logic2text/{name}.json", f"logic2text/{name}.reconstructed.json")
    held_out = {*_logicnlg_index("val"), *_logicnlg_index("test")} if split == "train" else set()
    tables: dict[str, GoldTable] = {}
    for entry in json.loads(file.read_text(encoding="utf-8")):
        table = RawTable(entry["url"].rpartition("/")[2], entry["topic"], entry["table_header"], entry["table_cont"])
        if table.id not in held_out:
            gold = tables.setdefault(table.id, GoldTable(table, [], []))
            gold.forms.append(entry["logic_str"])
            gold.sentences.append(entry["sent"])
    return list(tables.values())


def webnlg(split: str) -> list[Entry]:
    name = {"val": "dev", "valid": "dev", "validation": "dev"}.get(split, split)
    folder = find(f"webnlg_challenge_2017 in {_WEBNLG}", f"webnlg2017/{name}")
    files = [folder / "testdata_with_lex.xml"] if name == "test" else sorted(folder.glob("*/*.xml"))
    return [entry for file in files for entry in read_entries(parse_xml(file.read_bytes()))]


def rel2text(split: str) -> list[tuple[list[str], str]]:
    """Single triples, each with its sentence."""
    name = {"val": "dev", "valid": "dev", "validation": "dev"}.get(split, split)
    records = json.loads(find(_REL2TEXT, f"rel2text/{name}.json").read_text(encoding="utf-8"))["data"]
    triples = ([part.strip() for part in re.split(r"<(?:head|rel|tail)>", record["in"])[1:]] for record in records)
    return [(triple, record["out"]) for triple, record in zip(triples, records, strict=True) if all(triple)]
