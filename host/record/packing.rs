//! Turns a surveyed workload into what a result set stores of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{InputFile, Scenario};
use crate::files::{sha256, sha256_of_file};
use crate::measure::{Input, Pacing};
use crate::query::Body;
use crate::workload::{Definition, Params, Workload};

/// A query as reports show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryRecord {
    pub name: String,
    /// `select`, `window`, `join` or `pattern`.
    pub kind: String,
    pub text: String,
    pub emit: bool,
}

/// A scenario with the contents of its files, ready to be added to a result set.
pub struct Packed {
    pub scenario: Scenario,
    pub(super) text: String,
    pub(super) queries_json: Vec<u8>,
    /// Where each of the scenario's inputs is now.
    pub(super) input_paths: Vec<PathBuf>,
}

impl Packed {
    /// An input file above `most_stored_bytes` is recorded by its hash alone.
    ///
    /// # Errors
    /// If an input cannot be read, or an absolute path cannot be taken out of the workload.
    pub fn new(
        input: &Input,
        workload: &Workload,
        swept: &Params,
        pacing: Option<Pacing>,
        most_stored_bytes: u64,
    ) -> Result<Packed> {
        let files = workload.files();
        let folders = Folders::of(&files, &workload.params);
        let mut inputs = Vec::new();
        for (name, path) in &files {
            let bytes =
                path.metadata().with_context(|| format!("cannot read {}", path.display()))?.len();
            let (name, sha256) = (folders.hide(name), sha256_of_file(path)?);
            inputs.push(InputFile { name, sha256, bytes, is_stored: bytes <= most_stored_bytes });
        }
        let input_paths: Vec<PathBuf> = files.into_iter().map(|(_, path)| path).collect();
        let (text, set) =
            (folders.hide(&input.definition.text), folders.hide_in(&input.definition.set));
        if !folders.0.is_empty() {
            let files =
                inputs.iter().map(|input| input.name.clone()).zip(input_paths.clone()).collect();
            let stored = Definition {
                text: text.clone(),
                set: set.clone(),
                files: Some(files),
                ..input.definition.clone()
            };
            let is_same = Input { definition: stored, ..input.clone() }
                .network()
                .is_ok_and(|n| n == workload.network);
            ensure!(
                is_same,
                "{}: a result set holds no absolute path, and this workload's cannot be taken out; \
                 name its files by relative paths",
                input.definition.origin
            );
        }

        let queries_json = Packed::queries_json(workload)?;
        let scenario = Scenario {
            workload: input.definition.name.clone(),
            description: folders.hide(&workload.description),
            workload_sha256: sha256(&text),
            queries_sha256: sha256(&queries_json),
            inputs,
            swept: folders.hide_in(swept),
            set,
            params: folders.hide_in(&workload.params),
            batch_size: input.batch_size,
            cut: input.cut,
            pacing,
            survey: input.survey.clone(),
        };
        Ok(Packed { scenario, text, queries_json, input_paths })
    }

    pub(crate) fn queries_json(workload: &Workload) -> Result<Vec<u8>> {
        let records = workload.network.queries.iter().map(|query| QueryRecord {
            name: query.name.clone(),
            kind: String::from(match query.body {
                Body::Select(_) => "select",
                Body::Window(_) => "window",
                Body::Join(_) => "join",
                Body::Pattern(_) => "pattern",
            }),
            text: query.text.clone(),
            emit: query.emit,
        });
        Ok(serde_json::to_vec_pretty(&records.collect::<Vec<_>>())?)
    }
}

/// The absolute folders that a workload names. They often hold a user's name.
struct Folders(Vec<String>);

impl Folders {
    fn of(files: &[(String, PathBuf)], params: &Params) -> Folders {
        let mut folders = Vec::new();
        for file in files.iter().map(|(name, _)| Path::new(name)).filter(|file| file.is_absolute())
        {
            let parent = file.parent().unwrap_or(file);
            let from_param =
                params.values().map(Path::new).find(|p| p.is_absolute() && parent.starts_with(p));
            let folder = from_param.unwrap_or(parent).to_string_lossy();
            folders.push(folder.trim_end_matches('/').to_string());
        }
        folders.retain(|folder| !folder.is_empty());
        // The longest first, since one may begin with another.
        folders.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        folders.dedup();
        Folders(folders)
    }

    /// Replaces each folder where it starts a path, and not where it is merely part of a word.
    fn hide(&self, text: &str) -> String {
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

    fn hide_in(&self, params: &Params) -> Params {
        params.iter().map(|(key, value)| (key.clone(), self.hide(value))).collect()
    }
}
