//! From a time as a file holds it to nanoseconds since 1970 UTC.

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::cell::{Cell, MIDNIGHT_1970, civil_time};
use super::date::{self, Day, Order, Written, Zone};
use crate::text::{DURATION_UNITS, scale_decimal};

const SECOND_NS: i128 = 1_000_000_000;
pub const DAY_NS: i64 = 86_400_000_000_000;
/// A row that is at most this far behind the one before is merely late. A longer step back may mean
/// that the clocks went back, or that a new day began.
pub const JITTER_NS: i64 = 300_000_000_000;

const DISORDERED: &str =
    "is no date in the order of day and month that the file has; mend it, or check `date_order`";
const OUT_OF_RANGE: &str = "is outside the years 1678 to 2262";

/// What a time that is a number counts.
#[derive(Clone, Copy, Debug)]
pub enum Count {
    Since1970 {
        unit_ns: i64,
    },
    /// A spreadsheet's days since 1899-12-30 on the local clock, which are good to a millisecond.
    Excel,
    /// Steps of 100 ns since a day that is so many seconds before 1970.
    Ticks {
        epoch_s: i64,
    },
}

impl Count {
    /// Windows counts from the year 1601.
    pub const FILETIME: Count = Count::Ticks { epoch_s: 11_644_473_600 };
    /// .NET counts from the year 1.
    pub const DOT_NET: Count = Count::Ticks { epoch_s: 62_135_596_800 };

    /// The values of `time_unit`.
    pub fn words() -> Vec<(&'static str, Count)> {
        let units = DURATION_UNITS.map(|(word, unit_ns)| (word, Count::Since1970 { unit_ns }));
        let others =
            [("excel", Count::Excel), ("filetime", Count::FILETIME), ("ticks", Count::DOT_NET)];
        units.into_iter().rev().chain(others).collect()
    }
}

/// A name such as `Europe/Paris`, or an offset such as `+05:30`.
pub fn parse_zone(text: &str) -> Option<TimeZone> {
    TimeZone::get(text).ok().or_else(|| match date::parse(&format!("0:00 {text}"))?.zone {
        Zone::Offset { seconds } => Some(TimeZone::fixed(Offset::from_seconds(seconds).ok()?)),
        Zone::Absent | Zone::Named(_) => None,
    })
}

/// A time that needs nothing else to be understood.
pub fn parse_instant_ns(text: &str) -> Option<i64> {
    Calendar::new(None).written_ns(&date::parse(text)?, None).ok()
}

/// What a time leaves out, and so has as at the start of 1970.
#[derive(Clone, Copy, PartialEq)]
enum Lacks {
    Nothing,
    Year,
    Date,
}

/// Reads the times of one source, in order. Its errors finish a sentence about the cell.
#[derive(Clone, Debug)]
pub struct Calendar {
    /// For times that name none. None is UTC.
    zone: Option<TimeZone>,
    /// Whether a time that lacks its date or year, and steps back, is in the next day or year.
    pub rolls_over: bool,
    pub jitter_ns: i64,
    previous_ns: i64,
    /// The latest time so far that lacked its date or year, once it had been given them.
    latest_completed: Option<DateTime>,
}

impl Calendar {
    pub fn new(zone: Option<TimeZone>) -> Calendar {
        Calendar {
            zone,
            rolls_over: false,
            jitter_ns: JITTER_NS,
            previous_ns: i64::MIN,
            latest_completed: None,
        }
    }

    pub fn instant_ns(&mut self, ns: i128) -> Result<i64, String> {
        self.previous_ns = ns.try_into().map_err(|_| OUT_OF_RANGE)?;
        Ok(self.previous_ns)
    }

    /// `ns` counts from the start of 1970 on the local clock.
    pub fn local_ns(&mut self, ns: i128) -> Result<i64, String> {
        if self.zone.is_none() {
            return self.instant_ns(ns);
        }
        self.resolve(civil_time(ns).ok_or(OUT_OF_RANGE)?, Zone::Absent, Lacks::Nothing)
    }

    /// `ns` counts from midnight.
    pub fn clock_ns(&mut self, ns: i128) -> Result<i64, String> {
        self.resolve(civil_time(ns).ok_or(OUT_OF_RANGE)?, Zone::Absent, Lacks::Date)
    }

    pub fn written_ns(
        &mut self,
        written: &Written<'_>,
        order: Option<Order>,
    ) -> Result<i64, String> {
        let date = match written.day {
            Day::Absent => MIDNIGHT_1970.date(),
            Day::Known(date) => date,
            Day::Dotted(numbers) => order.unwrap_or(Order::Dmy).date(numbers).ok_or(DISORDERED)?,
            Day::Unordered(numbers) => order.and_then(|it| it.date(numbers)).ok_or(DISORDERED)?,
        };
        let lacks = if matches!(written.day, Day::Absent) { Lacks::Date } else { Lacks::Nothing };
        self.resolve(
            date.to_datetime(written.time.unwrap_or(Time::midnight())),
            written.zone,
            lacks,
        )
    }

