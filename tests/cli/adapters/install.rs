//! Installing engines, with stand-ins for Maven and Java. `.ci/full.d` installs the real ones.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Output, Scratch};

const WORKLOAD: &str = "stream.T.n = 'int'
    [[source]]
    csv = \"t,n\\n0,1\\n1,2\"
    time = 't'
    time_unit = 's'
    [[query]]
    text = 'SELECT * FROM T'";

/// Runs cepbench with its data folder in the scratch folder, and only the tools in `bin` there.
fn run(scratch: &Scratch, arguments: &[&str]) -> Output {
    let mut command = scratch.command(arguments);
    Output::of(command.env("CEPBENCH_DATA", scratch.path("data")).env("PATH", scratch.path("bin")))
}

/// A folder whose `bin` has the shell's usual tools, and a script for each of `stand_ins`.
fn with_tools(stand_ins: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("bin/.keep", "").write("w.toml", WORKLOAD);
    let mut script = String::from(
        "for tool in bash sh dirname mkdir rm cp diff sort sed sha256sum shasum; do
            ! command -v $tool > /dev/null || ln -s \"$(command -v $tool)\" bin/
        done\n",
    );
    // A shell writes them, since a file that another test's child holds open cannot be executed.
    for (name, body) in stand_ins {
        script +=
            &format!("cat > bin/{name} <<'END'\n#!/bin/sh\n{body}\nEND\nchmod +x bin/{name}\n");
    }
    Output::of(Command::new("sh").args(["-ec", &script]).current_dir(scratch.path(""))).exits(0);
    scratch
}

fn example_engine() -> String {
    Path::new(BINARY).with_file_name("examples").join("native_engine").display().to_string()
}

#[test]
fn list_shows_what_can_be_installed_and_naming_one_says_how() {
    let scratch = with_tools(&[]);
    let listing = run(&scratch, &["list"]).exits(0).stdout;
    for name in ["esper", "flink", "flink-sql", "duckdb", "sqlite", "varpulis", "a-tree"] {
        let row = listing.lines().find(|row| row.trim_start().starts_with(name)).expect(name);
        assert!(row.contains("not installed") && (name != "esper" || row.contains("GPL")), "{row}");
    }
    run(&scratch, &["run", "w.toml", "-e", "esper"]).exits(2).says("run `cepbench install esper`");
    run(&scratch, &["run", "w.toml", "-e", "espre"]).exits(2).says("esper");
    run(&scratch, &["install", "sqlite", "espre"]).exits(2).says("`espre`").says("esper");
    assert!(!scratch.path("data").exists());
}

#[test]
fn a_missing_tool_is_named_with_the_command_that_gets_it() {
    let scratch = with_tools(&[("java", ""), ("javac", "")]);
    run(&scratch, &["install", "esper"]).exits(2).says("`sudo apt-get install maven`");
    run(&scratch, &["install", "duckdb"]).exits(2).says("`sudo apt-get install python3-pip`");
    run(&scratch, &["run", "w.toml", "-e", "esper"]).exits(2).says("not installed");
}

#[test]
fn a_jar_with_another_hash_is_refused_and_what_was_installed_stays() {
    let maven = "mkdir -p target/maven/esper/dependency
        echo altered > target/maven/esper/dependency/esper-runtime-9.0.0.jar";
    let scratch = with_tools(&[("java", ""), ("javac", ""), ("mvn", maven)]);
    scratch.write("data/engines/esper/engine.toml", "version = 'earlier'");
    run(&scratch, &["install", "esper"]).exits(2).says("are not those in esper/jars.sha256");
    assert_eq!(scratch.read("data/engines/esper/engine.toml"), "version = 'earlier'");
    assert!(!scratch.path("data/engines/.esper.build").exists());
}

