"""A run's metrics, in `metrics.jsonl` and for TensorBoard."""

import json
import math
import os
import re
from pathlib import Path

from murmur_jax.files import write_whole

_WHOLE = re.compile(r'\{"step": (\d+), [^{}\0]*\}\n')  # A machine that is lost may leave half a line, or zeros.


class Records:
    """Each step once: those past the checkpoint that a run resumes from are dropped. With no workdir, it keeps none."""

    def __init__(self, workdir: Path | None, resumed_step: int) -> None:
        self._measured: list[dict[str, float]] = []
        self._outputs = None
        if workdir:
            import tensorboardX  # Where PyTorch is installed, this takes the seconds of importing it too.

            file = workdir / "metrics.jsonl"
            lines = file.read_text(encoding="utf-8").splitlines(keepends=True) if file.exists() else []
            lines = [line for line in lines if (whole := _WHOLE.fullmatch(line)) and int(whole[1]) <= resumed_step]
            self._measured = [json.loads(line) for line in lines if '"valid_' in line]
            write_whole(file, "".join(lines))
            board = tensorboardX.SummaryWriter(str(workdir / "tensorboard"), purge_step=resumed_step + 1, flush_secs=10)
            self._outputs = file.open("a", encoding="utf-8", buffering=1), board

    def write(self, record: dict[str, float], *, durably: bool = False) -> None:
        """A checkpoint must not outlive the records before it, which are all that is known of the best one."""
        if self._outputs:
            file, board = self._outputs
            file.write(json.dumps(record) + "\n")
            if durably:
                os.fsync(file.fileno())
            for name in record.keys() - {"step"}:
                board.add_scalar(name, record[name], record["step"])
            if any(name.startswith("valid_") for name in record):
                self._measured.append(record)

    def is_best(self, record: dict[str, float], name: str) -> bool:
        if not self._outputs or not math.isfinite(record.get(name, math.nan)):
            return False
        sign = -1 if name.endswith("loss") else 1
        return not any(sign * other[name] >= sign * record[name] for other in self._measured if name in other)

    def close(self) -> None:
        for output in self._outputs or ():
            output.close()
