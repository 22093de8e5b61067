//! Result sets, from opening to the last report.
//!
//! A report takes long and a set is large, so the input is not a set but edits to a frozen one, most
//! of which keep it well-formed. The first byte picks the set. The hashes are then made to fit.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use cepbench::fuzzing::{
    Analysis, Comparison, Metric, ResultSet, Subject, capacity_text, comparison_markdown,
    discrepancies, publish, standings_text, write_paper_files, write_reports,
};
use flate2::read::ZlibDecoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::files_under;

/// Contents by their paths within a set.
pub type Files = BTreeMap<String, Vec<u8>>;

const NAMES: [&str; 5] = [
    "0.1/results/run",
    "0.1/results/capacity",
    "0.1/results/shard-0",
    "0.2/results/threads",
    "0.2/results/crashes",
];
const EDIT_BYTES: usize = 6;
const MOST_EDITS: usize = 12;
const PUBLISHES: u8 = 0xc0;

static SETS: LazyLock<[Files; 5]> = LazyLock::new(|| NAMES.map(frozen));

/// The files of a frozen set that reports are made from, with a sample of its histograms.
pub fn frozen(name: &str) -> Files {
    let files = files_under(&format!("tests/frozen/{name}")).into_iter();
    let files = files.filter_map(|path| {
        let inner = path.to_str()?.rsplit_once(&format!("/{name}/"))?.1.to_string();
        let text = fs::read_to_string(&path).ok()?;
        match path.extension()?.to_str()? {
            "json" | "toml" => Some((inner, text.into_bytes())),
            "hlog" => {
                Some((inner, text.split_inclusive('\n').step_by(7).collect::<String>().into()))
            }
            _ => None,
        }
    });
    files.collect()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let edits = |way: u8| (0..8).map(move |n: u8| vec![way, n, n * 31, 0, n * 23, n, 0]);
    // Any run of as many numbers as there are sets picks each set once.
    let ways = (0..NAMES.len() as u8).flat_map(|number| [number, PUBLISHES + number]);
    ways.flat_map(edits).collect()
}

pub fn run(input: &[u8]) -> Result<()> {
    let (way, edits) = input.split_first().context("no input")?;
    let original = &SETS[usize::from(*way) % SETS.len()];
    let mut files = original.clone();
    for edit in edits.as_chunks::<EDIT_BYTES>().0.iter().take(MOST_EDITS) {
        apply(*edit, &mut files);
    }
    let scratch = tempfile::tempdir()?;
    let [old, new, site] = ["old", "new", "site"].map(|name| scratch.path().join(name));
    write_sealed(files, &new)?;
    let set = ResultSet::open(&new)?;
    let analysis = Analysis::of(&set)?;
    write_reports(&analysis)?;
    standings_text(&analysis);
    set.manifest.capacity.iter().for_each(|it| drop(capacity_text(&analysis, it)));
    if way & PUBLISHES != PUBLISHES {
        return Ok(());
    }

    write_paper_files(&Subject::of(&analysis), false)?;
    write_sealed(original.clone(), &old)?;
    let old_set = ResultSet::open(&old)?;
    let before = Analysis::of(&old_set)?;
    discrepancies(&before, &analysis);
    for metric in [Metric::Throughput, Metric::ResponseMax, Metric::MemoryPeak] {
        Comparison::new(&before, &analysis, metric, 0.05).iter().for_each(|comparison| {
            comparison_markdown(comparison);
        });
    }
    publish(&[old, new], &site, None).map(drop)
}

/// Writes a set whose hashes are all right, whatever its files hold.
pub fn write_sealed(mut files: Files, folder: &Path) -> Result<()> {
    let sha256 = |bytes: &[u8]| hex::encode(Sha256::digest(bytes));
    let manifest = files.remove("manifest.json").unwrap_or_default();
    let mut manifest = String::from_utf8_lossy(&manifest).into_owned();
    let mut sums = String::new();
    let mut write = |name: &str, contents: &[u8]| {
        sums += &format!("{}  {name}\n", sha256(contents));
        fs::create_dir_all(folder.join(name).parent().unwrap())?;
        fs::write(folder.join(name), contents)
    };
    for (mut name, contents) in files {
        if let Some(old) = name.split(['/', '.']).find(|part| part.len() == 64) {
            manifest = manifest.replace(old, &sha256(&contents));
            name = name.replace(old, &sha256(&contents));
        }
        write(&name, &contents)?;
    }
    write("manifest.json", manifest.as_bytes())?;
    Ok(fs::write(folder.join("SHA256SUMS"), sums)?)
}

