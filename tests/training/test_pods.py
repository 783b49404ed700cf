"""Many devices, many processes, and processes that are killed."""

import json
import random
import signal
import subprocess
import time

import jax
import numpy as np
import pod_process
import pytest
from conftest import ROOT, finished, on_loopback, run_python, start_python, wait_until

from murmur_jax.models.adapters import read_adapter
from murmur_jax.runtime import sharding
from murmur_jax.training.loop import train
from murmur_jax.training.step import fresh_state, train_step

pytestmark = pytest.mark.usefixtures("quick_compiles")
SCRIPT = "tests/pod_process.py"


def lines(workdir):
    file = workdir / "metrics.jsonl"
    return file.read_text().split("\n")[:-1] if file.exists() else []


def losses(workdir):
    return [
        value
        for line in map(json.loads, lines(workdir))
        for key, value in line.items()
        if key.endswith(("step", "loss"))
    ]


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    for name in ("t5", "graph2seq", "noisy"):
        train(*getattr(pod_process, name)(), folder / name)
    return folder, pod_process.answers()


def assert_as_alone(folder, result, alone):
    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout.splitlines()[-1])
    assert found["texts"] == alone[1]["texts"] and all(found["texts"])
    assert found["scores"] == pytest.approx(alone[1]["scores"], rel=1e-4)
    for name in ("t5", "graph2seq"):
        assert losses(folder / name) == pytest.approx(losses(alone[0] / name), rel=1e-4)
    assert read_adapter(folder / "t5" / "best")[1].keys() == read_adapter(alone[0] / "t5" / "best")[1].keys()
    return found


def test_eight_devices_with_split_weights_give_what_one_does(tmp_path, alone):
    result = run_python(
        SCRIPT, tmp_path, "t5", "graph2seq", "answers", "--shards=4", devices=8, MURMUR_MODEL_BYTES="1000"
    )
    assert assert_as_alone(tmp_path, result, alone)["share_on_a_device"] == 1 / 8


def test_two_hosts_give_what_one_device_does(tmp_path, alone):
    pod = [
        start_python(SCRIPT, tmp_path, "t5", "graph2seq", "answers", "--shards=0", *host, devices=2)
        for host in on_loopback(2)
    ]
    for result in [*map(finished, pod)]:
        assert assert_as_alone(tmp_path, result, alone)["share_on_a_device"] == 1


def test_sigterm_to_one_host_saves_on_all_and_one_device_goes_on(tmp_path, alone):
    pod = [start_python(SCRIPT, tmp_path, "noisy", "--shards=0", *host, devices=2) for host in on_loopback(2)]
    wait_until(lambda: len(lines(tmp_path / "noisy")) > 3, pod[1])
    pod[1].terminate()
    assert [finished(process).returncode for process in pod] == [143, 143]
    saved = max(int(folder.name) for folder in (tmp_path / "noisy" / "checkpoints").iterdir())
    assert saved == len(lines(tmp_path / "noisy")) < 90 and not (tmp_path / "noisy" / "adapter").exists()
    train(*pod_process.noisy(), tmp_path / "noisy")
    assert losses(tmp_path / "noisy") == pytest.approx(losses(alone[0] / "noisy"), rel=1e-4)


def test_sigkill_at_any_moment_even_in_a_save_loses_nothing(tmp_path, alone):
    workdir, rng, torn = tmp_path / "noisy", random.Random(0), 0

    def is_saving():
        return any((workdir / "checkpoints").glob("*tmp*/*"))

    for reached in (10, 30, 50):
        process = start_python(SCRIPT, tmp_path, "noisy")
        wait_until(lambda: len(lines(workdir)) > reached, process)  # noqa: B023
        if torn:
            time.sleep(rng.uniform(0, 0.1))
        else:
            wait_until(is_saving, process)
        process.kill()
        assert finished(process).returncode == -signal.SIGKILL
        torn += is_saving()
    train(*pod_process.noisy(), workdir)
    assert torn and losses(workdir) == losses(alone[0] / "noisy")


def test_bfloat16_keeps_float32_state_and_remat_trades_memory_for_nothing_else(tmp_path, alone):
    job, config = pod_process.t5(precision="bfloat16", remat=True)
    assert all(array.dtype == np.float32 for array in train(job, config, tmp_path).values())
    assert losses(tmp_path) == pytest.approx(losses(alone[0] / "t5"), rel=0.03) and losses(tmp_path) != losses(
        alone[0] / "t5"
    )

    def stored_and_loss(remat):
        job, config = pod_process.t5(remat=remat)
        arguments = fresh_state(config, job.adapter), job.frozen, job.batch(0, np.arange(8)), 0
        text = jax.jit(lambda *each: train_step(job, config, *each)).lower(*arguments).as_text()
        return text.count("optimization_barrier"), text.count("dot_general")

    assert all(more > fewer for more, fewer in zip(stored_and_loss(True), stored_and_loss(False), strict=True))


def test_the_rules_split_a_block_by_output_then_by_input_and_never_unevenly():
    mesh = jax.sharding.AbstractMesh((2, 4), (sharding.REPLICA, sharding.SHARD))
    shapes = {
        "up/kernel": (8, 8),
        "down/kernel": (8, 8),
        "up/kernel/lora_a": (8, 4),
        "words/embedding": (7, 8),
        "odd/kernel": (3, 3),
        "up/bias": (8,),
    }
    found = sharding.by_rules({"moment": {name: np.zeros(shape) for name, shape in shapes.items()}}, mesh)["moment"]
    assert [found[name].shard_shape(shape) for name, shape in shapes.items()] == [
        (8, 2),
        (2, 8),
        (2, 4),
        (7, 2),
        (3, 3),
        (8,),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--workdir=gs://bucket/run"], "mount the storage"),
        (["--workdir=x", "--hosts=2", "--host=0"], "needs --coordinator"),
    ],
)
def test_a_launch_that_would_go_wrong_is_refused(arguments, cause):
    result = run_python("scripts/train.py", "configs/saliency.toml", *arguments)
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize("kind", ["tpu", "slurm"])
def test_the_launcher_hands_each_argument_on_as_it_was_typed(kind, tmp_path):
    """Stand-ins for the cluster's programs run the job here, and one for `env` prints what it would start."""
    programs = {
        "gcloud": 'exec bash -c "${8#--command=}"',
        "sbatch": "exec bash",
        "srun": 'exec "$@"',
        "env": 'printf "%s\\n" "$@"',
    }
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{body}\n")
        (tmp_path / name).chmod(0o755)
    arguments = ["--workdir", "/mnt/it's $(mine); ok"]
    command = ["bash", ROOT / "scripts" / "launch.sh", kind, "2", "4", "train.py", *arguments]
    result = subprocess.run(command, env={"PATH": f"{tmp_path}:/usr/bin:/bin"}, capture_output=True, text=True)
    assert result.stdout.splitlines()[1:] == ["scripts/train.py", *arguments, "--pod"], result.stderr


def test_the_projection_counts_a_run_and_names_its_first_limit(data_dir):
    from tasks.benchmarks import projection

    fast, slow = (projection.generation("logicnlg", 1, projection.Pod(flops=flops)) for flops in (1e20, 1e6))
    assert slow["first_limit"] == "arithmetic" != fast["first_limit"] and fast["counted"]["flops"] > 1e8
    assert slow["projected_per_second"][256] == pytest.approx(32 * slow["projected_per_second"][8], rel=0.1)
