//! What the cells of one column have in common.

use foldhash::HashSet;

use crate::events::file::date::{self, Day, ORDERS, Order};
use crate::events::file::number::{self, Mark};
use crate::model::Type;
use crate::text::excerpt;

/// A reading that has failed this often, and more often than not, is no longer tried.
const PATIENCE: u64 = 100;
const MOST_KEYS: usize = 2_000;
const LONGEST_KEY: usize = 64;

pub struct Column {
    pub name: String,
    /// The cells that are not null.
    pub values: u64,
    /// Whether the format itself says that it is text.
    pub is_text: bool,
    bools: u64,
    with_point: Numbers,
    with_comma: Numbers,
    numbers_of_either_mark: u64,
    /// The line and text of the first cell that proves a decimal point, and a decimal comma.
    first_with_mark: [Option<(u64, String)>; 2],
    pub times: Times,
    /// Its distinct values, while they are few and short.
    keys: Option<HashSet<String>>,
}

#[derive(Clone)]
pub struct Numbers {
    count: u64,
    /// The line and text of the first cell that is no number.
    first_misfit: Option<(u64, String)>,
    pub are_whole: bool,
    pub min: f64,
    pub max: f64,
    pub sum: f64,
    pub never_fall: bool,
}

pub struct Times {
    count: u64,
    pub have_day: bool,
    pub have_time: bool,
    /// The orders of day, month and year that fit, if any date needs one.
    pub orders: Option<Vec<Order>>,
    /// Whether every cell is a date in digits alone, as in 20240131, perhaps with a time.
    pub compact_digits: Option<usize>,
}

fn is_hopeless(fitting: u64, seen: u64) -> bool {
    seen - fitting > PATIENCE.max(fitting)
}

impl Column {
    pub fn new(name: &str) -> Column {
        let numbers = Numbers {
            count: 0,
            first_misfit: None,
            are_whole: true,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
            sum: 0.0,
            never_fall: true,
        };
        Column {
            name: name.to_string(),
            values: 0,
            is_text: false,
            bools: 0,
            with_point: numbers.clone(),
            with_comma: numbers,
            numbers_of_either_mark: 0,
            first_with_mark: [None, None],
            times: Times {
                count: 0,
                have_day: false,
                have_time: false,
                orders: None,
                compact_digits: None,
            },
            keys: Some(HashSet::default()),
        }
    }

    pub fn add(&mut self, cell: &str, line: u64) {
        let cell = cell.trim();
        if number::is_null(cell) {
            return;
        }
        let seen = self.values;
        self.values += 1;
        self.bools += u64::from(["true", "false"].iter().any(|b| b.eq_ignore_ascii_case(cell)));
        if !is_hopeless(self.numbers_of_either_mark, seen) {
            let fits = [
                self.with_point.add(cell, Mark::Point, line),
                self.with_comma.add(cell, Mark::Comma, line),
            ];
            self.numbers_of_either_mark += u64::from(fits.contains(&true));
            if fits[0] != fits[1] {
                let first = &mut self.first_with_mark[usize::from(fits[1])];
                first.get_or_insert_with(|| (line, cell.to_string()));
            }
        }
        if !is_hopeless(self.times.count, seen) {
            self.times.add(cell);
        }
        if seen == 0 || self.times.compact_digits.is_some() {
            let digits = compact_digits(cell);
            self.times.compact_digits =
                digits.filter(|_| seen == 0 || digits == self.times.compact_digits);
        }
        if let Some(keys) = self.keys.as_mut().filter(|keys| !keys.contains(cell)) {
            keys.insert(cell.to_string());
            if keys.len() > MOST_KEYS || cell.len() > LONGEST_KEY {
                self.keys = None;
            }
        }
    }

    fn reading(&self, mark: Mark) -> &Numbers {
        if mark == Mark::Point { &self.with_point } else { &self.with_comma }
    }

    /// Its numbers, if it has nothing else.
    pub fn numbers(&self, mark: Mark) -> Option<&Numbers> {
        Some(self.reading(mark)).filter(|numbers| numbers.count == self.values && self.values > 0)
    }

