//! Event files: the keys that describe one, and its reading from bytes up to events.

mod binding;
pub mod date;
pub mod delimited;
pub mod head;
mod json;
pub mod lines;
pub mod number;
pub mod place;
mod reader;
pub mod rows;
pub mod time;

use std::path::PathBuf;
use std::sync::OnceLock;

use encoding_rs::Encoding;
use jiff::tz::TimeZone;

use self::binding::BoundRows;
use self::date::{ORDERS, Order};
use self::delimited::Dialect;
use self::head::{Format, Head};
use self::lines::Location;
pub use self::lines::read_text;
use self::number::{MARKS, Mark};
pub use self::reader::Reader;
use self::rows::{Layout, Table};
use self::time::Count;
pub use self::time::parse_instant_ns;
use super::setting::{Setting, stream_number};
use crate::document::{Node, Parsed};
use crate::model::Stream;

/// The keys that give the events themselves.
pub const CONTENTS: [&str; 3] = ["file", "csv", "jsonl"];
pub const KEYS: [&str; 16] = [
    "stream_column",
    "skip_streams",
    "time",
    "time_unit",
    "time_format",
    "time_zone",
    "date_order",
    "format",
    "encoding",
    "skip_lines",
    "skip_rows",
    "columns",
    "separator",
    "quotes",
    "ragged",
    "decimal",
];
/// Each with the separator that it implies.
pub const FORMATS: [(&str, (Format, Option<char>)); 4] = [
    ("csv", (Format::Delimited, None)),
    ("tsv", (Format::Delimited, Some('\t'))),
    ("jsonl", (Format::JsonLines, None)),
    ("fincos", (Format::Fincos, None)),
];

#[derive(Clone, Debug)]
pub struct EventFile {
    table: Table,
    /// The path as written, unless the events are inline.
    written: Option<String>,
    title_lines: u64,
    stream_of: StreamOf,
    skip_streams: Vec<String>,
    time_columns: Vec<String>,
    spelling: Spelling,
    time_zone: Option<TimeZone>,
    /// Given by the workload, or found when a cell first needs it.
    decimal: OnceLock<Option<Mark>>,
    given_order: Option<Order>,
    found_order: OnceLock<Option<Order>>,
}

/// How a row's stream is known.
#[derive(Clone, Debug)]
enum StreamOf {
    All(usize),
    Column(String),
    /// FINCoS's `type:` cell.
    Prefix,
}

/// How times are written.
#[derive(Clone, Debug)]
enum Spelling {
    Free,
    Number(Count),
    Format(String),
}

impl StreamOf {
    /// The columns that are read, the stream's own first.
    fn wanted_names<'a>(&'a self, time: &'a [String], streams: &'a [Stream]) -> Vec<&'a str> {
        let (column, streams) = match self {
            StreamOf::All(stream) => (None, &streams[*stream..=*stream]),
            StreamOf::Column(column) => (Some(column), streams),
            StreamOf::Prefix => return Vec::new(),
        };
        let fields = streams.iter().flat_map(|stream| &stream.fields).map(|field| &field.name);
        column.into_iter().chain(time).chain(fields).map(String::as_str).collect()
    }

    fn parse(table: &Node, format: Format, streams: &[Stream]) -> Parsed<StreamOf> {
        if format == Format::Fincos {
            let reason = "does not apply to FINCoS's format, where a row is `[time,]type:NAME,..`";
            table.forbid(
                &["stream", "stream_column", "time", "columns", "skip_rows", "ragged"],
                reason,
            )?;
            return Ok(StreamOf::Prefix);
        }
        match table.one_of(&["stream", "stream_column"])? {
            Some(name) if &*name.key == "stream" => {
                Ok(StreamOf::All(stream_number(name, &name.text()?, streams)?))
            }
            Some(column) => Ok(StreamOf::Column(column.text()?)),
            None if streams.len() == 1 => Ok(StreamOf::All(0)),
            None => Err(table.fault("say whose rows these are, with `stream` or `stream_column`")),
        }
    }
}

