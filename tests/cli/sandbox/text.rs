//! An engine's words stay words, wherever they are shown or stored.

use super::puppet::{Puppet, bools, floats, table, texts, words};
use super::{BRIEFLY, Trial, WORKLOAD};
use crate::support::{Output, files_below};

const HOSTILE: &str = "../../astray\x1b[2J\u{9b}\u{202e}<img src=x>\r\nforged";

/// Says `HOSTILE` wherever it can: in all of its description, a counter and the log.
fn loudmouth() -> (Puppet, [u32; 2]) {
    let mut puppet = Puppet::default();
    let text @ [at, length] = [puppet.store(HOSTILE.as_bytes()), HOSTILE.len() as u32];
    let option = puppet.store(&words(&[at, length, at, length]));
    let counter = puppet.store(&words(&[at, length, 1, 0]));
    let puppet = puppet
        .returning("describe", &[at, length, at, length, at, length, option, 1, 0])
        .returning("statistics", &[0, 0, 0, 0, 0, 0, counter, 1])
        .and_at("push", &format!("(call $log (i32.const {at}) (i32.const {length}))"));
    (puppet, text)
}

#[track_caller]
fn assert_harmless(place: &str, text: &str) {
    let is_control = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
    assert!(!text.contains(is_control), "{place} has a control character: {text:?}");
    assert!(!text.contains("\nforged"), "{place} has a line of the engine's making: {text:?}");
}

#[track_caller]
fn assert_shown_harmlessly(output: Output) {
    let shown = output.stdout + &output.stderr;
    assert!(shown.contains("astray"), "{shown}");
    assert_harmless("the terminal", &shown);
}

#[test]
fn escapes_markup_and_paths_from_an_engine_reach_no_terminal_page_or_file_name() {
    let (decliner, [at, length]) = loudmouth();
    let columns = [floats(&[0.0]), texts(&[0, length], HOSTILE.as_bytes()), bools(&[0])];
    let (mut emitter, _) = loudmouth();
    let emit = format!("(call $emit {})", emitter.list(&table(&[[0; 3]], &columns)));
    // The query has no results, so an engine that emits none is right, and is ranked.
    let mut trial = Trial::on(&WORKLOAD.replace("FROM T", "FROM T WHERE x < 0"));
    let verdicts = trial
        .puppet("quiet\x1b[2J<img src=x>", loudmouth().0)
        .puppet("decliner", decliner.returning("add-query", &[1, at, length]))
        .puppet("crasher", loudmouth().0.and_at("finish", "(unreachable)"))
        .puppet("emitter", emitter.and_at("finish", &emit))
        .run(1, &[BRIEFLY, &["--verbose", "--profile"]]);
    verdicts
        .has("decliner", "unsupported", r"astray\u{1b}[2J")
        .has("crasher", "crashed", r"astray\u{1b}[2J")
        .has("emitter", "wrong", "1 are extra");
    assert_eq!(verdicts.summary.status("<img src=x>"), "ok");
    assert_shown_harmlessly(verdicts.output);

    assert!(trial.scratch.read("out/report.html").contains("astray"));
    for (name, bytes) in files_below(&trial.scratch.path("")) {
        assert!(!name.contains("astray"), "the engine named {name}");
        if [".html", ".md", ".csv"].iter().any(|ending| name.ends_with(ending)) {
            let text = String::from_utf8(bytes).unwrap();
            assert_harmless(&name, &text.replace('\t', " "));
            let is_markup = text.replace(r"\<", "").contains("<img src=x>");
            assert!(name.ends_with(".csv") || !is_markup, "{name} has the engine's markup");
        }
    }
}

#[test]
fn listings_results_and_refusals_show_an_engine_s_text_harmlessly() {
    let (refuser, [at, length]) = loudmouth();
    let columns = [floats(&[0.0]), texts(&[0, length], HOSTILE.as_bytes()), bools(&[0])];
    let mut trial = Trial::new();
    let scratch = &trial
        .puppet("engines/loud", loudmouth().0)
        .puppet("refuser", refuser.returning("open", &[1, at, length]))
        .puppet("emitter", Puppet::emitting("finish", &table(&[[0; 3]], &columns)))
        .scratch;
    assert_shown_harmlessly(scratch.run(&["list"]).exits(0));
    for (engine, status) in [("emitter.wasm", 0), ("refuser.wasm", 2), ("loud:unknown=1", 2)] {
        assert_shown_harmlessly(
            scratch.run(&["results", "workload.toml", "-e", engine]).exits(status),
        );
    }
}
