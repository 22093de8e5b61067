//! Finds the separator, the comments and the header of a file whose column names are not known.

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::draft::Findings;
use super::hints::Hints;
use crate::events::file::date;
use crate::events::file::delimited::Dialect;
use crate::events::file::head::{Head, HeadRow};
use crate::events::file::layout::parse_separator;
use crate::events::file::number::{self, Mark};
use crate::events::file::raw::RawFile;
use crate::events::file::rows::{Delimited, Layout, Table};

const COMMENT: &str = "#";

/// One way to read the top of a file.
struct Reading {
    dialect: Dialect,
    rows: Vec<HeadRow>,
    /// The header or, without one, the first row of data.
    first: usize,
    has_header: bool,
    columns: usize,
}

/// Adds the keys that make a workload read the file in the same way.
pub fn lay_out(file: RawFile, head: Head, hints: &Hints, findings: &mut Findings) -> Result<Table> {
    let separator = hints.separator.as_deref().map(|text| {
        parse_separator(text).context("--separator takes one ASCII character, or `tab`")
    });
    let separator = separator.transpose()?;
    let (mut reading, commented_names) = match with_comments(&file, &head, separator) {
        Some((reading, names)) => {
            findings.notes.push(format!("lines that start with {COMMENT} are taken as comments"));
            (reading, names)
        }
        None => {
            let reading = best_reading(&head, separator).with_context(|| {
                format!("{}: no row can be read; check the quotes in its first line", file.name)
            })?;
            (reading, None)
        }
    };

    let has_row_names = reading.has_row_names();
    let first = reading.rows.swap_remove(reading.first);
    if reading.first > 0 {
        let line = first.lines_before + 1;
        findings.warnings.push(format!("the lines above line {line} are skipped"));
    }
    let columns = if !hints.columns.is_empty() {
        hints.columns.clone()
    } else if has_row_names {
        let warning = "the header is one name short, as R writes it; the first column is `row`";
        findings.warnings.push(warning.into());
        distinct_names(&[&["row".to_string()], &first.cells[..]].concat())
    } else if reading.has_header {
        distinct_names(&first.cells)
    } else {
        distinct_names(&commented_names.unwrap_or(vec![String::new(); reading.columns]))
    };

    findings.set("format", "csv");
    findings.set("separator", reading.dialect.separator.to_string());
    findings.set_given("comment", reading.dialect.comment.as_ref());
    // Comments and empty lines need no count, and files of one layout may have more or fewer.
    let lines_above = if reading.first > 0 { first.lines_before } else { head.skipped };
    let head_lines = if reading.has_header { first.lines_through } else { lines_above };
    let uses_header = reading.has_header && columns == first.cells;
    let skip_lines = if uses_header { lines_above } else { head_lines };
    if skip_lines > 0 {
        findings.set("skip_lines", skip_lines as i64);
    }
    if !uses_header {
        findings.set_list("columns", &columns);
    }
    let skip_rows = hints.skip_rows.clone();
    let layout = Delimited { dialect: reading.dialect, columns, ragged: true, skip_rows };
    Ok(Table::new(file, Layout::Delimited(layout), head_lines))
}

/// The reading that most rows fit. A separator that gives one column is the last resort.
fn best_reading(head: &Head, separator: Option<char>) -> Option<Reading> {
    let readings = head.readings(separator, true).into_iter();
    let readings = readings.filter_map(|(dialect, rows)| Reading::new(dialect, rows));
    let is_plausible = |reading: &Reading| {
        let is_even = reading.rows.iter().all(|row| row.cells.len() == reading.columns);
        separator.is_some() || reading.dialect.separator != ' ' || (is_even && reading.columns > 1)
    };
    readings.filter(is_plausible).rev().max_by_key(Reading::merit)
}

/// The reading without the lines that start with `#`, if they are surely no events. With it come the
/// names in the last such line above the rows, where that could be the header.
fn with_comments(
    file: &RawFile,
    head: &Head,
    separator: Option<char>,
) -> Option<(Reading, Option<Vec<String>>)> {
    if head.comment.is_some() || !head.filled.iter().any(|line| line.starts_with(COMMENT)) {
        return None;
    }
    let bare_head = Head::read(file, head.skipped, Some(COMMENT.into())).ok()?;
    let reading = best_reading(&bare_head, separator)?;
    let (_, all_rows) = head.readings(Some(reading.dialect.separator), true).pop()?;
    let is_marked = |row: &HeadRow| !row.starts_with_quote && row.cells[0].starts_with(COMMENT);
    let like_rows = all_rows.iter().filter(|row| is_marked(row) && row.len == reading.columns);
    let top = reading.rows[reading.first].lines_before;
    let (above, below): (Vec<&HeadRow>, Vec<&HeadRow>) =
        like_rows.partition(|row| row.lines_before < top);

    // An event may start with `#` too, as a colour or a ticket's number does.
    let rows_are_data = reading.rows.iter().any(is_data);
    if below.iter().any(|row| is_data(row) || !rows_are_data) {
        return None;
    }
    if !reading.has_header && above.iter().any(|row| is_data(row)) {
        return None;
    }
    // Where all cells are words, only a marked line can tell a header from the first event.
    if !rows_are_data && !above.is_empty() {
        return None;
    }
    let names = above.last().map(|row| {
        let mut names = row.cells.clone();
        names[0] = names[0].trim_start_matches(COMMENT).trim().to_string();
        names.resize(reading.columns, String::new());
        names
    });
    Some((reading, names))
}

