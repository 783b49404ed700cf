"""Small SVG charts: bars for groups, a line for time, points for a correlation, and boxes for a graph."""

import collections
from collections.abc import Sequence
from html import escape

import numpy as np

from murmur_jax.data import cells, units
from murmur_jax.data.cells import Kind
from murmur_jax.data.column import Column
from murmur_jax.data.graph import GraphTerm, Triple
from murmur_jax.english import printable
from murmur_jax.logic.executor import Memo, execute, select_rows
from murmur_jax.logic.series import Series
from murmur_jax.logic.syntax import Node, call
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.value import TIMELINES

_WIDTH, _HEIGHT, _LEFT, _MARGIN = 480, 200, 64, 24
_MAX_BARS, _MAX_POINTS = 12, 400
_BOX_WIDTH, _BOX_STEP, _ROW_STEP = 190, 340, 46


def _text(x: float, y: float, text: str, anchor: str = "start", limit: int = 28) -> str:
    short = text if len(text) <= limit else f"{text[: limit - 1]}…"
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(printable(short))}</text>'


def _svg(label: str, width: float, height: float, parts: Sequence[str]) -> str:
    size = f'viewBox="0 0 {width:.0f} {height:.0f}" width="{width:.0f}"'
    return f'<svg role="img" aria-label="{escape(printable(label))}" {size}>{"".join(parts)}</svg>'


def _number(number: float, column: Column | None) -> str:
    if column and column.kind is Kind.DURATION:
        return cells.plain_text(column.kind, cells.exact(round(number, 2)))
    letter = next((letter for letter in "BM" if abs(number) >= 10 ** units.POWERS[letter]), "")
    size = 10 ** units.POWERS.get(letter, 0)
    return f"{number:,.0f}" if abs(number / size) >= 1000 else f"{number / size:.4g}{letter}"


def chart(path: Node, profile: Profile, memo: Memo) -> str:
    """The chart that shows a statement's point, or nothing."""
    nodes, table, key = list(path.walk()), profile.table, profile.key
    if pair := next((node for node in nodes if node.module == "correlation"), None):
        return _scatter(
            profile, select_rows(pair.args[0], table, memo), *(table.column(str(name)) for name in pair.args[1:])
        )
    if not any(node.module in ("at", "top_sum", "above", "below", "hop") for node in nodes):
        return ""  # It singles nothing out.
    node = next((node for node in nodes if node.module.startswith(("group_", "between", "change_by"))), None)
    ranking = next((node for node in nodes if node.module in ("argmax", "argmin", "outliers")), None)
    if not node and ranking and key and table.column(str(ranking.args[1])).kind in (Kind.NUMBER, Kind.DURATION):
        node = call("group_sum", ranking.args[0], key.name, ranking.args[1])
    series = execute(node, table, memo) if node else None
    if not node or not isinstance(series, Series) or len(series) < 2:
        return ""
    literals = (arg for each in nodes if each.module in ("at", "eq") and isinstance(arg := each.args[1], str))
    marked = {series.by.level(literal) for literal in literals}
    what = profile.label(series.measure) if series.measure else "rows"
    label = f"{'change in ' * (node.module == 'change_by')}{what} by {profile.label(series.by)}"
    if len(series.by.numbers) and profile[series.by].role in TIMELINES:
        return _line(series[series.levels < len(series.by.numbers)], marked, label)
    return _bars(series, marked, label, lowest_first=any(each.module == "argmin" for each in nodes))


def _bars(series: Series, marked: set[int | None], label: str, *, lowest_first: bool) -> str:
    order = np.argsort(series.rough if lowest_first else -series.rough, kind="stable")
    if set(series.by.texts) <= set(cells.MONTHS):
        order = np.argsort([cells.MONTHS.index(series.by.texts[level]) for level in series.levels])
    is_marked = np.isin(series.levels[order], [level for level in marked if level is not None])
    order = order[np.sort(np.argsort(~is_marked, kind="stable")[:_MAX_BARS])]
    low, high = min(0, series.rough[order].min()), max(0, series.rough[order].max())
    left, scale = 170, (_WIDTH - 240) / (high - low or 1)
    parts = [_text(0, 12, label + f" ({len(order)} of {len(series):,})" * (len(order) < len(series)), limit=70)]
    for row, at in enumerate(order):
        value, y, level = series.rough[at], 22 + 20 * row, series.levels[at]
        start, width = left + (min(value, 0) - low) * scale, abs(value) * scale
        kind = "mark on" if level in marked else "mark"
        parts += [_text(left - 8, y + 12, series.by.texts[level], "end", 24)]
        parts += [f'<rect class="{kind}" x="{start:.1f}" y="{y}" width="{max(width, 1):.1f}" height="15"/>']
        parts += [_text(start + width + 6, y + 12, _number(value, series.measure))]
    return _svg(label, _WIDTH, 26 + 20 * len(order), parts)


