//! The folder of a site. It lists the files that are the site's own, and no others are touched.

use std::collections::BTreeSet;
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::{path_within, write_within};

const LIST: &str = ".cepbench-site";

pub(super) struct Output {
    root: PathBuf,
    earlier: BTreeSet<String>,
    planned: BTreeSet<String>,
}

impl Output {
    /// Writes nothing yet.
    pub fn at(root: &Path) -> Result<Output> {
        let list = root.join(LIST);
        let earlier = if list.symlink_metadata().is_ok_and(|found| found.is_file()) {
            fs::read_to_string(&list).with_context(|| format!("cannot read {}", list.display()))?
        } else {
            // A fresh checkout of the branch that is to serve the site counts as empty.
            let is_vacant = fs::read_dir(root).map_or(!root.exists(), |mut all| {
                all.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".git"))
            });
            ensure!(
                is_vacant,
                "{} is neither empty nor a site that `publish` wrote; choose another --out",
                root.display()
            );
            String::new()
        };
        let earlier = earlier.lines().map(String::from).collect();
        Ok(Output { root: root.into(), earlier, planned: BTreeSet::new() })
    }

    /// Lists the files first, so that a site which is cut short is still known for one.
    pub fn begin(&mut self, planned: BTreeSet<String>) -> Result<()> {
        self.planned = planned;
        let both = || self.planned.union(&self.earlier);
        both().try_for_each(|name| path_within(&self.root, name).map(drop))?;
        self.list(both())
    }

    pub fn write(&self, name: &str, contents: impl Read) -> Result<()> {
        write_within(&self.root, name, contents)
    }

    /// Removes what the earlier site had and this one has not.
    pub fn finish(self) -> Result<()> {
        let is_of_a_set =
            |name: &&String| name.starts_with("sets/") || name.starts_with("downloads/");
        for name in self.earlier.difference(&self.planned).filter(is_of_a_set) {
            let path = path_within(&self.root, name)?;
            fs::remove_file(&path)
                .or_else(
                    |error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) },
                )
                .with_context(|| format!("cannot remove {}", path.display()))?;
        }
        self.list(self.planned.iter())
    }

    fn list<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<()> {
        self.write(LIST, names.map(|name| format!("{name}\n")).collect::<String>().as_bytes())
    }
}
