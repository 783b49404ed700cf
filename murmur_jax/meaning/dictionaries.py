"""What a data dictionary states about a table: Frictionless packages, CSVW metadata and dbt schemas.

Each format is first put into one shape, a `_Resource`. No address or other file that it mentions is opened.
"""

import dataclasses
import re
import urllib.parse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from murmur_jax.data import cells, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.data.table import Table
from murmur_jax.errors import ReadError
from murmur_jax.meaning.file import column_named, naming
from murmur_jax.meaning.value import Aggregation, Author, Decision, Meaning, Role, decide

Record = Mapping[str, Any]

_BY = Author.DICTIONARY
_TIME_TYPE = re.compile(r"date(time.*)?|timestamp.*|g?year(month)?")
_SCALE = re.compile(rf"\b(?:in )?({'|'.join(units.SCALES)})s?\b(?: of\b)?", re.I)
_WORD = r"[^\W_]+(?:[-'’/][^\W_]+)*"
_SENTENCE_WORDS = frozenset(
    "is are was were has have had does did whether if how when which who that this it you indicates contains".split()
)
# A value's label serves only if it says what a row did. Most labels, such as "Married", do not.
_DEED = re.compile(
    r"did not [a-z]+|left|stayed|survived|died|churned|renewed|converted|defaulted|won|lost|passed|failed"
)
_DBT_AGGREGATIONS = {"sum": Aggregation.FLOW, **dict.fromkeys(["average", "median", "percentile"], Aggregation.RATIO)}
_DBT_IDENTIFYING = {"unique", "relationships", "primary_key", "foreign_key"}


@dataclasses.dataclass
class _Declared:
    """What is stated about one column."""

    names: Sequence[str]  # The headers that it may have.
    type: str = ""
    titles: Sequence[str] = ()
    unit: str = ""
    missing: Sequence[str] = ()
    true_values: Sequence[str] = ()
    labels: Mapping[str, str] = dataclasses.field(default_factory=dict)
    is_category: bool = False
    is_identifier: bool = False
    aggregation: Aggregation | None = None


@dataclasses.dataclass
class _Resource:
    """What is stated about one table."""

    names: Sequence[str]  # Its name and its files.
    columns: Sequence[_Declared]  # A column may come twice, and then its first statement of a field holds.
    key: Sequence[str] = ()
    foreign_keys: Sequence[str] = ()
    time: Sequence[str] = ()
    noun: str = ""
    may_lack_columns: bool = False
    schema_file: str = ""  # Where its schema is kept, if not here.


def is_dictionary(document: Record) -> bool:
    return any(key in document for keys, _ in _FORMATS for key in keys)


def read_dictionary(document: Record, table: Table) -> Meaning:
    """The partial meaning that a dictionary states for this table, among those that it describes."""
    read = next(read for keys, read in _FORMATS if any(key in document for key in keys))
    resource = _choose([*read(document)], table)
    with naming(_name(resource)):
        if resource.schema_file:
            raise ReadError(f"its schema is in {resource.schema_file!r}, which is not opened; give that file instead")
        if not resource.columns:
            raise ReadError("it declares no columns")
        return Meaning.of(_decisions(resource, table))


def noun_phrase(text: str) -> str | None:
    """The text as it would stand inside a sentence, if it is a few plain words and no sentence itself."""
    text = re.sub(r"(?i)^(the|an?) ", "", cells.tidy(text))
    words = text.split()
    is_plain = len(text) <= 50 and re.fullmatch(rf"{_WORD}( {_WORD}){{0,4}}", text) and any(map(str.isalpha, text))
    if not is_plain or _SENTENCE_WORDS.intersection(word if word.isupper() else word.lower() for word in words):
        return None
    # In "Cost of Sales" the capitals are a heading's. In "Sales in France" only the first is.
    capitals = 1 if any(word.islower() and word not in ("of", "per", "and") for word in words) else len(words)
    return " ".join(word.lower() if at < capitals and word[1:].islower() else word for at, word in enumerate(words))


def _choose(resources: Sequence[_Resource], table: Table) -> _Resource:
    """The one that bears the name of the table's sheet or file, or else the one that has its columns."""
    if not resources:
        raise ReadError("it describes no table")
    for name in filter(None, (table.origin.name, table.source)):
        if named := [each for each in resources if _stem(name) in map(_stem, each.names)]:
            resources = named
            break
    if len(resources) == 1:
        return resources[0]
    fitting = [each for each in resources if each.columns and all(_find(own, table) for own in each.columns)]
    whole = [each for each in fitting if {_find(own, table) for own in each.columns} == set(table.columns)]
    if len(best := whole or fitting) == 1:
        return best[0]
    listed = ", ".join(map(_name, (best or resources)[:8]))
    problem = "several of its tables fit" if best else "none of its tables fits"
    raise ReadError(f"{problem} the file's name or columns ({listed}); name the file after the right one")


