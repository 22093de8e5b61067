//! A result set's folder. Every file is written whole or not at all.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::checksums::{self, files_in};
use super::layout::{
    DATA_FOLDERS, MANIFEST, damaged, engine_file, input_file, queries_file, read_json, read_text,
    round_file, workload_file,
};
use super::{FORMAT, Manifest, Packed};
use crate::engine::Engine;
use crate::files::{DRAFT_PREFIX, sha256, write_whole, write_within};
use crate::format::{Round, RoundId, round_from_format_1};

pub struct ResultSet {
    pub manifest: Manifest,
    pub rounds: BTreeMap<RoundId, Round>,
    pub(super) folder: PathBuf,
    /// By hash, where the user keeps the inputs that are too big to be stored.
    pub(super) outside_inputs: HashMap<String, PathBuf>,
    /// The programs that the user has named. Nothing in a set can start one.
    pub(super) programs: Vec<Engine>,
}

impl ResultSet {
    fn without_rounds(folder: &Path, manifest: Manifest) -> ResultSet {
        let (rounds, outside_inputs, programs) = Default::default();
        ResultSet { manifest, rounds, folder: folder.into(), outside_inputs, programs }
    }

    /// Checks that a new result set may go there, before any time is spent on it.
    ///
    /// # Errors
    /// If the path holds anything at all.
    pub fn ensure_vacant(folder: &Path) -> Result<()> {
        let is_vacant =
            fs::read_dir(folder).map_or(!folder.exists(), |mut all| all.next().is_none());
        ensure!(
            is_vacant,
            "{} is not empty, and a result set is never overwritten; choose another --out, or \
             finish an interrupted run with --resume",
            folder.display()
        );
        Ok(())
    }

