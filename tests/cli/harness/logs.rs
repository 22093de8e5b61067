use super::{cepbench, ticks};

#[test]
fn a_runs_log_is_checked_afterwards_whole_or_sampled() {
    let scratch = ticks();
    let run = "run w.toml -e reference -e misfit.wasm:drop=2 --runs 1 --no-pace --no-fuel";
    cepbench(&scratch, &format!("{run} --log-results 100% --out whole")).exits(1);
    cepbench(&scratch, "verify w.toml whole/logs/s0-e0-w-reference.jsonl")
        .exits(0)
        .prints("the 1000 logged results");
    let lossy = "verify w.toml whole/logs/s0-e1-w-misfit-drop-2.jsonl";
    cepbench(&scratch, lossy).exits(1).prints("500 of 1000 results are missing");
    cepbench(&scratch, &format!("{lossy} --partial")).exits(0);

    cepbench(&scratch, &format!("{run} --log-results 10% --out sampled")).exits(1);
    let log = "sampled/logs/s0-e0-w-reference.jsonl";
    assert!((70..130).contains(&scratch.read(log).lines().count()));
    assert_eq!(
        scratch.read(log),
        cepbench(&scratch, "results w.toml --sample 10%").exits(0).stdout
    );
    cepbench(&scratch, &format!("verify w.toml {log} --sample 10%")).exits(0);
    cepbench(&scratch, "verify w.toml sampled/logs/s0-e1-w-misfit-drop-2.jsonl --sample 10%")
        .exits(1);
}

#[test]
fn another_systems_log_may_lack_ids_and_come_in_any_order() {
    let scratch = ticks();
    let line = |n: &str, x: &str| {
        format!("{{\"values\": [{n}, {x}], \"query\": \"ticks\", \"host\": \"a\"}}\r\n")
    };
    let check = "verify w.toml log --set events=2 --ignore time,trigger,target";
    scratch.write("log", format!("\u{feff}{}\r\n{}", line("1.0", "15e-1"), line("0", "0.5")));
    cepbench(&scratch, check).exits(0);
    cepbench(&scratch, "verify w.toml log").exits(2).says("log, line 1").says("--ignore time");

    scratch.write("log", line("1", "1.6"));
    cepbench(&scratch, &format!("{check} --partial")).exits(1).prints("extra:").prints("1.6");
    for (text, message) in [
        (line("0", "0.5") + &line("\"one\"", "1.5"), "line 2: value 1"),
        (line("0", "0.5").replace("ticks", "tick"), "did you mean `ticks`?"),
        ("n,x\n".to_string(), "not a JSON object"),
    ] {
        scratch.write("log", text);
        cepbench(&scratch, check).exits(2).says(message);
    }
}

#[test]
fn a_logs_ids_are_whole_numbers_however_written_and_its_lines_are_bounded() {
    let scratch = ticks();
    let check = |target: &str| {
        let rest = r#""query": "ticks", "time": 0.0, "trigger": 0e0, "values": [0, 0.5]"#;
        scratch.write("log", format!("{{{rest}, \"target\": {target}}}"));
        cepbench(&scratch, "verify w.toml log --set events=1")
    };
    check("0.0").exits(0);
    check("-1").exits(2).says("line 1").says("`target` must be a whole number from 0");
    check("0.5").exits(2).says("`target` must be a whole number");
    check(&format!("{}0", " ".repeat(64 << 20))).exits(2).says("line 1 is 64 MiB or longer");
}
