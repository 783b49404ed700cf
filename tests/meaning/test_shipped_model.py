"""The shipped meaning model, on tables so plain that any training should get them right."""

import random

from conftest import EXAMPLES, random_rows, table_of

import murmur_jax
from murmur_jax import Table, engines


def test_roles():
    table = table_of("""
        Rank,customer_id,Firm,Sector,Year,Orders,Price,Share
        1,101,Ash,Food,2019,5,2.5,4%
        2,107,Bay,Food,2021,7,3.5,6%
        3,104,Cove,Toys,2019,1,1.5,9%
    """)
    [profile] = engines.profiles([table])
    assert " ".join(profile.roles.values()) == "rank identifier name category time measure measure measure"
    assert not any(profile.adds_up(table.column(name)) for name in ("Price", "Share"))
    assert profile.noun in ("firm", "customer")


def test_a_saved_meaning_gives_the_same_text(murmur, tmp_path):
    shops, saved = EXAMPLES / "shops.csv", tmp_path / "shops.toml"
    assert murmur("inspect", shops, "--save-meaning", saved)[0] == 0
    assert murmur("describe", shops, "--meaning", saved)[:2] == (0, f"{murmur_jax.describe(shops)}\n")


def test_the_meaning_does_not_depend_on_the_order_of_rows():
    for seed in range(12):
        header, rows = random_rows(seed)
        shuffled = random.Random(seed).sample(rows, len(rows))
        first, second = (murmur_jax.understand(Table.from_rows(header, each)) for each in (rows, shuffled))
        assert first == second and [*first.columns] == header
