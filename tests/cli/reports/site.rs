//! What `publish` writes.

use std::fs::{self, File};

use cepbench::internals::format::{Failure, Outcome, PassKind, Status};
use cepbench::internals::record::{ResultSet, Shard};
use flate2::read::GzDecoder;

use super::sample::{self, MISFIT, assert_holds, change_rounds, files, set_speeds, visible};
use crate::support::Scratch;

/// Publishes `old`, in which `reference` does 2M events/s and `misfit` 1M, with a later `new`.
fn publish_with(change: impl FnOnce(&mut ResultSet)) -> Scratch {
    let scratch = Scratch::new();
    sample::altered(&scratch, "old", |set| set_speeds(set, [2.0; 3], [1.0; 3]));
    sample::altered(&scratch, "new", |set| {
        set.manifest.created = "2999-01-01T00:00:00Z".to_string();
        change(set);
    });
    scratch.run(&["publish", "new", "old", "--out", "site"]).exits(0);
    scratch
}

pub fn next_version(set: &mut ResultSet) {
    let engine = &mut set.manifest.engines[MISFIT];
    (engine.sha256, engine.loaded.description.version) = ("ab".repeat(32), "7.0".to_string());
    set_speeds(set, [1.5; 3], [3.0; 3]);
}

#[test]
fn comparable_sets_share_a_table_and_a_new_version_has_a_history() {
    let scratch = publish_with(next_version);
    let board = visible(&scratch.read("site/leaderboard.html"));
    assert_holds(
        &board,
        &["1 misfit 7.0 abababababab ok 3.00M", "2 reference", "3 misfit", "- misfit:drop=3"],
    );
    assert_holds(&board, &["1.50M 1.50M to 1.50M 0.500x slower"]);
    assert!(!board.contains("2.00M"), "the newest result stands, not the best: {board}");
    assert!(!board.contains("apart") && !board.contains("floor"), "{board}");
    let history = visible(&scratch.read("site/history.html"));
    assert_holds(&history, &["7.0 abababababab ok 3.00M 3.00M to 3.00M 3.00x faster"]);
    assert_holds(
        &visible(&scratch.read("site/index.html")),
        &["misfit 7.0 3.00M 2.00x over reference"],
    );
}

#[test]
fn runs_that_cannot_be_compared_are_ranked_apart_with_the_reason() {
    type Change = fn(&mut ResultSet);
    let changes: [(&str, Change); 6] = [
        ("other events", |set| set.manifest.scenarios[0].survey.sha256 = "0".repeat(64)),
        ("other queries", |set| {
            let mut queries = set.queries(&set.manifest.scenarios[0]).unwrap();
            queries[0].text += " AND false";
            sample::store_queries(set, 0, &queries);
        }),
        ("other batches or watermarks", |set| set.manifest.scenarios[0].batch_size = 7),
        ("another right answer", |set| change_rounds(set, |r| r.answer_sha256 = Some("0".into()))),
        ("another kind of machine", |set| change_rounds(set, |round| round.machine.cores += 1)),
        ("another version of wasmtime", |set| set.manifest.versions.wasmtime = "1".into()),
    ];
    for (reason, change) in changes {
        let scratch = publish_with(|set| {
            next_version(set);
            change(set);
        });
        let html = scratch.read("site/leaderboard.html");
        let first = visible(html.split("</details>").next().unwrap());
        assert!(first.contains("2.00M") != first.contains("3.00M"), "{first}");
        assert_holds(
            &visible(&html),
            &["Ranked apart from the first table of this name: ", reason],
        );
    }
}

#[test]
fn a_build_that_was_ever_wrong_has_no_rank() {
    let scratch = publish_with(|set| {
        set.manifest.created = "2001-01-01T00:00:00Z".to_string();
        change_rounds(set, |round| {
            if round.id.engine == MISFIT {
                let fault = Failure::new(Status::Wrong, "once").into();
                round.add_pass(PassKind::Fuel, Outcome::Failed(fault));
            }
        });
    });
    let board = visible(&scratch.read("site/leaderboard.html"));
    assert!(board.contains("- misfit ") && !board.contains("2 misfit "), "{board}");
}

#[test]
fn a_shard_is_published_but_not_ranked() {
    let scratch = publish_with(|set| {
        next_version(set);
        set.manifest.shard = Some(Shard { index: 0, count: 2 });
    });
    let board = visible(&scratch.read("site/leaderboard.html"));
    assert!(board.contains("merge it first") && !board.contains("3.00M"), "{board}");
}

#[test]
fn a_download_unpacks_to_a_set_that_reproduces() {
    let scratch = Scratch::new();
    scratch.write(
        "w.toml",
        "[stream.T]\nn = \"int\"\n[[source]]\nfile = \"t.csv\"\nstream = \"T\"\ntime = \"ts\"\n\
         time_unit = \"ms\"\n[[query]]\nname = \"q\"\ntext = \"SELECT * FROM T WHERE n > 1\"\n",
    );
    scratch.write("t.csv", "ts,n\n1,1\n2,2\n3,3\n");
    let run = [
        "run",
        "w.toml",
        "-e",
        "reference",
        "--runs",
        "1",
        "--no-pace",
        "--no-fuel",
        "--out",
        "set",
    ];
    scratch.run(&run).exits(0);
    scratch.run(&["publish", "set", "set", "--out", "site"]).exits(0).says("result sets: 1;");
    fs::remove_dir_all(scratch.path("set")).unwrap();
    fs::remove_file(scratch.path("t.csv")).unwrap();

    let download = fs::read_dir(scratch.path("site/downloads")).unwrap().next().unwrap().unwrap();
    let archive = GzDecoder::new(File::open(download.path()).unwrap());
    tar::Archive::new(archive).unpack(scratch.path("")).unwrap();
    let name = download.file_name().into_string().unwrap();
    assert_holds(&scratch.read("site/index.html"), &[&name]);
    scratch.run(&["reproduce", name.trim_end_matches(".tar.gz"), "--out", "again"]).exits(0);
    scratch.run(&["publish", name.trim_end_matches(".tar.gz"), "--out", "mirror"]).exits(0);
    assert!(scratch.path("mirror/downloads").join(name).exists());
}

#[test]
fn publishing_again_replaces_the_sites_own_files_and_no_others() {
    let scratch = publish_with(next_version);
    scratch.write("site/CNAME", "mine").write("site/sets/notes.txt", "mine");
    scratch.run(&["publish", "old", "--out", "site"]).exits(0);
    assert_eq!(files(&scratch, "site/sets", ".html").len(), 1);
    assert_eq!(fs::read_dir(scratch.path("site/downloads")).unwrap().count(), 1);
    assert_eq!(scratch.read("site/CNAME") + &scratch.read("site/sets/notes.txt"), "minemine");
}

#[test]
fn anothers_folder_and_a_bad_set_are_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    sample::copy(&scratch, "set");
    scratch.write("blog/index.html", "mine");
    scratch.run(&["publish", "set", "--out", "blog"]).exits(2).says("choose another --out");
    assert_eq!(scratch.read("blog/index.html"), "mine");

    scratch.run(&["publish", "set", "blog", "--out", "site"]).exits(2).says("is not a result set");
    fs::remove_file(scratch.path("set/SHA256SUMS")).unwrap();
    scratch.run(&["publish", "set", "--out", "site"]).exits(2).says("run --resume");
    assert!(!scratch.path("site").exists());
}
