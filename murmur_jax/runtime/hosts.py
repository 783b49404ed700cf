"""How a script's process finds its place among the hosts of a pod."""

import argparse
from pathlib import Path
from typing import NamedTuple

from murmur_jax.errors import ConfigError


class Host(NamedTuple):
    number: int = 0
    total: int = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("many hosts").add_argument
    add("--pod", action="store_true", help="find the other hosts from Cloud TPU, Slurm, Open MPI or Kubernetes")
    add("--coordinator", metavar="ADDRESS:PORT", help="or name them: the address of host 0")
    add("--hosts", type=int, metavar="N", help="how many hosts there are")
    add("--host", type=int, metavar="I", help="which of them this is, from 0")


def join(args: argparse.Namespace, *, in_step: bool) -> Host:
    """Connects to the other hosts, before any use of a device. Hosts that do not work in step need no coordinator."""
    import jax

    jax.config.update("jax_enable_preemption_service", False)  # It would swallow SIGTERM, which we answer ourselves.
    # JAX ends all hosts once the first to finish has waited this long for the rest.
    patience = 300 if in_step else 7 * 24 * 3600
    if args.pod and (args.hosts, args.host) == (None, None):
        try:
            jax.distributed.initialize(args.coordinator, shutdown_timeout_seconds=patience)
        except ValueError:
            raise ConfigError("--pod found no cluster; give --coordinator, --hosts and --host") from None
        return Host(jax.process_index(), jax.process_count())
    if (args.coordinator, args.hosts, args.host) == (None, None, None):
        return Host()
    if args.pod or args.hosts is None or args.host is None or not 0 <= args.host < args.hosts:
        raise ConfigError("give --pod, or else --hosts N with a --host from 0 to N - 1")
    if args.coordinator:
        jax.distributed.initialize(
            args.coordinator,
            args.hosts,
            args.host,
            cluster_detection_method="deactivate",
            shutdown_timeout_seconds=patience,
        )
    elif in_step:
        raise ConfigError("--hosts needs --coordinator, the address and a free port of host 0")
    return Host(args.host, args.hosts)


def shared_folder(text: str) -> Path:
    """`Path` would take a bucket's address for a folder on this disk, which is lost with the machine."""
    if "://" in text:
        raise argparse.ArgumentTypeError(f"{text} is no folder; mount the storage on every host, and name the mount")
    return Path(text)
