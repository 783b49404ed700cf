import csv
import io
from decimal import Decimal

import pandas as pd
import pytest
from conftest import profile_of, table_of
from hypothesis import given
from hypothesis import strategies as st

from murmur_jax import ReadError, Table, check, read
from murmur_jax.data import cells
from murmur_jax.data.cells import Kind

CLEAN = "Shop,Sales,Opened\nCafé,1200.5,2020-01-28\nMill,80,2021-02-03\nForge,7.25,2019-12-01\n"


def contents(table):
    return {
        column.name: [column.literal(code) if code >= 0 else None for code in column.codes] for column in table.columns
    }


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "|"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("é", "e\u0301"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sales by shop,,\nExported: Monday,,\n,,\n" + CLEAN + "\nSource: tills, 2021\n",
        CLEAN + "Total,1287.75,\n",
        CLEAN + ",1287.75,\n",
        CLEAN + "All shops,1287.75,\n",
        CLEAN + "Average,429.25,\n",
        CLEAN.replace("Mill", "Shop,Sales,Opened\nMill"),
        "Shop;Sales;Opened\nCafé;1.200,50;28.01.2020\nMill;80;03.02.2021\nForge;7,25;01.12.2019\n",
        'Shop,Sales,Opened\nCafé,"$1,200.50",1/28/2020\nMill,$80,2/3/2021\nForge,7.25,12/1/2019\n',
        'Shop,Sales,Opened\nCafé,1.2005K,"Jan 28, 2020"\nMill,80*,3 February 2021\nForge,7.25±0.1,1-Dec-2019\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, saved):
    assert contents(read(write(saved))) == contents(read(write(CLEAN, "clean.csv")))


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("7.5%", 7.5, "%"),
        ("(1,250.00)", -1250, ""),
        ("-$3", -3, "$"),
        ("− 4", -4, ""),
        ("3.8M", 3_800_000, ""),
        ("£2.5m", 2_500_000, "£"),
        ("2.4m", 2.4, "m"),
        ("12 500", 12_500, ""),
        ("1,23,456", 123_456, ""),
        ("1e-3", 0.001, ""),
        ("33.2†", 33.2, ""),
        ("3rd", 3, "th"),
        ("70 + 69 = 139", 139, ""),
        ("5,280 ft (1,609 m)", 5280, "ft"),
    ],
)
def test_numbers(text, number, unit):
    assert cells.read_cell(text) == (Kind.NUMBER, number, unit)


@pytest.mark.parametrize(
    "text", ["02134", "6.4.3", "3 - 1", "1990s", "8 (3)", "1,2", "12345678901234567890", "inf", "31 February 2020"]
)
def test_lookalikes_stay_text(text):
    assert cells.read_cell(text) is None


@given(st.text("0123456789.,:-/ ()$%eMkT±", max_size=12), st.sampled_from(".,"))
def test_a_value_reads_back_from_its_plain_text(text, decimal):
    if reading := cells.read_cell(cells.tidy(text), cells.Dialect(decimal, day_first=True)):
        table = Table.from_rows(["duration"], [[text]], decimal=decimal, dates="day-first")
        column = table.columns[0]
        assert all(column.level(column.literal(level)) == level for level in range(len(column.texts)))
        assert column.kind in (reading.kind, Kind.TEXT)


@given(
    st.lists(st.text('ab ,;"\t\n', min_size=1, max_size=6).map("x{}x".format), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_quoted_cells_keep_their_source_text(tmp_path_factory, texts, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([["Name", "N"], *([text, n] for n, text in enumerate(texts))])
    file = tmp_path_factory.getbasetemp() / "quoted.csv"
    file.write_bytes(out.getvalue().encode())
    assert read(file).column("Name").source == texts


@given(st.text('a1,;"\n .#:', max_size=40))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "any.csv"
    file.write_text(text)
    try:
        assert profile_of(read(file)).noun
    except ReadError as error:
        assert str(error).startswith(str(file))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("Team,Won\n", "only a header"),
        ("Firm,Orders\nAcorn,1\nCopse, Hedge,9\n", "line 3 has 3 fields"),
        ('Firm,Orders\n"Acorn,1\nCopse,9\nDell,2\n', "line 2 opens a quote"),
        ("Acorn,12\nCopse,9\n", "add a header row"),
        ("Firm;Orders\nAcorn;1.250\nCopse;9\n", "--decimal"),
        (b"\x7fELF\x00\x00", "not text"),
    ],
)
def test_refusals_name_the_cause(write, content, cause):
    with pytest.raises(ReadError, match=cause):
        read(write(content))


def test_ambiguous_dates_stay_text_until_an_option_settles_them(write):
    file = write("Day,N\n01/02/2024,1\n03/01/2024,2\n")
    assert read(file).column("Day").kind is Kind.TEXT
    assert "--dates" in read(file).notes[0]
    assert check(file, "max { all_rows ; Day }", dates="day-first") == "2024-02-01"
    assert check(file, "max { all_rows ; Day }", dates="month-first") == "2024-03-01"


def test_headers(write):
    table = read(write("Plants\nPlant,Output,,Score,Score\n,2022,2023,,\nAsh,1,2,3,4\nBay,5,6,7,9\n"))
    assert table.title == "Plants"
    assert [column.name for column in table.columns] == ["Plant", "Output 2022", "Output 2023", "Score", "Score (2)"]


def test_na_is_a_gap_only_among_numbers():
    assert contents(table_of("Region,N\nNA,NA\nEU,3\n,4")) == {"Region": ["NA", "EU", None], "N": [None, "3", "4"]}


def test_rows_that_only_look_like_totals_are_kept():
    assert len(table_of("Company,Pumps\nShell,40\nTotal,25\nBP,30")) == 3
    assert len(table_of("Film,Tickets\nUp,40\nTotal Recall,95\nAll Is Lost,30\nHeat,12")) == 4


def test_mixed_units_are_never_compared():
    assert table_of("Tree,Height\nAcer,172cm\nFagus,2.4m").column("Height").kind is Kind.TEXT


def test_data_frames():
    frame = pd.DataFrame(
        {"share": pd.array([0.1, None], "Float32"), "day": pd.to_datetime(["2020-01-02", None])}, index=["a", "b"]
    )
    assert list(contents(read(frame)).values()) == [["a", "b"], ["0.1", None], ["2020-01-02", None]]
    shuffled = pd.DataFrame({"n": [3, 1]}, index=[7, 2])
    assert contents(read(shuffled)) == {"n": ["3", "1"]}
    assert check(shuffled, "sum { all_rows ; n }") == Decimal(4)
    with pytest.raises(ReadError, match="no rows"):
        read(shuffled[:0])


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Storm,Wind\nAda,60\nBob,70\n2 storms,70", 2),
        ("Week,Opponent,Result\n1,Leeds,W 2-0\n2,Bye,\n3,York,Postponed", 1),
        ("Year,Venue,Winner,Score\n2001,Rome,Ada,3\n2002,not held,not held,not held\n2003,Oslo,Bea,4", 2),
        ("Guest,Food,Room,Staff\nAda,very good,very good,very good\nBea,poor,very good,poor", 2),
    ],
)
def test_rows_that_are_no_data(text, kept):
    assert len(table_of(text)) == kept


def test_spaces_separate_numbers_but_not_names(write):
    assert len(read(write("Shop Sales Staff\nMill 80 3\nForge 7 2\n")).columns) == 3
    assert len(read(write("Full name\nAda Lee\nBo Chen\n")).columns) == 1
