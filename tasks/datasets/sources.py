"""Where each data set comes from, and how its files become examples."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from murmur_jax.errors import ReadError
from murmur_jax.meaning.results import clean
from murmur_jax.readers.webnlg import parse_xml, read_entries
from tasks.datasets.examples import Example, cells

Find = Callable[[str], Path]  # Gives a file or folder by its name under MURMUR_DATA_DIR, such as "rel2text/dev.json".
_SEEN = 971  # The first entries of WebNLG's test set are of the categories that training has.
_STAND_INS = {"logic2text/train.json": "logic2text/train.reconstructed.json"}


class Upstream(NamedTuple):
    repository: str
    commit: str
    folder: str  # Within the repository.
    licence: str

    @property
    def page(self) -> str:
        return f"https://github.com/{self.repository}/tree/{self.commit}/{self.folder}"

    @property
    def archive(self) -> str:
        return f"https://github.com/{self.repository}/archive/{self.commit}.zip"


# By their folders under MURMUR_DATA_DIR.
ORIGINS = {
    "webnlg2017": Upstream(
        "fuzihaofzh/webnlg-dataset",
        "1c777e22cc3f3f8c50ecd791c72756a53663cea8",
        "webnlg_challenge_2017",
        "CC BY-NC-SA 4.0",
    ),
    "logicnlg": Upstream("wenhuchen/LogicNLG", "4e06428eb48a68b6005cc319ff8019b273d7a894", "data", "MIT"),
    "logic2text": Upstream("czyssrs/Logic2Text", "b17c931844513f0ff08c8a800fc7968899d69912", "dataset", "MIT"),
    "numericnlg": Upstream(
        "titech-nlp/numeric-nlg", "df083c76c28a429efc5e735f20b58fae8a38002d", "data", "CC BY-SA 4.0"
    ),
    "scigen": Upstream("UKPLab/SciGen", "e4c169d910c076bbe5fd2e90e7c809d8ae2f7227", "dataset", "CC BY-NC-SA 4.0"),
    "rel2text": Upstream(
        "kasnerz/rel2text", "fdc510fbf2f6a85425cd5739d5451224262bb448", "data/full/rel2text", "Apache-2.0"
    ),
}
ZIPPED = "logicnlg/all_csv"  # Its repository holds it as a zip file.


class MissingData(ReadError):
    def __init__(self, name: str) -> None:
        origin = ORIGINS[name.partition("/")[0]]
        where = f"all_csv.zip in {origin.page.removesuffix(origin.folder)}" if name == ZIPPED else origin.page
        super().__init__(f"{name} is missing: get it from {where} and put it at $MURMUR_DATA_DIR/{name}")


def find_under(root: Path, name: str) -> Path:
    for candidate in (name, _STAND_INS.get(name, name)):
        if (root / candidate).exists():
            return root / candidate
    raise MissingData(name)


def _json(find: Find, name: str) -> Any:
    file = find(name)
    try:
        return json.loads(file.read_bytes())
    except ValueError as error:
        raise ReadError(f"{file} is not JSON: {error}") from None


def _rectangle(rows: Sequence[Sequence[str]], width: int) -> tuple[tuple[str, ...], ...]:
    return cells([[*row, *[""] * width][:width] for row in rows])


def webnlg(find: Find, split: str) -> Iterator[Example]:
    if split == "test":
        files = [find("webnlg2017/test/testdata_with_lex.xml")]
    else:
        files = sorted(find("webnlg2017/train" if split == "train" else "webnlg2017/dev").glob("*/*.xml"))
    entries = (entry for file in files for entry in read_entries(parse_xml(file.read_bytes())))
    for at, entry in enumerate(entries):
        group = "" if split != "test" else "seen" if at < _SEEN else "unseen"
        yield Example(str(at), entry.references, tuple(triple.ids for triple in entry.graph.listed), group=group)


def logicnlg(find: Find, split: str) -> Iterator[Example]:
    """The linked columns are left behind, since they come from the references."""
    index, folder = _logicnlg_index(find, split), find(ZIPPED)
    for name, entries in index.items():
        header, *rows = (
            line.split("#") for line in (folder / name).read_text(encoding="utf-8").strip("\n").split("\n")
        )
        references = tuple(entry[0] for entry in entries)
        yield Example(name, references, title=entries[0][2], header=(*header,), rows=_rectangle(rows, len(header)))


def _logicnlg_index(find: Find, split: str) -> dict[str, list]:
    return _json(find, f"logicnlg/{split.replace('validation', 'val')}_lm.json")


def logic2text(find: Find, split: str) -> Iterator[Example]:
    """One example for each form, with its table's id. Training leaves out the tables that LogicNLG evaluates on."""
    entries = _json(find, f"logic2text/{split.replace('validation', 'valid')}.json")
    held_out = {*_logicnlg_index(find, "validation"), *_logicnlg_index(find, "test")} if split == "train" else ()
    for entry in entries:
        if (name := entry["url"].rpartition("/")[2]) not in held_out:
            header, path = tuple(entry["table_header"]), entry["logic_str"]
            rows = _rectangle(entry["table_cont"], len(header))
            yield Example(name, (entry["sent"],), title=entry["topic"], header=header, rows=rows, path=path)


