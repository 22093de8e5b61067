//! A result set may have been prepared by anyone.

use std::fs;
use std::os::unix::fs::symlink;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::sample::{self, files, log_of_responses};
use crate::support::Scratch;

#[test]
fn report_writes_through_no_link() {
    let scratch = Scratch::new();
    sample::copy(&scratch, "set");
    scratch.write("outside/kept", "mine");
    fs::remove_file(scratch.path("set/report.html")).unwrap();
    symlink("../outside/kept", scratch.path("set/report.html")).unwrap();
    for folder in ["set/figures", "set/tables"] {
        fs::remove_dir_all(scratch.path(folder)).ok();
        symlink("../outside", scratch.path(folder)).unwrap();
        scratch.run(&["report", "set", "--no-pdf"]).exits(2).says(folder).says("is a link");
        fs::remove_file(scratch.path(folder)).unwrap();
    }
    fs::remove_dir_all(scratch.path("set/figures")).ok();
    fs::create_dir(scratch.path("set/figures")).unwrap();
    symlink("../../outside/kept", scratch.path("set/figures/overall-throughput.svg")).unwrap();
    scratch.run(&["report", "set", "--no-pdf"]).exits(0);
    assert_eq!(files(&scratch, "outside", ""), [("outside/kept".into(), "mine".into())]);
}

#[test]
fn publish_copies_no_page_of_a_set_and_stays_within_its_site() {
    let scratch = Scratch::new();
    sample::copy(&scratch, "set");
    scratch.write("set/report.html", "<script>planted</script>").write("outside/kept", "mine");
    scratch.run(&["publish", "set", "--out", "site"]).exits(0);
    assert!(files(&scratch, "site/sets", "").iter().all(|(_, text)| !text.contains("planted")));

    scratch.write("site/.cepbench-site", "sets/../../outside/kept\n");
    scratch.run(&["publish", "set", "--out", "site"]).exits(2).says("is not within site");
    scratch.write("site/.cepbench-site", "sets/kept\n");
    fs::remove_dir_all(scratch.path("site/sets")).unwrap();
    symlink("../outside", scratch.path("site/sets")).unwrap();
    scratch.run(&["publish", "set", "--out", "site"]).exits(2).says("is a link");
    assert_eq!(files(&scratch, "outside", ""), [("outside/kept".into(), "mine".into())]);
}

/// Turns some of the numbers to extremes, and empties some of the lists.
fn garble(value: &mut Value, random: &mut ChaCha8Rng, share: f64) {
    match value {
        Value::Object(fields) => {
            // The number of repeats is the one field that holds only 32 bits.
            let wide = fields.iter_mut().filter(|(name, _)| *name != "repeats");
            wide.for_each(|(_, field)| garble(field, random, share));
        }
        Value::Array(items) if items.iter().all(|item| !item.is_string()) => {
            if random.random_bool(share / 4.0) {
                items.clear();
            }
            items.iter_mut().for_each(|item| garble(item, random, share));
        }
        Value::Number(number) if random.random_bool(share) => {
            let pick = random.random_range(0..4);
            *value = if number.is_f64() {
                json!([0.0, -1e308, 1e308, 5e-324][pick])
            } else {
                json!([0, 1, 1 << 53, i64::MAX][pick])
            };
        }
        _ => {}
    }
}

#[test]
fn absurd_numbers_still_make_a_report_and_a_site() {
    for (seed, share) in (0..).zip([0.01, 0.03, 0.1, 0.2, 0.5, 1.0]) {
        println!("seed {seed}");
        let (scratch, random) = (Scratch::new(), &mut ChaCha8Rng::seed_from_u64(seed));
        sample::altered(&scratch, "set", |set| {
            for scenario in set.list("scenarios") {
                garble(&mut scenario["survey"], random, share);
                let odd = ["0", "-3", "1e308", "1e-320", "NaN", "2s"];
                scenario["swept"]["queries"] = json!(odd[random.random_range(0..odd.len())]);
            }
            garble(&mut set.manifest["settings"]["rank_by"], random, share);
            set.change_rounds(|round| {
                round.passes().iter_mut().for_each(|pass| garble(&mut pass["run"], random, share));
                garble(&mut round.json["other_load_cores"], random, share);
            });
        });
        scratch.run(&["report", "set", "--no-pdf"]).exits(0);
        scratch.run(&["publish", "set", "--out", "site"]).exits(0);
    }
}

#[test]
fn a_small_histogram_log_that_would_unpack_to_hundreds_of_megabytes_is_refused() {
    let scratch = Scratch::new();
    let every_bin = (0..52).flat_map(|power| (1024..2048).map(move |step| (step << power, 1)));
    let log = log_of_responses(every_bin).repeat(300);
    assert!(log.len() < 100_000, "{} bytes", log.len());
    sample::altered(&scratch, "set", |set| set.rounds[0].log = Some(log));
    scratch
        .run(&["report", "set"])
        .exits(2)
        .says("the limit is 512 times a log's size, up to 128 MiB");
}

#[test]
fn a_set_with_nothing_measured_says_that_nothing_is_ranked() {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", |set| {
        set.rounds.clear();
        set.manifest["settings"]["rank_by"] = json!({});
    });
    scratch.run(&["report", "set", "--no-pdf"]).exits(0);
    scratch.run(&["publish", "set", "--out", "site"]).exits(0);
    sample::assert_holds(
        &scratch.read("set/report.html"),
        &["No engine is verified in all 2 scenarios"],
    );
}