def _plot(
    xs: np.ndarray, ys: np.ndarray, ends: Sequence[str], measure: Column | None, label: str
) -> tuple[np.ndarray, list[str]]:
    """The points' places, and the axes with the values at their ends."""
    bottom, top = _HEIGHT - _MARGIN, _MARGIN + 4
    places = np.stack(
        [
            _LEFT + (xs - xs.min()) / (np.ptp(xs) or 1) * (_WIDTH - _LEFT - 10),
            bottom - (ys - ys.min()) / (np.ptp(ys) or 1) * (bottom - top),
        ],
        1,
    )
    return places, [
        _text(0, 12, label, limit=70),
        f'<path class="axis" d="M{_LEFT - 4} {top}V{bottom + 4}H{_WIDTH}"/>',
        _text(_LEFT - 8, top + 4, _number(ys.max(), measure), "end"),
        _text(_LEFT - 8, bottom + 4, _number(ys.min(), measure), "end"),
        _text(_LEFT, _HEIGHT - 4, ends[0]),
        _text(_WIDTH, _HEIGHT - 4, ends[1], "end"),
    ]


def _line(series: Series, marked: set[int | None], label: str) -> str:
    ends = [series.by.literal(level) for level in series.levels[[0, -1]]]
    places, parts = _plot(series.by.numbers[series.levels], series.rough, ends, series.measure, label)
    # A long series keeps the highest and the lowest point of each stretch, so that no peak is lost.
    stretches = np.array_split(np.arange(len(series)), min(len(series), _MAX_POINTS))
    kept = sorted({int(each[pick(series.rough[each])]) for each in stretches for pick in (np.argmin, np.argmax)})
    parts += ['<polyline class="line" points="{}"/>'.format(" ".join(f"{x:.1f},{y:.1f}" for x, y in places[kept]))]
    is_marked = np.isin(series.levels, [level for level in marked if level is not None])
    parts += [f'<circle class="mark on" cx="{x:.1f}" cy="{y:.1f}" r="4"/>' for x, y in places[is_marked]]
    return _svg(label, _WIDTH, _HEIGHT, parts)


def _scatter(profile: Profile, rows: np.ndarray, upright: Column, across: Column) -> str:
    rows = rows[upright.is_ordered(upright.at(rows)) & across.is_ordered(across.at(rows))]
    label = f"{profile.label(upright)} against {profile.label(across)}" + " (a sample)" * (len(rows) > 2 * _MAX_POINTS)
    rows = rows[:: max(1, len(rows) // _MAX_POINTS)]
    xs, ys = across.numbers[across.codes[rows]], upright.numbers[upright.codes[rows]]
    places, parts = _plot(xs, ys, [_number(xs.min(), across), _number(xs.max(), across)], upright, label)
    parts += [f'<circle class="mark" cx="{x:.1f}" cy="{y:.1f}" r="2.5"/>' for x, y in places]
    return _svg(label, _WIDTH, _HEIGHT, parts)


def drawing(triples: Sequence[tuple[str, Triple]]) -> str:
    """A paragraph's triples, each with its element's id, as trees that grow to the right."""
    about = collections.defaultdict(list)
    for name, triple in triples:
        about[triple.subject].append((name, triple))
    pointed_to = {triple.object for _, triple in triples}
    parts, rows, widest = [], 0, 0

    def box(term: GraphTerm, depth: int, y: float) -> str:
        x, name = depth * _BOX_STEP, term.name or "(unnamed)"
        shape = (
            f'<rect x="{x + 1}" y="{y}" width="{_BOX_WIDTH}" height="28" rx="{4 if term.kind == "literal" else 14}"/>'
        )
        return (
            f"<g><title>{escape(printable(name))}</title>{shape}{_text(x + _BOX_WIDTH / 2, y + 18, name, 'middle')}</g>"
        )

    for root in sorted(about, key=lambda term: term in pointed_to):
        if root not in about:
            continue
        parts.append(box(root, 0, top := rows * _ROW_STEP + 8))
        waiting = [(0, top, *edge) for edge in reversed(about.pop(root))]
        while waiting:
            depth, start, name, triple = waiting.pop()
            x, y = depth * _BOX_STEP + _BOX_WIDTH, rows * _ROW_STEP + 8
            end = (depth + 1) * _BOX_STEP
            arrow = f'<path d="M{x + 1} {start + 14}h8V{y + 14}H{end}m-7 -4l7 4l-7 4"/>'
            label = _text(x + 14, y + 9, triple.predicate.name, limit=20)
            parts.append(f'<g class="edge" id="{name}">{arrow}{label}{box(triple.object, depth + 1, y)}</g>')
            below, widest = about.pop(triple.object, []), max(widest, depth + 1)
            waiting += [(depth + 1, y, *edge) for edge in reversed(below)]
            rows += not below
    return _svg("The triples of this paragraph", widest * _BOX_STEP + _BOX_WIDTH + 4, rows * _ROW_STEP + 4, parts)
