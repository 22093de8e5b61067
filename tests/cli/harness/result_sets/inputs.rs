//! What a result set keeps of a user's files, and how often those are read.

use std::fs::{self, File};
use std::process::Command;

use parquet::file::reader::{FileReader, SerializedFileReader};

use super::{cepbench, start, ticks, wait_for};
use crate::support::{Output, Scratch, Summary, files_below};

const ONCE: &str = "run w.toml -e reference --runs 1 --no-pace --no-fuel --out set";

/// The ticks, with a column that the workload does not declare.
fn ticks_with_a_secret() -> Scratch {
    let scratch = ticks();
    let rows: String = (0..1000).map(|n| format!("{n},ann{n}@example.org,{n},{n}.5\n")).collect();
    scratch.write("ticks.csv", format!("ms,email,n,x\n{rows}"));
    scratch
}

fn stored_input(scratch: &Scratch, set: &str) -> String {
    let names = Vec::from_iter(files_below(&scratch.path(set).join("inputs")).into_keys());
    let [name] = &names[..] else { panic!("{names:?}") };
    format!("{set}/inputs/{name}")
}

#[test]
fn a_set_holds_only_the_declared_fields_and_publish_names_them() {
    let scratch = ticks_with_a_secret();
    cepbench(&scratch, &format!("{ONCE} --sweep least=0,500")).exits(0);
    for (name, bytes) in files_below(&scratch.path("set")) {
        assert!(!String::from_utf8_lossy(&bytes).contains("example.org"), "{name}");
    }
    let file = File::open(scratch.path(&stored_input(&scratch, "set"))).unwrap();
    let reader = SerializedFileReader::new(file).unwrap();
    let metadata = reader.metadata().file_metadata();
    let columns = Vec::from_iter(metadata.schema_descr().columns().iter().map(|it| it.name()));
    assert_eq!(columns, ["id", "stream", "time", "arrival_ns", "n", "x"]);
    assert_eq!(metadata.num_rows(), 1000);

    cepbench(&scratch, "publish set --out site")
        .exits(0)
        .says("1000 events from ticks.csv, with their times and n, x\n")
        .says("the code of reference");
}

#[test]
#[ignore = "needs Python with pandas and pyarrow"]
fn pandas_opens_the_stored_events_with_their_types() {
    let scratch = ticks_with_a_secret();
    scratch.write("ticks.csv", scratch.read("ticks.csv") + "1000,,9007199254740993,\n");
    cepbench(&scratch, ONCE).exits(0);
    let script = "import sys, pandas\n\
                  events = pandas.read_parquet(sys.argv[1])\n\
                  print(len(events), events.n.dtype, events.x.dtype, events.stream[0])\n\
                  print(events.time.iloc[-1], events.n.iloc[-1], events.x.isna().sum(), events.x[3])";
    let path = scratch.path(&stored_input(&scratch, "set"));
    Output::of(Command::new("python3").args(["-c", script]).arg(path))
        .exits(0)
        .prints("1001 int64 float64 Tick\n1970-01-01 00:00:01+00:00 9007199254740993 1 3.5\n");
}

#[test]
fn late_and_delayed_events_from_several_sources_are_reproduced_from_what_is_stored() {
    let scratch = ticks();
    let generated = "[[source]]\nevents = 300\ndelay = { uniform = ['0ms', '40ms'] }\n\
                     fields = { n = { uniform = [0, 9] }, x = 1.5 }\n";
    scratch.write("w.toml", format!("max_delay = '20ms'\n{}{generated}", scratch.read("w.toml")));
    let line = "run w.toml -e reference --runs 1 --speed 20 --out set";
    cepbench(&scratch, line).exits(0).says("late events");
    fs::remove_file(scratch.path("ticks.csv")).unwrap();
    cepbench(&scratch, "reproduce set --out again").exits(0).prints("Reproduced");
    let scenarios = |set: &str| {
        let manifest = scratch.read(&format!("{set}/manifest.json"));
        serde_json::from_str::<serde_json::Value>(&manifest).unwrap()["scenarios"].clone()
    };
    assert_eq!(scenarios("set"), scenarios("again"));
}

#[test]
fn a_file_that_is_not_stored_may_change_or_go_during_a_run() {
    let scratch = ticks();
    let line = "run w.toml -e reference --sweep least=0,500 --runs 3 --paced-runs 1 \
                --store-inputs-up-to 1k --out set";
    let mut run = start(&scratch, line);
    wait_for(&mut run, || scratch.path("set/manifest.json").exists());
    scratch.write("ticks.csv", "ms,n,x\n");
    wait_for(&mut run, || scratch.path("set/runs").exists());
    fs::remove_file(scratch.path("ticks.csv")).unwrap();
    assert!(run.wait().unwrap().success());

    let rows = Summary::of(&scratch, "set").0;
    assert!(rows.iter().all(|row| row.status == "ok"), "{rows:#?}");
    let results = rows.iter().filter(|row| row.metric == "results").map(|row| row.value.unwrap());
    assert_eq!(Vec::from_iter(results), [1000.0, 500.0]);
    let rates = rows.iter().filter(|row| row.metric == "throughput");
    assert!(rates.map(|row| row.low.unwrap()).all(|low| low > 0.0), "{rows:#?}");
}

#[test]
fn a_killed_run_leaves_no_tape() {
    let scratch = ticks();
    let folder = scratch.path("temporary");
    fs::create_dir(&folder).unwrap();
    let arguments = ["run", "w.toml", "-e", "reference", "--runs", "1000", "--out", "set"];
    let mut run = scratch.command(&arguments).env("TMPDIR", &folder).spawn().unwrap();
    wait_for(&mut run, || scratch.path("set/runs").exists());
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_tape_that_does_not_fit_names_its_folder() {
    let scratch = ticks();
    fs::create_dir(scratch.path("small")).unwrap();
    scratch
        .run_limited("trap '' XFSZ; ulimit -f 1; export TMPDIR=small", "events w.toml")
        .exits(2)
        .says("cannot write a temporary file in small")
        .says("TMPDIR");
}
