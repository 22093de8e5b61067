//! Parts of a time, in UTC.

const MINUTE_NS: i64 = 60_000_000_000;
const HOUR_NS: i64 = 60 * MINUTE_NS;
const DAY_NS: i64 = 24 * HOUR_NS;

pub struct Date {
    pub year: i64,
    pub month: i64,
    pub day: i64,
}

pub fn minute(time_ns: i64) -> i64 {
    time_ns.rem_euclid(HOUR_NS) / MINUTE_NS
}

pub fn hour(time_ns: i64) -> i64 {
    time_ns.rem_euclid(DAY_NS) / HOUR_NS
}

/// Monday is 1. The first day of 1970 was a Thursday.
pub fn day_of_week(time_ns: i64) -> i64 {
    (time_ns.div_euclid(DAY_NS) + 3).rem_euclid(7) + 1
}

pub fn date(time_ns: i64) -> Date {
    let days = time_ns.div_euclid(DAY_NS);
    // Within the 585 years that a time can reach, this is the year or the one after it.
    let mut year = 1970 + (days + 80).div_euclid(365);
    while days_before(year) > days {
        year -= 1;
    }
    let february = 28 + (days_before(year + 1) - days_before(year) - 365);
    let mut month = 1;
    let mut day = days - days_before(year) + 1;
    for length in [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30] {
        if day <= length {
            break;
        }
        day -= length;
        month += 1;
    }
    Date { year, month, day }
}

/// The days from the start of 1970 to the start of a year.
fn days_before(year: i64) -> i64 {
    let leap_days_through = |year: i64| year / 4 - year / 100 + year / 400;
    365 * (year - 1970) + leap_days_through(year - 1) - leap_days_through(1969)
}
