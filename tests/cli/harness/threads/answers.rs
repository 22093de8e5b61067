//! Random workloads must give the oracle's answer on any number of threads.

use std::fmt::Write;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::engines::events;
use crate::harness::cepbench;
use crate::support::{Scratch, Summary};

/// Each has the columns `key`, `n` and `v`, so that any can read any other. `KEY` is the key of its
/// streams `X` and `Y`.
const KEYED: [&str; 12] = [
    "SELECT KEY AS key, n, v FROM X WHERE v > -10 UNION ALL SELECT KEY, n, -v FROM Y",
    "SELECT KEY AS key, n, v FROM X THROTTLE 20ns BY KEY",
    "SELECT KEY AS key, max(n) AS n, sum(v) AS v FROM X WINDOW TUMBLING 3 EVENTS GROUP BY KEY",
    "SELECT KEY AS key, n, first(v) AS v FROM X WINDOW SLIDING 4 EVENTS GROUP BY KEY",
    "SELECT KEY AS key, count(*) AS n, last(v) AS v FROM X WINDOW HOPPING 30ns EVERY 10ns GROUP BY KEY",
    "SELECT KEY AS key, min(n) AS n, sum(v) AS v FROM X WINDOW SESSION 12ns GROUP BY KEY",
    "SELECT KEY AS key, n, v FROM X WINDOW TUMBLING 40ns ORDER BY v DESC LIMIT 2 BY KEY",
    "SELECT x.KEY AS key, x.n, y.v FROM X x LEFT JOIN Y y ON x.KEY = y.KEY WITHIN 9ns",
    "SELECT x.KEY AS key, y.n, x.v FROM X x LOOKUP Y y ON x.KEY = y.KEY",
    "SELECT x.KEY AS key, y.n, x.v FROM PATTERN X x -> Y y[v > x.v] PARTITION BY KEY WITHIN 4 EVENTS",
    "SELECT x.KEY AS key, x.n, y.v FROM PATTERN X x -> STRICT Y y PARTITION BY KEY WITHIN 50ns KEEP LAST",
    "SELECT x.KEY AS key, x.n, x.v FROM PATTERN X x -> NOT Y y[KEY = x.KEY] WITHIN 8ns",
];
const UNKEYED: &str = "SELECT n, sum(v) FROM A WINDOW SLIDING 5 EVENTS";

/// The workloads of odd seeds have a query that no key suits.
fn workload(seed: u64) -> String {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let batch_size = [1, 7, 100].choose(random).unwrap();
    let delay_ns = *[0, 6].choose(random).unwrap();
    let mut text = format!("batch_size = {batch_size}\n");
    text += &events::workload(random, 250, delay_ns, 0.1);

    // These give the raw streams the columns of the others. They pass the key on under a new name.
    let key = ["k", "u", "x", "s"][seed as usize / 2 % 4];
    let mut sources = Vec::new();
    for stream in events::STREAMS {
        let query = format!("SELECT {key} AS key, n, v FROM {stream}");
        writeln!(text, "[[query]]\nname = 'of_{stream}'\ntext = '{query}'\nemit = false").unwrap();
        sources.push(format!("of_{stream}"));
    }
    for number in 0..8 {
        let [x, y] = [(); 2].map(|()| sources.choose(random).unwrap());
        let query = KEYED.choose(random).unwrap().replace("KEY", "key");
        let query = query.replace(" X ", &format!(" {x} ")).replace(" Y", &format!(" {y}"));
        writeln!(text, "[[query]]\nname = 'q{number}'\ntext = '{query}'").unwrap();
        if random.random_bool(0.25) {
            let start_ns = random.random_range(0..100);
            writeln!(text, "start = '{start_ns}ns'\nstop = '{}ns'", start_ns + 120).unwrap();
        }
        if number < 3 {
            sources.push(format!("q{number}"));
        }
    }
    if seed % 2 == 1 {
        writeln!(text, "[[query]]\nname = 'unkeyed'\ntext = '{UNKEYED}'").unwrap();
    }
    text
}

#[test]
fn random_workloads_give_the_oracles_answer_on_one_two_and_seven_threads() {
    let seeds = std::env::var("CEPBENCH_TEST_SEEDS").unwrap_or("0..8".into());
    let (first, end) = seeds.split_once("..").expect("CEPBENCH_TEST_SEEDS is FIRST..END");
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        println!("seed {seed}");
        let scratch = Scratch::new();
        scratch.write("w.toml", workload(seed));
        let flags = "--threads 1,2,7 --runs 1 --no-pace --no-fuel --out set";
        cepbench(&scratch, &format!("run w.toml -e reference -e columnar {flags}"))
            .exits(0)
            .prints(if seed % 2 == 0 { "splits by key" } else { "splits by query" });
        let mut rows = Summary::of(&scratch, "set").0;
        rows.retain(|row| row.metric == "results");
        assert_eq!(rows.len(), 6);
        for row in &rows {
            assert!(row.status == "ok" && row.value > Some(100.0), "{row:?}");
        }
    }
}
