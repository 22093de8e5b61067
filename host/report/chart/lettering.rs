//! Fits text into a chart. No font is at hand to measure with, so widths are on the wide side.

use plotters::prelude::*;
use unicode_width::UnicodeWidthStr;

use crate::report::figure;
use crate::report::palette::Colour;

pub(super) const LINE_HEIGHT: i32 = 15;
const CHARACTER_WIDTH: i32 = 7;
/// Only a name that nobody would type is longer than this.
const MOST_COLUMNS: usize = 120;

pub(super) fn font(colour: Colour) -> TextStyle<'static> {
    // The SVG backend divides a size by 1.24, which makes this 12 pixels.
    ("sans-serif", 12.0 * 1.24).into_font().color(&colour.rgb())
}

pub(super) fn width_of(text: &str) -> i32 {
    text.width() as i32 * CHARACTER_WIDTH
}

/// One line, cut in its middle if it is too wide.
pub(super) fn fitted(text: &str, width: i32) -> String {
    // XML has no way to write these two, and `shortened` deals with control characters.
    let text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    figure::shortened(&text, (width / CHARACTER_WIDTH) as usize)
}

/// The whole text in lines of this width, broken after a space or a mark where there is one.
pub(super) fn wrapped(text: &str, width: i32) -> Vec<String> {
    let chars: Vec<char> = fitted(text, MOST_COLUMNS as i32 * CHARACTER_WIDTH).chars().collect();
    let mut rest = &chars[..];
    let mut lines = Vec::new();
    while !rest.is_empty() {
        let mut end = figure::fitting(rest.iter(), (width / CHARACTER_WIDTH) as usize).max(1);
        if end < rest.len()
            && let Some(mark) = rest[..end].iter().rposition(|c| " ,:_/".contains(*c))
        {
            end = mark + 1;
        }
        lines.push(String::from_iter(&rest[..end]).trim_end().to_string());
        rest = &rest[end..];
    }
    lines
}

pub(super) fn height_of(lines: &[String]) -> i32 {
    lines.len() as i32 * LINE_HEIGHT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_title_is_wrapped_and_loses_nothing() {
        let lines = wrapped("counter_partial_matches_discarded, self-reported (log)", 200);
        assert_eq!(lines, ["counter_partial_matches_", "discarded, self-reported", "(log)"]);
        assert_eq!(wrapped("abcdefg", 21), ["abc", "def", "g"]);
    }
}
