//! Labels, baselines, sweeps of options and single queries, from `run` to its tables.

use super::sample::{self, assert_holds, visible, with_misfit};
use crate::support::{Output, Scratch, Summary};

const WORKLOAD: &str = r#"
[stream.T]
n = "int"
[[source]]
file = "t.csv"
stream = "T"
time = "n"
time_unit = "ms"
[[query]]
name = "small"
text = "SELECT * FROM T WHERE n < 10"
[[query]]
name = "even"
text = "SELECT * FROM T WHERE n % 2 = 0"
emit = false
[[query]]
name = "large"
text = "SELECT * FROM even WHERE n >= 100"
[[query]]
name = "counted"
text = "SELECT count(*) FROM large WINDOW TUMBLING 100ms"
"#;

fn workload() -> Scratch {
    let scratch = with_misfit();
    let rows: String = (0..400).map(|n| format!("{n}\n")).collect();
    scratch.write("w.toml", WORKLOAD).write("t.csv", format!("n\n{rows}"));
    scratch
}

fn cepbench(scratch: &Scratch, line: &str) -> Output {
    scratch.run(&line.split_whitespace().collect::<Vec<_>>())
}

#[test]
fn each_query_runs_alone_with_those_that_it_reads() {
    let scratch = workload();
    let line = "run w.toml --each-query -e reference -e misfit.wasm:decline=true --runs 1 --no-pace --no-fuel --out set";
    let output = cepbench(&scratch, line).exits(0).prints("Each query alone");
    let row = |query: &str| {
        let line = output.stdout.lines().find(|line| line.contains(&format!("w query={query} ")));
        line.expect(&output.stdout)
    };
    for query in ["small", "large", "counted"] {
        let cells: Vec<&str> = row(query).split("  ").filter(|cell| !cell.is_empty()).collect();
        let has_figures = cells[1].trim().starts_with("ok (") && cells[1].ends_with("iB)");
        assert!(has_figures && cells[2].trim() == "unsupported", "{}", output.stdout);
    }

    let summary = Summary::of(&scratch, "set");
    let rows = summary.0.iter().filter(|row| row.engine == "reference" && row.metric == "results");
    let results: Vec<_> = rows.map(|row| (row.params.as_str(), row.value.unwrap())).collect();
    let alone = [("query=small", 10.0), ("query=large", 150.0), ("query=counted", 3.0)];
    assert_eq!(results, [&[("", 163.0)][..], &alone].concat());
    assert_holds(
        &visible(&scratch.read("set/report.html")),
        &["Each query query reference misfit"],
    );
    let declined =
        ["small", "even"].map(|query| format!("    `{query}`: it was told to decline\n"));
    assert_holds(&output.stdout, &[&declined.concat()]);
    cepbench(&scratch, "reproduce set --out again").exits(0);
}

#[test]
fn an_ablation_with_its_speed_ups_is_one_command() {
    let scratch = with_misfit();
    let line = "run cepben/filter --set batches=1 --set batch_size=2000 --runs 2 --no-pace --no-fuel \
         -e ours=misfit.wasm -e theirs=reference --sweep ours:spin=0,50 --baseline ours:spin=50 --out set";
    cepbench(&scratch, line).exits(0).prints("ratio to ours:spin=50").prints("baseline");
    let summary = scratch.read("set/summary.csv");
    let engines = summary.lines().filter(|line| line.contains(",throughput,"));
    let engines: Vec<_> =
        engines.map(|l| (l.split(',').nth(2), l.split(',').next_back())).collect();
    let expected = [("ours:spin=0", "0"), ("ours:spin=50", "50"), ("theirs", "")];
    assert_eq!(engines, expected.map(|(label, spin)| (Some(label), Some(spin))));
    assert!(summary.lines().next().unwrap().ends_with(",unit,engine:spin"));
    assert_holds(&scratch.read("set/manifest.json"), &["\"spin\"", "\"50\""]);

    cepbench(&scratch, "report set --no-pdf").exits(0).prints("ratio to ours:spin=50");
    let curve = scratch.read("set/figures/sweep-cepben-filter-by-spin-throughput.svg");
    assert_holds(&curve, &["ours:spin=*"]);
    assert_holds(&scratch.read("set/tables/ratios-throughput.md"), &["| 1.00x |"]);
    cepbench(&scratch, "report set --no-pdf --baseline reference")
        .exits(0)
        .prints("ratio to theirs");
}

#[test]
fn a_bad_label_sweep_or_baseline_is_refused_with_its_remedy() {
    let scratch = workload();
    for (arguments, remedy) in [
        ("-e =reference", "write LABEL=ENGINE"),
        ("-e reference --baseline refrence", "did you mean `reference`?"),
        ("-e reference --baseline columnar", "not among the engines"),
        ("-e reference --sweep amedais:order=a,b", "did you mean `amedias`?"),
        ("-e misfit.wasm:spin=1 --sweep misfit:spin=2,3", "both set and swept"),
        ("-e misfit.wasm --sweep misfit:=2,3", "write ENGINE:KEY=A,B"),
    ] {
        cepbench(&scratch, &format!("run w.toml --out set {arguments}")).exits(2).says(remedy);
    }
}

#[test]
fn report_shows_the_chosen_engines_and_metrics_against_the_baseline() {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", |set| set.set_speeds([1.0; 3], [4.0; 3]));
    let line = "report set --no-pdf -e misfit --baseline reference --metric throughput,cpu";
    let output = cepbench(&scratch, line).exits(0);
    assert!(!output.stdout.contains("drop=3"), "{}", output.stdout);
    assert_holds(
        &scratch.read("set/tables/overall.md"),
        &[
            "ratio to reference",
            "| 4.00x (4.00 to 4.00) | 2 of 2 | faster |",
            "| 1.00x | - | baseline |",
        ],
    );
    assert_holds(&scratch.read("set/tables/cpu.md"), &["| scenario | misfit | reference |\n"]);
    assert_holds(
        &scratch.read("set/figures/overall-throughput-ratio.svg"),
        &["misfit: 4.00x on 2 of 2"],
    );
    let figures = sample::files(&scratch, "set/figures", ".svg");
    assert!(figures.iter().all(|(name, _)| !name.contains("memory") && !name.contains("response")));
    assert_holds(&visible(&scratch.read("set/report.html")), &["This shows 2 of the 5 engines"]);
    assert_holds(&scratch.read("set/summary.csv"), &["misfit:drop=3", "memory_peak"]);

    cepbench(&scratch, "report set -e misfti").exits(2).says("did you mean `misfit`?");
    cepbench(&scratch, "report set --metric thruput").exits(2).says("did you mean `throughput`?");
    cepbench(&scratch, "report set --metric fuel_per_event")
        .exits(2)
        .says("has no `fuel_per_event`");
}
