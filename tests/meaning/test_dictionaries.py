"""Frictionless, CSVW and dbt dictionaries."""

import copy
import dataclasses
import json

import pytest
import yaml
from conftest import table_of

from murmur_jax import ReadError
from murmur_jax.meaning.dictionaries import noun_phrase
from murmur_jax.meaning.file import to_dict
from murmur_jax.meaning.given import read_meaning
from murmur_jax.meaning.value import Author

ORDERS = table_of("""id,shop,day,amt,stock,paid,status
    1,Ely,2024-01-05,3.5,10,Y,0
    2,Rye,2024-02-07,5.0,12,N,1""")
FIELDS = [
    {"name": "id", "type": "integer", "title": "ID", "description": "Order number"},
    {"name": "shop", "title": "The shop that took the order."},
    {"name": "day", "type": "date", "missingValues": []},
    {"name": "amt", "title": "Net Amount (USD millions)", "missingValues": [{"value": "-9", "label": "Refused"}]},
    {"name": "stock", "unit": "kg"},
    {"name": "paid", "type": "boolean", "trueValues": ["Y"]},
    {"name": "status", "categories": [{"value": 0, "label": "Stayed"}, {"value": 1, "label": "Left"}]},
]
SCHEMA = {"fields": FIELDS, "primaryKey": "id", "foreignKeys": [{"fields": ["shop"]}]}
PACKAGE = {
    "sources": [{"title": "Our tills"}],
    "resources": [
        {"name": "shops", "path": "data/shops.csv", "schema": {"fields": [{"name": "shop"}, {"name": "town"}]}},
        {"name": "sales", "path": "data/orders.csv", "schema": SCHEMA},
        {"name": "notes", "path": "notes.pdf"},
    ],
}
CSVW = {
    "@context": "http://www.w3.org/ns/csvw",
    "null": "?",
    "tables": [
        {
            "url": "orders.csv",
            "tableSchema": {
                "primaryKey": "number",
                "columns": [
                    {"name": "number", "titles": "id", "null": ""},
                    {"titles": {"de": "amt", "en": ["Net amount"]}, "schema:unitText": "percent"},
                    {"name": "day", "datatype": {"base": "dateTime"}, "dc:title": {"@value": "Order date"}, "null": []},
                    {"name": "paid", "datatype": {"base": "boolean", "format": "Y|N"}},
                    {"name": "kind", "virtual": True},
                ],
            },
        }
    ],
}
DBT = """
version: 2
sources:
  - {name: raw, tables: [{name: shops, columns: [{name: town}]}]}
models:
  - name: orders
    columns:
      - {name: ID, description: The key., data_tests: [unique, not_null]}
      - {name: status, tests: [{accepted_values: {arguments: {values: [0, 1]}}}]}
      - {name: amt, config: {meta: {label: Net amount, unit: EUR}}}
semantic_models:
  - name: sales
    model: ref('orders')
    defaults: {agg_time_dimension: ordered}
    entities: [{name: order, type: primary, expr: id}]
    dimensions: [{name: ordered, expr: day, type: time}, {name: big, expr: amt > 4, type: categorical}]
    measures:
      - {name: mean_amount, expr: amt, agg: average}
      - {name: takings, expr: amt, agg: sum, label: Total takings}
      - {name: stock, agg: sum, non_additive_dimension: {name: ordered}}
      - {name: orders, expr: 1, agg: sum}
"""
INLINE_DBT = """
models:
  - name: orders
    agg_time_dimension: day
    constraints: [{type: primary_key, columns: [id]}]
    columns:
      - {name: id, entity: {type: primary, name: order_id}}
      - {name: day, dimension: {type: time}}
      - {name: shop, dimension: categorical}
    metrics: [{name: price, type: simple, agg: median, expr: amt}, {name: half, type: derived, expr: price}]
"""


def stated(given, table=ORDERS):
    meaning = read_meaning(given, table)
    assert {each.by for each in meaning.decisions.values()} <= {Author.DICTIONARY}
    document = to_dict(meaning)
    return {"": document["table"], **document.get("columns", {})}


