"""Formats other than CSV, and the options that override reading."""

import datetime
import io
import json
import random
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest
from conftest import profile_of
from hypothesis import given, settings
from hypothesis import strategies as st

from murmur_jax import ReadError, check, read, read_all
from murmur_jax.meaning.value import Role
from murmur_jax.readers import delimited, workbook

SHOPS = pd.DataFrame({"Shop": ["Mill", "Café", "Forge"], "Sales": [80.5, None, 1200.0]})
RECORDS = [{"Shop": "Mill", "Sales": 80.5}, {"Shop": "Café"}, {"Shop": "Forge", "Sales": 1200}]


def contents(table):
    return {c.name: [c.literal(code) if code >= 0 else None for code in c.codes] for c in table.columns}


def book(*sheets, change=lambda page: None):
    made, data = openpyxl.Workbook(), io.BytesIO()
    made.remove(made.active)
    for name, rows in sheets:
        page = made.create_sheet(name)
        for row in rows:
            page.append(row)
    change(page)
    made.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"count": 3, "results": RECORDS}, indent=2).encode("utf-16")),
        ("a.json", json.dumps({"status": "ok", "data": {"page": 1, "items": RECORDS}})),
        ("a.json", SHOPS.set_index("Shop").to_json(orient="table")),
        *(("a.json", SHOPS.to_json(orient=orient)) for orient in ("columns", "split")),
        ("a.jsonl", "\r\n\r\n".join(map(json.dumps, RECORDS))),
        ("a.parquet", SHOPS.set_axis([7, 2, 5]).to_parquet()),
        ("a.parquet", SHOPS.set_index("Shop").reset_index().astype({"Shop": "category"}).to_parquet()),
        (
            "a.xlsx",
            book(("S", [[], [None, "Shop", "Sales"], [None, "Mill", 80.5], [None, "Café"], [None, "Forge", 1200]])),
        ),
        ("a.md", "# Shops\n\nShop | Sales\n:--|--:\n**Mill** | 80.5\n[Café](x) | \nForge | `1,200`\n\nThe end."),
        ("a.html", SHOPS.to_html(index=False)),
        (
            "a.xls",
            "<table><tr><td>Shop<td>Sales<tr><td>Mill<sup><a href=x>1</a></sup>"
            "<td><span style='display: none'>0</span>80.5"
            "<tr><td>Caf&eacute;<td>&nbsp;<tr><td>Forge<td>1,200</table>",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 10 else "",
)
def test_every_format_gives_the_same_table_from_a_file_and_from_stdin(write, monkeypatch, name, content):
    wanted = {"Shop": ["Mill", "Café", "Forge"], "Sales": ["80.5", None, "1200"]}
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(write(content, name).read_bytes())))
    assert contents(read(write(content, name))) == contents(read("-")) == wanted


@pytest.mark.parametrize(
    ("value", "number_format", "literal", "unit"),
    [
        (0.075, "0%", "7.5", "%"),
        (-1200.456, "[$€-407]#,##0.00;[Red](#,##0.00)", "-1200.456", "€"),
        (0.1 + 0.2, "General", "0.3", ""),
        (12, '0.0 "kg"', "12", "kg"),
        (2_500_000, '0.0,,"M"', "2500000", ""),
        (2134, "00000", "02134", ""),
        (datetime.datetime(2022, 3, 5), "m/d/yy", "2022-03-05", ""),
        (datetime.datetime(2022, 3, 1), "mmm-yy", "2022-03", ""),
        (datetime.timedelta(hours=26, seconds=5), "[h]:mm:ss", "26:00:05", ""),
    ],
)
def test_number_formats(write, value, number_format, literal, unit):
    data = book(
        ("S", [["Item", "Value"], ["a", value]]), change=lambda p: setattr(p["B2"], "number_format", number_format)
    )
    table = read(write(data, "a.xlsx"))
    assert (contents(table)["Value"], table.column("Value").unit) == ([literal], unit)


def test_merged_cells_make_titles_headers_and_groups(write):
    rows = [["Plants"], ["Region", "Plant", "2023"], [None, None, "Q1"], [None, None, "Output", "Defects"]]
    rows += [["North", "Arden", 410, 12], [None, "Brook", 980], ["Closed since"], ["South", "Dale", 5, 1]]
    merges = ("A1:D1", "A2:A4", "B2:B4", "C2:D2", "C3:D3", "A5:A6", "D5:D6", "A7:D7")
    table = read(write(book(("My plants", rows), change=lambda page: [*map(page.merge_cells, merges)]), "a.xlsx"))
    assert table.title == "Plants"
    assert contents(table) == {
        "Region": ["North", "North", "South"],
        "Plant": ["Arden", "Brook", "Dale"],
        "2023 Q1 Output": ["410", "980", "5"],
        "2023 Q1 Defects": ["12", None, "1"],
    }
    assert list(table.origin.references(2, "", table.every_row, 9)) == ["'My plants'!C5:C6", "'My plants'!C8"]


def test_sheets(write):
    sheets = [
        ("Read me", [["Hello"]]),
        ("A", [["x", "y"], ["p", 1]]),
        ("B", [["x", "z"], ["q", 2]]),
        ("C", [["x"], [3]]),
    ]
    file = write(book(*sheets, change=lambda page: setattr(page, "sheet_state", "hidden")), "a.xlsx")
    assert [table.origin.name for table in read_all(file)] == ["A", "B"]
    assert "Read me" in read_all(file)[0].notes[0]
    assert check(file, "sum { all_rows ; z }") == 2 and check(file, "sum { all_rows ; x }", sheet="c") == 3
    with pytest.raises(ReadError, match="--sheet"):
        check(file, "count { all_rows }")


