//! A workload's `[pace]` table.

use serde::{Deserialize, Serialize};

use super::limits;
use crate::document::{Node, Parsed};
pub use crate::format::{Due, Tempo};

pub const KEYS: [&str; 7] =
    ["interval", "rate", "speed", "random", "due", "batch_size", "duration"];
pub const DUES: [(&str, Due); 2] = [("batch", Due::Batch), ("event", Due::Event)];

/// When a paced run sends its batches. Pacing never changes an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    /// None leaves the choice to the harness.
    pub tempo: Option<Tempo>,
    pub due: Due,
    /// Events in a batch of the paced run, where that differs from the flat-out run.
    pub batch_size: Option<usize>,
    /// The paced run takes only the events that are due within this time.
    pub duration_ns: Option<u64>,
}

impl Pace {
    pub(super) fn parse(table: &Node) -> Parsed<Pace> {
        table.allow(&KEYS)?;
        let random = table.read("random", Node::flag)?.unwrap_or(false);
        let tempo = match table.one_of(&["interval", "rate", "speed"])? {
            Some(interval) if &*interval.key == "interval" => {
                let mean_ns = interval.positive_duration_ns()?.unsigned_abs();
                Some(Tempo::Interval { mean_ns, random })
            }
            Some(rate) if &*rate.key == "rate" => {
                Some(Tempo::Rate { per_second: rate.positive()?, random })
            }
            _ if random => return Err(table.fault("`random` needs an `interval` or a `rate`")),
            Some(speed) => Some(Tempo::Replay { speed: speed.positive()? }),
            None => None,
        };
        let batch_size = table.read("batch_size", |size| size.count(1..=limits::BATCH_SIZE))?;
        Ok(Pace {
            tempo,
            due: table.read("due", |due| due.word(&DUES))?.unwrap_or_default(),
            batch_size: batch_size.map(|size| size as usize),
            duration_ns: table.read("duration", Node::positive_duration_ns)?.map(i64::unsigned_abs),
        })
    }
}
