//! A scenario: a workload with its params, and where its events and queries are kept.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::cut::Cut;
use super::pacing::Pacing;
use super::recovery::Crashes;
use super::spread::THREADS_PARAM;
use super::survey::Survey;
use crate::text::printable;

type Params = IndexMap<String, String>;

/// A workload with its params. With an engine it makes a cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub workload: String,
    pub description: String,
    pub workload_sha256: String,
    pub queries_sha256: String,
    /// The files that the workload read.
    pub inputs: Vec<InputFile>,
    pub events: EventSource,
    /// The params that tell it from other scenarios of the same workload.
    pub swept: Params,
    /// All that differ from the workload's defaults, and then all that are in effect.
    pub set: Params,
    pub params: Params,
    pub batch_size: usize,
    pub cut: Cut,
    /// As `--threads` gave it. It is then among the swept params too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threads: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crashes: Option<Crashes>,
    pub pacing: Option<Pacing>,
    pub survey: Survey,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputFile {
    /// As the stored workload writes it.
    pub name: String,
    pub sha256: String,
    pub bytes: u64,
    /// Whether the set can be run again without a copy of it.
    pub is_stored: bool,
}

/// Where the events come from when the set is run again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventSource {
    /// The workload's own sources. Any files that they read were too large to store.
    Workload,
    /// The set holds the events, and the workload's sources are not used.
    Stored(StoredEvents),
    /// The workload's own sources, read as release 0.1 read them. Each file is stored whole, or left out.
    #[serde(rename = "format-1-sources")]
    Format1Sources,
}

/// A Parquet file of events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredEvents {
    pub sha256: String,
    pub bytes: u64,
    pub events: u64,
    /// Those of all streams, each name once.
    pub fields: Vec<String>,
}

/// A query as reports show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryRecord {
    pub name: String,
    /// `select`, `window`, `join` or `pattern`.
    pub kind: String,
    pub text: String,
    pub emit: bool,
}

impl Scenario {
    pub fn stored_events(&self) -> Option<&StoredEvents> {
        match &self.events {
            EventSource::Stored(events) => Some(events),
            EventSource::Workload | EventSource::Format1Sources => None,
        }
    }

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

    /// What scenarios have in common that differ only in their threads.
    pub fn title_without_threads(&self) -> String {
        let others = self.swept.iter().filter(|(key, _)| *key != THREADS_PARAM);
        let others: Vec<String> = others.map(|(key, value)| format!("{key}={value}")).collect();
        printable(format!("{} {}", self.workload, others.join(";")).trim_end())
    }
}
