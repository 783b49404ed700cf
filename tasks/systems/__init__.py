"""The systems that can be evaluated or run over a corpus, by name, by TOML file or by their trained weights."""

import copy
import dataclasses
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import graph_models
import murmur_jax
import tasks
from murmur_jax.errors import ConfigError, did_you_mean
from murmur_jax.models import adapters
from murmur_jax.training.config import build_config, override, read_settings
from tasks.systems.base import System
from tasks.systems.graph2seq import Graph2SeqSystem
from tasks.systems.murmur import Murmur
from tasks.systems.prompting import Prompting
from tasks.systems.tuned import OnePass, PathModel

METHODS: dict[str, type[System]] = {
    "murmur": Murmur,
    "prompting": Prompting,
    "one_pass": OnePass,
    "path_model": PathModel,
    "graph2seq": Graph2SeqSystem,
}
_PROMPTED = {"wording": "prompted", "model": "HuggingFaceTB/SmolLM2-360M-Instruct"}
_NAMED: dict[str, dict[str, Any]] = {
    "murmur": {},
    "murmur_paper": {
        "demonstrations": "train",
        "modules": {**_PROMPTED, "gate_model": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"},
        "recipe": {"gated": False, "all_pairs": True, "merge_objects": False},
    },
    "no_saliency": {"saliency": False},
    "direct": {"method": "prompting", "modules": {**_PROMPTED, "shots": 1}},
    "chain_of_thought": {"method": "prompting", "modules": {**_PROMPTED, "shots": 1}, "thinks": True},
    "path_model": {"method": "path_model", "modules": _PROMPTED},
    "one_pass": {"method": "one_pass"},
    "gcn": {"method": "graph2seq", "encoder": "gcn"},
    "graphsage": {"method": "graph2seq", "encoder": "graphsage"},
}


def names() -> list[str]:
    return list(_NAMED)


def load_system(name: str, overrides: Sequence[str] = ()) -> System:
    """The settings only: models load when they are first needed."""
    if name in _NAMED:
        settings = copy.deepcopy(_NAMED[name])
    elif Path(name).is_dir():
        settings = _for_weights(name)
    elif Path(name).suffix == ".toml":
        settings = read_settings(Path(name))
        if (like := str(settings.pop("like", "murmur"))) not in _NAMED:
            raise ConfigError(f"{name}: no system {like!r}{did_you_mean(like, _NAMED)}")
        for key, value in copy.deepcopy(_NAMED[like]).items():
            own = settings.get(key, value)
            settings[key] = value | own if isinstance(value, dict) and isinstance(own, dict) else own
    else:
        raise ConfigError(f"no system {name!r}{did_you_mean(name, _NAMED)}")
    settings = override(settings, overrides)
    if (method := str(settings.pop("method", "murmur"))) not in METHODS:
        raise ConfigError(f"no method {method!r}{did_you_mean(method, METHODS)}")
    return build_config(METHODS[method], settings)


def _for_weights(folder: str) -> dict[str, Any]:
    role, _, stored = adapters.read_adapter(Path(folder))
    if role == "text":
        is_path_model = stored["data"] == "table_to_path"
        return {**copy.deepcopy(_NAMED["path_model" if is_path_model else "one_pass"]), "adapter": folder}
    if role == "graph2seq":
        return {"method": "graph2seq", "checkpoint": folder}
    return {"adapter": folder} if role == "saliency" else {"modules": {f"{role}_adapter": folder}}


def fingerprint(system: System) -> str:
    """Changes with a setting, with our code or shipped weights, and with weights or demonstrations that are named."""
    settings = dataclasses.asdict(system)
    settings |= {
        name: each for name, each in settings.pop("modules", {}).items() if name not in ("timeout", "concurrency")
    }
    named = (Path(value) for value in settings.values() if value and isinstance(value, str))
    packages = (Path(str(package.__file__)).parent for package in (murmur_jax, graph_models, tasks))
    files = [
        *(path if path.suffix == ".jsonl" else path / "adapter.safetensors" for path in named),
        *(
            file
            for root in packages
            for file in sorted(root.rglob("*"))
            if file.suffix in (".py", ".safetensors", ".jsonl", ".toml", ".txt")
        ),
    ]
    digest = hashlib.sha256(repr((type(system).__name__.removesuffix("System"), settings)).encode())
    for file in filter(Path.is_file, files):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
