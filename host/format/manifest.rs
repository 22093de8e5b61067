//! `manifest.json`: what a result set measures, and how. Files are named by hash, never by path.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::capacity::Capacity;
use super::description::Loaded;
use super::entry::Entry;
use super::fuel_prices::FuelPrices;
use super::limits::Limits;
use super::machine::Machine;
use super::recovery::{Crashes, MOST_CRASHES};
use super::scenario::Scenario;
use super::spread::MOST_THREADS;
use super::status::Failure;
use crate::text::printable;

const MOST_RUNS: u32 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The format that its files are in. Older ones are migrated as they are read.
    pub format: u32,
    /// In RFC 3339, UTC.
    pub created: String,
    pub versions: Versions,
    /// Where the set was begun. Each round names its own.
    pub machine: Machine,
    pub settings: Settings,
    /// Present in a part of a result set, which `merge` joins to the others.
    pub shard: Option<Shard>,
    pub engines: Vec<EngineRecord>,
    pub scenarios: Vec<Scenario>,
    pub capacity: Option<Capacity>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Versions {
    pub cepbench: String,
    /// As [`METHOD`](super::METHOD) was then.
    pub method: u32,
    pub wasmtime: String,
    pub compiler_settings: String,
    pub is_debug_build: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Flat-out runs of each cell.
    pub runs: u32,
    pub paced_runs: u32,
    pub counts_fuel: bool,
    pub limits: Limits,
    /// The response time that `deadline_misses` and `deadline_overrun` are measured against.
    pub deadline_ns: u64,
    /// Metrics with their weights.
    pub rank_by: IndexMap<String, f64>,
    /// The label of the engine that ratios are to. With none, they are to the best.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<String>,
}

/// Part `index` of `count`, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineRecord {
    pub label: String,
    pub sha256: String,
    pub options: Vec<(String, String)>,
    /// False for a program.
    pub is_sandboxed: bool,
    /// What it is called in the `own.NAME` keys of a workload.
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<Entry>,
    #[serde(default = "FuelPrices::of_format_1")]
    pub fuel_prices: FuelPrices,
    #[serde(flatten)]
    pub loaded: Loaded,
    /// Present if it failed before it was given any workload.
    pub failure: Option<Failure>,
}

impl Manifest {
    /// Each scenario with each of its rounds' numbers, that this set or shard is to hold.
    ///
    /// A shard takes whole rounds, so that the engines compared in one always share a machine.
    pub fn planned_rounds(&self) -> impl Iterator<Item = (usize, u32)> + use<> {
        let (rounds, shard) = (self.settings.rounds(), self.shard);
        let all = (0..self.scenarios.len()).flat_map(move |s| (0..rounds).map(move |r| (s, r)));
        all.skip(shard.map_or(0, |s| s.index as usize))
            .step_by(shard.map_or(1, |s| s.count as usize))
    }

    /// The first way in which the two do not plan the same measurements, in words.
    pub fn mismatch(&self, other: &Manifest) -> Option<String> {
        let labels = |m: &Manifest| m.engines.iter().map(|e| e.label.clone()).collect::<Vec<_>>();
        let titles = |m: &Manifest| m.scenarios.iter().map(Scenario::title).collect::<Vec<_>>();
        let mut engines = self.engines.iter().zip(&other.engines);
        let mut scenarios = self.scenarios.iter().zip(&other.scenarios);
        if self.versions != other.versions {
            Some("the versions of cepbench or wasmtime differ".to_string())
        } else if self.settings != other.settings {
            Some(format!(
                "the settings differ in {}",
                self.settings.first_difference(&other.settings)
            ))
        } else if labels(self) != labels(other) {
            Some(format!("the engines differ: {:?} and {:?}", labels(self), labels(other)))
        } else if titles(self) != titles(other) {
            Some("the workloads or their sweeps differ".to_string())
        } else if let Some((a, _)) =
            engines.find(|(a, b)| (&a.sha256, &a.options) != (&b.sha256, &b.options))
        {
            Some(format!("the files of the engine `{}` differ", printable(&a.label)))
        } else if scenarios.clone().any(|(a, b)| a.crashes != b.crashes) {
            Some("the settings differ in --crashes or --checkpoint-every".to_string())
        } else {
            let (a, _) = scenarios.find(|(a, b)| a != b)?;
            Some(format!("the text, params, input or pacing of {} differ", a.title()))
        }
    }

