"""What is said of each shape of table. Every path is run on the file as the user has it."""

import datetime
import random
import re

import numpy as np
import pytest
from conftest import csv_of, profile_of, table_of

import murmur_jax
from murmur_jax.meaning.value import Role


def orders(at):
    return 100 + 5 * at + 17 * (at % 3)


DAYS = [datetime.date(2024, 2, 20) + datetime.timedelta(at) for at in range(15)]
METRICS = (("Revenue", 9000, 700), ("Offices", 3, 1))
SPEND = (("Sales", 410), ("Legal", 130), ("Design", 275))
CLASSES = [("Ash", 10, 90), ("Bay", 200, 50.5), ("Cove", 30, 70), ("Dale", 5, 99)]
SURVEY = [(at + 1, 100 + at * 37 % 50, 0.5 + at % 4 / 2) for at in range(12)]
TABLES = {
    "months": csv_of("Year,Month,Orders", ((2022 + at // 12, 1 + at % 12, orders(at)) for at in range(24))),
    "quarters": csv_of("Year,Quarter,Orders", ((2022 + at // 4, f"Q{1 + at % 4}", orders(at)) for at in range(12))),
    "days": csv_of("Year,Month,Day,Orders", ((d.year, d.month, d.day, orders(at)) for at, d in enumerate(DAYS))),
    "periods": "Country,Sales 2021,Sales 2022,Sales 2023\nAria,10,14,31\nBelm,22,21,25\nCora,9,7,4\nDun,3,5,6",
    "members": "Year,France,Spain,Italy\n2020,10,14,31\n2021,22,21,25\n2022,29,37,14",
    "long metrics": csv_of("Year,Metric,Value", ((2020 + at, m, a + b * at) for m, a, b in METRICS for at in range(4))),
    "wide metrics": "Metric,2022,2023\nRevenue,9000,12000\nOffices,4,3\nMargin %,11.5,14",
    "lone metrics": "Metric,Value\nRevenue,120000\nOffices,3",
    "budget": csv_of(
        "Department,Scenario,Spend", (row for d, s in SPEND for row in ((d, "Actual", s), (d, "Budget", s + 1000)))
    ),
    "forecast": "Year,Type,Revenue\n2019,Actual,100\n2020,Actual,130\n2021,Actual,120\n2022,Actual,160\n"
    "2023,Forecast,900\n2024,Forecast,990",
    "classes": csv_of("Class,Students,Score", CLASSES),
    "survey": csv_of("Respondent,Income,Weight", SURVEY),
    "repeats": "Seller,Orders\nAda,3\nAda,4\nBea,6\nCy,1\nDi,2",
    "currencies": "Store,Revenue,Currency\nAsh,10,USD\nBay,1000,JPY\nCove,7,USD\nDale,4000,JPY\nElm,25,USD\n"
    "Fen,2500,JPY",
    "outcome": csv_of("Customer,Churned", ((100 + at, int(at % 10 < 3)) for at in range(40))),
}
USES = {
    **dict.fromkeys(["Year", "Month", "Day"], "time"),
    **dict.fromkeys(["Country", "Department", "Class", "Seller", "Store"], "name"),
    **dict.fromkeys(["Customer", "Respondent"], "id"),
    **dict.fromkeys(["Sales 2021", "Sales 2022", "Sales 2023", "Revenue", "Spend"], "flow mass main"),
    **dict.fromkeys(["France", "Spain", "Italy"], "flow unclear members"),
    **dict.fromkeys(["Value", "2022", "2023"], "mixed"),
    **dict.fromkeys(["Score", "Income"], "ratio main"),
    "Orders": "flow main",
    "Offices": "stock",
    "Metric": "metric",
    "Churned": "flag main",
    "Students": "stock weight",
    "Weight": "ratio weight",
}


@pytest.fixture
def said(believe, write):
    """Each sentence about one of the tables, with its path."""

    def said(shape, noun="", **options):
        believe(noun, **USES)
        statements = murmur_jax.describe(file := write(TABLES[shape]), 12, **options).statements
        assert statements and all(murmur_jax.check(file, each.path) is True for each in statements)
        return {each.text: each.path for each in statements}

    return said


@pytest.mark.parametrize(
    ("shape", "derived", "span"),
    [
        ("months", "month of Year and Month", "from 100 in January 2022 to 249 in December 2023, up 149%"),
        ("quarters", "quarter of Year and Quarter", "from 100 in Q1 2022 to 189 in Q4 2024, up 89%"),
        ("days", "date of Year and Month and Day", "from 100 on 20 February 2024 to 204 on 5 March 2024, up 104%"),
    ],
)
def test_a_time_that_is_spread_over_columns(said, write, shape, derived, span):
    assert derived in said(shape)[f"The number of orders rose {span}."]
    by_time = murmur_jax.check(write(TABLES[shape]), f"group_sum {{ all_rows ; {derived} ; Orders }}")
    assert [*by_time.values()] == [*map(orders, range(TABLES[shape].count("\n")))]


def test_columns_that_are_periods(said):
    assert {
        "The total sales rose from 44 in 2021 to 66 in 2023, up 50%.",
        "Aria had the highest sales in 2023 (31), six higher than Belm.",
    } <= said("periods", "country").keys()


def test_columns_that_are_members_of_one_dimension(said):
    assert "In 2022, Spain had the highest figure (37), followed by France (29)." in said("members")


@pytest.mark.parametrize(
    ("shape", "sentences"),
    [
        (
            "long metrics",
            {
                "Revenue rose in every year, from 9,000 in 2020 to 11,100 in 2023, up 23%.",
                "The number of offices rose in every year, from 3 in 2020 to 6 in 2023.",
            },
        ),
        (
            "wide metrics",
            {
                "Revenue rose from 9,000 in 2022 to 12,000 in 2023, up 33%.",
                "The number of offices fell from 4 in 2022 to 3 in 2023.",
                "The margin rose from 11.5% in 2022 to 14% in 2023, up 2.5 percentage points.",
            },
        ),
        ("lone metrics", {"Revenue was 120,000.", "The number of offices was 3."}),
    ],
)
def test_unlike_metrics_are_told_apart_and_never_compared(said, shape, sentences):
    found = said(shape)
    assert sentences <= found.keys()
    assert not any(re.search(r"\{ all_rows ; (\w+ ; )?(Value|2022|2023) \}", path) for path in found.values())


@pytest.mark.parametrize("text", [TABLES["lone metrics"], "Item,Currency,Price\nTea,JPY,400\nPie,GBP,4"])
def test_figures_of_different_things_are_not_measures(text):
    profile = profile_of(text, Item="name", Price="ratio", **USES)
    assert profile.roles[profile.columns[-1]] is Role.UNUSED


def test_a_budget_is_left_out_unless_it_is_asked_for(said):
    actual, budget = " ".join(said("budget")), " ".join(said("budget", where="Scenario = Budget"))
    assert "whose scenario is Actual" in actual and "the total spend was 815." in actual and "1,410" not in actual
    assert "whose scenario is Budget" in budget and "the total spend was 3,815." in budget


def test_a_forecast_is_not_told_as_what_happened(said):
    found = said("forecast")
    assert "Revenue rose from 100 in 2019 to 160 in 2022, up 60%." in found
    assert not re.search("2023|2024|900|990", " ".join(found))


def test_weighted_rows_get_a_weighted_average_and_no_plain_one(said):
    classes, survey = said("classes", "class"), said("survey", "respondent")
    _, students, scores = zip(*CLASSES, strict=True)
    _, incomes, weights = zip(*SURVEY, strict=True)
    assert f"Weighted by students, the average score was {np.average(scores, weights=students):.1f}." in classes
    assert any(text.endswith(f"average income was {np.average(incomes, weights=weights):.0f}.") for text in survey)
    assert not any(re.search(r"\b(avg|median|group_avg) ", path) for path in (classes | survey).values())
    assert not any("highest weight" in text for text in survey)


@pytest.mark.parametrize("seed", range(5))
def test_weighted_avg_agrees_with_numpy_over_the_rows_that_have_both(write, seed):
    rng = np.random.default_rng(seed)
    cells = np.stack([rng.normal(size=30).round(3), rng.integers(0, 50, 30) / 4], 1)
    cells[rng.random(cells.shape) < 0.15] = np.nan
    file = write(csv_of("id,x,w", ((at, *row) for at, row in enumerate(cells.tolist()))).replace("nan", ""))
    values, weights = cells[~np.isnan(cells).any(1)].T
    found = murmur_jax.check(file, "weighted_avg { all_rows ; x ; w }")
    assert float(found) == pytest.approx(np.average(values, weights=weights))


def test_weights_of_nothing_give_no_average(write):
    assert murmur_jax.check(write("id,x,w\na,1,0\nb,2,0"), "weighted_avg { all_rows ; x ; w }") is None


def test_a_repeated_name_is_ranked_by_all_its_rows(said):
    found = said("repeats", "seller")
    assert "Ada had the most orders (7), one more than Bea." in found
    assert not any(re.search(r"Bea had the most|five sellers", text) for text in found)


def test_figures_are_compared_only_within_a_currency(said):
    found = said("currencies", "store")
    assert "Among the stores in JPY, Dale had the highest revenue (4,000 JPY), 1,500 JPY higher than Fen." in found
    assert not any("all_rows ; Revenue" in path for path in found.values())
    assert "Elm had the highest revenue (25 USD), 15 USD higher than Ash." in said("currencies", where="Currency = USD")


def test_an_outcome_of_yes_and_no_is_told_in_words(said):
    assert [*said("outcome", "customer")] == [
        "The table lists 40 customers.",
        "In all, 12 of the 40 customers (30%) churned.",
    ]


@pytest.mark.parametrize("shape", TABLES)
def test_no_shape_depends_on_the_order_of_rows(believe, write, shape):
    believe(**USES)
    header, *rows = TABLES[shape].splitlines()
    orderings = (rows, rows[::-1], random.Random(0).sample(rows, len(rows)))
    first, *others = (murmur_jax.describe(write("\n".join([header, *each])), 12) for each in orderings)
    assert first.text and all((each.text, each.meaning) == (first.text, first.meaning) for each in others)


@pytest.mark.parametrize("shape", TABLES)
def test_a_saved_meaning_holds_the_whole_shape(believe, murmur, write, shape):
    believe(**USES)
    file = write(TABLES[shape])
    saved, text = file.with_name("m.toml"), murmur("describe", file, "-n", 12)[1]
    assert murmur("inspect", file, "--save-meaning", saved)[0] == 0
    believe(**dict.fromkeys(USES, "unclear"))  # A file leaves open the form of a header that was unclear.
    assert murmur("describe", file, "-n", 12, "--meaning", saved)[:2] == (0, text)


def test_years_to_come_are_not_told_as_facts_unless_asked_for(believe):
    believe(Year="time", Births="flow main")
    table = table_of(csv_of("Year,Births", [(1950, 10), (1980, 20), (2010, 40), (2090, 70), (2100, 90)]))
    text = murmur_jax.describe(table).text
    assert "2010" in text and "2100" not in text and "whose year is" in text
    assert "2100" in murmur_jax.describe(table, where=["Year > 1950"]).text
