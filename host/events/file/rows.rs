//! The rows of a file as cells of text, whatever its format.

use std::ops::Range;

use anyhow::Result;

use super::delimited::{self, Dialect};
use super::json::{self, Keys};
use super::lines::{Lines, Text};
use crate::text::excerpt;

#[derive(Clone, Debug)]
pub enum Layout {
    Delimited {
        dialect: Dialect,
        columns: Vec<String>,
        /// Whether a row may stop short of the last columns.
        ragged: bool,
    },
    JsonLines,
    /// No header, and each row says which stream's fields it holds.
    Fincos(Dialect),
}

/// A file whose layout is known.
#[derive(Clone, Debug)]
pub struct Table {
    pub text: Text,
    pub layout: Layout,
    /// The lines before the first row, the header included.
    pub head_lines: u64,
    /// A row whose first cell starts with one of these is no event.
    pub skip_rows: Vec<String>,
}

#[derive(Default)]
pub struct Row {
    /// Where the row starts.
    pub line: u64,
    pub text: String,
    /// Each column's part of the text, or none where it is null.
    pub cells: Vec<Option<Range<usize>>>,
}

impl Row {
    pub fn cell(&self, column: usize) -> Option<&str> {
        Some(&self.text[self.cells.get(column)?.clone()?])
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.cell(column).unwrap_or_default())
    }

    /// The number of cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(Option::is_some).map_or(0, |last| last + 1)
    }
}

pub struct Rows<'a> {
    layout: &'a Layout,
    skip_rows: &'a [String],
    pub lines: Lines,
    pub keys: Keys,
    pub row: Row,
}

impl Table {
    pub fn rows(&self) -> Result<Rows<'_>> {
        let mut lines = self.text.lines()?;
        let mut left = self.head_lines;
        while left > 0 && lines.advance()? {
            left -= 1;
        }
        Ok(Rows {
            layout: &self.layout,
            skip_rows: &self.skip_rows,
            lines,
            keys: Keys::default(),
            row: Row::default(),
        })
    }
}

impl Rows<'_> {
    /// In JSON Lines, those that have been met so far.
    pub fn columns(&self) -> &[String] {
        match self.layout {
            Layout::Delimited { columns, .. } => columns,
            Layout::JsonLines | Layout::Fincos(_) => &self.keys.names,
        }
    }

    /// An error about a cell of the current row. `fault` finishes the sentence.
    pub fn cell_error(&self, column: usize, cell: &str, fault: &str) -> anyhow::Error {
        let name = self.columns().get(column).map(|name| excerpt(name, 60));
        let column = match (self.layout, name) {
            (Layout::JsonLines, Some(name)) => format!("key `{name}`"),
            (_, Some(name)) => format!("column {} (`{name}`)", column + 1),
            (_, None) => format!("column {}", column + 1),
        };
        let cell = match cell {
            "" => "an empty cell".to_string(),
            _ => format!("`{}`", excerpt(cell, 60)),
        };
        self.lines.error(self.row.line, format!("in {column}, {cell} {fault}"))
    }

    /// Moves to the next row that is neither empty nor the header again, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let (dialect, columns, ragged) = match self.layout {
            Layout::JsonLines => return json::read(&mut self.lines, &mut self.keys, &mut self.row),
            Layout::Fincos(dialect) => {
                return delimited::read(&mut self.lines, *dialect, &mut self.row);
            }
            Layout::Delimited { dialect, columns, ragged } => (*dialect, columns, *ragged),
        };
        while delimited::read(&mut self.lines, dialect, &mut self.row)? {
            let (row, first) = (&self.row, self.row.cell(0).unwrap_or_default());
            if row.texts().take(columns.len()).eq(columns)
                || self.skip_rows.iter().any(|start| first.starts_with(start))
            {
                continue;
            }
            let remedy = if row.width() > columns.len() {
                format!("put quotes round a cell that holds {:?}", dialect.separator)
            } else if row.cells.len() < columns.len() && !ragged {
                "mend it, list it in `skip_rows`, or set `ragged = true` if rows leave out empty \
                 cells at their end"
                    .to_string()
            } else {
                return Ok(true);
            };
            let (found, due) = (row.cells.len(), columns.len());
            let fault = format!("the file has {due} columns, and this row has {found}; {remedy}");
            return Err(self.lines.error(row.line, fault));
        }
        Ok(false)
    }
}
