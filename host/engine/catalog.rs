//! An engine with its options, and those that can be named without a path.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::command::ProgramCommand;
use super::entry::{Installable, read_entry};
use super::label::UNSANDBOXED_MARK;
use crate::files::sha256;
use crate::format::{Entry, FuelPrices};
use crate::text::excerpt;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/engines/prebuilt");

/// Where dropped-in engines are looked for, relative to the current folder.
const DROP_IN_FOLDER: &str = "engines";
const MOST_FILE_BYTES: u64 = 1 << 30;

/// An engine with its options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Engine {
    /// What tables call it. It comes from the user, never from the engine.
    pub label: String,
    /// The `NAME` of the `own.NAME` keys in a workload that are meant for it.
    pub name: String,
    pub code: Code,
    pub sha256: String,
    pub options: Vec<(String, String)>,
    pub entry: Option<Entry>,
    /// The current ones, unless a result set's fuel is to be counted again.
    pub fuel_prices: FuelPrices,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Code {
    BuiltIn(String),
    File(PathBuf),
    /// Runs outside the sandbox. Only an argument on the command line makes one.
    Program(ProgramCommand),
}

impl Engine {
    fn new(name: String, code: Code, sha256: String) -> Engine {
        Engine {
            label: name.clone(),
            name,
            code,
            sha256,
            options: Vec::new(),
            entry: None,
            fuel_prices: FuelPrices::CURRENT,
        }
    }

    /// The engines that ship inside the binary.
    pub fn built_in() -> Vec<Engine> {
        let wasm_files = BUILT_IN.files().filter(|file| is_wasm(file.path()));
        let engines = wasm_files.map(|file| {
            let name = stem(file.path());
            Engine::new(name.clone(), Code::BuiltIn(name), sha256(file.contents()))
        });
        engines.collect()
    }

    /// The built-in engines, and then the `.wasm` files in `./engines`.
    ///
    /// # Errors
    /// If one of those files cannot be read.
    pub fn known() -> Result<Vec<Engine>> {
        let mut engines = Engine::built_in();
        if Path::new(DROP_IN_FOLDER).is_dir() {
            engines.extend(Engine::in_folder(Path::new(DROP_IN_FOLDER))?);
        }
        Ok(with_distinct_labels(engines))
    }

    /// # Errors
    /// If the file cannot be read.
    pub fn from_file(path: &Path) -> Result<Engine> {
        Ok(Engine::new(stem(path), Code::File(path.into()), sha256(read(path)?)))
    }

    pub(super) fn from_command(command: ProgramCommand, entry: Option<Entry>) -> Result<Engine> {
        let (name, sha256) = (stem(&command.path), command.sha256()?);
        // The label is in every report, so the mark is too.
        let label = format!("{}{UNSANDBOXED_MARK}", excerpt(&name, 28));
        Ok(Engine { label, entry, ..Engine::new(name, Code::Program(command), sha256) })
    }

    pub(super) fn from_installed(installed: Installable) -> Result<Engine> {
        let folder = installed.folder()?;
        let entry = read_entry(&folder)?;
        if entry.command.is_empty() {
            let component = Engine::from_file(&folder.join(format!("{}.wasm", installed.name)))?;
            return Ok(Engine { entry: Some(entry), ..component });
        }
        Engine::from_command(ProgramCommand::of_entry(&folder, &entry)?, Some(entry))
    }

    pub(super) fn in_folder(folder: &Path) -> Result<Vec<Engine>> {
        let cannot_read = || format!("cannot read the folder {}", folder.display());
        let mut paths = Vec::new();
        for entry in fs::read_dir(folder).with_context(cannot_read)? {
            paths.push(entry.with_context(cannot_read)?.path());
        }
        paths.retain(|path| is_wasm(path) && !path.is_dir());
        paths.sort();
        paths.iter().map(|path| Engine::from_file(path)).collect()
    }

    /// The component itself.
    ///
    /// # Errors
    /// If it is a program, or its file is gone or has changed since the engine was named.
    pub fn wasm(&self) -> Result<Cow<'static, [u8]>> {
        let bytes = match &self.code {
            Code::File(path) => Cow::Owned(read(path)?),
            Code::BuiltIn(name) => {
                let file = BUILT_IN.get_file(format!("{name}.wasm"));
                Cow::Borrowed(file.with_context(|| format!("`{name}` is not built in"))?.contents())
            }
            Code::Program(_) => bail!("{} is a program, not a component", self.origin()),
        };
        self.check_hash(&sha256(&bytes))?;
        Ok(bytes)
    }

    /// # Errors
    /// If a file of it is gone or has changed since the engine was named.
    pub fn check_unchanged(&self) -> Result<()> {
        match &self.code {
            Code::Program(command) => self.check_hash(&command.sha256()?),
            Code::BuiltIn(_) | Code::File(_) => self.wasm().map(drop),
        }
    }

    fn check_hash(&self, found: &str) -> Result<()> {
        ensure!(found == self.sha256, "{} changed while in use; run again", self.origin());
        Ok(())
    }

    pub fn is_sandboxed(&self) -> bool {
        !matches!(self.code, Code::Program(_))
    }

    /// Whether a result set holds its code. Programs and installed engines are not the user's to
    /// pass on, so a set holds only their hash.
    pub fn is_stored(&self) -> bool {
        self.is_sandboxed() && self.entry.is_none()
    }

    /// How messages name it: by its path, where it has one.
    pub fn origin(&self) -> String {
        match &self.code {
            Code::BuiltIn(name) => name.clone(),
            Code::File(path) => path.display().to_string(),
            Code::Program(command) => command.path.display().to_string(),
        }
    }
}

/// Numbers the later of engines that share a label, such as `old/mine.wasm` and `new/mine.wasm`.
pub(super) fn with_distinct_labels(mut engines: Vec<Engine>) -> Vec<Engine> {
    for index in 1..engines.len() {
        let (earlier, rest) = engines.split_at_mut(index);
        let label = rest[0].label.clone();
        for number in 2.. {
            if earlier.iter().all(|engine| engine.label != rest[0].label) {
                break;
            }
            rest[0].label = format!("{label}#{number}");
        }
    }
    engines
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let cannot_read = || format!("cannot read the engine {}", path.display());
    let metadata = fs::metadata(path).with_context(cannot_read)?;
    ensure!(
        metadata.is_file() && metadata.len() <= MOST_FILE_BYTES,
        "{} is not a plain file of at most 1 GiB; name an engine's file",
        path.display()
    );
    fs::read(path).with_context(cannot_read)
}

pub(super) fn is_wasm(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"))
}

fn stem(path: &Path) -> String {
    excerpt(&path.file_stem().unwrap_or_default().to_string_lossy(), 100)
}
