//! The one reading of a workload's sources, which checks all events and puts them on a tape.

use anyhow::{Result, ensure};
use indexmap::IndexSet;

use super::Workload;
use crate::events::source::Source;
use crate::events::{Pass, Recorder, Recording, in_batches};
use crate::files::sha256;
use crate::format::{Phase, Survey};
use crate::model::{Batch, Event};
use crate::query::{self, Network};

impl Workload {
    /// From now on the input is only its first so many arrivals, late ones included.
    pub fn truncate(&mut self, events: u64) {
        self.most_arrivals = self.most_arrivals.min(events);
        self.recording.take();
    }

    /// The first call reads or generates the whole input. No source is opened after that.
    ///
    /// # Errors
    /// Names the file, line and column of a bad cell. Refuses times so extreme that the queries'
    /// spans would overflow.
    pub fn recording(&self) -> Result<&Recording> {
        if let Some(recording) = self.recording.get() {
            return Ok(recording);
        }
        let recording = self.record()?;
        let Survey { earliest_ns, latest_ns, .. } = recording.survey;
        check_range(&self.origin, &self.network, earliest_ns, latest_ns)?;
        Ok(self.recording.get_or_init(|| recording))
    }

    /// # Errors
    /// As [`Workload::recording`].
    pub fn survey(&self) -> Result<Survey> {
        Ok(self.recording()?.survey.clone())
    }

    /// The events that are not late, numbered, in arrival order.
    pub fn events(&self, survey: &Survey) -> impl Iterator<Item = Result<Event>> + use<> {
        let recording = self.recording.get().expect("the workload has been surveyed");
        recording.tape.events().take(survey.events as usize)
    }

    /// The events in batches of `batch_size`, the last of which may be smaller.
    pub fn batches(
        &self,
        survey: &Survey,
        batch_size: usize,
    ) -> impl Iterator<Item = Result<Batch>> + use<> {
        in_batches(self.events(survey), survey, batch_size)
    }

    /// Equal for two workloads only if they have the same events, whatever their queries.
    pub fn events_key(&self) -> String {
        let Workload { sources_sha256, max_delay_ns, heartbeat_ns, most_arrivals, .. } = self;
        let limits = (max_delay_ns, heartbeat_ns, most_arrivals);
        sha256(format!("{sources_sha256} {limits:?} {:?} {:?}", self.network.streams, self.files()))
    }

    fn record(&self) -> Result<Recording> {
        let streams = &self.network.streams;
        let mut pass = Pass::new(&self.sources, streams, self.most_arrivals, self.max_delay_ns);
        let mut recorder = Recorder::new(streams, self.batch_size)?;
        let mut phases = Vec::new();
        let mut phase_names = IndexSet::new();
        let mut last_phase = None;
        while let Some(arrival) = pass.next()? {
            if arrival.phase != last_phase
                && let Some(name) = arrival.phase
                && phase_names.insert(name)
            {
                phases.push(Phase { name: name.into(), first_id: recorder.events() });
            }
            last_phase = arrival.phase;
            recorder.add(arrival.event)?;
        }
        let largest_disorder_ns = i64::try_from(pass.largest_disorder_ns).unwrap_or(i64::MAX);
        recorder.finish(&Survey {
            late: pass.late,
            max_delay_ns: self.max_delay_ns.unwrap_or(largest_disorder_ns),
            heartbeat_ns: self.heartbeat_ns,
            largest_disorder_ns,
            phases,
            title_lines: self.sources.iter().map(Source::title_lines).sum(),
            ..Survey::default()
        })
    }
}

/// Lets the oracle and engines add spans to times, and subtract times, without a check.
pub(super) fn check_range(
    origin: &str,
    network: &Network,
    earliest_ns: i64,
    latest_ns: i64,
) -> Result<()> {
    let mut reaches_ns: Vec<i128> = Vec::new();
    let mut schedule_ns = 0;
    for query in &network.queries {
        let upstream = query.sources().into_iter().map(|source| match source {
            query::Source::Raw(_) => 0,
            query::Source::Derived(query) => reaches_ns[query as usize],
        });
        reaches_ns.push(upstream.max().unwrap_or(0) + i128::from(query.reach_ns()));
        schedule_ns = query.start_ns.max(query.stop_ns).unwrap_or(0).max(schedule_ns);
    }
    let reach_ns = reaches_ns.into_iter().max().unwrap_or(0);
    let (earliest_ns, latest_ns) = (i128::from(earliest_ns), i128::from(latest_ns));
    let extremes = [
        earliest_ns - reach_ns,
        earliest_ns + i128::from(schedule_ns),
        latest_ns + reach_ns,
        i128::abs(latest_ns - earliest_ns),
    ];
    ensure!(
        extremes.iter().all(|ns| ns.abs() < i64::MAX.into()),
        "{origin}: the events' times, from {earliest_ns} to {latest_ns} ns, and the queries' spans \
         must fit in 64 bits of nanoseconds, which is the years 1678 to 2262 and at most 292 \
         years apart; check `time_unit`, or shorten the spans"
    );
    Ok(())
}
