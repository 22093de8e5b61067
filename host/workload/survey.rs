//! The first pass over an input, which checks all of it and measures what it holds.

use anyhow::{Result, ensure};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Workload;
use crate::events::source::Source;
use crate::model::{Event, Value};
use crate::query;
use crate::text::format_duration;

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
                counted(self.title_lines, "line")
            ));
        }
        if self.late > 0 {
            warnings.push(format!(
                "dropped {} of {}; max_delay = \"{}\" would keep them all",
                counted(self.late, "late event"),
                self.events.saturating_add(self.late),
                format_duration(self.largest_disorder_ns)
            ));
        }
        warnings
    }
}

fn counted(count: u64, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

impl Workload {
    /// Reads or generates the whole input once.
    ///
    /// # Errors
    /// Names the file, line and column of a bad cell. Refuses times so extreme that the queries'
    /// spans would overflow.
    pub fn survey(&self) -> Result<Survey> {
        const HASH_CHUNK_BYTES: usize = 16 << 10;
        let mut pass = self.pass(self.max_delay_ns);
        let (mut hash, mut unhashed) = (Sha256::new(), Vec::new());
        let mut mix = vec![0; self.network.streams.len()];
        let (mut phases, mut phase_names, mut last_phase) = (Vec::new(), IndexSet::new(), None);
        let (mut earliest_ns, mut latest_ns, mut last_arrival_ns) = (i64::MAX, i64::MIN, 0);
        while let Some(arrival) = pass.next()? {
            let event = &arrival.event;
            mix[event.stream as usize] += 1;
            earliest_ns = earliest_ns.min(event.time_ns);
            latest_ns = latest_ns.max(event.time_ns);
            last_arrival_ns = event.arrival_ns;
            if arrival.phase != last_phase {
                last_phase = arrival.phase;
                let name = arrival.phase.filter(|name| phase_names.insert(*name));
                phases.extend(name.map(|name| Phase { name: name.into(), first_id: event.id }));
            }
            encode(event, &mut unhashed);
            if unhashed.len() >= HASH_CHUNK_BYTES {
                hash.update(&unhashed);
                unhashed.clear();
            }
        }
        if pass.events == 0 {
            (earliest_ns, latest_ns) = (0, 0);
        }
        let largest_disorder_ns = i64::try_from(pass.largest_disorder_ns).unwrap_or(i64::MAX);
        let survey = Survey {
            events: pass.events,
            late: pass.late,
            earliest_ns,
            latest_ns,
            max_delay_ns: self.max_delay_ns.unwrap_or(largest_disorder_ns),
            heartbeat_ns: self.heartbeat_ns,
            last_arrival_ns,
            sha256: hex::encode(hash.chain_update(&unhashed).finalize()),
            mix: self.network.streams.iter().map(|stream| stream.name.clone()).zip(mix).collect(),
            out_of_order: pass.out_of_order,
            largest_disorder_ns,
            phases,
            title_lines: self.sources.iter().map(Source::title_lines).sum(),
        };
        self.check_range(&survey)?;
        Ok(survey)
    }

    /// Lets the oracle and engines add spans to times, and subtract times, without a check.
    fn check_range(&self, survey: &Survey) -> Result<()> {
        let mut reaches_ns: Vec<i128> = Vec::new();
        let mut schedule_ns = 0;
        for query in &self.network.queries {
            let upstream = query.sources().into_iter().map(|source| match source {
                query::Source::Raw(_) => 0,
                query::Source::Derived(query) => reaches_ns[query as usize],
            });
            reaches_ns.push(upstream.max().unwrap_or(0) + i128::from(query.reach_ns()));
            schedule_ns = query.start_ns.max(query.stop_ns).unwrap_or(0).max(schedule_ns);
        }
        let reach_ns = reaches_ns.into_iter().max().unwrap_or(0);
        let (earliest_ns, latest_ns) =
            (i128::from(survey.earliest_ns), i128::from(survey.latest_ns));
        let extremes = [
            earliest_ns - reach_ns,
            earliest_ns + i128::from(schedule_ns),
            latest_ns + reach_ns,
            i128::abs(latest_ns - earliest_ns),
        ];
        ensure!(
            extremes.iter().all(|ns| ns.abs() < i64::MAX.into()),
            "{}: the events' times, from {earliest_ns} to {latest_ns} ns, and the queries' spans \
             must fit in 64 bits of nanoseconds, which is the years 1678 to 2262 and at most 292 \
             years apart; check `time_unit`, or shorten the spans",
            self.origin
        );
        Ok(())
    }
}

fn encode(event: &Event, bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(&event.stream.to_le_bytes());
    bytes.extend_from_slice(&event.time_ns.to_le_bytes());
    for value in &event.values {
        match value {
            Value::Null => bytes.push(0),
            Value::Bool(flag) => bytes.push(1 + u8::from(*flag)),
            Value::Int(number) => {
                bytes.push(3);
                bytes.extend_from_slice(&number.to_le_bytes());
            }
            Value::Float(number) => {
                bytes.push(4);
                bytes.extend_from_slice(&number.to_le_bytes());
            }
            Value::String(text) => {
                bytes.push(5);
                bytes.extend_from_slice(text.as_bytes());
                // UTF-8 never holds this byte, so it marks the end.
                bytes.push(0xff);
            }
        }
    }
}
