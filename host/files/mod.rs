//! Hashing files, and writing them whole or not at all, even where a stranger prepared the folder.

mod lock;
mod scratch;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

pub use self::lock::{FolderLock, LOCK_FILE};
pub use self::scratch::{ScratchFile, path_for_children, scratch_folder};
use crate::text::printable;

/// In hex, as `sha256sum` prints it.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// [`sha256`] of a file of any size.
pub fn sha256_of_file(path: &Path) -> Result<String> {
    let hash = File::open(path).and_then(sha256_of_reader);
    hash.with_context(|| format!("cannot read {}", path.display()))
}

pub fn sha256_of_reader(mut reader: impl Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}

/// Writes a file and its folders. A kill or a full disk leaves the old file or the new one.
pub fn write_whole(path: &Path, mut contents: impl Read) -> Result<()> {
    let mut write = || -> io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // A plain `create` gives the usual permissions, where a temporary file is private.
        let mut draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .make_in(folder, |path| File::create_new(path))?;
        io::copy(&mut contents, &mut draft)?;
        draft.flush()?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Starts the name of a file that [`write_whole`] has not finished.
pub const DRAFT_PREFIX: &str = ".draft-";

/// Removes the drafts that a killed command left in a folder. Its lock must be held.
pub fn remove_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// The path of a file below `root`, once it is sure that no step on the way leads elsewhere.
pub fn path_within(root: &Path, name: &str) -> Result<PathBuf> {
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
pub fn write_within(root: &Path, name: &str, contents: impl Read) -> Result<()> {
    write_whole(&path_within(root, name)?, contents)
}
