//! Event files, as `init` infers them and as a workload reads them. The first byte picks the way of
//! reading and whether the rest is gzipped, which no mutation would survive.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use cepbench::fuzzing::{Definition, Hints, Survey, Workload, infer, is_plain};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::workload::play;
use super::{frozen_event_files, frozen_workloads};

const GZIPPED: u8 = 0x80;
const INIT: &str = "";

/// Each way of reading: a stream's fields, and the source's keys.
const READINGS: [(&str, &str); 12] = [
    (INIT, INIT),
    (INIT, INIT),
    (INIT, INIT),
    (TRADE, "time = ['date', 'clock']"),
    (TRADE, "time = 'ts'\nencoding = 'shift_jis'\nragged = true\nskip_rows = ['#', 'Suma']"),
    (
        TRADE,
        "time = 'ts'\nquotes = false\ncolumns = ['ts', 'trade name', 'price', 'qty']\nloops = 2",
    ),
    (TRADE, "format = 'fincos'\ntime_unit = 'us'"),
    (
        "'user.id' = 'int'",
        "stream_column = 'kind'\nskip_streams = ['Ping']\ntime = 'at'\ntime_unit = 'ms'",
    ),
    ("text = 'string'\nwhole = 'int'\nreal = 'float'\nflag = 'bool'", "rate = 1"),
    ("written = 'string'", "time = 'written'\nseparator = '|'\ntime_zone = 'Europe/Paris'"),
    ("written = 'float'", "time = 'written'\ntime_unit = 'excel'\ntime_zone = 'Europe/Paris'"),
    ("written = 'string'", "time = 'written'\ntime_format = '%Y%m%d%H%M'"),
];
const TRADE: &str = "'trade name' = 'string'\nprice = 'float'\nqty = 'int'";

pub fn seeds() -> Vec<Vec<u8>> {
    let files = frozen_event_files().into_iter();
    let mut files: Vec<Vec<u8>> = files.map(|path| fs::read(path).unwrap()).collect();
    for text in frozen_workloads() {
        let workload: toml::Table = text.parse().unwrap();
        let sources = workload.get("source").and_then(toml::Value::as_array).into_iter().flatten();
        let inline = sources.filter_map(|it| it.get("csv").or(it.get("jsonl"))?.as_str());
        files.extend(inline.map(Vec::from));
    }
    let ways = || (0..READINGS.len() as u8).chain([GZIPPED]);
    let seeds = files.iter().flat_map(|file| ways().map(move |way| [&[way], &file[..]].concat()));
    seeds.filter(|seed| seed[0] == 0 || run(seed).is_ok()).collect()
}

pub fn run(input: &[u8]) -> Result<()> {
    let (way, bytes) = input.split_first().context("no input")?;
    let reading = READINGS[usize::from(way & !GZIPPED) % READINGS.len()];
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, bytes)?;
    let plain = read(file.path(), reading);
    if way & GZIPPED != 0 && is_plain(bytes) {
        let mut encoder = GzEncoder::new(fs::File::create(&file)?, Compression::fast());
        encoder.write_all(bytes)?;
        encoder.finish()?;
        assert_eq!(read(file.path(), reading).ok().as_ref(), plain.as_ref().ok());
    }
    plain.map(drop)
}

fn read(path: &Path, (fields, keys): (&str, &str)) -> Result<Survey> {
    if keys == INIT {
        let draft = infer(&[path.into()], &Hints::default())?;
        let workload = Workload::load(&Definition::from_text("w", &draft.text));
        return Ok(workload.and_then(|workload| play(&workload)).expect("what `init` prints runs"));
    }
    let name = if keys.contains("stream_column") { "Visit" } else { "Trade" };
    let text =
        format!("[stream.{name}]\n{fields}\n[[source]]\nfile = '{}'\n{keys}", path.display());
    play(&Workload::load(&Definition::from_text("w", &text))?)
}
