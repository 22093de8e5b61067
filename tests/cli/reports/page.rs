//! What `report.html` says.

use serde_json::json;

use super::sample::{self, MISFIT, REFERENCE, Set, assert_holds, visible};
use crate::support::{Output, Scratch};

/// What `report` prints, and what a reader sees of the page.
fn report_after(change: impl FnOnce(&mut Set)) -> (Output, String) {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", change);
    let output = scratch.run(&["report", "set", "--no-pdf"]).exits(0);
    (output, visible(&scratch.read("set/report.html")))
}

fn page_after(change: impl FnOnce(&mut Set)) -> String {
    report_after(change).1
}

#[test]
fn run_writes_a_page_with_the_verdict_first_and_every_section() {
    let scratch = Scratch::new();
    sample::copy(&scratch, "set");
    let html = scratch.read("set/report.html");
    let ids = "verdict ranks status sweeps trade-offs scenarios engines metrics machine".split(' ');
    assert!(ids.map(|id| html.find(&format!("<section id=\"{id}\"")).expect(id)).is_sorted());
    assert!(html.contains("default-src 'none'; script-src 'sha256-") && !html.contains(" src="));
    assert_holds(
        &visible(&html),
        &[
            "Wrong answers, which are never ranked, came from misfit:drop=3 (in 2 of 2).",
            "Queries were declined by misfit:decline=true (in 2 of 2).",
            "missing: {\"query\":",
            "filters and projections 2 of 2 2 of 2 0 of 2 wrong 0 of 2 unsupported",
            "cepben/filter by queries",
            "Response time by percentile",
            "Values percentile reference misfit",
            "Distribution of response time",
            "Throughput over time",
            "Memory over time",
            "Live heap over time (self-reported)",
            "live_ratio, self-reported",
            "p99 response time 99% of the results were emitted within",
            "SELECT",
        ],
    );
    assert_holds(&visible(&html), &["cepbench reproduce ."]);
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
        assert_holds(&page_after(|set| set.set_speeds([1.0; 3], misfit)), &[verdict]);
    }
}

#[test]
fn an_engine_that_is_wrong_once_does_not_win_however_fast() {
    let page = page_after(|set| {
        set.set_speeds([1.0; 3], [9.0; 3]);
        set.fail(1, MISFIT, "wrong", "by one");
    });
    let verdict =
        "reference is the only engine ranked across 2 scenarios, with a throughput of 1.00M";
    assert_holds(&page, &[verdict, "misfit (in 1 of 2)", "misfit: wrong: by one"]);
}

#[test]
fn an_engine_that_declines_some_scenarios_is_compared_on_those_that_it_passes() {
    for (speed, verdict, pair) in [
        (
            4.0,
            "misfit is fastest across 2 scenarios, with 2.00x the throughput of young (95% interval \
             2.00 to 2.00) on the 1 that both pass.",
            "young 0.500x (0.500 to 0.500) slower on 1 4.00x (4.00 to 4.00) faster on 1 -",
        ),
        (
            16.0,
            "misfit leads across 2 scenarios, but on the 1 that both pass young is ahead, with 2.00x",
            "- young 1 of 2 - - 2.00x (2.00 to 2.00) 1 of 2 faster",
        ),
    ] {
        let page = page_after(|set| {
            set.set_speeds([1.0; 3], [8.0; 3]);
            let young = set.add_engine("young", [speed; 3]);
            set.fail(1, young, "unsupported", "not yet");
        });
        assert_holds(&page, &[verdict, pair]);
    }
}

#[test]
fn the_overall_rank_and_the_headline_follow_the_ranked_metric() {
    let (output, page) = report_after(|set| {
        set.set_speeds([1.0; 3], [4.0; 3]);
        set.set_memory(2, 8);
        set.manifest["settings"]["rank_by"] = json!({ "memory_peak": 1.0 });
    });
    assert_holds(
        &page,
        &[
            "reference has the lowest peak memory across 2 scenarios, with 0.250x the peak memory of misfit.",
            "1 reference 2 of 2 2.00 MiB - 1.00x - best 2 misfit 2 of 2 8.00 MiB - 4.00x 2 of 2 worse",
        ],
    );
    output.prints("Overall: the geometric mean of peak memory");
}

#[test]
fn memory_and_latency_are_judged_beside_throughput() {
    let page = page_after(|set| {
        set.set_speeds([1.0; 3], [4.0; 3]);
        set.set_memory(2, 8);
    });
    assert_holds(
        &page,
        &[
            "Throughput misfit 4.00x (4.00 to 4.00) reference 2 of 2 faster p99 response time",
            "Peak memory reference 0.250x misfit 2 of 2 better",
            "Ranked by peak memory",
            "Ranked by p99 response time",
        ],
    );
}

#[test]
fn every_declined_query_is_listed() {
    let (output, page) = report_after(|set| {
        set.fail(1, MISFIT, "unsupported", "no joins");
        let declined = ["a", "b", "c"].map(|name| json!({ "query": name, "reason": "no joins" }));
        let round = set.rounds.iter_mut().find(|round| round.id() == (1, MISFIT, 2)).unwrap();
        round.passes().last_mut().unwrap()["fault"]["declined"] = json!(declined);
    });
    assert_holds(&page, &["declined 3 queries `a`: no joins `b`: no joins `c`: no joins"]);
    output.prints("declined 3 queries\n    `a`: no joins\n    `b`: no joins\n    `c`: no joins\n");
}

