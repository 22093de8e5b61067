//! Results in the layout that `host.emit` in the contract documents. Nothing in them is trusted.

use std::ops::Range;

use crate::events::COLUMN_TYPES;
use crate::format::{Failure, Status};
use crate::model::{QueryResult, Type, Value};
use crate::query::Network;

const NO_TRIGGER: u64 = u64::MAX;

/// A value that is not copied out of where it lies.
#[derive(Clone, Copy)]
pub(crate) enum ValueRef<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// Valid UTF-8.
    Text(&'a [u8]),
}

impl<'a> From<&'a Value> for ValueRef<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => ValueRef::Null,
            Value::Bool(flag) => ValueRef::Bool(*flag),
            Value::Int(number) => ValueRef::Int(*number),
            Value::Float(number) => ValueRef::Float(*number),
            Value::String(text) => ValueRef::Text(text.as_bytes()),
        }
    }
}

/// Results of one query, whose shape has been checked.
pub(crate) struct ResultTable<'a> {
    pub query: u32,
    /// Its times, triggers and targets mean nothing. Only the reader of a pass knows this.
    pub is_values_only: bool,
    /// All of it, as it was emitted.
    pub bytes: &'a [u8],
    times: &'a [[u8; 8]],
    triggers: &'a [[u8; 8]],
    targets: &'a [[u8; 8]],
    columns: Vec<Column<'a>>,
}

struct Column<'a> {
    /// Empty when no row is null.
    bitmap: &'a [u8],
    cells: Cells<'a>,
}

