//! Programs on threads.

use std::collections::HashSet;
use std::path::Path;

use super::{ONE_RUN, events_by_instance, flat_out, with_query};
use crate::harness::cepbench;
use crate::harness::native::with_program;
use crate::support::{Summary, repository};

#[test]
fn a_program_that_cannot_spread_its_work_gets_a_process_for_each_thread() {
    let scratch = with_program("echo $$ \"$TMPDIR\" >> starts; exec \"$ENGINE\"");
    let line = format!("run w.toml -e exec:program --threads 3 --least-time 0s {ONE_RUN}");
    cepbench(&scratch, &line).exits(0);
    let summary = Summary::of(&scratch, "set");
    assert_eq!((summary.status(""), summary.value("", "results")), ("ok", 1000.0));
    assert_eq!(events_by_instance(&flat_out(&scratch, 0)), [333, 334, 333]);

    let starts = scratch.read("starts");
    let folders: HashSet<&str> = starts.lines().map(|it| it.split_once(' ').unwrap().1).collect();
    assert!(folders.len() > 3 && folders.len() == starts.lines().count(), "{starts}");
    assert!(folders.iter().all(|folder| !Path::new(folder).exists()));
}

#[test]
fn the_crash_of_one_process_ends_the_pass() {
    // The first two starts only ask the program to describe itself.
    let scratch = with_program(
        "if ! mkdir first && ! mkdir second && mkdir third; then exit 1; fi; exec \"$ENGINE\"",
    );
    cepbench(&scratch, &format!("run w.toml -e exec:program --threads 3 {ONE_RUN}"))
        .exits(1)
        .prints("crashed: the program ended early");
}

#[test]
fn a_program_that_can_is_told_the_number_even_where_the_host_could_not_split() {
    let scratch = with_query("SELECT sum(x) FROM Tick WINDOW TUMBLING 1h");
    let adder = std::fs::read_to_string(repository("tests/cli/harness/adder.py")).unwrap();
    let note = "print(json.loads(payload)['threads'], file=open('told', 'a'), flush=True)";
    let adder = adder
        .replace(r#""contract": "0.1.0","#, r#""contract": "0.2.0", "threads": True,"#)
        .replace("            seen = []\n", &format!("            seen = []; {note}\n"));
    scratch.write("adder.py", adder);
    let mut args = vec!["run", "w.toml", "-e", "exec:python3 adder.py", "--threads", "5"];
    args.extend(ONE_RUN.split(' '));
    scratch.run(&args).exits(0).prints("spread by the engine itself");
    assert_eq!(Summary::of(&scratch, "set").status(""), "ok");
    // The first `open` only tries the options.
    let told = scratch.read("told");
    assert!(told.lines().count() > 2 && told.lines().skip(1).all(|it| it == "5"), "{told}");
}
