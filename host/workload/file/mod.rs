//! Event files: the keys that describe one, and its reading from bytes up to events.

mod binding;
mod date;
mod delimited;
mod head;
mod infer;
mod json;
mod lines;
mod number;
mod reader;
mod rows;
mod time;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::Encoding;
use jiff::tz::TimeZone;

use self::binding::BoundRows;
use self::date::{ORDERS, Order};
use self::delimited::Dialect;
use self::head::{Format, Head};
pub use self::infer::{Draft, Hints, infer};
pub use self::lines::read_text;
use self::lines::{Location, Text};
use self::number::Mark;
pub use self::reader::Reader;
use self::rows::{Layout, Table};
use self::time::Count;
pub use self::time::{TIME_UNITS, parse_instant_ns};
use super::document::{Node, Parsed};
use super::source::{Setting, stream_number};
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
const FORMATS: [(&str, Format); 4] = [
    ("csv", Format::Delimited),
    ("tsv", Format::Delimited),
    ("jsonl", Format::JsonLines),
    ("fincos", Format::Fincos),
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
    /// Both are given by the workload, or found when a cell first needs them.
    decimal: OnceLock<Option<Mark>>,
    date_order: OnceLock<Option<Order>>,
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
            table.forbid(&["stream", "stream_column", "time", "columns", "skip_rows"], reason)?;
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
            Some(written) => find_file(contents, written, setting)?,
            None => inline(contents, setting)?,
        };
        text.encoding = table.read("encoding", |name| {
            let encoding = Encoding::for_label_no_replacement(name.text()?.as_bytes());
            encoding.ok_or_else(|| name.expected("one such as utf-8, windows-1250 or shift_jis"))
        })?;
        let skip_lines = table.read("skip_lines", |lines| lines.count(0..=u32::MAX.into()))?;
        let head = Head::read(&text, skip_lines.unwrap_or(0)).map_err(unreadable)?;
        let is_named = ["stream_column", "time", "columns"].iter().any(|k| table.get(k).is_some());
        let format = match (table.read("format", |format| format.word(&FORMATS))?, head.format()) {
            (Some(format), _) => format,
            _ if &*contents.key == "jsonl" => Format::JsonLines,
            (None, Format::Fincos) if is_named => Format::Delimited,
            (None, format) => format,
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
                    let units =
                        TIME_UNITS.map(|(word, unit_ns)| (word, Count::Since1970 { unit_ns }));
                    Spelling::Number(unit.word(&[&units[..], &[("excel", Count::Excel)]].concat())?)
                }
                Some(format) => Spelling::Format(format.text()?),
                None => Spelling::Free,
            },
            time_zone: table.read("time_zone", |zone| {
                let known = time::parse_zone(&zone.text()?);
                known.ok_or_else(|| zone.expected("a zone such as Europe/Paris or +05:30"))
            })?,
            decimal: given(table, "decimal", &[(".", Mark::Point), (",", Mark::Comma)])?,
            date_order: given(table, "date_order", &ORDERS)?,
        };
        if !file.has_times() {
            let reason = "needs `time`, which names the column";
            table.forbid(&["time_unit", "time_format", "time_zone", "date_order"], reason)?;
        }
        file.lay_out(table, format, &head, setting.streams)?;
        BoundRows::open(&file, setting.streams).map_err(unreadable)?;
        Ok(file)
    }

    fn lay_out(
        &mut self,
        table: &Node,
        format: Format,
        head: &Head,
        streams: &[Stream],
    ) -> Parsed<()> {
        let separator = table.read("separator", |node| {
            parse_separator(&node.text()?).ok_or_else(|| node.expected("one ASCII character"))
        })?;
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

fn parse_separator(text: &str) -> Option<char> {
    match text.as_bytes() {
        b"\\t" | b"tab" => Some('\t'),
        [byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Some(char::from(*byte)),
        _ => None,
    }
}

fn given<T: Copy>(table: &Node, key: &str, words: &[(&str, T)]) -> Parsed<OnceLock<Option<T>>> {
    let word = table.read(key, |word| word.word(words))?;
    Ok(word.map_or(OnceLock::new(), |word| Some(word).into()))
}

fn find_file(key: &Node, written: &str, setting: &Setting<'_>) -> Parsed<Text> {
    let definition = setting.definition;
    let param = setting.path_params.iter().find(|(offset, _)| *offset == key.offset);
    let param = param.map(|(_, name)| name);
    let path = match &definition.files {
        Some(files) => files.get(written).cloned().ok_or_else(|| {
            key.fault(format!("the file {written} is not among those stored with the workload"))
        })?,
        None if param.is_some_and(|name| definition.set.contains_key(name)) => written.into(),
        None => definition.base_dir.join(written),
    };
    check_rereadable(&path).map_err(|fault| match param {
        Some(name) => key.fault(format!("{fault}; give its path with --set {name}=PATH")),
        None => key.fault(format!("{fault}; `file` is a path from the workload's folder")),
    })?;
    Ok(Text::of_file(&path))
}

fn check_rereadable(path: &Path) -> Result<(), String> {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => Ok(()),
        Ok(_) => Err(format!("{} must be a plain file, which can be read again", path.display())),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    }
}

fn inline(key: &Node, setting: &Setting<'_>) -> Parsed<Text> {
    let (before, rest) = setting.definition.text.split_at(key.offset);
    // TOML drops a line end that comes straight after the opening quotes.
    let opening = rest.lines().next().and_then(|line| line.split_once('='));
    let starts_below = opening.is_some_and(|(_, value)| matches!(value.trim(), "'''" | "\"\"\""));
    let lines_before = before.matches('\n').count() as u64 + u64::from(starts_below);
    Ok(Text {
        name: setting.definition.origin.clone(),
        location: Location::Inline { bytes: key.text()?.as_bytes().into(), lines_before },
        encoding: None,
    })
}
