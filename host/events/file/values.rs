//! One cell as a number, a bool or a time.

use std::borrow::Cow;

use anyhow::Result;

use super::binding::BoundRows;
use super::cell::Cell;
use super::date::{self, Day};
use super::description::Spelling;
use super::look_ahead;
use super::number::{self, Mark};
use super::time::Calendar;
use crate::model::{Type, Value};
use crate::text::scale_decimal;

const AMBIGUOUS_DATE: &str = "could have the day or the month first, and no date in the file \
                              settles it; set date_order = \"dmy\", \"mdy\" or \"ymd\"";
const AMBIGUOUS_NUMBER: &str = "could have decimals or thousands, and no number in the file \
                                settles it; set decimal = \".\" or \",\"";
const BARE_NUMBER: &str = "is a bare number; set `time_unit` to s, ms, us or ns, or give a \
                           `time_format` such as \"%Y%m%d\"";
const UNKNOWN_TIME: &str =
    "is no time that is known; mend it, give a `time_format`, or list it in `skip_rows`";
const NO_BOOL: &str = "is neither true nor false; mend it, or make the field a string";
const NO_NUMBER: &str = "is no number; mend it, or make the field a string";
const NO_INT: &str = "is no whole number of 64 bits; make the field a float or a string";

/// A cell of the current row, and the name under which the workload reads it.
pub struct NamedCell<'a> {
    pub bound: &'a BoundRows<'a>,
    pub name: &'a str,
    pub column: usize,
    pub cell: Cell<'a>,
}

impl NamedCell<'_> {
    fn error(&self, fault: &str) -> anyhow::Error {
        self.bound.rows.cell_error(self.column, self.cell.text().trim(), fault)
    }

    /// As an int, a float or a bool.
    #[inline]
    pub fn value(&self, ty: Type) -> Result<Value> {
        match self.cell {
            Cell::Text(text) => self.parse(text.trim(), ty),
            typed => self.convert(typed, ty),
        }
    }

    fn convert(&self, cell: Cell<'_>, ty: Type) -> Result<Value> {
        let (value, fault) = match (ty, cell) {
            (Type::Bool, Cell::Bool(flag)) => return Ok(Value::Bool(flag)),
            (Type::Bool, Cell::Decimal { digits: digit @ (0 | 1), scale: 0 }) => {
                return Ok(Value::Bool(digit == 1));
            }
            (Type::Bool, _) => (None, NO_BOOL),
            (_, Cell::Instant(_) | Cell::Local(_) | Cell::Date(_) | Cell::Clock(_)) => {
                (None, "is a time; give the field the type \"time\" or \"string\"")
            }
            (Type::Float, _) => (cell.float().map(Value::float), NO_NUMBER),
            _ => (exact(cell.scaled(1)), NO_INT),
        };
        value.ok_or_else(|| self.error(fault))
    }

    fn parse(&self, text: &str, ty: Type) -> Result<Value> {
        let finite = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        let usual = match ty {
            Type::Bool => number::parse_bool(text).map(Value::Bool),
            Type::Float if self.known_mark() == Some(Mark::Point) => finite(text).map(Value::Float),
            Type::Int => text.parse().ok().map(Value::Int),
            _ => None,
        };
        if let Some(value) = usual {
            return Ok(value);
        }
        if number::is_null(text) {
            return Ok(Value::Null);
        }
        if ty == Type::Bool {
            return Err(self.error(NO_BOOL));
        }
        let plain = self.plain(text, ty)?.ok_or_else(|| self.error(NO_NUMBER))?;
        if ty == Type::Float {
            finite(&plain).map(Value::Float).ok_or_else(|| self.error("is too large; mend it"))
        } else {
            exact(scale_decimal(&plain, 1)).ok_or_else(|| self.error(NO_INT))
        }
    }

    /// The decimal mark, as far as it is known without reading ahead.
    fn known_mark(&self) -> Option<Mark> {
        let file = self.bound.file;
        if self.bound.rows.table.layout.separator().is_none() {
            return Some(Mark::Point);
        }
        file.given_marks.of(self.name).or_else(|| *file.found_mark.get()?)
    }

    /// The text as a plain number, under the cell's decimal mark.
    fn plain<'t>(&self, text: &'t str, ty: Type) -> Result<Option<Cow<'t, str>>> {
        if !text.contains(['.', ',']) {
            return Ok(number::plain(text, Mark::Point));
        }
        let mark = match self.known_mark() {
            Some(mark) => Some(mark),
            None => look_ahead::decimal_mark(self.bound.file, self.bound.streams)?,
        };
        let separator = self.bound.rows.table.layout.separator();
        // Semicolons are the habit of countries that write decimal commas, and commas of the rest.
        let is_usual = if text.contains(',') {
            separator == Some(',') && ty == Type::Int
        } else {
            separator != Some(';')
        };
        match (number::plain(text, mark.unwrap_or(Mark::Point)), mark) {
            (Some(_), None) if !is_usual => Err(self.error(AMBIGUOUS_NUMBER)),
            (None, Some(mark)) if number::evidence(text).is_some() => {
                let mark = if mark == Mark::Point { "point" } else { "comma" };
                Err(self.error(&format!(
                    "is no number in a file with a decimal {mark}; mend it, or check `decimal`"
                )))
            }
            (plain, _) => Ok(plain),
        }
    }

    /// As a time, written as the source's keys say.
    pub fn time_ns(&self, calendar: &mut Calendar) -> Result<i64> {
        let instant_ns = match (self.cell, &self.bound.file.spelling) {
            (Cell::Instant(ns), _) => calendar.instant_ns(ns),
            (Cell::Local(ns) | Cell::Date(ns), _) => calendar.local_ns(ns),
            (Cell::Clock(ns), _) => calendar.clock_ns(ns),
            (cell, Spelling::Format(format)) => calendar.formatted_ns(cell.text().trim(), format),
            (Cell::Text(text), Spelling::Number(count)) => {
                match self.plain(text.trim(), Type::Float)? {
                    Some(plain) => calendar.counted_ns(Cell::Text(&plain), *count),
                    None => return self.written_ns(text.trim(), calendar),
                }
            }
            (Cell::Text(text), Spelling::Free) => {
                if !text.trim().parse::<f64>().is_ok_and(f64::is_finite) {
                    return self.written_ns(text.trim(), calendar);
                }
                Err(BARE_NUMBER.into())
            }
            (Cell::Bool(_) | Cell::Bytes(_), _) => Err(UNKNOWN_TIME.into()),
            (number, Spelling::Number(count)) => calendar.counted_ns(number, *count),
            (_, Spelling::Free) => Err(BARE_NUMBER.into()),
        };
        instant_ns.map_err(|fault| self.error(&fault))
    }

    fn written_ns(&self, text: &str, calendar: &mut Calendar) -> Result<i64> {
        let written = date::parse(text).ok_or_else(|| self.error(UNKNOWN_TIME))?;
        let mut order = self.bound.file.given_order;
        if order.is_none() && matches!(written.day, Day::Unordered(_)) {
            let found = look_ahead::date_order(self.bound.file, self.bound.streams)?;
            order = Some(found.ok_or_else(|| self.error(AMBIGUOUS_DATE))?);
        }
        calendar.written_ns(&written, order).map_err(|fault| self.error(&fault))
    }
}

fn exact(scaled: Option<(i64, bool)>) -> Option<Value> {
    scaled.filter(|(_, is_exact)| *is_exact).map(|(whole, _)| Value::Int(whole))
}
