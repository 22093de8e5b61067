//! Engines that hang, crash, or take or give without end.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use super::puppet::{Puppet, ZEROS, at_count, bools, floats, repeat, table, texts, words};
use super::{BRIEFLY, Trial, WORKLOAD, misfit};

const CALLS: [&str; 8] =
    ["start", "describe", "open", "add-query", "remove-query", "push", "finish", "statistics"];
const FOR_EVER: &str = "(loop (br 0))";
const IMPATIENTLY: &[&str] = &["--timeout=1s"];

#[test]
fn an_endless_loop_in_any_call_is_a_timeout_that_names_the_call() {
    let mut trial = Trial::new();
    for call in CALLS {
        trial.puppet(call, Puppet::at(call, FOR_EVER));
    }
    let verdicts = trial.run(1, &[BRIEFLY, IMPATIENTLY]);
    for call in CALLS {
        verdicts.has(call, "timeout", &format!("did not return from `{call}` within 1s"));
    }
}

#[test]
fn a_sleep_of_an_hour_is_a_timeout() {
    let verdicts = Trial::new().misfit("stall_ms=3600000").run(1, &[BRIEFLY, IMPATIENTLY]);
    verdicts.has("misfit:stall_ms=3600000", "timeout", "did not return from `push`");
}

#[test]
fn calls_that_are_each_in_time_still_meet_the_limit_of_a_pass() {
    let workload = "batch_size = 1\nstream.T.x = 'int'\nsource = [{ events = 100, fields.x = 1 }]
        query = [{ text = 'SELECT x FROM T' }]";
    let mut trial = Trial::on(workload);
    // Compiling meets this limit too, so it is done first.
    for engine in ["reference", &misfit("spin=0")] {
        trial.scratch.run(&["results", "workload.toml", "-e", engine]).exits(0);
    }
    let verdicts = trial.misfit("sleep_us=500000").run(1, &[BRIEFLY, &["--pass-timeout=5s"]]);
    verdicts.has("misfit:sleep_us=500000", "timeout", "did not get through the input within 5s");
}

#[test]
fn a_trap_in_any_call_is_a_crash_that_names_the_call() {
    let mut trial = Trial::new();
    for call in CALLS {
        trial.puppet(call, Puppet::at(call, "(unreachable)"));
    }
    let verdicts = trial.run(1, &[BRIEFLY]);
    verdicts.has("start", "crashed", "trapped while starting");
    for call in &CALLS[1..] {
        verdicts.has(call, "crashed", &format!("trapped in `{call}`: wasm `unreachable`"));
    }
}

#[test]
fn an_engine_that_refuses_one_workload_s_streams_does_not_end_the_run() {
    let mut picky = Puppet::default();
    let reason = picky.store(b"no floats");
    let refusal = picky.store(&words(&[1, reason, 9]));
    let if_any_streams = format!("(if (local.get 1) (then (return (i32.const {refusal}))))");
    Trial::new().puppet("picky", picky.and_at("open", &if_any_streams)).run(0, &[BRIEFLY]).has(
        "picky",
        "unsupported",
        "no floats",
    );
}

#[test]
fn a_crash_in_mid_run_gives_its_cause() {
    let midway = |instructions| Puppet::at("push", &at_count(1, instructions));
    Trial::new()
        .puppet("recurse", midway("(call $recurse)"))
        .puppet("stray", midway("(i32.store (i32.const -4) (i32.const 0))"))
        .misfit("fault=panic")
        .misfit("fault=exit")
        .run(1, &[BRIEFLY])
        .has("recurse", "crashed", "in `push`: call stack exhausted")
        .has("stray", "crashed", "in `push`: out of bounds memory access")
        .has("misfit:fault=panic", "crashed", "it was told to panic")
        .has("misfit:fault=exit", "crashed", "exit status 0");
}

#[test]
fn pointers_outside_its_memory_and_strings_that_are_not_utf8_are_crashes() {
    let mut garbled = Puppet::default();
    let garbage = garbled.store(b"\xff\xfe");
    Trial::new()
        .puppet("emit", Puppet::at("push", "(call $emit (i32.const -16) (i32.const 64))"))
        .puppet("log", Puppet::at("push", "(call $log (i32.const 0) (i32.const -1))"))
        .puppet("name", garbled.returning("describe", &[garbage, 2, 0, 0, 0, 0, 0, 0, 0]))
        .puppet("counters", Puppet::default().returning("statistics", &[0, 0, 0, 0, 0, 0, 0, !0]))
        .run(1, &[BRIEFLY])
        .has("emit", "crashed", "out of bounds")
        .has("log", "crashed", "out of bounds")
        .has("name", "crashed", "invalid utf-8")
        .has("counters", "crashed", "out of bounds")
        .stayed_small();
}

