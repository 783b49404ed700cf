"""Loads the models that describing needs, once for each choice of settings."""

import dataclasses
import functools
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from murmur_jax.data.table import Table
from murmur_jax.errors import ConfigError
from murmur_jax.meaning.profile import Profile
from murmur_jax.meaning.understanding import Source, understand
from murmur_jax.rewording.prompts import Prompts, read_demonstrations
from murmur_jax.rewording.requests import WORDINGS
from murmur_jax.search.scheduler import Service, run_searches

if TYPE_CHECKING:
    from murmur_jax.rewording.service import WordingService
    from murmur_jax.rewording.writers import Limits, Writer
    from murmur_jax.scoring.nli import Entailment
    from murmur_jax.scoring.service import MeaningService, SaliencyService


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
    meaning_model: str | None = None  # A language model, here or on the server, that proposes what tables mean.

    def __post_init__(self) -> None:
        if self.wording not in WORDINGS:
            raise ConfigError(f"wording must be one of {', '.join(WORDINGS)}, not {self.wording!r}")
        for name, least in (("shots", 0), ("concurrency", 1), ("decoder_beams", 1), ("timeout", 0.001)):
            if not getattr(self, name) >= least:
                raise ConfigError(f"{name} must be at least {least}, not {getattr(self, name)}")
        for name, needs in (("server", "prompted"), ("demonstrations", "prompted"), ("wording_adapter", "tuned")):
            if getattr(self, name) and self.wording != needs and not (name == "server" and self.meaning_model):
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
def meaning_service(adapter: str | None = None, base_model: str | None = None) -> "MeaningService":
    """It shares the saliency service of the adapter that its heads were trained on."""
    from murmur_jax.scoring.loading import load_heads
    from murmur_jax.scoring.service import MeaningService

    heads, saliency_adapter = load_heads(adapter)
    return MeaningService(heads, saliency_service(saliency_adapter, base_model))


def profiles(
    tables: Iterable[Table], service: Service | None = None, advise: Source | None = None
) -> Iterator[Profile]:
    """Each table with its meaning, by the shipped model unless another service is given."""
    service = service or meaning_service(None, None)
    return run_searches((understand(table, advise) for table in tables), service.submit, service.group_size)


@functools.lru_cache(maxsize=2)
def adviser(modules: Modules) -> Source | None:
    """The language model that the user named to propose meanings, if any. It remembers the schemas it has seen."""
    if not modules.meaning_model:
        return None
    from murmur_jax.rewording.advice import load_adviser

    return load_adviser(modules.meaning_model, modules.server, timeout=modules.timeout, concurrency=modules.concurrency)


@functools.lru_cache(maxsize=2)
def wording_service(modules: Modules) -> "WordingService":
    from murmur_jax.rewording.service import WordingService

    prompts = Prompts(read_demonstrations(modules.demonstrations), modules.shots)
    return WordingService(writer(modules, prompts), functools.partial(gate, modules))


def writer(modules: Modules, prompts: Prompts, limits: "Limits | None" = None) -> "Writer":
    if modules.server and modules.wording == "prompted":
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
