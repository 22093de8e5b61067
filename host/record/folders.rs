//! Keeps the names of a user's folders, which often hold the user's own, out of a result set.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use crate::workload::{Definition, Params, Workload};

/// Those that a workload names from the root, or from above itself.
pub(super) struct Folders(Vec<String>);

impl Folders {
    pub fn of(definition: &Definition, workload: &Workload) -> Result<Folders> {
        let read = workload.files().into_iter().filter_map(|(name, _)| {
            let parent = Path::new(&name).parent()?;
            let mut params = workload.params.values().map(Path::new);
            let from_param = params.find(|param| is_private(param) && parent.starts_with(param));
            Some(PathBuf::from(from_param.unwrap_or(parent)))
        });
        let all = read.chain(definition.written_folders()?).filter(|folder| is_private(folder));
        let mut folders: Vec<String> =
            all.map(|folder| folder.to_string_lossy().trim_end_matches('/').to_string()).collect();
        // The longest first, since one may begin with another.
        folders.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        folders.dedup();
        Ok(Folders(folders))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Replaces each folder where it starts a path, and not where it is merely part of a word.
    pub fn hide(&self, text: &str) -> String {
        let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        self.0.iter().zip(1..).fold(text.to_string(), |text, (folder, number)| {
            let mut hidden = String::new();
            let mut pieces = text.split(folder.as_str());
            hidden.extend(pieces.next());
            for piece in pieces {
                let is_path = !hidden.ends_with(is_in_name) && !piece.starts_with(is_in_name);
                hidden += &if is_path { format!("folder-{number}") } else { folder.clone() };
                hidden += piece;
            }
            hidden
        })
    }

    pub fn hide_in(&self, params: &Params) -> Params {
        params.iter().map(|(key, value)| (key.clone(), self.hide(value))).collect()
    }
}

fn is_private(folder: &Path) -> bool {
    let has = |is: fn(&Component) -> bool| folder.components().any(|step| is(&step));
    has(|step| matches!(step, Component::RootDir | Component::ParentDir))
        && has(|step| matches!(step, Component::Normal(_)))
}
