"""From graphs to descriptions: plan, word, fuse. Exact wording needs no model, and so no JAX."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from murmur_jax.data.graph import Graph
from murmur_jax.english import printable
from murmur_jax.english.mentions import split_sentences
from murmur_jax.graphs.facts import facts_of
from murmur_jax.graphs.plan import plan
from murmur_jax.graphs.problem import Piece, exact_piece, word_passage
from murmur_jax.render.description import Description
from murmur_jax.render.report import GraphStatement
from murmur_jax.rewording.proposing import Recipe, WordingStep
from murmur_jax.search.best_first import Search
from murmur_jax.search.scheduler import run_searches, together

if TYPE_CHECKING:
    from murmur_jax.rewording.service import WordingService


def describe_exactly(graph: Graph) -> Description:
    paragraphs = [[exact_piece(fact) for passage in passages for fact in passage] for passages in plan(facts_of(graph))]
    return _description(graph, paragraphs, "exact")


def describe_graphs(
    graphs: Iterable[Graph], service: "WordingService", wording: str, recipe: Recipe | None = None
) -> Iterator[Description]:
    chosen = recipe or Recipe()

    def describe(graph: Graph) -> Search[Description]:
        paragraphs = plan(facts_of(graph, merge_objects=chosen.merge_objects))
        found = yield from together(together(word_passage(p, chosen) for p in passages) for passages in paragraphs)
        return _description(graph, [sum(passages, ()) for passages in found], wording)

    return run_searches(map(describe, graphs), service.submit, service.group_size)


def _description(graph: Graph, paragraphs: Sequence[Sequence[Piece]], wording: str) -> Description:
    statements = (
        GraphStatement(
            (piece.text,) if piece.is_exact else split_sentences(printable(piece.text), piece.gist.names),
            tuple(triple.ids for fact in piece.facts for triple in fact.triples),
            tuple(map(_step_record, piece.steps)),
            round(piece.score, 4),
            "exact" if piece.is_exact else wording,
            number,
        )
        for number, pieces in enumerate(paragraphs)
        for piece in pieces
    )
    return Description(graph.source, graph.title, tuple(statements), graph.notes, "graph", graph)


def _step_record(step: WordingStep) -> dict[str, Any]:
    known = {name: value for name, value in step._asdict().items() if value is not None} | {"inputs": [*step.inputs]}
    return {name: round(value, 4) if isinstance(value, float) else value for name, value in known.items()}
