//! The things that a worker can be asked to do.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::to_value;

use super::clock::SystemClock;
use super::differ::{Differ, Side, Slice};
use super::difference::Difference;
use super::digest::Answer;
use super::driver::{Bench, Driver};
use super::frontier::Frontier;
use super::inbox::{Inbox, Reader, Stamp};
use super::information::History;
use super::input::{Feed, Input, Parcel};
use super::paced::run_paced;
use super::run::Run;
use super::schedule::Pacing;
use super::steering::Command;
use super::watchdog::{Call, Limits, Watch};
use super::worker::{Message, send};
use crate::cache::Cache;
use crate::engine::{
    Description, Engine, Failure, Launcher, Metering, ResultTable, SharedOutlet, Status,
};
use crate::model::QueryResult;
use crate::oracle::{Oracle, OracleLimit};
use crate::text::{excerpt, suggest};

/// A short input is run again for a profile, until one of these is reached.
const PROFILED_NS: u64 = 1_000_000_000;
const MOST_PROFILING_NS: u64 = 5_000_000_000;
/// A component's warm-up ends at whichever comes first.
const WARM_UP_EVENTS: u64 = 50_000;
const WARM_UP_NS: u64 = 100_000_000;

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    Load(Engine),
    Answer(Input),
    Measure(Subject, Mode),
    /// Compares the results of the queries that are marked.
    Inspect(Subject, Vec<bool>, Slice),
    Results(Subject),
    Profile(Subject),
}

/// An engine on an input.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Subject {
    pub engine: Engine,
    pub input: Input,
    /// Of the sandbox's randomness.
    pub seed: u64,
}

/// The kinds of pass. An engine cannot tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    FlatOut,
    Paced(Pacing),
    Fuel,
    /// Only for its answer, so without a warm-up.
    Untimed,
}

/// An engine that fits the contract and accepts its options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loaded {
    pub description: Description,
    /// None for a program.
    pub compile_ns: Option<u64>,
}

/// A run that is not verified yet.
#[derive(Serialize, Deserialize)]
pub(super) struct Measured {
    pub run: Run,
    pub answer: Answer,
    pub premature: Option<Failure>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Inspected {
    /// What the engine answered this time.
    pub answer: Answer,
    pub slice: Slice,
    pub difference: Option<Difference>,
}

/// What a worker gives its task.
pub(super) struct Site<'a> {
    pub cache: &'a Cache,
    pub limits: Limits,
    pub watch: &'a Watch,
    pub commands: Option<Receiver<Command>>,
}

impl Task {
    pub fn is_sandboxed(&self) -> bool {
        match self {
            Task::Answer(_) => true,
            Task::Load(engine) => engine.is_sandboxed(),
            Task::Measure(subject, _)
            | Task::Inspect(subject, ..)
            | Task::Results(subject)
            | Task::Profile(subject) => subject.engine.is_sandboxed(),
        }
    }

    /// How long it may spend waiting. A person may pause a run for any time.
    pub fn waits_ns(&self, is_watched: bool) -> u64 {
        match self {
            Task::Measure(_, Mode::Paced(_)) if is_watched => u64::MAX,
            Task::Measure(_, Mode::Paced(pacing)) => pacing.duration_ns,
            _ => 0,
        }
    }

    pub fn perform(self, site: &Site) -> Result<serde_json::Value> {
        Ok(match self {
            Task::Load(engine) => to_value(load(site, &engine)?),
            Task::Answer(input) => to_value(answer(site, &Feed::open(input)?)?),
            Task::Measure(subject, mode) => {
                let metering = if mode == Mode::Fuel { Metering::Fuel } else { Metering::Off };
                to_value(site.on_bench(subject, metering, |bench, _| measure(bench, mode))?)
            }
            Task::Inspect(subject, queries, slice) => to_value(site.on_bench(
                subject,
                Metering::Off,
                |bench, _| inspect(bench, queries, slice),
            )?),
            Task::Results(subject) => {
                to_value(site.on_bench(subject, Metering::Off, |bench, _| send_results(bench))?)
            }
            Task::Profile(subject) => {
                to_value(site.on_bench(subject, Metering::Profile, profile)?)
            }
        }?)
    }
}

