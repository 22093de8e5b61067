//! Keeps the names of a user's folders, which often hold the user's own, out of a result set.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexSet;

use crate::workload::{Definition, Params, Workload};

/// The absolute folders of a result set's workloads, numbered in order of first use.
#[derive(Default)]
pub(super) struct Folders {
    numbered: IndexSet<String>,
    /// The last workload's text, with the folders that it names. A sweep's scenarios share it.
    last_written: (String, Vec<PathBuf>),
}

/// What stands for each folder of one workload. The longest is first, since one may begin with another.
pub(super) struct Aliases(Vec<(String, String)>);

impl Folders {
    pub fn aliases(&mut self, definition: &Definition, workload: &Workload) -> Result<Aliases> {
        let is_written = |folder: &&Path| {
            let folder = &*folder.to_string_lossy();
            definition.text.contains(folder) || definition.set.values().any(|v| v.contains(folder))
        };
        // Templates may put a path together, and only what is written out can be replaced.
        let files = workload.files();
        let read = files
            .iter()
            .filter_map(|(name, _)| Path::new(name).ancestors().skip(1).find(is_written));
        if self.last_written.0 != definition.text {
            self.last_written = (definition.text.clone(), definition.written_folders()?);
        }
        let unread = self.last_written.1.iter().map(PathBuf::as_path);

        let mut aliases: Vec<(String, String)> = Vec::new();
        for folder in read.chain(unread).filter(|folder| folder.is_absolute()) {
            let folder = folder.to_string_lossy().trim_end_matches('/').to_string();
            if !folder.is_empty() && aliases.iter().all(|(known, _)| *known != folder) {
                let (place, _) = self.numbered.insert_full(folder.clone());
                aliases.push((folder, format!("folder-{}", place + 1)));
            }
        }
        aliases.sort_by_key(|(folder, _)| Reverse(folder.len()));
        Ok(Aliases(aliases))
    }

    /// As in `folder-1 is /data`.
    pub fn legend(&self) -> impl Iterator<Item = String> {
        self.numbered.iter().zip(1..).map(|(folder, number)| format!("folder-{number} is {folder}"))
    }
}

impl Aliases {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hide(&self, text: &str) -> String {
        let mut text = text.to_string();
        for (folder, alias) in &self.0 {
            text = replace_folder(&text, folder, alias);
        }
        text
    }

    pub fn hide_in(&self, params: &Params) -> Params {
        params.iter().map(|(key, value)| (key.clone(), self.hide(value))).collect()
    }
}

/// Replaces the folder where it starts a path, and not where it is merely part of a word.
fn replace_folder(text: &str, folder: &str, alias: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    let mut pieces = text.split(folder);
    let mut replaced = String::from_iter(pieces.next());
    for piece in pieces {
        let is_path = !replaced.ends_with(is_in_name) && !piece.starts_with(is_in_name);
        replaced += if is_path { alias } else { folder };
        replaced += piece;
    }
    replaced
}
