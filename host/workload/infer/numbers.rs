//! Whether a column's own cells prove that it holds numbers, and under which decimal mark.

use std::hash::BuildHasher;
use std::net::Ipv4Addr;

use foldhash::fast::FixedState;

use crate::events::file::cell::Cell;
use crate::events::file::number::{self, Mark};
use crate::text::excerpt;

/// From here on, a float no longer holds every whole number.
const EXACT_IN_A_FLOAT: f64 = (1_u64 << 53) as f64;
/// The values that one column, and all together, remember to find a number spelled in two ways.
const REMEMBERED_IN_A_COLUMN: usize = 200_000;
const REMEMBERED_IN_ALL: usize = 4_000_000;

pub struct Numbers {
    is_free_form: bool,
    /// The cells that are numbers under either mark.
    pub count: u64,
    with_point: Reading,
    with_comma: Reading,
    /// The first cells that are numbers only with a decimal point, and only with a decimal comma.
    only_point: Option<Example>,
    only_comma: Option<Example>,
    /// The first cell that is a different number under each mark, as `1.234` is.
    two_sided: Option<Example>,
    has_a_comma: bool,
}

/// The column under one decimal mark.
#[derive(Clone)]
pub struct Reading {
    pub count: u64,
    pub are_whole: bool,
    pub min: f64,
    pub max: f64,
    pub never_fall: bool,
    first_misfit: Option<Example>,
    first_wide_int: Option<Example>,
    spellings: Vec<Spelling>,
    /// Two that differ, of one number.
    clash: Option<[Spelling; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Spelling {
    number_bits: u64,
    text_hash: u32,
    line: u32,
}

#[derive(Clone)]
pub struct Example {
    pub line: u64,
    pub cell: String,
}

pub enum Verdict {
    Numbers {
        mark: Mark,
        are_whole: bool,
    },
    /// Every cell is a number under either mark, and this one is not the same number.
    TwoSided(Example),
    /// With the reason, if most cells are numbers.
    Text(Option<String>),
}

impl std::fmt::Display for Example {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Typed columns have no lines.
        match self.line {
            0 => write!(f, "it has `{}`", excerpt(&self.cell, 40)),
            line => write!(f, "line {line} has `{}`", excerpt(&self.cell, 40)),
        }
    }
}

impl Numbers {
    pub fn new(is_free_form: bool) -> Numbers {
        let reading = Reading {
            count: 0,
            are_whole: true,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
            never_fall: true,
            first_misfit: None,
            first_wide_int: None,
            spellings: Vec::new(),
            clash: None,
        };
        Numbers {
            is_free_form,
            count: 0,
            with_point: reading.clone(),
            with_comma: reading,
            only_point: None,
            only_comma: None,
            two_sided: None,
            has_a_comma: false,
        }
    }

    pub fn add(&mut self, cell: Cell<'_>, line: u64, width: usize) {
        let example = || Example { line, cell: cell.text().into_owned() };
        let (point, comma, text_hash) = match cell {
            Cell::Text(text) if self.is_free_form => {
                let point = free_form_number(text, Mark::Point);
                let has_a_mark = text.contains(['.', ',']);
                let comma = if has_a_mark { free_form_number(text, Mark::Comma) } else { point };
                self.has_a_comma |= comma.is_some() && text.contains(',');
                (point, comma, hash(text))
            }
            // In JSON, 1 and 1.0 are the same value.
            Cell::Text(text) => (plain_number(text), None, hash(text.trim_end_matches(".0"))),
            Cell::Float(number) => (Some((number, false)), None, hash(number.to_bits())),
            Cell::Decimal { digits, scale } => {
                let fits = scale > 0 || cell.scaled(1).is_some();
                (cell.float().filter(|_| fits).map(|it| (it, scale <= 0)), None, hash(digits))
            }
            _ => (None, None, 0),
        };
        self.count += u64::from(point.is_some() || comma.is_some());
        let first_of_its_kind = match (point, comma) {
            (Some(_), None) => Some(&mut self.only_point),
            (None, Some(_)) => Some(&mut self.only_comma),
            _ if point != comma => Some(&mut self.two_sided),
            _ => None,
        };
        if let Some(first) = first_of_its_kind {
            first.get_or_insert_with(example);
        }
        let remembered = (REMEMBERED_IN_ALL / width).clamp(100, REMEMBERED_IN_A_COLUMN);
        for (reading, number) in [(&mut self.with_point, point), (&mut self.with_comma, comma)] {
            let Some((number, is_whole)) = number else {
                reading.first_misfit.get_or_insert_with(example);
                continue;
            };
            reading.add(number, is_whole);
            if is_whole && number.abs() >= EXACT_IN_A_FLOAT {
                reading.first_wide_int.get_or_insert_with(example);
            } else {
                let line = u32::try_from(line).unwrap_or(u32::MAX);
                let spelling = Spelling { number_bits: number.to_bits(), text_hash, line };
                reading.remember(spelling, remembered);
            }
        }
    }

    /// The mark under which more cells are numbers, and the column under it.
    pub fn best(&self) -> (Mark, &Reading) {
        if self.with_comma.count > self.with_point.count {
            (Mark::Comma, &self.with_comma)
        } else {
            (Mark::Point, &self.with_point)
        }
    }

