//! The right to write a result set into a folder.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::layout::{DATA_FOLDERS, MANIFEST};
use crate::files::{FolderLock, LOCK_FILE, remove_drafts};

const DEFAULT_PARENT: &str = "cepbench-results";

/// Hold it from before any time is spent until the last report is written.
///
/// A folder becomes a result set when its manifest is written. What a command wrote before that is
/// removed: by that command if it fails, and by the next one if it was killed.
pub struct Claim {
    lock: FolderLock,
    is_new: bool,
}

impl Claim {
    /// For a new result set, in the folder that the user chose or else in one named after the time.
    ///
    /// # Errors
    /// If the folder holds anything, or another command is writing into it.
    pub fn vacant(chosen: Option<&Path>) -> Result<Claim> {
        match chosen {
            Some(folder) => Claim::of_vacant(folder),
            None => Claim::of_default(),
        }
    }

    /// For finishing a result set.
    ///
    /// # Errors
    /// If another command is writing into it.
    pub fn begun(folder: &Path) -> Result<Claim> {
        Ok(Claim { lock: FolderLock::take(folder)?, is_new: false })
    }

    pub fn folder(&self) -> &Path {
        self.lock.folder()
    }

    fn of_vacant(folder: &Path) -> Result<Claim> {
        let has_lock_file = folder.join(LOCK_FILE).exists();
        if !has_lock_file {
            // Before the lock file is made, which marks the folder's contents as ours to remove.
            ensure_empty(folder)?;
        }
        let lock = FolderLock::take(folder)?;
        if has_lock_file {
            remove_unfinished_start(folder);
        }
        ensure_empty(folder)?;
        Ok(Claim { lock, is_new: true })
    }

    fn of_default() -> Result<Claim> {
        let cannot_write = || format!("cannot write {DEFAULT_PARENT}; name a folder with --out");
        let now = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string();
        for number in 1.. {
            let name = if number == 1 { now.clone() } else { format!("{now}-{number}") };
            let folder = Path::new(DEFAULT_PARENT).join(name);
            match FolderLock::take_new(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.exists() => {}
                taken => {
                    return Ok(Claim { lock: taken.with_context(cannot_write)?, is_new: true });
                }
            }
        }
        unreachable!("the numbers do not end")
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.is_new {
            remove_unfinished_start(self.folder());
        }
    }
}

/// Whether a result set has been begun in the folder, finished or not.
pub fn holds_result_set(folder: &Path) -> bool {
    folder.join(MANIFEST).symlink_metadata().is_ok()
}

fn ensure_empty(folder: &Path) -> Result<()> {
    let is_empty = match fs::read_dir(folder) {
        Ok(entries) => entries.flatten().all(|entry| entry.file_name() == LOCK_FILE),
        Err(_) => !folder.exists(),
    };
    let resuming =
        if holds_result_set(folder) { ", or finish an interrupted run with --resume" } else { "" };
    ensure!(
        is_empty,
        "{} is not empty, and a result set is never overwritten; choose another --out{resuming}",
        folder.display()
    );
    Ok(())
}

fn remove_unfinished_start(folder: &Path) {
    if !holds_result_set(folder) {
        for inner in DATA_FOLDERS {
            let _ = fs::remove_dir_all(folder.join(inner));
        }
        remove_drafts(folder);
    }
}
