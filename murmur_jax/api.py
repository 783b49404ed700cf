"""The Python interface. Only describing needs JAX, so it is imported there."""

import functools
import itertools
import os
from collections.abc import Iterable, Iterator, Sized
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from murmur_jax.data.cells import Kind
from murmur_jax.data.readers import read
from murmur_jax.errors import ConfigError
from murmur_jax.logic.executor import execute
from murmur_jax.logic.syntax import parse
from murmur_jax.logic.values import Value
from murmur_jax.report.description import Description

if TYPE_CHECKING:
    from murmur_jax.scoring.service import SaliencyService

Folder = str | os.PathLike[str]


def check(source: Any, path: str, **read_options: Any) -> bool | Decimal | str | list[int] | None:
    """Executes a path on a table.

    Returns:
      True or False for a claim; a Decimal for a number; a string for text, a date or a duration; the
      zero-based data rows for a selection; None when the path has no value.

    Raises:
      PathError: the path does not parse or does not fit the table.
      ReadError: the source cannot be read.
    """
    result = execute(parse(path), read(source, **read_options))
    if isinstance(result, Value):
        return Decimal(result.text) if result.kind is Kind.NUMBER else result.text
    return result.tolist() if isinstance(result, np.ndarray) else result


def describe(source: Any, n: int = 5, **options: Any) -> Description:
    """Describes one table in at most `n` true sentences. It takes the options of `describe_many`."""
    return next(describe_each([source], n, **options))


def describe_many(sources: Iterable[Any], n: int = 5, **options: Any) -> list[Description]:
    """Describes many tables, which share device calls. Each gets the text that it would get alone.

    Args:
      sources: paths of files, DataFrames or Tables.
      n: the most sentences for one table.
      **options: those of `describe_each`.
    """
    return list(describe_each(sources, n, **options))


def describe_each(
    sources: Iterable[Any],
    n: int = 5,
    *,
    wording: str = "exact",
    beam_size: int = 20,
    num_paths: int = 200,
    adapter: Folder | None = None,
    base_model: Folder | None = None,
    progress: bool = True,
    **read_options: Any,
) -> Iterator[Description]:
    """Yields descriptions in input order, reading sources only as they are needed.

    Args:
      sources: paths of files, DataFrames or Tables.
      n: the most sentences for one table.
      wording: how paths become sentences; "exact" builds them by rule.
      beam_size: the partial paths that the search keeps at each depth.
      num_paths: the complete paths that it returns, from which the sentences are chosen.
      adapter: a folder that training wrote, in place of the shipped saliency adapter.
      base_model: a folder that holds the adapter's base model, in place of the hub's copy.
      progress: whether long work shows a bar, when stderr is a terminal.
      **read_options: those of `read`, such as `title`.
    """
    for name, number in (("n", n), ("beam_size", beam_size), ("num_paths", num_paths)):
        if number < 1:
            raise ConfigError(f"{name} must be at least 1, not {number}")
    if wording != "exact":
        raise ConfigError(f"wording must be 'exact', not {wording!r}")
    if isinstance(sources, str | os.PathLike) or hasattr(sources, "columns"):
        raise ConfigError("give a list of tables, or call describe for one")
    total = len(sources) if isinstance(sources, Sized) else None
    tables = (read(source, **read_options) for source in sources)
    first = list(itertools.islice(tables, 1))  # Bad input fails before the seconds that a model takes to load.
    if not first:
        return

    from tqdm import tqdm

    from murmur_jax.report.describing import describe_tables

    service = _service(*(os.path.abspath(folder) if folder else None for folder in (adapter, base_model)))
    descriptions = describe_tables(itertools.chain(first, tables), service, n, beam_size=beam_size, num_paths=num_paths)
    yield from tqdm(
        descriptions, total=total, unit="table", delay=2, leave=False, disable=None if progress and total != 1 else True
    )


@functools.lru_cache(maxsize=2)
def _service(adapter: str | None, base_model: str | None) -> "SaliencyService":
    from murmur_jax.runtime.compile_cache import use_compile_cache
    from murmur_jax.scoring.loading import load_saliency
    from murmur_jax.scoring.service import SaliencyService

    use_compile_cache()
    return SaliencyService(load_saliency(adapter, base=base_model))