    /// A manifest may be a stranger's, and its hashes become file names.
    ///
    /// # Errors
    /// If it holds what no run could have written.
    pub fn validate(&self) -> Result<()> {
        ensure!(self.format > 0, "there is no format 0");
        let of_scenarios = self.scenarios.iter().flat_map(|scenario| {
            let inputs = scenario.inputs.iter().map(|input| &input.sha256);
            let events = scenario.stored_events().map(|events| &events.sha256);
            inputs.chain(events).chain([&scenario.workload_sha256, &scenario.queries_sha256])
        });
        for hash in of_scenarios.chain(self.engines.iter().map(|engine| &engine.sha256)) {
            let is_hash = hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
            ensure!(is_hash, "`{}` is not a SHA-256 hash", printable(hash));
        }
        ensure!(
            (1..=MOST_RUNS).contains(&self.settings.rounds()),
            "the runs are not from 1 to {MOST_RUNS}"
        );
        ensure!(
            self.shard.is_none_or(|shard| shard.index < shard.count),
            "the shard is out of range"
        );
        for scenario in &self.scenarios {
            let is_batched =
                scenario.batch_size > 0 && scenario.pacing.is_none_or(|p| p.batch_size > 0);
            ensure!(
                scenario.crashes.is_none_or(Crashes::is_valid),
                "{} needs 1 to {MOST_CRASHES} crashes, and a checkpoint interval above 0",
                scenario.title()
            );
            ensure!(is_batched, "{} has a batch size of 0", scenario.title());
            ensure!(
                scenario.threads.is_none_or(|threads| (1..=MOST_THREADS).contains(&threads)),
                "the threads of {} are not from 1 to {MOST_THREADS}",
                scenario.title()
            );
        }
        let mut probes = self.capacity.iter().flat_map(|capacity| &capacity.probes);
        ensure!(
            probes.all(|probe| probe.scenario < self.scenarios.len()),
            "a probe has no scenario"
        );
        Ok(())
    }
}

impl EngineRecord {
    /// Whether the set holds its code. Of a program or an installed engine it has only the hash.
    pub fn is_stored(&self) -> bool {
        self.is_sandboxed && self.entry.is_none()
    }

    /// Whether it is a yardstick that gives no answers.
    pub fn is_baseline(&self) -> bool {
        self.loaded.description.baseline
    }
}

impl Settings {
    /// A round holds at most one run of each kind.
    pub fn rounds(&self) -> u32 {
        self.runs.max(self.paced_runs)
    }

    /// By the flag that sets it.
    fn first_difference(&self, other: &Settings) -> &'static str {
        let (own, others) = (self.limits, other.limits);
        let flags = [
            (self.runs != other.runs, "--runs"),
            (self.paced_runs != other.paced_runs, "--paced-runs or --no-pace"),
            (self.counts_fuel != other.counts_fuel, "--no-fuel"),
            (own.call_ns != others.call_ns, "--timeout"),
            (own.pass_ns != others.pass_ns, "--pass-timeout"),
            (own.memory_bytes != others.memory_bytes, "--memory-limit"),
            (own.oracle_bytes != others.oracle_bytes, "--oracle-memory"),
            (own.least_time_ns != others.least_time_ns, "--least-time"),
            (self.deadline_ns != other.deadline_ns, "--deadline"),
            (self.baseline != other.baseline, "--baseline"),
        ];
        flags.into_iter().find(|(differs, _)| *differs).map_or("--rank-by", |(_, flag)| flag)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let numbers =
            text.split_once('/').and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
        match numbers {
            Some((index, count)) if index < count => Ok(Shard { index, count }),
            _ => Err("write I/N, where I counts from 0 and is below N, as in 0/4".to_string()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
