"""Tunes how the process manages memory. That changes all of it, so only our own commands do so."""

import ctypes
import gc
import platform

_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8  # From glibc's malloc.h.


def tune_process() -> None:
    # Imports, tracing and searches make many objects and few cycles, and Python looks for cycles after every 700.
    gc.set_threshold(100_000)
    # On a CPU, XLA allocates its scratch space at every call, and glibc would fault it in page by page each time.
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_ARENA_MAX, 1), (_MMAP_MAX, 0), (_TRIM_THRESHOLD, 2**30)):
            ctypes.CDLL(None).mallopt(option, value)
