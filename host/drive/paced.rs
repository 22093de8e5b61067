//! The open loop: sends each batch when it is due, or as soon after as the engine is free.

use anyhow::Result;

use super::bench::Bench;
use super::driver::{Driver, Finished};
use super::latency::Recorder;
use super::method::Progress;
use super::outbox::Outbox;
use super::reader::ResultReader;
use super::steering::Steering;
use super::warm_up::WarmUp;
use crate::format::{Paced, Pacing};

/// Generous costs of the host's chores, by which it judges whether one fits into a wait.
const CHORE_NS: u64 = 100_000;
const READ_NS_PER_BYTE: u64 = 10;
const LOAD_NS_PER_BYTE: u64 = 10;
/// So much memory is readied for results, before the run and then in each wait that is long enough.
const FIRST_ROOM_BYTES: usize = 16 << 20;
const ROOM_BYTES: usize = 256 << 10;
const MAKE_ROOM_NS: u64 = 300_000;
/// Fewer results than this wait until the run is over. Reading them writes to a file and grows
/// histograms, which now and then takes longer than any wait allows, and it cools the engine's caches.
const LEAST_READ_BYTES: usize = 12 << 20;
/// A wait that ends later than this was interrupted. Reading the clock takes far less.
const LEAST_STALL_NS: u64 = 5_000;

/// Warms the engine up, and makes a paced pass. The bench's feed is already cut to the pacing.
pub(crate) fn run_paced(
    bench: &Bench,
    pacing: &Pacing,
    reader: impl ResultReader,
) -> Result<Finished> {
    bench.method.prepare_thread();
    WarmUp::new(bench)?.run(bench)?;

    let clock = &*bench.clock;
    let mut outbox = Outbox::new(bench.feed, pacing);
    outbox.load_while(|| true)?;
    let mut steering = bench.viewer.map(|viewer| Steering::new(bench, viewer));
    let recorder = Recorder::new(&bench.feed.network, pacing);
    let mut driver = Driver::open(bench, (recorder, reader))?;
    driver.make_room(FIRST_ROOM_BYTES);
    driver.origin_ns = clock.now_ns() + CHORE_NS;

    // When the engine would be done with a batch if the harness took no time and was never late.
    let mut ideal_done_ns: u64 = 0;
    let mut last_batch_wait_ns = 0;
    let mut stalled_ns = 0;
    while let Some((parcel, mut marks)) = outbox.next()? {
        if let Some(steering) = &mut steering
            && !steering.attend(&mut driver, &mut marks)?
        {
            break;
        }
        let due_ns = driver.reader.0.expect_batch(parcel.frontier, &marks);
        let stall_ns = wait(bench, &mut driver, &mut outbox, due_ns, parcel.bytes.len())?;
        driver.origin_ns += stall_ns;
        stalled_ns += stall_ns;

        let before_ns = driver.in_calls_ns();
        driver.deliver(&parcel)?;
        driver.sample_if_due()?;
        let done_ns = clock.now_ns() - driver.origin_ns;
        last_batch_wait_ns = ideal_done_ns.saturating_sub(due_ns);
        ideal_done_ns = ideal_done_ns.max(due_ns) + (driver.in_calls_ns() - before_ns);
        driver.reader.0.record_batch(done_ns - due_ns, done_ns - ideal_done_ns);
    }
    let mut finished = driver.finish()?;

    let in_calls_ns = driver.in_calls_ns();
    let (recorder, _) = driver.reader;
    let last_results_delay_ns = recorder.last_results_delay_ns();
    let paced = recorder.report()?;
    let offered_ns = paced.offered_ns as u64;
    let progress = Progress { offered_ns, in_calls_ns, last_batch_wait_ns, last_results_delay_ns };
    let strain = bench.method.strain(progress);
    finished.run.paced = Some(Paced {
        busy_ns: strain.busy_ns,
        backlog_ns: strain.backlog_ns,
        stalled_ns,
        steering: steering.map_or(Vec::new(), |steering| steering.obeyed),
        ..paced
    });
    Ok(finished)
}

