//! One pass of one instance: makes the contract's calls in order, and keeps the engine's clock.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Result, bail};

use super::bench::Bench;
use super::feed::Parcel;
use super::frontier::Frontier;
use super::held_input::HeldInput;
use super::inbox::Inbox;
use super::method::{Readings, Times};
use super::reader::{Intake, ResultReader};
use super::roster::Roster;
use super::watch::Call;
use crate::engine::Instance;
use crate::format::{Declined, Failure, Run, Sample, Status, Wording};
use crate::query::Source;

/// `statistics` is on the clock, so it is called seldom enough not to show in a throughput.
const MOST_SAMPLES: u64 = 99;
const LEAST_EVENTS_BETWEEN_SAMPLES: u64 = 4096;
const MOST_DECLINED_LISTED: usize = 1000;
const MOST_WORDING_BYTES: usize = 256 << 10;

/// A pass whose answer has not been verified yet.
pub(crate) struct Finished {
    pub run: Run,
    /// The first result that came before it was decidable.
    pub premature: Option<Failure>,
}

pub(crate) struct Driver<'a, R> {
    pub reader: R,
    /// The clock's reading at which the schedule's time is 0. Results are stamped in that time.
    pub(super) origin_ns: u64,
    pub(super) bench: &'a Bench<'a>,
    pub(super) instance: Box<dyn Instance>,
    pub(super) inbox: Arc<Mutex<Inbox>>,
    pub(super) intake: Intake,
    pub(super) roster: Roster,
    pub(super) held_input: HeldInput,
    /// The time from which queries' `start` and `stop` count.
    earliest_ns: i64,
    pub(super) frontier: Frontier,
    pub(super) run: Run,
    in_calls: Times,
    /// The readings when the engine's clock was started.
    at_start: Times,
    fuel_at_start: u64,
    next_sample_events: u64,
    wording_bytes: usize,
}

impl<'a, R: ResultReader> Driver<'a, R> {
    /// Starts an instance, and adds the queries that are there from the start.
    pub fn open(bench: &'a Bench<'a>, reader: R) -> Result<Self> {
        Driver::open_from(bench, reader, bench.feed.input.survey.earliest_ns)
    }

    /// As [`Driver::open`], for events that begin at another time than the bench's.
    pub(super) fn open_from(bench: &'a Bench<'a>, reader: R, earliest_ns: i64) -> Result<Self> {
        let network = &bench.feed.network;
        let inbox = Arc::new(Mutex::new(Inbox::new(bench.clock.clone())));
        let mut driver = Driver {
            reader,
            origin_ns: 0,
            bench,
            instance: bench.watch.over(Call::Start, || (bench.start_instance)(inbox.clone()))?,
            inbox,
            intake: Intake::new(network),
            roster: Roster::new(network, earliest_ns),
            held_input: HeldInput::default(),
            earliest_ns,
            frontier: Frontier::default(),
            run: Run { timing: bench.method.timing(), repeats: 1, ..Run::default() },
            in_calls: Times::default(),
            at_start: Times::default(),
            fuel_at_start: 0,
            next_sample_events: 0,
            wording_bytes: 0,
        };
        let opened =
            driver.timed(Call::Open, |engine| engine.open(&network.streams, bench.options))?;
        if let Err(reason) = opened {
            bail!(Failure::new(Status::Unsupported, format!("declined the streams: {reason}")));
        }
        driver.add_queries(Roster::START)?;
        driver.run.setup_ns = std::mem::take(&mut driver.in_calls).wall_ns;
        bench.watch.over(Call::Start, || driver.instance.start())?;
        driver.roster.note_start();

        driver.fuel_at_start = driver.instance.fuel().unwrap_or(0);
        driver.start_clock();
        Ok(driver)
    }

    /// Opening does this. A driver that has waited for others since then does it again.
    pub(super) fn start_clock(&mut self) {
        let cpu_ns = self.instance.own_cpu_ns().unwrap_or(0);
        self.at_start = Times { wall_ns: self.bench.clock.now_ns(), cpu_ns };
    }

    /// Makes a whole pass whose timings do not matter, and reads results as they come.
    pub fn untimed(&mut self) -> Result<Finished> {
        let mut parcels = self.bench.feed.parcels();
        let mut parcel = Parcel::default();
        while parcels.read(&mut parcel)? {
            self.deliver_and_read(&parcel)?;
        }
        self.finish()
    }

    pub fn deliver_and_read(&mut self, parcel: &Parcel) -> Result<()> {
        self.deliver(parcel)?;
        self.read_results()?;
        self.sample_if_due()
    }

