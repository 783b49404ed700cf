"""The modules of findings against pandas, and the findings against tables whose news is known."""

import random
import re

import numpy as np
import pandas as pd
import pytest
from conftest import RANDOM_USES, csv_of, findings, profile_of, random_rows, table_of

import murmur_jax
from murmur_jax import PathError, Table, check, read

USES = {
    **dict.fromkeys(["Country", "State", "Store", "Model", "Town", "Car"], "name"),
    **dict.fromkeys(["Year", "Date", "Order date"], "time"),
    **dict.fromkeys(["Visitors", "Deaths", "Complaints"], "flow"),
    **dict.fromkeys(["Exports", "Revenue"], "flow mass main"),
    **dict.fromkeys(["Unemployment rate", "Temperature", "Weight"], "ratio"),
    "Members": "stock",
    "Error rate": "ratio low",
    "Range": "ratio main",
    "Metric": "metric",
    "value": "mixed",
}


def said_of(source, noun=""):
    return findings(profile_of(read(source), noun, **USES))


@pytest.mark.parametrize("seed", range(25))
def test_modules_agree_with_pandas(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(6, 60)
    frame = pd.DataFrame(
        {"g": rng.choice(list("pqrs"), size), "x": rng.integers(-9, 9, size) / 10, "y": rng.normal(size=size)}
    )
    frame.loc[rng.random(size) < 0.15, "x"] = np.nan
    table, filled = read(frame), frame.dropna()
    for ours, theirs in (("sum", "sum"), ("avg", "mean"), ("median", "median")):
        wanted = filled.groupby("g").x.agg(theirs).round(12)
        series = f"group_{ours} {{ all_rows ; g ; x }}"
        assert {key: float(value) for key, value in check(table, series).items()} == pytest.approx(wanted.to_dict())
        assert check(table, f"top {{ {series} }}") == (wanted.idxmax() if (wanted == wanted.max()).sum() == 1 else None)
        key = wanted.index[0]
        assert check(table, f"rank_of {{ {series} ; {key} }}") == wanted.rank(method="min", ascending=False)[key]
    assert float(check(table, "median { all_rows ; y }")) == pytest.approx(frame.y.median())
    assert float(check(table, "correlation { all_rows ; x ; y }")) == pytest.approx(frame.x.corr(frame.y), abs=1e-8)
    by_rank = filled.x.rank().corr(filled.y.rank())
    assert float(check(table, "rank_correlation { all_rows ; x ; y }")) == pytest.approx(by_rank, abs=1e-8)


DAYS = table_of("Date,Sales\n2020-12-31,0.1\n2021-01-04,0.2\n2021-02-01,0.1\n2022-02-07,0.3\n2023-05-01,0.2")
BY_YEAR = "group_sum { all_rows ; year of Date ; Sales }"


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (f"top {{ {BY_YEAR} }}", None),  # 0.2 + 0.1 ties with 0.3.
        (f"rising {{ between {{ {BY_YEAR} ; 2020 ; 2021 }} }}", True),
        (f"rising {{ between {{ {BY_YEAR} ; 2020 ; 2022 }} }}", False),
        ("turning_point { group_count { all_rows ; year of Date } }", None),
        ("turning_point { between { group_count { all_rows ; year of Date } ; 2020 ; 2022 } }", 2021),
        ("top { group_count { all_rows ; weekday of Date } }", "Monday"),
        ("at { group_count { all_rows ; month name of Date } ; February }", 2),
        (f"pct_change {{ at {{ {BY_YEAR} ; 2020 }} ; at {{ {BY_YEAR} ; 2021 }} }}", 200),
        ("pct_change { -5 ; 5 }", None),
        (f"size {{ above {{ {BY_YEAR} ; 0.2 }} }}", 2),
    ],
)
def test_series(path, value):
    assert check(DAYS, path) == value


def panel():
    rows = [
        (country, year, base + step * (year - 2010), f"{rate + (year - 2010) / 2}%")
        for country, base, step, rate in (
            ("Aria", 100, 50, 4),
            ("Belm", 300, 5, 9),
            ("Cora", 80, 1, 2),
            ("Dun", 60, -2, 6),
        )
        for year in range(2010, 2016)
    ]
    return pd.DataFrame(rows, columns=["Country", "Year", "Exports", "Unemployment rate"])


def test_a_panel():
    said = said_of(panel())
    assert "The total exports rose in every year, from 540 in 2010 to 810 in 2015, up 50%." in said
    assert "Aria contributed most to the rise in exports between 2010 and 2015, accounting for 250 of the 270." in said
    alone = said_of(panel().query("Country == 'Aria'"))
    assert any(text.endswith("from 4% in 2010 to 6.5% in 2015, up 2.5 percentage points.") for text in alone)
    assert any(text.startswith("In 2015, Aria had the highest exports (350)") for text in said)


def test_totals_are_not_compared_when_the_cast_changes_or_holds_a_whole():
    assert not any("total" in text for text in said_of(panel().iloc[:-1]))
    world = panel().replace("Belm", "Both")
    assert not any(re.search("total|contributed|accounted", text) for text in said_of(world))


