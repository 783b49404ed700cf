"""Writes about a whole corpus: sharded over hosts, and resumable.

Each chunk of inputs becomes one file, which appears whole or not at all. So any hosts, after any interruption,
need only write the files that are missing.
"""

import collections
import functools
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from murmur_jax.errors import ConfigError, ReadError
from murmur_jax.files import write_whole
from murmur_jax.runtime.hosts import Host
from murmur_jax.runtime.pmapped import cores
from tasks import systems
from tasks.corpus import workers
from tasks.corpus.folder import Chunk, Corpus
from tasks.systems.base import Brief, Input, Services, System

FORMAT_VERSION = 1
_MAX_WORKERS = 32


def write_chunk(system: System, brief: Brief, chunk: Chunk, services: Services) -> list[dict[str, Any]]:
    """A record for each table or graph, in order, or one with an `error`."""
    records: list[dict[str, Any]] = []
    alike = collections.defaultdict(list)
    for item in chunk.items:
        try:
            name, inputs = item.read()
        except Exception as error:
            records.append({"input": item.name, "error": workers.cause(error)})
            continue
        for each in inputs:
            records.append({"input": item.name, **({"id": name} if name else {})})
            alike[type(each.subject), bool(each.path)].append((each, records[-1]))

    def fill(group: Sequence[tuple[Input, dict[str, Any]]]) -> None:
        """Halves a group that fails, until the input that caused it stands alone."""
        try:
            outputs = list(system.write([each for each, _ in group], brief, services))
        except workers.FATAL:
            raise
        except Exception as error:
            if len(group) == 1:
                group[0][1]["error"] = workers.cause(error)
            else:
                fill(group[: len(group) // 2])
                fill(group[len(group) // 2 :])
        else:
            for (_, record), output in zip(group, outputs, strict=True):
                record.update(output.to_record())

    for group in alike.values():
        fill(group)
    return records


def _stored_manifest(out: Path) -> dict[str, Any]:
    try:
        stored = json.loads((out / "manifest.json").read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        stored = None
    if not isinstance(stored, dict) or not stored.keys() >= {"format_version", "corpus"}:
        raise ConfigError(f"{out} holds parts or a manifest.json that are not a corpus run's; choose another folder")
    return stored


def _require_own(out: Path, manifest: dict[str, Any]) -> None:
    stored = _stored_manifest(out)
    for key, value in manifest.items():
        if stored.get(key) != value:
            raise ConfigError(
                f"{out} holds a run with {key} = {stored.get(key)!r}, not {value!r}; choose another folder"
            )


def _default_workers() -> int:
    """Half of this process's cores. The rest are left to the models, or to feeding the devices."""
    share = (os.cpu_count() or 1) // int(os.environ.get("SLURM_NTASKS_PER_NODE") or 1)
    return min(min(cores(), share) // 2, _MAX_WORKERS)


def generate(
    paths: Sequence[Path],
    out: Path,
    system: System,
    brief: Brief,
    *,
    host: Host,
    chunk_size: int = 256,
    worker_count: int | None = None,
) -> dict[str, int]:
    """Writes this host's missing parts, and counts what they hold."""
    if min(chunk_size, brief.sentences) < 1 or (worker_count or 0) < 0:
        raise ConfigError("-n and --chunk must be at least 1, and --workers at least 0")
    corpus = Corpus(paths, out)
    count, digests = corpus.survey(chunk_size)
    if not count:
        raise ReadError("there are no inputs")
    parts, digest = len(digests), hashlib.sha256(b"".join(digests)).hexdigest()[:16]
    manifest = {
        "format_version": FORMAT_VERSION,
        "chunk": chunk_size,
        "inputs": count,
        "corpus": digest,
        "parts": parts,
    }
    manifest |= {"system": systems.fingerprint(system), **brief._asdict()}
    if (out / "manifest.json").exists():
        _stored_manifest(out)
    if not any(out.glob("part-*.jsonl")):  # A start that wrote nothing has no claim on the folder.
        write_whole(out / "manifest.json", json.dumps(manifest, indent=2) + "\n")
    _require_own(out, manifest)

    def part(number: int) -> Path:
        return out / f"part-{number:06}.jsonl"

    def is_due(number: int) -> bool:
        return number % host.total == host.number and not part(number).exists()

    due, services = sum(map(is_due, range(parts))), system.services()
    chunks = corpus.checked_chunks(chunk_size, digests, is_due)
    worker_count = _default_workers() if worker_count is None else worker_count
    written: Iterator[tuple[int, list[dict[str, Any]]]]
    if (worker_count := min(worker_count, due)) > 1:
        written = workers.run(functools.partial(write_chunk, system, brief), chunks, services, worker_count)
    else:
        written = ((chunk.number, write_chunk(system, brief, chunk, services)) for chunk in chunks)

    tally = {"inputs": count, "parts": parts, "parts_written": 0, "records_written": 0, "errors": 0}
    for number, records in tqdm(written, total=due, unit="part", disable=None):
        _require_own(out, manifest)
        for stale in out.glob(f".{part(number).name}.*.partial"):
            stale.unlink(missing_ok=True)
        write_whole(part(number), "".join(json.dumps(record) + "\n" for record in records))
        tally["parts_written"] += 1
        tally["records_written"] += len(records)
        tally["errors"] += sum("error" in record for record in records)
    return tally