fn apply([file, low, high, way, choice, reach]: [u8; EDIT_BYTES], files: &mut Files) -> Option<()> {
    let place = usize::from(u16::from_le_bytes([low, high]));
    // The manifest is the first file, and has the most to go wrong.
    let name = files.keys().nth(usize::from(file).saturating_sub(64) % files.len().max(1))?.clone();
    let bytes = files.get_mut(&name)?;
    match way % 32 {
        30 => drop(files.remove(&name)),
        31 => *bytes.get_mut(place)? = choice,
        _ if name.ends_with(".hlog") => edit_log(bytes, place, way, choice, reach)?,
        _ => {
            let mut pointers = Vec::new();
            list_pointers(&serde_json::from_slice(bytes).ok()?, "", &mut pointers);
            let pointer = &pointers[place % pointers.len()];
            // Half the edits are made alike in all rounds, since a mean hides a single one.
            let is_edited = |other: &String| *other == name || reach % 2 == 1;
            for (_, bytes) in files.iter_mut().filter(|(other, _)| is_edited(other)) {
                let Ok(mut root) = serde_json::from_slice::<Value>(bytes) else { continue };
                root.pointer_mut(pointer).into_iter().for_each(|value| edit(value, way, choice));
                *bytes = root.to_string().into_bytes();
            }
        }
    }
    Some(())
}

fn list_pointers(value: &Value, pointer: &str, pointers: &mut Vec<String>) {
    pointers.push(pointer.to_string());
    for (place, item) in value.as_array().into_iter().flatten().enumerate() {
        list_pointers(item, &format!("{pointer}/{place}"), pointers);
    }
    for (key, item) in value.as_object().into_iter().flatten() {
        list_pointers(item, &format!("{pointer}/{key}"), pointers);
    }
}

fn edit(value: &mut Value, way: u8, choice: u8) {
    let pick =
        |values: Value| values[usize::from(choice) % values.as_array().unwrap().len()].clone();
    *value = match (value.take(), way % 32) {
        (_, 0) => Value::Null,
        (Value::Bool(flag), _) => json!(!flag),
        (Value::Number(number), 1..16) if number.is_f64() => {
            pick(json!([0.0, -1.0, 1e-300, 5e-324, 709.0, -709.0, 1e300, f64::MAX, f64::MIN]))
        }
        (Value::Number(_), 1..4) => pick(json!([-1, i64::MIN, i64::MIN + 1])),
        (Value::Number(_), 4..8) => json!(1_u64 << (choice % 64)),
        (Value::Number(_) | Value::Null, _) => {
            pick(json!([0, 0, 1, 2, 3, 100, 10_000, u32::MAX, i64::MAX, u64::MAX - 1, u64::MAX]))
        }
        (Value::String(_), _) => pick(json!([
            "",
            " ",
            "0",
            "-1",
            "1e308",
            "NaN",
            "inf",
            "1e-320",
            "é\u{202e}\u{1b}[2J\n",
            "<a>&\"'\\{}|",
            "../..",
            "é".repeat(300),
            "ok",
            "wrong",
            "unverified",
            "crashed",
            "rate",
            "pattern",
        ])),
        (Value::Array(items), 1..20) => {
            items.iter().cycle().take(usize::from(choice % 16)).cloned().collect()
        }
        (Value::Array(items), _) => items.into_iter().rev().collect(),
        (Value::Object(_), 1..8) => json!({}),
        (Value::Object(mut entries), _) => {
            let last = entries.values().next_back().cloned().unwrap_or(json!("1"));
            let key = pick(json!(["", "queries", "response_p99", "memory_peak", "combined_score"]));
            entries.insert(key.as_str().unwrap().to_string(), last);
            Value::Object(entries)
        }
    };
}

/// Changes a cell of a line, or a byte of its histogram, which is stored again uncompressed.
fn edit_log(log: &mut Vec<u8>, place: usize, way: u8, choice: u8, reach: u8) -> Option<()> {
    const TEXTS: [&str; 6] = ["", "0.000", "-1", "1e300", "18446744073709551615.999", "Tag=wait"];
    let mut lines: Vec<String> = str::from_utf8(log).ok()?.lines().map(String::from).collect();
    let number = place % lines.len().max(1);
    let mut cells: Vec<String> = lines.get(number)?.split(',').map(String::from).collect();
    if way.is_multiple_of(4) {
        *cells.get_mut(usize::from(reach % 5))? = TEXTS[usize::from(choice) % TEXTS.len()].into();
    } else {
        let stored = STANDARD.decode(cells.last()?).ok()?;
        let mut plain = Vec::new();
        if ZlibDecoder::new(stored.get(8..)?).read_to_end(&mut plain).is_err() {
            plain = stored;
        }
        *plain.get_mut(usize::from(reach % 64))? = choice;
        *cells.last_mut()? = STANDARD.encode(plain);
    }
    lines[number] = cells.join(",");
    *log = (lines.join("\n") + "\n").into_bytes();
    Some(())
}
