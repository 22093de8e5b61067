//! Zeek's logs: tab-separated rows, which lines that start with `#` describe.

use anyhow::{Result, bail};

use super::lines::Lines;
use super::raw::RawFile;
use super::row::Row;

pub const OPENING: &str = "#separator ";

/// What the lines above the first row say.
#[derive(Clone, Debug)]
pub struct Preamble {
    separator: char,
    pub columns: Vec<String>,
    /// Zeek's name for the type of each column, such as `count`.
    pub types: Vec<String>,
    /// The cells that stand for null and for empty text.
    unset: String,
    empty: String,
}

impl Preamble {
    pub fn read(file: &RawFile, skipped: u64) -> Result<Preamble> {
        let mut preamble = Preamble {
            separator: '\t',
            columns: Vec::new(),
            types: Vec::new(),
            unset: "-".into(),
            empty: "(empty)".into(),
        };
        let mut lines = Lines::open(file, skipped)?;
        while lines.advance()? && (lines.line.starts_with('#') || lines.line.trim().is_empty()) {
            if let Some(written) = lines.line.strip_prefix(OPENING) {
                let Some(separator) = parse_separator(written.trim()) else {
                    let fault = "the separator must be one character, such as \\x09; mend it";
                    return Err(lines.error(lines.number, fault));
                };
                preamble.separator = separator;
            }
            let mut cells = preamble.cells(&lines.line).map(str::to_string);
            match cells.next().as_deref() {
                Some("#fields") => preamble.columns = cells.collect(),
                Some("#types") => preamble.types = cells.collect(),
                Some("#unset_field") => preamble.unset = cells.collect(),
                Some("#empty_field") => preamble.empty = cells.collect(),
                _ => {}
            }
        }
        if preamble.columns.is_empty() {
            bail!("{} has no `#fields` line, as a Zeek log must; check `format`", file.name);
        }
        Ok(preamble)
    }

    /// Reads the next row, if there is one.
    pub fn read_row(&self, lines: &mut Lines, row: &mut Row) -> Result<bool> {
        while lines.advance()? {
            let mut cells = self.cells(&lines.line);
            if cells.next() == Some("#fields") && !cells.eq(&self.columns) {
                let fault = "a log with other fields starts here; give it a file of its own";
                return Err(lines.error(lines.number, fault));
            }
            if lines.line.starts_with('#') || lines.line.trim().is_empty() {
                continue;
            }
            self.split(&lines.line, row);
            row.line = lines.number;
            let (found, due) = (row.cells.len(), self.columns.len());
            if found != due {
                let fault = format!("the log has {due} fields, and this row has {found}; mend it");
                return Err(lines.error(row.line, fault));
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Spaces around a cell are dropped, as they are in CSV.
    fn cells<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        line.split(self.separator).map(|cell| cell.trim_matches(' '))
    }

    fn split(&self, line: &str, row: &mut Row) {
        row.text.clear();
        row.cells.clear();
        for cell in self.cells(line) {
            let start = row.text.len();
            if cell != self.empty {
                row.text.push_str(cell);
            }
            row.cells.push((cell != self.unset).then_some(start..row.text.len()));
        }
    }
}

fn parse_separator(written: &str) -> Option<char> {
    match written.strip_prefix("\\x") {
        Some(hex) => u8::from_str_radix(hex, 16).ok().map(char::from),
        None => written.parse().ok(),
    }
}