    /// The results wait until the caller has them read.
    pub(super) fn deliver(&mut self, parcel: &Parcel) -> Result<()> {
        let frontier = parcel.frontier;
        self.add_queries(frontier.watermark_ns.max(parcel.latest_time_ns.into()))?;
        self.reader.expect(frontier);
        self.held_input.add_batch(frontier.events, parcel.latest_time_ns);
        self.advance(frontier, Call::Push, |engine| engine.push(&parcel.bytes))?;
        while let Some(id) = self.roster.next_removal(frontier.watermark_ns) {
            self.timed(Call::RemoveQuery, |engine| engine.remove_query(id))?;
        }

        self.run.events = frontier.events;
        self.run.batches += 1;
        self.run.input_bytes += parcel.bytes.len() as u64;
        self.run.largest_event_bytes = self.run.largest_event_bytes.max(parcel.largest_event_bytes);
        self.bench.watch.reached(frontier.events);
        Ok(())
    }

    /// Ends the input. All results have been read when this returns.
    pub fn finish(&mut self) -> Result<Finished> {
        self.end_input()?;
        self.conclude()
    }

    /// The engine's part of [`Driver::finish`].
    pub(super) fn end_input(&mut self) -> Result<()> {
        self.add_queries(i128::MAX)?;
        self.advance(self.frontier.at_end_of_input(), Call::Finish, |engine| engine.finish())
    }

    /// The host's part of [`Driver::finish`].
    pub(super) fn conclude(&mut self) -> Result<Finished> {
        let overall = Times {
            wall_ns: self.bench.clock.now_ns() - self.at_start.wall_ns,
            cpu_ns: self.instance.own_cpu_ns().unwrap_or(0) - self.at_start.cpu_ns,
        };
        let times = self.bench.method.engine_times(Readings { in_calls: self.in_calls, overall });
        let fuel = self.instance.fuel().map(|fuel| fuel - self.fuel_at_start);
        let memory_peak_bytes = self.instance.memory_bytes();

        self.inbox().close();
        self.read_results()?;
        self.reader.end_pass();
        let report = self.bench.watch.over(Call::Statistics, || self.instance.statistics())?;
        let run = Run {
            results: self.intake.results,
            results_by_query: std::mem::take(&mut self.intake.results_by_query),
            engine_ns: times.wall_ns,
            measured_ns: times.wall_ns,
            cpu_ns: times.cpu_ns,
            memory_peak_bytes,
            fuel,
            counters: report.counters,
            ..std::mem::take(&mut self.run)
        };
        Ok(Finished { run, premature: self.intake.premature.take() })
    }

    pub fn read_results(&mut self) -> Result<()> {
        self.read_results_while(|_| true)
    }

    /// Reads one `emit` after another, as long as there is time for its number of bytes.
    pub(super) fn read_results_while(
        &mut self,
        has_time_for: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let Driver { inbox, intake, reader, .. } = self;
        let mut inbox = inbox.lock().expect("a panic ends the worker");
        inbox.read_while(has_time_for, |stamp, emitted| intake.take(stamp, emitted, reader))
    }

    /// The memory that results take up. It is freed once all of them have been read.
    pub(super) fn unread_bytes(&self) -> usize {
        self.inbox().used_bytes()
    }

    /// Readies the memory for the next so many bytes of results.
    pub(super) fn make_room(&mut self, bytes: usize) {
        self.inbox().make_room(bytes);
    }

    /// For one of so many drivers that work at the same time.
    pub(super) fn share_room_among(&mut self, drivers: usize) {
        self.inbox().share_room_among(drivers);
    }

    /// Adds the totals so far to the run's trace, if enough events have passed since the last time.
    /// Every kind of pass does this, so that an engine cannot tell them apart.
    pub(super) fn sample_if_due(&mut self) -> Result<()> {
        let events = self.run.events;
        if events < self.next_sample_events || !self.bench.method.is_idle_between_calls() {
            return Ok(());
        }
        let report = self.timed(Call::Statistics, |engine| engine.statistics())?;
        self.run.trace.push(Sample {
            events,
            results: self.intake.results,
            engine_ns: self.in_calls.wall_ns,
            cpu_ns: self.in_calls.cpu_ns,
            memory_bytes: self.instance.memory_bytes(),
            heap: report.heap,
        });
        let all_events = self.bench.feed.input.events();
        let stride = all_events.div_ceil(MOST_SAMPLES).max(LEAST_EVENTS_BETWEEN_SAMPLES);
        self.next_sample_events = (events + stride).min(all_events);
        Ok(())
    }

