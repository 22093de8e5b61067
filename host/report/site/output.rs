//! The folder of a site. It lists the files that are the site's own, and no others are touched.

use std::collections::BTreeSet;
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::{DRAFT_PREFIX, FolderLock, LOCK_FILE, path_within, remove_drafts, write_within};

const LIST: &str = ".cepbench-site";
/// The folders whose files come and go with the result sets.
const SET_FOLDERS: [&str; 2] = ["sets", "downloads"];

pub(super) struct Output {
    root: PathBuf,
    earlier: BTreeSet<String>,
    planned: BTreeSet<String>,
    _lock: FolderLock,
}

impl Output {
    /// Locks the folder, and writes nothing else yet.
    pub fn at(root: &Path) -> Result<Output> {
        let list = root.join(LIST);
        let is_a_site = || list.symlink_metadata().is_ok_and(|found| found.is_file());
        ensure!(
            is_a_site() || is_vacant(root),
            "{} is neither empty nor a site that `publish` wrote; choose another --out",
            root.display()
        );
        let lock = FolderLock::take(root)?;
        let mut earlier = BTreeSet::new();
        if is_a_site() {
            let cannot_read = || format!("cannot read {}", list.display());
            let names = fs::read_to_string(&list).with_context(cannot_read)?;
            earlier.extend(names.lines().map(String::from));
        }
        Ok(Output { root: root.into(), earlier, planned: BTreeSet::new(), _lock: lock })
    }

    /// Lists the files first, so that a site which is cut short is still known for one.
    pub fn begin(&mut self, planned: BTreeSet<String>) -> Result<()> {
        self.planned = planned;
        let both = || self.planned.union(&self.earlier);
        both().try_for_each(|name| path_within(&self.root, name).map(drop))?;
        remove_drafts(&self.root);
        for folder in SET_FOLDERS {
            remove_drafts(&self.root.join(folder));
        }
        self.list(both())
    }

    pub fn write(&self, name: &str, contents: impl Read) -> Result<()> {
        write_within(&self.root, name, contents)
    }

    /// Removes what the earlier site had and this one has not.
    pub fn finish(self) -> Result<()> {
        let is_of_a_set =
            |name: &&String| SET_FOLDERS.iter().any(|it| Path::new(name).starts_with(it));
        for name in self.earlier.difference(&self.planned).filter(is_of_a_set) {
            let path = path_within(&self.root, name)?;
            if let Err(error) = fs::remove_file(&path)
                && error.kind() != ErrorKind::NotFound
            {
                return Err(error).with_context(|| format!("cannot remove {}", path.display()));
            }
        }
        self.list(self.planned.iter())
    }

    fn list<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<()> {
        self.write(LIST, names.map(|name| format!("{name}\n")).collect::<String>().as_bytes())
    }
}

/// A fresh checkout of the branch that is to serve the site counts as empty. So does a folder with
/// only what a killed `publish` left.
fn is_vacant(root: &Path) -> bool {
    let Ok(entries) = fs::read_dir(root) else { return !root.exists() };
    let mut names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.all(|name| name == ".git" || name == LOCK_FILE || name.starts_with(DRAFT_PREFIX))
}
