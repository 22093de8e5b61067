//! Sets of format 1 hold whole input files, in whatever encoding release 0.1 could guess.

use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{cepbench, frozen_set, reseal, sha256};
use crate::support::{Scratch, files_below};

/// A frozen set as it would be had its input been saved otherwise. The events are the same.
fn frozen_set_with_input(save: impl Fn(&str) -> Vec<u8>) -> Scratch {
    let scratch = frozen_set("shard-0");
    let (old_hash, bytes) = files_below(&scratch.path("set/inputs")).pop_first().unwrap();
    fs::remove_file(scratch.path("set/inputs").join(&old_hash)).unwrap();
    let saved = save(str::from_utf8(&bytes).unwrap());
    let new_hash = sha256(&saved);
    for name in ["set/manifest.json", "set/SHA256SUMS"] {
        scratch.write(name, scratch.read(name).replace(&old_hash, &new_hash));
    }
    scratch.write(&format!("set/inputs/{new_hash}"), saved);
    reseal(&scratch);
    scratch
}

/// With a further column, whose last cell alone is not ASCII.
fn in_windows_1252(text: &str) -> Vec<u8> {
    let mut bytes = text.lines().collect::<Vec<_>>().join(",note\n").into_bytes();
    bytes.extend(b",caf\xe9\n");
    bytes
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn an_input_in_any_encoding_that_was_guessed_is_reproduced() {
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        in_windows_1252,
        |text| gzipped(&in_windows_1252(text)),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in ways {
        let scratch = frozen_set_with_input(save);
        cepbench(&scratch, "reproduce set --out again").exits(0).prints("Reproduced");
    }
}

#[test]
fn publish_warns_of_a_whole_file_and_a_reproduction_drops_its_other_columns() {
    let scratch = frozen_set_with_input(in_windows_1252);
    cepbench(&scratch, "publish set --out site").exits(0).says("the whole file payments.csv");
    cepbench(&scratch, "reproduce set --out again").exits(0);
    let again = cepbench(&scratch, "publish again --out site").exits(0);
    assert!(!again.says("400 events from payments.csv").stderr.contains("note"));
    assert!(
        files_below(&scratch.path("again/inputs")).keys().all(|name| name.ends_with(".parquet"))
    );
}
