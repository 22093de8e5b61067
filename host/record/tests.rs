//! The frozen sets of format 1, which must open with nothing lost.

use std::fs;

use serde_json::{Value, json, to_value};

use super::ResultSet;
use super::layout::{MANIFEST, read_json, round_file};
use crate::format::PassKind;
use crate::workload::tests::repository;

/// The places in `stored` whose values `read` does not have too. It may have further keys.
fn lost(read: &Value, stored: &Value, place: &str) -> Vec<String> {
    match (read, stored) {
        (Value::Object(read), Value::Object(stored)) => {
            let lost_below = |(key, value): (&String, &Value)| match read.get(key) {
                Some(read) => lost(read, value, &format!("{place}.{key}")),
                None => vec![format!("{place}.{key}")],
            };
            stored.iter().flat_map(lost_below).collect()
        }
        (Value::Array(read), Value::Array(stored)) if read.len() == stored.len() => {
            read.iter().zip(stored).flat_map(|(read, stored)| lost(read, stored, place)).collect()
        }
        _ if read == stored => Vec::new(),
        _ => vec![place.to_string()],
    }
}

#[test]
fn each_frozen_set_opens_whole() {
    let frozen = repository("tests/frozen/0.1/results");
    for name in ["run", "capacity", "shard-0", "shard-1"] {
        let folder = frozen.join(name);
        let set = ResultSet::open(&folder).unwrap();
        let stored = |file: &str| read_json::<Value>(&folder.join(file)).unwrap();
        assert_eq!(lost(&to_value(&set.manifest).unwrap(), &stored(MANIFEST), name), [""; 0]);

        let files = fs::read_dir(folder.join("runs")).unwrap().map(|entry| entry.unwrap().path());
        let round_files = files.filter(|path| path.extension().unwrap() == "json");
        assert_eq!(set.rounds.len(), round_files.count());
        for (id, round) in &set.rounds {
            // Format 1 had a key for each kind of pass.
            let mut read = to_value(round).unwrap();
            read["flat_out"] = json!(round.flat_out());
            read["paced"] = json!(round.paced());
            read["fuel"] = json!(round.fuel());
            read["fresh_check"] = json!(round.passes.iter().find_map(|pass| match pass.kind {
                PassKind::FreshSeed(check) => Some(check),
                _ => None,
            }));
            read["fault"] = json!(round.fault());
            let file = round_file(*id, "json");
            assert_eq!(lost(&read, &stored(&file), &file), [""; 0]);
        }
    }
}