def rel2text(find: Find, split: str) -> Iterator[Example]:
    for at, record in enumerate(_json(find, f"rel2text/{split.replace('validation', 'dev')}.json")["data"]):
        if all(triple := tuple(part.strip() for part in re.split(r"<(?:head|rel|tail)>", record["in"])[1:])):
            yield Example(str(at), (record["out"],), (triple,))


def numericnlg(find: Find, split: str) -> Iterator[Example]:
    """The reference is the sentences that draw on the table. The marked entity and metrics are left behind."""
    name = split.replace("validation", "val")
    tables = _json(find, f"numericnlg/table_{name}.json")
    texts = {text["table_id_paper"]: text for text in _json(find, f"numericnlg/table_desc_{name}.json")}
    for table in tables:
        text = texts[table["table_id_paper"]]
        drawn = [
            sentence for sentence, kind in zip(text["sentences"], text["class_sentence"], strict=False) if kind == 1
        ]
        names, subjects = _row_headers(table["row_headers"])
        header = (*names, *(" ".join(level for level in path if level != "-") for path in table["column_headers"]))
        rows = [[*subject, *row] for subject, row in zip(subjects, table["contents"], strict=False)]
        yield Example(
            table["table_id_paper"],
            (" ".join(drawn) or text["description"],),
            title=f"{table['table_name']}: {table['caption']}",
            header=header,
            rows=_rectangle(rows, len(header)),
            subjects=len(names),
            group="single" if table["row_header_level"] == 1 else "composed",
            description=text["description"],
        )


def _row_headers(paths: Sequence[Sequence[str]]) -> tuple[list[str], list[tuple[str, ...]]]:
    """Levels as columns. One that is the same in every row, such as "Method", is the header of the next."""
    levels = list(zip(*_rectangle(paths, max(map(len, paths))), strict=True))
    names: list[str] = []
    columns, name = [], ""
    for level in levels:
        if len(set(level)) == 1 and level is not levels[-1]:
            name = level[0].strip("-")
        else:
            is_free = name and name.casefold() not in map(str.casefold, names)
            names.append(" ".join(name.split()) if is_free else f"Row header {len(names) + 1}")
            columns.append(level)
            name = ""
    return names, list(zip(*columns, strict=True))


def scigen(find: Find, split: str) -> Iterator[Example]:
    """The few-shot setting, without the tables that numericNLG evaluates on."""
    files = {"train": ["train/few-shot/train"], "validation": ["development/few-shot/dev"]}
    entries = [
        e
        for name in files.get(split, ["test/test-CL", "test/test-Other"])
        for e in _json(find, f"scigen/{name}.json").values()
    ]
    held_out = [_traits(each) for name in ("validation", "test") for each in numericnlg(find, name)]
    for at, entry in enumerate(entries):
        header = tuple(entry["table_column_names"])
        rows = _rectangle(entry["table_content_values"], len(header))
        example = Example(f"{split}-{at}", (entry["text"],), title=entry["table_caption"], header=header, rows=rows)
        caption, figures = _traits(example)
        if not any(
            (len(caption) > 40 and caption == other)
            or len(figures & theirs) >= max(4, 0.6 * min(len(figures), len(theirs)))
            for other, theirs in held_out
        ):
            yield example


def _traits(example: Example) -> tuple[str, set[str]]:
    """What two copies of a table share, though they come from different versions of a paper."""
    caption = re.sub(r"^table\d+", "", re.sub(r"\W", "", clean(example.title).lower()))
    return caption, set(re.findall(r"\d+\.\d+", " ".join(cell for row in example.rows for cell in row)))


class SourceReader(NamedTuple):
    read: Callable[[Find, str], Iterator[Example]]
    folders: tuple[str, ...]  # Its own, and then any other that it reads.
    splits: tuple[str, ...] = ("train", "validation", "test")


SOURCES = {
    "webnlg": SourceReader(webnlg, ("webnlg2017",)),
    "logicnlg": SourceReader(logicnlg, ("logicnlg",)),
    "logic2text": SourceReader(logic2text, ("logic2text", "logicnlg")),
    "numericnlg": SourceReader(numericnlg, ("numericnlg",)),
    "scigen": SourceReader(scigen, ("scigen", "numericnlg")),
    "rel2text": SourceReader(rel2text, ("rel2text",)),
}
