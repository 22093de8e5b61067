//! From rows to events: each cell as a value of its field's type.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use foldhash::HashSet;

use super::binding::BoundRows;
use super::date::{self, Day, ORDERS, Order};
use super::number::{self, Mark};
use super::rows::Layout;
use super::time::Calendar;
use super::{EventFile, Spelling};
use crate::model::{Event, Stream, Type, Value};

const AMBIGUOUS_DATE: &str = "could have the day or the month first, and no date in the file \
                                  settles it; set date_order = \"dmy\", \"mdy\" or \"ymd\"";
const AMBIGUOUS_NUMBER: &str = "could have decimals or thousands, and no number in the file \
                                settles it; set decimal = \".\" or \",\"";
const BARE_NUMBER: &str = "is a bare number; set `time_unit` to s, ms, us or ns, or give a \
                           `time_format` such as \"%Y%m%d\"";
const UNKNOWN_TIME: &str =
    "is no time that is known; mend it, give a `time_format`, or list it in `skip_rows`";

pub struct Reader<'a> {
    file: &'a EventFile,
    streams: &'a [Stream],
    rows: BoundRows<'a>,
    calendar: Calendar,
    time_text: String,
    /// Recent strings, which events share.
    pool: HashSet<Arc<str>>,
}

impl EventFile {
    pub fn open<'a>(&'a self, streams: &'a [Stream]) -> Result<Reader<'a>> {
        Ok(Reader {
            file: self,
            streams,
            rows: BoundRows::open(self, streams)?,
            calendar: Calendar::new(self.time_zone.clone()),
            time_text: String::new(),
            pool: HashSet::default(),
        })
    }
}

