//! All that a workload says about the files of one source.

use std::path::PathBuf;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::date::Order;
use super::number::Mark;
use super::raw::Location;
use super::rows::Table;
use super::time::{Calendar, Count};
use crate::model::Stream;

/// One file or several that are read in turn, or events that stand in the workload itself.
#[derive(Clone, Debug)]
pub struct EventFile {
    /// Never empty.
    pub(super) tables: Vec<Table>,
    /// Each table's path as written. Empty if the events are inline.
    pub(super) written: Vec<String>,
    pub(super) stream_of: StreamOf,
    pub(super) skip_streams: Vec<String>,
    /// A row that is null in one of these columns is no event.
    pub(super) skip_empty: Vec<String>,
    pub(super) time_columns: Vec<String>,
    /// For each stream, the places of its fields of the type `time`.
    pub time_fields: Vec<Vec<usize>>,
    pub(super) spelling: Spelling,
    /// As it is before the first row.
    pub(super) calendar: Calendar,
    pub(super) given_marks: Marks,
    pub(super) given_order: Option<Order>,
    /// What the files show where the workload is silent, found when a cell first needs it.
    pub(super) found_mark: OnceLock<Option<Mark>>,
    pub(super) found_order: OnceLock<Option<Order>>,
    /// Whether rows arrive in the order of their times, and not as written.
    pub sort: bool,
}

/// How a row's stream is known.
#[derive(Clone, Debug)]
pub enum StreamOf {
    All(usize),
    Column(String),
    /// FINCoS's `type:` cell.
    Prefix,
}

/// How times are written.
#[derive(Clone, Debug)]
pub enum Spelling {
    Free,
    Number(Count),
    Format(String),
}

/// The decimal marks that the workload gives.
#[derive(Clone, Debug)]
pub enum Marks {
    Unstated,
    All(Mark),
    /// By the name of a field or of the time's column. The rest have a point.
    Each(HashMap<String, Mark>),
}

impl Marks {
    pub fn of(&self, name: &str) -> Option<Mark> {
        match self {
            Marks::Unstated => None,
            Marks::All(mark) => Some(*mark),
            Marks::Each(marks) => Some(marks.get(name).copied().unwrap_or(Mark::Point)),
        }
    }
}

impl EventFile {
    pub fn has_times(&self) -> bool {
        match self.stream_of {
            StreamOf::Prefix => !matches!(self.spelling, Spelling::Free),
            _ => !self.time_columns.is_empty(),
        }
    }

    /// Whether its rows may be events of this stream.
    pub(super) fn feeds(&self, stream: usize) -> bool {
        !matches!(self.stream_of, StreamOf::All(only) if only != stream)
    }

    /// The columns that every row needs, the stream's own first.
    pub(super) fn common_names(&self) -> impl Iterator<Item = &str> {
        let stream_column = match &self.stream_of {
            StreamOf::Column(column) => Some(column),
            StreamOf::All(_) | StreamOf::Prefix => None,
        };
        let names = stream_column.into_iter().chain(&self.time_columns).chain(&self.skip_empty);
        names.map(String::as_str)
    }

    /// The columns that are read: the common ones, and then the fields.
    pub(super) fn wanted_names<'a>(&'a self, streams: &'a [Stream]) -> Vec<&'a str> {
        if matches!(self.stream_of, StreamOf::Prefix) {
            return Vec::new();
        }
        let mut names: Vec<&str> = self.common_names().collect();
        for (_, stream) in streams.iter().enumerate().filter(|(number, _)| self.feeds(*number)) {
            names.extend(stream.fields.iter().map(|field| field.name.as_str()));
        }
        names
    }

    /// Each file, as written and as found.
    pub fn paths(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let files = self.written.iter().zip(&self.tables);
        files.filter_map(|(written, table)| match &table.file.location {
            Location::Path(path) => Some((written.clone(), path.clone())),
            Location::Inline { .. } => None,
        })
    }

    pub fn title_lines(&self) -> u64 {
        self.tables.iter().map(|table| table.title_lines).sum()
    }
}
