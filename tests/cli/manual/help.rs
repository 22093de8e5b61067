use cepbench::internals::cli::command;

use super::{shell, usage_error};
use crate::support::{Scratch, repository};

fn command_names() -> Vec<String> {
    command().get_subcommands().map(|command| command.get_name().to_string()).collect()
}

#[test]
fn every_help_has_an_example_that_would_be_accepted() {
    let scratch = Scratch::new();
    for name in command_names().into_iter().chain([String::new()]) {
        let args: Vec<&str> = name.split_whitespace().chain(["--help"]).collect();
        let help = scratch.run(&args).exits(0).stdout;
        let (_, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("{help}"));
        let examples: Vec<&str> = examples.lines().skip(1).map(str::trim).collect();
        let own = format!("cepbench {name}");
        assert!(examples.iter().any(|line| line.starts_with(&own)), "{help}");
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
    let page = std::fs::read_to_string(repository("docs/commands.md")).unwrap();
    for name in command_names() {
        assert!(
            page.contains(&format!("`{name}`")) || page.contains(&format!("`{name} ")),
            "{name}"
        );
    }
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let complete = |words: &str| {
        let script = format!(
            r#"eval "$(cepbench completions bash)"
            COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _cepbench cepbench "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[*]}}""#
        );
        shell(&Scratch::new(), &script).exits(0).stdout
    };
    assert_eq!(complete("cepbench repr"), "reproduce\n");
    assert_eq!(complete("cepbench run --swe"), "--sweep\n");
    assert_eq!(complete("cepbench new-engine x --lang py"), "python\n");
}

#[test]
fn the_other_shells_get_every_command() {
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        let script = Scratch::new().run(&["completions", shell]).exits(0).stdout;
        assert!(command_names().iter().all(|name| script.contains(name)), "{shell}");
    }
}
