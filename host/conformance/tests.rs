//! How engines with gaps and faults are examined. Each is the oracle behind a wrapper.

use super::abilities::Abilities;
use super::case::Case;
use super::examine::Examiner;
use super::report::{Counts, Report, Support};
use crate::format::{Failure, Status};
use crate::oracle::Oracle;
use crate::query::{Body, Branch, Network, Query, Shape, Source};
use crate::workload::Input;

/// May change the queries that the oracle answers, or fail in its place.
type Quirk = fn(&mut Network, &Input) -> Result<(), Failure>;

fn with_engine<T>(quirk: Quirk, examine: impl FnOnce(&Examiner) -> T) -> T {
    let results = |input: &Input| {
        let mut network = input.network()?;
        if let Err(failure) = quirk(&mut network, input) {
            return Ok(Err(failure));
        }
        let mut results = Vec::new();
        Oracle::new(&network, input.survey.earliest_ns).each_result(input.batches(), |result| {
            results.push(result);
            Ok(())
        })?;
        Ok(Ok(results))
    };
    examine(&Examiner { results: &results, on_case: &|| {} })
}

fn examine(examiner: &Examiner, cases: impl Iterator<Item = Case> + Send) -> Report {
    let mut report = Report::default();
    examiner.examine(cases, &mut report).unwrap();
    report
}

fn discover(examiner: &Examiner) -> (Report, Abilities) {
    let mut report = Report::default();
    let abilities = examiner.discover(&mut report).unwrap();
    (report, abilities)
}

fn accept_only(network: &Network, accepts: fn(&Query) -> bool) -> Result<(), Failure> {
    match network.queries.iter().find(|query| !accepts(query)) {
        Some(query) => {
            Err(Failure::new(Status::Unsupported, format!("declined `{}`: too hard", query.name)))
        }
        None => Ok(()),
    }
}

fn is_filter(query: &Query) -> bool {
    let Body::Select(branches) = &query.body else { return false };
    matches!(branches[..], [Branch { source: Source::Raw(_), throttle: None, .. }])
}

/// A pattern of plain steps that has no aggregate and no `prev`.
fn is_plain_sequence(query: &Query) -> bool {
    let Body::Pattern(pattern) = &query.body else { return false };
    let is_plain = |shape: &Shape| matches!(shape, Shape::Repeat { min: 1, max: Some(1), .. });
    pattern.steps.iter().all(|step| is_plain(&step.shape) && step.guards.is_empty())
        && pattern.absent.is_empty()
        && pattern.after_match.is_none()
        && query.aggregates.is_empty()
        && !query.text.contains("prev(")
}

fn support(report: &Report, name: &str) -> Support {
    report.features().find(|(feature, ..)| feature.name == name).unwrap().1
}

fn links() -> Case {
    Case::fixed().into_iter().find(|case| case.name == "links").unwrap()
}

#[test]
fn an_engine_that_only_filters_passes_on_every_filter_among_other_queries() {
    let complete = Abilities::default();
    let cases = Case::fixed().into_iter().chain((0..10).map(|seed| Case::random(seed, &complete)));
    let report = with_engine(|network, _| accept_only(network, is_filter), |it| examine(it, cases));
    let Counts { right, failed, declined } = Counts::of(&report.trials);
    assert!(right > 35 && report.results > 100, "{right} queries with {} results", report.results);
    assert_eq!((failed, report.counterexamples.len()), (0, 0));
    assert_eq!(report.reasons(), [("too hard", declined)]);
}

#[test]
fn only_a_feature_that_was_declined_alone_is_marked_no() {
    let (report, _) = with_engine(|network, _| accept_only(network, is_filter), discover);
    for (expected, names) in [
        (Support::Yes, &["any select", "LIKE", "start", "cidr_match"][..]),
        (Support::No, &["UNION ALL", "THROTTLE", "any pattern", "LOOKUP", "derived streams"]),
        (Support::Untested, &["prev", "KEEP LAST", "HAVING", "sum, avg", "LEFT JOIN", "PREV"]),
    ] {
        for name in names {
            assert_eq!(support(&report, name), expected, "{name}");
        }
    }
}

#[test]
fn a_feature_that_is_accepted_in_one_kind_of_query_only_is_partly_supported() {
    let quirk: Quirk = |network, _| {
        accept_only(network, |query| {
            is_filter(query) || (is_plain_sequence(query) && !query.text.contains("LIKE"))
        })
    };
    let (report, _) = with_engine(quirk, discover);
    assert_eq!(["LIKE", "IN"].map(|name| support(&report, name)), [Support::Partly, Support::Yes]);
}

#[test]
fn random_queries_stay_within_what_a_young_engine_accepts() {
    with_engine(
        |network, _| accept_only(network, is_plain_sequence),
        |examiner| {
            let (probed, abilities) = discover(examiner);
            assert_eq!(support(&probed, "derived streams"), Support::Untested);
            let report = examine(examiner, (0..8).map(|seed| Case::random(seed, &abilities)));
            let Counts { right, declined, .. } = Counts::of(&report.trials);
            assert!(right >= 76 && right + declined == 80, "{right} right, {declined} declined");
            assert!(report.features().filter(|(_, _, counts)| counts.right > 0).count() > 20);
        },
    );
}

#[test]
fn a_fault_that_needs_two_queries_and_small_batches_is_found_and_kept_by_shrinking() {
    let quirk: Quirk = |network, input| {
        if network.queries.len() > 1 && input.batch_size == 1 && input.survey.events > 2 {
            return Err(Failure::new(Status::Crashed, "unreachable"));
        }
        Ok(())
    };
    let shrunk = with_engine(quirk, |examiner| {
        let mut report = examine(examiner, [links()].into_iter());
        assert_eq!(Counts::of(&report.trials).failed, 3);
        examiner.shrink(report.counterexamples.remove(0)).unwrap().case.text()
    });
    let counts = (shrunk.matches("[[query]]").count(), shrunk.matches("\nE,").count());
    assert_eq!(counts, (2, 3), "{shrunk}");
    assert!(shrunk.contains("batch_size = 1\n"), "{shrunk}");
}

#[test]
fn a_hang_ends_the_examination() {
    let hang: Quirk = |_, _| Err(Failure::new(Status::Timeout, "`push` never returned"));
    let report = with_engine(hang, |examiner| examine(examiner, vec![links(); 1_000].into_iter()));
    assert!(report.cases < 1_000 && !report.counterexamples.is_empty());
    let (report, _) = with_engine(hang, discover);
    assert!(report.cases <= 2 && report.has_hung());
}
