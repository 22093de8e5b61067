//! The things that a worker can be asked to do.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::to_value;

use super::message::{Message, send};
use super::passes::{Mode, measure, profile, send_results};
use crate::cache::Cache;
use crate::drive::{Bench, Call, Feed, Inbox, Input, SystemClock, Watch};
use crate::engine::{Engine, Launcher, Metering, SharedOutlet};
use crate::format::{Command, Limits, Loaded};
use crate::text::{excerpt, suggest};
use crate::verify::{Comparison, OraclePass, Spool};

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    Load(Engine),
    Answer(Input),
    Measure(Subject, Mode, Spool),
    Compare(Input, Comparison),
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
            Task::Answer(_) | Task::Compare(..) => true,
            Task::Load(engine) => engine.is_sandboxed(),
            Task::Measure(subject, ..) | Task::Results(subject) | Task::Profile(subject) => {
                subject.engine.is_sandboxed()
            }
        }
    }

    /// How long it may spend waiting. A person may pause a run for any time.
    pub fn waits_ns(&self, is_watched: bool) -> u64 {
        match self {
            Task::Measure(_, Mode::Paced(_), _) if is_watched => u64::MAX,
            Task::Measure(_, Mode::Paced(pacing), _) => pacing.duration_ns,
            _ => 0,
        }
    }

    pub fn perform(self, site: &Site) -> Result<serde_json::Value> {
        Ok(match self {
            Task::Load(engine) => to_value(load(site, &engine)?),
            Task::Answer(input) => {
                let answer = site.oracle(&Feed::open(input)?).answer();
                // Where the oracle has met its limit, the parent needs to know how far it got.
                send(&Message::Progress(site.watch.events()));
                to_value(answer?)
            }
            Task::Measure(subject, mode, spool) => {
                let metering = if mode == Mode::Fuel { Metering::Fuel } else { Metering::Off };
                to_value(site.on_bench(subject, metering, |bench, _| measure(bench, mode, &spool))?)
            }
            Task::Compare(input, comparison) => {
                to_value(site.oracle(&Feed::open(input)?).compare(&comparison)?)
            }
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
    fn oracle<'a>(&'a self, feed: &'a Feed) -> OraclePass<'a> {
        OraclePass { feed, watch: self.watch, most_bytes: self.limits.oracle_bytes }
    }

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
