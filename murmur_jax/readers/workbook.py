"""Reads the sheets of an XLSX workbook, with each number as its format shows it but with all its digits."""

import dataclasses
import datetime
import functools
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from murmur_jax.data import cells, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.table import check_size
from murmur_jax.errors import ReadError
from murmur_jax.readers.sheet import Line, Sheet, spread

MAX_UNPACKED_BYTES = 200_000_000
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_UNCALCULATED = re.compile(rb"""<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>""")


def read_workbook(data: bytes, decimal: str, wanted: str | None) -> list[Sheet]:
    """The visible sheets, or only the one that is wanted."""
    import openpyxl  # It takes a tenth of a second.

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ReadError(
                f"the workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB; save it as CSV"
            )
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions that hold no data.
            pages = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            ).worksheets
            named = [page for page in pages if page.title.casefold() == (wanted or "").casefold()]
            shown = named or [page for page in pages if page.sheet_state == "visible"]
            return [_read_sheet(page, archive.read(page._worksheet_path), decimal) for page in shown]
    except ReadError:
        raise
    except Exception as error:  # A damaged archive fails in the zip, XML and style readers alike.
        raise ReadError(f"it cannot be read as an XLSX workbook: {error}") from None


def _read_sheet(page: Any, xml: bytes, decimal: str) -> Sheet:
    from openpyxl.utils import range_boundaries

    if formula := _UNCALCULATED.search(xml):
        raise ReadError(f"the formula in {page.title}!{formula[1].decode()} has no saved value; recalculate and save")
    page.reset_dimensions()  # Programs often record them wrongly.
    rows, filled, width = [], 0, 0
    for row in page.iter_rows():
        texts = [_text(cell.value, cell.number_format, decimal) if cell.value is not None else "" for cell in row]
        while texts and not texts[-1].strip():
            texts.pop()
        rows.append(texts)
        check_size(filled := filled + bool(texts), width := max(width, len(texts)))
    banners: set[int] = set()
    margin = min((next(at for at, text in enumerate(row) if text.strip()) for row in rows if row), default=0)
    for left, top, right, bottom in map(range_boundaries, map(bytes.decode, _MERGE.findall(xml))):
        if top <= len(rows) and left <= len(rows[top - 1]):
            span = top - 1, left - 1, min(bottom, len(rows)), min(right, width)
            banners |= {top} if spread(rows, *span, margin) else set()
    sheet = Sheet.of_lines([*_lines(rows, width)])
    return dataclasses.replace(sheet, unit="cell", name=page.title, banners=frozenset(banners))


def _lines(rows: list[list[str]], width: int) -> Iterator[Line]:
    return (Line(number, row + [""] * (width - len(row))) for number, row in enumerate(rows, 1) if any(row))


def _text(value: object, number_format: str, decimal: str) -> str:
    if isinstance(value, datetime.datetime):
        is_month = value.day == 1 and not re.search(r"[dhs]", re.sub(r'\[.*?\]|".*?"', "", number_format), re.I)
        return value.isoformat(" ")[:7] if is_month else value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        return cells.plain_text(Kind.DURATION, Decimal(f"{value.total_seconds():.3f}"))
    if isinstance(value, datetime.time):
        text = value.isoformat("milliseconds").removesuffix(".000")
        return text if "h" in number_format.lower() else text.removeprefix("00:")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    currency, power, unit, width = _dress(number_format)
    number = Decimal(f"{value:.15g}").scaleb(power)  # A spreadsheet's own precision, which hides binary noise.
    digits = cells.plain_text(Kind.NUMBER, abs(number)).zfill(width).replace(".", decimal)
    return f"{'-' * (number < 0)}{currency}{digits}{unit}"


@functools.lru_cache(maxsize=1024)
def _dress(number_format: str) -> tuple[str, int, str, int]:
    """What a format adds: a currency, a power of ten, a unit, and the width that it pads a code to."""
    positive = re.sub(r"_.|\*.|\[(?!\$)[^]]*\]|\[\$-[^]]*\]", "", number_format.partition(";")[0])
    bare = re.sub(r'".*?"|\\.|\[.*?\]', "", positive)
    if "%" in bare:
        return "", 2, "%", 0
    if currency := re.search("|".join([f"[{units.CURRENCIES}]", *units.CURRENCY_CODES]), positive.replace("[$", "[")):
        return currency[0], 0, "", 0
    unit = re.search(r'[0#?]\s*(?:\\ )?"\s*([^"\d]+?)\s*"', positive)
    is_scaled = re.search(r"[0#],+(?![0#])", bare) or (unit and unit[1] in units.SHORT_SCALES)
    return "", 0, f" {unit[1]}" if unit and not is_scaled else "", len(bare) if re.fullmatch(r"0{3,}", bare) else 0
