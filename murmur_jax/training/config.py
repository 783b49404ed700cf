"""Reads a TOML config into frozen dataclasses, with `--set` overrides and errors that name the key."""

import dataclasses
import tomllib
import types
import typing
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from murmur_jax.errors import ConfigError, did_you_mean

ConfigT = TypeVar("ConfigT")


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """The settings of every run. A task's config adds its own."""

    task: str
    steps: int
    checkpoint_every: int
    batch_size: int = 32
    learning_rate: float = 1e-3
    warmup_share: float = 0.05
    weight_decay: float = 0.01
    clip_norm: float = 1.0
    seed: int = 0
    precision: Literal["float32", "bfloat16"] = "float32"  # Of matrix products. What is trained stays in float32.
    shards: int = 1  # The devices over which one copy of the weights is split; 0 is all of them.
    microbatches: int = 1  # Parts of a batch that run in turn, with their gradients averaged.
    remat: bool = False  # Whether layers are computed again for the backward pass, to save memory.
    profile: bool = False

    def __post_init__(self) -> None:
        for key in ("steps", "checkpoint_every", "batch_size", "microbatches"):
            if getattr(self, key) < 1:
                raise ConfigError(f"{key} must be at least 1")
        if self.shards < 0:
            raise ConfigError("shards must be at least 0")
        if not 0 <= self.warmup_share < 1:
            raise ConfigError("warmup_share must be at least 0 and below 1")


def read_settings(path: Path | None, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """The file's settings, after overrides such as `steps=40` or `model.base=my/folder`."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except (OSError, ValueError) as error:
        raise ConfigError(f"{path}: {error}") from None
    return override(settings, overrides)


def override(settings: dict[str, Any], overrides: Sequence[str]) -> dict[str, Any]:
    for each in overrides:
        key, equals, text = each.partition("=")
        *sections, name = key.strip().split(".")
        table = settings
        for section in sections:
            table = table.setdefault(section, {}) if isinstance(table, dict) else None
        if not equals or not isinstance(table, dict):
            raise ConfigError(f"cannot set {each!r}; write KEY=VALUE or SECTION.KEY=VALUE")
        try:
            table[name] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            table[name] = text  # A string needs no quotes on a command line.
    return settings


def build_config(cls: type[ConfigT], settings: dict[str, Any], section: str = "") -> ConfigT:
    hints = typing.get_type_hints(cls)
    for key in settings.keys() - hints.keys():
        raise ConfigError(f"unknown setting {section + key!r}{did_you_mean(key, hints)}")
    for field in dataclasses.fields(cls):  # type: ignore[arg-type]
        if field.name not in settings and field.default is field.default_factory is dataclasses.MISSING:
            raise ConfigError(f"the config lacks {section + field.name!r}")
    return cls(**{key: _convert(value, hints[key], section + key) for key, value in settings.items()})


def _convert(value: Any, wanted: Any, key: str) -> Any:
    if isinstance(wanted, types.UnionType):  # TOML has no None, so a value is of the other type.
        wanted = typing.get_args(wanted)[0]
    if dataclasses.is_dataclass(wanted) and isinstance(value, dict):
        return build_config(typing.cast(type, wanted), value, f"{key}.")
    if typing.get_origin(wanted) is list:
        if not isinstance(value, list) or not value:
            raise ConfigError(f"{key} must be a list with something in it, not {value!r}")
        return [_convert(item, typing.get_args(wanted)[0], key) for item in value]
    if typing.get_origin(wanted) is Literal:
        if value not in typing.get_args(wanted):
            known = typing.get_args(wanted)
            raise ConfigError(
                f"{key} must be one of {', '.join(known)}, not {value!r}{did_you_mean(str(value), known)}"
            )
    elif type(value) is not wanted and (type(value), wanted) != (int, float):
        raise ConfigError(f"{key} must be of type {wanted.__name__}, not {value!r}")
    return value
