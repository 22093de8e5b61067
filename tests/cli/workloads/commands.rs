//! What the commands make of workloads: paths, suites, `show`, and templates past their limits.

use std::fs;

use crate::support::{Output, Scratch, repository};

const FROM_A_PARAM: &str =
    "params.file = 'e.csv'\n[stream.T]\nn = 'int'\n[[source]]\nfile = '{{ file }}'\nrate = 1";

#[test]
fn a_path_is_from_the_workloads_folder_unless_the_user_sets_it() {
    let scratch = Scratch::new();
    scratch.write("w/w.toml", FROM_A_PARAM).write("w/e.csv", "n\n11").write("e.csv", "n\n22");
    scratch.run(&["events", "w/w.toml"]).exits(0).prints("0,T,0,11");
    scratch.run(&["events", "w/w.toml", "--set", "file=e.csv"]).exits(0).prints("0,T,0,22");
    scratch.run(&["events", "w/w.toml", "--set", "file=no.csv"]).exits(2).says("--set file=PATH");
    scratch.run(&["events", "e.csv"]).exits(2).says("cepbench init e.csv");
}

#[test]
fn a_command_for_one_workload_refuses_a_suite() {
    Scratch::new().run(&["events", "quick"]).exits(2).says("one of its workloads: cepben/filter, ");
}

#[test]
fn a_seed_gives_the_same_events_in_any_zone() {
    let scratch = Scratch::new();
    let printed = |zone| {
        let mut command = scratch.command(&["events", "cepben/filter", "--set", "events=50"]);
        Output::of(command.env("TZ", zone)).exits(0).stdout
    };
    assert_eq!(printed("UTC"), printed("Asia/Kathmandu"));
}

#[test]
fn show_prints_a_file_that_runs() {
    let scratch = Scratch::new();
    let shown = scratch.run(&["show", "rules/fraud"]).exits(0).stdout;
    assert_eq!(shown, fs::read_to_string(repository("workloads/rules/fraud.toml")).unwrap());
    scratch.write("mine.toml", shown).run(&["events", "mine.toml", "--set", "events=9"]).exits(0);
    scratch.run(&["show", "nexmark"]).exits(0).prints("[[entry]]");
    scratch.run(&["show", "rules/frod"]).exits(2).says("did you mean `rules/fraud`?");
}

/// Runs `check` on a workload whose second line is the template.
fn check_template(template: &str) -> Output {
    let workload = format!(
        "let.fine = '{{{{ 1 }}}}'\nlet.x = '''{template}'''\n\
         stream.T.n = 'int'\n[[source]]\nevents = 1\nfields.n = 1"
    );
    Scratch::new().write("w.toml", workload).run(&["check", "w.toml"])
}

#[test]
fn a_template_that_takes_too_much_memory_is_refused() {
    // This takes few steps, since the list is lazy until it is joined.
    let output = check_template("{{ (['x' * 999999] * 99999) | join }}");
    output.exits(2).says("w.toml:2:").says("over 512 MiB of memory");
    check_template("{{ ('x' * 9000000) | length }}").exits(0);
}

#[test]
fn a_template_that_takes_too_much_time_is_refused() {
    let nested = "[[[1] * 99999] * 99999] * 99999";
    let output = check_template(&format!("{{{{ {nested} == {nested} }}}}"));
    output.exits(2).says("w.toml:2:").says("over 3 s of processor time");
}
