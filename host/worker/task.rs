//! The things that a worker can be asked to do. Each is a type, which names the type of its reply.

use std::io;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::message::{Message, send};
use super::passes::{Measured, Mode, measure, profile, send_results, send_results_across_crashes};
use super::site::{Site, Subject};
use crate::drive::{Bench, Call, Feed, Inbox, SystemClock};
use crate::engine::{Engine, Launcher, Metering};
use crate::format::{Failure, Fault, Loaded, Status};
use crate::text::{excerpt, suggest};
use crate::verify::{Answer, Comparison, Spool};
use crate::workload::Input;

pub(super) trait Task: Into<AnyTask> {
    type Reply: Serialize + DeserializeOwned;

    /// The engine that it runs. None if it runs the oracle.
    fn engine(&self) -> Option<&Engine>;

    /// For how long it waits for a schedule, besides working.
    fn schedule_ns(&self) -> Option<u64> {
        None
    }

    /// Runs in the worker.
    fn perform(self, site: &Site) -> Result<Self::Reply>;
}

/// Makes the enum in which a task of any of these types crosses to the worker.
macro_rules! any_task {
    ($($name:ident),*) => {
        #[derive(Serialize, Deserialize)]
        pub(super) enum AnyTask {
            $($name(Box<$name>)),*
        }

        $(impl From<$name> for AnyTask {
            fn from(task: $name) -> AnyTask {
                AnyTask::$name(Box::new(task))
            }
        })*

        impl AnyTask {
            /// Performs it, and gives its reply as JSON.
            pub fn perform(self, site: &Site) -> Result<serde_json::Value> {
                match self {
                    $(AnyTask::$name(task) => Ok(serde_json::to_value(task.perform(site)?)?)),*
                }
            }
        }
    };
}

any_task!(Load, Solve, Measure, Compare, SendResults, SendEach, Profile);

/// Has an engine describe itself and accept its options.
#[derive(Serialize, Deserialize)]
pub(super) struct Load(pub Engine);

impl Task for Load {
    type Reply = Loaded;

    fn engine(&self) -> Option<&Engine> {
        Some(&self.0)
    }

    fn perform(self, site: &Site) -> Result<Loaded> {
        site.with_launcher(&self.0, Metering::Off, |launcher| load(site, &self.0, launcher))
    }
}

/// Finds the oracle's answer.
#[derive(Serialize, Deserialize)]
pub(super) struct Solve(pub Input);

impl Task for Solve {
    type Reply = Answer;

    fn engine(&self) -> Option<&Engine> {
        None
    }

    fn perform(self, site: &Site) -> Result<Answer> {
        let answer = site.oracle(&Feed::open(self.0)?).answer();
        // Where the oracle has met its limit, the parent needs to know how far it got.
        send(&Message::Progress(site.watch.events()));
        answer
    }
}

/// Makes a run, and keeps its results for judging.
#[derive(Serialize, Deserialize)]
pub(super) struct Measure {
    pub subject: Subject,
    pub mode: Mode,
    pub spool: Spool,
}

impl Task for Measure {
    type Reply = Measured;

    fn engine(&self) -> Option<&Engine> {
        Some(&self.subject.engine)
    }

    fn schedule_ns(&self) -> Option<u64> {
        match self.mode {
            Mode::Paced(pacing) => Some(pacing.duration_ns),
            Mode::Recovery { pacing, .. } => pacing.map(|pacing| pacing.duration_ns),
            Mode::FlatOut | Mode::Fuel | Mode::Untimed => None,
        }
    }

    fn perform(self, site: &Site) -> Result<Measured> {
        let Measure { subject, mode, spool } = self;
        let metering = if mode == Mode::Fuel { Metering::Fuel } else { Metering::Off };
        let (least_time_ns, seed) = (site.limits.least_time_ns, subject.seed);
        site.on_bench(subject, metering, |bench, launcher| {
            let team = site.team(launcher, seed, spool.most_results);
            measure(bench, team, mode, least_time_ns, &spool)
        })
    }
}

