"""Whatever the model believes, any rows of a table can be described, and their order changes nothing."""

import random

import numpy as np
import pytest
from conftest import random_rows

import murmur_jax
from murmur_jax import Table
from murmur_jax.meaning.view import columns_request
from murmur_jax.scoring.requests import FORMS, MARKS, USES


@pytest.mark.parametrize("seed", range(40))
def test_neither_the_models_question_nor_the_meaning_nor_the_text_changes(believe, seed):
    rng, (header, rows) = random.Random(seed), random_rows(seed)
    for _ in range(seed % 3):  # The same names again, with other rows' cells.
        rows = rows + [[row[0], *(rng.choice(cells) for cells in [*zip(*rows, strict=True)][1:])] for row in rows]
    believed = {name: " ".join(rng.choice(words) for words in (USES, FORMS, MARKS)) for name in header}
    believe(rng.choice(["", "club", "game", "year"]), **believed)
    tables = [Table.from_rows(header, each) for each in (rows, rng.sample(rows, len(rows)))]
    assert len({columns_request(table, table.columns) for table in tables}) == 1
    first, second = murmur_jax.describe_many(tables, 8)
    assert (first.meaning, first.text, first.notes) == (second.meaning, second.text, second.notes)
    assert all(murmur_jax.check(tables[1], each.path) is True for each in first.statements)


@pytest.mark.parametrize("seed", range(60))
def test_some_rows_of_a_table_are_understood_though_a_column_is_empty_in_them(believe, seed):
    rng, (header, rows) = random.Random(seed), random_rows(seed)
    emptied, half = rng.randrange(1, len(header)), len(rows)
    rows = [[*row[:emptied], "", *row[emptied + 1 :]] for row in rows] + rows
    believe(**{name: " ".join(rng.choice(words) for words in (USES, FORMS, MARKS)) for name in header})
    part = Table.from_rows(header, rows).take(np.arange(half))
    assert all(murmur_jax.check(part, each.path) is True for each in murmur_jax.describe(part).statements)
