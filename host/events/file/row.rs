//! One row of a text file.

use std::ops::Range;

#[derive(Default)]
pub struct Row {
    /// Where the row starts.
    pub line: u64,
    pub text: String,
    /// Each column's part of the text, or none where it is null.
    pub cells: Vec<Option<Range<usize>>>,
    /// Whether its first cell stands in quotes.
    pub starts_with_quote: bool,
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
