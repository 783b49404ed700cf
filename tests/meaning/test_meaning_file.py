"""Saving and reading the meaning file."""

import dataclasses
import json
import tomllib

import numpy as np
import pytest
from conftest import table_of
from hypothesis import given
from hypothesis import strategies as st

from murmur_jax import ReadError
from murmur_jax.data.table import Table
from murmur_jax.meaning.file import decide_role, from_dict, to_dict, to_toml
from murmur_jax.meaning.given import MAX_MEANING_BYTES, read_meaning
from murmur_jax.meaning.value import Aggregation, Author, ColumnMeaning, Decision, Form, Meaning, Role, decide

ORDERS = table_of("Order ID,Date,Arm,Units\n1,2024-01-05,a,3\n2,2024-02-07,b,5")
UNITS = ("columns", "Units")


def values_of(meaning):
    return {key: decision.value for key, decision in meaning.decisions.items()}


def loaded(text, table=ORDERS):
    return from_dict(tomllib.loads(text), table)


def test_a_saved_line_says_who_decided_it():
    meaning = Meaning.of(
        decide(Author.DATA, "Units", better="high", unit="", role=Role.MEASURE),
        [Decision(UNITS, "aggregation", Aggregation.NONE, Author.MODEL, 0.62, "flow")],
    )
    assert to_toml(meaning, ORDERS).endswith(
        '[columns."Arm"]\n\n[columns."Units"]\nrole = "measure"  # data\n'
        'aggregation = "none"  # model, 62%; perhaps flow\nbetter = "high"  # data\n'
    )
    assert to_dict(meaning)["decided_by"]["columns"]["Units"]["aggregation"] == "model, 62%; perhaps flow"


def test_a_stand_in_phrase_is_commented_out_unless_the_user_gave_it():
    guessed = [*decide(Author.MODEL, "Units", phrase="Units", form=Form.QUOTED)]
    text = to_toml(Meaning.of(guessed), ORDERS)
    assert '# phrase = "Units"' in text and not loaded(text).decisions
    text = to_toml(Meaning.of(decide(Author.OPTION, "Units", phrase="sold"), guessed), ORDERS)
    assert values_of(loaded(text)) == {(UNITS, "phrase"): "sold"}


def test_every_field_survives_saving():
    stated = [
        *decide(Author.OPTION, **{f.name: getattr(Meaning(), f.name) for f in dataclasses.fields(Meaning)[:-3]}),
        *decide(Author.OPTION, "Units", **dataclasses.asdict(ColumnMeaning(importance=np.float32(0.5)))),
    ]
    meaning = Meaning.of(stated)
    assert values_of(loaded(to_toml(meaning, ORDERS))) == values_of(meaning)
    assert values_of(from_dict(json.loads(json.dumps(to_dict(meaning))), ORDERS)) == values_of(meaning)


TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from("\"'\\\n\r\t\0\x1b\x7f.#[]{}= \u2028"), max_size=12)


@given(st.lists(TEXTS, min_size=1, max_size=3), TEXTS, TEXTS)
def test_any_text_stays_text(headers, cell, phrase):
    table = Table.from_rows(headers, [["1"] * len(headers)])
    name = table.columns[-1].name
    meaning = Meaning.of(
        decide(Author.MODEL, noun=phrase, main=name, time=(name,)),
        decide(Author.MODEL, name, missing=(cell, phrase), values={cell: phrase}, levels={cell: "plan"}),
        [Decision(("metrics", cell), "phrase", phrase + "!", Author.MODEL, 0.5, cell)],
    )
    assert values_of(loaded(to_toml(meaning, table), table)) == values_of(meaning)


def test_kind_readings():
    meaning = loaded("""
        table.time = "date"
        columns.orderid = {role = "Identifier", missing = [-1, "?"], yes = 1, levels = {Gone = "TOTAL"}}
        columns.arm.role = "treatment"
        columns.units = {role = "outcome", aggregation = "Stock"}
        metrics.Absent.role = "additive"
    """)
    assert (meaning.time, meaning.main, meaning.treatment) == (("Date",), "Units", "Arm")
    assert meaning["Order ID"] == ColumnMeaning(Role.IDENTIFIER, missing=("-1", "?"), yes="1", levels={"Gone": "total"})
    assert meaning["Arm"].role is Role.CATEGORY
    assert meaning["Units"] == ColumnMeaning(Role.MEASURE, Aggregation.STOCK)
    assert meaning.metrics["Absent"] == ColumnMeaning(Role.MEASURE, Aggregation.FLOW)
    assert decide_role(Author.OPTION, "Units", "outcome") == [Decision((), "main", "Units", Author.OPTION)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2\nnew = 1", "version 1, not 2; upgrade"),
        ("version = true", "write version = 1"),
        ("[colums.Units]", "unknown key 'colums'; did you mean 'columns'"),
        ("noun = 'order'", r"belongs under \[table\]"),
        ("columns = 3", "columns: must be a section"),
        ("columns.Units = 'measure'", 'columns."Units": must be a section'),
        ("[columns.Unit]", "no column 'Unit'; did you mean 'Units'"),
        ("table.time = ['Day']", "table.time: the table has no column 'Day'"),
        ("columns.Units.rol = 'x'", "did you mean 'role'"),
        ("columns.Units.role = 'amount'", "columns.\"Units\".role: must be one of name, .*, not 'amount'"),
        ("columns.Units.phrase = 3", "must be text"),
        ("columns.Units.importance = nan", "must be a number"),
        ("columns.Units.is_relative = 'yes'", "true or false"),
        ("columns.Units.levels.A = 'sum'", "one of total"),
        ("columns.Units.frame = 'was sold'", "holds {} once"),
        ("columns.Units.role = 'outcome'\ntable.main = 'Arm'", 'table.main: it is given as both "Arm" and "Units"'),
        ("metrics.A.role = 'outcome'", "only a column"),
        ("[table", "not valid TOML: .*"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_errors_name_the_file_the_key_and_the_fix(write, text, message):
    with pytest.raises(ReadError, match=f"m.toml: .*{message}") as error:
        read_meaning(write(text, "m.toml"), ORDERS)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    meaning = read_meaning(write('[table]\r\nnoun = "café"\r\n'.encode(encoding), "m.txt"), ORDERS)
    assert [*meaning.decisions.values()] == [Decision((), "noun", "café", Author.FILE)]


def test_empty_missing_and_huge_files(write, tmp_path):
    assert read_meaning(write("", "m.toml"), ORDERS) == Meaning()
    for file, message in [
        (tmp_path / "absent.toml", "No such file"),
        (write("#" * (MAX_MEANING_BYTES + 1), "huge.toml"), "limit of 10 MB"),
        (write("[1]", "m.json"), "neither a meaning file"),
    ]:
        with pytest.raises(ReadError, match=message):
            read_meaning(file, ORDERS)


def test_a_meaning_given_directly_becomes_the_users():
    built = read_meaning(Meaning(noun="order", columns={"units": ColumnMeaning(role=Role.MEASURE)}), ORDERS)
    assert values_of(built) == {((), "noun"): "order", (UNITS, "role"): Role.MEASURE}
    edited = dataclasses.replace(Meaning.of(decide(Author.MODEL, noun="row", main="")), noun="sale")
    assert [*read_meaning(edited, ORDERS).decisions.values()] == [*decide(Author.FILE, noun="sale", main="")]
    with pytest.raises(ReadError, match=r"meaning: .*no column 'Price'"):
        read_meaning(Meaning(columns={"Price": ColumnMeaning()}), ORDERS)