    /// How many have been delivered.
    pub(super) fn events(&self) -> u64 {
        self.run.events
    }

    pub(super) fn in_calls_ns(&self) -> u64 {
        self.in_calls.wall_ns
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        self.instance.memory_bytes()
    }

    pub(super) fn last_sample(&self) -> Option<&Sample> {
        self.run.trace.last()
    }

    pub(super) fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().expect("a panic ends the worker")
    }

    /// Makes a call that tells the engine of more input, or of its end.
    fn advance(
        &mut self,
        frontier: Frontier,
        call: Call,
        make: impl FnOnce(&mut dyn Instance) -> Result<()>,
    ) -> Result<()> {
        self.frontier = frontier;
        self.inbox().advance(frontier, self.origin_ns);
        self.bench.watch.extend_next_call(self.held_input.release(frontier.watermark_ns));
        self.timed(call, make)
    }

    fn add_queries(&mut self, time_ns: i128) -> Result<()> {
        while let Some(id) = self.roster.next_addition(time_ns) {
            if let Err(reason) = self.add_query(id)? {
                bail!(self.all_declined(id, reason));
            }
        }
        Ok(())
    }

    /// The inner error is the reason for declining it.
    pub(super) fn add_query(&mut self, id: u32) -> Result<Result<(), String>> {
        let query = &self.bench.feed.network.queries[id as usize];
        let lowered = match self.instance.lower(id, query, self.earliest_ns) {
            Ok(lowered) => lowered,
            Err(reason) => return Ok(Err(reason)),
        };
        let accepted = self.timed(Call::AddQuery, |engine| engine.add_query(&lowered))?;
        Ok(accepted.map(|accepted| {
            if let Some(wording) = accepted.wording(id, &lowered) {
                self.keep_wording(wording);
            }
        }))
    }

    /// Past the limit on text, the run records only which queries had own text.
    fn keep_wording(&mut self, mut wording: Wording) {
        self.intake.is_values_only[wording.query as usize] = wording.is_values_only;
        self.wording_bytes += wording.text.len();
        if self.wording_bytes > MOST_WORDING_BYTES {
            if !wording.is_own {
                return;
            }
            wording.text.clear();
        }
        self.run.wordings.push(wording);
    }

    /// Offers the other queries too, so that the user learns at once of all that the engine lacks.
    fn all_declined(&mut self, first_id: u32, first_reason: String) -> Failure {
        let queries = &self.bench.feed.network.queries;
        let name = |id: u32| &queries[id as usize].name;
        let summary = format!("declined `{}`: {first_reason}", name(first_id));
        let mut failure = Failure::new(Status::Unsupported, summary);
        failure.declined.push(Declined::new(name(first_id), &first_reason));

        let mut absent = HashSet::from([first_id]);
        while let Some(id) = self.roster.next_addition(i128::MAX)
            && failure.declined.len() < MOST_DECLINED_LISTED
        {
            let is_absent =
                |source: &Source| matches!(source, Source::Derived(id) if absent.contains(id));
            if queries[id as usize].sources().iter().any(is_absent) {
                absent.insert(id);
                continue;
            }
            match self.add_query(id) {
                Ok(Ok(())) => {}
                Ok(Err(reason)) => {
                    absent.insert(id);
                    failure.declined.push(Declined::new(name(id), &reason));
                }
                // The engine has declined the workload already, so this is not held against it.
                Err(_) => break,
            }
        }
        failure
    }

    pub(super) fn timed<T>(
        &mut self,
        call: Call,
        make: impl FnOnce(&mut dyn Instance) -> Result<T>,
    ) -> Result<T> {
        let clock = &*self.bench.clock;
        let host_before_ns = self.inbox().host_ns();
        // Thread time costs a system call, so it is read outside the wall clock's two readings.
        let (outcome, wall_ns, cpu_ns) = self.bench.watch.over(call, || {
            let cpu_before_ns = clock.cpu_ns();
            let before_ns = clock.now_ns();
            let outcome = make(&mut *self.instance);
            let wall_ns = clock.now_ns() - before_ns;
            (outcome, wall_ns, clock.cpu_ns() - cpu_before_ns)
        });
        let host_ns = self.inbox().host_ns() - host_before_ns;
        self.in_calls.wall_ns += wall_ns.saturating_sub(host_ns);
        self.in_calls.cpu_ns += cpu_ns.min(wall_ns).saturating_sub(host_ns);
        if outcome.is_err() {
            self.inbox().check_storage()?;
        }
        outcome
    }
}
