//! `SHA256SUMS`, in the form that `sha256sum --check` reads.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::layout::{DATA_FOLDERS, MANIFEST, damaged, read_text};
use crate::files::{DRAFT_PREFIX, sha256_of_file, write_whole};
use crate::text::printable;

pub(super) const FILE: &str = "SHA256SUMS";

/// The manifest and the data files, by their sorted paths within the set.
///
/// # Errors
/// If one is a link or a device, through which a stranger's set could reach outside itself.
pub(super) fn files_in(folder: &Path) -> Result<Vec<String>> {
    let is_there = |name: &str, is_folder: bool| {
        let Ok(metadata) = folder.join(name).symlink_metadata() else { return Ok(false) };
        ensure!(
            if is_folder { metadata.is_dir() } else { metadata.is_file() },
            "{}: a result set holds only plain files and folders, never links",
            damaged(&folder.join(name))
        );
        Ok(true)
    };
    let mut names = vec![MANIFEST.to_string()];
    for inner in DATA_FOLDERS {
        if is_there(inner, true)? {
            for entry in fs::read_dir(folder.join(inner))? {
                // Unfinished drafts are hidden files, as are those that file managers leave.
                let name = entry?.file_name().to_string_lossy().into_owned();
                if !name.starts_with(&DRAFT_PREFIX[..1]) {
                    names.push(format!("{inner}/{name}"));
                }
            }
        }
    }
    for name in names.iter().map(String::as_str).chain([FILE]) {
        is_there(name, false)?;
    }
    names.sort();
    Ok(names)
}

pub(super) fn write(folder: &Path) -> Result<()> {
    let line = |name: &String| Ok(format!("{}  {name}\n", sha256_of_file(&folder.join(name))?));
    let lines: String = files_in(folder)?.iter().map(line).collect::<Result<_>>()?;
    write_whole(&folder.join(FILE), lines.as_bytes())
}

/// Checks the files that are named by their hash and, in a finished set, all the others.
pub(super) fn check(folder: &Path, files: &[String]) -> Result<()> {
    let path = folder.join(FILE);
    let text = path.exists().then(|| read_text(&path)).transpose()?;
    let mut listed = BTreeMap::new();
    for (line, number) in text.iter().flat_map(|text| text.lines()).zip(1..) {
        let bad_line = || format!("{}: line {number} is not a hash and a path", damaged(&path));
        let (hash, name) = line.split_once("  ").with_context(bad_line)?;
        listed.insert(name, hash);
    }
    for name in files {
        let file = folder.join(name);
        let in_name =
            file.file_stem().and_then(|stem| stem.to_str()).filter(|stem| stem.len() == 64);
        let in_list = listed.remove(name.as_str());
        ensure!(text.is_none() || in_list.is_some(), "{}: {FILE} does not list it", damaged(&file));
        let found = sha256_of_file(&file)?;
        if let Some(recorded) = in_name.into_iter().chain(in_list).find(|hash| *hash != found) {
            let recorded = printable(recorded);
            bail!(
                "{}: it has changed, for its SHA-256 is {found} where {recorded} was recorded",
                damaged(&file)
            );
        }
    }
    match listed.keys().next() {
        Some(name) => bail!("{}: `{}` is missing", damaged(folder), printable(name)),
        None => Ok(()),
    }
}
