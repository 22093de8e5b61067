//! Splits lines into cells, as in CSV and TSV.
//!
//! The `csv` crate never refuses a row: a quote left open swallows the rest of the file, and a
//! space before a quote makes it part of the text. Here the first is an error, the second harmless.

use anyhow::Result;

use super::lines::Lines;
use super::row::Row;
use crate::events::limits;

#[derive(Clone, Debug)]
pub struct Dialect {
    /// A space stands for any run of spaces.
    pub separator: char,
    pub quotes: bool,
    /// A line that starts with this is no row, unless it is inside quotes.
    pub comment: Option<String>,
}

/// Reads the next row that has a cell with text, if there is one.
pub fn read(lines: &mut Lines, dialect: &Dialect, row: &mut Row) -> Result<bool> {
    while lines.advance()? {
        if is_comment(&lines.line, dialect.comment.as_deref()) {
            continue;
        }
        split(lines, dialect, row)?;
        if row.width() > 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn is_comment(line: &str, comment: Option<&str>) -> bool {
    comment.is_some_and(|start| line.trim_start_matches(' ').starts_with(start))
}

fn split(lines: &mut Lines, dialect: &Dialect, row: &mut Row) -> Result<()> {
    let &Dialect { separator, quotes, .. } = dialect;
    let is_padding = |c: char| c.is_whitespace() && c != separator;
    row.line = lines.number;
    row.text.clear();
    row.cells.clear();
    let mut position = 0;
    loop {
        let start = row.text.len();
        let mut rest = lines.line[position..]
            .trim_start_matches(|c| is_padding(c) || (c == ' ' && separator == ' '));
        let is_quoted = quotes && rest.starts_with('"');
        if row.cells.is_empty() {
            row.starts_with_quote = is_quoted;
        }
        if is_quoted {
            let inside = lines.line.len() - rest.len() + 1;
            let after = unquote(lines, inside, row)?;
            rest = &lines.line[after..];
        }
        // Cells are short, so a plain loop beats a vectorised search.
        let end = rest.bytes().position(|byte| byte == separator as u8);
        let bare = rest[..end.unwrap_or(rest.len())].trim_end_matches(is_padding);
        if is_quoted && !bare.is_empty() {
            return Err(quote_error(lines, row, "text follows the closing quote"));
        }
        row.text.push_str(bare);
        row.cells.push((row.text.len() > start).then_some(start..row.text.len()));
        if row.cells.len() > limits::COLUMNS {
            let most = limits::COLUMNS;
            return Err(lines.error(row.line, format!("a row has at most {most} cells")));
        }
        match end {
            Some(end) => position = lines.line.len() - rest.len() + end + 1,
            None => return Ok(()),
        }
    }
}

/// Copies a quoted cell, which may go on over more lines. Returns the place after its last quote.
fn unquote(lines: &mut Lines, mut position: usize, row: &mut Row) -> Result<usize> {
    loop {
        let rest = &lines.line[position..];
        if let Some(quote) = rest.find('"') {
            row.text.push_str(&rest[..quote]);
            if !rest[quote + 1..].starts_with('"') {
                return Ok(position + quote + 1);
            }
            row.text.push('"');
            position += quote + 2;
        } else {
            row.text.extend([rest, "\n"]);
            position = 0;
            if row.text.len() > limits::ROW_BYTES || !lines.advance()? {
                return Err(quote_error(lines, row, "the quote is never closed"));
            }
        }
    }
}

fn quote_error(lines: &Lines, row: &Row, fault: &str) -> anyhow::Error {
    let column = row.cells.len() + 1;
    let remedy =
        "write a quote inside quotes twice, or set `quotes = false` if quotes are plain text";
    lines.error(row.line, format!("in column {column}, {fault}; {remedy}"))
}
