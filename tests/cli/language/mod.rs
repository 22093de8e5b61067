//! The query language, the oracle, and the commands that test and explain them.

mod cases;
mod check;
mod conform;
mod examine;
mod random;
mod trace;

use cepbench::internals::cache::Cache;
use cepbench::internals::conformance::{Case, Examiner, Outcome};
use cepbench::internals::engine::Engine;
use cepbench::internals::worker::Harness;

use crate::support::{BINARY, cache_dir};

/// The built-in engines that may decline nothing.
const COMPLETE_ENGINES: [&str; 2] = ["reference", "columnar"];

/// Asserts that every built-in engine that answers queries agrees with the oracle on the cases.
/// `CEPBENCH_TEST_ENGINE` names one engine to test instead, with options or as a file.
fn assert_engines_agree(cases: impl Iterator<Item = Case> + Clone + Send) {
    let harness = Harness::new(BINARY, Cache::at(cache_dir()));
    let mut engines = match std::env::var("CEPBENCH_TEST_ENGINE") {
        Ok(name) => vec![Engine::named(&name).unwrap()],
        Err(_) => Engine::built_in(),
    };
    engines.retain(|engine| !harness.load(engine).unwrap().unwrap().description.baseline);
    assert!(!engines.is_empty());
    for engine in &engines {
        let name = &engine.label;
        let examiner = Examiner { results: &|input| harness.results(engine, input) };
        let report = examiner.examine(cases.clone(), &|| {}).unwrap();
        if let Some(found) = report.counterexamples.first() {
            let small = examiner.shrink(found.clone()).unwrap();
            let (case, text) = (&found.case.name, small.case.text());
            panic!(
                "{name} fails the case {case}:\n{text}\n{}\n{:#?}",
                small.failure, small.difference
            );
        }
        if COMPLETE_ENGINES.contains(&name.as_str()) {
            assert_eq!(report.reasons(), [], "{name} may decline nothing");
        }
        assert!(
            report.count(|outcome| *outcome == Outcome::Right) > 0 && report.results > 0,
            "{name} ran nothing"
        );
    }
}

/// A workload of payments with these `[[query]]` tables. `Refund` has no events.
fn payments(queries: &str) -> String {
    let head = r#"
        stream.Payment = { card = "string", amount = "int" }
        stream.Call = { card = "string" }
        stream.Refund = { card = "string" }

        [[source]]
        stream_column = "type"
        time = "ts"
        time_unit = "ns"
        csv = """
type,ts,card,amount
Payment,0,x,1
Payment,1,y,5
Call,2,y,
Payment,3,x,200
Payment,4,y,300
Payment,15,x,7
"""
"#;
    format!("{head}{queries}")
}

fn query(name: &str, text: &str) -> String {
    format!("[[query]]\nname = '{name}'\ntext = '''{text} '''\n")
}
