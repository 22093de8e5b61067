# shellcheck shell=bash
# Submits a suite, kills one task midway, resumes, and compares the merged set with one unsharded run.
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

queue_is_empty() {
    [[ -z $(squeue --noheader) ]]
}

exited_with() {
    scontrol show job "$2" | grep -q "ExitCode=$1:0"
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

ids=$("$submit" --shards 3 --out "$out" --sbatch --time=30 -- "${arguments[@]}")
read -r array merge <<< "$ids"
expect "a folder with queued jobs is refused" refuses "still in the queue" --shards 3 --out "$out" -- "${arguments[@]}"
wait_for "the first round of shard 1" has_a_round
scancel --full --signal KILL "${array}_1"
wait_for "the jobs to end" queue_is_empty
expect "the merge fails after a task was killed" exited_with 2 "$merge"
expect "and names the unfinished shard" grep -q "shards/1 is unfinished" "$out/logs/merge.log"
# A round holds its timings, so one that was run again would have another hash.
sha256sum "$out"/shards/*/runs/*.json > finished.sha256
expect "the kill left rounds undone" test "$(wc -l < finished.sha256)" -lt $((2 * 2 * runs))

ids=$("$submit" --shards=3 --out="$out" -- "${arguments[@]}")
read -r array merge <<< "$ids"
wait_for "the jobs to end" queue_is_empty
expect "the same command finishes the shard and merges" exited_with 0 "$merge"
expect "no finished round was lost or run again" sha256sum --check --quiet finished.sha256
expect "a merged set is not overwritten" refuses "never overwritten" --shards 3 --out "$out" -- "${arguments[@]}"
expect "no shell read the arguments" test ! -e ran

"$CEPBENCH" run "${arguments[@]}" --out whole &> "$out/logs/whole.log"
essentials whole > whole.txt
essentials "$out/merged" > merged.txt
expect "the unsharded run has every answer" test "$(grep -cE 'answer [0-9a-f]{64}$' whole.txt)" = $((2 * 2 * runs))
expect "and fuel for each verified cell" test "$(grep -cE 'reference ok fuel_per_event [1-9]' whole.txt)" = 2
expect "the merged set has the same cells, answers and fuel" diff whole.txt merged.txt
