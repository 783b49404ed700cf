"""From tables to descriptions: understand, search, survey, select, word."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from murmur_jax import english
from murmur_jax.data.table import Table
from murmur_jax.logic.evidence import evidence
from murmur_jax.logic.executor import Memo
from murmur_jax.logic.syntax import ALL_ROWS, Node, parse, rebased
from murmur_jax.meaning.notes import notes_on
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.understanding import Source, understand
from murmur_jax.render.description import Description
from murmur_jax.render.report import MAX_CELLS, Statement
from murmur_jax.rewording.proposing import Recipe, propose
from murmur_jax.scoring.requests import Request
from murmur_jax.search.best_first import ResultT, Search, best_first
from murmur_jax.search.scheduler import Service, routed, run_searches, together
from murmur_jax.tables.findings.drafting import attempt
from murmur_jax.tables.findings.overview import overview
from murmur_jax.tables.findings.study import Study
from murmur_jax.tables.findings.survey import survey
from murmur_jax.tables.gist import path_gist, path_request
from murmur_jax.tables.phrasing.exact import word_path
from murmur_jax.tables.problem import TableProblem
from murmur_jax.tables.selection import Choice, select
from murmur_jax.tables.steering import steer

if TYPE_CHECKING:
    from murmur_jax.rewording.service import WordingService
    from murmur_jax.scoring.service import SaliencyService

_ROOM_FOR_OVERVIEW = 3  # statements
_LARGE_TABLE = 100_000  # cells. Such tables gain nothing by sharing calls, and many at once would fill the memory.
_MAX_SOURCES = 12  # runs of cells in one column


def search_tables(
    search: Callable[[Profile], Search[ResultT]],
    tables: Iterable[Table],
    saliency: Service,
    meaning: Service,
    adviser: Source | None = None,
) -> Iterator[ResultT]:
    """Understands each table and then searches it, while its encoding is still at hand."""

    def both(table: Table) -> Search[ResultT]:
        return (yield from search((yield from understand(table, adviser))))

    submit = routed(lambda request: saliency if isinstance(request, Request) else meaning)
    for is_large, run in itertools.groupby(tables, key=lambda table: len(table) * len(table.columns) > _LARGE_TABLE):
        yield from run_searches(map(both, run), submit, 1 if is_large else saliency.group_size)


def describe_tables(
    tables: Iterable[Table],
    saliency: "SaliencyService",
    meaning: Service,
    n: int,
    *,
    beam_size: int = 20,
    num_paths: int = 200,
    where: Sequence[str] = (),
    focus: str | None = None,
    adviser: Source | None = None,
) -> Iterator[Description]:
    def describe(whole: Profile) -> Search[Description]:
        rows, profile, conditions, aim = steer(whole, where, focus)
        problem = TableProblem(profile, saliency.spec.view, aim.column if aim else None)
        found = yield from best_first(problem, problem.start, beam_size=beam_size, num_paths=num_paths)

        study, table = Study(profile, problem.interest, aim), whole.table
        has_room = n >= _ROOM_FOR_OVERVIEW and (len(profile.table) > 1 or conditions)
        opening = attempt(study, overview, conditions) if has_room else []
        chosen = [Choice(each.path, 1.0, each.text) for each in opening]
        chosen += select(found, survey(study), study, n - len(chosen))
        texts = [each.text or word_path(each.path, profile, with_title=not at) for at, each in enumerate(chosen)]
        if conditions and not opening:  # Without it, "the most" would be a claim about the whole table.
            texts = [english.printable(f"Among the {whole.nouns} {conditions}: {text}") for text in texts]
        memo = study.memo if rows == ALL_ROWS else {}
        statements = [
            _statement(t, rebased(c.path, rows), c.score, table, memo) for t, c in zip(texts, chosen, strict=True)
        ]
        spoken_of = {
            arg for each in chosen for node in each.path.walk() for arg in node.args[1:] if isinstance(arg, str)
        }
        notes = (*table.notes, *notes_on(whole.meaning, spoken_of))
        return Description(table.source, table.title, tuple(statements), notes, subject=table, meaning=whole.meaning)

    return search_tables(describe, tables, saliency, meaning, adviser)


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
