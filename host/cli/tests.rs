//! The calls that `--help` and the manual show, parsed without being run.

use std::fs;

use super::dispatch::command;
use crate::workload::tests::repository;

/// Why a call of `cepbench` in a line of shell would be refused.
fn usage_error(line: &str) -> Option<String> {
    let commands = line.split(" # ").next()?.split(" && ").flat_map(|part| part.split(" | "));
    for call in commands.filter(|command| command.starts_with("cepbench ")) {
        let words = shlex::split(call.split(" > ").next()?).expect("its quotes are closed");
        match command().try_get_matches_from(words) {
            Err(error) if error.use_stderr() => return Some(format!("{line}\n{error}")),
            _ => {}
        }
    }
    None
}

#[test]
fn a_call_that_would_be_refused_is_noticed() {
    assert_eq!(usage_error("cepbench capacity w -e x --slo 'response_p99<1ms' > out # why"), None);
    for line in ["cepbench run --rnus 3", "cepbench run --runs many", "ls && cepbench merge a b"] {
        assert!(usage_error(line).is_some(), "{line}");
    }
}

#[test]
fn every_help_has_an_example_that_would_be_accepted() {
    let program = command();
    let names = program.get_subcommands().map(|command| format!("cepbench {command}"));
    for call in names.chain(["cepbench".to_string()]) {
        let asked = command().try_get_matches_from(call.split(' ').chain(["--help"]));
        let help = asked.unwrap_err().to_string();
        let (_, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("{help}"));
        let examples: Vec<&str> = examples.lines().skip(1).map(str::trim).collect();
        assert!(examples.iter().any(|line| line.starts_with(&call)), "{help}");
        for line in examples {
            assert!(line.starts_with("cepbench ") || line.ends_with(".sh"), "wrapped: {help}");
            assert_eq!(usage_error(line), None);
        }
    }
}

#[test]
fn every_argument_has_help() {
    for command in command().get_subcommands() {
        for argument in command.get_arguments() {
            assert!(argument.get_help().is_some(), "{command} {}", argument.get_id());
        }
    }
}

#[test]
fn the_manual_lists_every_command() {
    let page = fs::read_to_string(repository("docs/commands.md")).unwrap();
    for name in command().get_subcommands() {
        let is_listed = page.contains(&format!("`{name}`")) || page.contains(&format!("`{name} "));
        assert!(is_listed, "{name}");
    }
}

#[test]
fn the_calls_in_the_manuals_bash_blocks_would_be_accepted() {
    let docs = glob::glob(repository("docs/*.md").to_str().unwrap()).unwrap().flatten();
    let mut calls = 0;
    for page in docs.chain([repository("README.md")]) {
        let text = fs::read_to_string(&page).unwrap().replace("\\\n", " ");
        let blocks = text.split("\n```bash\n").skip(1);
        for line in blocks.flat_map(|rest| rest.lines().take_while(|line| *line != "```")) {
            assert_eq!(usage_error(line), None, "{}", page.display());
            calls += line.matches("cepbench ").count();
        }
    }
    assert!(calls >= 20, "only {calls} calls were found");
}
