//! Reads the keys of a source that say what its files' cells mean.

use std::sync::OnceLock;

use super::binding::BoundRows;
use super::date::ORDERS;
use super::description::{EventFile, Marks, Spelling, StreamOf};
use super::head::Format;
use super::layout::Opened;
use super::number::MARKS;
use super::place;
use super::time::{self, Calendar, Count};
use crate::document::{Kind, Node, Parsed};
use crate::events::setting::{Setting, stream_number};
use crate::model::Stream;

/// The keys that give the events themselves.
pub const CONTENTS: [&str; 3] = ["file", "csv", "jsonl"];
pub const KEYS: [&str; 21] = [
    "stream_column",
    "skip_streams",
    "time",
    "time_unit",
    "time_format",
    "time_zone",
    "date_order",
    "rollover",
    "sort",
    "format",
    "encoding",
    "skip_lines",
    "skip_rows",
    "skip_empty",
    "comment",
    "records",
    "columns",
    "separator",
    "quotes",
    "ragged",
    "decimal",
];

impl EventFile {
    /// `contents` is the table's `file`, `csv` or `jsonl`.
    pub fn parse(table: &Node, contents: &Node, setting: &Setting<'_>) -> Parsed<EventFile> {
        let (written, files) = place::find(table, contents, setting)?;
        let mut files = files.into_iter().map(|file| Opened::new(file, table, contents)).peekable();
        let is_fincos = |opened: &Opened| opened.format() == Some(Format::Fincos);
        let has_prefixes = matches!(files.peek(), Some(Ok(first)) if is_fincos(first));
        if let Some(Err(fault)) = files.next_if(Result::is_err) {
            return Err(fault);
        }

        let mut file = EventFile {
            tables: Vec::new(),
            written,
            stream_of: parse_stream_of(table, has_prefixes, setting.streams)?,
            skip_streams: table.read("skip_streams", Node::texts)?.unwrap_or_default(),
            skip_empty: table.read("skip_empty", Node::texts)?.unwrap_or_default(),
            time_columns: table.read("time", Node::texts)?.unwrap_or_default(),
            time_fields: setting.time_fields.clone(),
            spelling: parse_spelling(table)?,
            calendar: parse_calendar(table, setting)?,
            given_marks: table.read("decimal", parse_marks)?.unwrap_or(Marks::Unstated),
            given_order: table.read("date_order", |order| order.word(&ORDERS))?,
            found_mark: OnceLock::new(),
            found_order: OnceLock::new(),
            sort: table.read("sort", Node::flag)?.unwrap_or(false),
        };
        file.refuse_idle_keys(table, setting.streams)?;

        let names = file.wanted_names(setting.streams);
        let mut tables = Vec::new();
        for opened in files {
            let opened = opened?;
            if is_fincos(&opened) != has_prefixes {
                let remedy = "give each format a source of its own";
                return Err(contents.fault(format!("only some files are FINCoS's; {remedy}")));
            }
            let mut each = opened.into_table(table, &names)?;
            each.rounds_json_numbers = setting.reads_as_format_1;
            tables.push(each);
        }
        file.tables = tables;
        BoundRows::open(&file, setting.streams).map_err(|e| contents.fault(format!("{e:#}")))?;
        Ok(file)
    }

    /// Refuses keys that would have no effect, since they show a misunderstanding.
    fn refuse_idle_keys(&self, table: &Node, streams: &[Stream]) -> Parsed<()> {
        if !self.has_times() {
            let reason = "needs `time`, which names the column";
            table.forbid(&["rollover"], reason)?;
            if self.sort {
                table.forbid(&["sort"], reason)?;
            }
            let mut fed = (0..streams.len()).filter(|stream| self.feeds(*stream));
            if fed.all(|stream| self.time_fields[stream].is_empty()) {
                table.forbid(&["time_unit", "time_format", "time_zone", "date_order"], reason)?;
            }
        }
        if matches!(self.stream_of, StreamOf::All(_)) {
            table.forbid(&["skip_streams"], "needs `stream_column`, which names the column")?;
        }
        if let Some(Node { kind: Kind::Table(marks), .. }) = table.get("decimal") {
            let fields = streams.iter().flat_map(|stream| &stream.fields).map(|it| &*it.name);
            let names: indexmap::IndexSet<&str> = self.common_names().chain(fields).collect();
            if let Some(mark) = marks.iter().find(|mark| !names.contains(&*mark.key)) {
                return Err(mark.unknown("field", &mark.key, names));
            }
        }
        Ok(())
    }
}

fn parse_stream_of(table: &Node, has_prefixes: bool, streams: &[Stream]) -> Parsed<StreamOf> {
    if has_prefixes {
        let keys =
            ["stream", "stream_column", "time", "columns", "skip_rows", "skip_empty", "ragged"];
        let reason = "does not apply to FINCoS's format, where a row is `[time,]type:NAME,..`";
        table.forbid(&keys, reason)?;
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

fn parse_spelling(table: &Node) -> Parsed<Spelling> {
    Ok(match table.one_of(&["time_unit", "time_format"])? {
        Some(unit) if &*unit.key == "time_unit" => Spelling::Number(unit.word(&Count::words())?),
        Some(format) => Spelling::Format(format.text()?),
        None => Spelling::Free,
    })
}

fn parse_calendar(table: &Node, setting: &Setting<'_>) -> Parsed<Calendar> {
    let zone = table.read("time_zone", |zone| {
        let known = time::parse_zone(&zone.text()?);
        known.ok_or_else(|| zone.expected("a zone such as Europe/Paris or +05:30"))
    })?;
    let mut calendar = Calendar::new(zone);
    calendar.rolls_over = table.read("rollover", Node::flag)?.unwrap_or(false);
    if setting.reads_as_format_1 {
        calendar.jitter_ns = 0;
    }
    Ok(calendar)
}

fn parse_marks(marks: &Node) -> Parsed<Marks> {
    let Kind::Table(entries) = &marks.kind else { return marks.word(&MARKS).map(Marks::All) };
    let each = entries.iter().map(|entry| Ok((entry.key.to_string(), entry.word(&MARKS)?)));
    each.collect::<Parsed<_>>().map(Marks::Each)
}
