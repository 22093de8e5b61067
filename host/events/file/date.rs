//! Dates and times of day as people write them, read without being told the format.
//!
//! jiff reads one stated format at a time, and only a few standard ones untold. This finds the parts
//! of all the usual spellings, and leaves the calendar and the zones to jiff.

use jiff::civil::{Date, Time};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Abbreviations with one meaning, and their hours east of UTC. CST, IST and BST have several.
pub const ZONES: [(&str, i32); 15] = [
    ("Z", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("JST", 9),
    ("EST", -5),
    ("EDT", -4),
    ("CDT", -5),
    ("MST", -7),
    ("MDT", -6),
    ("PST", -8),
    ("PDT", -7),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Dmy,
    Mdy,
    Ymd,
}

pub const ORDERS: [(&str, Order); 3] =
    [("dmy", Order::Dmy), ("mdy", Order::Mdy), ("ymd", Order::Ymd)];

pub struct Written<'a> {
    pub day: Day,
    pub time: Option<Time>,
    pub zone: Zone<'a>,
}

#[derive(Clone, Copy)]
pub enum Day {
    /// A time of day alone.
    Absent,
    Known(Date),
    /// Three numbers with dots, where the day is first unless the workload says otherwise.
    Dotted([i32; 3]),
    /// Three numbers whose order the file as a whole must show.
    Unordered([i32; 3]),
}

#[derive(Clone, Copy)]
pub enum Zone<'a> {
    Absent,
    Offset { seconds: i32 },
    Named(&'a str),
}

impl Order {
    pub fn date(self, [a, b, c]: [i32; 3]) -> Option<Date> {
        match self {
            Order::Dmy => date(c, b, a),
            Order::Mdy => date(c, a, b),
            Order::Ymd => date(a, b, c),
        }
    }
}

/// Two-digit years are from 1969 to 2068, as in POSIX.
fn date(year: i32, month: i32, day: i32) -> Option<Date> {
    let century = match year {
        0..69 => 2000,
        69..100 => 1900,
        _ => 0,
    };
    Date::new((century + year).try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

pub fn parse(text: &str) -> Option<Written<'_>> {
    parse_with_zone_last(text).or_else(|| parse_with_year_last(text))
}

/// The form that Unix's `date` prints: `Tue Jan 30 09:30:00 UTC 2024`.
fn parse_with_year_last(text: &str) -> Option<Written<'_>> {
    let (rest, year) = text.rsplit_once(' ').filter(|(_, year)| year.len() == 4)?;
    let mut cursor = Cursor(rest);
    cursor.name(&WEEKDAYS);
    let month = cursor.name(&MONTHS)?;
    let (day, _) = cursor.part()?;
    let time = Some(cursor.time()?);
    let day = Day::Known(date(Cursor(year).date_number()?.0, month, day)?);
    Some(Written { day, time, zone: cursor.zone()? })
}

fn parse_with_zone_last(text: &str) -> Option<Written<'_>> {
    let mut cursor = Cursor(text);
    let (mut day, mut time) = (Day::Absent, None);
    if !cursor.is_at_time() {
        cursor.name(&WEEKDAYS);
        (day, time) = cursor.day()?;
        // In `15 Jan 10:20` the year is missing, and what was taken for it is the hour.
        let last_word = text[..text.len() - cursor.0.len()].rsplit(' ').next()?;
        if cursor.0.starts_with(':') && last_word.len() <= 2 {
            return None;
        }
        cursor.skip(&[' ', ',', 'T', 't', '_', ':', '\u{a0}']);
        cursor.0 = cursor.0.strip_prefix("at ").unwrap_or(cursor.0);
    }
    if time.is_none() && cursor.0.starts_with(|c: char| c.is_ascii_digit()) {
        time = Some(cursor.time()?);
    }
    let zone = cursor.zone()?;
    Some(Written { day, time, zone })
}

