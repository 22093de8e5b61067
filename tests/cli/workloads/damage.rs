//! Damaged workloads and event files give an answer or an error, and never a panic.

use std::panic::{self, AssertUnwindSafe};

use cepbench::internals::workload::{Hints, built_ins, infer, select};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::event_files::variants;
use super::*;
use crate::support::Scratch;

const SPLINTERS: [&str; 30] = [
    "",
    "0",
    "-",
    "-1",
    "99",
    "1e308",
    "1e-308",
    "9223372036854775807",
    "-9223372036854775808",
    "\"",
    "\n",
    "\r",
    ",",
    ";",
    ".",
    ":",
    "/",
    " ",
    "é",
    "\u{feff}",
    "[",
    "]",
    "{",
    "}",
    "[]",
    "nan",
    "T",
    "+",
    "\"106751d\"",
    "type:",
];

/// Raise it with CEPBENCH_CASES for a longer search.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CEPBENCH_CASES").map_or(400, |cases| cases.parse().unwrap())
}

/// Replaces a few short runs, or whole numbers, with splinters.
fn damage(mut bytes: Vec<u8>, random: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    for _ in 0..random.random_range(1..4) {
        let mut start = random.random_range(0..bytes.len());
        let mut len = random.random_range(0..3).min(bytes.len() - start);
        if random.random_bool(0.7) {
            start += bytes[start..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            len = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        }
        bytes
            .splice(start..start + len, SPLINTERS[random.random_range(0..SPLINTERS.len())].bytes());
    }
    bytes
}

/// Runs each seed, and insists that some inputs were accepted and some refused.
fn survive(mut attempt: impl FnMut(&mut Xoshiro256PlusPlus) -> Result<()>) {
    let mut outcomes = [0, 0];
    for seed in seeds() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| attempt(&mut random)));
        outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed}")).is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > 10), "refused and accepted: {outcomes:?}");
}

#[test]
fn a_damaged_event_file_never_panics() {
    let (scratch, files) = (Scratch::new(), variants());
    survive(|random| {
        let (_, bytes) = &files[random.random_range(0..files.len())];
        let path = scratch.write("events", damage(bytes.clone(), random)).path("events");
        let draft = infer(&path, &Hints::default())?;
        try_load(&Definition::from_text("w", &draft.text)).expect("what `init` prints runs");
        Ok(())
    });
}

#[test]
fn a_damaged_workload_never_panics() {
    let workloads =
        built_ins().into_iter().filter(|it| !it.is_suite && !it.name.starts_with("examples"));
    let workloads: Vec<_> =
        workloads.map(|it| select(&it.name).unwrap().remove(0).definition).collect();
    survive(|random| {
        let original = &workloads[random.random_range(0..workloads.len())];
        let lines = original.text.lines().filter(|line| !line.starts_with('#'));
        let bytes = damage(lines.collect::<Vec<_>>().join("\n").into(), random);
        let text = String::from_utf8_lossy(&bytes);
        let mut workload =
            Workload::load(&with(Definition::from_text("w", &text), &[("size", "0.001")]))?;
        workload.truncate(300);
        workload.batches(&workload.survey()?, 7).try_for_each(|batch| batch.map(drop))
    });
}
