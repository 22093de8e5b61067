//! Reads the keys of a source that say how a file splits into rows and cells.

use super::columnar::Schema;
use super::delimited::Dialect;
use super::head::{Format, Head};
use super::json_array;
use super::raw::RawFile;
use super::rows::{Delimited, Layout, Table};
use super::zeek::Preamble;
use crate::document::{Node, Parsed};

/// Each with the separator that it implies. Parquet and Arrow are known by their first bytes.
pub const FORMATS: [(&str, (Format, Option<char>)); 6] = [
    ("csv", (Format::Delimited, None)),
    ("tsv", (Format::Delimited, Some('\t'))),
    ("jsonl", (Format::JsonLines, None)),
    ("json", (Format::Json, None)),
    ("zeek", (Format::Zeek, None)),
    ("fincos", (Format::Fincos, None)),
];
const KEYS_OF_DELIMITED: [&str; 7] =
    ["columns", "separator", "quotes", "ragged", "skip_rows", "comment", "decimal"];

/// A file whose format is known.
pub struct Opened {
    file: RawFile,
    skip_lines: u64,
    opening: Opening,
}

enum Opening {
    Columnar(Schema),
    Json,
    Lines { head: Head, format: Format, implied_separator: Option<char> },
}

impl Opened {
    /// `contents` is the table's `file`, `csv` or `jsonl`.
    pub fn new(file: RawFile, table: &Node, contents: &Node) -> Parsed<Opened> {
        let unreadable = |error: anyhow::Error| contents.fault(format!("{error:#}"));
        let skip_lines = table.read("skip_lines", |lines| lines.count(0..=u32::MAX.into()))?;
        let skip_lines = skip_lines.unwrap_or(0);
        if let Some(container) = file.container().map_err(unreadable)? {
            let schema = Schema::read(&file, container).map_err(unreadable)?;
            return Ok(Opened { file, skip_lines, opening: Opening::Columnar(schema) });
        }

        let given = match table.read("format", |format| format.word(&FORMATS))? {
            None if table.get("records").is_some() => Some((Format::Json, None)),
            None if &*contents.key == "jsonl" => Some((Format::JsonLines, None)),
            given => given,
        };
        let is_json = match given {
            Some((format, _)) => format == Format::Json,
            None => json_array::starts_as_array(&file, skip_lines).map_err(unreadable)?,
        };
        if is_json {
            return Ok(Opened { file, skip_lines, opening: Opening::Json });
        }

        let comment = table.read("comment", Node::text)?;
        let head = Head::read(&file, skip_lines, comment).map_err(unreadable)?;
        let has = |key: &str| table.get(key).is_some();
        let (format, implied_separator) = match (given, head.format()) {
            (Some(given), _) => given,
            (None, Format::Fincos) if has("stream_column") || has("time") || has("columns") => {
                (Format::Delimited, None)
            }
            (None, Format::Zeek) if has("columns") => (Format::Delimited, None),
            (None, format) => (format, None),
        };
        Ok(Opened { file, skip_lines, opening: Opening::Lines { head, format, implied_separator } })
    }

    /// None for Parquet and Arrow.
    pub fn format(&self) -> Option<Format> {
        match &self.opening {
            Opening::Columnar(_) => None,
            Opening::Json => Some(Format::Json),
            Opening::Lines { format, .. } => Some(*format),
        }
    }

    /// `names` are the columns that the workload reads, by which a header is known.
    pub fn into_table(self, table: &Node, names: &[&str]) -> Parsed<Table> {
        let refuse = |keys: &[&str], format: &str| {
            table.forbid(keys, &format!("does not apply to {format}; remove it"))
        };
        if self.format() != Some(Format::Json) {
            table.forbid(&["records"], "is for format = \"json\"; remove one or the other")?;
        }
        let layout = match self.opening {
            Opening::Columnar(schema) => {
                refuse(&KEYS_OF_DELIMITED, "Parquet and Arrow")?;
                refuse(&["format", "encoding", "skip_lines"], "Parquet and Arrow")?;
                Layout::Columnar(schema)
            }
            Opening::Json | Opening::Lines { format: Format::Json, .. } => {
                refuse(&KEYS_OF_DELIMITED, "JSON")?;
                Layout::Json { records: table.read("records", Node::text)? }
            }
            Opening::Lines { format: Format::JsonLines, .. } => {
                refuse(&KEYS_OF_DELIMITED, "JSON Lines")?;
                Layout::JsonLines
            }
            Opening::Lines { format: Format::Zeek, .. } => {
                refuse(&KEYS_OF_DELIMITED, "a Zeek log")?;
                let preamble = Preamble::read(&self.file, self.skip_lines);
                Layout::Zeek(preamble.map_err(|error| table.fault(format!("{error:#}")))?)
            }
            Opening::Lines { head, format: Format::Fincos, .. } => {
                let (separator, quotes) = separator_and_quotes(table)?;
                let separator = separator.unwrap_or(',');
                Layout::Fincos(Dialect { separator, quotes, comment: head.comment })
            }
            Opening::Lines { head, format: Format::Delimited, implied_separator } => {
                return delimited(self.file, &head, implied_separator, table, names);
            }
        };
        Ok(Table::new(self.file, layout, self.skip_lines))
    }
}

fn delimited(
    file: RawFile,
    head: &Head,
    implied_separator: Option<char>,
    table: &Node,
    names: &[&str],
) -> Parsed<Table> {
    let (separator, quotes) = separator_and_quotes(table)?;
    let separator = separator.or(implied_separator);
    let ragged = table.read("ragged", Node::flag)?.unwrap_or(false);
    let mut skip_rows = Vec::new();
    for item in table.list("skip_rows") {
        let start = item.text()?;
        if start.is_empty() {
            return Err(item.fault("an empty item of `skip_rows` would skip every row; remove it"));
        }
        skip_rows.push(start);
    }
    if let Some(columns) = table.read("columns", Node::texts)? {
        let dialect = head.find_dialect(columns.len(), separator, quotes);
        let layout = Layout::Delimited(Delimited { dialect, columns, ragged, skip_rows });
        return Ok(Table::new(file, layout, head.skipped));
    }
    let (dialect, header, title_lines) =
        head.find_header(names, separator, quotes).map_err(|error| table.fault(error))?;
    let layout = Layout::Delimited(Delimited { dialect, columns: header.cells, ragged, skip_rows });
    Ok(Table { title_lines, ..Table::new(file, layout, header.lines_through) })
}

fn separator_and_quotes(table: &Node) -> Parsed<(Option<char>, bool)> {
    let separator = table.read("separator", |node| {
        parse_separator(&node.text()?).ok_or_else(|| node.expected("one ASCII character, or `tab`"))
    })?;
    Ok((separator, table.read("quotes", Node::flag)?.unwrap_or(true)))
}

pub fn parse_separator(text: &str) -> Option<char> {
    match text.as_bytes() {
        b"tab" => Some('\t'),
        [byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Some(char::from(*byte)),
        _ => None,
    }
}
