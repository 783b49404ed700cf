"""Exact wording: the sentence for a path, built by rule from its tree.

A path is a conjunction of facts. The main fact sets the sentence's form, and takes in the others that
give its figures. Any fact left over becomes a clause of its own, so nothing in the path goes unsaid.
"""

from murmur_jax import english
from murmur_jax.data.table import Table
from murmur_jax.english import figures
from murmur_jax.errors import PathError
from murmur_jax.logic.claims import has_gaps
from murmur_jax.logic.executor import execute, select_rows
from murmur_jax.logic.modules import MODULES, Genre
from murmur_jax.logic.syntax import Node
from murmur_jax.meaning.profile import Profile
from murmur_jax.tables.phrasing.clauses import ClauseWriter
from murmur_jax.tables.phrasing.facts import Facts
from murmur_jax.tables.phrasing.phrases import Phrases, Ranking, rows_of


def word_path(path: Node, profile: Profile, *, with_title: bool = False) -> str:
    """The sentence that says what a true path says."""
    if execute(path, table := profile.table) is not True:
        raise PathError(f"only a true claim is worded, and this is not one: {path}")
    say, facts = Phrases(profile, with_title=with_title), Facts(path)
    writer, clauses = ClauseWriter(say, facts), []
    while facts:
        clauses.append(writer.next_clause())
    text = "; ".join(clauses)
    if topic := say.take_topic():
        text = f"among the {say.nouns} {topic}, {text}"
    tests = (node for node in path.walk() if node.module.endswith(("eq", "contains")))
    names = (figures.name(str(node.args[-1])) for node in tests)
    return english.sentence(text, names, skips_gaps=_skips_gaps(path, table))


def _skips_gaps(path: Node, table: Table) -> bool:
    """Whether rows were passed over for having no value, where that could change the answer."""
    # A gap counts against a majority, which is true whatever the gap hides.
    nodes = {node: MODULES[node.module] for node in path.walk() if node.args}
    is_majority = any(module.form == "most" for module in nodes.values())
    counted = {node.args[0] for node in nodes if node.module in ("count", "only") and not is_majority}
    return any(
        has_gaps(select_rows(rows_of(node), table), table.column(str(node.args[1])))
        for node, module in nodes.items()
        if Ranking.of(node) or module.genre is Genre.AGGREGATION or node in counted
    )
