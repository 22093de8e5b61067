//! The built-in engines. The conformance and property tests run on them too, elsewhere.

pub mod events;
mod growth;
mod limits;
mod queries;
mod rules;
mod shared_work;

use crate::support::{Scratch, Summary, repository};

/// The checked-in file, so that a rebuilt engine can be tested without rebuilding the host.
fn prebuilt(name: &str) -> String {
    repository(&format!("engines/prebuilt/{name}.wasm")).display().to_string()
}

/// Runs the workloads that `args` names once on each of the engines, which must all be right.
#[track_caller]
fn run(scratch: &Scratch, engines: &[&str], args: &[&str]) -> Summary {
    let files: Vec<String> = engines.iter().map(|name| prebuilt(name)).collect();
    let mut all_args = vec!["run", "--runs=1", "--no-pace", "--out=out"];
    all_args.extend(args);
    all_args.extend(files.iter().flat_map(|file| ["-e", file]));
    scratch.run(&all_args).exits(0);
    let summary = Summary::of(scratch, "out");
    for row in &summary.0 {
        assert_eq!(row.status, "ok", "{row:?}");
    }
    summary
}