/// Compares the results that a run kept with the oracle's.
#[derive(Serialize, Deserialize)]
pub(super) struct Compare(pub Input, pub Comparison);

impl Task for Compare {
    type Reply = Option<Fault>;

    fn engine(&self) -> Option<&Engine> {
        None
    }

    fn perform(self, site: &Site) -> Result<Self::Reply> {
        site.oracle(&Feed::open(self.0)?).compare(&self.1)
    }
}

/// Sends an engine's results as they come. The reply is the fault of the first premature one.
#[derive(Serialize, Deserialize)]
pub(super) struct SendResults(pub Subject);

impl Task for SendResults {
    type Reply = Option<Failure>;

    fn engine(&self) -> Option<&Engine> {
        Some(&self.0.engine)
    }

    fn perform(self, site: &Site) -> Result<Option<Failure>> {
        let seed = self.0.seed;
        site.on_bench(self.0, Metering::Off, |bench, launcher| {
            send_results(bench, site.team(launcher, seed, 0))
        })
    }
}

/// Does as [`SendResults`] for each further line of standard input, which is an [`Input`], and
/// replies to each. A program is started only once for them all.
#[derive(Serialize, Deserialize)]
pub(super) struct SendEach {
    pub engine: Engine,
    /// In each pass.
    pub crashes: Option<u32>,
}

impl Task for SendEach {
    type Reply = ();

    fn engine(&self) -> Option<&Engine> {
        Some(&self.engine)
    }

    /// It waits for inputs for any time. Each call into the engine still has its limit.
    fn schedule_ns(&self) -> Option<u64> {
        Some(u64::MAX)
    }

    fn perform(self, site: &Site) -> Result<()> {
        site.with_launcher(&self.engine, Metering::Off, |launcher| {
            for line in io::stdin().lines() {
                let feed = Feed::open(serde_json::from_str(&line?)?)?;
                let pass = |bench: &Bench| match self.crashes {
                    Some(count) => send_results_across_crashes(bench, count),
                    None => send_results(bench, None),
                };
                let objection = match site.with_bench(&self.engine, launcher, &feed, 0, pass) {
                    Ok(premature) => premature,
                    // An engine that has declined is still fit for another pass.
                    Err(error) => match error.downcast::<Failure>()? {
                        failure if failure.status == Status::Unsupported => Some(failure),
                        failure => bail!(failure),
                    },
                };
                send(&Message::Done(serde_json::to_value(objection)?));
            }
            Ok(())
        })
    }
}

/// Finds where an engine spends its time. The reply is JSON for the Firefox profiler.
#[derive(Serialize, Deserialize)]
pub(super) struct Profile(pub Subject);

impl Task for Profile {
    type Reply = String;

    fn engine(&self) -> Option<&Engine> {
        Some(&self.0.engine)
    }

    fn perform(self, site: &Site) -> Result<String> {
        site.on_bench(self.0, Metering::Profile, profile)
    }
}

fn load(site: &Site, engine: &Engine, launcher: &Launcher) -> Result<Loaded> {
    let inbox = Arc::new(Mutex::new(Inbox::new(Arc::new(SystemClock::new()))));
    let mut instance = site.watch.over(Call::Start, || launcher.instance(0, inbox))?;
    let description = site.watch.over(Call::Describe, || instance.describe())?;

    let name = engine.origin();
    let known = || description.options.iter().map(|option| option.key.as_str());
    for (key, _) in &engine.options {
        let is_known = known().any(|each| each == key);
        ensure!(is_known, "{name} has no option `{key}`; {}", suggest(key, known()));
    }
    if let Err(reason) = site.watch.over(Call::Open, || instance.open(&[], &engine.options))? {
        bail!("{name} refused its options: {}", excerpt(&reason, 300));
    }
    let compile_ns = launcher.compiled().map(|compiled| compiled.compile_ns);
    Ok(Loaded { description, compile_ns, checkpointing: instance.checkpointing() })
}
