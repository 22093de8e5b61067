//! Reads workloads, and turns each into what a result set stores of it.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use super::folders::{Aliases, Folders};
use super::stored_events::EventsFile;
use crate::files::{sha256, sha256_of_file};
use crate::format::{Cut, EventSource, InputFile, Pacing, QueryRecord, Scenario};
use crate::query::{Body, Network};
use crate::record::ResultSet;
use crate::workload::{Definition, Input, Params, Recordings, Workload};

/// A scenario with the contents of its files, ready to be added to a result set.
pub(super) struct Packed {
    pub scenario: Scenario,
    text: String,
    queries_json: Vec<u8>,
    events: Option<Rc<EventsFile>>,
}

/// Does each piece of work once, however many scenarios share a file or its events.
pub(super) struct Packer {
    pub recordings: Recordings,
    pub folders: Folders,
    /// A larger input is recorded by its hash alone.
    most_stored_bytes: u64,
    files: HashMap<PathBuf, SeenFile>,
    /// By the key of the events. None for those that turned out too large.
    events: HashMap<String, Option<Rc<EventsFile>>>,
}

struct SeenFile {
    stamp: Stamp,
    sha256: String,
}

/// It changes whenever a file is written or replaced.
#[derive(PartialEq)]
struct Stamp {
    bytes: u64,
    inode: u64,
    modified: (i64, i64),
}

impl Packer {
    pub fn new(most_stored_bytes: u64) -> Packer {
        Packer {
            recordings: Recordings::default(),
            folders: Folders::default(),
            most_stored_bytes,
            files: HashMap::new(),
            events: HashMap::new(),
        }
    }

    /// Reads or generates a workload's events, unless an earlier one had the same.
    ///
    /// # Errors
    /// If a file is bad, or changes between being hashed and being read.
    pub fn read(
        &mut self,
        definition: &Definition,
        workload: &mut Workload,
        cut: Cut,
    ) -> Result<Input> {
        if self.recordings.has_events_of(workload) {
            return self.recordings.input(definition, workload, cut);
        }
        let files = workload.files();
        for (_, path) in &files {
            if !self.files.contains_key(path) {
                let seen = SeenFile { stamp: Stamp::of(path)?, sha256: sha256_of_file(path)? };
                self.files.insert(path.clone(), seen);
            }
        }
        let input = self.recordings.input(definition, workload, cut);
        for (_, path) in &files {
            ensure!(
                Stamp::of(path)? == self.files[path].stamp,
                "{} changed while it was being read; run again on a copy that stays still",
                path.display()
            );
        }
        input
    }

    /// `input` and `workload` are as [`Packer::read`] left them.
    ///
    /// # Errors
    /// If the events cannot be written, or an absolute path cannot be taken out of the workload.
    pub fn pack(
        &mut self,
        input: &Input,
        workload: &Workload,
        swept: &Params,
        pacing: Option<Pacing>,
    ) -> Result<Packed> {
        let aliases = self.folders.aliases(&input.definition, workload)?;
        let stored = without_folders(input, workload, &aliases)?;
        let events = self.events_file(workload)?;
        let inputs = workload.files().into_iter().map(|(name, path)| InputFile {
            name: aliases.hide(&name),
            sha256: self.files[&path].sha256.clone(),
            bytes: self.files[&path].stamp.bytes,
            is_stored: events.is_some(),
        });
        let inputs: Vec<InputFile> = inputs.collect();
        let queries_json = queries_json(&workload.network)?;
        let scenario = Scenario {
            workload: stored.name,
            description: aliases.hide(&workload.description),
            workload_sha256: sha256(&stored.text),
            queries_sha256: sha256(&queries_json),
            events: match &events {
                Some(file) => EventSource::Stored(file.record.clone()),
                None => EventSource::Workload,
            },
            inputs,
            swept: aliases.hide_in(swept),
            set: stored.set,
            params: aliases.hide_in(&workload.params),
            batch_size: input.batch_size,
            cut: input.cut,
            threads: None,
            crashes: None,
            pacing,
            survey: input.survey.clone(),
        };
        Ok(Packed { scenario, text: stored.text, queries_json, events })
    }

    /// None if the workload reads no file, or its files or their events are too large to store.
    fn events_file(&mut self, workload: &Workload) -> Result<Option<Rc<EventsFile>>> {
        let files = workload.files();
        let is_large =
            |(_, path): &(String, PathBuf)| self.files[path].stamp.bytes > self.most_stored_bytes;
        if files.is_empty() || files.iter().any(is_large) {
            return Ok(None);
        }
        let key = workload.events_key();
        if !self.events.contains_key(&key) {
            let file = EventsFile::write(workload, self.most_stored_bytes)?;
            self.events.insert(key.clone(), file.map(Rc::new));
        }
        Ok(self.events[&key].clone())
    }
}

impl Packed {
    /// Writes its files, and adds it to the manifest, which the caller then saves.
    pub fn add_to(self, set: &mut ResultSet) -> Result<()> {
        set.store_workload(&self.scenario, &self.text)?;
        set.store_queries(&self.scenario, &self.queries_json)?;
        if let Some(events) = &self.events {
            events.store_in(set)?;
        }
        set.manifest.scenarios.push(self.scenario);
        Ok(())
    }
}

impl Stamp {
    fn of(path: &Path) -> Result<Stamp> {
        let found = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        let modified = (found.mtime(), found.mtime_nsec());
        Ok(Stamp { bytes: found.len(), inode: found.ino(), modified })
    }
}

/// The definition as it is stored, once it is sure that this still means the same.
fn without_folders(input: &Input, workload: &Workload, aliases: &Aliases) -> Result<Definition> {
    let definition = &input.definition;
    if aliases.is_empty() {
        return Ok(definition.clone());
    }
    let files = workload.files().into_iter().map(|(name, path)| (aliases.hide(&name), path));
    let stored = Definition {
        text: aliases.hide(&definition.text),
        set: aliases.hide_in(&definition.set),
        files: Some(files.collect()),
        ..definition.clone()
    };
    let loaded = Workload::load_cut(&stored, input.cut);
    ensure!(
        loaded.is_ok_and(|loaded| loaded.network == workload.network),
        "{}: a result set holds no absolute path, and this workload's cannot be taken out; name \
         its files by relative paths",
        definition.origin
    );
    Ok(stored)
}

pub(super) fn queries_json(network: &Network) -> Result<Vec<u8>> {
    let records = network.queries.iter().map(|query| QueryRecord {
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