impl Site<'_> {
    fn on_bench<T>(
        &self,
        subject: Subject,
        metering: Metering,
        pass: impl FnOnce(&Bench, &Launcher) -> Result<T>,
    ) -> Result<T> {
        let launcher = self.launcher(&subject.engine, metering)?;
        let bench = Bench {
            feed: &Feed::open(subject.input)?,
            options: &subject.engine.options,
            clock: Arc::new(SystemClock::new()),
            watch: self.watch,
            native_warm_up_ns: launcher.native_warm_up_ns(),
            commands: self.commands.as_ref(),
            start_instance: &|outlet| launcher.instance(subject.seed, outlet),
        };
        pass(&bench, &launcher)
    }

    /// Compiling is the host's work, and has no limit but the pass's. A program's start is its own.
    fn launcher(&self, engine: &Engine, metering: Metering) -> Result<Launcher> {
        let make = || Launcher::new(engine, metering, self.limits.memory_bytes, self.cache);
        if engine.is_sandboxed() { make() } else { self.watch.over(Call::Describe, make) }
    }
}

fn load(site: &Site, engine: &Engine) -> Result<Loaded> {
    let launcher = site.launcher(engine, Metering::Off)?;
    let inbox = Inbox::new((), &Arc::default(), &(Arc::new(SystemClock::new()) as _));
    let outlet: SharedOutlet = Arc::new(Mutex::new(inbox));
    let start = || launcher.instance(0, outlet);
    let mut instance = site.watch.over(Call::Start, start)?;
    let description = site.watch.over(Call::Describe, || instance.describe())?;

    let name = engine.origin();
    for (key, _) in &engine.options {
        let known = || description.options.iter().map(|option| option.key.as_str());
        ensure!(
            known().any(|each| each == key),
            "{name} has no option `{key}`; {}",
            suggest(key, known())
        );
    }
    let opened = site.watch.over(Call::Open, || instance.open(&[], &engine.options))?;
    opened.map_err(|reason| anyhow!("{name} refused its options: {}", excerpt(&reason, 300)))?;
    Ok(Loaded { description, compile_ns: launcher.compiled().map(|compiled| compiled.compile_ns) })
}

fn answer(site: &Site, feed: &Feed) -> Result<Answer> {
    let mut answer = Answer::empty(feed.network.queries.len());
    let mut sink = |result: QueryResult| answer.add_result(&result);
    let mut oracle = Oracle::new(&feed.network, feed.input.survey.earliest_ns);
    for batch in feed.batches() {
        let batch = batch?;
        oracle.push(&batch, &mut sink).map_err(unverified)?;
        site.watch.reached(Frontier::after(&batch).events);
    }
    oracle.finish(&mut sink).map_err(unverified)?;
    Ok(answer)
}

fn unverified(limit: OracleLimit) -> Failure {
    Failure::new(Status::Unverified, limit.to_string())
}

struct Tallying {
    answer: Answer,
    history: History,
}

impl Reader for Tallying {
    fn expect(&mut self, frontier: Frontier) {
        self.history.expect(frontier);
    }

    fn read(&mut self, table: &ResultTable, stamp: Stamp) -> Result<(), Failure> {
        self.answer.add_table(table);
        self.history.record(table, stamp);
        Ok(())
    }
}

pub(super) fn measure(bench: &Bench, mode: Mode) -> Result<Measured> {
    if matches!(mode, Mode::FlatOut | Mode::Paced(_)) {
        warm_up(bench)?;
    }
    let answer = Answer::empty(bench.feed.network.queries.len());
    let tallying = Tallying { answer, history: History::new(bench.feed) };
    let conclude = |run: &Run, tallying: &Tallying, premature: &Option<Failure>| {
        let mut run = Run { results_by_query: tallying.answer.results_by_query(), ..run.clone() };
        if mode == Mode::FlatOut && !bench.is_asynchronous() {
            run.information = tallying.history.report();
        } else {
            run.trace.clear();
        }
        Measured { run, answer: tallying.answer.clone(), premature: premature.clone() }
    };
    if let Mode::Paced(pacing) = mode {
        let driver = run_paced(bench, &pacing, tallying)?;
        let inbox = driver.inbox();
        Ok(conclude(&driver.run, &inbox.reader.inner, &inbox.premature))
    } else {
        let mut driver = Driver::open(bench, tallying)?;
        driver.flat_out()?;
        let inbox = driver.inbox();
        Ok(conclude(&driver.run, &inbox.reader, &inbox.premature))
    }
}

