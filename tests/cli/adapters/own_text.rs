//! An engine's own text for a query, and the text that its adapter generated.

use std::fs;

use crate::sandbox::puppet::{Puppet, floats, table};
use crate::support::{Output, Scratch, Summary, repository};

const WORKLOAD: &str = r#"
stream.T.x = "float"

[[source]]
# The check on a fresh seed always keeps the first event, so fixed values stay right.
csv = "t,x\n1,0.5"
time = "t"
time_unit = "ns"

[[query]]
name = "q"
text = "SELECT x * 2 FROM T UNION ALL SELECT x * 6 FROM T"
own.bare = "take <x> twice"
own.false = "take x wrongly"
own.stamped = "take x with its stamps"

# This has no own text, so the report shows what the adapter generated.
[[query]]
text = "SELECT x FROM T WHERE x < 0"
"#;

const NO_STAMPS: [[u64; 3]; 2] = [[99, 99, 99]; 2];

/// It gives a translation, and says whether its results have values only.
fn engine(stamps: &[[u64; 3]], values: &[f64], is_values_only: bool) -> Vec<u8> {
    let mut puppet = Puppet::emitting("finish", &table(stamps, &[floats(values)]));
    let translation = b"generated <text>";
    let address = puppet.store(translation);
    let accepted = [0, 1, address, translation.len() as u32, is_values_only.into()];
    puppet.returning("add-query", &accepted).component()
}

fn run(scratch: &Scratch, engines: &[&str]) -> Output {
    let mut command = scratch.command(&["run", "w.toml", "--runs=1", "--no-fuel", "--out=set"]);
    Output::of(command.args(engines.iter().map(|name| format!("-e={name}.wasm"))))
}

#[test]
fn only_own_text_can_be_judged_on_values_alone_and_those_must_be_right() {
    let scratch = Scratch::new();
    scratch
        .write("w.toml", WORKLOAD)
        .write("bare.wasm", engine(&NO_STAMPS, &[3.0, 1.0 + 1e-15], true))
        .write("false.wasm", engine(&NO_STAMPS, &[3.0, 2.0], true))
        .write("stamped.wasm", engine(&NO_STAMPS, &[1.0, 3.0], false))
        .write("cheat.wasm", engine(&NO_STAMPS, &[1.0, 3.0], true))
        .write("plain.wasm", fs::read(repository("engines/prebuilt/reference.wasm")).unwrap());
    let engines = ["bare", "false", "stamped", "cheat", "plain"];
    run(&scratch, &engines).exits(1).says("own text");
    let summary = Summary::of(&scratch, "set");
    assert_eq!(engines.map(|name| summary.status(name)), ["ok", "wrong", "wrong", "wrong", "ok"]);

    let page = scratch.read("set/report.html");
    assert!(page.contains("take &lt;x&gt; twice") && page.contains("on values alone"));
    assert!(page.contains("generated &lt;text&gt;"));
}

#[test]
fn own_text_without_an_engine_s_name_is_refused_with_its_place() {
    let scratch = Scratch::new();
    let (start, _) = WORKLOAD.split_once("own.").unwrap();
    scratch.write("w.toml", format!("{start}own = 'text'"));
    scratch.run(&["check", "w.toml"]).exits(2).says("w.toml:13").says("own.esper");
}
