"""The tasks that are made from the data sets: what each neural module and each fine-tuned baseline learns."""

from collections.abc import Iterable, Iterator

from murmur_jax.errors import MurmurError
from murmur_jax.logic.syntax import parse
from murmur_jax.rewording.requests import tuned_source
from murmur_jax.scoring.cross_encoder import path_text
from tasks.datasets import saliency_data, wording_data
from tasks.datasets.examples import Example, Load, by_table
from tasks.datasets.linear import linear_table, without_braces
from tasks.datasets.meaning_data import meaning


def saliency(load: Load, split: str) -> Iterator[Example]:
    """A table's summary and a partial path; "yes" when a person took its last step, and "no" for a perturbation."""
    for table in saliency_data.with_meanings(by_table(load("logic2text", split))):
        for example in saliency_data.gold_forms(table, view="summary", perturbations=1):
            view = example.viewer.table
            for choice in example.choices:
                for state in (choice.gold, *choice.perturbations):
                    steps = path_text([*map(example.viewer.step, state.steps())])
                    text = f"steps: {steps} topic: {view.title} columns: {' | '.join(view.columns)}"
                    yield Example(table.forms[0].id, ("yes" if state is choice.gold else "no",), text=text)


def _wording(examples: Iterable[wording_data.WordingExample], *, fuses: bool) -> Iterator[Example]:
    kept = (each for each in examples if (each.request.task == "fusion") == fuses)
    return (Example(str(at), (each.text,), text=tuned_source(each.request)) for at, each in enumerate(kept))


def realization(load: Load, split: str) -> Iterator[Example]:
    graphs = wording_data.graph_examples(load("webnlg", split))
    relations = wording_data.graph_examples(load("rel2text", split))
    return _wording([*graphs, *relations, *wording_data.path_examples(load("logic2text", split))], fuses=False)


def fusion(load: Load, split: str) -> Iterator[Example]:
    return _wording(wording_data.graph_examples(load("webnlg", split), with_facts=True), fuses=True)


def _by_column(load: Load, split: str) -> Iterator[tuple[Example, str]]:
    """Each form's table, opened by the first column that it uses. Asking for several columns gets several answers."""
    for example in load("logic2text", split):
        try:
            used = [arg for node in parse(example.path).walk() for arg in node.args[1:2] if arg in example.header]
        except MurmurError:
            continue
        yield example, linear_table(example.title, example.header, example.rows, "".join(map(str, used[-1:])))


def table_to_path(load: Load, split: str) -> Iterator[Example]:
    return (Example(each.id, (without_braces(each.path),), text=text) for each, text in _by_column(load, split))


def table_to_sentence(load: Load, split: str) -> Iterator[Example]:
    return (Example(each.id, each.references, text=text) for each, text in _by_column(load, split))


READERS = {read.__name__: read for read in (meaning, saliency, realization, fusion, table_to_path, table_to_sentence)}
