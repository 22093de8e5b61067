//! The top of a file, which shows its format, its separator and where its header is.

use anyhow::{Result, bail};
use foldhash::HashSet;

use super::delimited::{self, Dialect};
use super::lines::Lines;
use super::raw::{Location, RawFile};
use super::row::Row;
use super::zeek;
use crate::events::limits;

/// In order of preference, where several fit equally well.
pub const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];
pub const FINCOS_PREFIX: &str = "type:";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Delimited,
    JsonLines,
    Json,
    Zeek,
    Fincos,
}

/// The first lines after those that the user skips.
pub struct Head {
    /// A copy of them, in which comments are blank.
    copy: RawFile,
    pub skipped: u64,
    pub comment: Option<String>,
    /// Those that are neither blank nor comments, without spaces at their ends.
    pub filled: Vec<String>,
}

pub struct HeadRow {
    /// Up to the last that is not empty.
    pub cells: Vec<String>,
    /// With the empty ones at the end.
    pub len: usize,
    pub starts_with_quote: bool,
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
    pub fn read(file: &RawFile, skipped: u64, comment: Option<String>) -> Result<Head> {
        const MOST_BYTES: usize = 1 << 20;
        let mut lines = Lines::open(file, skipped)?;
        let (mut text, mut filled) = (String::new(), Vec::new());
        while filled.len() < limits::HEAD_LINES && text.len() < MOST_BYTES && lines.advance()? {
            let line = &lines.line;
            if !delimited::is_comment(line, comment.as_deref()) {
                text.push_str(line);
                if !line.trim().is_empty() {
                    filled.push(line.trim().to_string());
                }
            }
            text.push('\n');
        }
        if filled.is_empty() {
            bail!("{} is empty; it needs a header or rows", file.name);
        }
        let location = Location::Inline { bytes: text.as_bytes().into(), lines_before: skipped };
        Ok(Head { copy: RawFile { location, ..file.clone() }, skipped, comment, filled })
    }

    pub fn format(&self) -> Format {
        let first = &self.filled[0];
        let is_prefixed =
            |cell: &str| cell.trim_start().trim_start_matches('"').starts_with(FINCOS_PREFIX);
        if first == "{" {
            Format::Json
        } else if first.starts_with("{\"") || self.filled.iter().take(2).any(|line| is_json(line)) {
            Format::JsonLines
        } else if first.starts_with(zeek::OPENING) {
            Format::Zeek
        } else if first.split(',').take(2).any(is_prefixed) {
            Format::Fincos
        } else {
            Format::Delimited
        }
    }

    /// The rows under each separator that is possible.
    pub fn readings(&self, separator: Option<char>, quotes: bool) -> Vec<(Dialect, Vec<HeadRow>)> {
        let separators = separator.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
        let dialects = separators.iter().map(|separator| self.dialect(*separator, quotes));
        dialects.map(|dialect| (dialect.clone(), self.rows(&dialect))).collect()
    }

    fn dialect(&self, separator: char, quotes: bool) -> Dialect {
        Dialect { separator, quotes, comment: self.comment.clone() }
    }

    fn rows(&self, dialect: &Dialect) -> Vec<HeadRow> {
        let Ok(mut lines) = Lines::open(&self.copy, 0) else { return Vec::new() };
        let (mut rows, mut row) = (Vec::new(), Row::default());
        loop {
            match delimited::read(&mut lines, dialect, &mut row) {
                Ok(true) => rows.push(HeadRow {
                    cells: row.texts().take(row.width()).map(str::to_string).collect(),
                    len: row.cells.len(),
                    starts_with_quote: row.starts_with_quote,
                    lines_before: row.line - 1,
                    lines_through: lines.number,
                }),
                Ok(false) => return rows,
                // A line that cannot be split, such as a title, is no row.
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
                    best = Some((merit, (dialect.clone(), row, title_lines)));
                }
            }
        }
        match best {
            Some((_, header)) => Ok(header),
            None => bail!(
                "{}, line {}: no header can be read; check its quotes, or name the `columns`",
                self.copy.name,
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
        best.map_or(self.dialect(',', quotes), |(dialect, _)| dialect)
    }
}
