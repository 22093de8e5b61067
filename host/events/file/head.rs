//! The top of a file, which shows its format, its separator and where its header is.

use anyhow::{Result, bail};
use foldhash::HashSet;

use super::delimited::{self, Dialect};
use super::lines::{Location, Text};
use super::rows::Row;
use crate::events::limits;

/// In order of preference, where several fit equally well.
pub const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];
pub const FINCOS_PREFIX: &str = "type:";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Delimited,
    JsonLines,
    Fincos,
}

/// The first lines after those that the user skips.
pub struct Head {
    text: Text,
    skipped: u64,
    /// The first two lines that are not blank.
    opening: Vec<String>,
}

pub struct HeadRow {
    /// Up to the last that is not empty.
    pub cells: Vec<String>,
    /// With the empty ones at the end.
    pub len: usize,
    /// The lines of the file before the row, and up to its end.
    pub lines_before: u64,
    pub lines_through: u64,
}

/// What a name is compared by: letter case, spaces, hyphens and underscores make no difference.
pub fn fold(name: &str) -> String {
    let is_filler =
        |c: &char| c.is_whitespace() || matches!(c, '_' | '-' | '\u{200b}' | '\u{feff}');
    name.chars().filter(|c| !is_filler(c)).flat_map(char::to_lowercase).collect()
}

fn is_json(line: &str) -> bool {
    let opens = |bracket: char, next: &[char]| {
        let rest = line.strip_prefix(bracket).map(str::trim_start);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(next))
    };
    opens('[', &['{', '['])
        || (opens('{', &['"', '\'', '}']) && (line.len() == 1 || line.ends_with(['}', ','])))
}

impl Head {
    pub fn read(text: &Text, skipped: u64) -> Result<Head> {
        let mut lines = text.lines()?;
        let (mut head, mut opening) = (String::new(), Vec::new());
        let (mut count, mut filled) = (0, 0);
        while filled < limits::HEAD_LINES && head.len() < 1 << 20 && lines.advance()? {
            count += 1;
            if count > skipped {
                head.extend([&lines.line, "\n"]);
                if !lines.line.trim().is_empty() {
                    filled += 1;
                    opening.extend((filled <= 2).then(|| lines.line.trim().to_string()));
                }
            }
        }
        if opening.is_empty() {
            bail!("{} is empty; it needs a header or rows", text.name);
        }
        let location = Location::Inline { bytes: head.as_bytes().into(), lines_before: skipped };
        Ok(Head { text: Text { location, ..text.clone() }, skipped, opening })
    }

    pub fn format(&self) -> Format {
        if self.opening[0].starts_with("{\"") || self.opening.iter().any(|line| is_json(line)) {
            Format::JsonLines
        } else if self.opening[0]
            .split(',')
            .take(2)
            .any(|cell| cell.trim_start().trim_start_matches('"').starts_with(FINCOS_PREFIX))
        {
            Format::Fincos
        } else {
            Format::Delimited
        }
    }

    /// The rows under each separator that is possible, leaving out those that it cannot split.
    pub fn readings(&self, separator: Option<char>, quotes: bool) -> Vec<(Dialect, Vec<HeadRow>)> {
        let separators = separator.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        let dialects = separators.iter().map(|separator| Dialect { separator: *separator, quotes });
        dialects.map(|dialect| (dialect, self.rows(dialect))).collect()
    }

    fn rows(&self, dialect: Dialect) -> Vec<HeadRow> {
        let Ok(mut lines) = self.text.lines() else { return Vec::new() };
        let (mut rows, mut row) = (Vec::new(), Row::default());
        loop {
            match delimited::read(&mut lines, dialect, &mut row) {
                Ok(true) => rows.push(HeadRow {
                    cells: row.texts().take(row.width()).map(str::to_string).collect(),
                    len: row.cells.len(),
                    lines_before: row.line - 1,
                    lines_through: lines.number,
                }),
                Ok(false) => return rows,
                Err(_) => {}
            }
        }
    }

    /// The first row that holds most of the names, and the lines of text that stand above it.
    pub fn find_header(
        &self,
        names: &[&str],
        separator: Option<char>,
        quotes: bool,
    ) -> Result<(Dialect, HeadRow, u64)> {
        let names: HashSet<String> = names.iter().map(|name| fold(name)).collect();
        let mut best = None;
        for (dialect, rows) in self.readings(separator, quotes) {
            for (above, row) in rows.into_iter().enumerate() {
                let cells: HashSet<String> = row.cells.iter().map(|cell| fold(cell)).collect();
                let found = cells.intersection(&names).count();
                // Words of a title are no header, so spaces separate only if all names are there.
                let is_prose = separator.is_none() && dialect.separator == ' ';
                let merit = (found, !is_prose, usize::MAX - above, row.cells.len());
                let is_better = best.as_ref().is_none_or(|(best, _)| merit > *best);
                if is_better && !(is_prose && found < names.len()) {
                    let title_lines = if above == 0 { 0 } else { row.lines_before - self.skipped };
                    best = Some((merit, (dialect, row, title_lines)));
                }
            }
        }
        match best {
            Some((_, header)) => Ok(header),
            None => bail!(
                "{}, line {}: no header can be read; check its quotes, or name the `columns`",
                self.text.name,
                self.skipped + 1
            ),
        }
    }

    /// The dialect under which most rows have this many cells.
    pub fn find_dialect(&self, columns: usize, separator: Option<char>, quotes: bool) -> Dialect {
        let readings = self.readings(separator, quotes).into_iter().rev();
        let fitting = |rows: &[HeadRow]| rows.iter().filter(|row| row.len == columns).count();
        let best =
            readings.max_by_key(|(_, rows)| (fitting(rows), rows.iter().any(|row| row.len > 1)));
        best.map_or(Dialect { separator: ',', quotes }, |(dialect, _)| dialect)
    }
}
