"""What a user can say of a table's meaning, through the command."""

import json
import re

import pytest
from conftest import csv_of

import murmur_jax
from murmur_jax.meaning.value import Aggregation, Author, Role

SHOPS = "Shop,Region,Units,Price\nAsh,North,41,2.5\nBay,South,9,4\nCove,North,17,3.5\nDale,South,30,9\nElm,North,5,1"
NEXT_MONTH = SHOPS.replace("Bay,South,9", "Bay,South,77") + "\nFen,South,12,6"
USES = dict(Shop="name", Units="flow main", Price="ratio")
DAILY = csv_of("Date,Shop,Units", ((f"2024-03-0{1 + at}", "Ash", units) for at, units in enumerate([5, 2, 8, 1, 9, 3])))


@pytest.fixture
def shops(believe, write):
    believe("shop", **USES)
    return write(SHOPS)


def values_of(meaning):
    return {key: decision.value for key, decision in meaning.decisions.items()}


def test_an_unsure_sum_is_not_made_and_its_note_says_how_to_allow_it(shops, believe, murmur, write):
    believe("shop", **USES | dict(Units="flow:0.7 ratio:0.3 main", Price="flow:0.6 ratio:0.4"))
    _, out, err = murmur("describe", shops, "-n", 30, "--format", "json")
    assert "Ash had the most units (41)" in out and "sum {" not in out
    [note] = err.splitlines()
    line = re.fullmatch(r".*unsure whether 'Units' may be summed.* put (.+) in a --meaning file", note)[1]
    code, out, err = murmur("describe", shops, "-n", 30, "--meaning", write(line, "m.toml"))
    assert (code, err) == (0, "") and "share of units, with 63 of 102" in out


def test_a_label_changes_the_words_and_no_role(shops, murmur):
    plain, labelled = (murmur_jax.understand(shops, labels=labels) for labels in ({}, {"Units": "number sold"}))
    changed = {key for key, value in values_of(labelled).items() if values_of(plain).get(key) != value}
    assert changed == {(("columns", "Units"), "phrase"), (("columns", "Units"), "form")}
    _, out, _ = murmur("describe", shops, "-n", 30, "--label", "Units=number sold")
    assert "Ash had the highest number sold (41)" in out and "share of number sold, with 63 of 102" in out


def test_a_column_that_is_said_to_be_a_time_gives_a_trend(believe, murmur, write):
    believe(V2="ratio", V3="ratio main")
    file = write(csv_of("V2,V3", enumerate([10, 14, 19, 25, 33, 40], 1)))
    assert "rose" not in murmur("describe", file)[1]
    assert re.search(r"rose from 10 .* to 40 .*, up 300%", murmur("describe", file, "--role", "V2=time")[1])


def test_a_saved_meaning_gives_the_same_text_whatever_the_model_later_believes(shops, believe, murmur, write):
    files, saved = (shops, write(NEXT_MONTH, "next.csv")), shops.with_name("shops.toml")
    before = [murmur("describe", file, "-n", 8) for file in files]
    assert murmur("inspect", shops, "--save-meaning", saved)[0] == 0
    assert [murmur("describe", file, "-n", 8, "--meaning", saved) for file in files] == before
    believe("game", Units="id", Price="flow main")
    assert murmur("describe", shops, "-n", 8) != before[0]
    assert [murmur("describe", file, "-n", 8, "--meaning", saved) for file in files] == before
    assert "Bay had the most units (77)" in before[1][1]


def test_saving_overwrites_only_the_meaning_file_that_was_read(shops, murmur, write):
    notes, own = write("kept", "notes.toml"), write('table.noun = "kiosk"', "own.toml")
    for target, more in ((notes, []), (notes, ["--meaning", own]), (own, []), (shops, []), (shops, ["--meaning", own])):
        before = target.read_bytes()
        code, out, err = murmur("inspect", shops, "--save-meaning", target, *more)
        assert (code, out, err.count("\n"), target.read_bytes()) == (2, "", 1, before)
    assert murmur("describe", shops, "--meaning", own, "-o", own)[0] == 2
    assert murmur("inspect", shops, "--save-meaning", own, "--meaning", own)[0] == 0
    assert 'noun = "kiosk"' in own.read_text() and '[columns."Units"]' in own.read_text()


def test_a_partial_file_overrides_only_what_it_names_and_an_option_overrides_it(shops, write):
    file = write('[columns.Price]\nbetter = "low"\nunit = "EUR"', "m.toml")
    price, meaning = ("columns", "Price"), murmur_jax.understand(shops, meaning=file, units={"Price": "GBP"})
    stated = {(price, "better"): "low", (price, "unit"): "GBP"}
    assert values_of(meaning) == values_of(murmur_jax.understand(shops)) | stated
    authors = [meaning.decision(field, "Price").by for field in ("unit", "better", "role")]
    assert authors == [Author.OPTION, Author.FILE, Author.MODEL]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('columns.Shop.role = "measure"', "column 'Shop' cannot have role = 'measure'.* it holds 'Ash'"),
        ('columns.Date.role = "rank"', "it holds dates"),
        ('columns.Units.aggregation = "running"', "it often falls"),
        ('columns.Units.yes = "1"', "it has 6 values"),
        ('columns.Unit.role = "measure"', "did you mean 'Units'"),
        ('table.key = "Shop"', "it has repeats or gaps"),
        ('table.weight = "Shop"', "it holds 'Ash'"),
        ('table.time = ["Date", "Units"]', "not a year with its quarter"),
    ],
)
def test_a_contradiction_gets_one_line(believe, murmur, write, line, cause):
    believe(Date="time", Units="flow")
    file, meaning = write(DAILY), write(line, "m.toml")
    for command in ("describe", "inspect"):
        code, out, err = murmur(command, file, "--meaning", meaning)
        assert (code, out, err.count("\n")) == (2, "", 1)
        assert re.search(cause, err)


def test_gaps_in_a_meaning_file_reach_check_and_a_saved_report(shops, murmur, write):
    file, report = write(SHOPS.replace(",17,", ",888,")), shops.with_name("report.json")
    meaning, total = write("columns.Units.missing = [888]", "m.toml"), "sum { all_rows ; Units }"
    assert murmur("check", file, total)[1] == "973\n"
    assert murmur("check", file, total, "--meaning", meaning)[1] == "85\n"
    murmur("describe", file, "--meaning", meaning, "--format", "json", "-o", report)
    for more in ([], ["--meaning", meaning]):
        code, out, _ = murmur("check", file, "--report", report, *more)
        assert code == 0 and "holds: Ash had the most units (41)" in out
    report.write_text(json.dumps({**json.loads(report.read_text()), "meaning": None}))
    assert [murmur("check", file, "--report", report, *more)[0] for more in ([], ["--meaning", meaning])] == [1, 0]


def test_a_report_records_the_meaning_and_the_options_that_made_it(shops, murmur, write):
    file = write(SHOPS.replace(",17,", ",888,"))
    _, out, _ = murmur("describe", file, "--missing", "888", "--label", "Units=boxes", "--format", "json")
    report = json.loads(out)
    assert report["options"] == {"missing": ["888"]}
    units, authors = (part["columns"]["Units"] for part in (report["meaning"], report["meaning"]["decided_by"]))
    assert (units["role"], units["aggregation"], units["phrase"]) == (Role.MEASURE, Aggregation.FLOW, "boxes")
    assert authors["phrase"] == "option" and authors["role"].startswith("model")
    assert murmur_jax.describe(file, meaning=report["meaning"], **report["options"]).text == report["text"]
    assert murmur("check", file, "--report", write(out, "report.json"))[0] == 0
