//! The public items of the library, used as another program would. Later releases keep them all.

use std::num::NonZeroUsize;

use cepbench::{
    Batch, Event, Field, Figure, Query, QueryResult, ResultSet, Status, Stream, Type, Value,
    Workload,
};

use crate::support::{Scratch, Summary};

const WORKLOAD: &str = r#"
max_delay = "1s"
params.least = 0
stream.Tick = { n = "int", word = "string" }
[[source]]
stream = "Tick"
time = "s"
time_unit = "s"
csv = "s,n,word\n5,1,a\n6,2,\n1,9,late\n7,3,c\n"
[[query]]
name = "large"
stop = "1m"
text = "SELECT n * 1.5 AS x, word FROM Tick WHERE n >= {{ least }}"
"#;

fn open(scratch: &Scratch, params: &[(&str, &str)]) -> cepbench::Result<Workload> {
    Workload::open(scratch.write("w.toml", WORKLOAD).path("w.toml").to_str().unwrap(), params)
}

#[test]
fn a_workload_gives_its_streams_queries_and_batches() {
    let workload = open(&Scratch::new(), &[("least", "2")]).unwrap();
    let [Stream { name, fields, .. }] = workload.streams() else { panic!() };
    let Field { name: field, ty, .. } = &fields[0];
    assert_eq!((&**name, &**field, *ty), ("Tick", "n", Type::Int));
    let [
        Query {
            name,
            text,
            columns,
            emit: true,
            start_ns: None,
            stop_ns: Some(60_000_000_000),
            ..
        },
    ] = &workload.queries()[..]
    else {
        panic!()
    };
    assert!(name == "large" && text.ends_with("n >= 2") && columns[0].ty == Type::Float);
    assert!(workload.warnings()[0].contains("1 late event"));

    let batches: Vec<Batch> = workload.batches(NonZeroUsize::new(2)).map(Result::unwrap).collect();
    let sizes = batches.iter().map(|batch| (batch.events.len(), batch.watermark_ns));
    assert_eq!(Vec::from_iter(sizes), [(2, 5_000_000_000), (1, 6_000_000_000)]);
    let Event { id, stream, time_ns, arrival_ns, values, .. } = &batches[1].events[0];
    assert_eq!((*id, *stream, *time_ns, *arrival_ns), (2, 0, 7_000_000_000, 2_000_000_000));
    assert_eq!(*values, [Value::Int(3), Value::String("c".into())]);
}

#[test]
fn a_workload_gives_its_answer_until_the_sink_fails() {
    let workload = open(&Scratch::new(), &[("least", "2")]).unwrap();
    let mut results = Vec::new();
    let outcome = workload.each_result(|result| {
        results.push(result);
        Err(cepbench::Error::msg("enough"))
    });
    assert_eq!(outcome.unwrap_err().to_string(), "enough");
    let [QueryResult { time_ns, query: 0, trigger: Some(1), target: 1, values, .. }] = &results[..]
    else {
        panic!("{results:?}")
    };
    assert_eq!((*time_ns, &values[..]), (6_000_000_000, &[Value::Float(3.0), Value::Null][..]));
}

#[test]
fn a_bad_name_or_param_is_an_error_with_its_remedy() {
    let error = open(&Scratch::new(), &[("lest", "2")]).unwrap_err();
    assert!(error.to_string().contains("did you mean `least`?"), "{error}");
    assert!(Workload::open("quick", &[]).unwrap_err().to_string().contains("is a suite"));
    assert!(ResultSet::open("nowhere").unwrap_err().to_string().contains("not a result set"));
}

#[test]
fn a_result_set_gives_the_figures_of_its_summary() {
    let scratch = Scratch::new();
    let run = "run w.toml -e reference --sweep least=0,3 --runs 2 --no-pace --out set";
    scratch.write("w.toml", WORKLOAD).run(&Vec::from_iter(run.split(' '))).exits(0);
    let (set, rows) =
        (ResultSet::open(scratch.path("set")).unwrap(), Summary::of(&scratch, "set").0);
    assert!(set.is_finished() && set.warnings()[0].contains("late event"));
    assert_eq!(set.figures().len(), rows.len());
    for (figure, row) in set.figures().iter().zip(&rows) {
        let Figure { workload, params, engine, status, metric, value, interval, unit, .. } = figure;
        assert_eq!((workload, engine, metric), (&row.workload, &row.engine, &row.metric));
        assert_eq!(format!("{}={}", params[0].0, params[0].1), row.params);
        assert_eq!(
            (*status, *unit, interval.is_some()),
            (Status::Ok, &*row.unit, row.low.is_some())
        );
        let written = row.value.unwrap();
        assert!((value.unwrap() - written).abs() <= 1e-9 * written.abs(), "{figure:?}");
    }
}

#[test]
fn floats_agree_within_the_tolerance() {
    assert!(cepbench::floats_agree(0.3, 0.1 + 0.2) && !cepbench::floats_agree(0.3, 0.300_001));
    assert!(!cepbench::floats_agree(1e-10, 0.0));
}
