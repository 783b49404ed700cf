"""Reads formats that name their fields and type their values: JSON, Parquet and DataFrames."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from murmur_jax.data import arrays
from murmur_jax.data.options import ReadOptions
from murmur_jax.data.origin import Origin
from murmur_jax.data.table import Table, check_size
from murmur_jax.errors import ReadError


class _Number(str):
    """A JSON number, with its digits as they were written."""


def parse_json(text: str) -> tuple[Any, list[int] | None]:
    """One document; or for JSON Lines a list of them, and the line of each."""
    decoder = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=lambda _: None)
    documents, lines, at, line, spaces = [], [], 0, 1, re.compile(r"\s*")
    try:
        while (start := spaces.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            lines.append(line := line + text.count("\n", at, start))
            document, at = decoder.raw_decode(text, start)
            documents.append(document)
            line += text.count("\n", start, at)
    except json.JSONDecodeError as error:
        raise ReadError(f"it is not JSON: {error}") from None
    except RecursionError:
        raise ReadError("it is nested too deeply") from None
    return (documents[0], None) if len(documents) == 1 else (documents, lines)


def read_json(text: str, options: ReadOptions) -> Table:
    document, lines = parse_json(text)
    try:
        records = [dict(_flatten(record)) for record in _records(document, options.sheet)]
    except RecursionError:
        raise ReadError("it is nested too deeply") from None
    header = list(dict.fromkeys(key for record in records for key in record))
    check_size(len(records), len(header))
    columns = [arrays.of(_json_text(record.get(key), options.decimal) for record in records) for key in header]
    origin = Origin(np.array(lines), "line") if lines and len(lines) == len(records) else None
    return Table.from_columns(header, columns, options, origin or Origin(np.arange(len(records)) + 1, "record"))


def _records(document: Any, wanted: str | int | None) -> list[dict[str, Any]]:
    """The records of the layouts that APIs and pandas write."""
    if isinstance(document, dict):
        return _records_of_object(document, wanted)
    if isinstance(document, list) and document and all(isinstance(row, list) for row in document):
        header, *rows = document
        if all(type(name) is str for name in header) and len(set(header)) == len(header):
            if uneven := [number for number, row in enumerate(rows, 2) if len(row) != len(header)]:
                raise ReadError(f"list {uneven[0]} is not as long as the first, which is the header")
            return [dict(zip(header, row, strict=True)) for row in rows]
    if isinstance(document, list) and all(isinstance(record, dict) for record in document):
        return document
    raise ReadError("it holds no records, such as a list of objects")


def _records_of_object(document: dict[str, Any], wanted: str | int | None) -> list[dict[str, Any]]:
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        records, index = _records([document["columns"], *document["data"]], None), document.get("index")
        if isinstance(index, list) and len(index) == len(records) and any(type(at) is str for at in index):
            return [{"": name, **record} for name, record in zip(index, records, strict=True)]
        return records
    lists = {key: each for key, each in document.items() if isinstance(each, list) and each and type(each[0]) is dict}
    if lists:
        return _records(_chosen(lists, "data" if "schema" in document and "data" in lists else wanted), None)
    values = list(document.values())
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if len(values) > 1 and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if all(key.isdigit() for key in values[0]) and "0" in values[0]:  # Columns, each keyed by row.
            return [{name: column[row] for name, column in document.items()} for row in values[0]]
        return [{"name": name, **record} for name, record in document.items()]
    # An envelope: the records are further in.
    inner = {key: _records(value, wanted) for key, value in document.items() if isinstance(value, dict)}
    inner = {key: records for key, records in inner.items() if records[1:] and (key == wanted or wanted not in inner)}
    return _chosen(inner, wanted) if inner else [document]


def _chosen(lists: dict[Any, list[Any]], wanted: str | int | None) -> list[Any]:
    if len(lists) > 1 and wanted not in lists:
        raise ReadError(f"it holds several lists of records ({', '.join([*lists][:5])}); choose one with --sheet")
    return lists.get(wanted) or next(iter(lists.values()))


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(" ") < 8:
            yield from _flatten(value, f"{prefix}{key} ")
        else:
            yield prefix + key, value


def _json_text(value: Any, decimal: str | None) -> str:
    if isinstance(value, str):
        return value.replace(".", decimal) if decimal and type(value) is _Number else value
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return "; ".join(_json_text(item, decimal) for item in value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def read_parquet(data: bytes, options: ReadOptions) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.py_buffer(data))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read().flatten()
        # pandas stores an unnamed index as a column. One of integers only numbers the rows.
        is_index = [bool(re.fullmatch(r"__index_level_\d+__", name)) for name in table.column_names]
        kept = [at for at, kind in enumerate(table.schema.types) if not (is_index[at] and pa.types.is_integer(kind))]
        kept.sort(key=lambda at: not is_index[at])
        header = ["" if is_index[at] else table.column_names[at] for at in kept]
        columns = [_arrow_texts(table.column(at).combine_chunks(), options.decimal) for at in kept]
    except (pa.ArrowException, OSError) as error:
        raise ReadError(f"it cannot be read as Parquet: {error}") from None
    return Table.from_columns(header, columns, options)


def read_frame(frame: Any, options: ReadOptions) -> Table:
    # An unnamed index of integers only numbers the rows; any other says what they are.
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns: Sequence[arrays.Texts] = [
        _arrow_texts(pa.chunked_array([pa.array(series)]).combine_chunks(), options.decimal)
        if series.dtype.kind in "iufMm"
        else arrays.of(series.astype(str).where(series.notna(), ""))
        for _, series in frame.items()
    ]
    return Table.from_columns(header, columns, options)


def _arrow_texts(values: pa.Array, decimal: str | None) -> arrays.Texts:
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    kind = values.type
    if pa.types.is_timestamp(kind):
        moments = (pc.local_timestamp(values) if kind.tz else values).cast(pa.timestamp("ms"), safe=False)
        values = pc.replace_substring_regex(moments.cast(pa.string()), r"( 00:00:00)?\.000$", "")
    elif pa.types.is_duration(kind):
        spans = values.cast(pa.duration("us"), safe=False).to_pylist()  # Python has no nanoseconds.
        lengths = (None if each is None else f"{each.total_seconds():.15g} s" for each in spans)
        values = pa.array(lengths, pa.string())
    elif pa.types.is_nested(kind) or pa.types.is_binary(kind) or isinstance(kind, pa.BaseExtensionType):
        values = pa.array((None if each is None else str(each) for each in values.to_pylist()), pa.string())
    texts = values.cast(pa.string()).fill_null("")
    is_number = pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    return pc.replace_substring(texts, ".", decimal) if decimal == "," and is_number else texts
