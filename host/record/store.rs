//! A result set's folder. Every file is written whole or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::checksums::{self, files_in};
use super::claim::holds_result_set;
use super::layout::{
    MANIFEST, damaged, engine_file, events_file, queries_file, read_json, read_text, round_file,
    whole_input_file, workload_file,
};
use crate::files::{LOCK_FILE, write_within};
use crate::format::{
    EngineRecord, FORMAT, InputFile, Manifest, QueryRecord, Round, RoundId, Scenario, StoredEvents,
    migrate_manifest_from_format_1, round_from_format_1,
};

pub struct ResultSet {
    pub manifest: Manifest,
    pub rounds: BTreeMap<RoundId, Round>,
    folder: PathBuf,
}

/// Reading.
impl ResultSet {
    /// Opens a result set, which may be a stranger's. A finished one has its hashes checked.
    ///
    /// # Errors
    /// If it is none, is of a later format, holds a link, or has a file that is changed or missing.
    pub fn open(folder: &Path) -> Result<ResultSet> {
        ensure!(
            holds_result_set(folder),
            "{} is not a result set: {}",
            folder.display(),
            why_no_set(folder)
        );
        let files = files_in(folder)?;
        let path = folder.join(MANIFEST);
        let json = read_json(&path);
        // First, since a later format may lay out and list its files otherwise.
        ensure_known_format(&path, json.as_ref().ok())?;
        checksums::check(folder, &files)?;
        let manifest = parse_manifest(json?).with_context(|| damaged(&path))?;

        let mut set = ResultSet { manifest, rounds: BTreeMap::new(), folder: folder.into() };
        for name in files.iter().filter(|name| name.starts_with("runs/") && name.ends_with(".json"))
        {
            let round = set.read_round(name)?;
            set.rounds.insert(round.id, round);
        }
        Ok(set)
    }

    fn read_round(&self, name: &str) -> Result<Round> {
        let path = self.folder.join(name);
        let mut round = self.parse_round(read_json(&path)?).with_context(|| damaged(&path))?;
        let (id, manifest) = (round.id, &self.manifest);
        let is_planned = id.scenario < manifest.scenarios.len()
            && id.engine < manifest.engines.len()
            && id.round < manifest.settings.rounds();
        ensure!(
            is_planned && round_file(id, "json") == name,
            "{}: it is no round of this set",
            damaged(&path)
        );
        if let Some(paced) = round.paced_mut().and_then(|run| run.paced.as_mut()) {
            paced.histograms = read_text(&self.folder.join(round_file(id, "hlog")))?;
        }
        Ok(round)
    }

    fn parse_round(&self, json: Value) -> Result<Round> {
        if self.manifest.format > 1 {
            return Ok(Round::deserialize(json)?);
        }
        let id = RoundId::deserialize(&json)?;
        let is_sandboxed = self.manifest.engines.get(id.engine).is_none_or(|e| e.is_sandboxed);
        let pacing = self.manifest.scenarios.get(id.scenario).and_then(|scenario| scenario.pacing);
        round_from_format_1(json, is_sandboxed, pacing)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_sealed(&self) -> bool {
        self.folder.join(checksums::FILE).exists()
    }

    /// The paths, within the set, of its manifest, data and checksums.
    ///
    /// # Errors
    /// If the folder cannot be read.
    pub fn data_files(&self) -> Result<Vec<String>> {
        let seal = self.is_sealed().then(|| checksums::FILE.to_string());
        Ok(files_in(&self.folder)?.into_iter().chain(seal).collect())
    }

    pub fn engine_path(&self, engine: &EngineRecord) -> PathBuf {
        self.folder.join(engine_file(&engine.sha256))
    }

    pub fn workload_path(&self, scenario: &Scenario) -> PathBuf {
        self.folder.join(workload_file(scenario))
    }

    pub fn events_path(&self, events: &StoredEvents) -> PathBuf {
        self.folder.join(events_file(events))
    }

    /// Of an input that format 1 stored.
    pub fn whole_file_path(&self, input: &InputFile) -> PathBuf {
        self.folder.join(whole_input_file(input))
    }

    /// # Errors
    /// If its file cannot be read.
    pub fn workload_text(&self, scenario: &Scenario) -> Result<String> {
        read_text(&self.workload_path(scenario))
    }

    /// # Errors
    /// If their file cannot be read.
    pub fn queries(&self, scenario: &Scenario) -> Result<Vec<QueryRecord>> {
        read_json(&self.folder.join(queries_file(scenario)))
    }

    pub fn rounds_of(&self, scenario: usize, engine: usize) -> impl Iterator<Item = &Round> {
        let id = |round| RoundId { scenario, engine, round };
        self.rounds.range(id(0)..=id(u32::MAX)).map(|(_, round)| round)
    }

    /// The rounds that are still to be made.
    pub fn missing_rounds(&self) -> impl Iterator<Item = RoundId> {
        let engines = self.manifest.engines.len();
        let planned = self.manifest.planned_rounds().flat_map(move |(scenario, round)| {
            (0..engines).map(move |engine| RoundId { scenario, engine, round })
        });
        planned.filter(|id| self.lacks(*id))
    }

    /// Whether a round is not there, in a cell that has not ended.
    pub fn lacks(&self, id: RoundId) -> bool {
        !self.rounds.contains_key(&id)
            && !self.rounds_of(id.scenario, id.engine).any(Round::ends_cell)
    }
}

/// Writing. Each of these fails if a file cannot be read or written, and leaves the others intact.
impl ResultSet {
    /// A new set in a folder that has been [claimed](super::Claim). Nothing is written yet, and the
    /// folder is no result set until the manifest is saved.
    pub fn begin(folder: &Path, manifest: Manifest) -> ResultSet {
        let manifest = Manifest { format: FORMAT, ..manifest };
        ResultSet { manifest, rounds: BTreeMap::new(), folder: folder.into() }
    }

