//! Random events for three streams with the same fields, as the start of a workload file.

use std::fmt::Write;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

pub const STREAMS: [&str; 3] = ["A", "B", "C"];
/// Around the 15 bytes up to which `columnar` takes a text as its own key.
pub const TEXTS: [&str; 6] = [
    "a",
    "Ré",
    "fifteen bytes..",
    "sixteen bytes...",
    "sixteen bytes..!",
    "a good deal longer than that",
];
pub const FLOATS: [&str; 8] = ["0.0", "-0.0", "0.5", "-1.5", "2.25", "3.0", "1e17", "-1e17"];

/// `n` counts the events, `k` and `v` are small ints, and `u` is a key that soon falls out of use.
/// Times are about `n` ns, in order unless `delay_ns` is above 0.
pub fn workload(random: &mut ChaCha8Rng, events: i64, delay_ns: i64, nulls: f64) -> String {
    let mut text = String::from("[stream]\n");
    for stream in STREAMS {
        let ints = "n = 'int', k = 'int', v = 'int', u = 'int'";
        writeln!(text, "{stream} = {{ {ints}, x = 'float', s = 'string', b = 'bool' }}").unwrap();
    }
    text += "[[source]]\nstream_column = 'type'\ntime = 'ts'\ntime_unit = 'ns'\n";
    text += "csv = '''\ntype,ts,n,k,v,u,x,s,b\n";
    let mut now_ns = -events / 3;
    for n in 0..events {
        now_ns += if random.random_ratio(1, 200) { 40 } else { random.random_range(0..3) };
        let time_ns = now_ns - random.random_range(0..=delay_ns);
        write!(text, "{},{time_ns},{n}", STREAMS.choose(random).unwrap()).unwrap();
        let cells = [
            random.random_range(0..4).to_string(),
            random.random_range(-20..20).to_string(),
            (n / 4 + random.random_range(0..3)).to_string(),
            FLOATS.choose(random).unwrap().to_string(),
            TEXTS.choose(random).unwrap().to_string(),
            random.random_bool(0.5).to_string(),
        ];
        for cell in cells {
            write!(text, ",{}", if random.random_bool(nulls) { "" } else { &cell }).unwrap();
        }
        text += "\n";
    }
    text + "'''\n"
}
