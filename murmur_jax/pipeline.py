"""From tables to descriptions: search, survey, select, word."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from murmur_jax import english
from murmur_jax.data.table import Table
from murmur_jax.english import figures
from murmur_jax.errors import PathError, did_you_mean
from murmur_jax.logic import conditions
from murmur_jax.logic.evidence import evidence
from murmur_jax.logic.executor import Memo, select_rows
from murmur_jax.logic.syntax import ALL_ROWS, Node, parse, rebased
from murmur_jax.meaning.roles import Role
from murmur_jax.render.description import Description
from murmur_jax.render.report import MAX_CELLS, Statement
from murmur_jax.rewording.proposing import Recipe, propose
from murmur_jax.scoring.service import SaliencyService
from murmur_jax.search.best_first import Search, best_first
from murmur_jax.search.scheduler import run_searches, together
from murmur_jax.tables.findings.drafting import attempt
from murmur_jax.tables.findings.overview import overview
from murmur_jax.tables.findings.study import Focus, Study
from murmur_jax.tables.findings.survey import survey
from murmur_jax.tables.gist import path_gist, path_request
from murmur_jax.tables.phrasing.exact import word_path
from murmur_jax.tables.phrasing.phrases import Phrases
from murmur_jax.tables.problem import TableProblem
from murmur_jax.tables.selection import Choice, select

if TYPE_CHECKING:
    from murmur_jax.rewording.service import WordingService

_ROOM_FOR_OVERVIEW = 3  # statements
_LARGE_TABLE = 100_000  # cells. Such tables gain nothing by sharing calls, and many at once would fill the memory.
_MAX_SOURCES = 12  # runs of cells in one column
_SAME = {"eq": "is {}", "not_eq": "is not {}", "contains": "includes {}"}
_HOW_MUCH = _SAME | {
    "greater": "is above {}",
    "less": "is below {}",
    "greater_eq": "is at least {}",
    "less_eq": "is at most {}",
}
_WHEN = _SAME | {
    "greater": "is after {}",
    "less": "is before {}",
    "greater_eq": "is {} or later",
    "less_eq": "is {} or earlier",
}


def describe_tables(
    tables: Iterable[Table],
    service: SaliencyService,
    n: int,
    *,
    beam_size: int = 20,
    num_paths: int = 200,
    where: Sequence[str] = (),
    focus: str | None = None,
) -> Iterator[Description]:
    def describe(whole: Table) -> Search[Description]:
        rows = conditions.filters(where, whole)
        table = whole.take(select_rows(rows, whole)) if where else whole
        aim = _find_focus(focus, table) if focus else None
        problem = TableProblem(table, service.spec.view, aim.column if aim else None)
        found = yield from best_first(problem, problem.start, beam_size=beam_size, num_paths=num_paths)

        study, scope = Study(table, problem.interest, aim), _scope(rows, whole)
        opening = attempt(study, overview, scope) if n >= _ROOM_FOR_OVERVIEW and (len(table) > 1 or where) else []
        chosen = [Choice(each.path, 1.0, each.text) for each in opening]
        chosen += select(found, survey(study), study, n - len(chosen))
        texts = [each.text or word_path(each.path, table, with_title=not at) for at, each in enumerate(chosen)]
        if where and not opening:  # Without it, "the most" would be a claim about the whole table.
            texts = [f"Among the {Phrases(whole, with_title=False).nouns} {scope}: {text}" for text in texts]
        memo = {} if where else study.memo
        statements = (
            _statement(english.printable(text), rebased(each.path, rows), each.score, whole, memo)
            for text, each in zip(texts, chosen, strict=True)
        )
        return Description(whole.source, whole.title, tuple(statements), whole.notes, subject=whole)

    runs = itertools.groupby(tables, key=lambda table: len(table) * len(table.columns) > _LARGE_TABLE)
    for is_large, run in runs:
        yield from run_searches(map(describe, run), service.submit, 1 if is_large else service.group_size)


def _find_focus(name: str, table: Table) -> Focus:
    try:
        return Focus(table.column(name))
    except PathError:
        holders = [(column, column.level(name)) for column in table.columns]
    holders = [(column, level) for column, level in holders if level is not None]
    if not holders:
        known = (
            text for column in table.columns for text in (column.name, *column.texts[len(column.numbers) :][:1000])
        )
        raise PathError(f"no column or value {name!r} to focus on{did_you_mean(name, known)}")
    profile = table.profile
    return Focus(*min(holders, key=lambda holder: holder[0] not in (profile.key, *profile.descriptors)))


def _scope(rows: Node, table: Table) -> str:
    """The conditions in words: "whose region is North"."""
    said = []
    for node in reversed([node for node in rows.walk() if node != ALL_ROWS]):
        column, test = table.column(str(node.args[1])), node.module.removeprefix("filter_")
        role = table.profile.roles.get(column, Role.TIME)
        value = figures.figure(str(node.args[2]), column, role) if test != "contains" else f"“{node.args[2]}”"
        said.append(f"whose {column.header.label} " + (_WHEN if role is Role.TIME else _HOW_MUCH)[test].format(value))
    return english.join(said)


def _statement(text: str, path: Node, score: float, table: Table, memo: Memo) -> Statement:
    used = evidence(path, table, memo)
    # The few cells that a sentence names come before the many that it adds up.
    by_size = sorted(used.items(), key=lambda item: len(item[1]))
    cells = ((row, position) for position, rows in by_size for row in rows[:MAX_CELLS].tolist())
    sources = (table.origin.references(at, table.columns[at].name, rows, _MAX_SOURCES) for at, rows in used.items())
    return Statement(
        text,
        str(path),
        score,
        tuple(sorted(itertools.islice(cells, MAX_CELLS))),
        cell_count=sum(map(len, used.values())),
        sources=tuple(itertools.chain.from_iterable(sources)),
    )


def reword_tables(
    descriptions: Iterable[Description], service: "WordingService", wording: str
) -> Iterator[Description]:
    """Offers each statement to the neural Surface Realization. Where the gate refuses, the exact wording stands."""

    def reword(statement: Statement, table: Table) -> Search[Statement]:
        path = parse(statement.path)
        gist = path_gist(path, table, statement.text)
        step = yield from propose(path_request(path, table, gist), gist, Recipe())
        is_kept = step.rejected or step.output == statement.text
        return statement if is_kept else dataclasses.replace(statement, text=step.output, wording=wording)

    def describe(description: Description) -> Search[Description]:
        table = description.subject
        assert isinstance(table, Table)
        statements = yield from together(reword(each, table) for each in description.statements)
        return dataclasses.replace(description, statements=tuple(statements))

    return run_searches(map(describe, descriptions), service.submit, service.group_size)
