"""Loads the models that describing needs, once for each choice of settings."""

import dataclasses
import functools
import os
from typing import TYPE_CHECKING, Any

from murmur_jax.errors import ConfigError
from murmur_jax.rewording.prompts import Prompts, read_demonstrations

if TYPE_CHECKING:
    from murmur_jax.rewording.service import WordingService
    from murmur_jax.rewording.writers import Limits, Writer
    from murmur_jax.scoring.nli import Entailment
    from murmur_jax.scoring.service import SaliencyService

WORDINGS = ("exact", "tuned", "prompted")


@dataclasses.dataclass(frozen=True)
class Modules:
    """Which neural modules write, and which model judges them."""

    wording: str = "tuned"
    wording_adapter: str | None = None  # A folder that training wrote, in place of the shipped one.
    model: str | None = None  # The model to prompt, locally or on the server; or a copy of the adapter's base.
    server: str | None = None  # The address of an OpenAI-compatible API.
    shots: int = 4  # Demonstrations in a prompt.
    demonstrations: str | None = None  # A JSON Lines file of them.
    timeout: float = 120  # Seconds to wait for the server's answer.
    concurrency: int = 8  # Requests that the server gets at once.
    decoder_beams: int = 1
    gate_adapter: str | None = None
    gate_model: str | None = None  # A copy of the gate adapter's base.

    def __post_init__(self) -> None:
        if self.wording not in WORDINGS:
            raise ConfigError(f"wording must be one of {', '.join(WORDINGS)}, not {self.wording!r}")
        for name, least in (("shots", 0), ("concurrency", 1), ("decoder_beams", 1), ("timeout", 0.001)):
            if not getattr(self, name) >= least:
                raise ConfigError(f"{name} must be at least {least}, not {getattr(self, name)}")
        for name, needs in (("server", "prompted"), ("demonstrations", "prompted"), ("wording_adapter", "tuned")):
            if getattr(self, name) and self.wording != needs:
                raise ConfigError(f"{name} goes with the wording {needs!r}, not {self.wording!r}")


def located(value: Any) -> Any:
    """A path that exists, made absolute, so that a remembered model is still the right one after `chdir`."""
    is_path = isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.exists(value))
    return os.path.abspath(value) if is_path else value


@functools.lru_cache(maxsize=2)
def saliency_service(adapter: str | None, base_model: str | None) -> "SaliencyService":
    from murmur_jax.scoring.loading import load_saliency
    from murmur_jax.scoring.service import SaliencyService

    return SaliencyService(load_saliency(adapter, base=base_model, on_device=False))


@functools.lru_cache(maxsize=2)
def wording_service(modules: Modules) -> "WordingService":
    from murmur_jax.rewording.service import WordingService

    prompts = Prompts(read_demonstrations(modules.demonstrations), modules.shots)
    return WordingService(writer(modules, prompts), functools.partial(gate, modules))


def writer(modules: Modules, prompts: Prompts, limits: "Limits | None" = None) -> "Writer":
    if modules.server:
        from murmur_jax.rewording.server import ServerWriter

        options: dict[str, Any] = {"timeout": modules.timeout, "concurrency": modules.concurrency}
        options |= {"max_tokens": 2 * limits.max_text} if limits else {}  # Its tokens may be shorter than ours.
        return ServerWriter(modules.server, modules.model, prompts, **options)

    from murmur_jax.rewording import writers

    if modules.wording == "prompted":
        return writers.load_prompted(modules.model, prompts, limits, beams=modules.decoder_beams)
    return writers.load_tuned(modules.wording_adapter, base=modules.model, beams=modules.decoder_beams)


def gate(modules: Modules) -> "Entailment":
    from murmur_jax.rewording.service import SHIPPED_GATES, load_gate

    return load_gate(modules.gate_adapter or SHIPPED_GATES[modules.wording], base=modules.gate_model)
