use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::{Args as _, Command, FromArgMatches};
use indexmap::IndexMap;

use super::crash_args::CrashArgs;
use super::measuring_args::{LimitArgs, PaceArgs, StorageArgs, parse_sampling};
use super::workload_args::parse_assignment;
use super::{Exit, conclusion};
use crate::analysis::{Analysis, Metric, Source, parse_weights};
use crate::campaign::{
    CrashRequest, Observer, PaceChoice, Plan, Request, Supplies, conduct, find_engine,
    sweep_options, write_logs, write_profiles,
};
use crate::engine::Engine;
use crate::format::{MOST_THREADS, Settings, Shard};
use crate::live::{Dashboard, Progress, Quit};
use crate::record::{Claim, ResultSet, holds_result_set};
use crate::report::write_reports;
use crate::verify::Sampling;
use crate::worker::Harness;
use crate::workload;

const DEFAULT_SUITE: &str = "quick";
const DEFAULT_PACED_RUNS: u32 = 3;
const MOST_LIVE_NS: u64 = 3_600_000_000_000;

/// Verify, measure and compare engines
///
/// Every run is checked against the oracle. The exit status is 1 if an engine was wrong or failed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cepbench run
  cepbench run cepben/pattern -e reference -e mine.wasm --set batches=50 --sweep queries=1,10,100
  cepbench run trades.toml --runs 10 --rate 50000 --out results/trades")]
pub struct Args {
    /// Files or built-in names of workloads and suites [default: quick]
    #[arg(value_name = "WORKLOAD")]
    workloads: Vec<String>,

    /// A built-in name, a .wasm file or a folder of them, with options as in amedias:order=natural; or exec:PROGRAM, which is not sandboxed. LABEL=ENGINE names it
    /// [default: the built-in engines and those in ./engines]
    #[arg(short, long = "engine", value_name = "ENGINE")]
    engines: Vec<String>,

    /// Override a param, in each workload that has it
    #[arg(long, value_name = "K=V", value_parser = parse_assignment)]
    set: Vec<(String, String)>,

    /// Run with each of these values of a param, or with ENGINE:KEY=A,B of an engine's option; several sweeps give every combination
    #[arg(long, value_name = "K=A,B,..", value_parser = parse_assignment)]
    sweep: Vec<(String, String)>,

    /// Also run every query alone, with those that it reads, for a table of queries by engines
    #[arg(long)]
    each_query: bool,

    /// Spread each engine over so many threads, timed by the wall clock; several values are a sweep. Only 1 has paced runs
    #[arg(long, value_name = "N,..", value_delimiter = ',', conflicts_with = "live", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_THREADS)))]
    threads: Vec<u32>,

    /// Give ratios to this engine [default: the best]
    #[arg(long, value_name = "ENGINE")]
    baseline: Option<String>,

    /// Flat-out runs of each cell, each in a process of its own
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: u32,

    /// Paced runs of each cell [default: 3, or --runs if that is less]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=10_000))]
    paced_runs: Option<u32>,

    /// Leave out the paced runs, and with them the latencies
    #[arg(long, conflicts_with = "paced_runs")]
    no_pace: bool,

    /// Leave out the pass that counts fuel
    #[arg(long)]
    no_fuel: bool,

    /// Rank by these metrics with these weights, as in throughput=2,response_p99=1
    #[arg(long, value_name = "METRIC[=WEIGHT],..", default_value = "throughput", value_parser = parse_weights)]
    rank_by: IndexMap<String, f64>,

    #[command(flatten)]
    storage: StorageArgs,

    /// Finish the result set in --out, keeping what is done; repeat the command that began it, or
    /// give only --out
    #[arg(long, requires = "out")]
    resume: bool,

    /// Run only part I of N, from 0, for `merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Watch the paced runs on a dashboard and steer them; they then take the whole input
    #[arg(long, conflicts_with_all = ["no_pace", "shard", "verbose"])]
    live: bool,

