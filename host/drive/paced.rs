//! The open loop: sends each batch when it is due, or as soon after as the engine is free.

use std::collections::VecDeque;

use anyhow::Result;

use super::driver::{Bench, Driver};
use super::frontier::Frontier;
use super::inbox::{Reader, Stamp};
use super::input::Parcel;
use super::latency::Recorder;
use super::schedule::{Mark, Schedule};
use super::steering::Steering;
use crate::engine::ResultTable;
use crate::format::{Failure, Paced, Pacing};

/// Batches are packed ahead of time up to this, so that packing does not make the harness late.
const MOST_PACKED_BYTES: usize = 256 << 20;
/// Generous costs of the host's chores, by which it judges whether one fits into a wait.
const CHORE_NS: u64 = 50_000;
const READ_NS_PER_BYTE: u64 = 10;
const PACK_NS_PER_BYTE: u64 = 40;

/// Records latencies, and passes the results on.
pub(crate) struct Timing<R> {
    pub inner: R,
    pub recorder: Recorder,
}

impl<R: Reader> Reader for Timing<R> {
    fn expect(&mut self, frontier: Frontier) {
        self.inner.expect(frontier);
    }

    fn read(&mut self, table: &ResultTable, stamp: Stamp) -> Result<(), Failure> {
        self.recorder.record_results(table, stamp.at_ns);
        self.inner.read(table, stamp)
    }
}

/// Makes a whole paced pass. The bench's feed is already cut to the pacing.
pub(crate) fn run_paced<'a, R: Reader>(
    bench: &'a Bench<'a>,
    pacing: &Pacing,
    inner: R,
) -> Result<Driver<'a, Timing<R>>> {
    let clock = &*bench.clock;
    let recorder = Recorder::new(&bench.feed.network, pacing.duration_ns);
    let mut driver = Driver::open(bench, Timing { inner, recorder })?;
    driver.defers_reading = true;

    let mut schedule = Schedule::new(pacing);
    let mut outbox = Outbox::new(bench.feed.batches().map(|batch| {
        let (batch, mut parcel) = (batch?, Parcel::default());
        bench.feed.pack(&batch, &mut parcel)?;
        Ok((parcel, schedule.marks(&batch)))
    }));
    outbox.pack_while(|| true)?;

    let origin_ns = clock.now_ns() + CHORE_NS;
    driver.inbox().reader.recorder.origin_ns = origin_ns;
    // When the engine would be done with a batch if the harness took no time and was never late.
    let mut ideal_done_ns = 0;
    let mut steering = bench.commands.map(|commands| Steering::new(bench, commands));
    while let Some((parcel, mut marks)) = outbox.next()? {
        if let Some(steering) = &mut steering
            && !steering.attend(&mut driver, &mut marks)?
        {
            break;
        }
        let due_ns = origin_ns + driver.inbox().reader.recorder.expect(parcel.frontier, &marks);
        let fits = |cost_ns: u64| clock.now_ns() + CHORE_NS + cost_ns < due_ns;
        // A program emits at any time, and its results must not wait for their stamps meanwhile.
        if !bench.is_asynchronous() {
            driver.inbox().read_while(|bytes| fits(bytes as u64 * READ_NS_PER_BYTE))?;
        }
        outbox.pack_while(|| fits(parcel.bytes.len() as u64 * PACK_NS_PER_BYTE))?;
        clock.wait_until(due_ns);

        let engine_before_ns = driver.run.engine_ns;
        driver.deliver(&parcel)?;
        let done_ns = clock.now_ns();
        ideal_done_ns = ideal_done_ns.max(due_ns) + (driver.run.engine_ns - engine_before_ns);
        driver.inbox().reader.recorder.record_batch(done_ns - due_ns, done_ns - ideal_done_ns);
    }
    driver.finish()?;
    let paced = driver.inbox().reader.recorder.report()?;
    let busy_ns = driver.run.engine_ns;
    driver.run.paced =
        Some(Paced { busy_ns, steering: steering.map_or(Vec::new(), |s| s.obeyed), ..paced });
    Ok(driver)
}

type Packed = (Parcel, Vec<Mark>);

/// Batches that are packed and wait for their time.
struct Outbox<I> {
    unpacked: std::iter::Fuse<I>,
    packed: VecDeque<Packed>,
    packed_bytes: usize,
}

impl<I: Iterator<Item = Result<Packed>>> Outbox<I> {
    fn new(unpacked: I) -> Self {
        Outbox { unpacked: unpacked.fuse(), packed: VecDeque::new(), packed_bytes: 0 }
    }

    fn pack_while(&mut self, has_time: impl Fn() -> bool) -> Result<()> {
        while self.packed_bytes < MOST_PACKED_BYTES && has_time() {
            let Some(packed) = self.unpacked.next().transpose()? else { break };
            self.packed_bytes += held_bytes(&packed);
            self.packed.push_back(packed);
        }
        Ok(())
    }

    fn next(&mut self) -> Result<Option<Packed>> {
        let Some(packed) = self.packed.pop_front() else { return self.unpacked.next().transpose() };
        self.packed_bytes -= held_bytes(&packed);
        Ok(Some(packed))
    }
}

fn held_bytes((parcel, marks): &Packed) -> usize {
    size_of::<Packed>() + parcel.bytes.capacity() + marks.capacity() * size_of::<Mark>()
}