def test_html_spans_and_caption(write):
    page = """<table><caption>Scores</caption><tr><th rowspan=2>Model<th colspan=2>Dev<tr><th>EM<th>F1
        <tr><th>Pica<td>61<td>70<tr><th>Sitta<br>XL<td>78<td>86<tfoot><tr><td>Total<td>139<td>156</table>"""
    table = read(write(page, "a.html"))
    assert (table.title, contents(table)) == (
        "Scores",
        {"Model": ["Pica", "Sitta XL"], "Dev EM": ["61", "78"], "Dev F1": ["70", "86"]},
    )


def test_an_archive_that_unpacks_too_far_is_refused_unread(write, monkeypatch):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 3_000_000)
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 2_000_000)
    with pytest.raises(ReadError, match="unpacks to more than the limit"):
        read(write(data.getvalue(), "a.xlsx"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", book(("S", [["a", "b"], [1, "=A2*2"]])), "S!B2 has no saved value"),
        ("a.xlsx", b"PK\x03\x04 cut short", "XLSX"),
        ("a.xls", b"\xd0\xcf\x11\xe0....", "old or locked"),
        ("a.parquet", b"PAR1....", "Parquet"),
        ("a.json", '[{"a": 1},', "not JSON"),
        ("a.json", '{"a": [{"x": 1}], "b": [{"x": 2}]}', "--sheet"),
        ("a.json", "[1, 2]", "no records"),
        ("a.html", "<p>Hello", "no table"),
        ("a.tsv", 'Title\tPlays\n"Heroes\t1\nB\t2\n12" Mix\t3', "line 4 has a stray quote"),
        ("a.md", "a|b\n-|-\nx|y|z", "line 3"),
        ("a.csv", ",".join(f"c{i}" for i in range(2001)) + "\n1", "limit is 2,000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_refusals_name_the_cause(write, name, content, cause):
    with pytest.raises(ReadError, match=cause):
        read(write(content, name))


@settings(max_examples=60)
@given(
    st.recursive(
        st.none() | st.integers() | st.text(max_size=3),
        lambda part: st.lists(part) | st.dictionaries(st.text(max_size=2), part),
    )
)
def test_any_json_is_a_table_or_a_clear_error(tmp_path_factory, document):
    file = tmp_path_factory.getbasetemp() / "any.json"
    file.write_text(json.dumps(document))
    try:
        assert len(read(file)) > 0
    except ReadError as error:
        assert str(file) in str(error)


@pytest.mark.parametrize("seed", range(30))
def test_a_long_file_is_split_as_a_short_one_is(monkeypatch, seed):
    rng = random.Random(seed)
    usual, odd = ["12", "", "a b", '"x,y"', " 7"], ['"two\nlines"', '"say ""hi"""', '5" nail', ' "q,r"', "-"]
    fields = usual + rng.sample(odd, rng.randint(0, 2))
    lines = [",".join(rng.choices(fields, k=3)) for _ in range(300)]
    for line in rng.sample(["", "short", "--,--,--", "a,b,c,d"], rng.randint(0, 2)):
        lines.insert(rng.randrange(300), line)
    text = rng.choice(["\n", "\r\n"]).join(["Title", "a,b,c", *lines, "1,2,3"])
    whole = delimited.read_delimited(text, ",").lines()
    monkeypatch.setattr(delimited, "_EDGE", 60)
    monkeypatch.setattr(delimited, "_BLOCK", 700)
    assert delimited.read_delimited(text, ",").lines() == whole


def test_sums_of_full_precision_floats_are_exact():
    numbers = [random.Random(seed).uniform(-1, 1) * 10 ** (seed % 9 - 4) for seed in range(200)]
    total = check(pd.DataFrame({"x": numbers}), "sum { all_rows ; x }")
    assert abs(total - sum(Decimal(repr(number)) for number in numbers)) < Decimal("1e-22")


def test_options_override_each_decision(write):
    file = write("Report,draft,\n1,2,3\nAsh,-999,12\nBay,4,-\nTotal,4,12")
    options = {"header_line": 2, "missing": ["-999"], "roles": {"2": "additive"}, "labels": {"2": "faults"}}
    table = read(file, **options, better={"2": "low"}, units={"3": "kg"}, noun="teams")
    profile = profile_of(table, **{"1": "name", "3": "ratio"})
    faults, weights = (profile.table.column(name) for name in "23")
    assert contents(table) == {"1": ["Ash", "Bay"], "2": [None, "4"], "3": ["12", None]}
    assert (profile.roles[faults], profile.label(faults), profile.is_better_low(faults)) == (
        Role.MEASURE,
        "faults",
        True,
    )
    assert profile.adds_up(faults)
    assert (profile.noun, profile[weights].unit) == ("team", "kg")
    assert contents(read(file, header_line=2, keep_rows=True, text=["3"], not_missing=["-"]))["3"] == ["12", "-", "12"]
    with pytest.raises(ReadError, match="cannot have role = 'measure'"):
        read(file, header_line=2, roles={"1": "measure"})
    with pytest.raises(ReadError, match="did you mean"):
        read(file, header_line=2, labels={"22": "x"})


def test_two_digit_spans_are_years_only_when_they_cross_the_century(write):
    def labels(header):
        profile = profile_of(read(write(f"{header}\n1,2")), **dict.fromkeys(header.split(","), "flow"))
        return [*map(profile.label, profile.columns)]

    assert labels("deaths_85_99,deaths_00_14") == ["deaths in 1985–1999", "deaths in 2000–2014"]
    assert labels("pop_00_14,pop_15_64") == ["population for 00–14", "population for 15–64"]
