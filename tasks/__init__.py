"""Data sets as SeqIO tasks, metrics, the papers' systems, training jobs and benchmarks.

Importing this package registers the tasks. SeqIO brings TensorFlow, which takes seconds to load, so that happens
when SeqIO is imported, whether before this package or after it.
"""

import contextlib
import importlib

with contextlib.suppress(ImportError):  # Generating and the benchmarks work without the `tasks` extra.
    import wrapt

    wrapt.register_post_import_hook(lambda _: importlib.import_module("tasks.registry"), "seqio")