    /// Its numbers, if most values are: enough for a column of times, whose bad cells are errors.
    pub fn mostly_numbers(&self, mark: Mark) -> Option<&Numbers> {
        Some(self.reading(mark)).filter(|numbers| 2 * numbers.count > self.values)
    }

    pub fn is_mostly_times(&self) -> bool {
        2 * self.times.count > self.values
    }

    /// Why a column that seems to hold numbers is read as text, if it is.
    pub fn why_no_number(&self, mark: Mark) -> Option<String> {
        let cell =
            |(line, cell): &(u64, String)| format!("line {line} has `{}`", excerpt(cell, 40));
        let misfit = self.reading(mark).first_misfit.as_ref().filter(|_| !self.is_text)?;
        let of_the_other_mark = &self.first_with_mark[usize::from(mark == Mark::Point)];
        match (&self.first_with_mark, of_the_other_mark) {
            _ if 2 * self.numbers_of_either_mark <= self.values => None,
            ([Some(point), Some(comma)], _) => {
                Some(format!("it mixes decimal marks: {}, and {}", cell(point), cell(comma)))
            }
            (_, Some(other)) => {
                Some(format!("its decimal mark is not that of the file: {}", cell(other)))
            }
            _ => Some(cell(misfit)),
        }
    }

    pub fn ty(&self, mark: Mark) -> Type {
        match self.numbers(mark) {
            _ if self.is_text => Type::String,
            Some(numbers) if numbers.are_whole => Type::Int,
            Some(_) => Type::Float,
            None if self.values > 0 && self.bools == self.values => Type::Bool,
            None => Type::String,
        }
    }

    /// Whether it has a few values that each come again, as a key to group by does.
    pub fn is_key(&self) -> bool {
        self.keys
            .as_ref()
            .is_some_and(|keys| keys.len() > 1 && 3 * keys.len() as u64 <= self.values)
    }
}

impl Numbers {
    /// Says whether the cell is a number.
    fn add(&mut self, cell: &str, mark: Mark, line: u64) -> bool {
        let number = number::plain(cell, mark).and_then(|plain| {
            let is_whole = !plain.contains(['.', 'e', 'E']);
            // Codes such as 007, and ids of over 64 bits, would lose digits as numbers.
            let is_code = is_whole
                && (plain.len() > 1 && plain.starts_with('0') || plain.parse::<i64>().is_err());
            let number = plain.parse::<f64>().ok().filter(|number| number.is_finite() && !is_code);
            number.map(|number| (number, is_whole))
        });
        let Some((number, is_whole)) = number else {
            self.first_misfit.get_or_insert_with(|| (line, cell.to_string()));
            return false;
        };
        self.count += 1;
        self.are_whole &= is_whole;
        self.never_fall &= number >= self.max;
        (self.min, self.max) = (self.min.min(number), self.max.max(number));
        self.sum += number;
        true
    }
}

impl Times {
    fn add(&mut self, cell: &str) {
        let Some(written) = date::parse(cell).filter(|_| cell.parse::<f64>().is_err()) else {
            return;
        };
        self.count += 1;
        self.have_day |= !matches!(written.day, Day::Absent);
        self.have_time |= written.time.is_some();
        if let Day::Unordered(numbers) = written.day {
            let orders = self.orders.get_or_insert_with(|| ORDERS.map(|(_, order)| order).to_vec());
            if orders.iter().any(|order| order.date(numbers).is_some()) {
                orders.retain(|order| order.date(numbers).is_some());
            }
        }
    }
}

fn compact_digits(cell: &str) -> Option<usize> {
    let is_digits =
        matches!(cell.len(), 8 | 10 | 12 | 14) && cell.bytes().all(|b| b.is_ascii_digit());
    let (day, time) = cell.split_at_checked(8).filter(|_| is_digits)?;
    let is_recent = day.starts_with("19") || day.starts_with("20");
    date::parse(&format!("{day}T{time:0<6}")).filter(|_| is_recent).map(|_| cell.len())
}
