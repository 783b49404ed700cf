"""The tasks that are made from the data sets: what each neural module and each fine-tuned baseline learns."""

from collections.abc import Iterable, Iterator

from murmur_jax.errors import MurmurError
from murmur_jax.logic.syntax import parse
from murmur_jax.rewording.requests import tuned_source
from murmur_jax.scoring.cross_encoder import path_text
from tasks.datasets import catalogue, saliency_data, wording_data
from tasks.datasets.examples import Example
from tasks.datasets.linear import linear_table, without_braces


def saliency(split: str) -> Iterator[Example]:
    """A table's summary and a partial path; "yes" when a person took its last step, and "no" for a perturbation."""
    for forms in catalogue.forms_by_table(split):
        for example in saliency_data.examples(forms, view="summary", perturbations=1):
            view = example.viewer.table
            for choice in example.choices:
                for state in (choice.gold, *choice.perturbations):
                    steps = path_text([*map(example.viewer.step, state.steps())])
                    text = f"steps: {steps} topic: {view.title} columns: {' | '.join(view.columns)}"
                    yield Example(forms[0].id, ("yes" if state is choice.gold else "no",), text=text)


def _wording(examples: Iterable[wording_data.WordingExample], *, fuses: bool) -> Iterator[Example]:
    kept = (each for each in examples if (each.request.task == "fusion") == fuses)
    return (Example(str(at), (each.text,), text=tuned_source(each.request)) for at, each in enumerate(kept))


def realization(split: str) -> Iterator[Example]:
    graphs = wording_data.graph_examples(catalogue.load("webnlg", split))
    return _wording([*graphs, *wording_data.relation_examples(split), *wording_data.path_examples(split)], fuses=False)


def fusion(split: str) -> Iterator[Example]:
    return _wording(wording_data.graph_examples(catalogue.load("webnlg", split), with_facts=True), fuses=True)


def _by_column(split: str) -> Iterator[tuple[Example, str]]:
    """Each form's table, opened by the first column that it uses. Asking for several columns gets several answers."""
    for example in catalogue.load("logic2text", split):
        try:
            used = [arg for node in parse(example.path).walk() for arg in node.args[1:2] if arg in example.header]
        except MurmurError:
            continue
        yield example, linear_table(example.title, example.header, example.rows, "".join(map(str, used[-1:])))


def table_to_path(split: str) -> Iterator[Example]:
    return (Example(each.id, (without_braces(each.path),), text=text) for each, text in _by_column(split))


def table_to_sentence(split: str) -> Iterator[Example]:
    return (Example(each.id, each.references, text=text) for each, text in _by_column(split))
