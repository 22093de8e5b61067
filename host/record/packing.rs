//! Turns a surveyed workload into what a result set stores of it.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::folders::Folders;
use super::{InputFile, Scenario};
use crate::drive::Input;
use crate::files::{sha256, sha256_of_file};
use crate::format::Pacing;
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
        folders: &mut Folders,
    ) -> Result<Packed> {
        let files = workload.files();
        let folders = folders.aliases(&input.definition, workload)?;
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
            let is_same = Workload::load_cut(&stored, input.cut)
                .is_ok_and(|it| it.network == workload.network);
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
                Body::Window(_) | Body::Ranking(_) => "window",
                Body::Join(_) => "join",
                Body::Pattern(_) | Body::RowPattern(_) => "pattern",
            }),
            text: query.text.clone(),
            emit: query.emit,
        });
        Ok(serde_json::to_vec_pretty(&records.collect::<Vec<_>>())?)
    }
}