/// Does the chores that fit before a batch is due, and waits. Returns how long the machine stalled.
///
/// If the host's own processor time would have let it be punctual and it is late all the same, the
/// machine took the processor away. An idle engine had no part in that, so the caller pauses the
/// schedule for as long. A program may itself be what took the processor, so it gets no such pause.
fn wait<R: ResultReader>(
    bench: &Bench,
    driver: &mut Driver<R>,
    outbox: &mut Outbox,
    due_ns: u64,
    batch_bytes: usize,
) -> Result<u64> {
    let clock = &*bench.clock;
    let is_engine_idle = bench.method.is_idle_between_calls();
    let due_ns = driver.origin_ns + due_ns;
    let fits = |cost_ns: u64| clock.now_ns() + CHORE_NS + cost_ns < due_ns;

    let mut ready_ns = clock.now_ns();
    if ready_ns >= due_ns {
        return Ok(0);
    }
    if fits(0) {
        let cpu_before_ns = clock.cpu_ns();
        // A program emits at any time, and its results must not wait for their stamps meanwhile.
        if is_engine_idle && driver.unread_bytes() >= LEAST_READ_BYTES {
            driver.read_results_while(|bytes| fits(bytes as u64 * READ_NS_PER_BYTE))?;
            if fits(MAKE_ROOM_NS) {
                driver.make_room(ROOM_BYTES);
            }
        }
        outbox.load_while(|| fits(batch_bytes as u64 * LOAD_NS_PER_BYTE))?;
        ready_ns += clock.cpu_ns() - cpu_before_ns;
    }
    clock.wait_until(due_ns);

    let overshoot_ns = clock.now_ns().saturating_sub(ready_ns.max(due_ns));
    Ok(if is_engine_idle && overshoot_ns >= LEAST_STALL_NS { overshoot_ns } else { 0 })
}

#[cfg(test)]
mod tests {
    use crate::drive::simulation::Simulation;
    use crate::format::{Due, Tempo};
    use crate::workload::Pace;

    const MS: u64 = 1_000_000;

    fn each_millisecond(due: Due) -> Pace {
        let tempo = Some(Tempo::Rate { per_second: 1000.0, random: false });
        Pace { tempo, due, ..Pace::default() }
    }

    #[test]
    fn the_rate_and_the_utilization_are_exact_however_events_are_due_and_batched() {
        for due in [Due::Batch, Due::Event] {
            for batch_size in [1, 250, 300] {
                let half_busy =
                    Simulation { batch_size, cost_ns: |_| MS / 2, ..Simulation::INSTANT };
                let run = half_busy.paced(each_millisecond(due));
                let (rate, utilization) =
                    (run.paced_rate().unwrap(), run.paced_utilization().unwrap());
                assert!((rate - 1000.0).abs() < 1e-6, "{due:?} {batch_size}: {rate}");
                assert!((utilization - 0.5).abs() < 1e-9, "{due:?} {batch_size}: {utilization}");
            }
        }
    }

    #[test]
    fn a_stall_of_the_machine_pauses_the_schedule_and_is_recorded() {
        let stalling = Simulation { stall_ns: 3 * MS, ..Simulation::INSTANT };
        let paced = stalling.paced(each_millisecond(Due::Batch)).paced.unwrap();
        let calm = Simulation::INSTANT.paced(each_millisecond(Due::Batch)).paced.unwrap();
        assert_eq!((paced.stalled_ns, calm.stalled_ns), (1000 * 3 * MS, 0));
        assert_eq!(paced.histograms, calm.histograms);
    }

    #[test]
    fn neither_a_slow_engine_nor_a_slow_harness_pauses_the_schedule() {
        let slow_engine = Simulation { cost_ns: |_| 2 * MS, ..Simulation::INSTANT };
        let paced = slow_engine.paced(each_millisecond(Due::Batch)).paced.unwrap();
        assert_eq!((paced.stalled_ns, paced.backlog_ns), (0, 999 * MS));

        let slow_harness = Simulation { reading_ns: 2 * MS, ..Simulation::INSTANT };
        let paced = slow_harness.paced(each_millisecond(Due::Batch)).paced.unwrap();
        assert_eq!((paced.stalled_ns, paced.backlog_ns), (0, 0));
    }
}
