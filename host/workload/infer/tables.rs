//! Finds the files that `init` is given, and the format and layout of each.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::draft::Findings;
use super::header;
use super::hints::{Hints, option};
use crate::events::file::columnar::Schema;
use crate::events::file::head::{Format, Head};
use crate::events::file::json_array;
use crate::events::file::place::{self, Files, Missing, STANDARD_INPUT};
use crate::events::file::raw::{RawFile, encoding_named};
use crate::events::file::rows::{Layout, Table};
use crate::events::file::zeek::Preamble;
use crate::text::some_of;

/// Each name as a workload in any folder can write it, and the files that the names stand for.
pub fn find_files(names: &[PathBuf], hints: &Hints) -> Result<(Vec<String>, Vec<RawFile>)> {
    let (mut paths, mut files) = (Vec::new(), Files::new());
    for name in names {
        let written = name.to_str().context("the file's path is not UTF-8; rename it")?;
        match place::expand(Path::new(""), written) {
            Ok(found) => files.extend(found),
            Err(Missing::Absent(fault) | Missing::Unfit(fault)) => bail!(fault),
        }
        paths.push(if written == STANDARD_INPUT { written.to_string() } else { absolute(name)? });
    }
    if let Some(label) = &hints.encoding {
        let encoding = encoding_named(label)
            .context("that encoding is not known; give --encoding one such as windows-1250")?;
        files.values_mut().for_each(|file| file.encoding = Some(encoding));
    }
    Ok((paths, files.into_values().collect()))
}

fn absolute(name: &Path) -> Result<String> {
    const NOT_UTF_8: &str = "the current folder's path is not UTF-8; rename it";
    let mut path = std::path::absolute(name)?;
    if !name.exists() {
        // It is a pattern, of which the current folder's name must not become a part.
        let folder = std::env::current_dir()?;
        path = Path::new(&glob::Pattern::escape(folder.to_str().context(NOT_UTF_8)?)).join(name);
    }
    Ok(path.to_str().context(NOT_UTF_8)?.to_string())
}

/// Adds the keys that make a workload read the files in the same way.
pub fn lay_out(files: Vec<RawFile>, hints: &Hints, findings: &mut Findings) -> Result<Vec<Table>> {
    let mut tables: Vec<Table> = Vec::new();
    for file in files {
        let mut own = Findings::default();
        let table = lay_out_one(file, hints, &mut own)?;
        let Some(first) = tables.first() else {
            *findings = own;
            tables.push(table);
            continue;
        };
        let mut keys = findings.keys.keys().chain(own.keys.keys());
        if let Some(key) = keys.find(|key| findings.keys.get(*key) != own.keys.get(*key)) {
            bail!(
                "{} and {} are laid out differently, in what the key {key} says; give each layout \
                 a source of its own",
                first.file.name,
                table.file.name
            );
        }
        tables.push(table);
    }
    findings.set_given("encoding", hints.encoding.as_ref());
    findings.set_list("skip_rows", &hints.skip_rows);
    findings.set_list("skip_empty", &hints.skip_empty);
    Ok(tables)
}

fn lay_out_one(file: RawFile, hints: &Hints, findings: &mut Findings) -> Result<Table> {
    if let Some(container) = file.container()? {
        let schema = Schema::read(&file, container)?;
        return Ok(Table::new(file, Layout::Columnar(schema), 0));
    }
    let skipped = hints.skip_lines.unwrap_or(0);
    let (format, layout) = if let Some(layout) = json_layout(&file, skipped, hints, findings)? {
        ("json", layout)
    } else {
        let head = Head::read(&file, skipped, hints.comment.clone())?;
        ensure!(
            !is_xml(&head),
            "{} is XML, which cannot be read; export its events as CSV, JSON or Parquet",
            file.name
        );
        match head.format() {
            Format::Delimited => return header::lay_out(file, head, hints, findings),
            Format::JsonLines => ("jsonl", Layout::JsonLines),
            Format::Json => ("json", Layout::Json { records: None }),
            Format::Zeek => ("zeek", Layout::Zeek(Preamble::read(&file, skipped)?)),
            Format::Fincos => {
                findings.set_given("comment", hints.comment.as_ref());
                ("fincos", Layout::Fincos(head.find_dialect(0, Some(','), true)))
            }
        }
    };
    findings.set("format", format);
    if skipped > 0 {
        findings.set("skip_lines", skipped as i64);
    }
    Ok(Table::new(file, layout, skipped))
}

/// None unless the file is JSON that does not have one event on each line.
fn json_layout(
    file: &RawFile,
    skipped: u64,
    hints: &Hints,
    findings: &mut Findings,
) -> Result<Option<Layout>> {
    let mut records = hints.records.clone();
    if records.is_none() && !json_array::starts_as_array(file, skipped)? {
        let Some(first) = json_array::first_object(file, skipped) else { return Ok(None) };
        // Among several objects with other keys too, an array is just a field of an event.
        let is_wrapper = first.is_alone || first.keys == 1;
        match &first.record_keys[..] {
            [key] if is_wrapper => records = Some(key.clone()),
            [_, _, ..] if is_wrapper => bail!(
                "{} holds several arrays of objects; name that of the events with one of {}",
                file.name,
                some_of(first.record_keys.iter().map(|key| option("records", key)), 8)
            ),
            _ if first.spans_lines => {}
            _ => return Ok(None),
        }
    }
    findings.set_given("records", records.as_ref());
    Ok(Some(Layout::Json { records }))
}

/// A header such as `<TICKER>,<DATE>` also starts with a bracket, but no tag is ever closed.
fn is_xml(head: &Head) -> bool {
    let closes_a_tag = |line: &String| line.contains("</") || line.ends_with("/>");
    let first = &head.filled[0];
    first.starts_with("<?xml") || (first.starts_with('<') && head.filled.iter().any(closes_a_tag))
}