    pub fn store_engine(&self, sha256: &str, wasm: &[u8]) -> Result<()> {
        self.store(&engine_file(sha256), wasm)
    }

    pub fn store_workload(&self, scenario: &Scenario, text: &str) -> Result<()> {
        self.store(&workload_file(scenario), text.as_bytes())
    }

    pub fn store_queries(&self, scenario: &Scenario, json: &[u8]) -> Result<()> {
        self.store(&queries_file(scenario), json)
    }

    pub fn store_events(&self, events: &StoredEvents, parquet: impl Read) -> Result<()> {
        self.store(&events_file(events), parquet)
    }

    /// Copies the engines, workloads, queries and inputs of another set.
    pub fn store_contents_of(&self, other: &ResultSet) -> Result<()> {
        for name in files_in(&other.folder)? {
            if name != MANIFEST && !name.starts_with("runs/") {
                self.store(&name, File::open(other.folder.join(&name))?)?;
            }
        }
        Ok(())
    }

    /// A file that is named by its hash need not be written twice.
    fn store(&self, name: &str, contents: impl Read) -> Result<()> {
        if self.folder.join(name).exists() {
            return Ok(());
        }
        write_within(&self.folder, name, contents)
    }

    pub fn save_manifest(&self) -> Result<()> {
        self.write(MANIFEST, &serde_json::to_vec_pretty(&self.manifest)?)
    }

    pub fn add_round(&mut self, round: Round) -> Result<()> {
        let mut stored = round.clone();
        if let Some(paced) = stored.paced_mut().and_then(|run| run.paced.as_mut()) {
            self.write(
                &round_file(round.id, "hlog"),
                std::mem::take(&mut paced.histograms).as_bytes(),
            )?;
        }
        self.write(&round_file(round.id, "json"), &serde_json::to_vec(&stored)?)?;
        self.rounds.insert(round.id, round);
        Ok(())
    }

    /// Writes a file, such as a report, at a path within the set. A folder on the way that is a
    /// link is refused, since it could lead out of the set.
    pub fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        write_within(&self.folder, name, contents)
    }

    /// Records the hash of every data file, which marks the set as finished.
    pub fn seal(&self) -> Result<()> {
        checksums::write(&self.folder)
    }
}

/// A manifest that gives no format is damaged, which the later checks tell more of.
fn ensure_known_format(path: &Path, manifest: Option<&Value>) -> Result<()> {
    if let Some(format) = manifest.and_then(|manifest| manifest["format"].as_u64()) {
        ensure!(
            format <= FORMAT.into(),
            "{} has format {format}, and this cepbench reads up to {FORMAT}; upgrade it",
            path.display()
        );
    }
    Ok(())
}

fn parse_manifest(mut json: Value) -> Result<Manifest> {
    if json["format"] == 1 {
        migrate_manifest_from_format_1(&mut json)?;
    }
    let manifest: Manifest = serde_json::from_value(json)?;
    manifest.validate()?;
    Ok(manifest)
}

fn why_no_set(path: &Path) -> String {
    let inner = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    match inner.filter(|inner| holds_result_set(inner)).min() {
        Some(inner) => format!("it has no {MANIFEST}; did you mean {}?", inner.display()),
        None if path.join(LOCK_FILE).exists() => {
            "the command that began it has not got far enough; if it was stopped, repeat it in full"
                .to_string()
        }
        None if path.is_dir() => {
            format!("it has no {MANIFEST}; name a folder that `run --out` wrote")
        }
        None if path.exists() => "it is a file; if it is an archive, unpack it first".to_string(),
        None => "there is no such folder; name one that `run --out` wrote".to_string(),
    }
}
