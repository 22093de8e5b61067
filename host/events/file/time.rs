//! From a written time to nanoseconds since 1970 UTC.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::date::{self, Day, Order, Written, Zone};
use super::number;
use crate::text::DURATION_UNITS;

const MIDNIGHT_1970: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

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
}

impl Count {
    /// The values of `time_unit`.
    pub fn words() -> Vec<(&'static str, Count)> {
        let units = DURATION_UNITS.map(|(word, unit_ns)| (word, Count::Since1970 { unit_ns }));
        units.into_iter().rev().chain([("excel", Count::Excel)]).collect()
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
    Calendar::new(None).instant_ns(&date::parse(text)?, None).ok()
}

/// Reads the times of one file, in order. Its errors finish a sentence about the cell.
pub struct Calendar {
    /// For times that name none. None is UTC.
    zone: Option<TimeZone>,
    previous_ns: i64,
}

impl Calendar {
    pub fn new(zone: Option<TimeZone>) -> Calendar {
        Calendar { zone, previous_ns: i64::MIN }
    }

    pub fn instant_ns(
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
        self.resolve(date.to_datetime(written.time.unwrap_or(Time::midnight())), written.zone)
    }

    /// `plain` is a number as Rust spells it.
    pub fn counted_ns(&mut self, plain: &str, count: Count) -> Result<i64, String> {
        const DAY_MS: f64 = 86_400_000.0;
        const DAYS_TO_1970: f64 = 25_569.0;
        let out_of_range = || format!("{OUT_OF_RANGE}; check `time_unit`");
        let Count::Since1970 { unit_ns } = count else {
            let days: f64 = plain.parse().map_err(|_| out_of_range())?;
            let since_1970 =
                SignedDuration::from_millis(((days - DAYS_TO_1970) * DAY_MS).round() as i64);
            let civil = MIDNIGHT_1970.checked_add(since_1970).map_err(|_| out_of_range())?;
            return self.resolve(civil, Zone::Absent);
        };
        number::scale(plain, unit_ns).map(|(ns, _)| ns).ok_or_else(out_of_range)
    }

    /// Parts that the format leaves out are those of the start of 1970.
    pub fn formatted_ns(&mut self, text: &str, format: &str) -> Result<i64, String> {
        let unfit = |error: jiff::Error| format!("does not fit time_format = {format:?} ({error})");
        let mut parts = strtime::parse(format, text).map_err(unfit)?;
        if let Some(timestamp) = parts.timestamp() {
            return timestamp.as_nanosecond().try_into().map_err(|_| OUT_OF_RANGE.into());
        }
        if parts.iso_week().or(parts.sunday_based_week()).or(parts.monday_based_week()).is_none() {
            parts.set_year(parts.year().or(Some(1970))).map_err(unfit)?;
            if parts.day_of_year().is_none() {
                parts.set_month(parts.month().or(Some(1))).map_err(unfit)?;
                parts.set_day(parts.day().or(Some(1))).map_err(unfit)?;
            }
        }
        let zone = match (parts.offset(), parts.iana_time_zone()) {
            (Some(offset), _) => Zone::Offset { seconds: offset.seconds() },
            (None, name) => name.map_or(Zone::Absent, Zone::Named),
        };
        self.resolve(parts.to_datetime().map_err(unfit)?, zone)
    }

    fn resolve(&mut self, civil: DateTime, zone: Zone<'_>) -> Result<i64, String> {
        let civil_ns = civil.duration_since(MIDNIGHT_1970).as_nanos();
        let at = |seconds: i32| civil_ns - i128::from(seconds) * 1_000_000_000;
        let within = |zone: &TimeZone| match zone.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok(at(offset.seconds())),
            // Clocks went back, so this time came twice: the first, unless the file is past it.
            AmbiguousOffset::Fold { before, after } => {
                let (first, second) = (at(before.seconds()), at(after.seconds()));
                let previous_ns = i128::from(self.previous_ns);
                Ok(if previous_ns > first { second } else { first })
            }
            AmbiguousOffset::Gap { .. } => {
                Err("falls in the hour that its zone's clocks skip; check `time_zone`")
            }
        };
        let instant_ns = match (zone, &self.zone) {
            (Zone::Offset { seconds }, _) => at(seconds),
            (Zone::Absent, None) => civil_ns,
            (Zone::Absent, Some(zone)) => within(zone)?,
            (Zone::Named(name), _) => within(&TimeZone::get(name).map_err(|_| {
                "ends in no zone that is known; write an offset such as +01:00, or put the ending \
                 in `time_format` and give `time_zone`"
            })?)?,
        };
        self.previous_ns = instant_ns.try_into().map_err(|_| OUT_OF_RANGE)?;
        Ok(self.previous_ns)
    }
}
