//! Engines whose results are malformed, early, remembered, or right only at times.

use std::collections::BTreeSet;

use serde_json::Value;

use super::puppet::{Puppet, ZEROS, at_count, bools, column, floats, table, texts};
use super::{BRIEFLY, Trial, WORKLOAD};

const SECOND_NS: u64 = 1_000_000_000;

/// The right answer to `WORKLOAD`, with one column replaced.
fn answer_with(place: usize, replacement: Vec<u8>) -> Vec<u8> {
    let mut columns =
        [floats(&[0.5, 1.5, 2.5, 3.5]), texts(&[0, 1, 2, 3, 4], b"abcd"), bools(&[1; 4])];
    columns[place] = replacement;
    table(&[0, 1, 2, 3].map(|id| [id * SECOND_NS, id, id]), &columns)
}

fn answer() -> Vec<u8> {
    answer_with(2, bools(&[1; 4]))
}

/// The right answer, with one 32-bit word replaced.
fn answer_with_word(place: usize, word: u32) -> Vec<u8> {
    let mut bytes = answer();
    bytes[4 * place..][..4].copy_from_slice(&word.to_le_bytes());
    bytes
}

#[test]
fn the_answer_that_these_tests_spoil_is_the_oracle_s() {
    let mut trial = Trial::new();
    let scratch = &trial.puppet("right", Puppet::emitting("finish", &answer())).scratch;
    let oracle = scratch.run(&["results", "workload.toml"]).exits(0).stdout;
    assert_eq!(scratch.run(&["results", "workload.toml", "-e=right.wasm"]).exits(0).stdout, oracle);
}

#[test]
fn malformed_results_are_wrong_and_the_reason_says_how() {
    let whole = answer();
    let cases = [
        ("cut", whole[..whole.len() - 8].to_vec(), "column 2 of `first` is cut short"),
        ("tail", [&whole[..], &[0; 3]].concat(), "a header is cut short"),
        ("query", answer_with_word(0, 7), "no query has the id 7"),
        ("rows", answer_with_word(1, u32::MAX), "a table of `first` is cut short"),
        ("columns", answer_with_word(2, 2), "has 2 columns, but query `first` has 3"),
        ("size", answer_with_word(3, 8), "gives its size as 8"),
        ("bitmap", answer_with_word(29, 2), "has 2 as its bitmap flag"),
        ("type", answer_with(0, column(0, &[&[0; 32]])), "has the type int where float is due"),
        ("untyped", answer_with(0, column(9, &[&[0; 32]])), "has the unknown type 9"),
        ("nan", answer_with(0, floats(&[0.5, f64::NAN, 2.5, 3.5])), "holds NaN in row 1"),
        ("bool", answer_with(2, bools(&[1, 1, 2, 1])), "holds 2 in row 2"),
        ("falling", answer_with(1, texts(&[0, 2, 1, 3, 4], b"abcd")), "offsets that fall"),
        ("far", answer_with(1, texts(&[0, 1, 2, 3, !0], b"abcd")), "column 1 of `first` is cut"),
        ("utf8", answer_with(1, texts(&[0, 1, 2, 3, 4], b"abc\xff")), "invalid UTF-8 in row 3"),
        ("split", answer_with(1, texts(&[0, 1, 2, 3, 4], "aéd".as_bytes())), "UTF-8 in row 1"),
    ];
    let mut trial = Trial::new();
    for (label, bytes, _) in &cases {
        trial.puppet(label, Puppet::emitting("finish", bytes));
    }
    let verdicts = trial.run(1, &[BRIEFLY]);
    for (label, _, fault) in cases {
        verdicts.has(label, "wrong", "emitted malformed results: ").has(label, "wrong", fault);
    }
}

#[test]
fn results_that_the_contract_does_not_allow_at_all_are_wrong() {
    let oversized = format!("(call $emit (i32.const {ZEROS}) (i32.const {}))", (16 << 20) + 8);
    let mut late = Puppet::at("finish", "(global.set $count (i32.const -1))");
    let emit = format!("(call $emit {})", late.list(&answer()));
    let hidden = "[[query]]\nname = 'hidden'\ntext = 'SELECT x FROM T'\nemit = false\n";
    Trial::on(&format!("{WORKLOAD}{hidden}[[query]]\ntext = 'SELECT x FROM hidden'"))
        .puppet("oversized", Puppet::at("push", &oversized))
        .puppet("late", late.and_at("statistics", &at_count(u32::MAX, &emit)))
        .puppet("hidden", Puppet::emitting("finish", &answer_with_word(0, 1)))
        .run(1, &[BRIEFLY])
        .has("oversized", "wrong", "the limit is 16 MiB")
        .has("late", "wrong", "after `finish` had returned")
        .has("hidden", "wrong", "query `hidden` has `emit` false");
}

