//! `cepbench conform`.

use std::fs;

use wasmparser::{Operator, Parser, Payload};

use crate::support::{Output, Scratch, repository};

/// The built-in engines that may decline nothing.
const COMPLETE_ENGINES: [&str; 2] = ["reference", "columnar"];

/// The reference engine, except that it multiplies floats where it should divide them.
fn engine_that_cannot_divide() -> Vec<u8> {
    const F64_MUL: u8 = 0xa2;
    let original = fs::read(repository("engines/prebuilt/reference.wasm")).unwrap();
    let mut mutant = original.clone();
    for payload in Parser::new(0).parse_all(&original) {
        let Payload::CodeSectionEntry(body) = payload.unwrap() else { continue };
        for operator in body.get_operators_reader().unwrap().into_iter_with_offsets() {
            if let (Operator::F64Div, offset) = operator.unwrap() {
                mutant[offset] = F64_MUL;
            }
        }
    }
    mutant
}

fn misfit(options: &str) -> String {
    format!("{}:{options}", repository("tests/engines/prebuilt/misfit.wasm").display())
}

/// The rows of the table that end in `supported` and three counts, as those four words.
fn rows(output: &Output) -> impl Iterator<Item = (String, &str)> {
    output.stdout.lines().filter_map(|line| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let (name, [support, counts @ ..]) = words.split_last_chunk::<4>()?;
        counts.iter().all(|count| count.parse::<u32>().is_ok()).then(|| (name.join(" "), *support))
    })
}

fn support<'a>(output: &'a Output, feature: &str) -> &'a str {
    rows(output).find(|(name, _)| name == feature).unwrap_or_else(|| panic!("{feature}")).1
}

/// `CEPBENCH_TEST_SEEDS=1000..21000` asks for other random workloads, and `CEPBENCH_TEST_ENGINE`
/// names one engine to test, with options or as a file.
#[test]
fn every_built_in_engine_passes_the_probes_the_fixed_cases_and_random_workloads() {
    let seeds = std::env::var("CEPBENCH_TEST_SEEDS").unwrap_or("0..120".into());
    let (first, end) = seeds.split_once("..").expect("CEPBENCH_TEST_SEEDS is FIRST..END");
    let count = (end.parse::<u64>().unwrap() - first.parse::<u64>().unwrap()).to_string();
    let files =
        fs::read_dir(repository("engines/prebuilt")).unwrap().map(|file| file.unwrap().path());
    let components = files.filter(|path| path.extension().is_some_and(|end| end == "wasm"));
    let engines: Vec<String> = match std::env::var("CEPBENCH_TEST_ENGINE") {
        Ok(name) => vec![name],
        Err(_) => components.map(|path| path.file_stem().unwrap().display().to_string()).collect(),
    };
    // The floor is a baseline, which gives no answers.
    for engine in engines.iter().filter(|name| *name != "floor") {
        let scratch = Scratch::new();
        let output =
            scratch.run(&["conform", engine, "--random", &count, "--seed", first]).exits(0);
        assert!(!output.stdout.contains("(0 results)"), "{engine} ran nothing");
        assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 0);
        if COMPLETE_ENGINES.contains(&engine.as_str()) {
            let output = output.prints("0 failed, 0 declined");
            let last_line = output.stdout.lines().last().unwrap();
            let across_crashes: u64 = last_line.split(' ').nth(1).unwrap().parse().unwrap();
            assert!(last_line.ends_with("crashes each") && across_crashes > 50, "{last_line}");
            let supported = rows(&output).filter(|(_, support)| *support == "yes").count();
            assert!(supported > 100 && supported == rows(&output).count(), "{}", output.stdout);
        }
    }
}

#[test]
fn a_wrong_engine_is_shown_the_smallest_workload_that_it_fails() {
    let scratch = Scratch::new();
    scratch.write("mutant.wasm", engine_that_cannot_divide());
    let output = scratch.run(&["conform", "mutant.wasm", "--random", "0", "--out", "found"]);
    output.exits(1).prints("missing").prints("extra").prints("Saved as found/failure-");

    let path = fs::read_dir(scratch.path("found")).unwrap().next().unwrap().unwrap().path();
    let text = fs::read_to_string(&path).unwrap();
    let workload = cepbench::Workload::open(path.to_str().unwrap(), &[]).unwrap();
    let [query] = &workload.queries()[..] else { panic!("{text}") };
    let divides = ["/", "avg", "stddev", "var_"].iter().any(|word| query.text.contains(word));
    assert!(query.text.len() < 60 && divides, "{text}");
    let events: usize = workload.batches(None).map(|batch| batch.unwrap().events.len()).sum();
    assert!(events <= 2 && workload.streams().len() == 1, "{text}");

    let results = |engine: &[&str]| {
        scratch.run(&[&["results", path.to_str().unwrap()], engine].concat()).exits(0).stdout
    };
    assert_eq!(results(&["-e", "reference"]), results(&[]));
    assert_ne!(results(&["-e", "mutant.wasm"]), results(&[]));
}

#[test]
fn a_right_sequence_engine_passes_and_what_it_cannot_be_asked_is_untested() {
    let output = Scratch::new().run(&["conform", &misfit("accepts=sequences"), "--random", "3"]);
    let output = output.exits(0).prints(" 0 failed");
    for (feature, expected) in [
        ("pattern prev", "yes"),
        ("network start", "yes"),
        ("aggregate sum, avg", "yes"),
        ("pattern repeats", "no"),
        ("window SESSION", "no"),
        ("window HAVING", "untested"),
        ("join LEFT JOIN", "untested"),
    ] {
        assert_eq!(support(&output, feature), expected, "{feature}");
    }
}

#[test]
fn each_flaw_of_a_sequence_engine_is_caught_and_named() {
    for (flaw, finding) in [
        ("lifetime", "fails with network: start; stop\n"),
        ("prev", "fails with pattern: prev\n"),
        ("aggregate", "fails with aggregate: count; count(DISTINCT); sum, avg; "),
    ] {
        let engine = misfit(&format!("accepts=sequences,flaw={flaw}"));
        let output = Scratch::new().run(&["conform", &engine, "--random", "0"]);
        let output = output.exits(1).prints(finding).prints("Saved as ");
        assert_eq!(output.stdout.matches("fails with").count(), 1, "{}", output.stdout);
    }
}

#[test]
fn no_shrink_saves_every_failing_workload() {
    let scratch = Scratch::new();
    let engine = misfit("accepts=sequences,flaw=lifetime");
    let output = scratch.run(&["conform", &engine, "--random", "0", "--no-shrink"]).exits(1);
    let saved = output.stdout.lines().filter_map(|line| line.split_once(": saved as "));
    let workloads = Vec::from_iter(saved.map(|(_, path)| scratch.read(path)));
    assert!(workloads.len() > 1, "{}", output.stdout);
    assert!(workloads.iter().all(|text| text.contains("start") || text.contains("stop")));
}

#[test]
fn a_file_that_is_no_engine_is_a_bad_call() {
    Scratch::new()
        .write("notes.wasm", "hello")
        .run(&["conform", "notes.wasm"])
        .exits(2)
        .says("notes.wasm");
}

#[test]
fn a_fault_that_takes_thousands_of_results_to_show_is_found() {
    let output = Scratch::new().run(&["conform", &misfit("drop=12000"), "--random", "0"]);
    output.exits(1).prints("cut from the case long").prints("seems to need many events");
}
