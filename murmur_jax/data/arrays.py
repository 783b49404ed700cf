"""Whole columns of text at once, in Arrow. Python sees only the cells that need it."""

from collections.abc import Callable, Collection, Iterable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from murmur_jax.data import cells

Texts: TypeAlias = pa.Array  # Strings, none of them null.


def of(texts: Iterable[str]) -> Texts:
    texts = list(texts)
    try:
        return pa.array(texts, pa.string())
    except UnicodeError:  # JSON can spell half of a surrogate pair.
        return pa.array([text.encode(errors="replace").decode() for text in texts], pa.string())


def to_list(texts: Texts) -> list[str]:
    return texts.to_numpy(zero_copy_only=False).tolist()


def matches(texts: Texts, pattern: str) -> NDArray[np.bool_]:
    """Whether RE2 finds the pattern in each text."""
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def are_equal(texts: Texts, other: Texts | str) -> NDArray[np.bool_]:
    return pc.equal(texts, other).to_numpy(zero_copy_only=False)


def are_blank(texts: Texts) -> NDArray[np.bool_]:
    return are_equal(pc.utf8_trim_whitespace(texts), "")


def are_among(texts: Texts, lower_case: Collection[str]) -> NDArray[np.bool_]:
    return pc.is_in(pc.utf8_lower(texts), of(lower_case)).to_numpy(zero_copy_only=False)


def tidy(texts: Texts) -> Texts:
    return _where(matches(texts, r"[^ -~]|^ | $|  "), cells.tidy, texts, texts)


def fold(tidy_texts: Texts) -> Texts:
    is_foreign = ~pc.string_is_ascii(tidy_texts).to_numpy(zero_copy_only=False)
    return _where(is_foreign, cells.fold, tidy_texts, pc.replace_substring(pc.ascii_lower(tidy_texts), " ", ""))


def _where(mask: NDArray[np.bool_], function: Callable[[str], str], texts: Texts, otherwise: Texts) -> Texts:
    if not mask.any():
        return otherwise
    return pc.replace_with_mask(otherwise, pa.array(mask), of(map(function, to_list(texts.filter(mask)))))