#[test]
fn an_installed_program_runs_by_name_and_the_set_holds_its_entry_and_hash_but_no_code() {
    let start = format!("echo \"$1 $GREETING\" > started; exec '{}'", example_engine());
    let scratch = with_tools(&[("java", &start)]);
    let entry = "version = '9'\nlicence = 'GPL'\ncommand = ['java', '{folder}/a.jar']
        environment.GREETING = 'hello'";
    scratch.write("data/engines/esper/engine.toml", entry).write("data/engines/esper/a.jar", "one");
    assert!(!run(&scratch, &["list"]).exits(0).stdout.contains("GPL-2.0  not installed"));
    assert!(!scratch.path("started").exists());

    let record_of_run = |out: &str| {
        let arguments = ["run", "w.toml", "-e", "esper", "--runs=1", "--no-pace", "--out", out];
        run(&scratch, &arguments).exits(0).prints("esper (not sandboxed)");
        let manifest = scratch.read(&format!("{out}/manifest.json"));
        assert!(!manifest.contains(&*scratch.path("data").to_string_lossy()));
        assert!(
            fs::read_dir(scratch.path(&format!("{out}/engines"))).map_or(0, Iterator::count) == 0
        );
        serde_json::from_str::<serde_json::Value>(&manifest).unwrap()["engines"][0].take()
    };
    let first = record_of_run("first");
    assert!(scratch.read("started").ends_with("/data/engines/esper/a.jar hello\n"));
    assert_eq!(first["entry"]["command"][1], "{folder}/a.jar");
    assert_eq!(
        (&first["entry"]["version"], &first["entry"]["licence"]),
        (&"9".into(), &"GPL".into())
    );

    scratch.write("data/engines/esper/a.jar", "two");
    assert_ne!(record_of_run("second")["sha256"], first["sha256"]);

    fs::remove_file(scratch.path("started")).unwrap();
    run(&scratch, &["reproduce", "first", "--out", "again"]).says("and add -e esper");
    assert!(!scratch.path("started").exists());
}

#[test]
fn a_set_holds_no_installed_component_and_is_reproduced_with_the_users_own() {
    let scratch = with_tools(&[]);
    scratch.write("data/engines/sqlite/engine.toml", "version = '3'");
    let reference = fs::read(crate::support::repository("engines/prebuilt/reference.wasm"));
    scratch.write("data/engines/sqlite/sqlite.wasm", reference.unwrap());
    let line = "run w.toml -e sqlite -e columnar --runs 1 --no-pace --out set";
    run(&scratch, &line.split(' ').collect::<Vec<_>>()).exits(0);
    assert_eq!(fs::read_dir(scratch.path("set/engines")).unwrap().count(), 1);

    let without = run(&scratch, &["reproduce", "set", "--out", "without"]).exits(0);
    without.says("`sqlite` is left out").prints("Not checked: sqlite.");
    assert!(!scratch.read("without/summary.csv").contains(",sqlite,"));
    run(&scratch, &["reproduce", "set", "-e", "sqlite", "--out", "with"]).exits(0);
    assert!(scratch.read("with/summary.csv").contains(",sqlite,ok,fuel_per_event,"));
    assert_eq!(fs::read_dir(scratch.path("with/engines")).unwrap().count(), 1);
}

#[test]
fn a_program_gets_its_arguments_and_is_named_after_its_script() {
    let scratch = with_tools(&[]);
    scratch
        .write("my script.sh", format!("printf '%s|' \"$@\" > given; exec '{}'", example_engine()));
    let engine = format!("exec:sh 'my script.sh' a:b {} '-X:c=d'", scratch.path("given").display());
    let arguments = ["run", "w.toml", "-e", &engine, "--runs=1", "--no-pace", "--out=set"];
    run(&scratch, &arguments).exits(0).prints("my script (not sandboxed)");
    assert_eq!(scratch.read("given"), format!("a:b|{}|-X:c=d|", scratch.path("given").display()));
    assert!(scratch.read("set/manifest.json").contains("\"…/given\""));

    let with_option = "exec:sh 'my script.sh' a:b:speed=9";
    run(&scratch, &["results", "w.toml", "-e", with_option]).exits(2).says("no option `speed`");
    run(&scratch, &["results", "w.toml", "-e", "exec:sh 'open"]).exits(2).says("quote");
}
