"""One self-contained HTML page, in which choosing a sentence shows its evidence."""

import base64
import collections
import hashlib
import html
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from murmur_jax.data.graph import Graph, Triple
from murmur_jax.data.table import Table
from murmur_jax.english import printable
from murmur_jax.logic.evidence import evidence
from murmur_jax.logic.executor import Memo
from murmur_jax.logic.syntax import parse
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import Meaning
from murmur_jax.render import charts
from murmur_jax.render.report import Report
from murmur_jax.render.steps import steps_of

_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL = 200, 40, 200
_ROWS_PER_COLUMN = 15  # Of a statement's evidence, in a table too long to show.


def _safe(text: object) -> str:
    return html.escape(printable(" ".join(str(text).split())))


def to_html(descriptions: Iterable[Report]) -> str:
    style, script = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    # The page may run its own script and nothing else, and may fetch nothing.
    allowed = [
        f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'" for text in (style, script)
    ]
    sections = "".join(_section(description, f"r{number}") for number, description in enumerate(descriptions))
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src {allowed[0]}; """
        f'script-src {allowed[1]}"><title>Findings</title><style>{style}</style></head>'
        f"<body><main>{sections}</main><script>{script}</script></body></html>"
    )


def _section(description: Report, prefix: str) -> str:
    subject = description.subject
    assert subject is not None
    names = [description.title, Path(description.source or "").name, description.part]
    heading = " · ".join(map(_safe, filter(None, names))) or description.kind.title()
    if isinstance(subject, Table):
        marks, details, data = _table_parts(description, subject, prefix)
    else:
        marks, details, data = _graph_parts(description, subject, prefix)
    buttons = [
        f'<button type="button" aria-pressed="false" aria-controls="{prefix}s{at}" data-marks="{" ".join(marks[at])}">'
        f"{_safe(statement.text)}</button>"
        for at, statement in enumerate(description.statements)
    ]
    panels = (f'<div class="panel" id="{prefix}s{at}" hidden>{detail}</div>' for at, detail in enumerate(details))
    notes = "".join(f"<li>{_safe(note)}</li>" for note in description.notes)
    return (
        f'<section><h1>{heading}</h1><div class="top"><div class="sentences" role="group" aria-label="Statements">'
        f'{"".join(buttons) or "<p>Nothing to say.</p>"}</div><div aria-live="polite">{"".join(panels)}</div></div>'
        f'<div class="data" tabindex="0" role="region" aria-label="Data">{data}</div>'
        f'<ul class="notes">{notes}</ul></section>'
    )


def _steps(lines: Iterable[str]) -> str:
    return f"<h2>Steps</h2><ol>{''.join(f'<li>{line}</li>' for line in lines)}</ol>"


def _table_parts(description: Report, table: Table, prefix: str) -> tuple[list[list[str]], list[str], str]:
    """For each statement the ids to highlight and its panel; and the table."""
    memo: Memo = {}
    profile = Profile(table, description.meaning or Meaning())
    paths = [parse(statement.path) for statement in description.statements]
    used = [evidence(path, table, memo) for path in paths]
    cited = (
        row for cells in used for rows in sorted(cells.values(), key=len) for row in rows[:_ROWS_PER_COLUMN].tolist()
    )
    rows = _first(itertools.chain(cited, range(len(table))), _MAX_ROWS)
    columns = _first(itertools.chain(*used, range(len(table.columns))), _MAX_COLUMNS)
    marks = [
        [
            f"{prefix}c{row}-{at}"
            for at, own in cells.items()
            if at in columns
            for row in np.intersect1d(own, rows, True)
        ]
        for cells in used
    ]
    details = [
        charts.chart(path, profile, memo)
        + _steps(f"<code>{_safe(step.call)}</code> <b>{_safe(step.result)}</b>" for step in steps_of(path, table, memo))
        + (f'<p class="where">{_safe("; ".join(statement.sources[:6]))}{" …" * bool(statement.sources[6:])}</p>')
        for path, statement in zip(paths, description.statements, strict=True)
    ]
    return marks, details, f"<table>{''.join(_table_rows(table, rows, columns, prefix))}</table>"


def _first(items: Iterable[int], count: int) -> list[int]:
    kept: set[int] = set()
    for item in items:
        kept.add(item)
        if len(kept) == count:
            break
    return sorted(kept)


def _table_rows(table: Table, rows: list[int], positions: list[int], prefix: str) -> Iterator[str]:
    if (len(rows), len(positions)) != (len(table), len(table.columns)):
        shown = f"{len(rows)} of {len(table):,} rows and {len(positions)} of {len(table.columns):,} columns"
        yield f"<caption>Showing {shown}</caption>"
    columns = {at: table.columns[at] for at in positions}
    kinds = {at: ' class="figure"' * bool(len(column.numbers)) for at, column in columns.items()}
    names = "".join(f'<th scope="col"{kinds[at]}>{_safe(column.name)}</th>' for at, column in columns.items())
    yield f'<thead><tr><th scope="col">{table.origin.unit.replace("cell", "row")}</th>{names}</tr></thead><tbody>'
    for row in rows:
        cells = (
            f'<td id="{prefix}c{row}-{at}"{kinds[at]}>{_safe(c.cell(row)[:_MAX_CELL])}</td>'
            for at, c in columns.items()
        )
        yield f'<tr><th scope="row">{table.origin.numbers[row]}</th>{"".join(cells)}</tr>'
    yield "</tbody>"


def _graph_parts(description: Report, graph: Graph, prefix: str) -> tuple[list[list[str]], list[str], str]:
    triples = {triple.ids: triple for triple in graph.triples}
    paragraphs: dict[int, list[tuple[str, Triple]]] = collections.defaultdict(list)
    marks, details = [], []
    for at, statement in enumerate(description.statements):
        marks.append([f"{prefix}t{at}-{number}" for number in range(len(statement.triples))])
        paragraphs[statement.paragraph] += zip(marks[-1], map(triples.__getitem__, statement.triples), strict=True)
        details.append(_steps(map(_graph_step, statement.steps)))
    return marks, details, "".join(map(charts.drawing, paragraphs.values()))


def _graph_step(step: dict) -> str:
    module = _safe(step["module"].replace("_", " "))
    if "rejected" in step:
        return f"<code>{module}</code> refused: it {_safe(step['rejected'])}"
    return f"<code>{module}</code> {_safe(step['output'])} <b>{step['score']:.2f}</b>"
