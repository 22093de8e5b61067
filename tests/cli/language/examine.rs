//! How engines with gaps and faults are examined. Each is the reference engine behind a wrapper.

use cepbench::internals::cache::Cache;
use cepbench::internals::conformance::{Case, Examiner, Outcome, Report, Support};
use cepbench::internals::drive::Input;
use cepbench::internals::engine::Engine;
use cepbench::internals::format::{Failure, Status};
use cepbench::internals::model::QueryResult;
use cepbench::internals::query::{Body, Network, Source};
use cepbench::internals::worker::{Finding, Harness};
use cepbench::internals::workload::Workload;

use crate::support::{BINARY, cache_dir};

/// Examines the reference engine, except where `fault` gives a failure in its place. Gives the
/// report, and the first counterexample shrunk.
fn examine(
    cases: Vec<Case>,
    fault: fn(&Network, &Input) -> Option<Failure>,
) -> (Report, Option<String>) {
    let (harness, reference) =
        (Harness::new(BINARY, Cache::at(cache_dir())), Engine::named("reference").unwrap());
    let results = |input: &Input| -> anyhow::Result<Finding<Vec<QueryResult>>> {
        match fault(&Workload::load(&input.definition)?.network, input) {
            Some(failure) => Ok(Err(failure)),
            None => harness.results(&reference, input),
        }
    };
    let examiner = Examiner { results: &results };
    let report = examiner.examine(cases.into_iter(), &|| {}).unwrap();
    let shrunk = report
        .counterexamples
        .first()
        .map(|found| examiner.shrink(found.clone()).unwrap().case.text());
    (report, shrunk)
}

fn fixed(name: &str) -> Vec<Case> {
    Case::fixed().into_iter().filter(|case| case.name == name).collect()
}

#[test]
fn an_engine_that_only_filters_passes_on_every_filter_among_other_queries() {
    let cases = Case::fixed().into_iter().chain((0..10).map(Case::random)).collect();
    let (report, shrunk) = examine(cases, |network, _| {
        let is_filter = |body: &Body| matches!(body, Body::Select(branches) if matches!(&branches[..], [one] if matches!(one.source, Source::Raw(_))));
        let other = network.queries.iter().find(|query| !is_filter(&query.body))?;
        Some(Failure::new(Status::Unsupported, format!("declined `{}`: only filters", other.name)))
    });
    assert_eq!(shrunk, None);
    let right = report.count(|outcome| *outcome == Outcome::Right);
    assert!(right > 35 && report.results > 100, "{right} queries with {} results", report.results);
    assert_eq!(report.reasons(), [("only filters", report.queries.len() - right)]);

    let tallies = report.features();
    let support = |name| tallies.iter().find(|tally| tally.feature.name == name).unwrap().support;
    assert_eq!(["any select", "LIKE", "start"].map(support), [Support::Yes; 3]);
    assert_eq!(
        ["UNION ALL", "any pattern", "LOOKUP", "derived streams"].map(support),
        [Support::No; 4]
    );
}

#[test]
fn a_fault_that_needs_two_queries_and_small_batches_is_found_and_kept_by_shrinking() {
    let (report, shrunk) = examine(fixed("links"), |network, input| {
        let crashes = network.queries.len() > 1 && input.batch_size == 1 && input.survey.events > 2;
        crashes.then(|| Failure::new(Status::Crashed, "unreachable"))
    });
    assert_eq!(report.count(|outcome| *outcome == Outcome::Failed), 3);
    let shrunk = shrunk.unwrap();
    assert_eq!(
        (shrunk.matches("[[query]]").count(), shrunk.matches("\nE,").count()),
        (2, 3),
        "{shrunk}"
    );
    assert!(shrunk.contains("batch_size = 1\n"), "{shrunk}");
}

#[test]
fn a_hang_ends_the_examination() {
    let cases = vec![fixed("links").remove(0); 1_000];
    let (report, _) =
        examine(cases, |_, _| Some(Failure::new(Status::Timeout, "`push` never returned")));
    assert!(report.cases < 1_000 && !report.counterexamples.is_empty());
}
