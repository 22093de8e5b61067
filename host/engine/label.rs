//! The names that users give engines, as in `-e LABEL=ENGINE`.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::text::printable;

/// Follows the name of every engine that runs outside the sandbox, whatever the user calls it.
pub const UNSANDBOXED_MARK: &str = " (not sandboxed)";
const MOST_CHARS: usize = 48;

/// Splits off the label, if the argument has one. An `=` after a `:` or a `/` belongs to an option
/// or a path, and so does one in the name of a file that exists.
///
/// # Errors
/// If the label or the engine is missing, or the label could not stand in a table.
pub(super) fn split_label(argument: &str) -> Result<(Option<&str>, &str)> {
    let without_options = argument.split(':').next().unwrap_or(argument);
    let Some((label, engine)) = argument.split_once('=') else { return Ok((None, argument)) };
    if label.contains([':', '/']) || Path::new(without_options).exists() {
        return Ok((None, argument));
    }
    let (label, engine) = (label.trim(), engine.trim_start());
    ensure!(
        !label.is_empty() && !engine.is_empty(),
        "`{}` lacks a label or an engine; write LABEL=ENGINE, as in ours=mine.wasm",
        printable(argument)
    );
    ensure!(
        label.chars().count() <= MOST_CHARS && printable(label) == label,
        "the label `{}` cannot stand in a table; use at most {MOST_CHARS} printable characters",
        printable(label)
    );
    Ok((Some(label), engine))
}

/// Whether an engine with this label goes by the name. Its mark need not be typed.
pub fn goes_by(label: &str, name: &str) -> bool {
    label == name || label.replacen(UNSANDBOXED_MARK, "", 1) == name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_equals_sign_before_any_path_or_option_ends_a_label() {
        for (argument, label, engine) in [
            ("ours=amedias:order=natural", Some("ours"), "amedias:order=natural"),
            ("Our engine = exec:./run", Some("Our engine"), "exec:./run"),
            ("amedias:order=natural", None, "amedias:order=natural"),
            ("out/opt=3/mine.wasm", None, "out/opt=3/mine.wasm"),
        ] {
            assert_eq!(split_label(argument).unwrap(), (label, engine));
        }
        assert!(["=reference", "ours=", "a\nb=reference"].iter().all(|a| split_label(a).is_err()));
    }
}
