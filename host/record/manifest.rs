//! `manifest.json`: what a result set measures, and how. Files are named by hash, never by path.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::engine::{WASMTIME_VERSION, compiler_settings};
use crate::format::{Cut, Failure, Limits, Loaded, Machine, Pacing};
use crate::text::printable;
use crate::workload::{Params, Survey};

/// Rises when an older program would misread a result set. Every earlier format must still open.
pub const FORMAT: u32 = 2;

const MOST_RUNS: u32 = 10_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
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
    /// Rises when cepbench changes what a figure measures.
    #[serde(default = "first_method")]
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
    /// False for a program, of which the set holds only the hash.
    pub is_sandboxed: bool,
    /// What it is called in the `own.NAME` keys of a workload.
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<crate::format::Entry>,
    #[serde(default = "crate::format::FuelPrices::of_format_1")]
    pub fuel_prices: crate::format::FuelPrices,
    #[serde(flatten)]
    pub loaded: Loaded,
    /// Present if it failed before it was given any workload.
    pub failure: Option<Failure>,
}

/// A workload with its params. With an engine it makes a cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub workload: String,
    pub description: String,
    pub workload_sha256: String,
    pub queries_sha256: String,
    pub inputs: Vec<InputFile>,
    /// The params that tell it from other scenarios of the same workload.
    pub swept: Params,
    /// All that differ from the workload's defaults, and then all that are in effect.
    pub set: Params,
    pub params: Params,
    pub batch_size: usize,
    pub cut: Cut,
    pub pacing: Option<Pacing>,
    pub survey: Survey,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputFile {
    /// As the stored workload writes it.
    pub name: String,
    pub sha256: String,
    pub bytes: u64,
    /// False for a big file, which is known by its hash alone.
    pub is_stored: bool,
}

/// A search for the highest load that meets an objective. Each probe is a scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Capacity {
    pub vary: Vary,
    pub objective: String,
    /// In the order made.
    pub probes: Vec<Probe>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Vary {
    Rate,
    Queries,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub scenario: usize,
    pub load: u64,
    pub mix: QueryMix,
    /// Why the load is too high, if it is.
    pub breach: Option<String>,
}

/// Queries by CEPBen's three kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QueryMix {
    pub filters: u64,
    pub transformations: u64,
    pub patterns: u64,
}

impl Manifest {
    /// Of a result set that is begun now, here.
    pub fn new(settings: Settings, engines: Vec<EngineRecord>) -> Manifest {
        Manifest {
            format: FORMAT,
            created: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            versions: Versions::this(),
            machine: Machine::this(),
            settings,
            shard: None,
            engines,
            scenarios: Vec::new(),
            capacity: None,
        }
    }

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
        } else {
            let (a, _) = scenarios.find(|(a, b)| a != b)?;
            Some(format!("the text, params, input or pacing of {} differ", a.title()))
        }
    }

    /// A manifest may be a stranger's, and its hashes become file names.
    pub(super) fn validate(&self) -> Result<()> {
        ensure!(self.format > 0, "there is no format 0");
        let of_scenarios = self.scenarios.iter().flat_map(|scenario| {
            let inputs = scenario.inputs.iter().map(|input| &input.sha256);
            inputs.chain([&scenario.workload_sha256, &scenario.queries_sha256])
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
            ensure!(is_batched, "{} has a batch size of 0", scenario.title());
        }
        let mut probes = self.capacity.iter().flat_map(|capacity| &capacity.probes);
        ensure!(
            probes.all(|probe| probe.scenario < self.scenarios.len()),
            "a probe has no scenario"
        );
        Ok(())
    }
}

fn first_method() -> u32 {
    1
}

impl Versions {
    pub fn this() -> Versions {
        Versions {
            cepbench: env!("CARGO_PKG_VERSION").to_string(),
            method: 2,
            wasmtime: WASMTIME_VERSION.to_string(),
            compiler_settings: compiler_settings(),
            is_debug_build: cfg!(debug_assertions),
        }
    }
}

impl EngineRecord {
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
            (self.deadline_ns != other.deadline_ns, "--deadline"),
            (self.baseline != other.baseline, "--baseline"),
        ];
        flags.into_iter().find(|(differs, _)| *differs).map_or("--rank-by", |(_, flag)| flag)
    }
}

impl Scenario {
    /// The swept params as `k=v`, joined by `;`.
    pub fn swept_text(&self) -> String {
        self.swept.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(";")
    }

    /// All that decides where batches end and what their watermarks are.
    pub fn batching(&self) -> (usize, i64, Option<i64>) {
        (self.batch_size, self.survey.max_delay_ns, self.survey.heartbeat_ns)
    }

    /// Printable, and distinct within a result set.
    pub fn title(&self) -> String {
        printable(format!("{} {}", self.workload, self.swept_text()).trim_end())
    }
}

impl Capacity {
    /// The probe with the highest load that met the objective.
    pub fn highest(&self) -> Option<&Probe> {
        self.probes.iter().filter(|probe| probe.breach.is_none()).max_by_key(|probe| probe.load)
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
