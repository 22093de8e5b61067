//! The files through which a program's snapshots pass.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::format::{Failure, Status};

/// Takes the file that a program has written, so that the next snapshot cannot pass for it.
pub(super) fn take_snapshot(path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    let Some(file) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else {
        let reason = "broke the protocol: it answered `snapshot`, but wrote no file at that path";
        bail!(Failure::new(Status::Crashed, reason));
    };
    if file.len() > most_bytes {
        let most_mib = most_bytes >> 20;
        let reason = format!("wrote a snapshot of over {most_mib} MiB; --memory-limit allows more");
        bail!(Failure::new(Status::OutOfMemory, reason));
    }
    let state = fs::read(path).and_then(|state| fs::remove_file(path).map(|()| state));
    state.with_context(|| format!("cannot take the snapshot {}", path.display()))
}

pub(super) fn put_snapshot(path: &Path, state: &[u8]) -> Result<()> {
    fs::write(path, state).with_context(|| {
        format!(
            "cannot write {}; make room there, or name another folder in TMPDIR",
            path.display()
        )
    })
}
