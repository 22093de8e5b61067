//! What the cells of one column show of dates and times of day.

use std::ops::RangeInclusive;

use crate::events::file::cell::{Cell, civil_time};
use crate::events::file::date::{self, Day, ORDERS, Order, Zone};

/// The whole years that 64 bits of nanoseconds hold.
const YEARS: RangeInclusive<i32> = 1678..=2261;

#[derive(Default)]
pub struct Times {
    /// The cells that are a date, a time of day or both; and those of them with a date.
    pub count: u64,
    pub dates: u64,
    pub have_time_of_day: bool,
    /// Whether the format gives them their type, so that no key says how they are read.
    pub are_typed: bool,
    /// The other cells that seem to hold a time of day, as `18.00.00` and `Mar 30 23:10` do.
    pub unreadable_clocks: u64,
    /// The least and greatest, of the dates that plainly have one.
    pub years: Option<(i32, i32)>,
    /// Whether some date is out of range, is in no order, or has a zone that may not be known.
    has_doubtful: bool,
    /// The orders of day, month and year that fit, if any date needs one.
    orders: Option<Vec<Order>>,
    has_dotted: bool,
    /// The length of the cells, if all are a date in digits alone, as 20240131 or 202401310930 is.
    pub compact_digits: Option<usize>,
}

impl Times {
    pub fn add(&mut self, cell: Cell<'_>) {
        match cell {
            Cell::Text(text) => self.add_text(text),
            Cell::Instant(ns) | Cell::Local(ns) | Cell::Date(ns) => {
                self.count += 1;
                self.are_typed = true;
                self.have_time_of_day |= !matches!(cell, Cell::Date(_));
                self.add_date(civil_time(ns).map_or(0, |civil| civil.year().into()));
            }
            Cell::Clock(_) => {
                self.count += 1;
                (self.are_typed, self.have_time_of_day) = (true, true);
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        if text.parse::<f64>().is_ok() {
            return;
        }
        let Some(written) = date::parse(text) else {
            self.unreadable_clocks += u64::from(seems_to_hold_a_clock(text));
            return;
        };
        self.count += 1;
        self.have_time_of_day |= written.time.is_some();
        self.has_doubtful |= matches!(written.zone, Zone::Named(_));
        match written.day {
            Day::Absent => {}
            Day::Known(date) => self.add_date(date.year().into()),
            Day::Dotted(numbers) | Day::Unordered(numbers) => {
                self.has_dotted |= matches!(written.day, Day::Dotted(_));
                let orders = self.orders.get_or_insert_with(|| ORDERS.map(|(_, it)| it).to_vec());
                // A date that fits no order is left for the reader to report.
                let date = orders.iter().find_map(|order| order.date(numbers));
                if date.is_some() {
                    orders.retain(|order| order.date(numbers).is_some());
                }
                self.add_date(date.map_or(0, |date| date.year().into()));
            }
        }
    }

    fn add_date(&mut self, year: i32) {
        self.dates += 1;
        self.has_doubtful |= !YEARS.contains(&year);
        let (least, greatest) = self.years.unwrap_or((year, year));
        self.years = Some((least.min(year), greatest.max(year)));
    }

    pub fn add_compact(&mut self, text: &str, is_first: bool) {
        let digits = compact_digits(text);
        self.compact_digits = digits.filter(|_| is_first || digits == self.compact_digits);
    }

    /// The order that the dates prove. Wherever dates have dots, the day comes first if it can.
    pub fn order(&self) -> Option<Order> {
        match self.orders.as_deref()? {
            [only] => Some(*only),
            orders if self.has_dotted && orders.contains(&Order::Dmy) => Some(Order::Dmy),
            _ => None,
        }
    }

    /// Whether all of so many values are dates that a source with this `date_order` reads right.
    pub fn are_instants(&self, values: u64, source_order: Option<Order>) -> bool {
        let has_its_order = match (&self.orders, source_order) {
            (None, _) => true,
            (Some(orders), Some(order)) => orders.contains(&order) && self.order() == Some(order),
            (Some(_), None) => false,
        };
        values > 0 && self.dates == values && !self.has_doubtful && has_its_order
    }
}

fn seems_to_hold_a_clock(text: &str) -> bool {
    let is_clock = |word: &str| {
        let parts: Vec<&str> = word.split([':', '.', 'h']).collect();
        let is_pair = |part: &&str| part.len() == 2 && part.bytes().all(|it| it.is_ascii_digit());
        let least_parts = if word.contains([':', 'h']) { 2 } else { 3 };
        let most_parts = if word.contains(':') { 4 } else { 3 };
        (least_parts..=most_parts).contains(&parts.len())
            && parts[0].len() <= 2
            && parts[0].parse::<u8>().is_ok_and(|hour| hour <= 24)
            && parts[1..least_parts].iter().all(is_pair)
    };
    text.len() <= 40 && text.split([' ', 'T', '_']).any(is_clock)
}

fn compact_digits(cell: &str) -> Option<usize> {
    let is_digits =
        matches!(cell.len(), 8 | 10 | 12 | 14) && cell.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits || !(cell.starts_with("19") || cell.starts_with("20")) {
        return None;
    }
    let (day, time) = cell.split_at(8);
    date::parse(&format!("{day}T{time:0<6}")).map(|_| cell.len())
}
