"""One process of a made-up pod: it trains tiny models, or scores and writes with them."""

import argparse
import json
import time
from pathlib import Path

import jax
import numpy as np
from conftest import TINY_DEBERTA, TINY_LLAMA, TINY_T5
from made_up_data import INNS

from murmur_jax.runtime import hosts
from murmur_jax.training.config import TrainConfig
from murmur_jax.training.loop import train
from murmur_jax.training.step import Job

COMMON = {"task": "", "steps": 6, "checkpoint_every": 3, "batch_size": 8, "learning_rate": 0.01}


def t5(**changes):
    from tasks.jobs import text_training

    sizes = {"shortlist": 40, "source_length": 24, "target_length": 24}
    config = text_training.TextConfig(
        **{**COMMON, "data": "", "base": str(TINY_T5), **sizes, "lora_rank": 0, **changes}
    )
    texts = [(f"{inn} | town | {town}", f"{inn} is in {town}.") for inn, _ in INNS for _, town in INNS]
    return text_training._job(config, texts, texts, {"role": "text"}), config


def graph2seq(**changes):
    """With dropout and drawn neighbours, so that random numbers must not depend on the devices either."""
    from graph_models.model import Architecture
    from tasks.datasets.examples import Example
    from tasks.jobs import graph2seq_training

    examples = [
        Example("", (f"{a} is in {b}.",), ((a, "town", b), (a, "owner", "Ann"))) for a, _ in INNS for _, b in INNS
    ]
    model = Architecture("graphsage", neighbours=1, layers=1, dim=8, hidden=8, attention=8)
    config = graph2seq_training.Graph2SeqConfig(**{**COMMON, "data": "inns:train", "model": model, **changes})
    return graph2seq_training.graph2seq_job(config, lambda *_: examples), config


def noisy(**changes):
    """Slow steps and a large state, so that a signal can fall anywhere, and in a save."""

    def batch(step, rows):
        time.sleep(0.02)
        return np.random.default_rng(step).normal(size=(8, 512)).astype("f")[rows]

    def loss(weights, x, key):
        return ((x @ weights["kernel"] - 1 + 0.1 * jax.random.normal(key, (8, 512))) ** 2).mean()

    config = TrainConfig(**{**COMMON, "steps": 90, "learning_rate": 1e-3, **changes})
    return Job({}, {"kernel": np.zeros((512, 512), "f")}, loss, batch, {}), config


def answers():
    from murmur_jax.rewording.prompts import Prompts
    from murmur_jax.rewording.requests import Entails, Write
    from murmur_jax.rewording.service import WordingService
    from murmur_jax.rewording.writers import Limits, load_prompted
    from murmur_jax.scoring import load_entailment

    limits = Limits((32,), 0, 8, 2, keeps_unfinished=True)
    writer = load_prompted(str(TINY_LLAMA), Prompts(()), limits)
    requests = [request for pair in INNS for request in (Write("triple", (" | ".join(pair),)), Entails(*pair))]
    (found,) = WordingService(writer, lambda: load_entailment(TINY_DEBERTA)).submit([requests])()
    largest = max(jax.tree.leaves(writer.replicas.params), key=np.size)
    return {
        "texts": [each.text for each in found[::2]],
        "scores": [each.fluency for each in found[::2]] + found[1::2],
        "share_on_a_device": largest.addressable_shards[0].data.size / largest.size,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("jobs", nargs="+")
    parser.add_argument("--shards", type=int, default=1)
    hosts.add_arguments(parser)
    args = parser.parse_args()
    hosts.join(args, in_step=True)
    for name in args.jobs:
        if name == "answers":
            print(json.dumps(answers()))
        else:
            train(*globals()[name](shards=args.shards), args.folder / name)
