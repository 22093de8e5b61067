use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;

use super::measuring_args::positive_duration_ns;
use super::{Exit, print};
use crate::conformance::{Abilities, Case, Counterexample, Counts, Examiner, Report};
use crate::engine::Engine;
use crate::files::{sha256, write_whole};
use crate::report::plain_table;
use crate::text::{excerpt, parse_bytes, printable};
use crate::worker::{Harness, Session};
use crate::workload::Input;

/// In each case, for an engine that takes checkpoints.
const CRASHES: u32 = 6;
/// A program takes long to recover, so it gets only so many such cases.
const RECOVERY_CASES_OF_A_PROGRAM: usize = 5;

/// Test an engine against the oracle, and show the smallest workload that it fails
///
/// It finds out which features the engine accepts by trying each alone. It then runs the built-in
/// cases, and random ones within what the engine accepts, each at batch sizes 1, 7 and 20000.
/// An engine that takes checkpoints then runs cases across crashes. Declining a query is not a failure.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cepbench conform my-engine.wasm\n  \
                        cepbench conform reference --random 1000 --seed 7000")]
pub struct Args {
    /// A name from `list`, a .wasm file or exec:PROGRAM, perhaps with options after a colon
    engine: String,

    /// How many random workloads to run, of 10 queries each
    #[arg(long, value_name = "N", default_value_t = 60)]
    random: u32,

    /// The seed of the first random workload; the others count up from it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The folder in which to save a failing workload
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,

    /// Save every failing workload as it is, in place of shrinking the shortest
    #[arg(long)]
    no_shrink: bool,

    /// How long one call into the engine may take
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = positive_duration_ns)]
    timeout: u64,

    /// The most memory that the engine may have [default: as for `run`]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory_limit: Option<u64>,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let engine = Engine::named(&args.engine)?;
    let mut harness = Harness::of_this_program()?;
    harness.limits.call_ns = args.timeout;
    harness.limits.memory_bytes = args.memory_limit.unwrap_or(harness.limits.memory_bytes);
    let label = printable(&engine.label);
    let loaded = match harness.load(&engine)? {
        Ok(loaded) => loaded,
        Err(failure) => {
            print(&format!("{label} does not start: {failure}\n"))?;
            return Ok(Exit::Failure);
        }
    };
    if loaded.description.baseline {
        eprintln!("warning: {label} is a baseline, which does not try to answer queries");
    }

    let test = Test { harness: &harness, engine: &engine, args: &args };
    let (exit, abilities) = test.without_crashes(&label)?;
    if exit != Exit::Success || loaded.checkpointing.is_none() {
        return Ok(exit);
    }
    test.across_crashes(&label, &abilities)
}

struct Test<'a> {
    harness: &'a Harness,
    engine: &'a Engine,
    args: &'a Args,
}

impl Test<'_> {
    fn without_crashes(&self, label: &str) -> Result<(Exit, Abilities)> {
        let (session, progress) = (self.session(None), ProgressBar::no_length());
        let examiner =
            Examiner { results: &|input| session.results(input), on_case: &|| progress.inc(1) };
        let found = self.examine(&examiner, &progress);
        progress.finish_and_clear();
        let (report, abilities) = found?;
        print_report(&report, label)?;
        Ok((self.conclude(&examiner, report.counterexamples, None)?, abilities))
    }

    fn examine(&self, examiner: &Examiner, progress: &ProgressBar) -> Result<(Report, Abilities)> {
        let mut report = Report::default();
        let abilities = examiner.discover(&mut report)?;
        let fixed = [Case::fixed(), vec![Case::long()]].concat();
        progress.set_length((report.cases + fixed.len()) as u64 + u64::from(self.args.random));
        examiner.examine(fixed.into_iter().chain(self.random_cases(&abilities)), &mut report)?;
        Ok((report, abilities))
    }

    fn across_crashes(&self, label: &str, abilities: &Abilities) -> Result<Exit> {
        let (session, progress) = (self.session(Some(CRASHES)), ProgressBar::no_length());
        let examiner =
            Examiner { results: &|input| session.results(input), on_case: &|| progress.inc(1) };
        let enough =
            if self.engine.is_sandboxed() { usize::MAX } else { RECOVERY_CASES_OF_A_PROGRAM };
        let cases = self.random_cases(abilities).chain(Case::fixed());
        let found = examiner.examine_recovery(cases, enough);
        progress.finish_and_clear();
        let (right, failed) = found?;
        let ending = if failed.is_some() { ", and then one failed" } else { "" };
        print(&format!("{label}: {right} cases right across {CRASHES} crashes each{ending}\n"))?;
        self.conclude(&examiner, Vec::from_iter(failed), Some(CRASHES))
    }

    fn random_cases(&self, abilities: &Abilities) -> impl Iterator<Item = Case> + Send {
        let Args { random, seed, .. } = *self.args;
        (0..random).map(move |number| Case::random(seed.wrapping_add(number.into()), abilities))
    }

    fn session(&self, crashes: Option<u32>) -> Session<'_> {
        Session::new(self.harness, self.engine).with_crashes(crashes)
    }

    /// Shows and saves the cases that failed, if any did.
    fn conclude(
        &self,
        examiner: &Examiner,
        failures: Vec<Counterexample>,
        crashes: Option<u32>,
    ) -> Result<Exit> {
        if self.args.no_shrink && !failures.is_empty() {
            for found in &failures {
                let path = save(&found.case.text(), self.args)?;
                print(&format!("fails the case {}: saved as {path}\n", found.case.name))?;
            }
            return Ok(Exit::Failure);
        }
        let Some(failed) = failures.into_iter().min_by_key(|each| each.case.text().len()) else {
            return Ok(Exit::Success);
        };
        eprintln!("shrinking a failure in the case {}", failed.case.name);
        let smallest = examiner.shrink(failed)?;
        print_counterexample(&smallest, self.args, crashes)?;
        let results = |input: &Input| self.session(crashes).results(input);
        if !(Examiner { results: &results, ..*examiner }).fails(&smallest.case)? {
            print(
                "A new process gets this workload right. The engine may keep state from earlier passes, \
                 which `open` must clear, or may fail only at times.\n",
            )?;
        }
        Ok(Exit::Failure)
    }
}

