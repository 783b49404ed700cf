"""Writes files so that a process killed at any moment leaves the old one or the new one, and never a part."""

import os
import uuid
from pathlib import Path


def write_whole(file: Path, content: str | bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.{uuid.uuid4().hex}.partial")  # Several hosts may write one file.
    with partial.open("wb") as out:
        out.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        out.flush()
        os.fsync(out.fileno())
    partial.replace(file)
