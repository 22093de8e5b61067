//! A result set's folder. Every file is written whole or not at all.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::checksums::{self, files_in};
use super::{FORMAT, Manifest, Packed, QueryRecord, Round, RoundId, Scenario};
use crate::engine::{Code, Engine};
use crate::files::{DRAFT_PREFIX, sha256, sha256_of_file, write_whole};
use crate::measure::Input;
use crate::text::printable;
use crate::workload::Definition;

pub(super) const MANIFEST: &str = "manifest.json";
/// All that is measured or needed to measure again. The reports beside them are derived.
pub(super) const DATA_FOLDERS: [&str; 5] = ["engines", "workloads", "queries", "inputs", "runs"];

pub struct ResultSet {
    pub manifest: Manifest,
    pub rounds: BTreeMap<RoundId, Round>,
    folder: PathBuf,
    /// By hash, where the user keeps the inputs that are too big to be stored.
    outside_inputs: HashMap<String, PathBuf>,
    /// The programs that the user has named. Nothing in a set can start one.
    programs: Vec<Engine>,
}

impl ResultSet {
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
        let (rounds, outside_inputs, programs) = Default::default();
        let mut set =
            ResultSet { manifest, rounds, folder: folder.into(), outside_inputs, programs };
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

    /// Takes note of where the scenario's inputs are, in case they are not stored.
    pub fn find_outside_inputs(&mut self, packed: &Packed) {
        let hashes = packed.scenario.inputs.iter().map(|input| input.sha256.clone());
        self.outside_inputs.extend(hashes.zip(packed.input_paths.clone()));
    }

    /// Lets those of the engines that are programs stand for the set's engines of the same label.
    pub fn offer_programs(&mut self, engines: &[Engine]) {
        self.programs.extend(engines.iter().filter(|engine| !engine.is_sandboxed()).cloned());
    }

    /// Offers a file as one of the inputs that are known only by their hash.
    ///
    /// # Errors
    /// If it is none of them.
    pub fn offer_input(&mut self, path: &Path) -> Result<()> {
        let hash = sha256_of_file(path)?;
        let mut inputs = self.manifest.scenarios.iter().flat_map(|scenario| &scenario.inputs);
        ensure!(
            inputs.any(|input| input.sha256 == hash),
            "{} is none of the inputs of {}: its SHA-256 is {hash}",
            path.display(),
            self.folder.display()
        );
        self.outside_inputs.insert(hash, path.into());
        Ok(())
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
        if let Some(paced) = stored.paced.as_mut().and_then(|run| run.paced.as_mut()) {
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
    /// If it cannot be written.
    pub fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        self.write_from(name, contents)
    }

    /// As [`ResultSet::write`], for contents of any size.
    ///
    /// # Errors
    /// If it cannot be written, or its folder is a link, which could lead out of the set.
    pub fn write_from(&self, name: &str, contents: impl Read) -> Result<()> {
        let inner =
            Path::new(name).ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        if let Some(link) =
            inner.map(|folder| self.folder.join(folder)).find(|path| path.is_symlink())
        {
            bail!(
                "{} is a link; remove it, since nothing is written outside a result set",
                link.display()
            );
        }
        write_whole(&self.folder.join(name), contents)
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
            "{} is not a result set: it has no {MANIFEST}; name a folder that `run --out` wrote",
            folder.display()
        );
        let files = files_in(folder)?;
        checksums::check(folder, &files)?;

        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = folder.join(MANIFEST);
        let Versioned { format } = read_json(&path)?;
        ensure!(
            format == FORMAT,
            "{} has format {format}, and this cepbench reads {FORMAT}; upgrade it",
            path.display()
        );
        let manifest: Manifest = read_json(&path)?;
        manifest.validate().with_context(|| damaged(&path))?;

        let (rounds, outside_inputs, programs) = Default::default();
        let mut set =
            ResultSet { manifest, rounds, folder: folder.into(), outside_inputs, programs };
        for name in files.iter().filter(|name| name.starts_with("runs/") && name.ends_with(".json"))
        {
            let round = set.read_round(name)?;
            set.rounds.insert(round.id, round);
        }
        Ok(set)
    }

