//! What `publish` writes.

use std::fs::{self, File};

use flate2::read::GzDecoder;
use serde_json::json;

use super::sample::{self, MISFIT, Set, assert_holds, files, visible};
use crate::support::Scratch;

/// Publishes `old`, in which `reference` does 2M events/s and `misfit` 1M, with a later `new`.
fn publish_with(change: impl FnOnce(&mut Set)) -> Scratch {
    let scratch = Scratch::new();
    sample::altered(&scratch, "old", |set| set.set_speeds([2.0; 3], [1.0; 3]));
    sample::altered(&scratch, "new", |set| {
        set.manifest["created"] = json!("2999-01-01T00:00:00Z");
        change(set);
    });
    scratch.run(&["publish", "new", "old", "--out", "site"]).exits(0);
    scratch
}

/// What a reader sees of the leaderboard's first table of throughput.
fn first_board(scratch: &Scratch) -> String {
    let html = scratch.read("site/leaderboard.html");
    let (_, boards) = html.split_once("<section id=\"ranks\"").unwrap();
    visible(boards.split_once("</details>").unwrap().0)
}

#[test]
fn comparable_sets_share_a_table_and_a_new_version_has_a_history() {
    let scratch = publish_with(Set::make_next_version);
    let board = first_board(&scratch);
    assert_holds(
        &board,
        &["1 misfit 7.0 abababababab ok 3.00M", "2 reference", "3 misfit", "- misfit:drop=3"],
    );
    assert_holds(&board, &["1.50M 1.50M to 1.50M 0.500x (0.500 to 0.500) slower"]);
    assert!(!board.contains("2.00M"), "the newest result stands, not the best: {board}");
    let board = visible(&scratch.read("site/leaderboard.html"));
    assert!(!board.contains("apart") && !board.contains("floor"), "{board}");
    let history = visible(&scratch.read("site/history.html"));
    assert_holds(
        &history,
        &["7.0 abababababab ok 3.00M 3.00M to 3.00M 3.00x (3.00 to 3.00) faster"],
    );
    assert_holds(
        &visible(&scratch.read("site/index.html")),
        &["cepben/filter queries=2 misfit 2.00x (2.00 to 2.00) reference 1 of 1 faster"],
    );
}

#[test]
fn runs_that_cannot_be_compared_are_ranked_apart_with_the_reason() {
    type Change = fn(&mut Set);
    let changes: [(&str, Change); 7] = [
        ("other events", |set| {
            set.manifest["scenarios"][0]["survey"]["sha256"] = json!("0".repeat(64))
        }),
        ("other queries", |set| set.change_queries(0, |query| query["text"] = json!("other"))),
        ("other batches or watermarks", |set| {
            set.manifest["scenarios"][0]["batch_size"] = json!(7)
        }),
        ("another right answer", |set| set.change_rounds(|r| r.json["answer_sha256"] = json!("0"))),
        ("another kind of machine", |set| {
            set.change_rounds(|r| r.json["machine"]["cores"] = json!(999))
        }),
        ("another version of wasmtime", |set| set.manifest["versions"]["wasmtime"] = json!("1")),
        ("another method of measuring", |set| set.manifest["versions"]["method"] = json!(1)),
    ];
    for (reason, change) in changes {
        let scratch = publish_with(|set| {
            set.make_next_version();
            change(set);
        });
        let html = scratch.read("site/leaderboard.html");
        let first = first_board(&scratch);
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
        set.manifest["created"] = json!("2001-01-01T00:00:00Z");
        set.fail(0, MISFIT, "wrong", "once");
        set.fail(1, MISFIT, "wrong", "once");
    });
    let board = visible(&scratch.read("site/leaderboard.html"));
    assert!(board.contains("- misfit ") && !board.contains("2 misfit "), "{board}");
}

#[test]
fn the_first_page_opens_with_one_answer_and_says_what_it_rests_on() {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", |set| {
        set.set_speeds([1.0; 3], [4.0; 3]);
        set.change_queries(1, |query| query["kind"] = json!("pattern"));
        set.change_rounds(|round| round.json["other_load_cores"] = json!(9000.0));
    });
    let publish = |source| scratch.run(&["publish", "set", "--out", "site", "--source", source]);
    publish("javascript:alert(1)").exits(2).says("starts with https://");
    publish("https://example.org/cepbench").exits(0);
    let page = visible(&scratch.read("site/index.html"));
    assert_holds(
        &page,
        &[
            "misfit is fastest across 2 scenarios, with 4.00x the throughput of reference (95% interval",
            "filters and projections misfit 4.00x (4.00 to 4.00) reference 1 of 1 faster patterns misfit",
            "Verified means that",
            "Get cepbench from https://example.org/cepbench",
        ],
    );
    assert_eq!(page.matches("is fastest").count(), 1, "{page}");
    let report = visible(&files(&scratch, "site/sets", ".html")[0].1);
    assert!(report.contains("used 9000.0 cores") && !report.contains("run again"), "{report}");
}