/// Brings the code into memory and caches with an instance of its own, so that the timed one
/// starts empty and sees every event.
fn warm_up(bench: &Bench) -> Result<()> {
    let clock = &*bench.clock;
    // A program is warmed by time with events flowing, and its starts may take at most twice that.
    let mut lacking_ns = bench.native_warm_up_ns.unwrap_or(0);
    let latest_ns = clock.now_ns() + 3 * lacking_ns;
    let mut parcel = Parcel::default();
    loop {
        let mut driver = Driver::open(bench, ())?;
        let end_ns = clock.now_ns() + lacking_ns;
        for batch in bench.feed.batches() {
            bench.feed.pack(&batch?, &mut parcel)?;
            driver.deliver(&parcel)?;
            let is_warm = match bench.native_warm_up_ns {
                Some(_) => clock.now_ns() >= end_ns,
                None => driver.run.events >= WARM_UP_EVENTS || driver.run.engine_ns >= WARM_UP_NS,
            };
            if is_warm {
                break;
            }
        }
        driver.finish()?;
        lacking_ns = end_ns.saturating_sub(clock.now_ns());
        if lacking_ns == 0 || clock.now_ns() >= latest_ns {
            return Ok(());
        }
    }
}

fn profile(bench: &Bench, launcher: &Launcher) -> Result<String> {
    let mut engine_ns = 0;
    while engine_ns == 0 || (engine_ns < PROFILED_NS && bench.clock.now_ns() < MOST_PROFILING_NS) {
        let mut driver = Driver::open(bench, ())?;
        driver.flat_out()?;
        engine_ns += driver.run.engine_ns.max(1);
    }
    launcher.compiled().context("only a sandboxed engine can be profiled")?.finish_profile()
}

struct Comparing {
    answer: Answer,
    queries: Vec<bool>,
    differ: Differ,
    expected: u64,
    /// The oracle's sink cannot return one.
    failure: Result<(), Failure>,
}

impl Comparing {
    fn add_due(&mut self, result: QueryResult) {
        self.expected += 1;
        if self.queries[result.query as usize] && self.failure.is_ok() {
            self.failure = self.differ.add(Side::Oracle, result);
        }
    }
}

impl Reader for Comparing {
    fn read(&mut self, table: &ResultTable, _: Stamp) -> Result<(), Failure> {
        self.answer.add_table(table);
        let rows = if self.queries[table.query as usize] { table.rows() } else { 0 };
        (0..rows).try_for_each(|row| self.differ.add(Side::Engine, table.result(row)))
    }
}

fn inspect(bench: &Bench, queries: Vec<bool>, slice: Slice) -> Result<Inspected> {
    let feed = bench.feed;
    let (answer, differ) = (Answer::empty(queries.len()), Differ::new(slice));
    let mut driver =
        Driver::open(bench, Comparing { answer, queries, differ, expected: 0, failure: Ok(()) })?;
    let mut oracle = Oracle::new(&feed.network, feed.input.survey.earliest_ns);
    let mut parcel = Parcel::default();
    for batch in feed.batches() {
        let batch = batch?;
        oracle
            .push(&batch, &mut |result| driver.inbox().reader.add_due(result))
            .map_err(unverified)?;
        feed.pack(&batch, &mut parcel)?;
        driver.deliver(&parcel)?;
    }
    oracle.finish(&mut |result| driver.inbox().reader.add_due(result)).map_err(unverified)?;
    driver.finish()?;

    let Comparing { answer, differ, expected, failure, .. } = &driver.inbox().reader;
    failure.clone()?;
    let difference = differ.report(&feed.network, *expected, answer.results());
    Ok(Inspected { answer: answer.clone(), slice: differ.slice, difference })
}

struct Sending;

impl Reader for Sending {
    fn read(&mut self, table: &ResultTable, _: Stamp) -> Result<(), Failure> {
        const ROWS_IN_MESSAGE: usize = 4096;
        for first in (0..table.rows()).step_by(ROWS_IN_MESSAGE) {
            let rows = first..table.rows().min(first + ROWS_IN_MESSAGE);
            send(&Message::Results(rows.map(|row| table.result(row)).collect()));
        }
        Ok(())
    }
}

/// Returns the first premature result's fault, if there is one.
fn send_results(bench: &Bench) -> Result<Option<Failure>> {
    let mut driver = Driver::open(bench, Sending)?;
    driver.flat_out()?;
    Ok(driver.inbox().premature.clone())
}
