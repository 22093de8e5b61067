//! Hashing files, and writing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// In hex, as `sha256sum` prints it.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// [`sha256`] of a file of any size.
pub fn sha256_of_file(path: &Path) -> Result<String> {
    let hash = || -> io::Result<String> {
        let mut file = File::open(path)?;
        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 1 << 16];
        loop {
            match file.read(&mut buffer)? {
                0 => return Ok(hex::encode(hasher.finalize())),
                length => hasher.update(&buffer[..length]),
            }
        }
    };
    hash().with_context(|| format!("cannot read {}", path.display()))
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
