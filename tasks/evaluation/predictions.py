"""Files of predictions: our own, which a run appends to and resumes from, and those made elsewhere."""

import json
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from murmur_jax.errors import ReadError
from murmur_jax.files import write_whole
from tasks.datasets.examples import Example
from tasks.datasets.outputs import Output


def resume(file: Path, run: str) -> dict[int, Output]:
    """What this run has already saved. A file of any other is set aside, and never mixed in."""
    if not file.exists() or not file.is_file():
        return {}
    lines = file.read_bytes().split(b"\n")[:-1]  # The last was cut short, or is empty.
    if file.stat().st_size and not (lines and all(f'"run": "{run}"'.encode() in line for line in lines)):
        file.replace(next(old for n in range(1, 10**6) if not (old := file.with_name(f"{file.name}.{n}")).exists()))
        return {}
    write_whole(file, b"".join(line + b"\n" for line in lines))
    return {record["index"]: Output.of_record(record) for record in map(json.loads, lines)}


def _digest(example: Example) -> str:
    return f"{zlib.crc32(example.source.encode(errors='replace')):08x}"


def append(file: Path, run: str, outputs: Iterable[tuple[int, Example, Output]]) -> Iterable[tuple[int, Output]]:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8", buffering=1) as out:
        for index, example, output in outputs:
            out.write(
                json.dumps(
                    {"index": index, "id": example.id, "input": _digest(example), "run": run, **output.to_record()}
                )
                + "\n"
            )
            yield index, output


def read_predictions(file: Path, examples: Sequence[Example], wanted: Sequence[int]) -> list[Output]:
    """From JSON Lines, from a JSON object of each id's sentences or a list of texts, or from a text on each line."""
    try:
        found = _by_index(file.read_text(encoding="utf-8-sig"), file.suffix.lower(), examples)
    except ReadError as error:
        raise ReadError(f"{file}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ReadError(f"{file} is not a file of predictions in UTF-8: {error!r}") from None
    if missing := [index for index in wanted if index not in found]:
        raise ReadError(f"{file} lacks {len(missing)} of the {len(wanted)} inputs, such as {examples[missing[0]].id!r}")
    return [found[index] for index in wanted]


def _by_index(text: str, suffix: str, examples: Sequence[Example]) -> dict[int, Output]:
    places = {example.id: index for index, example in enumerate(examples)}
    records: Any = json.loads(text) if suffix == ".json" else text.removesuffix("\n").split("\n")
    if suffix == ".jsonl" or (suffix != ".json" and text.startswith('{"')):
        records = [json.loads(line) for line in records if line.strip()]
    elif isinstance(records, dict):  # As LogicNLG's outputs are published, tokenised and one for each reference.
        return {
            places[name]: _published(said, examples[places[name]]) for name, said in records.items() if name in places
        }
    while len(records) > len(examples) and records[-1] == "":
        records.pop()
    if all(isinstance(record, dict) and "index" in record for record in records):
        for record in records:
            own = {"id": (example := examples[record["index"]]).id, "input": _digest(example)}
            if any(str(record.get(key, value)) != value for key, value in own.items()):
                raise ReadError("its inputs are not those of this task and split")
        return {record["index"]: Output.of_record(record) for record in records}
    if len(places) == len(examples) and all(isinstance(record, dict) and "id" in record for record in records):
        return {places[name]: Output.of_record(record) for record in records if (name := str(record["id"])) in places}
    if len(records) != len(examples):
        raise ReadError(f"it holds {len(records):,} predictions, and the split has {len(examples):,} inputs")
    return dict(
        enumerate(Output.of_line(each) if isinstance(each, str) else Output.of_record(each) for each in records)
    )


def _published(said: str | list[str], example: Example) -> Output:
    if isinstance(said, str):
        return Output.of_line(said)
    return Output((*said, *[""] * (len(example.references) - len(said))), is_published=True)
