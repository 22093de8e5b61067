use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Exit, conclusion, print};
use crate::analysis::{Analysis, compares_fuel, discrepancies};
use crate::campaign::{Supplies, reproduce};
use crate::engine::{Engine, Installable};
use crate::format::EngineRecord;
use crate::live::Progress;
use crate::record::{Claim, ResultSet};
use crate::report::reproduction_text;
use crate::text::{FEW_NAMES, printable, some_of};
use crate::worker::Harness;

/// Check a result set's hashes, and run it again from its own contents
///
/// Inputs, answers, statuses and, under the same wasmtime, fuel must come out equal, or the exit
/// status is 1. It is also 1 if two engines have surely changed places, or if a timing is surely off
/// by over 3 times on the same kind of machine. The set is treated as a stranger's: its engines run
/// in the sandbox, and its workloads can open no file outside it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cepbench reproduce downloads/their-results --out results/mine")]
pub struct Args {
    /// The result set
    dir: PathBuf,

    /// The folder for the new result set, which must be new or empty [default: in cepbench-results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Your copy of an input that was too big to be stored in the set
    #[arg(long, value_name = "FILE")]
    input: Vec<PathBuf>,

    /// Your copy of an installed engine or a program; without it, that engine's cells are left out
    #[arg(short, long = "engine", value_name = "ENGINE")]
    engines: Vec<String>,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let original = ResultSet::open(&args.dir)?;
    let supplies = args.supplies(&original)?;
    let left_out = left_out(&original, &supplies);
    left_out.iter().for_each(|record| warn_of_absence(record));
    let then = Analysis::of(&original)?;
    let claim = Claim::vacant(args.out.as_deref())?;
    let harness = Harness::of_this_program()?;
    let progress = Progress::start();
    let set =
        reproduce(&harness, &original, supplies, claim.folder(), &|step| progress.show(step))?;
    drop(progress);

    let now = conclusion::finish(&set)?;
    let discrepancies = discrepancies(&then, &now);
    let verdict = if !discrepancies.is_empty() {
        discrepancies
            .iter()
            .fold("Not reproduced:\n".to_string(), |text, each| text + &format!("  {each}\n"))
    } else if compares_fuel(&then, &now) {
        "Reproduced: inputs, answers, statuses and fuel are equal.\n".to_string()
    } else {
        "Reproduced: inputs, answers and statuses are equal. No fuel was counted under this wasmtime.\n".to_string()
    };
    print(&format!("{}\n{verdict}", reproduction_text(&then, &now)))?;
    if !left_out.is_empty() {
        let labels = left_out.iter().map(|record| printable(&record.label));
        print(&format!("Not checked: {}.\n", some_of(labels, FEW_NAMES)))?;
    }
    conclusion::warn(&now)?;
    Ok(Exit::failure_if(!discrepancies.is_empty()))
}

/// The engines that the set does not hold, and that the user has not supplied.
fn left_out<'a>(original: &'a ResultSet, supplies: &Supplies) -> Vec<&'a EngineRecord> {
    let pairs = original.manifest.engines.iter().zip(supplies.engines(original));
    pairs.filter(|(_, engine)| engine.is_none()).map(|(record, _)| record).collect()
}

fn warn_of_absence(record: &EngineRecord) {
    let remedy = match Installable::named(&record.name) {
        Some(Installable { name, .. }) => {
            format!("get it with `cepbench install {name}`, and add -e {name}")
        }
        None => "name your copy with -e exec:PROGRAM".to_string(),
    };
    eprintln!("warning: `{}` is left out; to run it, {remedy}", printable(&record.label));
}

impl Args {
    /// What the user has brought that the set lacks.
    fn supplies(&self, original: &ResultSet) -> Result<Supplies> {
        let records = &original.manifest.engines;
        let mut supplies = Supplies::default();
        for path in &self.input {
            supplies.offer_file(original, path)?;
        }
        for argument in &self.engines {
            let engine = Engine::named(argument)?;
            let label = printable(&engine.label);
            let record = records.iter().find(|record| record.label == engine.label);
            let Some(record) = record.filter(|record| !record.is_stored() && !engine.is_stored())
            else {
                bail!(
                    "the set has no program or installed engine called `{label}`; its other \
                     engines come from the set"
                );
            };
            if record.sha256 != engine.sha256 {
                eprintln!(
                    "warning: your `{label}` has another hash than the one that was measured"
                );
            }
            supplies.offer_engines(&[engine]);
        }
        Ok(supplies)
    }
}
