//! The arguments of the commands that take one workload.

use anyhow::Result;

use crate::text::printable;
use crate::workload::{self, Definition, Survey, Workload};

#[derive(clap::Args)]
pub(super) struct WorkloadArgs {
    /// A workload file, or a built-in name such as cepben/filter
    workload: String,

    /// Override one of the workload's params
    #[arg(long, value_name = "K=V", value_parser = parse_assignment)]
    set: Vec<(String, String)>,
}

impl WorkloadArgs {
    pub fn definition(&self) -> Result<Definition> {
        let mut definition = workload::select_one(&self.workload)?;
        definition.set.extend(self.set.iter().cloned());
        Ok(definition)
    }

    /// Loads and surveys the workload, and prints its warnings.
    pub fn load(&self) -> Result<(Workload, Survey)> {
        let workload = Workload::load(&self.definition()?)?;
        let survey = workload.survey()?;
        for warning in survey.warnings() {
            eprintln!("warning: {}", printable(&warning));
        }
        Ok((workload, survey))
    }
}

pub(super) fn parse_assignment(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.into())),
        _ => Err("write a param, `=` and its value, as in queries=100".to_string()),
    }
}
