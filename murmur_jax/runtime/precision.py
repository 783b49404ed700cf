"""The precision in which the models multiply: the fastest that this hardware has."""

import os
import typing
from pathlib import Path
from typing import Literal

import jax

from murmur_jax.errors import ConfigError

VARIABLE = "MURMUR_PRECISION"
Precision = Literal["float32", "bfloat16"]
PRECISIONS = typing.get_args(Precision)
_CPU_INFO = Path("/proc/cpuinfo")


def chosen_precision() -> Precision:
    if not (given := os.environ.get(VARIABLE)):
        return "bfloat16" if multiplies_bfloat16(jax.local_devices()[0]) else "float32"
    if given not in PRECISIONS:
        raise ConfigError(f"{VARIABLE} must be {' or '.join(PRECISIONS)}, not {given!r}")
    return typing.cast(Precision, given)


def multiplies_bfloat16(device: jax.Device) -> bool:
    """Any device can emulate it, more slowly than float32."""
    if device.platform == "cpu":
        return _CPU_INFO.exists() and "avx512_bf16" in _CPU_INFO.read_text()
    capability = str(getattr(device, "compute_capability", "0")).partition(".")[0]  # 8 is NVIDIA's A100.
    return device.platform == "tpu" or (capability.isdecimal() and int(capability) >= 8)
