"""The figures overrule a model that is sure, and wrong."""

import pytest
from conftest import csv_of, profile_of, table_of

import murmur_jax
from murmur_jax.meaning.value import Aggregation, Author, Role


def aggregation(profile, name):
    decision = profile.meaning.decision("aggregation", name)
    return decision.value, decision.by, profile.adds_up(profile.table.column(name))


@pytest.mark.parametrize(
    ("figure", "believed", "decided"),
    [
        (lambda at: 5 + 7 * at * at, "flow", (Aggregation.RUNNING, Author.DATA, False)),
        (lambda at: 100 + 7 * at, "flow", (Aggregation.STOCK, Author.DATA, False)),
        (lambda at: 100 + 7 * (at % 2), "flow", (Aggregation.FLOW, Author.MODEL, True)),
        (lambda at: 100 + 7 * (at % 2), "running", (Aggregation.NONE, Author.DATA, False)),
    ],
    ids=["rises from nothing", "only rises", "rises and falls", "falls too often for a running total"],
)
def test_a_figure_that_never_falls_is_not_added_over_time(figure, believed, decided):
    text = csv_of("Year,Downloads", ((2010 + at, figure(at)) for at in range(12)))
    assert aggregation(profile_of(text, Year="time", Downloads=believed), "Downloads") == decided


def visitors(*figures, last="Mainland"):
    return csv_of("Region,Visitors", zip(["North", "South", "East", last], figures, strict=True))


def test_a_level_that_is_the_sum_of_the_rest_is_left_out_with_a_note(believe, write):
    believe("region", Region="name", Visitors="flow")
    file = write(visitors(4127, 2954, 1733, 8814))
    description = murmur_jax.describe(file, 10)
    assert "North had the most visitors (4,127)" in description.text and "Mainland" not in description.text
    assert "The three regions had 8,814 visitors in all." in description.text
    assert description.notes == ("'Mainland' under 'Region' is the total of the other rows, and is not described",)
    assert all(murmur_jax.check(file, each.path) is True for each in description.statements)


@pytest.mark.parametrize("figures", [(4, 3, 2, 9), (4000, 3000, 2000, 9000), (4127, 2954, 1733, 8790)])
def test_a_level_that_could_be_the_sum_by_chance_stays(figures):
    assert not profile_of(visitors(*figures), Region="name", Visitors="flow").meaning["Region"].levels


def test_a_totals_name_makes_up_for_a_rough_sum():
    profile = profile_of(visitors(4127, 2954, 1733, 8790, last="Nationwide"), Region="name", Visitors="flow")
    assert profile.meaning["Region"].levels == {"Nationwide": "total"}


def test_a_figure_that_is_copied_across_a_group_is_not_added():
    customers = [("Ash", 500), ("Bay", 900), ("Cove", 200)] * 4
    text = csv_of("Order,Customer,Credit,Units", ((100 + at, *own, 1 + at % 5) for at, own in enumerate(customers)))
    profile = profile_of(text, Order="id", Credit="flow", Units="flow")
    assert aggregation(profile, "Credit") == (Aggregation.RATIO, Author.DATA, False)
    assert aggregation(profile, "Units") == (Aggregation.FLOW, Author.MODEL, True)


@pytest.mark.parametrize(("header", "sign"), [("Margin (%)", ""), ("Margin", "%")])
def test_percentages_are_not_added(header, sign):
    profile = profile_of(f"Shop,{header}\nAsh,41{sign}\nBay,9{sign}\nCove,17{sign}", Shop="name", **{header: "flow"})
    assert aggregation(profile, header) == (Aggregation.RATIO, Author.DATA, False)


def test_minus_999_is_a_gap_unless_the_user_says_otherwise(believe, write):
    believe("station", Station="name", Rainfall="flow mass")
    file = write("Station,Rainfall\nAsh,41\nBay,-999\nCove,17\nDale,-999\nElm,62\nFen,30")
    description = murmur_jax.describe(file, 10)
    assert "Cove had the lowest rainfall (17), ignoring missing values." in description.text
    assert "999" not in description.text and ["-999" in note for note in description.notes] == [True]
    assert murmur_jax.check(file, "sum { all_rows ; Rainfall }") == 150
    assert murmur_jax.check(file, "min { all_rows ; Rainfall }", not_missing="-999") == -999


@pytest.mark.parametrize(
    ("cells", "believed", "role"),
    [
        (["2024-03-02", "2024-04-09"], "flow", Role.TIME),
        (["Red", "Blue"], "flow:0.9 cat:0.1", Role.CATEGORY),
        (["www.ash.example", "www.bay.example"], "name", Role.UNUSED),
        (["-3", "9000"], "rank:0.9 ratio:0.1", Role.MEASURE),
    ],
)
def test_the_cells_rule_out_a_role(cells, believed, role):
    profile = profile_of(csv_of("Shop,Extra", zip(["Ash", "Bay"], cells, strict=True)), Shop="name", Extra=believed)
    assert profile.meaning["Extra"].role is role


def test_the_user_may_add_what_the_figures_only_speak_against(write):
    file = write(csv_of("Year,Downloads", ((2010 + at, 5 + 7 * at * at) for at in range(12))))
    profile = profile_of(murmur_jax.read(file, roles={"Downloads": "additive"}), Year="time", Downloads="running")
    assert aggregation(profile, "Downloads") == (Aggregation.FLOW, Author.OPTION, True)


@pytest.mark.parametrize("header", ["Entity", "Nation"])
def test_rows_that_share_a_country_are_not_countries(header):
    rows = [(f"Land {chr(65 + at // 2)}", 1990 + at, 50 + at * at % 17) for at in range(16)]
    believed = {header: "name entity", "Year": "time", "Supply": "ratio noun main"}
    profile = profile_of(csv_of(f"{header},Year,Supply", rows), "country", **believed)
    assert (profile.entity, profile.noun) == (None, "year")
    assert profile[profile.name].noun in ("country", "nation")


def test_regions_among_countries_are_neither_ranked_nor_counted_as_countries(believe):
    believe("country", Country="name", Births="flow main")
    rows = [("South Africa", 90), ("East Asia", 700), ("High income", 800)]
    rows += [(f"Land {letter}", ord(letter)) for letter in "ABCDEFGHI"]
    description = murmur_jax.describe(table_of(csv_of("Country,Births", rows)))
    assert description.text.startswith("The table lists 10 entities apart from some totals")
    assert "South Africa had the most" in description.text
    assert description.notes[0].startswith("'East Asia' and 'High income' under 'Country' are totals")
    assert description.meaning["Births"].aggregation is Aggregation.RATIO
