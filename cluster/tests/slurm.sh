# shellcheck shell=bash
# Submits a suite, kills one task midway, resumes, and compares the merged set with one unsharded run.
# Then runs an installed engine, from a login shell with a site's usual restrictions.
# .ci/full.d/slurm runs this from the repository's root, with an empty folder as its argument.
set -euo pipefail
source cluster/tests/one-node.sh

scratch=$1
submit=$PWD/cluster/slurm-submit
# Words that a shell, or sbatch's pattern for a log's name, would not leave as they are.
awkward="it's \"a\" \$(touch ran) \`touch ran\`; 100%j * é"
out="$scratch/$awkward"
runs=9
arguments=("$awkward.toml" -e reference -e floor --set "label=$awkward" --sweep "limit=100,500" --runs "$runs" --no-pace)

show_logs() {
    tail -n 20 "$scratch"/slurm/*.log "$out"/logs/* >&2
}
trap '(($? == 0)) || show_logs' EXIT

# expect DESCRIPTION COMMAND...
expect() {
    if ! "${@:2}"; then
        echo "FAILED: $1" >&2
        exit 1
    fi
    echo "ok: $1"
}

# refuses MESSAGE ARGUMENT...
refuses() {
    local status=0 said
    said=$("$submit" "${@:2}" 2>&1) || status=$?
    [[ $status == 2 && $said == *"$1"* ]]
}

# refuses_another_user MESSAGE ARGUMENT...
# Root sees hidden partitions anyway. The script is a copy, since the repository may be private.
refuses_another_user() {
    local status=0 said
    install -m 755 "$submit" "$scratch/slurm-submit"
    said=$(CEPBENCH=true setpriv --reuid 65534 --regid 65534 --clear-groups "$scratch/slurm-submit" "${@:2}" 2>&1) ||
        status=$?
    [[ $status == 2 && $said == *"$1"* ]]
}

queue_is_empty() {
    [[ -z $(squeue --all --noheader) ]]
}

job_shows() {
    [[ $(scontrol show job "$1") == *"$2"* ]]
}

has_a_round() {
    local rounds=("$out"/shards/1/runs/*.json)
    [[ -e ${rounds[0]} ]]
}

# Prints all that must not depend on how a set was split: its cells, each round's answer, and fuel.
essentials() {
    python3 - "$1" << 'END'
import csv, json, pathlib, sys
folder = pathlib.Path(sys.argv[1])
for row in csv.DictReader((folder / "summary.csv").open(encoding="utf-8")):
    if row["metric"] in ("results", "fuel_per_event"):
        print(*(row[key] for key in ("workload", "params", "engine", "status", "metric", "value")))
for path in sorted(folder.glob("runs/*.json")):
    print(path.name, "answer", json.loads(path.read_bytes())["answer_sha256"])
END
}

start_slurm "$scratch/slurm"
cd "$scratch"
cat > "$awkward.toml" << 'END'
[params]
label = ""
limit = 0

[stream]
Reading = { value = "int" }

[[source]]
events = 100000
rate = 1000
fields.value = { uniform = [0, 999] }

[[query]]
text = "SELECT {{ label | quote }}, value FROM Reading WHERE value < {{ limit }}"
END

expect "no shards are refused" refuses "whole number" --shards 0 --out "$out"
expect "an argument of run before -- is refused" refuses "after --" --shards 3 --out "$out" --runs 2
expect "a second --out is refused" refuses "sets --out" --shards 3 --out "$out" -- --out=elsewhere
expect "more shards than MaxArraySize are refused" refuses "MaxArraySize allows 5" --shards 6 --out "$out"
expect "more shards than max_array_tasks are refused" refuses "max_array_tasks allows 4" --shards 5 --out "$out"
expect "what Slurm refuses is an error" refuses "refused the array" --shards 3 --out "$out" --sbatch --partition=none

ids=$("$submit" --shards 2 --out held --sbatch --hold --sbatch --partition=hidden --sbatch --job-name=mine \
    --sbatch --mem-per-cpu=200)
read -r array merge <<< "$ids"
expect "the user's request for memory replaces ours" job_shows "$array" MinMemoryCPU=200M
expect "jobs in a hidden partition are found" refuses_another_user "still in the queue" --shards 2 --out held
SQUEUE_STATES=running SQUEUE_PARTITION=test \
    expect "and so are jobs that the user's filters hide" refuses "still in the queue" --shards 2 --out held
scancel "$merge" "$array"

ids=$("$submit" --shards 3 --out "$out" --sbatch --time=30 -- "${arguments[@]}")
read -r array merge <<< "$ids"
expect "a folder with queued jobs is refused" refuses "still in the queue" --shards 3 --out "$out" -- "${arguments[@]}"
wait_for "the first round of shard 1" has_a_round
expect "a task has all of its node's memory" job_shows "${array}_1" mem=3000M
scancel --full --signal KILL "${array}_1"
wait_for "the jobs to end" queue_is_empty
expect "the merge fails after a task was killed" job_shows "$merge" ExitCode=2:0
expect "and names the unfinished shard" grep -q "shards/1 is unfinished" "$out/logs/merge.log"
# A round holds its timings, so one that was run again would have another hash.
sha256sum "$out"/shards/*/runs/*.json > finished.sha256
expect "the kill left rounds undone" test "$(wc -l < finished.sha256)" -lt $((2 * 2 * runs))

ids=$("$submit" --shards=3 --out="$out" -- "${arguments[@]}")
read -r array merge <<< "$ids"
wait_for "the jobs to end" queue_is_empty
expect "the same command finishes the shard and merges" job_shows "$merge" ExitCode=0:0
expect "no finished round was lost or run again" sha256sum --check --quiet finished.sha256
expect "a merged set is not overwritten" refuses "never overwritten" --shards 3 --out "$out" -- "${arguments[@]}"
expect "no shell read the arguments" test ! -e ran

"$CEPBENCH" run "${arguments[@]}" --out whole &> "$out/logs/whole.log"
essentials whole > whole.txt
essentials "$out/merged" > merged.txt
expect "the unsharded run has every answer" test "$(grep -cE 'answer [0-9a-f]{64}$' whole.txt)" = $((2 * 2 * runs))
expect "and fuel for each verified cell" test "$(grep -cE 'reference ok fuel_per_event [1-9]' whole.txt)" = 2
expect "the merged set has the same cells, answers and fuel" diff whole.txt merged.txt

# The limit is below what one instance in the sandbox reserves.
out=$scratch/installed
ids=$(ulimit -v 3000000 && SBATCH_EXPORT=NONE "$submit" --shards 2 --out "$out" -- \
    "$awkward.toml" --set limit=100 -e duckdb -e reference --runs 2 --no-pace --least-time 0s)
read -r array merge <<< "$ids"
wait_for "the jobs to end" queue_is_empty
expect "jobs run under a login node's ulimit and SBATCH_EXPORT" job_shows "$merge" ExitCode=0:0
expect "and an installed engine is verified there" grep -q "duckdb (not sandboxed),ok,throughput" "$out/merged/summary.csv"
