//! Writing below a folder that a stranger may have prepared.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files::write_whole;
use crate::text::printable;

/// The path of a file below `root`, once it is sure that no step on the way leads elsewhere.
pub(super) fn path_within(root: &Path, name: &str) -> Result<PathBuf> {
    let is_plain = Path::new(name).components().all(|step| matches!(step, Component::Normal(_)));
    ensure!(is_plain && !name.is_empty(), "`{}` is not within {}", printable(name), root.display());
    for folder in Path::new(name).ancestors().skip(1).filter(|f| !f.as_os_str().is_empty()) {
        let folder = root.join(folder);
        ensure!(
            folder.symlink_metadata().map_or(true, |found| found.is_dir()),
            "{} is a link or a file where a plain folder is needed; remove it",
            folder.display()
        );
    }
    Ok(root.join(name))
}

/// A link in the file's own place is replaced, not followed.
pub(super) fn write_within(root: &Path, name: &str, contents: impl Read) -> Result<()> {
    write_whole(&path_within(root, name)?, contents)
}

/// Any text as part of a file's name or an address: lower-case letters, digits and hyphens.
pub(super) fn slug(text: &str) -> String {
    const MOST_BYTES: usize = 70;
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    slug.truncate(MOST_BYTES);
    if slug.is_empty() { "unnamed".to_string() } else { slug.trim_end_matches('-').to_string() }
}