def test_gaps_and_running_totals_make_no_false_change():
    months = pd.date_range("2015-01-01", "2022-12-01", freq="MS")
    revenue = pd.DataFrame({"Date": months, "Revenue": 100 + months.month % 3})
    assert not any("total" in text for text in said_of(revenue[(months.year != 2021) | (months.month < 4)]))
    days = pd.date_range("2019-01-01", "2021-12-31")
    weather = pd.DataFrame({"Date": days, "Temperature": (20 - abs(days.month - 7)).where(days < "2021-03-05")})
    assert not any("in 2021" in text for text in said_of(weather))
    cases = pd.DataFrame(
        [(day, s, at) for at, day in enumerate(days[:121]) for s in "AB"], columns=["Date", "State", "Deaths"]
    )
    assert not any(re.search(r"\d,\d{3}", text) for text in said_of(cases))
    assert not said_of(table_of("Store,Revenue,Currency\nA,10,USD\nB,1000,JPY\nC,9,USD"))


def test_long_format_keeps_each_metric_apart():
    long = (
        panel().assign(Visitors=lambda f: f.Exports * 1000).melt(["Country", "Year"], ["Exports", "Visitors"], "Metric")
    )
    said = said_of(long)
    assert "The total exports rose in every year, from 540 in 2010 to 810 in 2015, up 50%." in said
    assert any("number of visitors rose in every year, from 540,000 in 2010" in text for text in said)


def test_an_unfinished_month_is_no_fall():
    days = pd.date_range("2024-01-01", "2024-05-09").repeat(2)
    said = said_of(pd.DataFrame({"Order date": days, "Revenue": 10 * days.month + np.resize([-1, 1], len(days))}))
    assert any("to 2,400 in April 2024" in text for text in said)
    assert not any("May 2024" in text for text in said)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (
            "Year,Members\n2016,40\n2017,60\n2018,90\n2019,70\n2020,45",
            "The number of members rose from 40 in 2016 to 90 in 2018, then fell to 45 in 2020.",
        ),
        (
            "Model,Error rate\nAsh,4.5%\nBay,3%\nCob,9%",
            "Bay had the lowest error rate (3%), 1.5 percentage points lower than Ash.",
        ),
        (
            "Town,Complaints\n" + "\n".join(f"Town {chr(65 + i)},{10 + i}" for i in range(14)) + "\nZed,400",
            "The number of complaints was unusually high for Zed (400), against a median of 17.",
        ),
        (
            "Car,Weight,Range\n"
            + "\n".join(f"Car {chr(65 + i)},{900 + 10 * i},{500 - 4 * i - 60 * (i % 2)}" for i in range(24)),
            "Cars with a greater weight tended to have a lower range (correlation -0.71).",
        ),
    ],
)
def test_findings(text, sentence):
    assert sentence in said_of(table_of(text), text.partition(",")[0].lower())


@pytest.mark.parametrize("seed", range(60))
def test_findings_are_true_and_ignore_the_order_of_rows(seed):
    header, rows = random_rows(seed)
    rows += [row for extra in range(seed % 4) for row in random_rows(seed)[1][extra:]]
    shuffled = random.Random(seed).sample(rows, len(rows))
    first, second = (profile_of(Table.from_rows(header, each), "club", **RANDOM_USES) for each in (rows, shuffled))
    assert findings(first) == findings(second)


def test_a_report_opens_with_what_the_table_is_and_where_scopes_it(believe):
    believe(**USES)
    description = murmur_jax.describe(panel(), where=["Year >= 2013", "Country != Aria"])
    assert description.statements[0].text.startswith(
        "The table covers three countries whose year is 2013 or later and whose country is not Aria, from 2013 to 2015"
    )
    assert "Aria" not in " ".join(statement.text for statement in description.statements[1:])
    assert all(check(panel(), statement.path) is True for statement in description.statements)
    assert murmur_jax.describe(panel(), 1, where="Year = 2012").text.startswith(
        "Among the entries whose year is 2012: "
    )
    with pytest.raises(PathError, match="did you mean 'Aria'"):
        murmur_jax.describe(panel(), where="Country = Arya")


@pytest.mark.parametrize("focus", ["Dun", "unemployment rate"])
def test_focus_steers_the_report(focus, believe):
    believe(**USES)
    assert all(focus in each.text for each in murmur_jax.describe(panel(), 4, focus=focus).statements[1:])


def test_joint_leaders_are_all_named():
    profile = profile_of("Club,Goals\nEly,7\nCove,9\nAsh,9\nBay,2\nDale,4", "club", Club="name", Goals="flow main")
    assert "Ash and Cove jointly scored the most goals (9)." in findings(profile)


def test_a_numbered_place_is_not_worded_as_a_named_one():
    text = csv_of("Location,Weight", [(1 + at % 3, at) for at in range(9)])
    assert not profile_of(text, "animal", Weight="ratio noun main").meaning["Location"].frame


def test_a_panel_is_not_ranked_at_a_time_when_most_of_it_is_missing():
    rows = [(f"Land {c}", y, ord(c) + y if y < 2015 or c < "D" else "") for c in "ABCDEFGH" for y in range(2010, 2016)]
    profile = profile_of(csv_of("Country,Year,Rent", rows), Country="name", Year="time", Rent="ratio noun main")
    assert profile.entity and not any(text.startswith("In 2015") for text in findings(profile))
