//! What a worker gives its task.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::drive::{Bench, Call, Feed, SystemClock, Team, Viewer, Watch, method_for};
use crate::engine::{Engine, Launcher, Metering};
use crate::format::Limits;
use crate::verify::OraclePass;
use crate::workload::Input;

/// An engine on an input.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Subject {
    pub engine: Engine,
    pub input: Input,
    /// Of the sandbox's randomness.
    pub seed: u64,
}

pub(super) struct Site<'a> {
    pub cache: &'a Cache,
    pub limits: Limits,
    pub threads: Option<u32>,
    pub watch: &'a Watch,
    /// Present when a person is watching.
    pub viewer: Option<&'a dyn Viewer>,
}

impl Site<'_> {
    pub fn oracle<'a>(&'a self, feed: &'a Feed) -> OraclePass<'a> {
        OraclePass { feed, watch: self.watch, most_bytes: self.limits.oracle_bytes }
    }

    /// None unless the scenario has threads.
    pub fn team<'a>(
        &self,
        launcher: &'a Launcher<'a>,
        seed: u64,
        room_for_results: u64,
    ) -> Option<Team<'a>> {
        let (threads, most_memory_bytes) = (self.threads?, self.limits.memory_bytes);
        Some(Team { launcher, threads, seed, most_memory_bytes, room_for_results })
    }

    /// Launches the subject's engine, and makes passes over its input.
    pub fn on_bench<T>(
        &self,
        subject: Subject,
        metering: Metering,
        passes: impl FnOnce(&Bench, &Launcher) -> Result<T>,
    ) -> Result<T> {
        let Subject { engine, input, seed } = subject;
        let feed = Feed::open(input)?;
        self.with_launcher(&engine, metering, |launcher| {
            self.with_bench(&engine, launcher, &feed, seed, |bench| passes(bench, launcher))
        })
    }

    /// Makes passes of an engine that has been launched.
    pub fn with_bench<T>(
        &self,
        engine: &Engine,
        launcher: &Launcher,
        feed: &Feed,
        seed: u64,
        passes: impl FnOnce(&Bench) -> Result<T>,
    ) -> Result<T> {
        let bench = Bench {
            feed,
            options: &engine.options,
            method: &*method_for(launcher),
            clock: Arc::new(SystemClock::new()),
            watch: self.watch,
            viewer: self.viewer,
            start_instance: &|outlet| launcher.instance(seed, outlet),
            restart: &|| launcher.restart(),
        };
        passes(&bench)
    }

    pub fn with_launcher<T>(
        &self,
        engine: &Engine,
        metering: Metering,
        work: impl FnOnce(&Launcher) -> Result<T>,
    ) -> Result<T> {
        let launch = || Launcher::new(engine, metering, self.limits.memory_bytes, self.cache);
        if engine.is_sandboxed() {
            // Compiling is the host's work, so only the pass's time limit applies to it.
            return work(&launch()?);
        }
        // A program reads its own files, at any time. Its runs must all be of the one that is
        // recorded, and it is not to blame for a crash if they were changed under it.
        engine.check_unchanged()?;
        let outcome = self.watch.over(Call::Describe, launch).and_then(|launcher| work(&launcher));
        engine.check_unchanged()?;
        outcome
    }
}
