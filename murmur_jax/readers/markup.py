"""Reads the tables of an HTML page or a Markdown file."""

import dataclasses
import re
from typing import Any

from murmur_jax.data.table import MAX_COLUMNS, check_size
from murmur_jax.errors import ReadError
from murmur_jax.readers.sheet import Line, Sheet, spread

_UNSEEN = (
    ".//script | .//style | .//template | .//sup[a or contains(@class, 'reference')] | .//table//*[@hidden] | "
    ".//table//*[not(self::td or self::th)][contains(translate(@style, ' ', ''), 'display:none')]"
)


def read_html(text: str) -> list[Sheet]:
    import lxml.etree
    import lxml.html

    try:
        page = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    except lxml.etree.LxmlError as error:
        raise ReadError(f"it cannot be read as HTML: {error}") from None
    for unseen in page.xpath(_UNSEEN):
        unseen.drop_tree()
    for block in page.iter("br", "p", "div", "li"):
        block.text, block.tail = f" {block.text or ''}", f" {block.tail or ''}"
    for raised in page.iter("sup"):  # "10<sup>2</sup>" is not 102.
        raised.text = {"2": "²", "3": "³"}.get(raised.text or "") or re.sub(r"^(?=\d)", "^", raised.text or "")
    sheets = [_read_table(table) for table in page.xpath("//table[not(.//table)]")]  # Outer ones only lay the page out.
    return [dataclasses.replace(sheet, name=str(at) if sheets[1:] else None) for at, sheet in enumerate(sheets, 1)]


def _read_table(table: Any) -> Sheet:
    elements = table.xpath("./thead/tr") + table.xpath("./tr | ./tbody/tr") + table.xpath("./tfoot/tr")
    rows: list[list[str]] = [[] for _ in elements]
    spans, taken_until = [], dict[int, int]()
    for top, element in enumerate(elements):
        for cell in element.xpath("./td | ./th"):
            while taken_until.get(len(rows[top]), 0) > top:
                rows[top].append("")
            left, height, width = (
                len(rows[top]),
                _span(cell, "rowspan", len(rows) - top),
                _span(cell, "colspan", MAX_COLUMNS),
            )
            rows[top] += [" ".join(cell.text_content().split())] + [""] * (width - 1)
            taken_until |= dict.fromkeys(range(left, left + width), top + height)
            spans += [(top, left, top + height, left + width)] * (height * width > 1)
            check_size(len(rows), left + width)
    banners = {span[0] + 1 for span in spans if spread(rows, *span)}
    width = max(map(len, rows), default=0)
    lines = [Line(number, row + [""] * (width - len(row))) for number, row in enumerate(rows, 1) if any(row)]
    headings = 0
    for line in (line for line in lines if line.number not in banners):
        if not elements[line.number - 1].xpath("parent::thead or not(td[normalize-space()])"):
            break
        headings += 1
    return dataclasses.replace(
        Sheet.of_lines(lines),
        unit="row",
        title=table.xpath("string(./caption)").strip() or None,
        header_rows=headings if 0 < headings < len(lines) - len(banners) else None,
        banners=frozenset(banners),
    )


def _span(cell: Any, name: str, most: int) -> int:
    digits = re.match(r"\s*(\d{1,6})", cell.get(name, ""))
    return max(1, min(most, int(digits[1]))) if digits else 1


def read_markdown(text: str) -> list[Sheet]:
    from markdown_it import MarkdownIt

    source, tables, is_inside = re.split(r"\r\n?|\n", text), list[list[Line]](), False
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        if token.type in ("table_open", "table_close"):
            is_inside = token.type == "table_open"
            tables += [[]] * is_inside
        elif token.type == "tr_open" and token.map:
            tables[-1].append(Line(token.map[0] + 1, []))
        elif token.type == "inline" and is_inside:
            parts = (
                " " if part.content.startswith("<br") else part.content
                for part in token.children or []
                if _is_seen(part)
            )
            tables[-1][-1].fields.append("".join(parts))
    for line in (line for lines in tables for line in lines):
        written = re.split(r"(?<!\\)\|", source[line.number - 1].strip(" >\t").strip("|"))
        if "".join(written[len(line.fields) :]).strip():  # Markdown would drop them unseen.
            raise ReadError(f"line {line.number} has more cells than the header; write a bar inside a cell as \\|")
    return [
        dataclasses.replace(
            Sheet.of_lines([line for line in lines if line.filled]), name=str(at) if tables[1:] else None
        )
        for at, lines in enumerate(tables, 1)
    ]


def _is_seen(part: Any) -> bool:
    return part.type in ("text", "code_inline", "image") or part.content.startswith("<br")