fn is_number(cell: &str) -> bool {
    [Mark::Point, Mark::Comma].into_iter().any(|mark| number::plain(cell, mark).is_some())
}

/// A header may hold a year or two among its names, but no date.
fn is_data(row: &HeadRow) -> bool {
    let numbers = row.cells.iter().filter(|cell| is_number(cell)).count();
    2 * numbers >= row.cells.len() || row.cells.iter().any(|cell| date::parse(cell).is_some())
}

impl Reading {
    fn new(dialect: Dialect, rows: Vec<HeadRow>) -> Option<Reading> {
        let rows_of = |len: &usize| rows.iter().filter(|row| row.len == *len).count();
        let usual_len = rows.iter().map(|row| row.len).max_by_key(|len| (rows_of(len), *len))?;
        let usual_rows = rows.iter().filter(|row| row.len == usual_len);
        let widest = usual_rows.map(|row| row.cells.len()).max()?;
        let is_full = |row: &HeadRow| 2 * row.cells.len() > widest;
        let first_full = rows.iter().position(is_full)?;
        let first_data =
            rows.iter().position(|row| row.len >= usual_len && is_full(row) && is_data(row));

        // Of the rows above the data, the header is the first with the most names.
        let names = |row: &HeadRow| row.cells.iter().filter(|cell| !cell.is_empty()).count();
        let above = rows[..first_data.unwrap_or(first_full + 1)].iter().enumerate();
        let headers = above.filter(|(_, row)| is_full(row) && !is_data(row));
        let header = headers.rev().max_by_key(|(_, row)| names(row)).map(|(place, _)| place);
        // A row of numbers among words is data, so a header that looks the same is data too.
        let numbers =
            |row: &HeadRow| row.cells.iter().map(|cell| is_number(cell)).collect::<Vec<_>>();
        let header = header.filter(|place| {
            let (own, next) = (numbers(&rows[*place]), rows.get(place + 1).map(numbers));
            !own.contains(&true) || next != Some(own)
        });
        let first = header.or_else(|| rows.iter().position(|row| row.len == usual_len))?;
        let columns = header.map_or(usual_len, |header| rows[header].cells.len());
        Some(Reading { dialect, rows, first, has_header: header.is_some(), columns })
    }

    /// Greater is better, and the earlier parts count for more.
    fn merit(&self) -> (bool, bool, usize, bool) {
        let most_cells = self.columns + usize::from(self.has_row_names());
        let rows = self.rows[self.first..].iter();
        let fitting = rows.filter(|row| row.len > 1 && row.cells.len() <= most_cells).count();
        let score = fitting + usize::from(self.has_header);
        let separator = self.dialect.separator;
        (self.columns > 1, separator != ' ', score, self.columns == 1 && separator == ',')
    }

    /// R gives the column of row names no name. They are distinct, and quoted or counted from 1.
    fn has_row_names(&self) -> bool {
        let rows = &self.rows[self.first + 1..];
        let mut names = HashSet::default();
        let is_named = |(row, count): (&HeadRow, u64)| {
            let name = &row.cells[0];
            let is_name = row.starts_with_quote && date::parse(name).is_none();
            row.len == self.columns + 1
                && (is_name || *name == count.to_string())
                && names.insert(name.clone())
        };
        self.has_header
            && rows.iter().any(|row| row.cells.len() > self.columns)
            && rows.iter().zip(1..).all(is_named)
    }
}

/// The names, with a column's number for one that is missing or taken.
fn distinct_names(written: &[String]) -> Vec<String> {
    let mut taken = HashSet::default();
    let distinct = |(place, name): (usize, &String)| {
        let mut name = if name.is_empty() { format!("column{}", place + 1) } else { name.clone() };
        while !taken.insert(name.clone()) {
            name = format!("{name}_{}", place + 1);
        }
        name
    };
    written.iter().enumerate().map(distinct).collect()
}
