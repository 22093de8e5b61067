use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::text::{counted, format_duration, with_thousands};

/// What an input holds. It names no path, since result sets store it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// Those that engines see: late ones are not counted.
    pub events: u64,
    pub late: u64,
    /// Both are 0 when there are no events.
    pub earliest_ns: i64,
    pub latest_ns: i64,
    /// The workload's own or, failing that, the largest disorder.
    pub max_delay_ns: i64,
    /// How often the watermark advances, where the workload limits that.
    #[serde(default)]
    pub heartbeat_ns: Option<i64>,
    pub last_arrival_ns: u64,
    /// In hex, of each event's stream, time and values, in order.
    pub sha256: String,
    /// The events of each stream.
    pub mix: IndexMap<String, u64>,
    /// Events that arrived after one with a greater time, yet were not late.
    pub out_of_order: u64,
    /// Among all arrivals, the late ones too.
    pub largest_disorder_ns: i64,
    /// In the order in which they begin; empty when the sources have none.
    pub phases: Vec<Phase>,
    /// Lines above a file's header, such as a title, which are not events.
    #[serde(default)]
    pub title_lines: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phase {
    pub name: String,
    pub first_id: u64,
}

impl Survey {
    /// What the user should know before trusting results on this input.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.events == 0 {
            warnings.push("the input has no events".to_string());
        }
        if self.title_lines > 0 {
            warnings.push(format!(
                "skipped {} above the header; set `skip_lines` to do so without a warning",
                counted(self.title_lines as usize, "line")
            ));
        }
        if self.late > 0 {
            warnings.push(format!(
                "dropped {} of {}; max_delay = \"{}\" would keep them all",
                counted(self.late as usize, "late event"),
                with_thousands(self.events.saturating_add(self.late)),
                format_duration(self.largest_disorder_ns)
            ));
        }
        warnings
    }
}