    pub fn depends_on_the_mark(&self) -> bool {
        self.only_point.is_some() || self.only_comma.is_some() || self.two_sided.is_some()
    }

    /// Whether all of so many values are numbers, and some have a comma that can only be decimal.
    pub fn proves_comma(&self, values: u64) -> bool {
        self.with_comma.count == values && self.only_comma.is_some() && self.has_a_comma
    }

    /// For a column of so many values. `given` is the mark of cells that prove none.
    pub fn verdict(&self, values: u64, given: Option<Mark>) -> Verdict {
        let fits = |reading: &Reading| values > 0 && reading.count == values;
        let mark = match (fits(&self.with_point), fits(&self.with_comma), &self.two_sided) {
            (true, true, Some(example)) => match given {
                Some(mark) => mark,
                None => return Verdict::TwoSided(example.clone()),
            },
            (true, _, _) => Mark::Point,
            // Without any comma, `1.234.567` may as well be a version.
            (false, true, _) if self.has_a_comma || given == Some(Mark::Comma) => Mark::Comma,
            _ => return Verdict::Text(self.why_some_are_none(values)),
        };
        let reading = if mark == Mark::Point { &self.with_point } else { &self.with_comma };
        match reading.what_would_be_lost() {
            Some(reason) => Verdict::Text(Some(reason)),
            None => Verdict::Numbers { mark, are_whole: reading.are_whole },
        }
    }

    fn why_some_are_none(&self, values: u64) -> Option<String> {
        if 2 * self.count <= values {
            return None;
        }
        match (&self.only_point, &self.only_comma, &self.best().1.first_misfit) {
            (Some(point), Some(comma), _) => {
                Some(format!("it mixes decimal marks: {point}, and {comma}"))
            }
            (_, _, Some(misfit)) => Some(misfit.to_string()),
            (_, comma, None) => {
                Some(format!("{}, which is a number only with `--decimal ,`", comma.as_ref()?))
            }
        }
    }
}

impl Reading {
    fn add(&mut self, number: f64, is_whole: bool) {
        self.count += 1;
        self.are_whole &= is_whole;
        self.never_fall &= number >= self.max;
        (self.min, self.max) = (self.min.min(number), self.max.max(number));
    }

    /// Spellings are compared a batch at a time. Those of a column with few values all stay.
    fn remember(&mut self, spelling: Spelling, most: usize) {
        if self.first_misfit.is_some() || self.clash.is_some() {
            return;
        }
        self.spellings.push(spelling);
        if self.spellings.len() >= most {
            self.clash = find_clash(&mut self.spellings);
            if 2 * self.spellings.len() > most {
                self.spellings.clear();
            }
        }
    }

    /// Why cells that differ would not all stay different as numbers, if so.
    fn what_would_be_lost(&self) -> Option<String> {
        if let Some(wide) = self.first_wide_int.as_ref().filter(|_| !self.are_whole) {
            return Some(format!("{wide}, which a float would round"));
        }
        let [one, other] = self.clash.or_else(|| find_clash(&mut self.spellings.clone()))?;
        let cells = match (one.line.min(other.line), one.line.max(other.line)) {
            (0, _) => "two of its values".to_string(),
            (first, second) => format!("lines {first} and {second}"),
        };
        Some(format!("{cells} differ, and would both become {}", f64::from_bits(one.number_bits)))
    }
}

/// Leaves one of each spelling.
fn find_clash(spellings: &mut Vec<Spelling>) -> Option<[Spelling; 2]> {
    spellings.sort_unstable();
    spellings.dedup_by_key(|it| (it.number_bits, it.text_hash));
    let pair = spellings.windows(2).find(|pair| pair[0].number_bits == pair[1].number_bits)?;
    Some([pair[0], pair[1]])
}

fn hash(spelling: impl std::hash::Hash) -> u32 {
    FixedState::default().hash_one(spelling) as u32
}

/// The number that Rust reads, and whether it is whole. An int of over 64 bits is none.
fn plain_number(plain: &str) -> Option<(f64, bool)> {
    if !plain.contains(['.', 'e', 'E']) {
        return Some((plain.parse::<i64>().ok()? as f64, true));
    }
    plain.parse().ok().filter(|number: &f64| number.is_finite()).map(|number| (number, false))
}

/// As [`plain_number`], for a cell that may be a code or an address.
fn free_form_number(cell: &str, mark: Mark) -> Option<(f64, bool)> {
    let plain = number::plain(cell, mark)?;
    let is_padded = matches!(plain.as_bytes(), [b'0', b'0'..=b'9', ..]) && !plain.contains('.');
    // Programs write 1e3, 1.2E4 or 12E+3, but only a code looks like 12E3 or 7E1.
    let is_lettered = plain.split_once(['e', 'E']).is_some_and(|(mantissa, exponent)| {
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        is_digits(mantissa) && is_digits(exponent) && (mantissa.len() > 1 || plain.contains('E'))
    });
    if is_padded || is_lettered || (mark == Mark::Comma && cell.parse::<Ipv4Addr>().is_ok()) {
        return None;
    }
    plain_number(&plain)
}
