//! Adds up the instances' passes into one run.

use indexmap::IndexMap;

use super::lane::{Lane, Lap};
use crate::drive::driver::Finished;
use crate::drive::feed::Feed;
use crate::format::{InstanceLoad, Run, Spread, Timing, Wording};

/// There is a lap for each lane. `spread` has no instances yet.
pub(super) fn total(feed: &Feed, lanes: &[Lane], laps: &[Lap], mut spread: Spread) -> Finished {
    let runs = || laps.iter().map(|lap| &lap.finished.run);
    let sum = |of: fn(&Run) -> u64| runs().map(of).sum::<u64>();
    let most = |of: fn(&Run) -> u64| runs().map(of).max().unwrap_or(0);
    let began_ns = laps.iter().map(|lap| lap.began_ns).min().unwrap_or(0);
    let ended_ns = laps.iter().map(|lap| lap.ended_ns).max().unwrap_or(0);
    let is_program = runs().any(|run| run.timing == Timing::WallClock);

    let mut results_by_query = vec![0; feed.network.queries.len()];
    let mut counters: IndexMap<String, u64> = IndexMap::new();
    let mut wordings = Vec::new();
    for (Lane { share, .. }, lap) in lanes.iter().zip(laps) {
        let run = &lap.finished.run;
        for (&id, count) in share.query_ids.iter().zip(&run.results_by_query) {
            results_by_query[id] += count;
        }
        for (name, count) in &run.counters {
            let all = counters.entry(name.clone()).or_default();
            *all = all.saturating_add(*count);
        }
        wordings.extend(run.wordings.iter().map(|own| Wording {
            query: share.query_ids[own.query as usize] as u32,
            ..own.clone()
        }));
        spread.instances.push(InstanceLoad {
            events: run.events,
            queries: share.query_ids.len(),
            results: run.results,
            busy_ns: if is_program { lap.ended_ns - lap.began_ns } else { lap.thread_cpu_ns },
        });
    }
    wordings.sort_by_key(|wording| wording.query);
    wordings.dedup_by_key(|wording| wording.query);

    // Each run of a program already covers the processes of all its instances.
    let (cpu_ns, memory_peak_bytes) = if is_program {
        (most(|run| run.cpu_ns), most(|run| run.memory_peak_bytes))
    } else {
        (laps.iter().map(|lap| lap.thread_cpu_ns).sum(), sum(|run| run.memory_peak_bytes))
    };
    let run = Run {
        timing: Timing::WallClock,
        repeats: 1,
        measured_ns: ended_ns - began_ns,
        engine_ns: ended_ns - began_ns,
        setup_ns: most(|run| run.setup_ns),
        cpu_ns,
        memory_peak_bytes,
        events: feed.input.events(),
        batches: sum(|run| run.batches),
        input_bytes: sum(|run| run.input_bytes),
        largest_event_bytes: most(|run| run.largest_event_bytes),
        results: sum(|run| run.results),
        results_by_query,
        fuel: runs().map(|run| run.fuel).sum(),
        counters: counters.into_iter().collect(),
        wordings,
        spread: Some(spread),
        ..Run::default()
    };
    Finished { run, premature: laps.iter().find_map(|lap| lap.finished.premature.clone()) }
}