def _name(resource: _Resource) -> str:
    return repr(resource.names[0]) if resource.names else "schema"


def _stem(name: str) -> str:
    return re.sub(r"[\W_]", "", PurePosixPath(name.replace("\\", "/")).stem.casefold())


def _find(declared: _Declared, table: Table) -> Column | None:
    for name in declared.names:
        try:
            return table.column(column_named(name, table))
        except ReadError:
            continue
    return None


def _decisions(resource: _Resource, table: Table) -> Iterator[Decision]:
    headers: dict[str, str] = {}
    keys = {*resource.foreign_keys, *(resource.key if len(resource.key) == 1 else ())}
    for declared in resource.columns:
        if column := _find(declared, table):
            headers |= dict.fromkeys(declared.names, column.name)
            is_identifier = declared.is_identifier or not keys.isdisjoint(declared.names)
            yield from decide(_BY, column.name, role=_role(declared, column, is_identifier), **_facts(declared, column))
        elif not resource.may_lack_columns:
            column_named(declared.names[0], table)  # It raises the error that suggests the nearest name.
    time = tuple(headers[name] for name in resource.time if name in headers)
    key = headers.get(resource.key[0]) if len(resource.key) == 1 else None
    yield from decide(_BY, key=key, time=time or None, noun=noun_phrase(resource.noun))


def _role(declared: _Declared, column: Column, is_identifier: bool) -> Role | None:
    if _TIME_TYPE.fullmatch(declared.type):
        return Role.TIME
    if declared.aggregation:
        return Role.MEASURE
    if declared.is_category or declared.type in ("boolean", "bool"):
        return Role.CATEGORY
    return Role.IDENTIFIER if is_identifier and _holds_codes(column) else None


def _holds_codes(column: Column) -> bool:
    """A key may also be a name or a year, and calling that an identifier would hide it from the text."""
    texts = [*column.texts[:50], *column.texts[-50:]]
    if all(re.search(r"\b(1[6-9]|20)\d\d\b", text) for text in texts):
        return False
    if column.kind is Kind.TEXT:
        return all(re.search(r"\d", text) for text in texts)
    return column.kind is Kind.NUMBER and all(number.is_integer() for number in column.numbers[:50])


def _facts(declared: _Declared, column: Column) -> dict[str, Any]:
    """The fields besides the role. One that is not stated is None."""
    # A title that only repeats the header says nothing new.
    titles = [title for title in declared.titles if cells.fold(title) != cells.fold(column.name)]
    title, _, remark = (titles[0] if titles else "").removesuffix(")").partition(" (")
    unit, scale = _unit_and_scale(declared.unit or remark)
    if not declared.unit and unit and not units.UNIT.fullmatch(unit):
        title = unit = scale = ""  # The remark is no unit, and the title may be untrue without it.
    truths = {cells.fold(text) for text in declared.true_values or ("true", "1")}
    yes = [text for text in column.texts[:10] if cells.fold(text) in truths and declared.type in ("boolean", "bool")]
    labels = {value: label.lower() for value, label in declared.labels.items()}
    facts = {
        "aggregation": declared.aggregation,
        "phrase": noun_phrase(title),
        "unit": unit,
        "scale": scale,
        "missing": tuple(text for text in declared.missing if text.strip()),
        "yes": yes[0] if len(yes) == 1 else None,
        "values": labels if all(map(_DEED.fullmatch, labels.values())) else None,
        "calendar": "year" if declared.type in ("year", "gyear") else None,
    }
    return {field: value or None for field, value in facts.items()}


def _unit_and_scale(text: str) -> tuple[str, str]:
    scale = _SCALE.search(text)
    unit = re.sub(r"(?i)^per ?cent(age)?$", "%", cells.tidy(_SCALE.sub("", text)).strip(", "))
    return ("", "") if "://" in unit or len(unit) > 30 else (unit, scale[1].lower() if scale else "")