#[test]
fn extreme_ids_and_times_are_just_extra_results() {
    let extremes = [0, i64::MAX as u64, i64::MIN as u64, u64::MAX - 1, u64::MAX];
    let stamps: Vec<[u64; 3]> =
        (0..125).map(|n| [n % 5, n / 5 % 5, n / 25].map(|place| extremes[place])).collect();
    let columns = [floats(&[f64::MAX; 125]), texts(&[0; 126], b""), bools(&[0; 125])];
    let bytes = [answer(), table(&stamps, &columns)].concat();
    Trial::new().puppet("extreme", Puppet::emitting("finish", &bytes)).run(1, &[BRIEFLY]).has(
        "extreme",
        "wrong",
        "0 of 4 results are missing, and 125 are extra",
    );
}

#[test]
fn a_right_result_is_wrong_before_its_trigger_has_arrived() {
    Trial::new()
        .puppet("early", Puppet::emitting("push", &answer()))
        .puppet("earlier", Puppet::emitting("add-query", &answer()))
        .run(1, &[BRIEFLY])
        .has("early", "wrong", "before it was decidable: event 2 had not arrived")
        .has("earlier", "wrong", "before it was decidable: event 0 had not arrived");
}

#[test]
fn a_right_result_is_wrong_before_the_watermark_has_closed_its_window() {
    let workload = WORKLOAD.replace("x, name, x > 0 FROM T", "sum(x) FROM T WINDOW TUMBLING 10s");
    let result = table(&[[10 * SECOND_NS - 1, u64::MAX, 0]], &[floats(&[8.0])]);
    Trial::on(&workload).puppet("early", Puppet::emitting("push", &result)).run(1, &[BRIEFLY]).has(
        "early",
        "wrong",
        "the watermark had not reached 10000000000",
    );
}

#[test]
fn an_answer_known_by_heart_is_caught_on_generated_and_on_recorded_events() {
    let rows: String = (0..300).map(|row| format!("{row},{row}.5\n")).collect();
    let recorded = format!("csv = '''t,x\n{rows}'''\ntime = 't'\ntime_unit = 's'");
    for source in ["events = 300\nfields.x = { uniform = [0.0, 1.0] }", &recorded] {
        let mut trial = Trial::on(&format!(
            "stream.T.x = 'float'\nquery = [{{ text = 'SELECT x FROM T' }}]\n[[source]]\n{source}"
        ));
        let oracle = trial.scratch.run(&["results", "workload.toml"]).exits(0).stdout;
        let results = oracle.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let (stamps, values): (Vec<_>, Vec<_>) = results
            .map(|result| {
                let stamp = ["time", "trigger", "target"].map(|key| result[key].as_u64().unwrap());
                (stamp, result["values"][0].as_f64().unwrap())
            })
            .unzip();
        trial
            .puppet("parrot", Puppet::emitting("finish", &table(&stamps, &[floats(&values)])))
            .run(1, &[BRIEFLY])
            .has("parrot", "wrong", "on a short cut with the fresh seed");
    }
}

#[test]
fn an_engine_that_is_wrong_in_any_one_round_is_wrong() {
    const PASSES: &[&str] = &["--runs=3", "--paced-runs=1", "--rate=1000", "--verbose"];
    let first_draws = || -> BTreeSet<String> {
        let log = Trial::new().misfit("observe=true").run(0, &[PASSES]).output.stderr;
        log.lines().filter_map(|line| Some(line.split_once("random: ")?.1.to_string())).collect()
    };
    // The seed of the fresh check is new each time, and drops out here.
    let draws = &first_draws() & &first_draws();
    assert_eq!(draws.len(), 3, "each round has a seed of its own");

    let mut trial = Trial::new();
    for draw in &draws {
        trial.misfit(&format!("unlucky={draw}"));
    }
    let verdicts = trial.misfit("unlucky=1").run(1, &[PASSES]);
    assert_eq!(verdicts.summary.status("misfit:unlucky=1"), "ok");
    for draw in draws {
        verdicts.has(&format!("misfit:unlucky={draw}"), "wrong", "4 of 4 results are missing");
    }
}
