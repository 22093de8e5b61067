//! Times, phases, merging, lateness and batches.

use super::*;
use crate::format::Tempo;

const ONE_STREAM: &str = "[stream.T]\nn = 'int'\n[[source]]\n";

fn rows(top: &str, times_ms: &[i64], keys: &str) -> String {
    let rows: Vec<String> = times_ms.iter().map(|time| format!("{time},{time}")).collect();
    let csv = format!("csv = '''\nts,n\n{}'''", rows.join("\n"));
    format!("{top}\n{ONE_STREAM}{csv}\ntime = 'ts'\ntime_unit = 'ms'\n{keys}")
}

fn times_ms(loaded: &Loaded) -> Vec<i64> {
    loaded.times_ns().iter().map(|ns| ns / MS).collect()
}

fn watermarks_ms(loaded: &Loaded, batch_size: usize) -> Vec<i64> {
    let batches = loaded.workload.batches(&loaded.survey, batch_size);
    batches.map(|batch| batch.unwrap().watermark_ns / MS).collect()
}

#[test]
fn late_events_are_dropped_before_numbering_and_reported() {
    let loaded = load(&rows("max_delay = '3ms'", &[1, 8, 4, 5, 9], ""));
    assert_eq!(times_ms(&loaded), [1, 8, 5, 9]);
    let arrivals: Vec<_> = loaded.events.iter().map(|e| (e.id, e.arrival_ns / 1_000_000)).collect();
    assert_eq!(arrivals, [(0, 0), (1, 7), (2, 7), (3, 8)]);
    assert_eq!(loaded.survey.out_of_order, 1);
    let warning = "dropped 1 late event of 5; max_delay = \"4ms\" would keep them all";
    assert_eq!(loaded.survey.warnings(), [warning]);
    assert_eq!(watermarks_ms(&loaded, 3), [5, 6]);
}

#[test]
fn without_a_max_delay_the_largest_disorder_is_used() {
    let mut loaded = load(&rows("", &[1, 8, 4, 9], ""));
    assert_eq!((loaded.survey.late, loaded.survey.max_delay_ns), (0, 4 * MS));
    loaded.workload.truncate(2);
    let survey = loaded.workload.survey().unwrap();
    assert_eq!((survey.events, survey.max_delay_ns, survey.latest_ns), (2, 0, 8 * MS));
}

#[test]
fn a_heartbeat_holds_the_watermark_back() {
    let loaded = load(&rows("heartbeat = '10ms'\nmax_delay = '1ms'", &[-3, 9, 10, 19, 35], ""));
    assert_eq!(watermarks_ms(&loaded, 1), [-11, -1, 9, 9, 29]);
}

#[test]
fn sources_merge_by_arrival_and_ties_go_to_the_first() {
    let second = "[[source]]\nevents = 3\nrate = 500\nstart = '2ms'\nfields.n = 0";
    let loaded = load(&rows("", &[1, 4, 3, 5], second));
    assert_eq!(times_ms(&loaded), [1, 2, 4, 3, 4, 5, 6]);
    assert_eq!(loaded.column(0), "1 0 4 3 0 5 0");
}

#[test]
fn a_looped_file_goes_on_one_mean_gap_after_its_end() {
    assert_eq!(times_ms(&load(&rows("", &[10, 11, 14], "loops = 2"))), [10, 11, 14, 16, 17, 20]);
    assert_eq!(times_ms(&load(&rows("", &[14, 10, 11], "loops = 2"))), [14, 10, 11, 20, 16, 17]);
    assert_eq!(times_ms(&load(&rows("", &[10, 11], "start = '1s'"))), [1_000, 1_001]);
}

#[test]
fn a_file_without_times_takes_a_rate_or_one_instant() {
    let file = format!("{ONE_STREAM}csv = '''ts,n\n9,1\n3,2'''\n");
    let loaded = load(&format!("{file}rate = 100\nloops = 9\nevents = 5"));
    assert_eq!((times_ms(&loaded), &*loaded.column(0)), (vec![0, 10, 20, 30, 40], "1 2 1 2 1"));
    assert_eq!(times_ms(&load(&format!("{file}start = 1970-01-01T00:00:01Z"))), [1_000, 1_000]);
    refuses(&file, &["the rows need times"]);
    refuses(&format!("{file}time = 'ts'\nrate = 5"), &["would replace the file's times"]);
}

