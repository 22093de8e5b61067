//! Tests of the `amedias` engine.

mod answers;
mod random;
mod steps;

use crate::support::{Scratch, Summary, repository};

fn engine(options: &str) -> String {
    format!("{}:{options}", repository("engines/prebuilt/amedias.wasm").display())
}

/// Runs a workload once with each set of options, and asserts that the oracle agrees every time.
#[track_caller]
fn run(workload: &str, params: &[&str], options: &[impl AsRef<str>]) -> Summary {
    let scratch = Scratch::new();
    let is_inline = workload.contains('\n');
    if is_inline {
        scratch.write("w.toml", workload);
    }
    let engines: Vec<String> = options.iter().map(|each| engine(each.as_ref())).collect();
    let mut args = vec!["run", if is_inline { "w.toml" } else { workload }];
    args.extend(["--runs=1", "--no-pace", "--no-fuel", "--out=out"]);
    args.extend(params.iter().flat_map(|param| ["--set", param]));
    args.extend(engines.iter().flat_map(|engine| ["-e", engine]));
    scratch.run(&args).exits(0);
    let summary = Summary::of(&scratch, "out");
    for options in options.iter().map(AsRef::as_ref) {
        assert_eq!(summary.status(options), "ok", "{options}");
    }
    summary
}
