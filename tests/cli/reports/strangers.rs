//! A result set may have been prepared by anyone.

use std::fs;
use std::os::unix::fs::symlink;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::sample::{self, change_rounds, files};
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
        scratch.run(&["report", "set"]).exits(2).says(folder).says("is a link");
        fs::remove_file(scratch.path(folder)).unwrap();
    }
    fs::remove_dir_all(scratch.path("set/figures")).ok();
    fs::create_dir(scratch.path("set/figures")).unwrap();
    symlink("../../outside/kept", scratch.path("set/figures/overall-throughput.svg")).unwrap();
    scratch.run(&["report", "set"]).exits(0);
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
        Value::Object(fields) => fields.values_mut().for_each(|v| garble(v, random, share)),
        Value::Array(items) if items.iter().all(|item| !item.is_string()) => {
            if random.random_bool(share / 4.0) {
                items.clear();
            }
            items.iter_mut().for_each(|item| garble(item, random, share));
        }
        Value::Number(number) if random.random_bool(share) => {
            let pick = random.random_range(0..4);
            *value = match number.is_f64() {
                true => json!([0.0, -1e308, 1e308, 5e-324][pick]),
                false => json!([0, 1, 1 << 53, i64::MAX][pick]),
            };
        }
        _ => {}
    }
}

fn garble_in_place<T: Serialize + DeserializeOwned>(
    it: &mut T,
    random: &mut ChaCha8Rng,
    share: f64,
) {
    let mut value = serde_json::to_value(&*it).unwrap();
    garble(&mut value, random, share);
    *it = serde_json::from_value(value).unwrap();
}

#[test]
fn absurd_numbers_still_make_a_report_and_a_site() {
    for (seed, share) in (0..).zip([0.01, 0.03, 0.1, 0.2, 0.5, 1.0]) {
        println!("seed {seed}");
        let (scratch, random) = (Scratch::new(), &mut ChaCha8Rng::seed_from_u64(seed));
        sample::altered(&scratch, "set", |set| {
            for scenario in &mut set.manifest.scenarios {
                garble_in_place(&mut scenario.survey, random, share);
                let odd = ["0", "-3", "1e308", "1e-320", "NaN", "2s"];
                scenario.swept["queries"] = odd[random.random_range(0..odd.len())].to_string();
            }
            garble_in_place(&mut set.manifest.settings.rank_by, random, share);
            change_rounds(set, |round| {
                for run in round.passes.iter_mut().filter_map(|pass| pass.outcome.run_mut()) {
                    garble_in_place(run, random, share);
                }
                garble_in_place(&mut round.other_load_cores, random, share);
            });
        });
        scratch.run(&["report", "set"]).exits(0);
        scratch.run(&["publish", "set", "--out", "site"]).exits(0);
    }
}

#[test]
fn a_set_with_nothing_measured_says_that_nothing_is_ranked() {
    let scratch = Scratch::new();
    sample::altered(&scratch, "set", |set| {
        fs::remove_dir_all(set.folder().join("runs")).unwrap();
        set.manifest.settings.rank_by.clear();
    });
    scratch.run(&["report", "set"]).exits(0);
    scratch.run(&["publish", "set", "--out", "site"]).exits(0);
    sample::assert_holds(
        &scratch.read("set/report.html"),
        &["No engine is verified in all 2 scenarios"],
    );
}