impl EventFile {
    /// `contents` is the table's `file`, `csv` or `jsonl`.
    pub fn parse(table: &Node, contents: &Node, setting: &Setting<'_>) -> Parsed<EventFile> {
        let unreadable = |error: anyhow::Error| contents.fault(format!("{error:#}"));
        let written = (&*contents.key == "file").then(|| contents.text()).transpose()?;
        let mut text = match &written {
            Some(written) => place::find_file(contents, written, setting)?,
            None => {
                table.forbid(&["encoding"], "is for a `file`; remove it")?;
                place::inline(contents, setting)?
            }
        };
        text.encoding = table.read("encoding", |name| {
            let encoding = Encoding::for_label_no_replacement(name.text()?.as_bytes());
            encoding.ok_or_else(|| name.expected("one such as utf-8, windows-1250 or shift_jis"))
        })?;
        let skip_lines = table.read("skip_lines", |lines| lines.count(0..=u32::MAX.into()))?;
        let head = Head::read(&text, skip_lines.unwrap_or(0)).map_err(unreadable)?;
        let is_named = ["stream_column", "time", "columns"].iter().any(|k| table.get(k).is_some());
        let (format, separator) = match table.read("format", |format| format.word(&FORMATS))? {
            Some(given) => given,
            None if &*contents.key == "jsonl" => (Format::JsonLines, None),
            None if head.format() == Format::Fincos && is_named => (Format::Delimited, None),
            None => (head.format(), None),
        };

        if let Some(all) = table
            .list("skip_rows")
            .iter()
            .find(|start| start.text().is_ok_and(|text| text.is_empty()))
        {
            return Err(all.fault("an empty item of `skip_rows` would skip every row; remove it"));
        }

        let mut file = EventFile {
            table: Table {
                text,
                layout: Layout::JsonLines,
                head_lines: skip_lines.unwrap_or(0),
                skip_rows: table.read("skip_rows", Node::texts)?.unwrap_or_default(),
            },
            written,
            title_lines: 0,
            stream_of: StreamOf::parse(table, format, setting.streams)?,
            skip_streams: table.read("skip_streams", Node::texts)?.unwrap_or_default(),
            time_columns: table.read("time", Node::texts)?.unwrap_or_default(),
            spelling: match table.one_of(&["time_unit", "time_format"])? {
                Some(unit) if &*unit.key == "time_unit" => {
                    Spelling::Number(unit.word(&Count::words())?)
                }
                Some(format) => Spelling::Format(format.text()?),
                None => Spelling::Free,
            },
            time_zone: table.read("time_zone", |zone| {
                let known = time::parse_zone(&zone.text()?);
                known.ok_or_else(|| zone.expected("a zone such as Europe/Paris or +05:30"))
            })?,
            decimal: (table.read("decimal", |mark| mark.word(&MARKS))?)
                .map_or(OnceLock::new(), |mark| Some(mark).into()),
            given_order: table.read("date_order", |order| order.word(&ORDERS))?,
            found_order: OnceLock::new(),
        };
        if !file.has_times() {
            let reason = "needs `time`, which names the column";
            table.forbid(&["time_unit", "time_format", "time_zone", "date_order"], reason)?;
        }
        if matches!(file.stream_of, StreamOf::All(_)) {
            table.forbid(&["skip_streams"], "needs `stream_column`, which names the column")?;
        }
        file.lay_out(table, format, separator, &head, setting.streams)?;
        BoundRows::open(&file, setting.streams).map_err(unreadable)?;
        Ok(file)
    }

    fn lay_out(
        &mut self,
        table: &Node,
        format: Format,
        implied_separator: Option<char>,
        head: &Head,
        streams: &[Stream],
    ) -> Parsed<()> {
        let separator = table.read("separator", |node| {
            parse_separator(&node.text()?)
                .ok_or_else(|| node.expected("one ASCII character, or `tab`"))
        })?;
        let separator = separator.or(implied_separator);
        let quotes = table.read("quotes", Node::flag)?.unwrap_or(true);
        let ragged = table.read("ragged", Node::flag)?.unwrap_or(false);
        self.table.layout = match (format, table.read("columns", Node::texts)?) {
            (Format::JsonLines, _) => {
                let keys = ["columns", "separator", "quotes", "ragged", "skip_rows", "decimal"];
                table.forbid(&keys, "does not apply to JSON Lines; remove it")?;
                self.decimal = Some(Mark::Point).into();
                Layout::JsonLines
            }
            (Format::Fincos, _) => {
                Layout::Fincos(Dialect { separator: separator.unwrap_or(','), quotes })
            }
            (Format::Delimited, Some(columns)) => {
                let dialect = head.find_dialect(columns.len(), separator, quotes);
                Layout::Delimited { dialect, columns, ragged }
            }
            (Format::Delimited, None) => {
                let names = self.stream_of.wanted_names(&self.time_columns, streams);
                let (dialect, header, above) =
                    head.find_header(&names, separator, quotes).map_err(|e| table.fault(e))?;
                (self.table.head_lines, self.title_lines) = (header.lines_through, above);
                Layout::Delimited { dialect, columns: header.cells, ragged }
            }
        };
        Ok(())
    }

    pub fn has_times(&self) -> bool {
        match self.stream_of {
            StreamOf::Prefix => !matches!(self.spelling, Spelling::Free),
            _ => !self.time_columns.is_empty(),
        }
    }

    /// As written and as found.
    pub fn path(&self) -> Option<(String, PathBuf)> {
        let Location::Path(path) = &self.table.text.location else { return None };
        Some((self.written.clone()?, path.clone()))
    }

    pub fn title_lines(&self) -> u64 {
        self.title_lines
    }
}

pub fn parse_separator(text: &str) -> Option<char> {
    match text.as_bytes() {
        b"tab" => Some('\t'),
        [byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Some(char::from(*byte)),
        _ => None,
    }
}
