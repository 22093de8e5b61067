//! The measuring loop: makes the contract's calls in order, and keeps the engine's clock.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;

use super::clock::Clock;
use super::inbox::{Inbox, Reader};
use super::input::{Feed, Parcel};
use super::roster::Roster;
use super::watch::{Call, Watch};
use crate::engine::{Instance, SharedOutlet};
use crate::format::{Command, Failure, Run, Sample, Status};

/// `statistics` is on the clock, so it is called seldom enough not to show in a throughput.
const MOST_SAMPLES: u64 = 99;
const LEAST_EVENTS_BETWEEN_SAMPLES: u64 = 4096;

/// What the passes of one worker share.
pub(crate) struct Bench<'a> {
    pub feed: &'a Feed,
    pub options: &'a [(String, String)],
    pub clock: Arc<dyn Clock>,
    pub watch: &'a Watch,
    /// Present for a program, whose `push` returns before the work is done.
    pub native_warm_up_ns: Option<u64>,
    /// Present when a person is watching.
    pub commands: Option<&'a Receiver<Command>>,
    pub start_instance: &'a dyn Fn(SharedOutlet) -> Result<Box<dyn Instance>>,
}

impl Bench<'_> {
    pub fn is_asynchronous(&self) -> bool {
        self.native_warm_up_ns.is_some()
    }
}

/// One pass of one instance.
pub(crate) struct Driver<'a, R> {
    /// Leaves the inbox alone between batches, for a caller that knows when there is time.
    pub defers_reading: bool,
    pub run: Run,
    bench: &'a Bench<'a>,
    instance: Box<dyn Instance>,
    inbox: Arc<Mutex<Inbox<R>>>,
    roster: Roster,
    fuel_at_start: u64,
    own_cpu_at_start_ns: u64,
    finished_at_ns: u64,
    next_sample_events: u64,
}

impl<'a, R: Reader> Driver<'a, R> {
    /// Starts an instance, and adds the queries that are there from the start.
    pub fn open(bench: &'a Bench<'a>, reader: R) -> Result<Self> {
        let feed = bench.feed;
        let inbox = Arc::new(Mutex::new(Inbox::new(reader, &feed.network, &bench.clock)));
        let mut driver = Driver {
            defers_reading: bench.is_asynchronous(),
            run: Run::default(),
            bench,
            instance: bench.watch.over(Call::Start, || (bench.start_instance)(inbox.clone()))?,
            inbox,
            roster: Roster::new(&feed.network, feed.input.survey.earliest_ns),
            fuel_at_start: 0,
            own_cpu_at_start_ns: 0,
            finished_at_ns: 0,
            next_sample_events: 0,
        };
        let streams = &feed.network.streams;
        let opened = driver.timed(Call::Open, |engine| engine.open(streams, bench.options))?;
        opened.map_err(|reason| {
            Failure::new(Status::Unsupported, format!("declined the streams: {reason}"))
        })?;
        driver.add_queries(Roster::START)?;
        driver.timed(Call::Start, |engine| engine.start())?;
        driver.run = Run { setup_ns: driver.run.engine_ns, ..Run::default() };
        driver.own_cpu_at_start_ns = driver.instance.own_cpu_ns().unwrap_or(0);
        driver.fuel_at_start = driver.instance.fuel().unwrap_or(0);
        Ok(driver)
    }

