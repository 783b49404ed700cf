"""From headers to phrases, and from rows to a noun."""

import pytest
from conftest import findings, profile_of

from murmur_jax.meaning.headers import Header, parse_header


@pytest.mark.parametrize(
    ("header", "parsed"),
    [
        ("priceeach", Header("price each")),
        ("child_mort", Header("child mortality")),
        ("ORDERDATE", Header("order date")),
        ("num_likes", Header("number of likes")),
        ("totalCharges", Header("total charges")),
        ("Sepal.Length", Header("sepal length")),
        ("pop2020", Header("population in 2020")),
        ("body_mass_g", Header("body mass", "g")),
        ("Revenue (USD millions)", Header("revenue", "USD", "million")),
        ("MSRP", Header("MSRP")),  # An acronym stays.
        ("Notable", Header("notable")),  # So does a word that two others spell.
    ],
)
def test_a_header_becomes_a_phrase(header, parsed):
    assert parse_header(header) == parsed


@pytest.mark.parametrize(
    ("header", "use", "said"),
    [
        ("num_likes", "flow count", "the most likes"),
        ("child_mort", "ratio mass", "the highest child mortality"),
        ("priceeach", "ratio noun", "the highest price each"),
        ("Tory", "flow unclear", "the highest Tory figure"),
    ],
)
def test_the_phrase_stands_in_a_sentence(header, use, said):
    profile = profile_of(f"Town,{header}\nAsh,90\nBay,41\nCove,17", Town="name", **{header: use})
    assert findings(profile)[0].startswith(f"Ash had {said} (90)")


@pytest.mark.parametrize(
    ("text", "believed", "noun", "key"),
    [
        ("Titles,Surface,Venue\n11,Clay,Redcourt\n4,Clay,Greenlawn", dict(Venue="name"), "venue", "Venue"),
        ("Date,Opponent,Result\n2024-03-02,Leeds,W\n2024-03-09,Leeds,L", dict(noun="game"), "game", "Date"),
        ("order_id,Units\n101,4\n107,2", dict(order_id="id", noun="order"), "order", "order_id"),
        ("Year,Winning team,Losing team\n2001,Ash,Bay\n2002,Cove,Dale", {}, "year", "Year"),
        ("Winning team,Losing team,Crowd\nAsh,Bay,5\nCove,Dale,9", {}, "entry", None),
        ("Team,Wins\nAsh,3\nAsh,4\nBay,9", dict(Team="name", noun="team"), "entry", None),
    ],
)
def test_what_a_row_is(text, believed, noun, key):
    figures = dict.fromkeys(["Titles", "Units", "Crowd", "Wins"], "flow")
    profile = profile_of(text, Date="time", Year="time", **figures, **believed)
    assert (profile.noun, profile.key and profile.key.name) == (noun, key)