    /// Whether the folder holds no more than a set that was interrupted before its manifest.
    pub fn is_barely_begun(folder: &Path) -> bool {
        fs::read_dir(folder).into_iter().flatten().flatten().all(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            name.starts_with(DRAFT_PREFIX) || (DATA_FOLDERS.contains(&&*name) && name != "runs")
        })
    }

    /// Stores the engines and scenarios, and last the manifest, which makes it a result set.
    ///
    /// # Errors
    /// If a file cannot be read or written.
    pub fn create(
        folder: &Path,
        manifest: Manifest,
        engines: &[Engine],
        scenarios: Vec<Packed>,
    ) -> Result<ResultSet> {
        let mut set = ResultSet::without_rounds(folder, manifest);
        set.offer_programs(engines);
        for engine in engines.iter().filter(|engine| engine.is_sandboxed()) {
            set.write(&engine_file(&engine.sha256), &engine.wasm()?)?;
        }
        set.add_scenarios(scenarios)?;
        Ok(set)
    }

    /// # Errors
    /// If a file cannot be read or written.
    pub fn add_scenarios(&mut self, scenarios: Vec<Packed>) -> Result<()> {
        for packed in scenarios {
            let scenario = &packed.scenario;
            self.write(&workload_file(scenario), packed.text.as_bytes())?;
            self.write(&queries_file(scenario), &packed.queries_json)?;
            for (input, path) in scenario.inputs.iter().zip(&packed.input_paths) {
                let stored = self.folder.join(input_file(&input.sha256));
                if input.is_stored && !stored.exists() {
                    write_whole(&stored, File::open(path)?)?;
                }
            }
            self.find_outside_inputs(&packed);
            self.manifest.scenarios.push(packed.scenario);
        }
        self.save_manifest()
    }

    /// Stores each scenario's queries as they come out here, which a reproduction must not assume.
    pub(crate) fn replace_queries(&mut self, of_each_scenario: &[Vec<u8>]) -> Result<()> {
        for (index, json) in of_each_scenario.iter().enumerate() {
            self.manifest.scenarios[index].queries_sha256 = sha256(json);
            self.write(&queries_file(&self.manifest.scenarios[index]), json)?;
        }
        self.save_manifest()
    }

    /// # Errors
    /// If it cannot be written.
    pub fn save_manifest(&self) -> Result<()> {
        self.write(MANIFEST, &serde_json::to_vec_pretty(&self.manifest)?)
    }

    /// # Errors
    /// If it cannot be written. The rounds before it are intact.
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

    /// Writes a file, such as a report, at a path within the set.
    ///
    /// # Errors
    /// If it cannot be written, or its folder is a link, which could lead out of the set.
    pub fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        write_within(&self.folder, name, contents)
    }

    /// Records the hash of every data file, which marks the set as finished.
    ///
    /// # Errors
    /// If a file cannot be read or written.
    pub fn seal(&self) -> Result<()> {
        checksums::write(&self.folder)
    }

    pub fn is_sealed(&self) -> bool {
        self.folder.join(checksums::FILE).exists()
    }

    /// Opens a result set, which may be a stranger's. A finished one has its hashes checked.
    ///
    /// # Errors
    /// If it is none, is of a later format, holds a link, or has a file that is changed or missing.
    pub fn open(folder: &Path) -> Result<ResultSet> {
        ensure!(
            folder.join(MANIFEST).symlink_metadata().is_ok(),
            "{} is not a result set: {}",
            folder.display(),
            why_no_set(folder)
        );
        let files = files_in(folder)?;
        let path = folder.join(MANIFEST);
        // First, since a later format may lay out and list its files otherwise.
        ensure_known_format(&path)?;
        checksums::check(folder, &files)?;
        let manifest: Manifest = read_json(&path)?;
        manifest.validate().with_context(|| damaged(&path))?;

        let mut set = ResultSet::without_rounds(folder, manifest);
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

    /// Merging shards of format 1 stores their rounds as they are today, with a list of passes.
    fn parse_round(&self, json: serde_json::Value) -> Result<Round> {
        if self.manifest.format > 1 || json.get("passes").is_some() {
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

    /// The paths, within the set, of its manifest, data and checksums.
    ///
    /// # Errors
    /// If the folder cannot be read.
    pub fn data_files(&self) -> Result<Vec<String>> {
        let seal = self.is_sealed().then(|| checksums::FILE.to_string());
        Ok(files_in(&self.folder)?.into_iter().chain(seal).collect())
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

    /// A new result set with this one's engines, workloads and inputs, and no rounds.
    ///
    /// # Errors
    /// If a file cannot be read or written.
    pub fn copy_plan(&self, folder: &Path, manifest: Manifest) -> Result<ResultSet> {
        for name in
            files_in(&self.folder)?.iter().filter(|n| *n != MANIFEST && !n.starts_with("runs/"))
        {
            write_whole(&folder.join(name), File::open(self.folder.join(name))?)?;
        }
        let (outside_inputs, programs) = (self.outside_inputs.clone(), self.programs.clone());
        let set =
            ResultSet { outside_inputs, programs, ..ResultSet::without_rounds(folder, manifest) };
        set.save_manifest()?;
        Ok(set)
    }
}

/// A manifest that gives none is damaged, which the later checks tell more of.
fn ensure_known_format(manifest: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    if let Ok(Versioned { format }) = read_json(manifest) {
        ensure!(
            format <= FORMAT,
            "{} has format {format}, and this cepbench reads up to {FORMAT}; upgrade it",
            manifest.display()
        );
    }
    Ok(())
}

fn why_no_set(path: &Path) -> String {
    let inner = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    match inner.filter(|inner| inner.join(MANIFEST).exists()).min() {
        Some(inner) => format!("it has no {MANIFEST}; did you mean {}?", inner.display()),
        None if path.is_dir() => {
            format!("it has no {MANIFEST}; name a folder that `run --out` wrote")
        }
        None if path.exists() => "it is a file; if it is an archive, unpack it first".to_string(),
        None => "there is no such folder; name one that `run --out` wrote".to_string(),
    }
}
