use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;

use super::measuring_args::positive_duration_ns;
use super::{Exit, print};
use crate::conformance::{Case, Counterexample, Counts, Examiner, Report};
use crate::engine::Engine;
use crate::files::{sha256, write_whole};
use crate::report::plain_table;
use crate::text::{excerpt, parse_bytes, printable};
use crate::worker::{Harness, Session};
use crate::workload::Input;

/// Test an engine against the oracle, and show the smallest workload that it fails
///
/// It finds out which features the engine accepts by trying each alone. It then runs the built-in
/// cases, and random ones within what the engine accepts, each at batch sizes 1, 7 and 20000.
/// Declining a query is not a failure.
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
    match harness.load(&engine)? {
        Ok(loaded) if loaded.description.baseline => {
            eprintln!("warning: {label} is a baseline, which does not try to answer queries");
        }
        Ok(_) => {}
        Err(failure) => {
            print(&format!("{label} does not start: {failure}\n"))?;
            return Ok(Exit::Failure);
        }
    }

    let session = Session::new(&harness, &engine);
    let progress = ProgressBar::no_length();
    let examiner =
        Examiner { results: &|input| session.results(input), on_case: &|| progress.inc(1) };
    let report = examine(&examiner, &args, &progress);
    progress.finish_and_clear();
    let report = report?;
    print_report(&report, &label)?;

    if args.no_shrink && !report.counterexamples.is_empty() {
        for found in &report.counterexamples {
            let path = save(&found.case.text(), &args)?;
            print(&format!("fails the case {}: saved as {path}\n", found.case.name))?;
        }
        return Ok(Exit::Failure);
    }
    let Some(smallest) =
        report.counterexamples.into_iter().min_by_key(|each| each.case.text().len())
    else {
        return Ok(Exit::Success);
    };
    eprintln!("shrinking a failure in the case {}", smallest.case.name);
    let smallest = examiner.shrink(smallest)?;
    print_counterexample(&smallest, &args)?;
    let results = |input: &Input| Session::new(&harness, &engine).results(input);
    if !(Examiner { results: &results, ..examiner }).fails(&smallest.case)? {
        print(
            "A new process gets this workload right. The engine may keep state from earlier passes, \
             which `open` must clear, or may fail only at times.\n",
        )?;
    }
    Ok(Exit::Failure)
}

fn examine(examiner: &Examiner, args: &Args, progress: &ProgressBar) -> Result<Report> {
    let mut report = Report::default();
    let abilities = examiner.discover(&mut report)?;
    let fixed = [Case::fixed(), vec![Case::long()]].concat();
    let seeds = (0..args.random).map(|number| args.seed.wrapping_add(number.into()));
    progress.set_length((report.cases + fixed.len() + seeds.len()) as u64);
    let random = seeds.map(|seed| Case::random(seed, &abilities));
    examiner.examine(fixed.into_iter().chain(random), &mut report)?;
    Ok(report)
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

fn print_counterexample(found: &Counterexample, args: &Args) -> Result<()> {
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
    print(&format!(
        "\nSaved as {path}\nGive it to `cepbench results` with and without `-e`, or to `cepbench trace`.\n"
    ))
}

/// Gives the path to print. The file is named by its contents, so that it replaces no other.
fn save(workload: &str, args: &Args) -> Result<String> {
    let path = args.out.join(format!("failure-{}.toml", &sha256(workload)[..8]));
    write_whole(&path, workload.as_bytes())?;
    Ok(printable(&path.display().to_string()))
}
