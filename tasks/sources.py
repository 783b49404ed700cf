"""Finds the data sets on disk, and reads Logic2Text and LogicNLG."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from murmur_jax.data.table import Table
from murmur_jax.errors import ReadError

_LOGIC2TEXT = "https://github.com/czyssrs/Logic2Text/tree/b17c931844513f0ff08c8a800fc7968899d69912/dataset"
_LOGICNLG = "https://github.com/wenhuchen/LogicNLG/tree/4e06428eb48a68b6005cc319ff8019b273d7a894"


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
            tables.setdefault(table.id, GoldTable(table, [])).forms.append(entry["logic_str"])
    return list(tables.values())
