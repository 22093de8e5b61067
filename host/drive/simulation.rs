//! An engine and a clock that take no real time, for testing what is measured.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Result;

use super::bench::Bench;
use super::clock::Clock;
use super::driver::Finished;
use super::feed::Feed;
use super::flat_out::run_flat_out;
use super::frontier::Frontier;
use super::inbox::Stamp;
use super::method::InCalls;
use super::paced::run_paced;
use super::reader::ResultReader;
use super::watch::Watch;
use crate::engine::{Accepted, Instance, Lowered, ResultTable, SelfReport, SharedOutlet};
use crate::format::{Cut, Description, Pacing, Run};
use crate::model::Stream;
use crate::workload::{Definition, Input, Pace};

/// One event each millisecond, and a query with one result, of no values, for each event.
pub(crate) fn feed(events: u64, batch_size: usize) -> Feed {
    let rows: String = (0..events).map(|time| format!("{time},0\n")).collect();
    let text = format!(
        "[stream.A]\nv = 'int'\n[[query]]\nname = 'q'\ntext = 'SELECT v FROM A'\n\
         [[source]]\nstream = 'A'\ntime = 't'\ntime_unit = 'ms'\ncsv = '''\nt,v\n{rows}'''"
    );
    let (input, _) =
        Input::survey(&Definition::from_text("simulated", &text), Cut::default()).unwrap();
    Feed::open(Input { batch_size, ..input }).unwrap()
}

/// How a simulated engine behaves, and the host around it.
#[derive(Clone, Copy)]
pub(crate) struct Simulation {
    pub events: u64,
    pub batch_size: usize,
    /// The time that the event with this id takes.
    pub cost_ns: fn(u64) -> u64,
    /// Whether it emits what it holds once this many events have arrived. It does at the end.
    pub emits_after: fn(u64) -> bool,
    pub open_ns: u64,
    /// For how long the machine stalls at the end of each wait.
    pub stall_ns: u64,
    /// The host's own time for reading what one `emit` gave.
    pub reading_ns: u64,
    /// The host's own time between the end of each wait and the call.
    pub delivering_ns: u64,
    pub least_time_ns: u64,
}

impl Simulation {
    pub const INSTANT: Simulation = Simulation {
        events: 1000,
        batch_size: 1,
        cost_ns: |_| 0,
        emits_after: |_| true,
        open_ns: 0,
        stall_ns: 0,
        reading_ns: 0,
        delivering_ns: 0,
        least_time_ns: 0,
    };

    pub fn flat_out(self) -> Run {
        let pass = |bench: &Bench, reader| run_flat_out(bench, self.least_time_ns, reader);
        self.run(feed(self.events, self.batch_size), pass)
    }

    pub fn paced(self, pace: Pace) -> Run {
        let input = feed(self.events, self.batch_size).input;
        let pacing = Pacing::resolve(pace, &input).unwrap();
        let pass = |bench: &Bench, reader| run_paced(bench, &pacing, reader);
        self.run(Feed::open(pacing.cut(&input)).unwrap(), pass)
    }

    fn run(self, feed: Feed, pass: impl Fn(&Bench, SlowHost) -> Result<Finished>) -> Run {
        let clock = Arc::new(SimulatedClock { now_ns: 0.into(), stall_ns: self.stall_ns });
        let start_instance = |outlet| -> Result<Box<dyn Instance>> {
            Ok(Box::new(Simulated {
                plan: self,
                clock: clock.clone(),
                outlet,
                arrived: 0,
                emitted: 0,
            }))
        };
        let bench = Bench {
            feed: &feed,
            options: &[],
            method: &InCalls,
            clock: clock.clone(),
            watch: &Watch::default(),
            viewer: None,
            start_instance: &start_instance,
            restart: &|| Ok(()),
        };
        let reader = SlowHost { clock: clock.clone(), plan: self };
        let finished = pass(&bench, reader).unwrap();
        assert_eq!(finished.premature, None);
        finished.run
    }
}

struct SlowHost {
    clock: Arc<SimulatedClock>,
    plan: Simulation,
}

impl ResultReader for SlowHost {
    fn expect(&mut self, _: Frontier) {
        self.clock.now_ns.fetch_add(self.plan.delivering_ns, Relaxed);
    }

    fn read(&mut self, _: &ResultTable, _: Stamp) -> Result<()> {
        self.clock.now_ns.fetch_add(self.plan.reading_ns, Relaxed);
        Ok(())
    }
}

struct SimulatedClock {
    now_ns: AtomicU64,
    stall_ns: u64,
}

impl Clock for SimulatedClock {
    fn now_ns(&self) -> u64 {
        self.now_ns.load(Relaxed)
    }

    fn cpu_ns(&self) -> u64 {
        self.now_ns()
    }

    fn wait_until(&self, ns: u64) {
        self.now_ns.fetch_max(ns + self.stall_ns, Relaxed);
    }
}

struct Simulated {
    plan: Simulation,
    clock: Arc<SimulatedClock>,
    outlet: SharedOutlet,
    arrived: u64,
    emitted: u64,
}

impl Simulated {
    fn emit_held(&mut self) -> Result<()> {
        let ids = self.emitted..self.arrived;
        let rows = self.arrived - self.emitted;
        self.emitted = self.arrived;
        let header = [rows << 32, 1 | (24 + 32 * rows) << 32];
        let times = ids.clone().map(|id| id * 1_000_000);
        let column = (0..=rows).map(|_| 0);
        let words = header.into_iter().chain(times).chain(ids.clone()).chain(ids).chain(column);
        Ok(self
            .outlet
            .lock()
            .unwrap()
            .emit(&words.flat_map(u64::to_le_bytes).collect::<Vec<_>>())?)
    }
}

impl Instance for Simulated {
    fn describe(&mut self) -> Result<Description> {
        Ok(Description::default())
    }

    fn open(&mut self, _: &[Stream], _: &[(String, String)]) -> Result<Result<(), String>> {
        self.clock.now_ns.fetch_add(self.plan.open_ns, Relaxed);
        Ok(Ok(()))
    }

    fn add_query(&mut self, _: &Lowered) -> Result<Result<Accepted, String>> {
        Ok(Ok(Accepted::default()))
    }

    fn remove_query(&mut self, _: u32) -> Result<()> {
        Ok(())
    }

    fn push(&mut self, batch: &[u8]) -> Result<()> {
        let events = u64::from(u32::from_le_bytes(batch[16..20].try_into()?));
        let cost_ns = (self.arrived..self.arrived + events).map(self.plan.cost_ns).sum();
        self.clock.now_ns.fetch_add(cost_ns, Relaxed);
        self.arrived += events;
        if (self.plan.emits_after)(self.arrived) { self.emit_held() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        self.emit_held()
    }

    fn statistics(&mut self) -> Result<SelfReport> {
        Ok(SelfReport::default())
    }

    fn memory_bytes(&self) -> u64 {
        0
    }
}
