#!/usr/bin/env bash
# Starts a script on every host of a pod. It follows JAX's guide to multi-process runs, and has not been run on a pod.
#
#   scripts/launch.sh tpu NAME ZONE     train.py configs/saliency.toml --workdir /mnt/shared/run
#   scripts/launch.sh slurm NODES GPUS  generate.py /shared/tables --out /shared/texts
#
# Every host must see this clone, with its .venv, at the same path.
set -euo pipefail
if [ $# -lt 4 ]; then
    sed -n '4,5s/^# */usage: /p' "$0" >&2
    exit 2
fi
kind=$1 first=$2 second=$3 script=$4
shift 4
root=$(cd "$(dirname "$0")/.." && pwd)
python=(env)
for name in MURMUR_DATA_DIR TFDS_DATA_DIR HF_HOME; do
    python+=(${!name:+"$name=${!name}"})
done
python+=("$root/.venv/bin/python" "scripts/$script" "$@" --pod)
words=$(printf '%q ' "${python[@]}")

case $kind in
tpu) # One process on each host, which holds all of that host's chips.
    command=(gcloud compute tpus tpu-vm ssh "$first" --zone="$second" --worker=all
        --command="cd $(printf %q "$root") && exec $words")
    ;;
slurm) # One process for each GPU, as JAX expects there. Two minutes before the time limit they stop, and requeue.
    command=(sbatch --nodes="$first" --ntasks-per-node="$second" --gpus-per-node="$second" --exclusive --requeue
        --signal=TERM@120 --chdir="$root")
    job=$'#!/usr/bin/env bash\n'"srun $words"'|| { status=$?; [ $status = 143 ] && scontrol requeue "$SLURM_JOB_ID"; exit $status; }'
    ;;
*)
    echo "launch: the kind of pod is tpu or slurm, not $kind" >&2
    exit 2
    ;;
esac
exec "${command[@]}" <<<"${job:-}"
