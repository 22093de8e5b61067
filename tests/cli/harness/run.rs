use super::{cepbench, first_round, ticks};
use crate::support::{Output, Scratch, Summary};

#[test]
fn a_run_gives_every_fixed_metric_without_extra_flags() {
    let scratch = ticks();
    cepbench(&scratch, "run w.toml -e reference -e floor --runs 2 --out set")
        .exits(0)
        .prints("ratio to best");
    assert!(
        scratch
            .read("set/summary.csv")
            .starts_with("workload,params,engine,status,metric,value,low,high,unit\n")
    );
    let summary = Summary::of(&scratch, "set");
    assert_eq!((summary.status("reference"), summary.status("floor")), ("ok", "unverified"));
    assert_eq!(summary.value("reference", "results"), 1000.0);
    for (metrics, unit) in [
        ("throughput", "events/s"),
        ("output_throughput", "results/s"),
        (
            "response_p50 response_p99 response_max targeted_p99 system_p99 cpu setup_time compile_time",
            "ns",
        ),
        ("memory_peak", "bytes"),
        ("live_ratio", "ratio"),
        ("fuel_per_event", "fuel/event"),
    ] {
        for metric in metrics.split(' ') {
            assert!(summary.value("reference", metric) > 0.0, "{metric}");
            assert_eq!(summary.find("reference", metric).unwrap().unit, unit);
        }
    }
    assert_eq!(
        ["wait_p99", "information_latency"].map(|metric| summary.value("reference", metric)),
        [0.0; 2]
    );
    let throughput = summary.find("reference", "throughput").unwrap();
    assert!(throughput.low < throughput.value && throughput.value < throughput.high);
    assert!(scratch.read("set/queries.csv").contains("w,,reference,ok,ticks,results,1000,"));
    assert!(scratch.read("set/timeline.csv").contains("w,,reference,ok,1,events,1000,throughput,"));
}

#[test]
fn with_no_arguments_it_runs_the_quick_suite_on_the_built_in_engines() {
    let scratch = Scratch::new();
    cepbench(&scratch, "run --set events=2000 --runs 1 --no-pace --no-fuel --out set")
        .exits(0)
        .prints("Overall");
    let rows = Summary::of(&scratch, "set").0;
    let ok = rows
        .iter()
        .filter(|row| row.engine == "reference" && row.metric == "results" && row.status == "ok");
    let cells: Vec<String> = ok.map(|row| format!("{} {}", row.workload, row.params)).collect();
    let kinds = ["filter", "transform", "pattern"].map(|kind| format!("cepben/{kind} "));
    let rules = ["rally_and_dip", "price_holds", "block_turnover"];
    assert_eq!(cells, [kinds, rules.map(|rule| format!("rules/trading rule={rule}"))].concat());
}

