"""From tables to descriptions: search, select, word."""

import dataclasses
from collections.abc import Iterable, Iterator

from murmur_jax.data.table import Table
from murmur_jax.logic.executor import evidence
from murmur_jax.logic.syntax import parse
from murmur_jax.report.description import Description, Statement
from murmur_jax.scoring.service import SaliencyService
from murmur_jax.search.best_first import Search, best_first
from murmur_jax.search.proposing import Recipe, propose
from murmur_jax.search.scheduler import run_searches, together
from murmur_jax.search.selection import select
from murmur_jax.search.table_problem import TableProblem
from murmur_jax.wording.exact import word_path
from murmur_jax.wording.service import WordingService
from murmur_jax.wording.table_gist import path_gist, path_request


def describe_tables(
    tables: Iterable[Table], service: SaliencyService, n: int, *, beam_size: int = 20, num_paths: int = 200
) -> Iterator[Description]:
    def describe(table: Table) -> Search[Description]:
        problem = TableProblem(table, service.spec.view)
        found = yield from best_first(problem, problem.start, beam_size=beam_size, num_paths=num_paths)
        statements = [
            Statement(
                word_path(claim.path, table, with_title=not index),
                str(claim.path),
                score,
                tuple(evidence(claim.path, table)),
            )
            for index, (score, claim) in enumerate(select(found, n))
        ]
        return Description(table.source, table.title, tuple(statements), table.notes)

    return run_searches(map(describe, tables), service.submit, group_size=service.group_size)


def reword_tables(
    described: Iterable[tuple[Table, Description]], service: WordingService, wording: str
) -> Iterator[Description]:
    """Offers each statement to the neural Surface Realization. Where the gate refuses, the exact wording stands."""

    def reword(statement: Statement, table: Table, with_title: bool) -> Search[Statement]:
        path = parse(statement.path)
        gist = path_gist(path, table, with_title=with_title)
        step = yield from propose(path_request(path, table, gist), gist, Recipe())
        is_kept = step.rejected or step.output == statement.text
        return statement if is_kept else dataclasses.replace(statement, text=step.output, wording=wording)

    def describe(table: Table, description: Description) -> Search[Description]:
        statements = yield from together(reword(each, table, not at) for at, each in enumerate(description.statements))
        return dataclasses.replace(description, statements=tuple(statements))

    return run_searches((describe(*pair) for pair in described), service.submit, service.group_size)