    pub fn inbox(&self) -> MutexGuard<'_, Inbox<R>> {
        self.inbox.lock().expect("a panic ends the worker")
    }

    pub fn memory_bytes(&self) -> u64 {
        self.instance.memory_bytes()
    }

    pub fn deliver(&mut self, parcel: &Parcel) -> Result<()> {
        let frontier = parcel.frontier;
        self.add_queries(frontier.watermark_ns.max(parcel.latest_time_ns.into()))?;
        {
            let mut inbox = self.inbox();
            inbox.reader.expect(frontier);
            inbox.frontier = frontier;
        }
        self.timed(Call::Push, |engine| engine.push(&parcel.bytes))?;
        while let Some(id) = self.roster.next_removal(frontier.watermark_ns) {
            self.timed(Call::RemoveQuery, |engine| engine.remove_query(id))?;
        }
        if !self.defers_reading {
            self.inbox().read_all()?;
        }

        self.run.events = frontier.events;
        self.run.batches += 1;
        self.run.input_bytes += parcel.bytes.len() as u64;
        self.run.largest_event_bytes = self.run.largest_event_bytes.max(parcel.largest_event_bytes);
        self.bench.watch.reached(frontier.events);
        if frontier.events >= self.next_sample_events && !self.bench.is_asynchronous() {
            self.take_sample()?;
        }
        Ok(())
    }

    /// Ends the input. All results have been read when this returns.
    pub fn finish(&mut self) -> Result<()> {
        self.add_queries(i128::MAX)?;
        {
            let mut inbox = self.inbox();
            inbox.frontier = inbox.frontier.at_end_of_input();
        }
        self.timed(Call::Finish, |engine| engine.finish())?;
        self.finished_at_ns = self.bench.clock.now_ns();
        if let Some(cpu_ns) = self.instance.own_cpu_ns() {
            self.run.cpu_ns = cpu_ns - self.own_cpu_at_start_ns;
        }
        self.run.fuel = self.instance.fuel().map(|fuel| fuel - self.fuel_at_start);
        self.run.memory_peak_bytes = self.instance.memory_bytes();
        self.run.results = {
            let mut inbox = self.inbox();
            inbox.is_closed = true;
            inbox.read_all()?;
            inbox.results
        };
        let report = self.bench.watch.over(Call::Statistics, || self.instance.statistics())?;
        self.run.counters = report.counters;
        self.run.repeats = 1;
        if self.bench.is_asynchronous() {
            self.run.timing = crate::format::Timing::WallClock;
        }
        Ok(())
    }

    /// Delivers every batch as soon as the engine is free, and ends the input.
    pub fn flat_out(&mut self) -> Result<()> {
        if self.bench.is_asynchronous() {
            return self.flat_out_by_wall_clock();
        }
        self.deliver_all()?;
        self.finish()
    }

    fn deliver_all(&mut self) -> Result<()> {
        let (mut parcels, mut parcel) = (self.bench.feed.parcels(), Parcel::default());
        while parcels.read(&mut parcel)? {
            self.deliver(&parcel)?;
        }
        Ok(())
    }

    /// The engine works while the host does.
    fn flat_out_by_wall_clock(&mut self) -> Result<()> {
        self.own_cpu_at_start_ns = self.instance.own_cpu_ns().unwrap_or(0);
        let started_ns = self.bench.clock.now_ns();
        self.deliver_all()?;
        self.finish()?;
        self.run.engine_ns = self.finished_at_ns - started_ns;
        Ok(())
    }

    fn add_queries(&mut self, time_ns: i128) -> Result<()> {
        let feed = self.bench.feed;
        while let Some(id) = self.roster.next_addition(time_ns) {
            let query = &feed.network.queries[id as usize];
            let declined = |reason| {
                Failure::new(Status::Unsupported, format!("declined `{}`: {reason}", query.name))
            };
            let earliest_ns = feed.input.survey.earliest_ns;
            let lowered = self.instance.lower(id, query, earliest_ns).map_err(declined)?;
            self.timed(Call::AddQuery, |engine| engine.add_query(&lowered))?.map_err(declined)?;
        }
        Ok(())
    }

    fn take_sample(&mut self) -> Result<()> {
        let report = self.timed(Call::Statistics, |engine| engine.statistics())?;
        let Run { events, engine_ns, cpu_ns, .. } = self.run;
        let (results, memory_bytes) = (self.inbox().results, self.instance.memory_bytes());
        let heap = report.heap;
        self.run.trace.push(Sample { events, results, engine_ns, cpu_ns, memory_bytes, heap });

        let all_events = self.bench.feed.input.events();
        let stride = all_events.div_ceil(MOST_SAMPLES).max(LEAST_EVENTS_BETWEEN_SAMPLES);
        self.next_sample_events = (events + stride).min(all_events);
        Ok(())
    }

    fn timed<T>(
        &mut self,
        call: Call,
        make: impl FnOnce(&mut dyn Instance) -> Result<T>,
    ) -> Result<T> {
        let clock = &*self.bench.clock;
        let host_before_ns = self.inbox().host_ns;
        // Thread time costs a system call, so it is read outside the wall clock's two readings.
        let (outcome, wall_ns, cpu_ns) = self.bench.watch.over(call, || {
            let cpu_before_ns = clock.cpu_ns();
            let before_ns = clock.now_ns();
            let outcome = make(&mut *self.instance);
            let wall_ns = clock.now_ns() - before_ns;
            (outcome, wall_ns, clock.cpu_ns() - cpu_before_ns)
        });
        let host_ns = self.inbox().host_ns - host_before_ns;
        self.run.engine_ns += wall_ns.saturating_sub(host_ns);
        self.run.cpu_ns += cpu_ns.min(wall_ns).saturating_sub(host_ns);
        outcome
    }
}