@pytest.mark.parametrize("document", [PACKAGE, PACKAGE["resources"][1], SCHEMA])
def test_frictionless(write, document):
    assert stated(write(json.dumps(document), "datapackage.json")) == {
        "": {"key": "id"},
        "id": {"role": "identifier"},
        "day": {"role": "time"},
        "amt": {"phrase": "net amount", "unit": "USD", "scale": "million", "missing": ["-9"]},
        "stock": {"unit": "kg"},
        "paid": {"role": "category", "yes": "Y"},
        "status": {"role": "category", "values": {"0": "stayed", "1": "left"}},
    }


def test_csvw():
    assert stated(CSVW) == {
        "": {"key": "id"},
        "id": {"role": "identifier"},
        "amt": {"phrase": "net amount", "unit": "%", "missing": ["?"]},
        "day": {"role": "time", "phrase": "order date"},
        "paid": {"role": "category", "missing": ["?"], "yes": "Y"},
    }


def test_dbt(write):
    assert stated(write(DBT, "schema.yml")) == {
        "": {"noun": "order", "key": "id", "time": ["day"]},
        "id": {"role": "identifier"},
        "day": {"role": "time"},
        "amt": {"role": "measure", "aggregation": "flow", "phrase": "net amount", "unit": "EUR"},
        "stock": {"role": "measure", "aggregation": "stock"},
        "status": {"role": "category"},
    }
    assert stated(write(INLINE_DBT, "schema.yaml")) == {
        "": {"key": "id", "time": ["day"]},
        "id": {"role": "identifier"},
        "day": {"role": "time"},
        "shop": {"role": "category"},
        "amt": {"role": "measure", "aggregation": "ratio"},
    }


def test_a_key_of_years_is_no_identifier():
    schema = {"fields": [{"name": "year", "type": "integer"}], "primaryKey": ["year"]}
    assert stated(schema, table_of("year,sales\n2020,1\n2021,2")) == {"": {"key": "year"}}


def test_a_table_is_chosen_by_name_and_then_by_columns():
    twins = {"resources": [{"name": name, "schema": {"fields": [{"name": "amt", "unit": name}]}} for name in "ab"]}
    assert stated(twins, dataclasses.replace(ORDERS, source="exports/B.csv"))["amt"] == {"unit": "b"}
    with pytest.raises(ReadError, match=r"several of its tables fit .*'a', 'b'"):
        stated(twins)
    with pytest.raises(ReadError, match="none of its tables fits"):
        stated(twins, table_of("x\n1"))


def test_a_declared_column_must_be_there_unless_the_schema_says_otherwise():
    with pytest.raises(ReadError, match="'shops': the table has no column 'town'"):
        stated(PACKAGE, dataclasses.replace(ORDERS, source="shops.csv"))
    assert stated({"fields": [{"name": "town"}], "fieldsMatch": "superset"}) == {"": {}}


@pytest.mark.parametrize("document", [{"schema": "other.json"}, {"url": "orders.csv", "tableSchema": "other.json"}])
def test_another_file_is_never_opened(write, document):
    write(json.dumps(SCHEMA), "other.json")
    with pytest.raises(ReadError, match=r"'other\.json', which is not opened"):
        stated(write(json.dumps(document), "metadata.json"))


@pytest.mark.parametrize("text", ["models: [", "models: !!python/name:os.getcwd", "models: 2024-13-45"])
def test_bad_yaml(write, text):
    with pytest.raises(ReadError, match=r"schema\.yml: it is not valid YAML"):
        stated(write(text, "schema.yml"))


def slots(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


@pytest.mark.parametrize("document", [PACKAGE, CSVW, yaml.safe_load(DBT), yaml.safe_load(INLINE_DBT)])
def test_any_part_may_be_malformed(document):
    document = copy.deepcopy(document)
    for holder, key in [*slots(document)]:
        kept = holder[key]
        for holder[key] in (None, True, 3, "", "x", [], [[1]], [{}], {}, {1: [2]}):
            try:
                read_meaning(document, ORDERS)
            except ReadError as error:
                assert "\n" not in str(error)
        holder[key] = kept


@pytest.mark.parametrize(
    ("title", "phrase"),
    [
        ("Cost of Sales", "cost of sales"),
        ("Sales in France", "sales in France"),
        ("The GDP per Capita", "GDP per capita"),
        ("Whether it rained", None),
        ("Amount paid, after tax", None),
        ("net_amt", None),
    ],
)
def test_only_a_short_title_is_a_phrase(title, phrase):
    assert noun_phrase(title) == phrase
