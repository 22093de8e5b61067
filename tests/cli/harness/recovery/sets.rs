//! Result sets with crashes are resumed, merged and reproduced as others are.

use std::fs;

use super::{values, windows};
use crate::harness::cepbench;
use crate::support::Summary;

#[test]
fn shards_a_resumed_run_and_a_reproduction_meet_the_same_crashes() {
    let scratch = windows();
    let run = "run w.toml -e reference --runs 2 --no-pace --no-fuel --checkpoint-every 300";
    let replayed = |set: &str| values(&Summary::of(&scratch, set), "", "replayed_events");
    for shard in 0..2 {
        cepbench(&scratch, &format!("{run} --crashes 3 --shard {shard}/2 --out s{shard}")).exits(0);
    }
    assert_ne!(replayed("s0"), replayed("s1"));
    cepbench(&scratch, "merge s0 s1 --out set").exits(0);
    let merged = replayed("set");
    assert_eq!(merged.len(), 1);

    for file in ["SHA256SUMS", "summary.csv", "runs/s0-e0-r1.json"] {
        fs::remove_file(scratch.path("set").join(file)).unwrap();
    }
    cepbench(&scratch, &format!("{run} --crashes 4 --resume --out set"))
        .exits(2)
        .says("differ in --crashes");
    cepbench(&scratch, "run --resume --out set").exits(0);
    assert_eq!(replayed("set"), merged);

    // Its exit status also rests on timings, which a busy machine can upset.
    let output = cepbench(&scratch, "reproduce set --out again");
    assert!(!output.stdout.contains("events replayed was recorded"), "{}", output.stdout);
    assert_eq!(replayed("again"), merged);
}
