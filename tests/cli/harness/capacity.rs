//! How near the search comes to a known limit is tested on a simulated clock, in host/campaign.

use serde_json::Value;

use super::{cepbench, ticks};
use crate::support::{Scratch, Summary};

/// Each probe's load, and whether it held.
fn probes(scratch: &Scratch) -> Vec<(u64, bool)> {
    let manifest: Value = serde_json::from_str(&scratch.read("set/manifest.json")).unwrap();
    let probes = manifest["capacity"]["probes"].as_array().unwrap().iter();
    probes.map(|probe| (probe["load"].as_u64().unwrap(), probe["breach"].is_null())).collect()
}

#[test]
fn the_rate_found_is_one_that_the_engine_can_keep_up_with_and_every_probe_is_kept() {
    // Sleeping 5 ms for each batch of 10, it cannot pass 2,000 events a second.
    let scratch = ticks();
    let line = "capacity w.toml -e misfit.wasm:sleep_us=5000 --vary rate --slo response_max<5s --runs 1 \
                --min-batches 10 --pace-batch-size 10 --pace-for 50ms --out set";
    cepbench(&scratch, line)
        .exits(0)
        .prints("capacity: misfit:sleep_us=5000 sustains")
        .prints("falls behind");
    let probes = probes(&scratch);
    assert!(probes.iter().all(|&(rate, holds)| rate <= 2000 || !holds), "{probes:?}");
    let curve =
        Summary::of(&scratch, "set").0.into_iter().filter(|row| row.metric == "response_max");
    assert!(curve.map(|row| row.params).eq(probes.iter().map(|(rate, _)| format!("rate={rate}"))));
}

#[test]
fn the_query_load_is_given_with_its_mix_of_kinds() {
    let scratch = ticks();
    let queries =
        ["SELECT n + 1 FROM Tick", "SELECT a.n FROM PATTERN Tick a -> Tick b"].into_iter().zip(0..);
    let queries: String =
        queries.map(|(text, n)| format!("[[query]]\nname = 'q{n}'\ntext = '{text}'\n")).collect();
    scratch.write("w.toml", scratch.read("w.toml") + &queries);
    let line = "capacity w.toml -e reference --vary queries --slo response_max<60s --rate 20 --runs 1 --min-batches 20 --out set";
    cepbench(&scratch, line)
        .exits(0)
        .prints("3 queries (1 filters, 1 transformations, 1 patterns)")
        .prints("at least that");
    assert_eq!(probes(&scratch), [(3, true)]);
}

#[test]
fn a_wrong_engine_has_no_capacity() {
    let line = "capacity w.toml -e misfit.wasm:drop=2 --slo response_p99<1s --runs 1";
    cepbench(&ticks(), line).exits(1).prints("at no load").prints("missing:");
}

#[test]
fn a_bad_objective_names_the_remedy() {
    for (slo, message) in [
        ("p99<1ms", "response_p99"),
        ("response_p99<10", "not a duration"),
        ("throughput<5", "paced run"),
    ] {
        cepbench(&ticks(), &format!("capacity w.toml -e reference --slo {slo}"))
            .exits(2)
            .says(message);
    }
}