def _frictionless(package: Record) -> Iterator[_Resource]:
    """A package, a lone resource or a lone Table Schema, in version 1 or 2."""
    for resource in _records(package, "resources") if "resources" in package else [package]:
        schema = _part(resource, "schema") or resource
        yield _Resource(
            names=[*_texts(resource.get("name")), *_texts(resource.get("path"))],
            columns=[_frictionless_field(field, schema) for field in _records(schema, "fields")],
            key=_texts(schema.get("primaryKey")),
            foreign_keys=_lone_columns(_records(schema, "foreignKeys"), "fields"),
            may_lack_columns=_text(schema.get("fieldsMatch")) in ("superset", "partial"),
            schema_file=_text(resource.get("schema")),
        )


def _frictionless_field(field: Record, schema: Record) -> _Declared:
    constraints, categories = _part(field, "constraints"), _items(field.get("categories"))
    return _Declared(
        names=[_required_name(field)],
        type=_text(field.get("type")).lower(),
        titles=_texts(field.get("title")),
        unit=_text(field.get("unit") or field.get("units")),
        missing=_texts(field.get("missingValues", schema.get("missingValues")), "value"),
        true_values=_texts(field.get("trueValues")),
        labels={_text(each, "value"): _text(each, "label") for each in categories if isinstance(each, Mapping)},
        is_category=bool(categories or constraints.get("enum")),
        is_identifier=constraints.get("unique") is True,
    )


def _csvw(group: Record) -> Iterator[_Resource]:
    """A group of tables, a lone table or a lone schema. A column inherits from all that holds it."""
    for table in _records(group, "tables") if "tables" in group else [group]:
        holder = {**group, **table}
        schema = _part(holder, "tableSchema") or table
        columns = [_csvw_column({**holder, **schema}, own) for own in _records(schema, "columns")]
        yield _Resource(
            names=[*map(urllib.parse.unquote, _texts(table.get("url")))],
            columns=[column for column in columns if column.names],
            key=_texts(schema.get("primaryKey")),
            foreign_keys=_lone_columns(_records(schema, "foreignKeys"), "columnReference"),
            schema_file=_text(holder.get("tableSchema")),
        )


def _csvw_column(holder: Record, column: Record) -> _Declared:
    inherited, titles = {**holder, **column}, column.get("titles")
    by_language = titles if isinstance(titles, Mapping) else {"en": titles}
    names = [*(title for each in by_language.values() for title in _texts(each)), *_texts(column.get("name"))]
    labels = [*_items(column.get("dc:title") or column.get("rdfs:label")), *_items(by_language.get("en"))]
    return _Declared(
        names=[] if column.get("virtual") else names,  # A virtual column is not in the file.
        type=_text(inherited.get("datatype"), "base").lower(),
        titles=_texts(labels, "@value"),
        unit=_text(column.get("schema:unitText"), "@value"),
        missing=_texts(inherited.get("null")),
        true_values=_text(_part(inherited, "datatype").get("format")).split("|")[:-1],  # As in "Y|N".
    )


def _dbt(project: Record) -> Iterator[_Resource]:
    """Models, seeds, snapshots and sources' tables. A semantic model adds to the model that it refers to."""
    semantics = {_referred_model(each): each for each in _records(project, "semantic_models")}
    models = [each for kind in ("models", "seeds", "snapshots") for each in _records(project, kind)]
    models += [each for source in _records(project, "sources") for each in _records(source, "tables")]
    for model in models:
        yield _dbt_model(model, semantics.pop(_required_name(model), {}) or _inline_semantics(model))
    for name, semantic in semantics.items():
        yield _dbt_model({"name": name}, semantic)


def _referred_model(semantic: Record) -> str:
    quoted = re.findall(r"""['"]([^'"]+)['"]""", _text(semantic.get("model")))  # As in ref('orders').
    return quoted[-1] if quoted else _required_name(semantic)


def _inline_semantics(model: Record) -> Record:
    """From dbt 1.12 a model holds its own semantics. They are put here as a semantic model has them."""

    def marked(mark: str) -> list[Record]:
        return [
            {"name": column.get("name"), "type": column[mark], **_part(column, mark), "expr": column.get("name")}
            for column in _records(model, "columns")
            if column.get(mark)
        ]

    measures = _records(model, "metrics")
    return {"entities": marked("entity"), "dimensions": marked("dimension"), "measures": measures, "defaults": model}


