import json
import shutil

import jax
import numpy as np
import pytest
import safetensors.numpy
from conftest import FIXTURES, TINY_BERT

from murmur_jax import ModelError
from murmur_jax.models import adapters, hub
from murmur_jax.models.bert import BERT
from murmur_jax.models.deberta import DEBERTA


@pytest.mark.parametrize(
    ("source", "outputs"),
    [(str(TINY_BERT), "tiny_bert_outputs"), ("sentence-transformers/all-MiniLM-L6-v2", "minilm_outputs")],
)
def test_bert_equals_transformers(source, outputs):
    recorded = safetensors.numpy.load_file(FIXTURES / f"{outputs}.safetensors")
    mask = recorded["attention_mask"].astype(bool)
    hidden, _ = BERT.load(source)(recorded["input_ids"], mask, recorded["token_type_ids"])
    np.testing.assert_allclose(np.asarray(hidden)[mask], recorded["hidden"][mask], atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("source", "name"),
    [(FIXTURES / "tiny_deberta", "tiny_deberta"), ("cross-encoder/nli-deberta-v3-xsmall", "deberta_xsmall")],
)
def test_deberta_equals_transformers(source, name):
    recorded = safetensors.numpy.load_file(FIXTURES / f"{name}_outputs.safetensors")
    logits = jax.jit(lambda model: model(recorded["input_ids"], recorded["attention_mask"] > 0))(DEBERTA.load(source))
    np.testing.assert_allclose(logits, recorded["logits"], atol=1e-3, rtol=0)


def test_old_checkpoints_load_with_gamma_beta_and_a_bare_vocabulary(tmp_path):
    shutil.copy(TINY_BERT / "config.json", tmp_path)
    renamed = {
        name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta"): array
        for name, array in hub.read_tensors(TINY_BERT)
    }
    safetensors.numpy.save_file(renamed, tmp_path / "model.safetensors")
    tokenizer = hub.read_tokenizer(TINY_BERT)
    (tmp_path / "vocab.txt").write_text("\n".join(sorted(tokenizer.get_vocab(), key=tokenizer.token_to_id)))
    np.testing.assert_equal(BERT.read_weights(tmp_path), BERT.read_weights(TINY_BERT))
    assert hub.read_tokenizer(tmp_path).encode("Gold: 14").ids == tokenizer.encode("Gold: 14").ids


def test_other_architectures_and_pickles_are_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "roberta"}))
    with pytest.raises(ModelError, match="roberta"):
        BERT.load(str(tmp_path))
    shutil.copy(TINY_BERT / "config.json", tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(b"")
    with pytest.raises(ModelError, match=r"no model\.safetensors"):
        BERT.load(str(tmp_path))


def test_lora_starts_as_the_base_and_survives_saving(tmp_path):
    base = {"up/kernel": np.eye(4, dtype=np.float32), "up/bias": np.zeros(4, np.float32)}
    adapter = adapters.init_lora(base, 2, jax.random.key(0))
    np.testing.assert_array_equal(adapters.merge(base, adapter)["up/kernel"], base["up/kernel"])

    adapter["up/kernel/lora_b"] += 0.5
    adapters.save_adapter(tmp_path, adapter, {"base": "x"})
    loaded, settings = adapters.load_adapter(tmp_path)
    wanted = np.eye(4) + 0.5 * np.asarray(adapter["up/kernel/lora_a"]).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(adapters.merge(base, loaded)["up/kernel"], wanted, atol=2e-3)
    assert settings == {"base": "x"}


def test_an_adapter_of_a_later_format_is_refused(tmp_path):
    adapters.save_adapter(tmp_path, {}, {"format_version": 99})
    with pytest.raises(ModelError, match="format 99"):
        adapters.load_adapter(tmp_path)
