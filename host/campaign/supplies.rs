//! The engines and inputs that running a result set needs: the set's own, and those that the user
//! has named. Nothing in a set can start a program, or open a file outside the set.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::old_encodings::encodings_of_format_1;
use crate::engine::{Code, Engine};
use crate::events::ParquetEvents;
use crate::files::sha256_of_file;
use crate::format::{EventSource, InputFile, Scenario};
use crate::record::ResultSet;
use crate::text::printable;
use crate::workload::{Definition, Input, Recordings, Workload};

#[derive(Default)]
pub struct Supplies {
    /// The user's copies of engines that a set knows only by their hash.
    engines: Vec<Engine>,
    /// By hash, the user's copies of input files.
    files: HashMap<String, PathBuf>,
    /// By scenario, the inputs that were read when the set was planned.
    pub(super) inputs: HashMap<usize, Input>,
    pub(super) recordings: RefCell<Recordings>,
}

impl Supplies {
    /// Lets those of the engines that no set stores stand for a set's engines of the same label.
    pub fn offer_engines(&mut self, engines: &[Engine]) {
        self.engines.extend(engines.iter().filter(|engine| !engine.is_stored()).cloned());
    }

    /// Offers a file as one of the inputs that the set knows only by their hash.
    ///
    /// # Errors
    /// If it is none of them.
    pub fn offer_file(&mut self, set: &ResultSet, path: &Path) -> Result<()> {
        let hash = sha256_of_file(path)?;
        let mut inputs = set.manifest.scenarios.iter().flat_map(|scenario| &scenario.inputs);
        ensure!(
            inputs.any(|input| input.sha256 == hash),
            "{} is none of the inputs of {}: its SHA-256 is {hash}",
            path.display(),
            set.folder().display()
        );
        self.files.insert(hash, path.into());
        Ok(())
    }

    /// Offers the files that a set of format 1 holds, for a new set that will not hold them.
    pub(super) fn offer_whole_files(&mut self, set: &ResultSet) {
        let scenarios = set.manifest.scenarios.iter();
        for scenario in scenarios.filter(|scenario| scenario.events == EventSource::Format1Sources)
        {
            for input in scenario.inputs.iter().filter(|input| input.is_stored) {
                self.files.insert(input.sha256.clone(), set.whole_file_path(input));
            }
        }
    }

    /// The set's own copies of its engines. None for one that it lacks and that has not been offered.
    pub fn engines(&self, set: &ResultSet) -> Vec<Option<Engine>> {
        let engines = set.manifest.engines.iter().map(|record| {
            if !record.is_stored() {
                let offered = self.engines.iter().find(|engine| engine.label == record.label)?;
                return Some(Engine { fuel_prices: record.fuel_prices, ..offered.clone() });
            }
            Some(Engine {
                label: record.label.clone(),
                code: Code::File(set.engine_path(record)),
                sha256: record.sha256.clone(),
                options: record.options.clone(),
                name: record.name.clone(),
                entry: record.entry.clone(),
                fuel_prices: record.fuel_prices,
            })
        });
        engines.collect()
    }

    /// The input of the scenario at this place in the manifest.
    ///
    /// # Errors
    /// If it cannot be had, or is not the one that the scenario was planned with.
    pub fn input(&self, set: &ResultSet, scenario_index: usize) -> Result<Input> {
        let scenario = &set.manifest.scenarios[scenario_index];
        let input = match self.inputs.get(&scenario_index) {
            Some(input) => input.clone(),
            None => self.read(set, scenario)?.0,
        };
        ensure!(
            input.survey == scenario.survey,
            "the events of {} are not those that {} was begun with; begin again",
            scenario.title(),
            set.folder().display()
        );
        Ok(input)
    }

    /// Makes a scenario's input from what the set holds, whatever the manifest says it should be.
    /// The workload comes with it if its sources were read.
    pub(super) fn read(
        &self,
        set: &ResultSet,
        scenario: &Scenario,
    ) -> Result<(Input, Option<Workload>)> {
        let mut definition = Definition {
            origin: set.workload_path(scenario).display().to_string(),
            set: scenario.set.clone(),
            files: Some(BTreeMap::new()),
            ..Definition::from_text(&scenario.workload, &set.workload_text(scenario)?)
        };
        let Scenario { batch_size, cut, .. } = *scenario;
        if let EventSource::Stored(stored) = &scenario.events {
            let (path, network) =
                (set.events_path(stored), Workload::load_network(&definition, cut)?);
            let events = ParquetEvents::open(&path, &network.streams)?;
            let survey = &scenario.survey;
            let input =
                Input::of_stored_events(&definition, &network, events, survey, batch_size, cut);
            return Ok((input.with_context(|| format!("cannot use {}", path.display()))?, None));
        }

        let mut files = BTreeMap::new();
        for input in &scenario.inputs {
            files.insert(input.name.clone(), self.path_of(set, scenario, input)?);
        }
        if scenario.events == EventSource::Format1Sources {
            definition.reads_as_format_1 = true;
            definition.encodings = encodings_of_format_1(&files)?;
        }
        definition.files = Some(files);
        let mut workload = Workload::load_cut(&definition, cut)?;
        let input = self.recordings.borrow_mut().input(&definition, &mut workload, cut)?;
        Ok((Input { batch_size, ..input }, Some(workload)))
    }

    fn path_of(&self, set: &ResultSet, scenario: &Scenario, input: &InputFile) -> Result<PathBuf> {
        if input.is_stored {
            return Ok(set.whole_file_path(input));
        }
        match self.files.get(&input.sha256) {
            Some(path) => Ok(path.clone()),
            None => bail!(
                "{} needs `{}` ({} bytes, SHA-256 {}), which was too big to be stored; give \
                 `reproduce` your copy with --input FILE, or repeat the whole `run` with --resume",
                scenario.title(),
                printable(&input.name),
                input.bytes,
                input.sha256
            ),
        }
    }
}