/// The text that is yet to be read.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn skip(&mut self, fillers: &[char]) {
        self.0 = self.0.trim_start_matches(fillers);
    }

    fn eat(&mut self, marks: &[char]) -> bool {
        let Some(rest) = self.0.strip_prefix(marks) else { return false };
        self.0 = rest;
        true
    }

    fn take(&mut self, is_part: fn(&u8) -> bool) -> &'a str {
        let (part, rest) = self.0.split_at(self.0.bytes().take_while(is_part).count());
        self.0 = rest;
        part
    }

    /// A number and the count of its digits.
    fn number(&mut self) -> Option<(i32, usize)> {
        let digits = self.take(u8::is_ascii_digit);
        Some((digits.parse().ok()?, digits.len()))
    }

    /// The place from 1 of the name that the next word is, or is short for.
    fn name(&mut self, names: &[&str]) -> Option<i32> {
        let mut ahead = Cursor(self.0);
        let word = ahead.take(u8::is_ascii_alphabetic);
        let fits =
            |name: &&str| name.get(..word.len()).is_some_and(|n| n.eq_ignore_ascii_case(word));
        let place = names.iter().position(|name| word.len() >= 3 && fits(name))?;
        self.0 = ahead.0;
        self.skip(&[' ', ',', '.', '-', '/']);
        Some(place as i32 + 1)
    }

    fn is_at_time(&self) -> bool {
        matches!(self.0.as_bytes(), [b'0'..=b'9', b':', ..] | [b'0'..=b'9', _, b':', ..])
    }

    /// A number of a date. The year `0001`, which stands for no date, must not pass for `01`.
    fn date_number(&mut self) -> Option<(i32, usize)> {
        self.number().filter(|number| match number {
            (_, ..=2) => true,
            (all, 8) => all / 10_000 >= 100,
            (year, _) => *year >= 100,
        })
    }

    /// A number of a date, and whatever parts it from the next.
    fn part(&mut self) -> Option<(i32, usize)> {
        let number = self.date_number()?;
        let suffixes = ["st", "nd", "rd", "th"];
        self.0 = suffixes.iter().find_map(|each| self.0.strip_prefix(each)).unwrap_or(self.0);
        self.skip(&[' ', ',', '.', '-', '/']);
        Some(number)
    }

    /// The date, and the time where that stands inside it, as in `Jan 15 03:36:12 2019`.
    fn day(&mut self) -> Option<(Day, Option<Time>)> {
        if let Some(month) = self.name(&MONTHS) {
            let (day, _) = self.part()?;
            let time = if self.is_at_time() { Some(self.time()?) } else { None };
            self.skip(&[' ']);
            return Some((Day::Known(date(self.date_number()?.0, month, day)?), time));
        }
        let is_dotted = self.0.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.');
        let (a, a_digits) = self.part()?;
        let known = if a_digits == 8 {
            date(a / 10_000, a / 100 % 100, a % 100)
        } else if let Some(month) = self.name(&MONTHS) {
            let (c, _) = self.date_number()?;
            if a_digits == 4 { date(a, month, c) } else { date(c, month, a) }
        } else {
            let ((b, b_digits), (c, c_digits)) = (self.part()?, self.date_number()?);
            match (a_digits, b_digits, c_digits) {
                (4, 1 | 2, 1 | 2) => date(a, b, c),
                (1 | 2, 1 | 2, 4) if is_dotted => {
                    let is_date = date(c, b, a).is_some() || date(c, a, b).is_some();
                    return is_date.then_some((Day::Dotted([a, b, c]), None));
                }
                (1 | 2, 1 | 2, 2 | 4) => return Some((Day::Unordered([a, b, c]), None)),
                _ => None,
            }
        };
        Some((Day::Known(known?), None))
    }

    fn clock_number(&mut self) -> Option<i32> {
        self.number().filter(|(_, digits)| *digits <= 2).map(|(number, _)| number)
    }

    fn time(&mut self) -> Option<Time> {
        let (mut hour, minute, second) = match self.number()? {
            (all, 6) => (all / 10_000, all / 100 % 100, all % 100),
            (all, 4) => (all / 100, all % 100, 0),
            (hour, 1 | 2) => {
                let minute = if self.eat(&[':']) { Some(self.clock_number()?) } else { None };
                let second = if self.eat(&[':']) { Some(self.clock_number()?) } else { None };
                if second.is_none() && self.0.starts_with(['.', ',']) {
                    return None;
                }
                (hour, minute.unwrap_or(0), second.unwrap_or(0))
            }
            _ => return None,
        };
        let mut nanoseconds = 0;
        if self.eat(&['.', ',']) {
            let digits = self.take(u8::is_ascii_digit);
            let kept = &digits[..digits.len().min(9)];
            nanoseconds = kept.parse::<i32>().ok()? * 10_i32.pow(9 - kept.len() as u32);
        }
        self.skip(&[' ', '\u{a0}', '\u{202f}']);
        let halves = [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)];
        let is_next = |word: &str| {
            self.0.split(' ').next().is_some_and(|next| next.eq_ignore_ascii_case(word))
        };
        if let Some((word, hours)) = halves.into_iter().find(|(word, _)| is_next(word)) {
            self.0 = &self.0[word.len()..];
            if !(1..=12).contains(&hour) {
                return None;
            }
            hour = hour % 12 + hours;
        }
        // A leap second counts as the second before it.
        let second = if second == 60 { 59 } else { second };
        Time::new(hour as i8, minute as i8, second as i8, nanoseconds).ok()
    }

    /// The zone, which must be all that is left.
    fn zone(&mut self) -> Option<Zone<'a>> {
        self.skip(&[' ']);
        if self.0.is_empty() {
            return Some(Zone::Absent);
        }
        let whole = self.0;
        let word = self.take(u8::is_ascii_alphabetic);
        let known = ZONES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        let mut seconds = known.map(|(_, hours)| hours * 3_600);
        if known.is_none() && (!word.is_empty() || self.0.starts_with('[')) {
            return Some(Zone::Named(whole.trim_matches(['[', ']'])));
        }
        let sign = if self.0.starts_with('+') { 1 } else { -1 };
        if seconds.unwrap_or(0) == 0 && self.eat(&['+', '-', '−']) {
            let (hours, minutes) = match self.number()? {
                (all, 4) => (all / 100, all % 100),
                (hours, 1 | 2) if self.eat(&[':']) => (hours, self.number()?.0),
                (hours, 1 | 2) => (hours, 0),
                _ => return None,
            };
            if hours > 18 || minutes >= 60 {
                return None;
            }
            seconds = Some(sign * (hours * 3_600 + minutes * 60));
        }
        // The offset settles it, whatever name follows.
        let is_name = |rest: &str| {
            rest.starts_with(['[', '(']) || rest.bytes().all(|byte| byte.is_ascii_uppercase())
        };
        is_name(self.0.trim_start()).then_some(Zone::Offset { seconds: seconds? })
    }
}
