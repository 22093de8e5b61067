//! The parser, the checker and the oracle. The first byte picks streams and events, and the rest is
//! queries, with a form feed between them.

use std::io;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use cepbench::fuzzing::{
    Declaration, Definition, Network, Notation, Oracle, Survey, Workload, analyse, check, draw,
};
use cepbench::{Batch, QueryResult, Type, Value};

use super::{frozen_workloads, tomls_under};

/// Few and little enough that the costliest query ends at once.
const EVENTS: u64 = 10;
const STATE_BYTES: usize = 128 << 10;
const BETWEEN: &str = "\x0c";

struct Fixture {
    network: Network,
    survey: Survey,
    /// The same events one by one, and all at once.
    batchings: [Vec<Batch>; 2],
}

static FIXTURES: LazyLock<Vec<Fixture>> = LazyLock::new(|| {
    let texts = [tomls_under("workloads/cases"), frozen_workloads()].concat();
    let fixture = |text: &String| {
        let mut workload = Workload::load(&Definition::from_text("fixture", text)).ok()?;
        workload.truncate(EVENTS);
        let survey = workload.survey().unwrap();
        let batchings = [1, usize::MAX]
            .map(|size| workload.batches(&survey, size).map(Result::unwrap).collect());
        Some(Fixture { network: workload.network, survey, batchings })
    };
    texts.iter().filter_map(fixture).collect()
});

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (fixture, number) in FIXTURES.iter().zip(0..) {
        let texts = Vec::from_iter(fixture.network.queries.iter().map(|query| query.text.clone()));
        for text in texts.iter().chain([&texts.join(BETWEEN)]) {
            seeds.push([&[number], text.as_bytes()].concat());
        }
    }
    seeds
}

pub fn run(input: &[u8]) -> Result<()> {
    let (choice, text) = input.split_first().context("no input")?;
    let fixture = &FIXTURES[usize::from(*choice) % FIXTURES.len()];
    let declare = |(number, text): (usize, &str)| {
        let known = fixture.network.queries.get(number);
        Declaration {
            name: known.map_or(format!("q{number}"), |query| query.name.clone()),
            text: text.to_string(),
            emit: true,
            start_ns: known.and_then(|query| query.start_ns),
            stop_ns: known.and_then(|query| query.stop_ns),
        }
    };
    let declarations =
        Vec::from_iter(str::from_utf8(text)?.split(BETWEEN).enumerate().map(declare));
    let network = check(fixture.network.streams.clone(), &declarations)?;
    analyse(&network, &vec![true; network.streams.len()], 1_000);
    draw(&network, Notation::Mermaid, &mut io::sink())?;

    let [singly, at_once] =
        fixture.batchings.each_ref().map(|batches| results(&network, &fixture.survey, batches));
    let results = singly?;
    assert_eq!(results, at_once?, "the batch size changed the answer");
    for result in results {
        let columns = &network.queries[result.query as usize].columns;
        assert_eq!(result.values.len(), columns.len());
        for (value, column) in result.values.iter().zip(columns) {
            assert!(is_of_type(value, column.ty), "{value:?} in {column:?}");
        }
    }
    Ok(())
}

fn results(network: &Network, survey: &Survey, batches: &[Batch]) -> Result<Vec<QueryResult>> {
    let oracle = Oracle::with_limit(network, survey.earliest_ns, STATE_BYTES);
    let mut results = Vec::new();
    oracle.each_result(batches.iter().cloned().map(Ok), |result| {
        results.push(result);
        Ok(())
    })?;
    results.sort();
    Ok(results)
}

/// Engines rely on this of every value.
pub fn is_of_type(value: &Value, ty: Type) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(_) => ty == Type::Bool,
        Value::Int(_) => ty == Type::Int,
        Value::Float(number) => ty == Type::Float && number.is_finite(),
        Value::String(_) => ty == Type::String,
        _ => false,
    }
}
