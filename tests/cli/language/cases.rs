//! The cases of `workloads/cases`.

use std::fs;

use cepbench::internals::conformance::Case;
use cepbench::internals::format::ResultLine;
use cepbench::internals::model::QueryResult;
use cepbench::internals::oracle::Oracle;
use cepbench::internals::verify::difference_between;
use cepbench::internals::workload::{Definition, Workload};

use crate::support::{expected, repository};

#[test]
fn the_oracle_gives_the_known_answer_of_every_case_at_every_batch_size() {
    let cases = Case::fixed();
    assert_eq!(2 * cases.len() + 1, fs::read_dir(repository("workloads/cases")).unwrap().count());
    for Case { name, .. } in cases {
        let read = |kind| {
            fs::read_to_string(repository(&format!("workloads/cases/{name}.{kind}"))).unwrap()
        };
        let workload = Workload::load(&Definition::from_text(&name, &read("toml"))).unwrap();
        let (network, survey) = (&workload.network, workload.survey().unwrap());
        let parse = |line| {
            let ResultLine { query, time, trigger, target, values } =
                serde_json::from_str(line).unwrap();
            let query = network.queries.iter().position(|each| each.name == query).unwrap() as u32;
            QueryResult { time_ns: time, query, trigger, target, values }
        };
        let known_text = read("jsonl");
        let known: Vec<QueryResult> = known_text.lines().map(parse).collect();
        for batch_size in [1, 7, 20_000] {
            let oracle = Oracle::new(network, survey.earliest_ns);
            let results = expected(oracle, workload.batches(&survey, batch_size));
            let difference = difference_between(network, &results, &known).unwrap();
            assert_eq!(difference, None, "{name} in batches of {batch_size}");
        }
    }
}
