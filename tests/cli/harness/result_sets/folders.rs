//! Commands that meet in one folder, or find what a killed one left there.

use std::fs;

use super::{RUN, cepbench, exact_rows, start, ticks, wait_for};
use crate::support::{Summary, files_below};

#[test]
fn a_folder_takes_one_command_at_a_time() {
    let scratch = ticks();
    let mut first = start(&scratch, "run w.toml -e reference --runs 10000 --out set");
    for file in ["set/.cepbench-lock", "set/manifest.json"] {
        wait_for(&mut first, || scratch.path(file).exists());
        for line in ["run w.toml -e floor --out set", "run w.toml -e reference --resume --out set"]
        {
            cepbench(&scratch, line).exits(2).says("another cepbench command is writing into set");
        }
    }
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(!scratch.read("set/manifest.json").contains("floor"));
}

#[test]
fn runs_that_begin_together_get_default_folders_of_their_own() {
    let scratch = ticks();
    let engines = ["floor", "misfit.wasm", "reference"];
    let line = |engine| format!("run w.toml -e {engine} --runs 1 --no-pace --no-fuel");
    for mut run in engines.map(|engine| start(&scratch, &line(engine))) {
        assert!(run.wait().unwrap().success());
    }
    let folders = fs::read_dir(scratch.path("cepbench-results")).unwrap();
    let mut measured = Vec::new();
    for folder in folders.map(|entry| entry.unwrap().path()) {
        measured.push(Summary::of(&scratch, folder.to_str().unwrap()).0[0].engine.clone());
    }
    measured.sort();
    assert_eq!(measured, ["floor", "misfit", "reference"]);
}

#[test]
fn a_command_that_fails_early_leaves_no_folder() {
    let scratch = ticks();
    cepbench(&scratch, "run --resume --out tyop").exits(2).says("tyop holds no result set");
    cepbench(&scratch, "run w.toml --set nothing=1 --out new/set").exits(2);
    scratch
        .run_limited("trap '' XFSZ; ulimit -f 100", "run w.toml -e reference --out full")
        .exits(2)
        .says("cannot write");
    assert!(["tyop", "new", "full"].iter().all(|name| !scratch.path(name).exists()));
}

#[test]
fn a_users_own_folder_is_not_taken_for_an_unfinished_set() {
    let scratch = ticks();
    scratch.write("mine/inputs/data.csv", "a\n");
    cepbench(&scratch, "run w.toml -e floor --resume --out mine").exits(2).says("not empty");
    assert_eq!(Vec::from_iter(files_below(&scratch.path("mine")).into_keys()), ["inputs/data.csv"]);
}

#[test]
fn a_killed_merge_is_done_again_and_nothing_is_measured_again() {
    let scratch = ticks();
    for index in 0..2 {
        cepbench(&scratch, &format!("{RUN} --shard {index}/2 --out s{index}")).exits(0);
    }
    cepbench(&scratch, "merge s0 s1 --out whole").exits(0);

    let mut merge = start(&scratch, "merge s0 s1 --out set");
    wait_for(&mut merge, || scratch.path("set/runs").exists());
    merge.kill().unwrap();
    merge.wait().unwrap();
    // The kill nearly always comes before the manifest, which is written last.
    if scratch.path("set/manifest.json").exists() {
        cepbench(&scratch, "run --resume --out set").exits(0);
    } else {
        cepbench(&scratch, "run --resume --out set").exits(2).says("no result set to resume");
        cepbench(&scratch, "report set").exits(2).says("repeat it in full");
        cepbench(&scratch, "merge s0 s1 --out set").exits(0);
    }
    assert_eq!(scratch.read("set/SHA256SUMS"), scratch.read("whole/SHA256SUMS"));
    assert_eq!(exact_rows(&scratch, "set"), exact_rows(&scratch, "whole"));
}

#[test]
fn a_killed_publish_can_be_repeated_and_leaves_no_draft() {
    let scratch = ticks();
    cepbench(&scratch, "run w.toml -e reference --runs 1 --no-pace --out set").exits(0);
    let hidden = |site: &str| {
        let names = files_below(&scratch.path(site)).into_keys();
        Vec::from_iter(names.filter(|name| name.starts_with('.') || name.contains("/.")))
    };
    // A write beyond the limit kills the process: in the site's first file, or in a later one.
    for (blocks, site) in [(0, "early"), (2, "late")] {
        let line = format!("publish set --out {site}");
        let killed = scratch.run_limited(&format!("ulimit -c 0; ulimit -f {blocks}"), &line);
        assert!(killed.status > 128 && hidden(site).iter().any(|name| name.contains(".draft-")));
        cepbench(&scratch, &line).exits(0);
        assert_eq!(hidden(site), [".cepbench-site"]);
    }
}
