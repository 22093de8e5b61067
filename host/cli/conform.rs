use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;

use super::measuring_args::positive_duration_ns;
use super::{Exit, print};
use crate::conformance::{Case, Counterexample, Examiner, Outcome, Report};
use crate::engine::Engine;
use crate::files::{sha256, write_whole};
use crate::report::plain_table;
use crate::text::{excerpt, parse_bytes, printable};
use crate::worker::Harness;

/// Test an engine against the oracle, and show the smallest workload that it fails
///
/// It runs the built-in cases and random ones, each at batch sizes 1, 7 and 20000, and prints what
/// the engine supports, feature by feature. Declining a query is not a failure.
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

    /// How long one call into the engine may take
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = positive_duration_ns)]
    timeout: u64,

    /// The most memory that the engine may have
    #[arg(long, value_name = "SIZE", default_value = "2GiB", value_parser = parse_bytes)]
    memory_limit: u64,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let engine = Engine::named(&args.engine)?;
    let mut harness = Harness::of_this_program()?;
    (harness.limits.call_ns, harness.limits.memory_bytes) = (args.timeout, args.memory_limit);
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

    let examiner = Examiner { results: &|input| harness.results(&engine, input) };
    let fixed = [Case::fixed(), vec![Case::long()]].concat();
    let total = fixed.len() + args.random as usize;
    let random = (0..args.random).map(|number| Case::random(args.seed.wrapping_add(number.into())));
    let progress = ProgressBar::new(total as u64);
    let report = examiner.examine(fixed.into_iter().chain(random), &|| progress.inc(1));
    progress.finish_and_clear();
    let report = report?;
    print_report(&report, &label, total)?;

    let Some(smallest) =
        report.counterexamples.into_iter().min_by_key(|each| each.case.text().len())
    else {
        return Ok(Exit::Success);
    };
    eprintln!("shrinking a failure in the case {}", smallest.case.name);
    print_counterexample(&examiner.shrink(smallest)?, &args)?;
    Ok(Exit::Failure)
}

fn print_report(report: &Report, label: &str, total_cases: usize) -> Result<()> {
    const MOST_REASONS: usize = 8;
    let rows = report.features().into_iter().map(|tally| {
        let words =
            [tally.feature.area.into(), tally.feature.name.into(), tally.support.to_string()];
        let counts = [tally.right, tally.failed, tally.declined].map(|count| count.to_string());
        [words, counts].concat()
    });
    let headings = ["area", "feature", "supported", ">right", ">failed", ">declined"];
    let mut out = plain_table(&headings, rows) + "\n";
    for (reason, count) in report.reasons().into_iter().take(MOST_REASONS) {
        writeln!(out, "declined {count} times: {}", excerpt(reason, 200))?;
    }

    let right = report.count(|outcome| *outcome == Outcome::Right);
    let failed = report.count(|outcome| *outcome == Outcome::Failed);
    let declined = report.queries.len() - right - failed;
    let Report { cases, results, .. } = report;
    writeln!(
        out,
        "{label}: {right} queries right ({results} results), {failed} failed, {declined} declined, in {cases} cases"
    )?;
    if *cases < total_cases {
        writeln!(out, "it hung, so {} cases were not run", total_cases - cases)?;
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
    // Named by its contents, so that it replaces no other file.
    let path = args.out.join(format!("failure-{}.toml", &sha256(&text)[..8]));
    write_whole(&path, text.as_bytes())?;
    print(&format!(
        "\nSaved as {}\nGive it to `cepbench results` with and without `-e`, or to `cepbench trace`.\n",
        printable(&path.display().to_string())
    ))
}
