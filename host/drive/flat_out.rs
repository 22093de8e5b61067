//! The closed loop: sends each batch as soon as the engine is free.

use anyhow::Result;

use super::bench::Bench;
use super::driver::{Driver, Finished};
use super::feed::Parcel;
use super::information::History;
use super::reader::ResultReader;
use super::warm_up::WarmUp;
use super::watch::Call;
use crate::format::Run;

/// An engine's time can be a tiny part of a pass's, as on an input of a few events. Repeating is
/// given up if it would take longer than this, once there have been enough repeats to tell.
const MOST_REPEATING_NS: u64 = 5_000_000_000;
const REPEATS_TO_TELL: u32 = 10;
const TIME_TO_TELL_NS: u64 = 250_000_000;

/// Warms the engine up, and repeats the pass on new instances until the engine has had
/// `least_time_ns`. The run's times are the means of those passes.
pub(crate) fn run_flat_out(
    bench: &Bench,
    least_time_ns: u64,
    mut reader: impl ResultReader,
) -> Result<Finished> {
    bench.method.prepare_thread();
    let warm_up = WarmUp::new(bench)?;
    warm_up.run(bench)?;

    let mut history = History::new(bench.feed);
    let mut first = if bench.method.is_idle_between_calls() {
        one_pass(bench, (&mut reader, &mut history))?
    } else {
        one_pass(bench, &mut reader)?
    };
    first.run.information = history.report();

    repeat_for(bench, least_time_ns, first, || {
        if bench.method.instances_share_memory() {
            bench.watch.over(Call::Describe, bench.restart)?;
            warm_up.run(bench)?;
        }
        one_pass(bench, &mut reader)
    })
}

/// Makes further passes until they and the first have taken `least_time_ns`, and gives their mean.
pub(super) fn repeat_for(
    bench: &Bench,
    least_time_ns: u64,
    first: Finished,
    mut another_pass: impl FnMut() -> Result<Finished>,
) -> Result<Finished> {
    let Finished { mut run, mut premature } = first;
    let first_pass_ns = run.engine_ns;
    let began_ns = bench.clock.now_ns();
    while run.engine_ns < least_time_ns && premature.is_none() {
        let elapsed_ns = bench.clock.now_ns() - began_ns;
        let share_done = (run.engine_ns - first_pass_ns) as f64 / least_time_ns as f64;
        let can_tell = run.repeats >= REPEATS_TO_TELL && elapsed_ns >= TIME_TO_TELL_NS;
        if can_tell && elapsed_ns as f64 > share_done * MOST_REPEATING_NS as f64 {
            run.is_short = true;
            break;
        }
        let repeat = another_pass()?;
        add_times(&mut run, &repeat.run);
        premature = repeat.premature;
    }
    average_times(&mut run);
    Ok(Finished { run, premature })
}

fn one_pass(bench: &Bench, reader: impl ResultReader) -> Result<Finished> {
    let mut parcels = bench.feed.parcels();
    let mut parcel = Parcel::default();
    let mut driver = Driver::open(bench, reader)?;
    while parcels.read(&mut parcel)? {
        if bench.method.is_idle_between_calls() {
            driver.deliver_and_read(&parcel)?;
        } else {
            driver.deliver(&parcel)?;
        }
    }
    driver.finish()
}

fn add_times(total: &mut Run, repeat: &Run) {
    total.repeats += 1;
    total.setup_ns += repeat.setup_ns;
    total.engine_ns += repeat.engine_ns;
    total.cpu_ns += repeat.cpu_ns;
    total.memory_peak_bytes = total.memory_peak_bytes.max(repeat.memory_peak_bytes);
    for (total, sample) in total.trace.iter_mut().zip(&repeat.trace) {
        total.engine_ns += sample.engine_ns;
        total.cpu_ns += sample.cpu_ns;
    }
    if let (Some(total), Some(repeat)) = (&mut total.spread, &repeat.spread) {
        for (total, instance) in total.instances.iter_mut().zip(&repeat.instances) {
            total.busy_ns += instance.busy_ns;
        }
    }
}

fn average_times(run: &mut Run) {
    let repeats = u64::from(run.repeats);
    run.measured_ns = run.engine_ns;
    run.setup_ns /= repeats;
    run.engine_ns /= repeats;
    run.cpu_ns /= repeats;
    for sample in &mut run.trace {
        sample.engine_ns /= repeats;
        sample.cpu_ns /= repeats;
    }
    for instance in run.spread.iter_mut().flat_map(|spread| &mut spread.instances) {
        instance.busy_ns /= repeats;
    }
}

#[cfg(test)]
mod tests {
    use crate::drive::simulation::Simulation;

    const MS: u64 = 1_000_000;

    #[test]
    fn a_short_pass_is_repeated_for_the_least_time_and_reported_as_one() {
        let quick =
            Simulation { cost_ns: |_| 3000, least_time_ns: 100 * MS, ..Simulation::INSTANT };
        let run = quick.flat_out();
        assert_eq!((run.repeats, run.measured_ns, run.is_short), (34, 102 * MS, false));
        assert_eq!((run.events, run.results, run.engine_ns), (1000, 1000, 3 * MS));
        assert_eq!(run.trace.last().unwrap().engine_ns, 3 * MS);

        let slow = Simulation { cost_ns: |_| 100_000, ..quick }.flat_out();
        assert_eq!((slow.repeats, slow.measured_ns), (1, 100 * MS));
    }

    #[test]
    fn a_pass_that_is_nearly_all_setup_is_given_up_and_marked() {
        let (open_ns, least_time_ns) = (50 * MS, 100 * MS);
        let run = Simulation { cost_ns: |_| 1, open_ns, least_time_ns, ..Simulation::INSTANT };
        let run = run.flat_out();
        assert_eq!((run.repeats, run.is_short, run.setup_ns), (10, true, open_ns));
    }
}
