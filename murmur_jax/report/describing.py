"""From tables to descriptions: search, select, word."""

from collections.abc import Iterable, Iterator

from murmur_jax.data.table import Table
from murmur_jax.logic.executor import evidence
from murmur_jax.report.description import Description, Statement
from murmur_jax.scoring.service import SaliencyService
from murmur_jax.search.best_first import Search, best_first
from murmur_jax.search.scheduler import run_searches
from murmur_jax.search.selection import select
from murmur_jax.search.table_problem import TableProblem
from murmur_jax.wording.exact import word_path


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
