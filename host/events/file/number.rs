//! Numbers, bools and nulls as files spell them.

use std::borrow::Cow;

/// The decimal mark. The other one may then group thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

pub const MARKS: [(&str, Mark); 2] = [(".", Mark::Point), (",", Mark::Comma)];
pub const NULLS: [&str; 16] = [
    "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "(null)", "none", "nil", "\\n", "-",
    "–", "—", "?",
];
pub const TRUES: [&str; 6] = ["true", "t", "yes", "y", "on", "1"];
pub const FALSES: [&str; 6] = ["false", "f", "no", "n", "off", "0"];

fn is_among(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

pub fn is_null(cell: &str) -> bool {
    cell.is_empty() || !cell.starts_with(|c: char| c.is_ascii_digit()) && is_among(cell, &NULLS)
}

pub fn parse_bool(cell: &str) -> Option<bool> {
    if is_among(cell, &TRUES) { Some(true) } else { is_among(cell, &FALSES).then_some(false) }
}

/// The mark that the cell proves, as `1,5` does and `1,234` does not.
pub fn evidence(cell: &str) -> Option<Mark> {
    match (plain(cell, Mark::Point), plain(cell, Mark::Comma)) {
        (Some(_), None) => Some(Mark::Point),
        (None, Some(_)) => Some(Mark::Comma),
        _ => None,
    }
}

/// The number as Rust spells it, if it is one under this mark.
pub fn plain(cell: &str, mark: Mark) -> Option<Cow<'_, str>> {
    let (decimal, grouping) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let is_plain = |byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'e' | b'E');
    let is_usual = |byte| is_plain(byte) || (byte == b'.' && mark == Mark::Point);
    let text = if cell.bytes().all(is_usual) && !cell.ends_with('-') {
        Cow::Borrowed(cell)
    } else {
        let (sign, unsigned) = split_sign(cell)?;
        let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
        let marks = [grouping, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
        let groups: Vec<&str> = whole.split(marks).collect();
        if let [first, middle @ .., last] = &groups[..] {
            // Groups of two in the middle are the Indian way.
            let is_grouped = (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| matches!(group.len(), 2 | 3))
                && last.len() == 3;
            if !is_grouped {
                return None;
            }
        }
        let point = if unsigned.contains(decimal) { "." } else { "" };
        if !groups.iter().chain([&fraction]).all(|part| part.bytes().all(is_plain)) {
            return None;
        }
        Cow::Owned(format!("{sign}{}{point}{fraction}", groups.concat()))
    };
    text.parse::<f64>().is_ok().then_some(text)
}

/// Accountants write a negative number in brackets, or with its minus at the end.
fn split_sign(cell: &str) -> Option<(&str, &str)> {
    let bracketed = || cell.strip_prefix('(')?.strip_suffix(')');
    let negative = cell.strip_prefix(['-', '−']).or(cell.strip_suffix('-')).or_else(bracketed);
    let (sign, unsigned) = negative.map_or(("", cell.trim_start_matches('+')), |rest| ("-", rest));
    unsigned
        .starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == ',')
        .then_some((sign, unsigned))
}
