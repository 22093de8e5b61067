//! Files that have no name, so that nothing is left of them however the process ends.

use std::env;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

/// A file that is being written. Its errors name its folder and the remedy.
pub struct ScratchFile {
    file: File,
    folder: PathBuf,
}

impl ScratchFile {
    pub fn new() -> io::Result<ScratchFile> {
        let folder = scratch_folder();
        let file = tempfile::tempfile_in(&folder).map_err(|error| explain(&folder, &error))?;
        Ok(ScratchFile { file, folder })
    }

    /// How much has been written.
    pub fn bytes(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    /// Writing then goes on from there.
    pub fn truncate(&mut self, bytes: u64) -> io::Result<()> {
        self.file.set_len(bytes)?;
        self.file.seek(SeekFrom::Start(bytes)).map(drop)
    }

    /// For reading from the start.
    pub fn into_file(mut self) -> io::Result<File> {
        self.file.rewind()?;
        Ok(self.file)
    }
}

impl Write for &ScratchFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&self.file).write(bytes).map_err(|error| explain(&self.folder, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for ScratchFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Many systems keep /tmp in memory, and these files can be as large as an input.
pub fn scratch_folder() -> PathBuf {
    let on_disk = Path::new("/var/tmp");
    match env::var_os("TMPDIR").filter(|folder| !folder.is_empty()) {
        Some(chosen) => chosen.into(),
        None if access(on_disk, Access::WRITE_OK).is_ok() => on_disk.into(),
        None => "/tmp".into(),
    }
}

fn explain(folder: &Path, error: &io::Error) -> io::Error {
    let message = format!(
        "cannot write a temporary file in {}: {error}; make room there, or name another folder \
         in TMPDIR",
        folder.display()
    );
    io::Error::new(error.kind(), message)
}

/// A path by which this process, and those that it starts from now on, can open a file that has
/// no name. It leads there for as long as `file` stays open.
pub fn path_for_children(file: &File) -> io::Result<PathBuf> {
    let descriptors = if cfg!(target_os = "linux") {
        Path::new("/proc/self/fd").canonicalize()?
    } else {
        // Without /proc, a child can reach the file only by inheriting it.
        rustix::io::fcntl_setfd(file, rustix::io::FdFlags::empty())?;
        PathBuf::from("/dev/fd")
    };
    Ok(descriptors.join(file.as_raw_fd().to_string()))
}
