//! Many similar queries at once, which is where `columnar` leaves the beaten path.
//!
//! `CEPBENCH_SEEDS=N` runs N seeds of each test.

use std::fmt::Write;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::queries::Queries;
use super::{events, rules, run};
use crate::support::Scratch;

const EVENTS: i64 = 1_200;

/// Some queries come and go, some only feed others, and some are written twice.
fn workload(
    seed: u64,
    count: usize,
    has_readers: bool,
    query: fn(&mut Queries) -> String,
) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (delay_ns, nulls) = ([0, 30][seed as usize % 2], [0.0, 0.1, 0.002][seed as usize % 3]);
    let mut text = events::workload(&mut random, EVENTS, delay_ns, nulls);
    let mut queries: Vec<String> = Vec::new();
    for id in 0..count {
        let query = if has_readers && id >= count / 2 {
            let [first, second] =
                [(); 2].map(|()| format!("q{}", random.random_range(0..count / 2)));
            Queries(&mut random).reader(&first, &second)
        } else if id > 0 && random.random_bool(0.1) {
            queries.choose(&mut random).unwrap().clone()
        } else {
            query(&mut Queries(&mut random))
        };
        writeln!(text, "[[query]]\nname = 'q{id}'\ntext = '''{query} '''").unwrap();
        let settings =
            ["start = '300ns'\n", "stop = '700ns'\n", "stop = '900ns'\n", "emit = false\n"];
        for (setting, chance) in settings.into_iter().zip([0.2, 0.15, 0.1, 0.1]) {
            if random.random_bool(chance)
                && !(setting.starts_with("stop") && text.ends_with("700ns'\n"))
            {
                text += setting;
            }
        }
        queries.push(query);
    }
    text
}

fn assert_engines_agree(count: usize, has_readers: bool, query: fn(&mut Queries) -> String) {
    let seeds = std::env::var("CEPBENCH_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        // A test's output is shown when it fails.
        println!("seed {seed}");
        let text = workload(seed, count, has_readers, query);
        for (engine, batch_sizes) in [("reference", "7"), ("columnar", "1,90,20000")] {
            let scratch = Scratch::new();
            scratch.write("w.toml", &text);
            let sweep = format!("--sweep=batch_size={batch_sizes}");
            let summary = run(&scratch, &[engine], &["w.toml", "--no-fuel", &sweep]);
            let results = summary.value(engine, "results");
            assert!(results > count as f64, "there are too few results to show anything");
            if engine == "columnar" {
                let fallbacks = summary.value(engine, "counter_fallback_queries");
                assert_eq!(fallbacks, 0.0, "the test misses its aim");
            }
        }
    }
}

#[test]
fn selects_that_share_keys_and_expressions_keep_their_own_results() {
    assert_engines_agree(120, false, |queries| queries.select());
}

#[test]
fn many_narrow_ranges_find_all_their_events() {
    assert_engines_agree(200, false, |queries| queries.range());
}

#[test]
fn windows_that_share_panes_keep_their_own_results() {
    assert_engines_agree(60, false, |queries| queries.window());
}

#[test]
fn joins_that_share_pairs_keep_their_own_results() {
    assert_engines_agree(50, false, |queries| queries.join());
}

#[test]
fn patterns_that_share_steps_keep_their_own_results() {
    assert_engines_agree(100, false, |queries| queries.pattern());
}

#[test]
fn queries_read_the_results_of_every_kind_of_query() {
    assert_engines_agree(40, true, |queries| match queries.0.random_range(0..4) {
        0 => queries.select(),
        1 => queries.window(),
        2 => queries.join(),
        _ => queries.pattern(),
    });
}

#[test]
fn patterns_with_quantifiers_groups_and_policies_are_matched_on_columns() {
    assert_engines_agree(60, false, rules::pattern);
}

#[test]
fn row_patterns_are_matched_on_columns() {
    assert_engines_agree(40, false, rules::row_pattern);
}

#[test]
fn windows_that_rank_or_have_any_aggregate_keep_their_own_results() {
    assert_engines_agree(60, false, rules::window);
}

#[test]
fn outer_joins_and_lookups_with_any_condition_keep_their_own_results() {
    assert_engines_agree(30, false, rules::join);
}

#[test]
fn a_union_waits_for_the_watermark_if_any_branch_has_to() {
    let mut text = events::workload(&mut ChaCha8Rng::seed_from_u64(0), 200, 30, 0.0);
    let queries = [
        "SELECT max(n) AS n FROM B WINDOW SLIDING 3 EVENTS",
        "SELECT n FROM q0 UNION ALL SELECT n FROM A",
        "SELECT n FROM B THROTTLE 5ns UNION ALL SELECT n FROM A",
        "SELECT * FROM B MATCH_RECOGNIZE (PARTITION BY k MEASURES FIRST(n) AS n
         PATTERN (X+) DEFINE X AS v > -10)",
        "SELECT n FROM q3 UNION ALL SELECT n FROM A",
    ];
    for (id, query) in queries.iter().enumerate() {
        writeln!(text, "[[query]]\nname = 'q{id}'\ntext = '''{query}'''").unwrap();
    }
    let scratch = Scratch::new();
    scratch.write("w.toml", text);
    run(&scratch, &["reference", "columnar"], &["w.toml", "--no-fuel", "--sweep=batch_size=1,7"]);
}