    /// Also write each engine's profile, for profiler.firefox.com, into the result set
    #[arg(long)]
    profile: bool,

    /// Also write this share of each engine's results into the result set; 100% is all
    #[arg(long, value_name = "PERCENT", value_parser = parse_sampling)]
    log_results: Option<Sampling>,

    #[command(flatten)]
    crashes: CrashArgs,

    #[command(flatten)]
    pace: PaceArgs,

    #[command(flatten)]
    limits: LimitArgs,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let harness = Harness { limits: args.limits.limits(), ..Harness::of_this_program()? };
    if args.live {
        Dashboard::check_terminal()?;
    }
    let progress = Progress::start();
    let observer = &|step| progress.show(step);
    let claim = args.claim()?;
    let (mut set, supplies) = args.result_set(&harness, claim.folder(), observer)?;
    if args.storage.out.is_none() {
        let folder = set.folder().display();
        progress.say(&format!("If interrupted, finish with: cepbench run --resume --out {folder}"));
    }
    if !args.live {
        conduct(&harness, &mut set, &supplies, observer)?;
    } else if let Err(error) = conduct_live(&harness, &mut set, &supplies) {
        error.downcast::<Quit>()?;
        drop(progress);
        let analysis = Analysis::of(&set)?;
        write_reports(&analysis)?;
        conclusion::present(&analysis)?;
        return Ok(conclusion::exit(&analysis));
    }
    let analysis = conclusion::finish(&set)?;
    let mut extras = if args.profile {
        write_profiles(&harness, &set, &supplies, observer)?
    } else {
        Vec::new()
    };
    if let Some(sampling) = args.log_results {
        extras.extend(write_logs(&harness, &set, &supplies, sampling, observer)?);
    }
    drop(progress);

    conclusion::present(&analysis)?;
    extras.iter().for_each(|name| eprintln!("  with {name}"));
    Ok(conclusion::exit(&analysis))
}

fn conduct_live(harness: &Harness, set: &mut ResultSet, supplies: &Supplies) -> Result<()> {
    let dashboard = Arc::new(Dashboard::open()?);
    let harness = Harness { monitor: Some(dashboard.clone()), ..harness.clone() };
    conduct(&harness, set, supplies, &|step| dashboard.show(step))
}

impl Args {
    fn claim(&self) -> Result<Claim> {
        match self.storage.out.as_deref() {
            Some(folder) if self.resume && holds_result_set(folder) => Claim::begun(folder),
            Some(folder) if self.resume && !self.plans_anything()? => bail!(
                "{} holds no result set to resume; check its name, or say what to run",
                folder.display()
            ),
            chosen => Claim::vacant(chosen),
        }
    }

    fn result_set(
        &self,
        harness: &Harness,
        folder: &Path,
        observer: Observer,
    ) -> Result<(ResultSet, Supplies)> {
        if !holds_result_set(folder) {
            return Plan::new(harness, self.request()?, observer)?.begin(folder);
        }
        if self.plans_anything()? {
            return Plan::new(harness, self.request()?, observer)?.resume(folder);
        }
        let set = ResultSet::open(folder)?;
        ensure!(
            set.manifest.capacity.is_none() || set.is_sealed(),
            "{} is an unfinished search, which cannot be resumed; run `capacity` again",
            folder.display()
        );
        Ok((set, Supplies::default()))
    }

    /// Whether any argument says what to measure, and so has to agree with a set that is resumed.
    fn plans_anything(&self) -> Result<bool> {
        let bare = Args::from_arg_matches(
            &Args::augment_args(Command::new("run")).get_matches_from(["run"]),
        )?;
        let names = [self.workloads.len(), self.engines.len(), self.set.len(), self.sweep.len()];
        if names != [0; 4]
            || self.each_query
            || !self.threads.is_empty()
            || self.crashes.request().is_some()
        {
            return Ok(true);
        }
        let (own, usual) = (self.request()?, bare.request()?);
        Ok((own.settings, own.pace, own.shard) != (usual.settings, usual.pace, None))
    }