#[test]
fn fincos_files_give_each_row_its_stream() {
    let workload = |csv: &str, keys: &str| {
        let streams = "[stream]\nA = { x = 'int', y = 'string' }\nB = { z = 'float' }";
        format!("{streams}\n[[source]]\ncsv = '''{csv}'''\n{keys}")
    };
    let timed = "5,type:A,1,a\n7,type:B,2.5";
    let used = load(&workload(timed, "time_unit = 'ms'"));
    assert_eq!((times_ms(&used), &*used.column(0)), (vec![5, 7], "1 2.5"));
    let (ignored, absent) =
        (workload(timed, "rate = 10"), workload("type:A,1,a\ntype:B,2.5", "rate = 10"));
    assert_eq!(times_ms(&load(&ignored)), [0, 100]);
    assert_eq!(load(&ignored).events, load(&absent).events);
    let quoted = workload("\"type:A\",\"1\",\"a\"\n\"type:B\",\"2.5\"", "rate = 10");
    assert_eq!(load(&quoted).events, load(&absent).events);
    refuses(&workload("type:A,1", "rate = 1"), &["line 5", "A has 2 fields, and this row has 1"]);
    refuses(&workload("type:B,1", "time_unit = 's'"), &["no time stands before"]);
}

#[test]
fn phases_follow_one_another_and_inherit_from_their_source() {
    let loaded = load(&format!(
        "{ONE_STREAM}rate = 1000\nfields.n = {{ sequence = 1 }}
         [[source.phase]]\nname = 'first'\nevents = 2
         [[source.phase]]\nrate = 0\nduration = '8ms'
         [[source.phase]]\nduration = '2ms'\nfields.n = 0
         [[source.phase]]\nname = 'file'\ncsv = '''t,n\n100,7\n103,8'''\ntime = 't'\ntime_unit = 'ms'
         [[source.phase]]\nname = 'last'\nevents = 1"
    ));
    assert_eq!(times_ms(&loaded), [0, 1, 10, 11, 12, 15, 18]);
    assert_eq!(loaded.column(0), "1 2 0 0 7 8 3");
    let phases: Vec<_> = loaded.survey.phases.iter().map(|it| (&*it.name, it.first_id)).collect();
    assert_eq!(phases, [("first", 0), ("phase 3", 2), ("file", 4), ("last", 6)]);
    assert_eq!(loaded.workload.pace.tempo, Some(Tempo::Replay { speed: 1.0 }));
}

#[test]
fn a_ramp_changes_its_rate_linearly() {
    let per_second = |keys: &str| {
        let mut counts = [0; 4];
        let loaded = load(&format!("{ONE_STREAM}fields.n = 0\n{keys}"));
        loaded.times_ns().iter().for_each(|ns| counts[(ns / SECOND) as usize] += 1);
        counts
    };
    assert_eq!(per_second("rate = 0\nend_rate = 800\nduration = '4s'"), [100, 300, 500, 700]);
    assert_eq!(per_second("rate = 800\nend_rate = 0\nevents = 1600"), [700, 500, 300, 100]);
}

#[test]
fn a_random_rate_has_exponential_gaps() {
    let loaded = load(&format!("{ONE_STREAM}fields.n = 0\nduration = '20s'\nrandom = true"));
    assert!((super::rate(&loaded.survey) - 1_000.0).abs() < 30.0);
    let long = loaded.times_ns().windows(2).filter(|pair| pair[1] - pair[0] > MS).count();
    assert!((long as f64 / loaded.events.len() as f64 - (-1.0_f64).exp()).abs() < 0.015);
}

#[test]
fn a_delay_reorders_events_and_loses_none() {
    let prompt = format!("{ONE_STREAM}events = 5000\nfields.n = {{ uniform = [0, 999] }}\n");
    let delayed = load(&format!("{prompt}delay = {{ exponential = '5ms', max = '20ms' }}"));
    assert!((15 * MS..20 * MS).contains(&delayed.survey.largest_disorder_ns));
    assert!(delayed.survey.out_of_order > 2_000);
    assert!(delayed.events.is_sorted_by_key(|event| event.arrival_ns));
    let sorted = |loaded: Loaded| {
        let mut events: Vec<_> = loaded.events.into_iter().map(|e| (e.time_ns, e.values)).collect();
        events.sort();
        events
    };
    assert_eq!(sorted(delayed), sorted(load(&prompt)));
}

#[test]
fn a_sorted_file_arrives_in_order_in_every_loop() {
    let loaded = load(&rows("", &[14, 10, 11], "sort = true\nloops = 2\nstart = '1s'"));
    assert_eq!(times_ms(&loaded), [1_000, 1_001, 1_004, 1_006, 1_007, 1_010]);
    assert_eq!((&*loaded.column(0), loaded.survey.max_delay_ns), ("10 11 14 10 11 14", 0));
}

#[test]
fn leaving_a_source_out_changes_no_other() {
    let source = "events = 9\nfields.n = { uniform = [0, 999] }";
    let text = format!(
        "params.n = 0\n{ONE_STREAM}count = '{{{{ n }}}}'\nstart = '1h'\n{source}\n[[source]]\n{source}"
    );
    assert_eq!(load(&text).events, load_with(&text, &[("n", "2")]).events[..9]);
}
