//! What the docs and `--help` tell people to type.

mod headline;
mod help;
mod pages;

use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Output, Scratch, cache_dir};

/// Runs a script as a user with `cepbench` on their path would.
fn shell(scratch: &Scratch, script: &str) -> Output {
    let folder = Path::new(BINARY).parent().unwrap().display();
    let mut bash = Command::new("bash");
    bash.args(["-e", "-o", "pipefail", "-c", script]).current_dir(scratch.path(""));
    bash.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
    Output::of(
        bash.env("CEPBENCH_LEAST_TIME", "0s")
            .env("CEPBENCH_CACHE", cache_dir())
            .env("HOME", scratch.path("")),
    )
}

/// Why a call of `cepbench` in a line would be refused, without running it.
fn usage_error(line: &str) -> Option<String> {
    let commands = line.split(" # ").next()?.split(" && ").flat_map(|part| part.split(" | "));
    commands.filter(|command| command.starts_with("cepbench ")).find_map(|call| {
        let call = call.split(" > ").next()?;
        let words = shell(&Scratch::new(), &format!("printf '%s\\n' {call}")).exits(0).stdout;
        let parsed = cepbench::internals::cli::command().try_get_matches_from(words.lines());
        parsed.err().filter(|error| error.use_stderr()).map(|error| format!("{line}\n{error}"))
    })
}

#[test]
fn a_call_that_would_be_refused_is_noticed() {
    assert_eq!(usage_error("cepbench capacity w -e x --slo 'response_p99<1ms' > out # why"), None);
    for line in ["cepbench run --rnus 3", "cepbench run --runs many", "ls && cepbench merge a b"] {
        assert!(usage_error(line).is_some(), "{line}");
    }
}
