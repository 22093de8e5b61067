//! `init`: works out what files hold, from all of their rows, and writes a workload for them.
//!
//! It takes only what the files prove. Where they leave a choice, it stops with an error that names
//! the candidates and the option that settles it.

mod candidates;
mod column;
mod draft;
mod event_types;
mod fields;
mod header;
mod hints;
mod numbers;
mod order;
mod sample;
mod scan;
mod starter;
mod tables;
mod times;
mod timing;
mod toml_text;

use std::path::PathBuf;

use anyhow::Result;

pub use self::draft::Draft;
use self::draft::Findings;
pub use self::hints::Hints;
use self::sample::Sample;
use super::definition::Definition;
use super::survey::check_range;
use crate::workload::Workload;

/// Infers the layout, types and times of files, and proves the workload on every row. Each of
/// `names` is a path, a pattern, or `-` for standard input.
///
/// # Errors
/// Names the line and column of a cell that is bad, or what is ambiguous without a hint.
pub fn infer(names: &[PathBuf], hints: &Hints) -> Result<Draft> {
    let mut findings = Findings::default();
    let (paths, files) = tables::find_files(names, hints)?;
    let tables = tables::lay_out(files, hints, &mut findings)?;
    let contents = scan::scan(tables, hints, &mut findings)?;
    let time = timing::choose(&contents, hints, &mut findings)?;
    let streams = fields::streams(&contents, &time, hints, &mut findings)?;

    let load = |text: &str| {
        let mut definition = Definition::from_text("the new workload", text);
        // Errors then name the file as the user did.
        if let [name] = names {
            definition.set.insert("file".into(), name.display().to_string());
        }
        Workload::load(&definition)
    };
    let workload = load(&toml_text::input(&paths, &streams, &findings))?;
    let sample = Sample::draw(&workload.sources, &workload.network.streams)?;
    order::settle(&contents, &time, &sample, hints, &mut findings)?;
    if hints.stream_column.is_none() {
        event_types::offer(&streams, &sample, &mut findings);
    }

    let text = toml_text::input(&paths, &streams, &findings)
        + &toml_text::queries(&starter::queries(&streams, &sample));
    let workload = load(&text)?;
    check_range(&workload.origin, &workload.network, sample.earliest_ns, sample.latest_ns)?;
    Ok(Draft { text, notes: findings.notes, warnings: findings.warnings })
}
