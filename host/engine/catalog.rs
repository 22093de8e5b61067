//! From what the user types after `-e` to engines.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::label::{UNSANDBOXED_MARK, split_label};
use crate::files::sha256;
use crate::text::{excerpt, suggest};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/engines/prebuilt");

/// Where dropped-in engines are looked for, relative to the current folder.
const DROP_IN_FOLDER: &str = "engines";
const PROGRAM_PREFIX: &str = "exec:";
const MOST_FILE_BYTES: u64 = 1 << 30;

/// An engine with its options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Engine {
    /// What tables call it. It comes from the user, never from the engine.
    pub label: String,
    pub code: Code,
    pub sha256: String,
    pub options: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Code {
    BuiltIn(String),
    File(PathBuf),
    /// Runs outside the sandbox. Only an argument that starts with `exec:` makes one.
    Program(PathBuf),
}

impl Engine {
    /// The engines that ship inside the binary.
    pub fn built_in() -> Vec<Engine> {
        let wasm_files = BUILT_IN.files().filter(|file| is_wasm(file.path()));
        wasm_files
            .map(|file| Engine {
                label: stem(file.path()),
                code: Code::BuiltIn(stem(file.path())),
                sha256: sha256(file.contents()),
                options: Vec::new(),
            })
            .collect()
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

    /// The engines that the arguments name, or all known ones if there are no arguments.
    ///
    /// # Errors
    /// If an argument names nothing, or its options are malformed.
    pub fn select(arguments: &[String]) -> Result<Vec<Engine>> {
        if arguments.is_empty() {
            return Engine::known();
        }
        let named: Result<Vec<_>> = arguments.iter().map(|argument| resolve(argument)).collect();
        Ok(with_distinct_labels(named?.concat()))
    }

    /// The one engine that a name or path, perhaps with `:key=value,..`, stands for.
    ///
    /// # Errors
    /// As [`Engine::select`], and if it is a folder with several engines.
    pub fn named(argument: &str) -> Result<Engine> {
        let mut engines = resolve(argument)?;
        let count = engines.len();
        ensure!(count == 1, "`{argument}` holds {count} engines; name one of its .wasm files");
        Ok(engines.remove(0))
    }

    /// # Errors
    /// If the file cannot be read.
    pub fn from_file(path: &Path) -> Result<Engine> {
        let sha256 = sha256(read(path)?);
        Ok(Engine { label: stem(path), code: Code::File(path.into()), sha256, options: Vec::new() })
    }

    fn in_folder(folder: &Path) -> Result<Vec<Engine>> {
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
    /// If its file is gone or has changed since the engine was named.
    pub fn wasm(&self) -> Result<Cow<'static, [u8]>> {
        let bytes = match &self.code {
            Code::File(path) | Code::Program(path) => Cow::Owned(read(path)?),
            Code::BuiltIn(name) => {
                let file = BUILT_IN.get_file(format!("{name}.wasm"));
                Cow::Borrowed(file.with_context(|| format!("`{name}` is not built in"))?.contents())
            }
        };
        ensure!(sha256(&bytes) == self.sha256, "{} changed while in use; run again", self.origin());
        Ok(bytes)
    }

    pub fn is_sandboxed(&self) -> bool {
        !matches!(self.code, Code::Program(_))
    }

    /// How messages name it: by its path, where it has one.
    pub fn origin(&self) -> String {
        match &self.code {
            Code::BuiltIn(name) => name.clone(),
            Code::File(path) | Code::Program(path) => path.display().to_string(),
        }
    }
}

fn resolve(argument: &str) -> Result<Vec<Engine>> {
    let (label, name) = split_label(argument)?;
    let mut engines = resolve_unlabelled(name)?;
    if let Some(label) = label {
        let count = engines.len();
        ensure!(
            count == 1,
            "`{name}` holds {count} engines, and a label is for one; name its file"
        );
        let mark = if engines[0].is_sandboxed() { "" } else { UNSANDBOXED_MARK };
        engines[0].label = format!("{label}{mark}");
    }
    Ok(engines)
}

fn resolve_unlabelled(argument: &str) -> Result<Vec<Engine>> {
    let program = argument.strip_prefix(PROGRAM_PREFIX);
    let (name, options) = split_options(program.unwrap_or(argument));
    let path = Path::new(name);
    let is_word = !is_wasm(path) && !name.contains(std::path::is_separator);
    let mut engines = if program.is_some() {
        // The label is in every report, so the mark is too. A bare name must not be sought in PATH.
        let file = Engine::from_file(path)?;
        let label = format!("{}{UNSANDBOXED_MARK}", excerpt(&file.label, 28));
        vec![Engine { label, code: Code::Program(Path::new(".").join(path)), ..file }]
    } else if let Some(known) = is_word.then(|| known_as(name)).transpose()?.flatten() {
        vec![known]
    } else if path.is_dir() {
        let engines = Engine::in_folder(path)?;
        ensure!(
            !engines.is_empty(),
            "the folder {name} holds no .wasm file; build an engine there"
        );
        engines
    } else if path.exists() || !is_word {
        vec![Engine::from_file(path)?]
    } else {
        let known = Engine::known()?;
        let remedy = suggest(name, known.iter().map(|engine| engine.label.as_str()));
        bail!("no engine or file is called `{name}`; {remedy}")
    };
    if let Some(options) = options {
        for engine in &mut engines {
            engine.options = parse_options(argument, options)?;
            engine.label = format!("{}:{options}", engine.label);
        }
    }
    Ok(engines)
}

/// A name comes before a path that is spelt the same, so that it means what `list` shows.
fn known_as(name: &str) -> Result<Option<Engine>> {
    let find = |engines: Vec<Engine>| engines.into_iter().find(|engine| engine.label == name);
    match find(Engine::built_in()) {
        None => Engine::known().map(find),
        built_in => Ok(built_in),
    }
}

/// A path may hold colons itself, so the longest part that exists is the path.
fn split_options(argument: &str) -> (&str, Option<&str>) {
    if Path::new(argument).exists() {
        return (argument, None);
    }
    let colons = || argument.match_indices(':').map(|(at, _)| at);
    match colons().rfind(|&at| Path::new(&argument[..at]).exists()).or(colons().next()) {
        Some(at) => (&argument[..at], Some(&argument[at + 1..])),
        None => (argument, None),
    }
}

fn parse_options(argument: &str, options: &str) -> Result<Vec<(String, String)>> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    for option in options.split([',', ':']) {
        let Some((key, value)) = option.split_once('=').filter(|(key, _)| !key.is_empty()) else {
            bail!("in `{argument}`, `{option}` is no option; write ENGINE:key=value,key=value");
        };
        ensure!(
            pairs.iter().all(|(seen, _)| seen != key),
            "`{argument}` sets `{key}` twice; keep one"
        );
        pairs.push((key.to_string(), value.to_string()));
    }
    Ok(pairs)
}

/// Numbers the later of engines that share a label, such as `old/mine.wasm` and `new/mine.wasm`.
fn with_distinct_labels(mut engines: Vec<Engine>) -> Vec<Engine> {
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

fn is_wasm(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"))
}

fn stem(path: &Path) -> String {
    excerpt(&path.file_stem().unwrap_or_default().to_string_lossy(), 100)
}
