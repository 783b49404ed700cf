"""Keeps compiled programs between runs, in the user's own cache folder."""

import os

import jax
import platformdirs


def use_compile_cache() -> None:
    """Turns the cache on, unless the program has set one up itself or the folder cannot be written."""
    if jax.config.values["jax_compilation_cache_dir"]:
        return
    folder = platformdirs.user_cache_path("murmur-jax") / "xla"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # What it holds gets executed.
    except OSError:
        return
    if os.access(folder, os.W_OK):
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
