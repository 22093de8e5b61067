//! A folder of things that are slow to make and safe to lose: compiled code and oracle answers.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::files::{sha256, write_whole};

const MOST_BYTES: u64 = 2 << 30;
const CHECKSUM_BYTES: usize = 64;

/// Failing to use the cache is never an error: the work is simply done again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cache {
    /// None where the user has no cache folder. A shared one would let others plant native code.
    folder: Option<PathBuf>,
}

impl Cache {
    /// In `$CEPBENCH_CACHE`, or else in the user's cache folder.
    pub fn of_user() -> Cache {
        let chosen = std::env::var_os("CEPBENCH_CACHE").filter(|path| !path.is_empty());
        Cache {
            folder: chosen.map(PathBuf::from).or(dirs::cache_dir().map(|d| d.join("cepbench"))),
        }
    }

    fn entries(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("entries"))
    }

    pub(crate) fn get(&self, key: &str) -> Option<Vec<u8>> {
        let mut file = File::open(self.entries()?.join(sha256(key))).ok()?;
        let mut checksum = [0; CHECKSUM_BYTES];
        let mut contents = Vec::new();
        file.read_exact(&mut checksum).and_then(|()| file.read_to_end(&mut contents)).ok()?;
        let _ = file.set_modified(SystemTime::now());
        (sha256(&contents).as_bytes() == checksum).then_some(contents)
    }

    pub(crate) fn put(&self, key: &str, contents: &[u8]) {
        let Some(entries) = self.entries() else { return };
        let checksum = sha256(contents);
        match write_whole(&entries.join(sha256(key)), checksum.as_bytes().chain(contents)) {
            Ok(()) => remove_least_used(entries),
            Err(error) => tracing::info!("not cached: {error:#}"),
        }
    }
}

fn remove_least_used(entries: PathBuf) {
    let mut files: Vec<(SystemTime, u64, PathBuf)> = (fs::read_dir(entries).into_iter().flatten())
        .filter_map(|entry| {
            let entry = entry.ok()?;
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        })
        .collect();
    files.sort();
    let mut kept_bytes = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        kept_bytes += bytes;
        if kept_bytes > MOST_BYTES {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_counts_as_missing() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: Some(folder.path().into()) };
        cache.put("key", b"machine code");
        assert_eq!(cache.get("key").unwrap(), b"machine code");

        let path = cache.entries().unwrap().join(sha256("key"));
        let mut bytes = fs::read(&path).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(path, bytes).unwrap();
        assert_eq!(cache.get("key"), None);
    }
}
