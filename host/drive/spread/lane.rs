//! What one thread does in a pass: it readies an instance, and races through its share.

use std::sync::Arc;

use anyhow::Result;

use super::gate::Gate;
use super::share::Share;
use crate::drive::bench::Bench;
use crate::drive::clock::Clock;
use crate::drive::driver::{Driver, Finished};
use crate::drive::feed::Parcel;
use crate::drive::method::method_for;
use crate::drive::pinning::pin_to;
use crate::drive::reader::ResultReader;
use crate::drive::warm_up::WarmUp;
use crate::drive::watch::{Call, Watch};
use crate::engine::Launcher;

/// So much of the input is loaded before the clock starts, by all threads together.
const MOST_LOADED_BYTES: usize = 256 << 20;

/// What the threads of a pass have in common.
pub(super) struct Race<'a> {
    pub launch: Box<dyn Fn() -> Result<Launcher<'a>> + Sync + 'a>,
    pub options: &'a [(String, String)],
    pub seed: u64,
    pub clock: Arc<dyn Clock>,
    /// Is told how far the pass has got.
    pub progress: &'a Watch,
    pub instances: usize,
    /// A guess, for all instances together.
    pub result_bytes: usize,
}

pub(super) struct Lane {
    pub share: Share,
    pub watch: Arc<Watch>,
    /// None for a program, whose processes would inherit it.
    pub core: Option<usize>,
    pub shows_progress: bool,
}

/// One instance's pass.
pub(super) struct Lap {
    pub finished: Finished,
    /// The clock's readings before its first batch and after its `finish`.
    pub began_ns: u64,
    pub ended_ns: u64,
    /// Of the host's thread, between those.
    pub thread_cpu_ns: u64,
}

impl Lane {
    pub fn run(
        &self,
        race: &Race,
        gate: &Gate,
        warms_up: bool,
        reader: impl ResultReader,
    ) -> Result<Lap> {
        if let Some(core) = self.core {
            pin_to(core);
        }
        let launcher = self.watch.over(Call::Describe, &race.launch)?;
        let bench = Bench {
            feed: &self.share.feed,
            options: race.options,
            method: &*method_for(&launcher),
            clock: race.clock.clone(),
            watch: &self.watch,
            viewer: None,
            start_instance: &|outlet| launcher.instance(race.seed, outlet),
            restart: &|| launcher.restart(),
        };
        if warms_up {
            WarmUp::new(&bench)?.run(&bench)?;
        }
        let mut driver = Driver::open(&bench, reader)?;
        driver.share_room_among(race.instances);
        driver.make_room(race.result_bytes / race.instances);
        self.timed(race, gate, &mut driver)
    }

    fn timed(
        &self,
        race: &Race,
        gate: &Gate,
        driver: &mut Driver<impl ResultReader>,
    ) -> Result<Lap> {
        let mut read_parcel = self.share.parcels()?;
        let loaded = load(&mut read_parcel, MOST_LOADED_BYTES / race.instances)?;
        // A program's processor time is that of all its processes, so all must be ready before it
        // is read. Reading it takes a while, so they meet again.
        gate.meet()?;
        driver.start_clock();
        gate.meet()?;

        let (cpu_before_ns, began_ns) = (race.clock.cpu_ns(), race.clock.now_ns());
        let mut deliver = |parcel: &Parcel| {
            self.show_progress(race, parcel);
            gate.check()?;
            driver.deliver(parcel)
        };
        loaded.iter().try_for_each(&mut deliver)?;
        let mut parcel = Parcel::default();
        while read_parcel(&mut parcel)? {
            deliver(&parcel)?;
        }
        driver.end_input()?;
        let (ended_ns, thread_cpu_ns) = (race.clock.now_ns(), race.clock.cpu_ns() - cpu_before_ns);

        // Reading results would take the processor and its caches from those that are not done.
        gate.meet()?;
        let finished = driver.conclude()?;
        // A program ends with the thread that started it, and takes the others' processes along.
        gate.meet()?;
        Ok(Lap { finished, began_ns, ended_ns, thread_cpu_ns })
    }

    fn show_progress(&self, race: &Race, parcel: &Parcel) {
        if self.shows_progress {
            let done = parcel.frontier.events as f64 / self.share.event_count() as f64;
            race.progress.reached((done * self.share.feed.input.events() as f64) as u64);
        }
    }
}

fn load(
    mut read_parcel: impl FnMut(&mut Parcel) -> Result<bool>,
    most_bytes: usize,
) -> Result<Vec<Parcel>> {
    let (mut loaded, mut loaded_bytes) = (Vec::new(), 0);
    let mut parcel = Parcel::default();
    while loaded_bytes < most_bytes && read_parcel(&mut parcel)? {
        loaded_bytes += size_of::<Parcel>() + parcel.bytes.capacity();
        loaded.push(Parcel { arrivals_ns: Vec::new(), ..std::mem::take(&mut parcel) });
    }
    Ok(loaded)
}