#[test]
fn an_installed_engine_is_shown_with_its_release_licence_and_command() {
    let page = page_after(|set| {
        set.manifest["engines"][MISFIT]["entry"] = json!({
            "summary": "", "version": "9.0.0", "licence": "GPL-2.0", "command": ["java", "-Xmx1g"],
            "environment": { "TZ": "UTC" },
        });
    });
    assert_holds(&page, &["misfit 9.0.0 GPL-2.0 TZ=UTC java -Xmx1g"]);
}

#[test]
fn a_warning_is_part_of_the_verdict() {
    let page = page_after(|set| set.change_rounds(|r| r.json["other_load_cores"] = json!(9000.0)));
    let verdict = page.split_once("Status and features").unwrap().0;
    assert_holds(verdict, &["before you quote a figure", "other processes used 9000.0 cores"]);
}

#[test]
fn a_short_run_a_stalled_machine_and_uncounted_fuel_each_get_a_warning() {
    let (output, _) = report_after(|set| {
        set.fail(0, MISFIT, "timeout", "too slow");
        let round = &mut set.rounds[0];
        round.run("flat_out").unwrap()["is_short"] = json!(true);
        round.run("paced").unwrap()["paced"]["stalled_ns"] = json!(100_000_000);
    });
    output
        .says("could not reach the least measured time; use a longer input")
        .says("it stalled the harness for over a tenth")
        .says("misfit on cepben/filter queries=2: counting fuel");
}

#[test]
fn a_point_with_no_p99_is_named_with_the_reason() {
    let page = page_after(|set| {
        let round = set.rounds.iter_mut().find(|round| round.id() == (1, REFERENCE, 0)).unwrap();
        round.run("paced").unwrap()["paced"]["support"] = json!(20);
    });
    assert_holds(&page, &["No point for reference at queries=4: too few batches had results"]);
}

#[test]
fn a_wait_for_the_watermark_is_given_with_its_size_and_not_blamed_on_the_harness() {
    let scratch = Scratch::new();
    scratch.write(
        "w.toml",
        "batch_size = 2\n[stream.T]\nn = \"int\"\n[[source]]\nfile = \"t.csv\"\nstream = \"T\"\n\
         time = \"ms\"\ntime_unit = \"ms\"\n[[query]]\nname = \"q\"\n\
         text = \"SELECT count(*) FROM T WINDOW SLIDING 5ms\"\n",
    );
    let run = |times: Vec<i32>, out: &str| {
        let rows: String = times.iter().map(|ms| format!("{ms},1\n")).collect();
        scratch.write("t.csv", format!("ms,n\n{rows}"));
        let line = format!("run w.toml -e reference --runs 1 --no-fuel --rate 1000 --out {out}");
        scratch.run(&line.split(' ').collect::<Vec<_>>()).exits(0)
    };
    let sorted: Vec<i32> = (0..1500).collect();
    assert!(!run(sorted.clone(), "sorted").stdout.contains("watermark"));

    // One event comes 400 ms late, so every watermark trails by that much.
    let mut disordered = sorted;
    disordered[..=400].rotate_left(1);
    let output = run(disordered, "disordered");
    let (_, wait) = output.stdout.split_once("the median result waits ").expect(&output.stdout);
    let wait_ms: f64 = wait.split_once(" ms for the watermark").unwrap().0.parse().unwrap();
    assert!((380.0..420.0).contains(&wait_ms), "{}", output.stdout);
    assert!(!output.stderr.contains("the harness, not the engine"), "{}", output.stderr);
}

#[test]
fn a_capacity_search_gets_its_finding_and_its_curve() {
    let page = page_after(|set| {
        let mix = json!({ "filters": 0, "transformations": 0, "patterns": 0 });
        let probes = [
            json!({ "scenario": 0, "load": 5000, "mix": mix }),
            json!({ "scenario": 1, "load": 9000, "mix": mix, "breach": "falls behind" }),
        ];
        set.manifest["capacity"] =
            json!({ "vary": "rate", "objective": "response_max<10s", "probes": probes });
        set.change_rounds(|round| {
            round.drop_pass("flat_out");
            round.passes().retain(|pass| !pass["fault"].is_object() || pass["run"].is_object());
        });
    });
    let parts = ["reference sustains 5,000 events/s", "Latency against load", "highest that holds"];
    assert_holds(&page, &parts);
    assert_holds(&page, &["objective: longest response time 10.0 s"]);
}

#[test]
fn a_page_of_hundreds_of_scenarios_stays_small_and_ranks_them_all() {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", |set| {
        let is_copied = |round: &&sample::Round| matches!(round.id(), (0, REFERENCE | MISFIT, 0));
        let rounds: Vec<_> = set.rounds.iter().filter(is_copied).cloned().collect();
        for index in 2..300 {
            let mut scenario = set.manifest["scenarios"][0].clone();
            scenario["workload"] = json!(format!("w{}", index / 3));
            scenario["swept"]["queries"] = json!(index.to_string());
            set.list("scenarios").push(scenario);
            for mut round in rounds.clone() {
                round.json["scenario"] = json!(index);
                // The bound on charts is what is tested, and those that are drawn come from the front.
                if index >= 75 {
                    round.drop_pass("paced");
                }
                set.rounds.push(round);
            }
        }
    });
    // `report` would also write thousands of figures.
    scratch.run(&["publish", "set", "--out", "site"]).exits(0);
    let (_, html) = sample::files(&scratch, "site/sets", ".html").remove(0);
    assert!(html.len() < 3 << 20, "{} bytes", html.len());
    assert_holds(
        &visible(&html),
        &["w99 queries=299: 12,000 events", "24 of the 300 scenarios have charts"],
    );
}
