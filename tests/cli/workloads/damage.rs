//! The fuzzers' targets on damaged seeds, which give an answer or an error, and never a panic.

#[path = "../../../fuzz/targets/mod.rs"]
mod targets;

use std::panic;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use targets::Target;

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

/// Runs a target on damaged seeds, and insists that some were accepted and some refused.
fn survive(name: &str, attempts: u64, more_seeds: Vec<Vec<u8>>) {
    let target = Target::named(name);
    let inputs = [(target.seeds)(), more_seeds].concat();
    let mut outcomes = [0, 0];
    for seed in 0..attempts {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let input = damage(inputs[random.random_range(0..inputs.len())].clone(), &mut random);
        let outcome = panic::catch_unwind(|| (target.run)(&input).is_ok());
        outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed}")))] += 1;
    }
    assert!(outcomes.iter().all(|count| *count > attempts / 40), "refused, accepted: {outcomes:?}");
}

#[test]
fn a_damaged_query_never_panics() {
    survive("query", 2_000, Vec::new());
}

#[test]
fn a_damaged_workload_never_panics() {
    survive("workload", 800, Vec::new());
}

#[test]
fn a_damaged_event_file_never_panics() {
    let for_init = |(_, bytes): (_, Vec<u8>)| [vec![0], bytes].concat();
    survive("event-file", 800, super::event_files::variants().into_iter().map(for_init).collect());
}
