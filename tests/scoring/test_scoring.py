import jax
import numpy as np
import pytest
from conftest import run_python

from murmur_jax.scoring import Branch, Request, Step, TableView, load_saliency, saliency
from murmur_jax.scoring.loading import SHIPPED_ADAPTER
from murmur_jax.scoring.service import SaliencyService

VIEW = TableView("Medals", ("nation : Kenya , Fiji", "gold : 0 , 14"))
TOP = Step("argmax", 1, "gold", "", "1 of 20")
OPTIONS = tuple(Step("filter_greater", 1, "gold", str(n), "3 of 20") for n in range(500))


@pytest.fixture(scope="module")
def scorer(tiny_adapter):
    return load_saliency(tiny_adapter)


def score(service, *branches, view=VIEW):
    return service.submit([Request(view, branches)])()[0]


def test_saliency_is_pure_under_every_transformation(scorer):
    rows = [scorer.packer.pack(Request(VIEW, (Branch(stem, OPTIONS[:3]),)))[0].row for stem in [(), (TOP,)]]
    batch = jax.tree.map(lambda *parts: np.stack(parts), *rows)
    plain = saliency(scorer.params, batch)
    np.testing.assert_allclose(jax.jit(saliency)(scorer.params, batch), plain, atol=1e-5)
    np.testing.assert_allclose(jax.vmap(saliency, (None, 0))(scorer.params, batch), plain, atol=1e-5)
    on_one_device = jax.tree.map(lambda array: array[None], batch)
    np.testing.assert_allclose(jax.pmap(saliency, in_axes=(None, 0))(scorer.params, on_one_device)[0], plain, atol=1e-5)
    gradient = jax.grad(lambda params: saliency(params, batch).sum())(scorer.params)
    assert np.abs(gradient.bert.layers[0].key.kernel[...]).max() > 0


def test_a_score_depends_on_the_table_and_the_stem_but_not_on_other_options(scorer):
    service = SaliencyService(scorer)
    alone = score(service, Branch((TOP,), OPTIONS[-1:]))
    crowd = [Branch((option,), OPTIONS[:2]) for option in OPTIONS[:40]]  # More stems and options than one row holds.
    crowded = score(service, *crowd, Branch((TOP,), OPTIONS))
    assert len(crowded) == 80 + len(OPTIONS)
    np.testing.assert_allclose(crowded[-1:], alone, atol=1e-5)
    assert abs(score(service, Branch((), OPTIONS[-1:])) - alone) > 1e-4
    assert abs(score(service, Branch((TOP,), OPTIONS[-1:]), view=VIEW._replace(title="Rainfall")) - alone) > 1e-4


def test_a_huge_view_is_cut_to_size(scorer):
    view = TableView("title " * 5000, tuple("column text " * 50 for _ in range(300)))
    assert np.isfinite(score(SaliencyService(scorer), Branch((), (TOP._replace(column=299),)), view=view)).all()


def test_the_shipped_adapter_is_small_and_has_a_card():
    assert sum(file.stat().st_size for file in SHIPPED_ADAPTER.iterdir()) < 6_000_000
    assert (SHIPPED_ADAPTER / "README.md").exists()


def test_scorers_import_without_the_readers():
    heavy = {"bs4", "torch", "tensorflow", "murmur_jax.data"}
    code = f"import sys, murmur_jax.scoring, murmur_jax.training.loop; print({heavy} & set(sys.modules))"
    assert run_python("-c", code).stdout.strip() == "set()"


def test_a_table_is_encoded_once_and_scores_as_the_pure_function_does(scorer):
    service, request = SaliencyService(scorer), Request(VIEW, (Branch((TOP,), OPTIONS[:3]),))
    score(service, Branch((), OPTIONS))
    [packed] = scorer.packer.pack(request)
    np.testing.assert_allclose(service.submit([request])()[0], saliency(scorer.params, packed.row)[:3], atol=1e-5)
    assert service.encoder.calls == 1
