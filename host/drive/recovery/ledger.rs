//! Keeps what an engine has emitted, so that a crash can take back the latest of it.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use anyhow::{Result, bail};

use crate::files::ScratchFile;
use crate::format::{Failure, Status};

/// An engine that emits without end must not fill the disk.
const MOST_BYTES: u64 = 8 << 30;

/// A file without a name, in which each `emit` is its length and its bytes.
pub(super) struct Ledger {
    file: BufWriter<ScratchFile>,
    bytes: u64,
}

impl Ledger {
    pub fn create() -> io::Result<Ledger> {
        Ok(Ledger { file: BufWriter::with_capacity(1 << 16, ScratchFile::new()?), bytes: 0 })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn add(&mut self, emitted: &[u8]) -> Result<()> {
        let length = (emitted.len() as u64).to_le_bytes();
        self.bytes += (length.len() + emitted.len()) as u64;
        if self.bytes > MOST_BYTES {
            let most_gib = MOST_BYTES >> 30;
            let reason = format!(
                "emitted over {most_gib} GiB, and the host keeps no more; use a shorter input"
            );
            bail!(Failure::new(Status::Unverified, reason));
        }
        self.file.write_all(&length)?;
        Ok(self.file.write_all(emitted)?)
    }

    /// Drops all that was added since the ledger had this size.
    pub fn cut_to(&mut self, bytes: u64) -> io::Result<()> {
        self.file.flush()?;
        self.bytes = bytes;
        self.file.get_mut().truncate(bytes)
    }

    pub fn read(self, mut read: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let written = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
        let mut file = BufReader::new(written.into_file()?);
        let mut emitted = Vec::new();
        while !file.fill_buf()?.is_empty() {
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            emitted.resize(u64::from_le_bytes(length) as usize, 0);
            file.read_exact(&mut emitted)?;
            read(&emitted)?;
        }
        Ok(())
    }
}