impl Reader<'_> {
    /// The next event, whose time is 0 if the file has none.
    pub fn next(&mut self) -> Result<Option<Event>> {
        const MOST_POOLED: usize = 4_096;
        const LONGEST_POOLED: usize = 64;
        if !self.rows.advance()? {
            return Ok(None);
        }
        let time_ns = if self.file.has_times() { self.time_ns()? } else { 0 };
        let fields = &self.streams[self.rows.stream].fields;
        let mut values = Vec::with_capacity(fields.len());
        for (place, field) in fields.iter().enumerate() {
            values.push(match self.rows.field(place) {
                None => Value::Null,
                Some((column, cell)) if field.ty != Type::String => {
                    self.value(column, cell.trim(), field.ty)?
                }
                Some((_, cell)) if cell.len() > LONGEST_POOLED => Value::String(cell.into()),
                Some((_, cell)) => {
                    Value::String(self.pool.get(cell).cloned().unwrap_or_else(|| {
                        if self.pool.len() == MOST_POOLED {
                            self.pool.clear();
                        }
                        let text: Arc<str> = cell.into();
                        self.pool.insert(text.clone());
                        text
                    }))
                }
            });
        }
        Ok(Some(Event { id: 0, stream: self.rows.stream as u32, time_ns, arrival_ns: 0, values }))
    }

    fn value(&self, column: usize, cell: &str, ty: Type) -> Result<Value> {
        let quick = match ty {
            Type::Bool => number::parse_bool(cell).map(Value::Bool),
            Type::Float if self.file.decimal.get() == Some(&Some(Mark::Point)) => {
                cell.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float)
            }
            Type::Int => cell.parse().ok().map(Value::Int),
            _ => None,
        };
        if let Some(value) = quick.or_else(|| number::is_null(cell).then_some(Value::Null)) {
            return Ok(value);
        }
        let unfit = |fault| self.rows.error(column, cell, fault);
        if ty == Type::Bool {
            return Err(unfit("is neither true nor false; mend it, or make the field a string"));
        }
        let plain = self.plain(column, cell, ty)?;
        let plain =
            plain.ok_or_else(|| unfit("is no number; mend it, or make the field a string"))?;
        if ty == Type::Float {
            let number = plain.parse().ok().filter(|number: &f64| number.is_finite());
            return number.map(Value::Float).ok_or_else(|| unfit("is too large; mend it"));
        }
        match number::scale(&plain, 1) {
            Some((whole, true)) => Ok(Value::Int(whole)),
            _ => Err(unfit("is no whole number of 64 bits; make the field a float or a string")),
        }
    }

    /// The cell as a plain number, under the file's decimal mark.
    fn plain<'c>(&self, column: usize, cell: &'c str, ty: Type) -> Result<Option<Cow<'c, str>>> {
        if !cell.contains(['.', ',']) {
            return Ok(number::plain(cell, Mark::Point));
        }
        let mark = settle(&self.file.decimal, || self.find_mark())?;
        let separator = match &self.file.table.layout {
            Layout::Delimited { dialect, .. } | Layout::Fincos(dialect) => dialect.separator,
            Layout::JsonLines => ',',
        };
        // Semicolons are the habit of countries that write decimal commas, and commas of the rest.
        let is_usual = match cell.contains(',') {
            true => separator == ',' && ty == Type::Int,
            false => separator != ';',
        };
        match (number::plain(cell, mark.unwrap_or(Mark::Point)), mark) {
            (Some(_), None) if !is_usual => Err(self.rows.error(column, cell, AMBIGUOUS_NUMBER)),
            (None, Some(mark)) if number::evidence(cell).is_some() => {
                let mark = if mark == Mark::Point { "point" } else { "comma" };
                let fault = format!(
                    "is no number in a file with a decimal {mark}; mend it, or check `decimal`"
                );
                Err(self.rows.error(column, cell, &fault))
            }
            (plain, _) => Ok(plain),
        }
    }

    fn time_ns(&mut self) -> Result<i64> {
        let column = self.rows.time(&mut self.time_text)?;
        let text = self.time_text.as_str();
        let number = match self.file.spelling {
            Spelling::Number(_) => self.plain(column, text, Type::Float)?,
            _ => None,
        };
        let instant_ns = match (&self.file.spelling, number) {
            (Spelling::Format(format), _) => self.calendar.formatted_ns(text, format),
            (Spelling::Number(count), Some(number)) => self.calendar.counted_ns(&number, *count),
            (Spelling::Free, _) if text.parse::<f64>().is_ok_and(f64::is_finite) => {
                Err(BARE_NUMBER.into())
            }
            _ => match (date::parse(text), self.file.given_order) {
                (None, _) => Err(UNKNOWN_TIME.into()),
                (Some(written), None) if matches!(written.day, Day::Unordered(_)) => {
                    match settle(&self.file.found_order, || self.find_order())? {
                        None => Err(AMBIGUOUS_DATE.into()),
                        order => self.calendar.instant_ns(&written, order),
                    }
                }
                (Some(written), order) => self.calendar.instant_ns(&written, order),
            },
        };
        instant_ns.map_err(|fault| self.rows.error(column, text, &fault))
    }

    /// Reads ahead to the first number that shows the decimal mark.
    fn find_mark(&self) -> Result<Option<Mark>> {
        let (mut rows, mut time) = (BoundRows::open(self.file, self.streams)?, String::new());
        while rows.advance()? {
            if matches!(self.file.spelling, Spelling::Number(_)) {
                rows.time(&mut time)?;
            }
            let fields = self.streams[rows.stream].fields.iter().enumerate();
            let numbers = fields.filter(|(_, field)| matches!(field.ty, Type::Int | Type::Float));
            let cells = numbers.filter_map(|(place, _)| Some(rows.field(place)?.1.trim()));
            if let Some(mark) = cells.chain([time.as_str()]).find_map(number::evidence) {
                return Ok(Some(mark));
            }
        }
        Ok(None)
    }

    /// Reads ahead until only one order of day, month and year fits the dates.
    fn find_order(&self) -> Result<Option<Order>> {
        let (mut rows, mut time) = (BoundRows::open(self.file, self.streams)?, String::new());
        let mut orders = ORDERS.map(|(_, order)| order).to_vec();
        while orders.len() > 1 && rows.advance()? {
            let column = rows.time(&mut time)?;
            if let Some(Day::Unordered(numbers)) = date::parse(&time).map(|written| written.day) {
                orders.retain(|order| order.date(numbers).is_some());
                if orders.is_empty() {
                    return Err(rows.error(column, &time, "is no date in any order; mend it"));
                }
            }
        }
        Ok((orders.len() == 1).then(|| orders[0]))
    }
}

/// What the workload says or, failing that, what one look through the file found.
fn settle<T: Copy>(known: &OnceLock<T>, find: impl FnOnce() -> Result<T>) -> Result<T> {
    match known.get() {
        Some(value) => Ok(*value),
        None => find().map(|found| *known.get_or_init(|| found)),
    }
}
