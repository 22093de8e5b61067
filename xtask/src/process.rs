use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Runs a command to its end, and gives its standard output.
pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run `{program}`"))?;
    ensure!(output.status.success(), "`{program}` failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