def _dbt_model(model: Record, semantic: Record) -> _Resource:
    entities, dimensions, measures = (
        [(column, each) for each in _records(semantic, kind) if (column := _bare_column(each))]
        for kind in ("entities", "dimensions", "measures")
    )
    columns, constraints = _records(model, "columns"), _records(model, "constraints")
    primary = [(column, _text(each.get("name"))) for column, each in entities if each.get("type") == "primary"]
    keys = [
        *([column] for column, _ in primary),
        *(_texts(each.get("columns")) for each in constraints if each.get("type") == "primary_key"),
        *([_required_name(each)] for each in columns if "primary_key" in _dbt_checks(each)),
    ]
    time = _text(_part(semantic, "defaults").get("agg_time_dimension"))
    noun = primary[0][1].replace("_", " ") if primary else ""
    return _Resource(
        names=[_required_name(model), *_texts(model.get("identifier"))],
        columns=[
            *_dbt_measures(measures),
            *(_dbt_dimension(column, each) for column, each in dimensions),
            *(_Declared([column], is_identifier=True) for column, _ in entities),
            *map(_dbt_column, columns),
        ],
        key=keys[0] if keys else (),
        foreign_keys=_lone_columns([each for each in constraints if each.get("type") == "foreign_key"], "columns"),
        time=[column for column, each in dimensions if each.get("name") == time],
        noun="" if re.search(r"(?i)\b(id|key|pk|sk)$", noun) else noun,
    )


def _bare_column(element: Record) -> str:
    """The column that an entity, a dimension or a measure reads, unless it is computed."""
    expression = _text(element.get("expr", element.get("name")))
    return expression if expression.isidentifier() else ""


def _dbt_measures(measures: Sequence[tuple[str, Record]]) -> list[_Declared]:
    found = []
    for column, measure in measures:
        if aggregation := _DBT_AGGREGATIONS.get(_text(measure.get("agg")).lower()):
            is_stock = aggregation is Aggregation.FLOW and measure.get("non_additive_dimension")
            found.append(_Declared([column], aggregation=Aggregation.STOCK if is_stock else aggregation))
    # A column that is both summed and averaged may be summed, and a limit on summing outweighs both.
    order = (Aggregation.STOCK, Aggregation.FLOW, Aggregation.RATIO)
    return sorted(found, key=lambda each: order.index(each.aggregation))


def _dbt_dimension(column: str, dimension: Record) -> _Declared:
    kind = _text(dimension.get("type")).lower()
    titles = _texts(dimension.get("label"))
    return _Declared([column], "date" if kind == "time" else "", titles, is_category=kind == "categorical")


def _dbt_column(column: Record) -> _Declared:
    checks, meta = _dbt_checks(column), {**_part(column, "meta"), **_part(_part(column, "config"), "meta")}
    return _Declared(
        names=[_required_name(column)],
        type=_text(column.get("data_type")).lower(),
        titles=_texts(meta.get("label")),
        unit=_text(meta.get("unit")),
        is_category="accepted_values" in checks,
        is_identifier=bool(checks & _DBT_IDENTIFYING),
    )


def _dbt_checks(column: Record) -> set[str]:
    """The names of a column's tests and constraints."""
    tests = [*_items(column.get("data_tests")), *_items(column.get("tests"))]
    names = (name for test in tests for name in (test if isinstance(test, Mapping) else [test]))
    return {*map(_text, names), *_texts(tests, "test_name"), *_texts(column.get("constraints"), "type")}


def _lone_columns(keys: Sequence[Record], under: str) -> list[str]:
    """The keys of one column. A part of a longer key may be anything, such as a year."""
    return [names[0] for key in keys if len(names := _texts(key.get(under))) == 1]


def _records(holder: Record, key: str) -> Sequence[Record]:
    records = holder.get(key) or []
    if not isinstance(records, list | tuple) or not all(isinstance(each, Mapping) for each in records):
        raise ReadError(f"{key}: must be a list of objects")
    return records


def _required_name(record: Record) -> str:
    if not (name := _text(record.get("name"))):
        raise ReadError(f"an entry with the keys {[*record][:5]} has no name; give it one, in quotes")
    return name


def _part(holder: Record, key: str) -> Record:
    return part if isinstance(part := holder.get(key), Mapping) else {}


def _items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _text(value: Any, key: str = "") -> str:
    """A text or a number, given bare or under a key. Anything else states nothing."""
    value = value.get(key) if isinstance(value, Mapping) else value
    return str(value) if type(value) in (str, int, float) else ""


def _texts(value: Any, key: str = "") -> list[str]:
    return [text for item in _items(value) if (text := _text(item, key))]


# The keys that tell each format. A package may have `sources` too, so dbt comes last.
_FORMATS = (
    (("resources", "schema", "fields"), _frictionless),
    (("@context", "tableSchema"), _csvw),
    (("models", "seeds", "snapshots", "sources", "semantic_models"), _dbt),
)
