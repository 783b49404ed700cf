"""True, salient and checkable English from tables and graphs."""

import importlib
from typing import TYPE_CHECKING, Any

from murmur_jax.errors import ConfigError, ModelError, MurmurError, PathError, ReadError

if TYPE_CHECKING:
    from murmur_jax import scoring
    from murmur_jax.api import check, check_report, describe, describe_each, describe_many, read, read_all, understand
    from murmur_jax.data.graph import Graph
    from murmur_jax.data.table import Table
    from murmur_jax.meaning.value import Meaning
    from murmur_jax.render.description import Description
    from murmur_jax.render.report import GraphStatement, Statement

# Loaded on first use, so that the scorers import without the readers, and the readers without JAX.
_HOMES = {
    **dict.fromkeys(
        ["check", "check_report", "describe", "describe_each", "describe_many", "read", "read_all", "understand"], "api"
    ),
    "Meaning": "meaning.value",
    **dict.fromkeys(["GraphStatement", "Statement"], "render.report"),
    "Description": "render.description",
    "Graph": "data.graph",
    "Table": "data.table",
}
__all__ = [
    "ConfigError",
    "Description",
    "Graph",
    "GraphStatement",
    "Meaning",
    "ModelError",
    "MurmurError",
    "PathError",
    "ReadError",
    "Statement",
    "Table",
    "check",
    "check_report",
    "describe",
    "describe_each",
    "describe_many",
    "read",
    "read_all",
    "scoring",
    "understand",
]


def __getattr__(name: str) -> Any:
    if name == "scoring":
        return importlib.import_module(f"{__name__}.scoring")
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
