//! From what the user types after `-e` to engines.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::catalog::{Engine, is_wasm, with_distinct_labels};
use super::command::ProgramCommand;
use super::entry::{Installable, read_entry};
use super::label::{UNSANDBOXED_MARK, split_label};
use super::program::without_folders;
use crate::format::Entry;
use crate::text::suggest;

const PROGRAM_PREFIX: &str = "exec:";

impl Engine {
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
}

/// Reads `[LABEL=]ENGINE[:key=value,..]`.
fn resolve(argument: &str) -> Result<Vec<Engine>> {
    let (label, rest) = split_label(argument)?;
    let (mut engines, options) = match rest.strip_prefix(PROGRAM_PREFIX) {
        Some(command) => {
            let (command, options) = split_program_options(command);
            (vec![program(command)?], options)
        }
        None => {
            let (name, options) = split_options(rest);
            (by_name_or_path(name)?, options)
        }
    };
    if let Some(options) = options {
        for engine in &mut engines {
            engine.options = parse_options(argument, options)?;
            engine.label = format!("{}:{options}", engine.label);
        }
    }
    if let Some(label) = label {
        let count = engines.len();
        ensure!(
            count == 1,
            "`{rest}` holds {count} engines, and a label is for one; name its file"
        );
        let mark = if engines[0].is_sandboxed() { "" } else { UNSANDBOXED_MARK };
        engines[0].label = format!("{label}{mark}");
    }
    Ok(engines)
}

/// A name comes before a path that is spelt the same, so that it means what `list` shows.
fn by_name_or_path(name: &str) -> Result<Vec<Engine>> {
    let path = Path::new(name);
    let is_word = !is_wasm(path) && !name.contains(std::path::is_separator);
    if is_word && let Some(engine) = known_as(name)? {
        return Ok(vec![engine]);
    }
    if path.is_dir() {
        let engines = Engine::in_folder(path)?;
        ensure!(
            !engines.is_empty(),
            "the folder {name} holds no .wasm file; build an engine there"
        );
        return Ok(engines);
    }
    if path.exists() || !is_word {
        return Ok(vec![Engine::from_file(path)?]);
    }
    if let Some(installable) = Installable::named(name) {
        // The folder tells a cluster's user that this node does not see what they installed.
        let folder = installable.folder()?;
        bail!(
            "`{name}` is not installed in {}; run `cepbench install {name}`, or set CEPBENCH_DATA \
             to the folder that it was installed with",
            folder.display()
        );
    }
    let known = Engine::known()?;
    let labels = known.iter().map(|engine| engine.label.as_str());
    let remedy = suggest(name, labels.chain(Installable::ALL.iter().map(|each| each.name)));
    bail!("no engine or file is called `{name}`; {remedy}")
}

fn known_as(name: &str) -> Result<Option<Engine>> {
    let find = |engines: Vec<Engine>| engines.into_iter().find(|engine| engine.label == name);
    if let Some(built_in) = find(Engine::built_in()) {
        return Ok(Some(built_in));
    }
    if let Some(dropped_in) = find(Engine::known()?) {
        return Ok(Some(dropped_in));
    }
    let installed = Installable::named(name).filter(|each| each.is_installed());
    installed.map(Engine::from_installed).transpose()
}

/// What follows `exec:` is a file, a folder with an entry, or a program with its arguments.
fn program(command: &str) -> Result<Engine> {
    let path = Path::new(command);
    if path.is_dir() {
        let entry = read_entry(path)?;
        return Engine::from_command(ProgramCommand::of_entry(path, &entry)?, Some(entry));
    }
    if path.exists() {
        return Engine::from_command(ProgramCommand::of_file(path), None);
    }
    let words = shlex::split(command)
        .with_context(|| format!("in `{PROGRAM_PREFIX}{command}`, a quote is not closed"))?;
    match &words[..] {
        [] => bail!("name a program after `{PROGRAM_PREFIX}`"),
        [file] => Engine::from_command(ProgramCommand::of_file(Path::new(file)), None),
        [program, arguments @ ..] => {
            let command = words.iter().map(|word| without_folders(word)).collect();
            let entry = Entry { command, ..Entry::default() };
            Engine::from_command(ProgramCommand::of_words(program, arguments), Some(entry))
        }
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

/// Arguments may hold colons too. After them, options are a last word's unquoted `:key=value..`.
fn split_program_options(command: &str) -> (&str, Option<&str>) {
    let (path, options) = split_options(command);
    if Path::new(path).exists() || !command.contains(' ') {
        return (path, options);
    }
    let last_word_at = command.rfind([' ', '\'', '"']).unwrap_or(0);
    let starts_options = |&at: &usize| {
        let key = command[at + 1..].split_once('=').map(|(key, _)| key);
        at > last_word_at && key.is_some_and(|key| !key.contains([':', '/']))
    };
    match command.match_indices(':').map(|(at, _)| at).find(starts_options) {
        Some(at) => (&command[..at], Some(&command[at + 1..])),
        None => (command, None),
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
