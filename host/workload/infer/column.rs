//! What the cells of one column have in common.

use super::numbers::Numbers;
use super::times::Times;
use crate::events::file::cell::Cell;
use crate::events::file::number;

/// A reading that has failed this often, and more often than not, is no longer tried.
const PATIENCE: u64 = 100;
const LONGEST_EXAMPLE: usize = 60;

pub struct Column {
    pub name: String,
    /// The count of cells that are not null, and the start of the first.
    pub values: u64,
    pub first: String,
    /// Whether any cell differs from the first.
    pub varies: bool,
    /// Whether the format itself says that it is text.
    pub is_text: bool,
    pub has_text_cells: bool,
    /// What it is, if its cells cannot be read.
    pub unreadable: Option<String>,
    pub bools: u64,
    pub numbers: Numbers,
    pub times: Times,
}

fn is_hopeless(fitting: u64, seen: u64) -> bool {
    seen - fitting > PATIENCE.max(fitting)
}

impl Column {
    /// `is_free_form` is for formats in which people choose how numbers are written.
    pub fn new(name: &str, is_free_form: bool) -> Column {
        Column {
            name: name.to_string(),
            values: 0,
            first: String::new(),
            varies: false,
            is_text: false,
            has_text_cells: false,
            unreadable: None,
            bools: 0,
            numbers: Numbers::new(is_free_form),
            times: Times::default(),
        }
    }

    /// `width` is the number of columns, which share the memory for their values.
    pub fn add(&mut self, cell: Cell<'_>, line: u64, width: usize) {
        let cell = match cell {
            Cell::Text(text) => {
                self.has_text_cells = true;
                if number::is_null(text.trim()) {
                    return;
                }
                Cell::Text(text.trim())
            }
            typed => typed,
        };
        let seen = self.values;
        self.values += 1;
        if seen == 0 {
            self.first = cell.text().chars().take(LONGEST_EXAMPLE).collect();
        } else if !self.varies {
            self.varies = cell.text() != self.first;
        }
        let is_bool = match cell {
            Cell::Text(text) => ["true", "false"].iter().any(|it| it.eq_ignore_ascii_case(text)),
            typed => matches!(typed, Cell::Bool(_)),
        };
        self.bools += u64::from(is_bool);
        if !is_hopeless(self.numbers.count, seen) {
            self.numbers.add(cell, line, width);
        }
        if !is_hopeless(self.times.count + self.times.unreadable_clocks, seen) {
            self.times.add(cell);
        }
        if seen == 0 || self.times.compact_digits.is_some() {
            self.times.add_compact(&cell.text(), seen == 0);
        }
    }

    /// Whether over half of the values are among so many.
    pub fn is_mostly(&self, count: u64) -> bool {
        2 * count > self.values
    }
}
