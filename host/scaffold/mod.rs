//! Writes a new engine project: a template, with its own copy of the contract and of the pages
//! that the contract cites.
//!
//! A template's file is named as it will be, except that `dot.` at the start of a name stands for
//! `.`, and `.in` at its end is dropped. So git and Cargo take none of them for their own.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use include_dir::{Dir, File, include_dir};

static COMMON: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/common");
static RUST: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/rust");
static PYTHON: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/python");
static C: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/c");
static CONTRACT: Dir = include_dir!("$CARGO_MANIFEST_DIR/wit");
static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/engines/sdk");
/// An installed cepbench has no manual beside it.
const PAGES: [(&str, &str); 2] = [
    ("docs/queries.md", include_str!("../../docs/queries.md")),
    ("docs/sandbox.md", include_str!("../../docs/sandbox.md")),
];

/// What the templates call the engine.
const PLACEHOLDER: &str = "my-engine";
const MOST_NAME_CHARS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    C,
}

/// Writes a project into `folder`, and gives the engine's name, which comes from the folder's.
///
/// # Errors
/// If the folder is there and is not empty, or cannot be written.
pub fn create(folder: &Path, language: Language) -> Result<String> {
    let shown = folder.display();
    match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(Some(_)) => bail!("{shown} is not empty; name a new or empty folder"),
        Err(error) if error.kind() != ErrorKind::NotFound => {
            bail!("cannot use {shown} ({error}); name a new or empty folder")
        }
        _ => {}
    }
    let whole_path = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let whole_path = whole_path.with_context(|| format!("cannot make the folder {shown}"))?;
    let name = engine_name(&whole_path.file_name().unwrap_or_default().to_string_lossy());
    for (path, text) in project(language) {
        let path = folder.join(path);
        write_new(&path, &text.replace(PLACEHOLDER, &name))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(name)
}

/// The name goes into source code and shell scripts, so it keeps only what needs no quoting.
fn engine_name(folder_name: &str) -> String {
    let words = folder_name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    name.truncate(MOST_NAME_CHARS);
    if name.is_empty() { PLACEHOLDER.to_string() } else { name }
}

/// A language's file goes on where the common file of the same name ends.
fn project(language: Language) -> BTreeMap<PathBuf, String> {
    let own: &[(&Dir, &str)] = match language {
        Language::Rust => &[(&RUST, ""), (&SDK, "vendor/cepbench-sdk")],
        Language::Python => &[(&PYTHON, "")],
        Language::C => &[(&C, "")],
    };
    let mut project =
        BTreeMap::from(PAGES.map(|(path, text)| (PathBuf::from(path), text.to_string())));
    for (source, place) in [(&COMMON, ""), (&CONTRACT, "wit")].iter().chain(own) {
        for file in files_in(source) {
            let path = Path::new(place).join(real_path(file.path()));
            let text = String::from_utf8_lossy(file.contents());
            project.entry(path).or_default().push_str(&text);
        }
    }
    project
}

/// Leaves out hidden files, which editors and linters leave behind.
fn files_in<'a>(folder: &'a Dir) -> Vec<&'a File<'a>> {
    let is_shown = |path: &Path| !path.iter().any(|part| part.to_string_lossy().starts_with('.'));
    let all = folder.files().chain(folder.dirs().flat_map(files_in));
    all.filter(|file| is_shown(file.path())).collect()
}

fn real_path(template: &Path) -> PathBuf {
    let real_name = |name: &str| match name.strip_prefix("dot.") {
        Some(rest) => format!(".{rest}"),
        None => name.strip_suffix(".in").unwrap_or(name).to_string(),
    };
    template.iter().map(|name| real_name(&name.to_string_lossy())).collect()
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mode = if text.starts_with("#!/") { 0o777 } else { 0o666 };
    OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path)?
        .write_all(text.as_bytes())
}
