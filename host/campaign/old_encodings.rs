//! Result sets of format 1 hold whole input files, and do not say which encoding was guessed for
//! each. This guesses as the release that wrote them did.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;

use crate::events::limits::ROW_BYTES;

/// By a file's name in the workload, its encoding if that is neither UTF-8 nor marked in the file.
pub(super) fn encodings_of_format_1(
    files: &BTreeMap<String, PathBuf>,
) -> Result<BTreeMap<String, String>> {
    let mut encodings = BTreeMap::new();
    for (name, path) in files {
        let guessed = guess_for(path).with_context(|| format!("cannot read {}", path.display()))?;
        if let Some(encoding) = guessed {
            encodings.insert(name.clone(), encoding.to_string());
        }
    }
    Ok(encodings)
}

fn guess_for(path: &Path) -> io::Result<Option<&'static str>> {
    let mut file = BufReader::new(File::open(path)?);
    if file.fill_buf()?.starts_with(b"\x1f\x8b") {
        return guess(BufReader::new(MultiGzDecoder::new(file)));
    }
    guess(file)
}

fn guess(mut text: impl BufRead) -> io::Result<Option<&'static str>> {
    match text.fill_buf()? {
        start if Encoding::for_bom(start).is_some() => return Ok(None),
        [1..=255, 0, _, 0, ..] => return Ok(Some("utf-16le")),
        [0, 1..=255, 0, _, ..] => return Ok(Some("utf-16be")),
        _ => {}
    }
    // The first line that is not ASCII decides.
    let bytes = text.bytes().skip_while(|byte| byte.as_ref().is_ok_and(u8::is_ascii));
    let rest_of_line = bytes.take_while(|byte| !matches!(byte, Ok(b'\n' | b'\r'))).take(ROW_BYTES);
    let rest_of_line: Vec<u8> = rest_of_line.collect::<io::Result<_>>()?;
    Ok(str::from_utf8(&rest_of_line).is_err().then_some("windows-1252"))
}
