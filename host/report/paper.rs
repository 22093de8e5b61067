//! The figures and tables of a result set as files of their own, for papers.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::chart::Chart;
use super::contents::queries::Queries;
use super::contents::{behaviour, matrix, scenario, standing, sweep, trade_off};
use super::table::Table;
use super::{capacity, ranks};
use crate::analysis::Analysis;
use crate::files::write_within;
use crate::text::slug;

/// How many of each were written.
#[derive(Default)]
pub struct PaperFiles {
    pub figures: usize,
    pub tables: usize,
}

struct Writer<'a> {
    root: &'a Path,
    taken: HashSet<String>,
    written: PaperFiles,
}

/// Writes `figures/*.svg`, `tables/*.md` and `tables/*.tex` into the set.
///
/// # Errors
/// If a file cannot be read or written, or one of the two folders is a link.
pub fn write_paper_files(analysis: &Analysis) -> Result<PaperFiles> {
    let (taken, written) = Default::default();
    let mut writer = Writer { root: analysis.set.folder(), taken, written };
    let search = analysis.set.manifest.capacity.as_ref();
    if let Some(search) = search {
        writer.figures("capacity", trade_off::of_search(analysis, search))?;
        writer.table("capacity", Some(capacity::probes(analysis, search)))?;
    } else {
        write_comparisons(analysis, &mut writer)?;
    }
    for cells in analysis.scenarios() {
        let title = slug(&cells[0].scenario.title());
        if search.is_none() {
            writer.figures(&title, standing::of_scenario(analysis, cells))?;
            writer.table(&format!("{title}-ranks"), ranks::of_scenario(analysis, cells))?;
        }
        writer.figures(&title, behaviour::charts(analysis, cells))?;
        writer.table(&format!("{title}-metrics"), Some(scenario::metrics(cells)))?;
    }
    Ok(writer.written)
}

fn write_comparisons(analysis: &Analysis, writer: &mut Writer) -> Result<()> {
    if let Some(table) = ranks::overall(analysis) {
        writer.table("overall", Some(table))?;
        writer.figures("overall", standing::overall(analysis))?;
    }
    writer.table("status", Some(matrix::statuses(analysis)))?;
    writer.table(
        "features",
        Some(matrix::features(analysis, &Queries::of_each_scenario(analysis)?)),
    )?;
    for metric in standing::main_metrics(analysis) {
        writer.table(&slug(metric.name), standing::across(analysis, metric))?;
    }
    for (title, charts) in sweep::groups(analysis, true) {
        writer.figures(&format!("sweep-{}", slug(&title)), charts)?;
    }
    for (title, charts) in trade_off::groups(analysis) {
        writer.figures(&format!("trade-off-{}", slug(&title)), charts)?;
    }
    Ok(())
}

impl Writer<'_> {
    fn figures(&mut self, subject: &str, charts: Vec<Chart>) -> Result<()> {
        for chart in charts {
            let stem = self.unique(format!("figures/{subject}-{}", slug(&chart.name)));
            write_within(self.root, &format!("{stem}.svg"), chart.svg_file()?.as_bytes())?;
            self.written.figures += 1;
        }
        Ok(())
    }

    fn table(&mut self, name: &str, table: Option<Table>) -> Result<()> {
        let Some(table) = table.filter(|table| !table.is_empty()) else { return Ok(()) };
        let stem = self.unique(format!("tables/{name}"));
        write_within(self.root, &format!("{stem}.md"), table.markdown().as_bytes())?;
        write_within(self.root, &format!("{stem}.tex"), table.latex().as_bytes())?;
        self.written.tables += 1;
        Ok(())
    }

    /// Different titles can have one slug.
    fn unique(&mut self, stem: String) -> String {
        let (mut unique, mut number) = (stem.clone(), 1);
        while !self.taken.insert(unique.clone()) {
            number += 1;
            unique = format!("{stem}-{number}");
        }
        unique
    }
}
