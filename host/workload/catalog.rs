//! Finds workloads and suites by path or built-in name.

use std::path::Path;

use anyhow::{Result, bail};
use include_dir::{Dir, include_dir};

use super::definition::Definition;
use super::limits;
use crate::document::{self, Node};
use crate::events::file;
use crate::text::{excerpt, nearest};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/workloads");
const EVENT_EXTENSIONS: [&str; 12] = [
    "csv", "tsv", "json", "jsonl", "ndjson", "parquet", "arrow", "feather", "gz", "zst", "bz2",
    "xz",
];

#[derive(Clone, Debug)]
pub struct Listing {
    pub name: String,
    pub description: String,
    pub is_suite: bool,
}

/// The built-in workloads and suites, by name.
pub fn built_ins() -> Vec<Listing> {
    let list = |(name, text): (String, &str)| {
        let root = document::parse(text).ok()?;
        let description = root.get("description")?.text().ok()?;
        Some(Listing { name, description, is_suite: is_suite(&root) })
    };
    built_in_texts().into_iter().filter_map(list).collect()
}

fn built_in_texts() -> Vec<(String, &'static str)> {
    let folders = BUILT_IN.dirs().filter(|folder| folder.path() != Path::new("cases"));
    let mut texts: Vec<_> = (BUILT_IN.files().chain(folders.flat_map(Dir::files)))
        .filter_map(|file| {
            let name = file.path().to_str()?.strip_suffix(".toml")?.replace('\\', "/");
            Some((name, file.contents_utf8()?))
        })
        .collect();
    texts.sort();
    texts
}

/// The file of a built-in workload or suite.
///
/// # Errors
/// If none has that name.
pub fn built_in_text(name: &str) -> Result<&'static str> {
    let texts = built_in_texts();
    if let Some((_, text)) = texts.iter().find(|(known, _)| known == name) {
        return Ok(text);
    }
    let remedy = match nearest(name, texts.iter().map(|(name, _)| name.as_str())) {
        Some(known) => format!("did you mean `{known}`?"),
        None => "see `cepbench list`".to_string(),
    };
    bail!("`{}` is no built-in workload or suite; {remedy}", excerpt(name, 200))
}

pub fn is_suite(root: &Node) -> bool {
    root.get("entry").is_some()
}

/// A file in `folder`, or else a built-in.
pub fn find(name: &str, folder: Option<&Path>) -> Result<Definition> {
    let path = folder.map(|folder| folder.join(name));
    if let Some(path) = path.as_ref().filter(|path| path.exists() && !path.is_dir()) {
        return read(path);
    }
    let texts = built_in_texts();
    if let Some((name, text)) = texts.iter().find(|(known, _)| known == name) {
        return Ok(Definition::from_text(name, text));
    }
    let remedy = match nearest(name, texts.iter().map(|(name, _)| name.as_str())) {
        _ if path.is_some_and(|path| path.is_dir()) => "name a file in that folder".to_string(),
        Some(known) if !name.contains('.') => format!("did you mean `{known}`?"),
        _ => "check the path, or see `cepbench list`".to_string(),
    };
    bail!("`{}` is neither a file nor a built-in workload or suite; {remedy}", excerpt(name, 200))
}

fn read(path: &Path) -> Result<Definition> {
    let origin = path.display().to_string();
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if EVENT_EXTENSIONS.iter().any(|known| extension == *known) {
        bail!("{origin} holds events; make a workload for it with `cepbench init {origin}`");
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Definition {
        origin,
        base_dir: path.parent().unwrap_or(Path::new("")).to_path_buf(),
        ..Definition::from_text(&name, &file::read_text(path, limits::WORKLOAD_BYTES)?)
    })
}
