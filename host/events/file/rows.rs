//! The rows of a file, whatever its format.

use std::fmt::Display;

use anyhow::{Result, anyhow};

use super::cell::Cell;
use super::columnar::{Schema, TypedRows};
use super::delimited::{self, Dialect};
use super::json::{self, Keys};
use super::json_array::Records;
use super::lines::Lines;
use super::raw::RawFile;
use super::row::Row;
use super::zeek::Preamble;
use crate::text::excerpt;

#[derive(Clone, Debug)]
pub enum Layout {
    Delimited(Delimited),
    /// No header, and each row says which stream's fields it holds.
    Fincos(Dialect),
    Zeek(Preamble),
    JsonLines,
    /// Objects over any number of lines, perhaps in an array, which may be under a key.
    Json {
        records: Option<String>,
    },
    Columnar(Schema),
}

#[derive(Clone, Debug)]
pub struct Delimited {
    pub dialect: Dialect,
    pub columns: Vec<String>,
    /// Whether a row may stop short of the last columns.
    pub ragged: bool,
    /// A row whose first cell starts with one of these is no event.
    pub skip_rows: Vec<String>,
}

/// A file whose layout is known.
#[derive(Clone, Debug)]
pub struct Table {
    pub file: RawFile,
    pub layout: Layout,
    /// The lines before the first row, the header included.
    pub head_lines: u64,
    /// Those of them that the workload does not say to skip, such as a title.
    pub title_lines: u64,
    /// Whether a number in JSON keeps only the digits that a float holds.
    pub rounds_json_numbers: bool,
}

pub struct Rows<'a> {
    pub table: &'a Table,
    input: Input<'a>,
    pub keys: Keys,
    /// The current row, if the format is text.
    pub row: Row,
}

enum Input<'a> {
    Delimited(Lines, &'a Delimited),
    Fincos(Lines, &'a Dialect),
    Zeek(Lines, &'a Preamble),
    JsonLines(Lines),
    Json(Records),
    Columnar(TypedRows<'a>),
}

impl Layout {
    /// Whether columns come to light row by row.
    pub fn is_json(&self) -> bool {
        matches!(self, Layout::JsonLines | Layout::Json { .. })
    }

    /// Of the formats in which people choose how numbers are written.
    pub fn separator(&self) -> Option<char> {
        match self {
            Layout::Delimited(Delimited { dialect, .. }) | Layout::Fincos(dialect) => {
                Some(dialect.separator)
            }
            _ => None,
        }
    }
}

impl Table {
    pub fn new(file: RawFile, layout: Layout, head_lines: u64) -> Table {
        Table { file, layout, head_lines, title_lines: 0, rounds_json_numbers: false }
    }

    /// A column that is not wanted may be null in every row.
    pub fn rows(&self, is_wanted: &dyn Fn(&str) -> bool) -> Result<Rows<'_>> {
        let lines = || Lines::open(&self.file, self.head_lines);
        let input = match &self.layout {
            Layout::Delimited(layout) => Input::Delimited(lines()?, layout),
            Layout::Fincos(dialect) => Input::Fincos(lines()?, dialect),
            Layout::Zeek(preamble) => Input::Zeek(lines()?, preamble),
            Layout::JsonLines => Input::JsonLines(lines()?),
            Layout::Json { records } => Input::Json(Records::new(lines()?, records.clone())),
            Layout::Columnar(schema) => {
                Input::Columnar(TypedRows::open(&self.file, schema, is_wanted)?)
            }
        };
        let keys = Keys::new(self.rounds_json_numbers);
        Ok(Rows { table: self, input, keys, row: Row::default() })
    }
}

impl Rows<'_> {
    /// In JSON, those that have been met so far.
    pub fn columns(&self) -> &[String] {
        match &self.table.layout {
            Layout::Delimited(layout) => &layout.columns,
            Layout::Zeek(preamble) => &preamble.columns,
            Layout::Columnar(schema) => &schema.columns,
            Layout::JsonLines | Layout::Json { .. } | Layout::Fincos(_) => &self.keys.names,
        }
    }

    /// Moves to the next row, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let (keys, row) = (&mut self.keys, &mut self.row);
        match &mut self.input {
            Input::Delimited(lines, layout) => layout.read_row(lines, row),
            Input::Fincos(lines, dialect) => delimited::read(lines, dialect, row),
            Input::Zeek(lines, preamble) => preamble.read_row(lines, row),
            Input::JsonLines(lines) => json::read_line(lines, keys, row),
            Input::Json(records) => json::read_record(records, keys, row),
            Input::Columnar(rows) => rows.advance(),
        }
    }

    /// A cell of the current row, unless it is null.
    #[inline]
    pub fn cell(&self, column: usize) -> Option<Cell<'_>> {
        match &self.input {
            Input::Columnar(rows) => rows.cell(column),
            _ => self.row.cell(column).map(Cell::Text),
        }
    }

    /// The current row's place in its file, as in `line 4`.
    pub fn place(&self) -> String {
        match &self.input {
            Input::Columnar(rows) => format!("row {}", rows.number),
            _ => format!("line {}", self.row.line),
        }
    }

    /// An error about the current row.
    pub fn error(&self, message: impl Display) -> anyhow::Error {
        anyhow!("{}, {}: {message}", self.table.file.name, self.place())
    }

    /// An error about a cell of the current row. `fault` finishes the sentence.
    pub fn cell_error(&self, column: usize, cell: &str, fault: &str) -> anyhow::Error {
        let column = match self.columns().get(column).map(|name| excerpt(name, 60)) {
            Some(name) if self.table.layout.is_json() => format!("key `{name}`"),
            Some(name) => format!("column {} (`{name}`)", column + 1),
            None => format!("column {}", column + 1),
        };
        let cell = match cell {
            "" => "an empty cell".to_string(),
            _ => format!("`{}`", excerpt(cell, 60)),
        };
        self.error(format!("in {column}, {cell} {fault}"))
    }
}

impl Delimited {
    /// Reads the next row that is neither skipped nor the header again, if there is one.
    fn read_row(&self, lines: &mut Lines, row: &mut Row) -> Result<bool> {
        while delimited::read(lines, &self.dialect, row)? {
            let first = row.cell(0).unwrap_or_default();
            let is_header = row.texts().take(self.columns.len()).eq(&self.columns);
            if is_header || self.skip_rows.iter().any(|start| first.starts_with(start)) {
                continue;
            }
            let (found, due) = (row.cells.len(), self.columns.len());
            let is_too_long = row.width() > due;
            if !is_too_long && (found >= due || self.ragged) {
                return Ok(true);
            }
            let remedy = if first.starts_with('#') {
                "if it is a comment, set `comment` to \"#\"".to_string()
            } else if is_too_long {
                let separator = self.dialect.separator;
                format!("put quotes round a cell that holds {separator:?}, or name all `columns`")
            } else {
                "mend it, list it in `skip_rows`, or set `ragged = true` if rows leave out empty \
                 cells at their end"
                    .to_string()
            };
            let fault = format!("the file has {due} columns, and this row has {found}; {remedy}");
            return Err(lines.error(row.line, fault));
        }
        Ok(false)
    }
}