#[test]
fn memories_and_tables_that_grow_without_end_stop_at_the_memory_limit() {
    let memory = "(loop (drop (memory.grow (i32.const 16))) (br 0))";
    let table = "(loop (drop (table.grow (ref.null func) (i32.const 100000))) (br 0))";
    let too_much = "asked for more than 64 MiB; --memory-limit allows more";
    Trial::new()
        .puppet("memory", Puppet::at("push", memory))
        .puppet("early", Puppet::at("start", memory))
        .puppet("table", Puppet::at("push", table))
        .misfit("fault=hoard")
        .run(1, &[BRIEFLY, &["--memory-limit=64MiB"]])
        .has("memory", "out-of-memory", too_much)
        .has("early", "out-of-memory", too_much)
        .has("table", "out-of-memory", too_much)
        .has("misfit:fault=hoard", "out-of-memory", too_much)
        .stayed_small();
}

#[test]
fn an_engine_that_fills_its_address_space_is_out_of_memory_whatever_the_limit() {
    let fill = "(loop (br_if 0 (i32.ne (memory.grow (i32.const 4096)) (i32.const -1))))";
    Trial::new()
        .puppet("full", Puppet::at("push", fill).and_at("push", "(unreachable)"))
        .run(1, &[BRIEFLY, &["--memory-limit=100GiB"]])
        .has("full", "out-of-memory", "its memory is full");
}

#[test]
fn wasi_cannot_be_made_to_hold_memory_on_an_engine_s_behalf() {
    Trial::new()
        .misfit("fault=handles")
        .misfit("fault=entropy")
        .run(1, &[BRIEFLY, &["--timeout=5m"]])
        .has("misfit:fault=handles", "crashed", "handle limit exceeded")
        .has("misfit:fault=entropy", "crashed", "exceeds limit")
        .stayed_small();
}

#[test]
fn counters_that_all_point_at_one_long_name_are_not_all_copied() {
    const COUNTERS: u32 = 2_000;
    let mut puppet = Puppet::default();
    let counter = words(&[ZEROS, 16 << 20, 0, 0]);
    let list = puppet.store(&counter.repeat(COUNTERS as usize));
    Trial::new()
        .puppet("aliases", puppet.returning("statistics", &[0, 0, 0, 0, 0, 0, list, COUNTERS]))
        .run(1, &[BRIEFLY])
        .has("aliases", "crashed", "in `statistics`")
        .stayed_small();
}

#[test]
fn an_endless_flood_of_results_or_of_the_log_is_a_timeout() {
    let flood = |function, bytes: &[u8]| {
        let mut puppet = Puppet::default();
        let list = puppet.list(bytes);
        puppet.and_at("push", &format!("(loop (call {function} {list}) (br 0))"))
    };
    let result = table(&[[0; 3]], &[floats(&[0.5]), texts(&[0, 1], b"a"), bools(&[1])]);
    let verdicts = Trial::new()
        .puppet("results", flood("$emit", &result))
        .puppet("nothing", flood("$emit", &[]))
        .puppet("log", flood("$log", &[b'x'; 10_000]))
        .misfit("fault=chatter")
        .run(1, &[BRIEFLY, IMPATIENTLY, &["--verbose"]]);
    for label in ["results", "nothing", "log", "misfit:fault=chatter"] {
        verdicts.has(label, "timeout", "did not return from `push`");
    }
    verdicts.stayed_small();
    verdicts.output.says("engine: oooo").says("the rest of the engine's log is left out");
}

#[test]
fn gigabytes_of_results_in_one_call_are_judged_without_being_held() {
    const TEXT_BYTES: u32 = 15 << 20;
    // The head of a result whose last column is the zeros that follow it. Each has its own time.
    let mut head = table(&[[0; 3]], &[texts(&[0, TEXT_BYTES], &[])]);
    let size = head.len() as u32 + TEXT_BYTES;
    head[12..16].copy_from_slice(&size.to_le_bytes());
    let mut puppet = Puppet::default();
    let (list, at) = (puppet.list(&head), 2 * ZEROS);
    let emit = format!(
        "(i32.store offset=16 (i32.const {at}) (global.get $count))
         (call $emit (i32.const {at}) (i32.const {size}))"
    );
    let flood = format!("(memory.copy (i32.const {at}) {list}) {}", repeat(100, &emit));
    Trial::on(&WORKLOAD.replace("x, name, x > 0", "name"))
        .puppet("flood", puppet.and_at("finish", &flood))
        .run(1, &[BRIEFLY, &["--timeout=10m"]])
        .has("flood", "wrong", "its 100 results differ from the oracle's 4")
        .stayed_small();
}

#[test]
fn no_worker_outlives_a_killed_parent() {
    let mut puppet = Puppet::default();
    let message = puppet.list(b"looping");
    let mut trial = Trial::new();
    trial.puppet("loop", puppet.and_at("push", &format!("(call $log {message}) {FOR_EVER}")));
    let args = ["run", "workload.toml", "-e", "loop.wasm", "--verbose", "--timeout=2m"];
    let mut command = trial.scratch.command(&args);
    let mut parent = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();

    // The worker writes to this pipe too, so the pipe ends only when the worker has.
    let mut lines = BufReader::new(parent.stderr.take().unwrap()).lines();
    let has_begun = lines.any(|line| line.unwrap().contains("engine: looping"));
    parent.kill().unwrap();
    parent.wait().unwrap();
    assert!(has_begun);
    let (sender, ended) = mpsc::channel();
    std::thread::spawn(move || sender.send(lines.count()));
    ended.recv_timeout(Duration::from_secs(60)).expect("the worker is still running");
}
