//! Keeps the names of a user's folders, which often hold the user's own, out of a result set.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use indexmap::IndexSet;

use crate::workload::{Definition, Params, Workload};

/// The absolute folders of a result set's workloads, numbered in order of first use.
#[derive(Default)]
pub(super) struct Folders(IndexSet<String>);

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
        let unread = definition.written_folders()?;
        let all =
            read.chain(unread.iter().map(AsRef::as_ref)).filter(|folder| folder.is_absolute());
        let names = all.map(|folder| folder.to_string_lossy().trim_end_matches('/').to_string());

        let mut aliases = Vec::new();
        for folder in names.filter(|name| !name.is_empty()).collect::<IndexSet<_>>() {
            let alias = format!("folder-{}", self.0.insert_full(folder.clone()).0 + 1);
            aliases.push((folder, alias));
        }
        aliases.sort_by_key(|(folder, _)| Reverse(folder.len()));
        Ok(Aliases(aliases))
    }

    /// As in `folder-1 is /data`.
    pub fn legend(&self) -> impl Iterator<Item = String> {
        self.0.iter().zip(1..).map(|(folder, number)| format!("folder-{number} is {folder}"))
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
