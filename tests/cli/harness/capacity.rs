//! How near the search comes to a known limit is tested on a simulated clock, in host/campaign.

use serde_json::Value;

use super::{cepbench, ticks};
use crate::support::{Scratch, Summary};

struct Probe {
    load: u64,
    holds: bool,
    is_trial: bool,
    duration_ns: u64,
}

fn probes(scratch: &Scratch) -> Vec<Probe> {
    let manifest: Value = serde_json::from_str(&scratch.read("set/manifest.json")).unwrap();
    let probes = manifest["capacity"]["probes"].as_array().unwrap().iter();
    let probes = probes.zip(manifest["scenarios"].as_array().unwrap());
    let probes = probes.map(|(probe, scenario)| Probe {
        load: probe["load"].as_u64().unwrap(),
        holds: probe["breach"].is_null(),
        is_trial: probe["is_trial"].as_bool().unwrap(),
        duration_ns: scenario["pacing"]["duration_ns"].as_u64().unwrap(),
    });
    probes.collect()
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
        .prints("a utilization below 1 in every run")
        .prints("the input was played over again")
        .prints("falls behind");
    let probes = probes(&scratch);
    for Probe { load, holds, is_trial, duration_ns } in &probes {
        assert!(*load <= 2000 || !holds, "{load}");
        assert!(*is_trial || *duration_ns >= 2_000_000_000, "{load} for {duration_ns} ns");
        assert!(*load < 1000 || load % 10 == 0, "{load}");
    }
    assert!(probes.iter().any(|probe| probe.holds && !probe.is_trial));
    let rows = Summary::of(&scratch, "set").0.into_iter();
    let curve = rows.filter(|row| row.metric == "response_max").map(|row| row.params);
    let params = |probe: &Probe| {
        format!("rate={}{}", probe.load, if probe.is_trial { ";trial=true" } else { "" })
    };
    assert_eq!(Vec::from_iter(curve), Vec::from_iter(probes.iter().map(params)));
}

/// Each of its `lanes` sends ten events a second, in batches of one.
const LANES: &str = r#"
batch_size = 1
params = { lanes = 2, word = "x" }
stream.Tick = { n = "int" }
pace = { speed = 1 }
[[source]]
duration = "3s"
rate = "{{ 10 * lanes }}"
fields.n = { uniform = [0, 9] }
[[query]]
text = "SELECT * FROM Tick"
"#;

#[test]
fn any_whole_number_param_can_be_the_load() {
    // Sleeping 35 ms for each event, it cannot keep up with three lanes.
    let scratch = ticks();
    scratch.write("w.toml", LANES);
    let line = "capacity w.toml -e misfit.wasm:sleep_us=35000 --slo response_max<5s --runs 1 --min-batches 10";
    cepbench(&scratch, &format!("{line} --vary lanes --out set"))
        .exits(0)
        .prints("sustains lanes = ");
    let probes = probes(&scratch);
    assert!(probes.iter().all(|probe| !probe.is_trial && (probe.load < 3 || !probe.holds)));
    assert!(probes.iter().any(|probe| !probe.holds));
    cepbench(&scratch, &format!("{line} --vary lane")).exits(2).says("did you mean `lanes`?");
    cepbench(&scratch, &format!("{line} --vary word")).exits(2).says("whole-number");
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
    let probes = probes(&scratch).into_iter().map(|it| (it.load, it.holds, it.is_trial));
    assert_eq!(Vec::from_iter(probes), [(3, true, true), (3, true, false)]);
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

#[test]
fn an_answer_that_the_oracle_cannot_check_is_no_breach() {
    let scratch = ticks();
    let counts = "[[query]]\ntext = 'SELECT n, count(*) FROM Tick WINDOW TUMBLING 1h GROUP BY n'\n";
    scratch.write("w.toml", scratch.read("w.toml") + counts);
    let line = "capacity w.toml -e reference --vary queries --slo response_max<60s --rate 400 \
                --runs 1 --min-batches 20 --oracle-memory 10k --out set";
    cepbench(&scratch, line).exits(1).prints("sustains 2 queries").prints("load is unverified");
    assert!(probes(&scratch).iter().all(|probe| probe.holds));
}
