//! What the docs and `--help` tell people to type.

mod headline;
mod help;
mod pages;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{BINARY, Output, Scratch, cache_dir, repository};

fn files_in(folder: &str, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.to_str().unwrap().ends_with(ending)).collect()
}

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