enum Cells<'a> {
    Int(&'a [[u8; 8]]),
    Float(&'a [[u8; 8]]),
    Bool(&'a [u8]),
    Text { offsets: &'a [[u8; 4]], text: &'a [u8] },
}

impl<'a> ResultTable<'a> {
    pub fn rows(&self) -> usize {
        self.times.len()
    }

    pub fn time_ns(&self, row: usize) -> i64 {
        i64::from_le_bytes(self.times[row])
    }

    pub fn trigger(&self, row: usize) -> Option<u64> {
        Some(u64::from_le_bytes(self.triggers[row])).filter(|&id| id != NO_TRIGGER)
    }

    pub fn target(&self, row: usize) -> u64 {
        u64::from_le_bytes(self.targets[row])
    }

    pub fn values(&self, row: usize) -> impl Iterator<Item = ValueRef<'a>> {
        self.columns.iter().map(move |column| column.get(row))
    }

    /// Visits the values of these rows, one column after another.
    #[inline]
    pub fn each_value(&self, rows: Range<usize>, mut visit: impl FnMut(usize, ValueRef<'a>)) {
        for column in &self.columns {
            // The commonest columns get a loop that asks nothing about each row.
            match (column.bitmap, &column.cells) {
                ([], Cells::Int(cells)) => rows
                    .clone()
                    .for_each(|row| visit(row, ValueRef::Int(i64::from_le_bytes(cells[row])))),
                ([], Cells::Float(cells)) => rows
                    .clone()
                    .for_each(|row| visit(row, ValueRef::Float(f64::from_le_bytes(cells[row])))),
                _ => rows.clone().for_each(|row| visit(row, column.get(row))),
            }
        }
    }

    /// Its bytes with another query id, and other ids as triggers and targets.
    pub fn renumbered(&self, query: u32, new_id: impl Fn(u64) -> u64) -> Vec<u8> {
        const HEADER_WORDS: usize = 2;
        let mut bytes = self.bytes.to_vec();
        bytes[..4].copy_from_slice(&query.to_le_bytes());
        let after_times = &mut bytes.as_chunks_mut().0[HEADER_WORDS + self.rows()..];
        for word in &mut after_times[..2 * self.rows()] {
            let id = u64::from_le_bytes(*word);
            if id != NO_TRIGGER {
                *word = new_id(id).to_le_bytes();
            }
        }
        bytes
    }

    pub fn result(&self, row: usize) -> QueryResult {
        let values = self.values(row).map(|value| match value {
            ValueRef::Null => Value::Null,
            ValueRef::Bool(flag) => Value::Bool(flag),
            ValueRef::Int(number) => Value::Int(number),
            ValueRef::Float(number) => Value::Float(number),
            ValueRef::Text(text) => Value::String(String::from_utf8_lossy(text).into()),
        });
        QueryResult {
            time_ns: self.time_ns(row),
            query: self.query,
            trigger: self.trigger(row),
            target: self.target(row),
            values: values.collect(),
        }
    }
}

impl<'a> Column<'a> {
    #[inline]
    fn get(&self, row: usize) -> ValueRef<'a> {
        if self.bitmap.get(row / 8).is_some_and(|bits| bits >> (row % 8) & 1 == 0) {
            return ValueRef::Null;
        }
        match self.cells {
            Cells::Int(cells) => ValueRef::Int(i64::from_le_bytes(cells[row])),
            Cells::Float(cells) => ValueRef::Float(f64::from_le_bytes(cells[row])),
            Cells::Bool(cells) => ValueRef::Bool(cells[row] != 0),
            Cells::Text { offsets, text } => {
                ValueRef::Text(&text[offset(offsets[row])..offset(offsets[row + 1])])
            }
        }
    }

    fn check_values(&self, rows: usize) -> Result<(), String> {
        match self.cells {
            Cells::Int(_) => return Ok(()),
            Cells::Text { text, .. } if text.is_ascii() => return Ok(()),
            _ => {}
        }
        (0..rows).try_for_each(|row| match (self.get(row), &self.cells) {
            (ValueRef::Float(number), _) if !number.is_finite() => {
                Err(format!("holds {number} in row {row}; a float that is not finite is null"))
            }
            (ValueRef::Text(text), _) if str::from_utf8(text).is_err() => {
                Err(format!("holds invalid UTF-8 in row {row}"))
            }
            (ValueRef::Bool(_), Cells::Bool(cells)) if cells[row] > 1 => {
                Err(format!("holds {} in row {row}; a bool is 0 or 1", cells[row]))
            }
            _ => Ok(()),
        })
    }
}

fn offset(bytes: [u8; 4]) -> usize {
    u32::from_le_bytes(bytes) as usize
}

/// The tables in the bytes of one `emit`, up to the first that is malformed.
pub(crate) fn result_tables<'a>(
    network: &'a Network,
    bytes: &'a [u8],
) -> impl Iterator<Item = Result<ResultTable<'a>, Failure>> {
    let mut reader = Reader(bytes);
    std::iter::from_fn(move || {
        let table = (!reader.0.is_empty()).then(|| reader.table(network))?;
        Some(table.map_err(|fault| {
            reader.0 = &[];
            Failure::new(Status::Wrong, format!("emitted malformed results: {fault}"))
        }))
    })
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn table(&mut self, network: &Network) -> Result<ResultTable<'a>, String> {
        let before = self.0;
        let [id, rows, columns, size] =
            self.counts().map_err(|fault| format!("a header {fault}"))?;
        let query = network.queries.get(id).ok_or_else(|| format!("no query has the id {id}"))?;
        let name = &query.name;
        if !query.emit {
            return Err(format!("query `{name}` has `emit` false"));
        }
        if columns != query.columns.len() {
            let due = query.columns.len();
            return Err(format!("a table has {columns} columns, but query `{name}` has {due}"));
        }
        let mut ids = || self.line(rows).map_err(|fault| format!("a table of `{name}` {fault}"));
        let (times, triggers, targets) = (ids()?, ids()?, ids()?);
        let columns = query.columns.iter().enumerate().map(|(place, field)| {
            self.column(field.ty, rows)
                .map_err(|fault| format!("column {place} of `{name}` {fault}"))
        });
        let columns = columns.collect::<Result<_, _>>()?;
        let found = before.len() - self.0.len();
        if found != size {
            return Err(format!(
                "a table of `{name}` gives its size as {size}, but has {found} bytes"
            ));
        }
        Ok(ResultTable {
            query: id as u32,
            is_values_only: false,
            bytes: &before[..size],
            times,
            triggers,
            targets,
            columns,
        })
    }

    fn column(&mut self, ty: Type, rows: usize) -> Result<Column<'a>, String> {
        let [number, has_bitmap] = self.counts()?;
        match COLUMN_TYPES.get(number) {
            Some(&found) if found == ty => {}
            Some(found) => return Err(format!("has the type {found} where {ty} is due")),
            None => return Err(format!("has the unknown type {number} where {ty} is due")),
        }
        let bitmap = match has_bitmap {
            0 => &[][..],
            1 => self.line::<8>(rows.div_ceil(64))?.as_flattened(),
            other => return Err(format!("has {other} as its bitmap flag, which is 0 or 1")),
        };
        let cells = match ty {
            Type::Int => Cells::Int(self.line(rows)?),
            Type::Float => Cells::Float(self.line(rows)?),
            Type::Bool => Cells::Bool(self.line::<1>(rows)?.as_flattened()),
            Type::String => {
                let offsets = self.line(rows + 1)?;
                if offset(offsets[0]) != 0 || !offsets.is_sorted_by_key(|&each| offset(each)) {
                    return Err("has offsets that fall or do not start at 0".to_string());
                }
                Cells::Text { offsets, text: self.line::<1>(offset(offsets[rows]))?.as_flattened() }
            }
        };
        let column = Column { bitmap, cells };
        column.check_values(rows).map(|()| column)
    }

    fn counts<const N: usize>(&mut self) -> Result<[usize; N], String> {
        let words = self.line(N)?;
        Ok(std::array::from_fn(|place| offset(words[place])))
    }

    /// One line of the layout: `count` items of `WIDTH` bytes, and its padding.
    fn line<const WIDTH: usize>(&mut self, count: usize) -> Result<&'a [[u8; WIDTH]], String> {
        let padded = (count * WIDTH).next_multiple_of(8);
        let (line, rest) = self.0.split_at_checked(padded).ok_or_else(|| {
            format!("is cut short: {padded} more bytes are due, and {} are left", self.0.len())
        })?;
        self.0 = rest;
        Ok(&line.as_chunks().0[..count])
    }
}