#[test]
fn a_wrong_engine_is_shown_with_its_first_differences_and_gets_no_numbers_and_no_rank() {
    let scratch = ticks();
    let output = cepbench(
        &scratch,
        "run w.toml -e reference -e misfit.wasm:drop=4 -e misfit.wasm:extra=2 --runs 1 --out set",
    )
    .exits(1)
    .prints("250 of 1000 results are missing, and 0 are extra")
    .prints(r#"missing: {"query":"ticks","time":3000000,"trigger":3,"target":3,"values":[3,3.5]}"#)
    .prints(r#"extra:   {"query":"ticks","time":1000000,"trigger":1,"#);
    let row = output.stdout.lines().find(|line| line.contains("misfit:drop=4")).unwrap();
    assert!(row.split_whitespace().take(4).eq(["-", "misfit:drop=4", "wrong", "-"]), "{row}");

    let summary = Summary::of(&scratch, "set");
    assert_eq!(summary.find("drop=4", "throughput").unwrap().value, None);
    assert_eq!(["precision", "recall"].map(|metric| summary.value("drop=4", metric)), [1.0, 0.75]);
    assert!((summary.value("extra=2", "precision") - 2.0 / 3.0).abs() < 1e-9);
}

#[test]
fn declining_is_no_fault_for_run_but_fails_results() {
    let scratch = ticks();
    cepbench(&scratch, "run w.toml -e misfit.wasm:decline=true --out set")
        .exits(0)
        .prints("declined `ticks`");
    assert_eq!(Summary::of(&scratch, "set").status("decline=true"), "unsupported");
    cepbench(&scratch, "results w.toml -e misfit.wasm:decline=true").exits(1).says("unsupported");
}

#[test]
fn every_declined_query_is_listed_but_for_those_that_read_one() {
    let scratch = ticks();
    let more = "[[query]]\nname = 'reader'\ntext = 'SELECT n FROM ticks'\n\
                [[query]]\nname = 'later'\ntext = 'SELECT n FROM Tick'\nstart = '500ms'\n";
    scratch.write("w.toml", scratch.read("w.toml") + more);
    cepbench(&scratch, "run w.toml -e misfit.wasm:decline=true --out set").exits(0);
    let declined = &first_round(&scratch)["passes"][0]["fault"]["declined"];
    let names: Vec<_> = declined.as_array().unwrap().iter().map(|each| &each["query"]).collect();
    assert_eq!(names, ["ticks", "later"]);
}

#[test]
fn by_default_no_timing_rests_on_less_than_100_ms() {
    let scratch = ticks();
    let line = "run w.toml -e misfit.wasm:spin=5000 --runs 1 --no-pace --out set";
    let mut command = scratch.command(&Vec::from_iter(line.split(' ')));
    Output::of(command.env_remove("CEPBENCH_LEAST_TIME")).exits(0);
    let run = &first_round(&scratch)["passes"][0]["run"];
    assert!(run["measured_ns"].as_u64().unwrap() >= 100_000_000, "{run}");
    assert_eq!((&run["events"], &run["timing"]), (&1000.into(), &"in_calls".into()));
}

#[test]
fn a_component_that_is_cheap_only_on_the_public_input_gets_no_rank() {
    let scratch = ticks();
    let engines = "-e misfit.wasm:recite=5000 -e misfit.wasm:spin=5000";
    cepbench(&scratch, &format!("run w.toml {engines} --runs 1 --no-pace --out set"))
        .exits(1)
        .prints("times the fuel on 3 fresh seeds");
    let summary = Summary::of(&scratch, "set");
    assert_eq!((summary.status("recite=5000"), summary.status("spin=5000")), ("unverified", "ok"));
}

#[test]
fn a_query_without_results_gets_a_warning() {
    cepbench(&ticks(), "run w.toml -e reference --runs 1 --set least=5000")
        .exits(0)
        .says("no results from the query `ticks`");
}

#[test]
fn sweeps_give_every_combination_and_batch_size_is_always_a_param() {
    let scratch = ticks();
    let line = "run w.toml -e reference --sweep least=0,900 --sweep batch_size=1,500 --runs 1 --no-pace --out set";
    cepbench(&scratch, line).exits(0).prints("in batches of 500");
    let rows = Summary::of(&scratch, "set").0.into_iter().filter(|row| row.metric == "results");
    let found: Vec<String> =
        rows.map(|row| format!("{} {}", row.params, row.value.unwrap())).collect();
    let expected = [
        "least=0;batch_size=1 1000",
        "least=0;batch_size=500 1000",
        "least=900;batch_size=1 100",
        "least=900;batch_size=500 100",
    ];
    assert_eq!(found, expected);
}

#[test]
fn an_engine_that_fails_one_cell_has_no_overall_mean() {
    // With 100 results it never reaches the one that it would lose.
    let line = "run w.toml -e reference -e misfit.wasm:drop=500 --sweep least=0,900 --runs 1 --no-pace --no-fuel";
    let output = cepbench(&ticks(), line).exits(1);
    let overall = output.stdout.lines().skip_while(|line| !line.starts_with("Overall"));
    let rows: Vec<Vec<&str>> =
        overall.skip(2).map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[0][..5], ["1", "reference", "2", "of", "2"]);
    assert_eq!(rows[1][..6], ["-", "misfit:drop=500", "1", "of", "2", "-"]);
}

#[test]
fn the_users_weights_decide_the_ranks() {
    // The first is far slower, and the second far less prompt.
    let scratch = ticks();
    let winner = |weights: &str| {
        let engines = "-e misfit.wasm:sleep_us=5000 -e misfit.wasm:hold=true";
        let line = format!("run w.toml {engines} --runs 1 --no-pace --no-fuel --rank-by {weights}");
        let output = cepbench(&scratch, &line).exits(0).prints("score");
        output.stdout.lines().nth(2).unwrap().split_whitespace().nth(1).unwrap().to_string()
    };
    assert_eq!(winner("throughput=9,information_latency"), "misfit:hold=true");
    assert_eq!(winner("throughput,information_latency=9"), "misfit:sleep_us=5000");
}

#[test]
fn a_bad_call_names_the_remedy_and_writes_nothing() {
    let scratch = ticks();
    for (arguments, message) in [
        ("-e refrence", "did you mean `reference`?"),
        ("-e gone.wasm", "cannot read the engine gone.wasm"),
        ("-e misfit.wasm:dorp=1", "did you mean `drop`?"),
        ("-e misfit.wasm:drop=many", "refused its options"),
        ("-e misfit.wasm:drop", "ENGINE:key=value"),
        ("--set leats=1", "did you mean `least`?"),
        ("--set least=1 --sweep least=1,2", "both set and swept"),
        ("--sweep least=1,,2", "empty value"),
        ("--rank-by fuel_per_event", "never ranks"),
        ("--rank-by live_ratio", "does not judge"),
        ("--rate 0", "above 0"),
        ("--shard 2/2", "counts from 0"),
        ("--live", "needs a terminal"),
    ] {
        cepbench(&scratch, &format!("run w.toml --out set {arguments}")).exits(2).says(message);
        assert!(!scratch.path("set").exists(), "{arguments}");
    }
}

#[test]
fn a_dropped_in_engine_is_found_by_list_and_run() {
    let scratch = ticks();
    scratch.write("engines/mine.wasm", std::fs::read(scratch.path("misfit.wasm")).unwrap());
    cepbench(&scratch, "list")
        .exits(0)
        .prints("engines/mine.wasm")
        .prints("cepben/filter")
        .prints("quick");
    cepbench(&scratch, "run w.toml --runs 1 --no-pace --no-fuel --out set").exits(0);
    assert_eq!(Summary::of(&scratch, "set").status("mine"), "ok");
}

#[test]
fn a_profile_names_the_engines_functions() {
    let scratch = ticks();
    cepbench(
        &scratch,
        "run w.toml -e misfit.wasm:spin=100000 --runs 1 --no-pace --no-fuel --profile --out set",
    )
    .exits(0);
    let json = scratch.read("set/profiles/s0-e0-w-misfit-spin-100000.json");
    let profile: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!(profile["meta"]["preprocessedProfileVersion"].is_number());
    assert!(profile["threads"][0]["samples"]["length"].as_u64().unwrap() > 10);
    assert!(json.contains("cepbench:engine/engine@0.2.0#push"));
}

#[test]
fn engines_behind_a_best_value_of_zero_are_still_ranked_by_theirs() {
    let engines = "-e misfit.wasm:stall_ms=2500 -e misfit.wasm:stall_ms=1200 -e reference";
    let line =
        format!("run w.toml {engines} --runs 1 --no-fuel --deadline 1s --rank-by deadline_overrun");
    let output = cepbench(&ticks(), &line).exits(0);
    let rows = output
        .stdout
        .lines()
        .skip(2)
        .take_while(|row| !row.is_empty())
        .map(|row| row.split_whitespace().take(2).collect::<Vec<_>>().join(" "));
    assert_eq!(
        rows.collect::<Vec<_>>(),
        ["1 reference", "2 misfit:stall_ms=1200", "3 misfit:stall_ms=2500"]
    );
}

#[test]
fn paced_runs_do_not_change_the_memory_and_a_random_pace_keeps_its_small_batches() {
    let scratch = ticks();
    let run = "run w.toml -e reference --set batch_size=1 --runs 1 --no-fuel";
    cepbench(&scratch, &format!("{run} --no-pace --out plain")).exits(0);
    cepbench(&scratch, &format!("{run} --paced-runs 2 --pace-batch-size 1000 --out paced"))
        .exits(0);
    let [plain, paced] =
        ["plain", "paced"].map(|set| Summary::of(&scratch, set).value("", "memory_peak"));
    assert_eq!(plain, paced);
    cepbench(
        &scratch,
        "run w.toml -e reference --set batch_size=1000 --runs 1 --random --out random",
    )
    .exits(0);
    assert!(Summary::of(&scratch, "random").find("", "response_p99").is_some());
}
