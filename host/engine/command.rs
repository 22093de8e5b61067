//! How a program is started, and which files make it what it is.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::entry::ENTRY_FILE;
use crate::files::{sha256, sha256_of_file};
use crate::format::Entry;

const FOLDER_PLACEHOLDER: &str = "{folder}";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramCommand {
    /// The file or folder that names it, in labels and messages.
    pub path: PathBuf,
    program: PathBuf,
    arguments: Vec<String>,
    environment: BTreeMap<String, String>,
    /// The files and folders that its hash covers.
    parts: Vec<PathBuf>,
}

impl ProgramCommand {
    /// An executable file. A bare name is a file here, and is not sought in `PATH`.
    pub(super) fn of_file(path: &Path) -> ProgramCommand {
        let program = Path::new(".").join(path);
        ProgramCommand {
            path: program.clone(),
            parts: vec![program.clone()],
            program,
            arguments: Vec::new(),
            environment: BTreeMap::new(),
        }
    }

    /// A program with arguments, such as `python3 mine.py`. It is named after the last word that is
    /// a file, and its hash covers all such files.
    pub(super) fn of_words(program: &str, arguments: &[String]) -> ProgramCommand {
        let is_here = Path::new(program).is_file();
        let program = if is_here { Path::new(".").join(program) } else { program.into() };
        let words = std::iter::once(program.clone()).chain(arguments.iter().map(PathBuf::from));
        let parts: Vec<PathBuf> = words.filter(|word| word.is_file()).collect();
        ProgramCommand {
            path: parts.last().unwrap_or(&program).clone(),
            program,
            arguments: arguments.to_vec(),
            environment: BTreeMap::new(),
            parts,
        }
    }

    /// The command of the entry in a folder. Its hash covers all that the folder holds.
    pub(super) fn of_entry(folder: &Path, entry: &Entry) -> Result<ProgramCommand> {
        let folder = folder.canonicalize()?;
        let expand = |text: &String| text.replace(FOLDER_PLACEHOLDER, &folder.to_string_lossy());
        let (program, arguments) = entry
            .command
            .split_first()
            .with_context(|| format!("{} has no `command`", folder.join(ENTRY_FILE).display()))?;
        let environment = entry.environment.iter().map(|(key, value)| (key.clone(), expand(value)));
        Ok(ProgramCommand {
            program: expand(program).into(),
            arguments: arguments.iter().map(expand).collect(),
            environment: environment.collect(),
            parts: vec![folder.clone()],
            path: folder,
        })
    }

    pub fn to_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).envs(&self.environment);
        command
    }

    /// The hash of all its files. That of a single file is the file's own.
    pub(super) fn sha256(&self) -> Result<String> {
        let mut hashes = Vec::new();
        for part in &self.parts {
            hashes.push(sha256_of_part(part, 0)?);
        }
        Ok(match &hashes[..] {
            [only] => only.clone(),
            _ => sha256(hashes.join("\n")),
        })
    }
}

/// Of a file, or of the names and hashes of all that a folder holds.
fn sha256_of_part(path: &Path, depth: usize) -> Result<String> {
    /// Links can lead in a circle.
    const MOST_DEPTH: usize = 32;

    let cannot_read = || format!("cannot read the engine {}", path.display());
    let metadata = fs::metadata(path).with_context(cannot_read)?;
    if metadata.is_file() {
        return sha256_of_file(path);
    }
    ensure!(
        metadata.is_dir() && depth < MOST_DEPTH,
        "{} is neither a plain file nor a plain folder; name an engine's file",
        path.display()
    );
    let mut lines = Vec::new();
    for child in fs::read_dir(path).with_context(cannot_read)? {
        let child = child.with_context(cannot_read)?;
        let hash = sha256_of_part(&child.path(), depth + 1)?;
        lines.push(format!("{} {hash}", child.file_name().display()));
    }
    lines.sort();
    Ok(sha256(lines.join("\n")))
}