    /// Whether some scenario has one thread. No other has paced runs.
    fn allows_pacing(&self, pace: PaceChoice) -> Result<bool> {
        const ONLY_ONE: &str = "only one thread has paced runs";
        if self.threads.iter().all(|&threads| threads == 1) {
            return Ok(true);
        }
        for name in self.rank_by.keys() {
            ensure!(
                !Metric::judged(name)?.is_paced(),
                "{ONLY_ONE}, so rank by another metric than `{name}`"
            );
        }
        let has_one = self.threads.contains(&1);
        let asks_for_pacing = pace != PaceChoice::default() || self.paced_runs > Some(0);
        ensure!(
            has_one || !asks_for_pacing,
            "{ONLY_ONE}; add 1 to --threads, or leave out the pacing flags"
        );
        Ok(has_one)
    }

    fn crash_request(&self) -> Result<Option<CrashRequest>> {
        let request = self.crashes.request();
        ensure!(
            request.is_none() || self.threads.iter().all(|&threads| threads == 1),
            "crashes are measured on one thread; run --crashes and --threads apart"
        );
        for name in self.rank_by.keys() {
            ensure!(
                request.is_some() || Metric::judged(name)?.source() != Source::Recovery,
                "`{name}` comes from passes with crashes; add --crashes 3, or rank by another metric"
            );
        }
        Ok(request)
    }

    fn request(&self) -> Result<Request> {
        let names = if self.workloads.is_empty() {
            &[DEFAULT_SUITE.to_string()][..]
        } else {
            &self.workloads
        };
        let selections: Result<Vec<_>> = names.iter().map(|name| workload::select(name)).collect();
        let mut sweep = IndexMap::new();
        for (key, list) in &self.sweep {
            let values: Vec<String> =
                list.split(',').map(|value| value.trim().to_string()).collect();
            ensure!(
                values.iter().all(|v| !v.is_empty()),
                "the sweep of `{key}` has an empty value; write {key}=A,B"
            );
            ensure!(
                sweep.insert(key.clone(), values).is_none(),
                "`{key}` is swept twice; give one list"
            );
        }
        let mut pace = self.pace.choice();
        let mut paced_runs = if self.no_pace { 0 } else { self.runs.min(DEFAULT_PACED_RUNS) };
        if self.live {
            (pace.duration_ns, paced_runs) = (pace.duration_ns.or(Some(MOST_LIVE_NS)), 1);
        }
        let mut paced_runs = self.paced_runs.unwrap_or(paced_runs);
        if !self.allows_pacing(pace)? {
            paced_runs = 0;
        }
        if paced_runs == 0 {
            ensure!(
                pace == PaceChoice::default(),
                "pacing flags do nothing without paced runs; leave out them or --no-pace"
            );
            for name in self.rank_by.keys() {
                ensure!(
                    !Metric::judged(name)?.is_paced(),
                    "`{name}` comes from paced runs; rank by another metric, or leave out --no-pace"
                );
            }
        }
        let (runs, counts_fuel, rank_by) = (self.runs, !self.no_fuel, self.rank_by.clone());
        let engines = sweep_options(Engine::select(&self.engines)?, &mut sweep)?;
        let baseline =
            self.baseline.as_ref().map(|name| find_engine(&engines, name)).transpose()?;
        let baseline = baseline.map(|place| engines[place].label.clone());
        Ok(Request {
            selections: selections?.concat(),
            set: self.set.iter().cloned().collect(),
            sweep,
            each_query: self.each_query,
            threads: self.threads.clone(),
            crashes: self.crash_request()?,
            engines,
            settings: Settings {
                runs,
                paced_runs,
                counts_fuel,
                rank_by,
                baseline,
                ..self.pace.settings(&self.limits)
            },
            pace,
            shard: self.shard,
            most_stored_bytes: self.storage.store_inputs_up_to,
        })
    }
}
