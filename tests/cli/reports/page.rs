//! What `report.html` says.

use cepbench::internals::format::{Failure, Outcome, PassKind, Status};
use cepbench::internals::record::{Capacity, Probe, QueryMix, ResultSet, Vary};

use super::sample::{self, MISFIT, REFERENCE, assert_holds, change_rounds, set_speeds, visible};
use crate::support::Scratch;

fn page_after(change: impl FnOnce(&mut ResultSet)) -> String {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", change);
    scratch.run(&["report", "set"]).exits(0);
    visible(&scratch.read("set/report.html"))
}

#[test]
fn run_writes_a_page_with_the_verdict_first_and_every_section() {
    let scratch = Scratch::new();
    sample::copy(&scratch, "set");
    let html = scratch.read("set/report.html");
    let ids =
        ["verdict", "ranks", "status", "sweeps", "trade-offs", "scenarios", "engines", "machine"];
    assert!(ids.map(|id| html.find(&format!("<section id=\"{id}\"")).expect(id)).is_sorted());
    assert!(!html.contains("<script") && !html.contains(" src="));
    assert_holds(
        &visible(&html),
        &[
            "Wrong answers, which are never ranked, came from misfit:drop=3 (in 2 of 2).",
            "Queries were declined by misfit:decline=true (in 2 of 2).",
            "missing: {\"query\":",
            "filters and projections 2 of 2 2 of 2 0 of 2 wrong 0 of 2 unsupported",
            "cepben/filter by queries",
            "Response time by percentile",
            "Distribution of response time",
            "Throughput over time",
            "Memory over time",
            "Live heap over time (self-reported)",
            "live_ratio self-reported",
            "SELECT",
        ],
    );
}

#[test]
fn the_verdict_claims_no_more_than_the_intervals_allow() {
    for (misfit, verdict) in [
        (
            [4.0, 4.0, 4.0],
            "misfit is fastest across 2 scenarios, with 4.00x the throughput of reference (95% \
             interval 4.00 to 4.00).",
        ),
        ([1.01, 1.02, 1.01], "misfit and reference are level across 2 scenarios"),
        ([0.5, 6.0, 2.0], "No sure winner across 2 scenarios: these runs cannot tell misfit and"),
    ] {
        assert_holds(&page_after(|set| set_speeds(set, [1.0; 3], misfit)), &[verdict]);
    }
}

#[test]
fn an_engine_that_is_wrong_once_does_not_win_however_fast() {
    let page = page_after(|set| {
        set_speeds(set, [1.0; 3], [9.0; 3]);
        change_rounds(set, |round| {
            if (round.id.engine, round.id.scenario, round.id.round) == (MISFIT, 1, 2) {
                let fault = Failure::new(Status::Wrong, "by one").into();
                round.add_pass(PassKind::Fuel, Outcome::Failed(fault));
            }
        });
    });
    let verdict =
        "reference is the only engine ranked across 2 scenarios, with a throughput of 1.00M";
    assert_holds(&page, &[verdict, "misfit (in 1 of 2)", "misfit: wrong: by one"]);
}

#[test]
fn a_warning_is_part_of_the_verdict() {
    let page = page_after(|set| change_rounds(set, |round| round.other_load_cores = Some(9000.0)));
    let verdict = page.split_once("Status and features").unwrap().0;
    assert_holds(verdict, &["before you quote a figure", "other processes used 9000.0 cores"]);
}

#[test]
fn a_capacity_search_gets_its_finding_and_its_curve() {
    let page = page_after(|set| {
        let probe = |scenario, load, breach| Probe {
            is_trial: false,
            scenario,
            load,
            mix: QueryMix::default(),
            breach,
        };
        let probes = vec![probe(0, 5000, None), probe(1, 9000, Some("falls behind".into()))];
        let objective = "response_max<10s".to_string();
        set.manifest.capacity = Some(Capacity { vary: Vary::Rate, objective, probes });
        change_rounds(set, |round| {
            round.passes.retain(|pass| pass.kind != PassKind::FlatOut && pass.fault().is_none())
        });
    });
    let parts = ["reference sustains 5,000 events/s", "Latency against load", "highest that holds"];
    assert_holds(&page, &parts);
}

#[test]
fn a_page_of_hundreds_of_scenarios_stays_small_and_ranks_them_all() {
    let scratch = Scratch::new();
    sample::copy(&scratch, "set");
    let mut set = ResultSet::open(&scratch.path("set")).unwrap();
    let rounds = [REFERENCE, MISFIT].map(|engine| set.rounds_of(0, engine).next().unwrap().clone());
    for index in 2..300 {
        let mut scenario = set.manifest.scenarios[0].clone();
        scenario.workload = format!("w{}", index / 3);
        scenario.swept["queries"] = index.to_string();
        set.manifest.scenarios.push(scenario);
        for mut round in rounds.clone() {
            round.id.scenario = index;
            // The bound on charts is what is tested, and those that are drawn come from the front.
            round.passes.retain(|pass| pass.kind != PassKind::Paced || index < 75);
            set.rounds.insert(round.id, round);
        }
    }
    cepbench::internals::report::write_reports(
        &cepbench::internals::analysis::Analysis::of(&set).unwrap(),
    )
    .unwrap();
    let html = scratch.read("set/report.html");
    assert!(html.len() < 3 << 20, "{} bytes", html.len());
    assert_holds(
        &visible(&html),
        &["w99 queries=299: 12,000 events", "24 of the 300 scenarios have charts"],
    );
}
