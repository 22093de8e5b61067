//! Finds the separator and the header of a file whose column names are not known.

use foldhash::HashSet;

use super::Keys;
use crate::events::file::date;
use crate::events::file::delimited::Dialect;
use crate::events::file::head::{Head, HeadRow};
use crate::events::file::lines::Text;
use crate::events::file::number::{self, Mark};
use crate::events::file::rows::{Layout, Table};

/// One way to read the top of a file.
pub struct Reading {
    dialect: Dialect,
    rows: Vec<HeadRow>,
    /// The header or, without one, the first row of data.
    first: usize,
    has_header: bool,
    columns: usize,
}

/// The reading that most rows fit. A separator that gives one column is the last resort.
pub fn find(head: &Head, separator: Option<char>) -> Option<Reading> {
    let readings = head.readings(separator, true).into_iter();
    let readings = readings.filter_map(|(dialect, rows)| Reading::new(dialect, rows));
    let is_plausible = |reading: &Reading| {
        let is_even = reading.rows.iter().all(|row| row.cells.len() == reading.columns);
        separator.is_some() || reading.dialect.separator != ' ' || (is_even && reading.columns > 1)
    };
    readings.filter(is_plausible).rev().max_by_key(Reading::merit)
}

pub fn without_quotes(mut table: Table) -> Table {
    if let Layout::Delimited { dialect, .. } = &mut table.layout {
        dialect.quotes = false;
    }
    table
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
        let usual = rows.iter().map(|row| row.len).max_by_key(|len| (rows_of(len), *len))?;
        let widest = rows.iter().filter(|row| row.len == usual).map(|row| row.cells.len()).max()?;
        let is_full = |row: &HeadRow| 2 * row.cells.len() > widest;
        let data = rows.iter().position(|row| row.len >= usual && is_full(row) && is_data(row));
        let names = |row: &HeadRow| row.cells.iter().filter(|cell| !cell.is_empty()).count();
        let above = rows[..data.unwrap_or(1 + rows.iter().position(is_full)?)].iter().enumerate();
        let headers = above.filter(|(_, row)| is_full(row) && !is_data(row));
        let header = headers.rev().max_by_key(|(_, row)| names(row)).map(|(place, _)| place);
        // A row of numbers among words is data, so a header that looks the same is data too.
        let numbers =
            |row: &HeadRow| row.cells.iter().map(|cell| is_number(cell)).collect::<Vec<_>>();
        let header = header.filter(|place| {
            let (own, next) = (numbers(&rows[*place]), rows.get(place + 1).map(numbers));
            !own.contains(&true) || next != Some(own)
        });
        let first = header.or_else(|| rows.iter().position(|row| row.len == usual))?;
        let columns = header.map_or(usual, |header| rows[header].cells.len());
        Some(Reading { dialect, rows, first, has_header: header.is_some(), columns })
    }

    fn merit(&self) -> (bool, bool, usize, bool) {
        let rows = self.rows[self.first..].iter();
        let fitting = rows.filter(|row| row.len > 1 && row.cells.len() <= self.columns).count();
        let score = fitting + usize::from(self.has_header);
        let separator = self.dialect.separator;
        (self.columns > 1, separator != ' ', score, self.columns == 1 && separator == ',')
    }

    /// Adds the keys that make a workload read the file in the same way.
    pub fn into_table(mut self, text: Text, keys: &mut Keys, warnings: &mut Vec<String>) -> Table {
        let first = self.rows.swap_remove(self.first);
        if self.first > 0 {
            warnings.push(format!("the lines above line {} are skipped", first.lines_before + 1));
        }
        let written = if self.has_header { first.cells } else { vec![String::new(); self.columns] };
        let columns = distinct_names(&written);
        let head_lines = if self.has_header { first.lines_through } else { first.lines_before };
        let skip_lines = if columns == written { first.lines_before } else { head_lines };
        keys.insert("separator", self.dialect.separator.to_string().into());
        keys.extend((skip_lines > 0).then(|| ("skip_lines", (skip_lines as i64).into())));
        keys.extend((columns != written).then(|| ("columns", columns.clone().into())));
        let layout = Layout::Delimited { dialect: self.dialect, columns, ragged: true };
        Table { text, layout, head_lines, skip_rows: Vec::new() }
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