fn print_report(report: &Report, label: &str) -> Result<()> {
    const MOST_REASONS: usize = 8;
    let rows = report.features().map(|(feature, support, counts)| {
        let words = [feature.area.into(), feature.name.into(), support.to_string()];
        let counts = [counts.right, counts.failed, counts.declined].map(|count| count.to_string());
        [words, counts].concat()
    });
    let headings = ["area", "feature", "supported", ">right", ">failed", ">declined"];
    let mut out = plain_table(&headings, rows) + "\n";
    for (reason, count) in report.reasons().into_iter().take(MOST_REASONS) {
        writeln!(out, "declined {count} times: {}", excerpt(reason, 200))?;
    }
    let features = report.features().map(|(feature, ..)| feature);
    let culprits = Vec::from_iter(features.filter(|feature| report.failed_alone.contains(feature)));
    for of_area in culprits.chunk_by(|a, b| a.area == b.area) {
        let names: Vec<&str> = of_area.iter().map(|feature| feature.name).collect();
        writeln!(out, "fails with {}: {}", of_area[0].area, names.join("; "))?;
    }

    let Counts { right, failed, declined } = Counts::of(&report.trials);
    let Report { cases, results, .. } = report;
    writeln!(
        out,
        "{label}: {right} queries right ({results} results), {failed} failed, {declined} declined, in {cases} cases"
    )?;
    if report.has_hung() {
        writeln!(out, "it hung, so the remaining cases were not run")?;
    }
    if right + failed == 0 {
        eprintln!("warning: {label} declined every query, so nothing was tested");
    }
    print(&out)
}

fn print_counterexample(found: &Counterexample, args: &Args, crashes: Option<u32>) -> Result<()> {
    const MOST_LINES: usize = 200;
    let mut out = String::new();
    let text = found.case.text();
    writeln!(out, "\nThe smallest failing workload, cut from the case {}:\n", found.case.name)?;
    match text.lines().count() {
        ..=MOST_LINES => writeln!(out, "{text}")?,
        lines => writeln!(out, "It has {lines} lines, so the fault seems to need many events.\n")?,
    }
    writeln!(out, "{}", found.failure)?;
    if let Some(difference) = &found.difference {
        writeln!(out, "{difference}")?;
    }
    print(&out)?;
    let path = save(&text, args)?;
    let next_step = match crashes {
        Some(count) => {
            format!("`cepbench run` with `-e` and `--crashes {count}`, for the same crashes")
        }
        None => "`cepbench results` with and without `-e`, or to `cepbench trace`".to_string(),
    };
    print(&format!("\nSaved as {path}\nGive it to {next_step}.\n"))
}

/// Gives the path to print. The file is named by its contents, so that it replaces no other.
fn save(workload: &str, args: &Args) -> Result<String> {
    let path = args.out.join(format!("failure-{}.toml", &sha256(workload)[..8]));
    write_whole(&path, workload.as_bytes())?;
    Ok(printable(&path.display().to_string()))
}
