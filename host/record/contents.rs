//! The engines, inputs and queries of a result set, as needed to run it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::layout::{engine_file, input_file, queries_file, read_json, read_text, workload_file};
use super::{InputFile, Packed, QueryRecord, ResultSet, Scenario};
use crate::drive::Input;
use crate::engine::{Code, Engine};
use crate::files::sha256_of_file;
use crate::text::printable;
use crate::workload::Definition;

impl ResultSet {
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
                name: record.name.clone(),
                entry: record.entry.clone(),
                fuel_prices: record.fuel_prices,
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
            files.insert(input.name.clone(), self.path_of(scenario, input)?);
        }
        let path = self.folder.join(workload_file(scenario));
        let definition = Definition {
            origin: path.display().to_string(),
            set: scenario.set.clone(),
            files: Some(files),
            ..Definition::from_text(&scenario.workload, &read_text(&path)?)
        };
        let (input, _) = Input::survey(&definition, scenario.cut)?;
        Ok(Input { batch_size: scenario.batch_size, ..input })
    }

    /// # Errors
    /// If their file cannot be read.
    pub fn queries(&self, scenario: &Scenario) -> Result<Vec<QueryRecord>> {
        read_json(&self.folder.join(queries_file(scenario)))
    }

    /// # Errors
    /// If a file no longer holds what the scenario was planned with.
    pub fn check_inputs(&self, scenario: &Scenario) -> Result<()> {
        for input in &scenario.inputs {
            let is_same = sha256_of_file(&self.path_of(scenario, input)?)? == input.sha256;
            ensure!(
                is_same,
                "`{}` changed while in use; run again on a copy that stays still",
                printable(&input.name)
            );
        }
        Ok(())
    }

    fn path_of(&self, scenario: &Scenario, input: &InputFile) -> Result<PathBuf> {
        Ok(match self.outside_inputs.get(&input.sha256) {
            _ if input.is_stored => self.folder.join(input_file(&input.sha256)),
            Some(path) => path.clone(),
            None => bail!(
                "{} needs `{}` ({} bytes, SHA-256 {}), which was too big to be stored; give \
                 `reproduce` your copy with --input FILE, or repeat the whole `run` with --resume",
                scenario.title(),
                printable(&input.name),
                input.bytes,
                input.sha256
            ),
        })
    }
}
