//! Measuring, comparing and keeping results.

mod capacity;
mod gate;
mod live;
mod logs;
mod native;
mod pacing;
mod programs;
mod recovery;
mod remedies;
mod result_sets;
mod run;
mod threads;
mod verdicts;

use std::fs;

use crate::support::{Output, Scratch, repository};

/// One event each millisecond, whose `n` counts up from 0.
const WORKLOAD: &str = r#"
batch_size = 10
[params]
events = 1000
least = 0
[stream.Tick]
n = "int"
x = "float"
[[source]]
file = "ticks.csv"
stream = "Tick"
time = "ms"
time_unit = "ms"
[[query]]
name = "ticks"
text = "SELECT * FROM Tick WHERE n >= {{ least }} AND n < {{ events }}"
"#;

/// A folder with `w.toml`, its `ticks.csv`, and `misfit.wasm`.
fn ticks() -> Scratch {
    let scratch = Scratch::new();
    let rows: String = (0..1000).map(|n| format!("{n},{n},{n}.5\n")).collect();
    scratch.write("w.toml", WORKLOAD).write("ticks.csv", format!("ms,n,x\n{rows}"));
    fs::copy(repository("tests/engines/prebuilt/misfit.wasm"), scratch.path("misfit.wasm"))
        .unwrap();
    scratch
}

/// Runs a command line whose arguments hold no spaces.
fn cepbench(scratch: &Scratch, line: &str) -> Output {
    scratch.run(&line.split_whitespace().collect::<Vec<_>>())
}

/// The first round of the first cell of the result set `set`, as it is stored.
fn first_round(scratch: &Scratch) -> serde_json::Value {
    serde_json::from_str(&scratch.read("set/runs/s0-e0-r0.json")).unwrap()
}