    /// `number` is typed, or is text as Rust spells a number.
    pub fn counted_ns(&mut self, number: Cell<'_>, count: Count) -> Result<i64, String> {
        const DAY_MS: f64 = 86_400_000.0;
        const EXCEL_DAYS_TO_1970: f64 = 25_569.0;
        let scaled = |factor| match number {
            Cell::Text(plain) => scale_decimal(plain, factor),
            typed => typed.scaled(factor),
        };
        let ns = match count {
            Count::Since1970 { unit_ns } => scaled(unit_ns).map(|(ns, _)| i128::from(ns)),
            Count::Ticks { epoch_s } => scaled(1)
                .map(|(ticks, _)| i128::from(ticks) * 100 - i128::from(epoch_s) * SECOND_NS),
            Count::Excel => {
                let days = number.float().or_else(|| number.text().parse().ok());
                let ms = days.map(|days| ((days - EXCEL_DAYS_TO_1970) * DAY_MS).round() as i64);
                ms.map(|ms| i128::from(ms) * 1_000_000)
            }
        };
        match ns.filter(|ns| i64::try_from(*ns).is_ok()) {
            None => Err(format!("{OUT_OF_RANGE}; check `time_unit`")),
            Some(ns) if matches!(count, Count::Excel) => self.local_ns(ns),
            Some(ns) => self.instant_ns(ns),
        }
    }

    /// Parts that the format leaves out are those of the start of 1970.
    pub fn formatted_ns(&mut self, text: &str, format: &str) -> Result<i64, String> {
        let unfit = |error: jiff::Error| {
            format!("does not fit {format:?} ({error}); mend it, or check `time_format`")
        };
        let mut parts = strtime::parse(format, text).map_err(unfit)?;
        if let Some(timestamp) = parts.timestamp() {
            return self.instant_ns(timestamp.as_nanosecond());
        }
        let mut lacks = Lacks::Nothing;
        if parts.iso_week().or(parts.sunday_based_week()).or(parts.monday_based_week()).is_none() {
            if parts.year().is_none() {
                let has_day = parts.day().is_some() || parts.day_of_year().is_some();
                lacks = if has_day { Lacks::Year } else { Lacks::Date };
                parts.set_year(Some(1970)).map_err(unfit)?;
            }
            if parts.day_of_year().is_none() {
                parts.set_month(parts.month().or(Some(1))).map_err(unfit)?;
                parts.set_day(parts.day().or(Some(1))).map_err(unfit)?;
            }
        }
        let zone = match (parts.offset(), parts.iana_time_zone()) {
            (Some(offset), _) => Zone::Offset { seconds: offset.seconds() },
            (None, name) => name.map_or(Zone::Absent, Zone::Named),
        };
        self.resolve(parts.to_datetime().map_err(unfit)?, zone, lacks)
    }

    fn resolve(
        &mut self,
        mut civil: DateTime,
        zone: Zone<'_>,
        lacks: Lacks,
    ) -> Result<i64, String> {
        if self.rolls_over && lacks != Lacks::Nothing {
            civil = self.roll_over(civil, lacks).ok_or(OUT_OF_RANGE)?;
        }
        let instant_ns = match (zone, &self.zone) {
            (Zone::Offset { seconds }, _) => at_offset_ns(civil, seconds),
            (Zone::Absent, None) => at_offset_ns(civil, 0),
            (Zone::Absent, Some(zone)) => self.in_zone_ns(civil, zone)?,
            (Zone::Named(name), _) => {
                let zone = TimeZone::get(name).map_err(|_| {
                    "ends in no zone that is known; write an offset such as +01:00, or put the \
                     ending in `time_format` and give `time_zone`"
                })?;
                self.in_zone_ns(civil, &zone)?
            }
        };
        self.instant_ns(instant_ns)
    }

    fn in_zone_ns(&self, civil: DateTime, zone: &TimeZone) -> Result<i128, &'static str> {
        match zone.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok(at_offset_ns(civil, offset.seconds())),
            // Clocks went back, so this time came twice: the first, unless the file is well past it.
            AmbiguousOffset::Fold { before, after } => {
                let first_ns = at_offset_ns(civil, before.seconds());
                let is_past = i128::from(self.previous_ns) > first_ns + i128::from(self.jitter_ns);
                Ok(if is_past { at_offset_ns(civil, after.seconds()) } else { first_ns })
            }
            AmbiguousOffset::Gap { .. } => {
                Err("falls in the hour that its zone's clocks skip; check `time_zone`")
            }
        }
    }

    /// Gives a time the earliest day or year in which it is not well before the latest so far.
    fn roll_over(&mut self, civil: DateTime, lacks: Lacks) -> Option<DateTime> {
        let latest = self.latest_completed.unwrap_or(civil);
        let slack_ns = if lacks == Lacks::Year { DAY_NS } else { self.jitter_ns };
        let earliest = civil_time(at_offset_ns(latest, 0) - i128::from(slack_ns))?;
        let completed = if lacks == Lacks::Year {
            let in_year = |year| civil.with().year(year).build().ok();
            let this_year = in_year(earliest.year())?;
            if this_year >= earliest { this_year } else { in_year(earliest.year() + 1)? }
        } else {
            let today = earliest.date().to_datetime(civil.time());
            if today >= earliest { today } else { today.tomorrow().ok()? }
        };
        self.latest_completed = Some(latest.max(completed));
        Some(completed)
    }
}

fn at_offset_ns(civil: DateTime, offset_s: i32) -> i128 {
    civil.duration_since(MIDNIGHT_1970).as_nanos() - i128::from(offset_s) * SECOND_NS
}
