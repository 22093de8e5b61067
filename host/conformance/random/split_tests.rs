//! Holds the choice of keys to the oracle, over the whole grammar.

use crate::conformance::abilities::Abilities;
use crate::conformance::case::{Case, Prepared};
use crate::model::{Batch, QueryResult};
use crate::oracle::Oracle;
use crate::query::{Router, Split};

const INSTANCES: usize = 3;

/// What the oracle finds in each instance's events, all together.
fn answer_of_parts(case: &Prepared, mut router: Router) -> Vec<QueryResult> {
    let mut parts = vec![Vec::new(); INSTANCES];
    for batch in case.input.batches().map(Result::unwrap) {
        for event in batch.events {
            let part = &mut parts[router.instance_for(&event, INSTANCES)];
            part.push(Batch { events: vec![event], watermark_ns: i64::MIN });
        }
    }
    let mut answer = Vec::new();
    for part in parts {
        let oracle = Oracle::new(&case.network, case.input.survey.earliest_ns);
        let keep = |result| {
            answer.push(result);
            Ok(())
        };
        oracle.each_result(part.into_iter().map(Ok), keep).unwrap();
    }
    answer.sort();
    answer
}

#[test]
fn events_that_are_split_by_key_give_the_whole_answer() {
    let mut with_state = 0;
    for seed in 0..60 {
        let whole = Case::random(seed, &Abilities::default());
        let network = whole.prepare().unwrap().network;
        for id in 0..network.queries.len() {
            let mut alone = network.clone();
            alone.isolate(id);
            let Split::Events(router) = Split::of(&alone) else { continue };
            let case = whole.with_queries(&network, &[id]);
            let prepared = case.prepare().unwrap();
            let mut due: Vec<QueryResult> =
                prepared.due.iter().map(|it| it.result.clone()).collect();
            due.sort();
            assert_eq!(answer_of_parts(&prepared, router), due, "seed {seed}:\n{}", case.text());
            with_state += usize::from(!network.queries[id].is_stateless() && !due.is_empty());
        }
    }
    assert!(with_state > 80, "only {with_state} queries with state and results were split");
}
