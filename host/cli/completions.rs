use anyhow::Result;
use clap::Command;
use clap_complete::{Shell, generate};

use super::{Exit, print};

/// Print a script that lets your shell complete cepbench's commands and flags
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cepbench completions bash > ~/.local/share/bash-completion/completions/cepbench
  cepbench completions fish > ~/.config/fish/completions/cepbench.fish
  cepbench completions zsh > ~/.zfunc/_cepbench")]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub(super) fn execute(args: Args, mut cli: Command) -> Result<Exit> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    generate(args.shell, &mut cli, "cepbench", &mut script);
    print(&String::from_utf8(script)?)?;
    Ok(Exit::Success)
}
