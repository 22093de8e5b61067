//! `cepbench conform`.

use std::fs;

use cepbench::internals::engine::Engine;
use cepbench::internals::workload::{Definition, Workload};
use wasmparser::{Operator, Parser, Payload};

use crate::support::{Scratch, repository};

/// The reference engine, except that it multiplies floats where it should divide them.
fn engine_that_cannot_divide() -> Vec<u8> {
    const F64_MUL: u8 = 0xa2;
    let original = Engine::named("reference").unwrap().wasm().unwrap();
    let mut mutant = original.to_vec();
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

#[test]
fn a_wrong_engine_is_shown_the_smallest_workload_that_it_fails() {
    let scratch = Scratch::new();
    scratch.write("mutant.wasm", engine_that_cannot_divide());
    let output = scratch.run(&["conform", "mutant.wasm", "--random", "0", "--out", "found"]);
    output.exits(1).prints("missing").prints("extra").prints("Saved as found/failure-");

    let path = fs::read_dir(scratch.path("found")).unwrap().next().unwrap().unwrap().path();
    let text = fs::read_to_string(&path).unwrap();
    let workload = Workload::load(&Definition::from_text("found", &text)).unwrap();
    let [query] = &workload.network.queries[..] else { panic!("{text}") };
    assert!(
        query.text.len() < 50 && (query.text.contains('/') || query.text.contains("avg")),
        "{text}"
    );
    assert!(
        workload.survey().unwrap().events <= 2 && workload.network.streams.len() == 1,
        "{text}"
    );

    let results = |engine: &[&str]| {
        scratch.run(&[&["results", path.to_str().unwrap()], engine].concat()).exits(0).stdout
    };
    assert_eq!(results(&["-e", "reference"]), results(&[]));
    assert_ne!(results(&["-e", "mutant.wasm"]), results(&[]));
}

#[test]
fn a_right_engine_passes_with_every_feature_supported() {
    let scratch = Scratch::new();
    let output = scratch
        .run(&["conform", "reference", "--random", "2"])
        .exits(0)
        .prints("0 failed, 0 declined");
    assert_eq!(
        output.stdout.matches(" yes ").count(),
        cepbench::internals::conformance::FEATURES.len(),
        "{}",
        output.stdout
    );
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 0);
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
    let scratch = Scratch::new();
    let engine =
        format!("{}:drop=12000", repository("tests/engines/prebuilt/misfit.wasm").display());
    let output = scratch.run(&["conform", &engine, "--random", "0"]);
    output.exits(1).prints("cut from the case long").prints("seems to need many events");
}
