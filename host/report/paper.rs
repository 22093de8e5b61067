//! The figures and tables of a result set as files of their own, for papers.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::chart::{Chart, PdfWriter};
use super::contents::queries::Queries;
use super::contents::{behaviour, crashes, matrix, scaling, scenario, standing, sweep, trade_off};
use super::subject::Subject;
use super::table::Table;
use super::{capacity, each_query, ranks, recovery, threads};
use crate::analysis::Criteria;
use crate::files::write_within;
use crate::text::slug;

/// What was written.
pub struct PaperFiles {
    pub figures: usize,
    pub tables: usize,
    pub pdfs: Pdfs,
}

/// Whether each figure has a PDF beside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pdfs {
    Written,
    NotWanted,
    NoFont,
}

struct Writer<'a> {
    root: &'a Path,
    pdf: Option<PdfWriter>,
    taken: HashSet<String>,
    figures: usize,
    tables: usize,
}

/// Writes `figures/*.svg` and `*.pdf`, and `tables/*.md` and `*.tex`, into the set.
///
/// # Errors
/// If a file cannot be read or written, or one of the two folders is a link.
pub fn write_paper_files(subject: &Subject, wants_pdfs: bool) -> Result<PaperFiles> {
    let analysis = subject.analysis;
    let pdf = if wants_pdfs { PdfWriter::new() } else { None };
    let pdfs = match &pdf {
        Some(_) => Pdfs::Written,
        None if wants_pdfs => Pdfs::NoFont,
        None => Pdfs::NotWanted,
    };
    let root = analysis.set.folder();
    let mut writer = Writer { root, pdf, taken: HashSet::new(), figures: 0, tables: 0 };
    let search = analysis.set.manifest.capacity.as_ref();
    if let Some(search) = search {
        writer.figures("capacity", trade_off::of_search(analysis, search))?;
        writer.table("capacity", Some(capacity::probes(analysis, search)))?;
    } else {
        write_comparisons(subject, &mut writer)?;
    }
    for cells in analysis.scenarios() {
        let title = slug(&cells[0].scenario.title());
        if search.is_none() {
            writer.figures(&title, standing::of_scenario(subject, cells))?;
            writer.table(&format!("{title}-ranks"), Some(ranks::of_scenario(subject, cells)))?;
        }
        writer.figures(&title, behaviour::charts(subject, cells))?;
        writer.table(&format!("{title}-metrics"), Some(scenario::metrics(subject, cells)))?;
    }
    Ok(PaperFiles { figures: writer.figures, tables: writer.tables, pdfs })
}

fn write_comparisons(subject: &Subject, writer: &mut Writer) -> Result<()> {
    let analysis = subject.analysis;
    if let Some(table) = ranks::overall(subject, &analysis.criteria()) {
        writer.table("overall", Some(table))?;
        writer.figures("overall", standing::overall(subject))?;
    }
    writer.table("leaders", ranks::leaders(subject))?;
    writer.table("status", Some(matrix::statuses(subject)))?;
    writer.table(
        "features",
        Some(matrix::features(subject, &Queries::of_each_scenario(analysis)?)),
    )?;
    writer.table("each-query", each_query::table(subject))?;
    writer.table("recovery", recovery::table(subject))?;
    for (title, charts) in crashes::groups(subject) {
        writer.figures(&slug(&title), charts)?;
    }
    writer.table("threads", threads::table(subject))?;
    for (title, charts) in scaling::groups(subject) {
        writer.figures(&format!("threads-{}", slug(&title)), charts)?;
    }
    for &metric in &subject.metrics {
        writer.table(&slug(metric.name()), standing::across(subject, metric))?;
    }
    for metric in subject.judged_metrics() {
        let name = slug(metric.name());
        writer
            .table(&format!("overall-{name}"), ranks::overall(subject, &Criteria::only(metric)))?;
        writer.table(&format!("pairs-{name}"), ranks::pairs(subject, metric))?;
        writer.table(&format!("ratios-{name}"), standing::ratios(subject, metric))?;
    }
    for (title, charts) in sweep::groups(subject, !subject.has_chosen_metrics) {
        writer.figures(&format!("sweep-{}", slug(&title)), charts)?;
    }
    for (title, charts) in trade_off::groups(subject) {
        writer.figures(&format!("trade-off-{}", slug(&title)), charts)?;
    }
    Ok(())
}

impl Writer<'_> {
    fn figures(&mut self, prefix: &str, charts: Vec<Chart>) -> Result<()> {
        for chart in charts {
            let stem = self.unique(format!("figures/{prefix}-{}", slug(&chart.name)));
            let svg = chart.svg_file()?;
            write_within(self.root, &format!("{stem}.svg"), svg.as_bytes())?;
            if let Some(pdf) = &self.pdf {
                write_within(self.root, &format!("{stem}.pdf"), &pdf.convert(&svg)?[..])?;
            }
            self.figures += 1;
        }
        Ok(())
    }

    fn table(&mut self, name: &str, table: Option<Table>) -> Result<()> {
        let Some(table) = table.filter(|table| !table.is_empty()) else { return Ok(()) };
        let stem = self.unique(format!("tables/{name}"));
        write_within(self.root, &format!("{stem}.md"), table.markdown().as_bytes())?;
        write_within(self.root, &format!("{stem}.tex"), table.latex().as_bytes())?;
        self.tables += 1;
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
