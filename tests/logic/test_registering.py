"""Modules from outside the package are searched, worded and checked like its own."""

import dataclasses

import pytest

import murmur_jax
from murmur_jax import ConfigError, PathError
from murmur_jax.logic import candidates, operations
from murmur_jax.logic.modules import COLUMN, MODULES, ROWS, VALUE, Genre, Module, register
from murmur_jax.logic.values import Value

SHOPS = "Shop,Score\nAsh,41\nBay,8\nCove,17\nDale,30\nElm,5\nFen,12\nGlen,22"


def spread(rows, column):
    high, low = (operations.value_at_rank(descending, rows, column).number for descending in (True, False))
    return Value.of_number(column.kind, high - low, column)


def odd(rows, column):
    return rows[column.numbers[column.at(rows)] % 2 == 1]


SPREAD = Module("spread", (ROWS, COLUMN), VALUE, spread, candidates.measures, Genre.AGGREGATION, "spread in {}")
ODD = Module("filter_odd", (ROWS, COLUMN), ROWS, odd, candidates.measures, form="had an odd {}")


@pytest.fixture(autouse=True)
def _forgetting():
    own = set(MODULES)
    yield
    for name in MODULES.keys() - own:
        del MODULES[name]


@pytest.mark.parametrize("uses_model", [False, True])
@pytest.mark.parametrize(
    ("module", "value", "words"), [(SPREAD, 36, "the spread in score was 36"), (ODD, [0, 2, 4], "an odd score")]
)
def test_a_registered_module(believe, write, tiny_adapter, module, value, words, uses_model):
    believe("shop", Shop="name", Score="ratio")
    file, path = write(SHOPS), f"{module.name} {{ all_rows ; Score }}"
    with pytest.raises(PathError, match=module.name):
        murmur_jax.check(file, path)
    register(module)
    assert murmur_jax.check(file, path) == value
    statements = murmur_jax.describe(file, 50, adapter=tiny_adapter if uses_model else None).statements
    assert all(murmur_jax.check(file, each.path) is True for each in statements)
    own = [each.text for each in statements if path in each.path]
    assert all(words in text for text in own) and (own or uses_model)  # An untrained scorer may pass it over.


@pytest.mark.parametrize("change", [dict(name="sum"), dict(name="a b"), dict(form="spread"), dict(genre=Genre.COUNT)])
def test_a_module_that_cannot_be_named_or_worded_is_refused(change):
    before = dict(MODULES)
    with pytest.raises(ConfigError, match=r"one word|must take rows"):
        register(dataclasses.replace(SPREAD, **change))
    assert before == MODULES