    fn read_round(&self, name: &str) -> Result<Round> {
        let path = self.folder.join(name);
        let mut round: Round = read_json(&path)?;
        let (id, manifest) = (round.id, &self.manifest);
        let is_planned = id.scenario < manifest.scenarios.len()
            && id.engine < manifest.engines.len()
            && id.round < manifest.settings.rounds();
        ensure!(
            is_planned && round_file(id, "json") == name,
            "{}: it is no round of this set",
            damaged(&path)
        );
        if let Some(paced) = round.paced.as_mut().and_then(|run| run.paced.as_mut()) {
            paced.histograms = read_text(&self.folder.join(round_file(id, "hlog")))?;
        }
        Ok(round)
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

    /// The engines, as the set's own copies. None for a program that has not been offered.
    pub fn engines(&self) -> Vec<Option<Engine>> {
        let engines = self.manifest.engines.iter().map(|record| {
            if !record.is_sandboxed {
                return self.programs.iter().find(|program| program.label == record.label).cloned();
            }
            Some(Engine {
                label: record.label.clone(),
                code: Code::File(self.folder.join(engine_file(&record.sha256))),
                sha256: record.sha256.clone(),
                options: record.options.clone(),
            })
        });
        engines.collect()
    }

    /// A scenario's input, which can open no file but the set's own and those offered.
    ///
    /// # Errors
    /// If its workload cannot be read, or an input that is not stored has not been offered.
    pub fn input(&self, scenario: &Scenario) -> Result<Input> {
        let mut files = BTreeMap::new();
        for input in &scenario.inputs {
            let path = match self.outside_inputs.get(&input.sha256) {
                _ if input.is_stored => self.folder.join(input_file(&input.sha256)),
                Some(path) => path.clone(),
                None => bail!(
                    "{} needs `{}` ({} bytes, SHA-256 {}), which was too big to be stored; name your \
                     copy with --input FILE",
                    scenario.title(),
                    printable(&input.name),
                    input.bytes,
                    input.sha256
                ),
            };
            files.insert(input.name.clone(), path);
        }
        let path = self.folder.join(workload_file(scenario));
        let definition = Definition {
            origin: path.display().to_string(),
            set: scenario.set.clone(),
            files: Some(files),
            ..Definition::from_text(&scenario.workload, &read_text(&path)?)
        };
        let Scenario { survey, batch_size, cut, .. } = scenario.clone();
        Ok(Input { definition, survey, batch_size, cut })
    }

    /// # Errors
    /// If their file cannot be read.
    pub fn queries(&self, scenario: &Scenario) -> Result<Vec<QueryRecord>> {
        read_json(&self.folder.join(queries_file(scenario)))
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
        let set = ResultSet {
            manifest,
            rounds: BTreeMap::new(),
            folder: folder.into(),
            outside_inputs,
            programs,
        };
        set.save_manifest()?;
        Ok(set)
    }
}

fn engine_file(sha256: &str) -> String {
    format!("engines/{sha256}.wasm")
}

fn workload_file(scenario: &Scenario) -> String {
    format!("workloads/{}.toml", scenario.workload_sha256)
}

fn queries_file(scenario: &Scenario) -> String {
    format!("queries/{}.json", scenario.queries_sha256)
}

fn input_file(sha256: &str) -> String {
    format!("inputs/{sha256}")
}

fn round_file(id: RoundId, extension: &str) -> String {
    format!("runs/s{}-e{}-r{}.{extension}", id.scenario, id.engine, id.round)
}

pub(super) fn damaged(path: &Path) -> String {
    format!("{} is damaged, so get a fresh copy of the result set", path.display())
}

pub(super) fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).with_context(|| damaged(path))
}
