//! Keeps two commands from writing into one folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rustix::fs::{Mode, OFlags};

/// It is there while a command writes into the folder, and stays if that command is killed.
pub const LOCK_FILE: &str = ".cepbench-lock";

/// The lock is on a file and not on the folder, since only that holds across machines that share
/// a disk. The system releases it when the process ends.
pub struct FolderLock {
    folder: PathBuf,
    /// The folders that were made for it, innermost first.
    made: Vec<PathBuf>,
    _file: File,
}

impl FolderLock {
    /// Makes the folder if it is not there.
    ///
    /// # Errors
    /// If another command holds the lock, or the folder cannot be written.
    pub fn take(folder: &Path) -> Result<FolderLock> {
        let made = missing_folders(folder);
        match fs::create_dir_all(folder).and_then(|()| lock_file_in(folder)) {
            Ok(file) => Ok(FolderLock { folder: folder.into(), made, _file: file }),
            Err(error) if error.kind() == ErrorKind::WouldBlock => bail!(
                "another cepbench command is writing into {}; wait for it, or choose another --out",
                folder.display()
            ),
            Err(error) => Err(error).with_context(|| format!("cannot write {}", folder.display())),
        }
    }

    /// # Errors
    /// [`ErrorKind::AlreadyExists`], unless this very call made the folder.
    pub fn take_new(folder: &Path) -> io::Result<FolderLock> {
        let made = missing_folders(folder);
        fs::create_dir_all(folder.parent().unwrap_or(folder))?;
        fs::create_dir(folder)?;
        Ok(FolderLock { folder: folder.into(), made, _file: lock_file_in(folder)? })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

impl Drop for FolderLock {
    /// A command that wrote nothing leaves no folder behind.
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(LOCK_FILE));
        for folder in &self.made {
            let _ = fs::remove_dir(folder);
        }
    }
}

fn missing_folders(folder: &Path) -> Vec<PathBuf> {
    let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
    folder.ancestors().take_while(is_missing).map(PathBuf::from).collect()
}

fn lock_file_in(folder: &Path) -> io::Result<File> {
    let path = folder.join(LOCK_FILE);
    // A stranger's result set could have a link of this name.
    let flags = OFlags::RDWR | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    loop {
        let file = File::from(rustix::fs::open(&path, flags, Mode::from_raw_mode(0o666))?);
        match file.try_lock().map_err(io::Error::from) {
            // Some clusters' file systems have no locks.
            Err(error) if error.kind() == ErrorKind::Unsupported => {}
            locked => locked?,
        }
        // The last holder removes the file, and may have done so since it was opened here.
        let inode = file.metadata()?.ino();
        if path.symlink_metadata().is_ok_and(|named| named.ino() == inode) {
            return Ok(file);
        }
    }
}
