"""The errors that a user can cause and mend. Each message is one line that names the cause."""

import contextlib
import difflib
import sys
from collections.abc import Iterable, Iterator


class MurmurError(ValueError):
    """Base of every error below; the command prints it and exits with 2."""


class ReadError(MurmurError):
    """An input is missing, malformed or ambiguous."""


class PathError(MurmurError):
    """A path does not parse, or does not fit the table."""


class ModelError(MurmurError):
    """A model cannot be fetched or loaded."""


class ConfigError(MurmurError):
    """A setting is unknown or out of range."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A clause that suggests the known name nearest to `name`."""
    spellings = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0)
    return f"; did you mean {spellings[nearest[0]]!r}?" if nearest else ""


@contextlib.contextmanager
def exit_on_error(program: str) -> Iterator[None]:
    """For commands: prints a user's error, or the system's refusal, as one line and exits with 2."""
    try:
        yield
    except (MurmurError, OSError) as error:
        print(f"{program}: {' '.join(str(error).split())}", file=sys.stderr)
        raise SystemExit(2) from None
