"""Checkpoints with random weights at real shapes, so that the benchmarks can run with nothing downloaded."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
import tokenizers
import torch
import transformers
from flax import nnx

from murmur_jax.engines import Modules
from murmur_jax.models import adapters
from murmur_jax.models.bert import BERT
from murmur_jax.models.weights import prefixed, weights_of
from murmur_jax.scoring.loading import SaliencySpec
from murmur_jax.scoring.meaning_heads import HeadsConfig, MeaningHeads
from murmur_jax.scoring.requests import ENDS, FORMS, MARKS, USES
from murmur_jax.scoring.table_once import StepHead
from tasks.benchmarks import Options, workloads

_SPECIAL = ["<pad>", "</s>", "<unk>", "<s>"]
_VOCABULARY = 2000  # Small, or each word of so few texts would be one token.
# The class, its config, and how a tokenizer wraps one text and two.
SHAPES: dict[str, tuple[str, dict[str, Any], tuple[str, str]]] = {
    "bert": ("BertModel", {}, ("<s> $A </s>", "<s> $A </s> $B </s>")),
    "deberta": (
        "DebertaV2ForSequenceClassification",
        {"hidden_size": 768, "num_hidden_layers": 12, "num_attention_heads": 12, "intermediate_size": 3072}
        | {"relative_attention": True, "position_buckets": 256, "norm_rel_ebd": "layer_norm", "share_att_key": True}
        | {"pos_att_type": ["p2c", "c2p"], "position_biased_input": False, "type_vocab_size": 0}
        | {"id2label": {0: "entailment", 1: "other"}, "label2id": {"entailment": 0, "other": 1}},
        ("<s> $A </s>", "<s> $A </s> $B </s>"),
    ),
    "t5": (
        "T5ForConditionalGeneration",
        {"d_model": 768, "d_ff": 3072, "num_layers": 12, "num_heads": 12, "decoder_start_token_id": 0},
        ("$A </s>", "$A $B </s>"),
    ),
    "llama": (  # Llama 3.2 1B
        "LlamaForCausalLM",
        {"vocab_size": 128_256, "hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 16}
        | {"num_attention_heads": 32, "num_key_value_heads": 8, "tie_word_embeddings": True, "eos_token_id": 1},
        ("<s> $A", "<s> $A $B"),
    ),
}


def _tokenizer(texts: list[str], size: int, templates: tuple[str, str]) -> Any:
    """Learnt from the inputs, and filled up to the model's size with tokens that no text holds."""
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(texts, _VOCABULARY, show_progress=False, special_tokens=_SPECIAL)
    tokenizer.add_tokens([f"<unused{at}>" for at in range(tokenizer.get_vocab_size(), size)])
    marks = [(token, at) for at, token in enumerate(_SPECIAL)]
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(*templates, special_tokens=marks)
    names = dict(zip(("pad_token", "eos_token", "unk_token", "bos_token"), _SPECIAL, strict=True))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(tokenizer.to_str()), **names
    )


def _save_meaning_heads(folder: Path, saliency: Path) -> None:
    """They lean to amounts and categories, so that the search has about as much to do as with trained heads."""
    config, size, nouns = HeadsConfig(), BERT.read_config(saliency).hidden_size, ("",)
    weights = jax.device_get(weights_of(MeaningHeads(config, size, nouns, nnx.Rngs(0))))
    leanings = [{"flow": 20, "cat": 10, "name": 10}.get(use, 0) for use in USES]
    leanings += [10 * (form == "noun") for form in FORMS] + [10 * (not end) for end in ENDS] + [-10] * len(MARKS)
    weights["of_column/bias"] = np.array(leanings, np.float32)
    settings = {"model": dataclasses.asdict(config), "encoding_dim": size, "nouns": nouns, "saliency": str(saliency)}
    adapters.save_adapter(folder, weights, {"role": "meaning", **settings})


def with_random_models(options: Options, folder: Path) -> Iterator[Options]:
    torch.manual_seed(0)
    examples = (each for name in ("webnlg", "logicnlg") for each in workloads.load(name, options.split))
    texts = [text for each in examples for text in (each.source, *each.references)]
    for name, (kind, settings, templates) in SHAPES.items():
        model_class = getattr(transformers, kind)
        config = model_class.config_class(**settings)
        model_class(config).to(torch.bfloat16).save_pretrained(folder / name)
        _tokenizer(texts, config.vocab_size, templates).save_pretrained(folder / name)

    head = jax.device_get(prefixed("head", weights_of(StepHead(BERT.read_config(folder / "bert"), nnx.Rngs(0)))))
    adapters.save_adapter(folder / "bert", head, dataclasses.asdict(SaliencySpec(str(folder / "bert"))))
    _save_meaning_heads(folder / "meaning", folder / "bert")
    adapters.save_adapter(folder / "deberta", {}, {"role": "gate", "base": str(folder / "deberta")})
    adapters.save_adapter(
        folder / "t5", {}, {"role": "wording", "base": str(folder / "t5"), "shortlist": [*range(3072)]}
    )
    modules = Modules(wording_adapter=str(folder / "t5"), gate_adapter=str(folder / "deberta"))
    yield dataclasses.replace(
        options,
        adapter=str(folder / "bert"),
        meaning_adapter=str(folder / "meaning"),
        modules=modules,
        prompted=str(folder / "llama"),
    )
