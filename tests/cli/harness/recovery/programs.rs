//! The three ways in which a program recovers.

use super::{ONE_RUN, replays};
use crate::harness::ticks;
use crate::support::{Output, Scratch, Summary};

/// Has four crashes, and a checkpoint after every 100 of 1,000 events.
fn run(way: &str) -> (Scratch, Output) {
    let scratch = ticks();
    let workload = scratch.read("w.toml");
    let (without_text, _) = workload.split_once("text =").unwrap();
    scratch.write(
        "w.toml",
        format!("{without_text}text = 'SELECT count(*) FROM Tick WINDOW RUNNING'"),
    );
    scratch.write("counter.py", include_str!("counter.py"));
    let engine = format!("exec:python3 counter.py {way}");
    let mut args = vec!["run", "w.toml", "-e", &engine, "--crashes", "4"];
    args.extend(ONE_RUN.split(' '));
    let output = scratch.run(&args);
    (scratch, output)
}

/// Asserts how many events each recovery could skip, given those of the latest checkpoint.
fn assert_restores(scratch: &Scratch, mut skipped: impl FnMut(u64) -> u64) {
    assert_eq!(Summary::of(scratch, "set").status(""), "ok");
    let replays = replays(scratch);
    assert_eq!(replays.len(), 4);
    for (events, replayed) in replays {
        assert_eq!(events - replayed, skipped((events - 1) / 100 * 100), "at {events}");
    }
}

#[test]
fn a_plain_program_is_killed_and_replays_from_the_start() {
    let (scratch, output) = run("plain");
    output.exits(0).prints("replay from the start");
    assert_restores(&scratch, |_| 0);
}

#[test]
fn a_new_process_takes_up_a_programs_snapshot() {
    let (scratch, output) = run("snapshots");
    output.exits(0).prints("snapshots");
    assert_restores(&scratch, |latest| latest);
    assert_eq!(Summary::of(&scratch, "set").value("", "checkpoint_bytes"), 1000.0);
}

#[test]
fn a_program_restarts_itself_from_either_of_its_latest_checkpoints() {
    let (scratch, output) = run("own");
    output.exits(0).prints("own checkpoints");
    assert_restores(&scratch, |latest| latest);
    assert_eq!(Summary::of(&scratch, "set").value("", "checkpoint_bytes"), 1000.0);

    let (scratch, output) = run("lagging");
    output.exits(0);
    // A checkpoint that a crash has cut short is not taken again in the replay.
    let mut lost = Vec::new();
    assert_restores(&scratch, |latest| {
        lost.push(latest);
        (0..latest).step_by(100).filter(|events| !lost.contains(events)).max().unwrap_or(0)
    });
}

#[test]
fn a_program_that_misstates_its_checkpoint_is_caught() {
    run("lying").1.exits(1).prints("wrong: across crashes, it lost");
    run("confused").1.exits(1).prints("restored checkpoint 99, which is not one of its latest two");
    run("fileless").1.exits(1).prints("it answered `snapshot`, but wrote no file");
}