#[test]
fn runs_of_one_set_get_the_same_verdict_on_the_leaderboard_as_on_their_own_page() {
    let scratch = Scratch::new();
    // The machine's speed varies far more than the engines differ, which pairing cancels.
    sample::altered(&scratch, "set", |set| set.set_speeds([1.0, 4.0, 2.0], [0.8, 3.2, 1.6]));
    scratch.run(&["publish", "set", "--out", "site"]).exits(0);
    let verdict = ["0.800x (0.800 to 0.800) slower"];
    assert_holds(&visible(&files(&scratch, "site/sets", ".html")[0].1), &verdict);
    assert_holds(&first_board(&scratch), &verdict);
}

#[test]
fn latencies_of_another_pace_are_not_ranked_with_the_newest() {
    let scratch = publish_with(|set| {
        set.make_next_version();
        set.manifest["scenarios"][0]["pacing"]["batch_size"] = json!(7);
    });
    let html = scratch.read("site/leaderboard.html");
    let (_, boards) = html.split_once("<section id=\"ranks\"").unwrap();
    let tables: Vec<String> = boards.split("</details>").map(visible).collect();
    let builds = |table: &String| table.matches(" misfit ").count();
    assert_eq!((builds(&tables[0]), builds(&tables[1])), (2, 1), "{tables:?}");
    assert_holds(&tables[1], &["Median response time", "not run at the newest pace are left out"]);
}

#[test]
fn links_and_colours_outlast_another_publication_and_are_the_same_on_every_page() {
    let scratch = Scratch::new();
    sample::copy(&scratch, "set");
    sample::altered(&scratch, "earlier", |set| {
        set.manifest["created"] = json!("2001-01-01T00:00:00Z");
        set.manifest["engines"][0]["label"] = json!("misfit");
        set.manifest["engines"][1]["label"] = json!("reference");
        set.manifest["engines"][0]["description"]["name"] = json!("other");
        set.manifest["versions"]["wasmtime"] = json!("1");
    });
    let ids = |page: &str| -> Vec<String> {
        let html = scratch.read(page);
        html.split(" id=\"").skip(1).map(|rest| rest.split('>').next().unwrap().into()).collect()
    };
    scratch.run(&["publish", "set", "--out", "alone"]).exits(0);
    scratch.run(&["publish", "set", "earlier", "--out", "site"]).exits(0);
    for page in ["leaderboard.html", "history.html"] {
        let later = ids(&format!("site/{page}"));
        assert!(ids(&format!("alone/{page}")).iter().all(|id| later.contains(id)), "{page}");
    }
    assert_holds(&scratch.read("site/leaderboard.html"), &[".html#scenario-2"]);
    for (name, html) in
        [files(&scratch, "site/sets", ".html"), files(&scratch, "site", "d.html")].concat()
    {
        assert!(html.contains("key c0072B2\"></i>misfit"), "{name}");
        assert!(!html.contains("key c0072B2\"></i>reference"), "{name}");
    }
}

#[test]
fn a_shard_is_published_but_not_ranked() {
    let scratch = publish_with(|set| {
        set.make_next_version();
        set.manifest["shard"] = json!({ "index": 0, "count": 2 });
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
    let commands =
        format!("tar xzf {name}\ncepbench reproduce {}<", name.trim_end_matches(".tar.gz"));
    assert_holds(&scratch.read("site/index.html"), &[&commands]);
    assert_holds(&files(&scratch, "site/sets", ".html")[0].1, &[&commands]);
    scratch.run(&["reproduce", name.trim_end_matches(".tar.gz"), "--out", "again"]).exits(0);
    scratch.run(&["publish", name.trim_end_matches(".tar.gz"), "--out", "mirror"]).exits(0);
    assert!(scratch.path("mirror/downloads").join(name).exists());
}

#[test]
fn publishing_again_replaces_the_sites_own_files_and_no_others() {
    let scratch = publish_with(Set::make_next_version);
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
