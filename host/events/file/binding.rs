//! Which cell of a row holds what: its stream, its time and each field.

use std::borrow::Cow;
use std::fmt::Write;

use anyhow::{Result, anyhow, bail};
use foldhash::HashMap;
use indexmap::IndexMap;

use super::cell::{Cell, has_value};
use super::description::{EventFile, StreamOf};
use super::head::{FINCOS_PREFIX, SEPARATORS, fold};
use super::rows::{Layout, Rows, Table};
use crate::model::Stream;
use crate::text::{excerpt, suggest};

/// The rows of a source's files, with their cells found by name.
pub struct BoundRows<'a> {
    pub file: &'a EventFile,
    pub streams: &'a [Stream],
    pub rows: Rows<'a>,
    tables_left: &'a [Table],
    /// The names that the workload reads.
    wanted: IndexMap<&'a str, Binding>,
    by_folded_name: HashMap<String, Vec<usize>>,
    columns_seen: usize,
    /// Places in `wanted`: of the time's parts, of `skip_empty`, and of each stream's fields.
    time: Vec<usize>,
    skip_empty: Vec<usize>,
    fields: Vec<Vec<usize>>,
    stream_numbers: HashMap<&'a str, usize>,
    /// For each stream, whether it has had a row in the current file, and in any file.
    has_rows_here: Vec<bool>,
    has_rows: Vec<bool>,
    /// Of the current row.
    pub stream: usize,
    /// In FINCoS's format, the column of the row's first field.
    payload: Option<usize>,
}

#[derive(Default)]
struct Binding {
    /// The columns of the current file that may hold the name, the exact one first.
    columns: Vec<usize>,
    /// Whether any file so far has had it.
    was_found: bool,
}

impl<'a> BoundRows<'a> {
    pub fn open(file: &'a EventFile, streams: &'a [Stream]) -> Result<BoundRows<'a>> {
        let names = file.wanted_names(streams).into_iter();
        let wanted: IndexMap<_, _> = names.map(|name| (name, Binding::default())).collect();
        let mut by_folded_name: HashMap<String, Vec<usize>> = HashMap::default();
        for (place, name) in wanted.keys().enumerate() {
            by_folded_name.entry(fold(name)).or_default().push(place);
        }
        let place = |name: &String| wanted.get_index_of(name.as_str());
        let places =
            |stream: &Stream| stream.fields.iter().filter_map(|f| place(&f.name)).collect();
        let mut bound = BoundRows {
            file,
            streams,
            rows: file.tables[0].rows(&|name| by_folded_name.contains_key(&fold(name)))?,
            tables_left: &file.tables[1..],
            by_folded_name,
            columns_seen: 0,
            time: file.time_columns.iter().filter_map(place).collect(),
            skip_empty: file.skip_empty.iter().filter_map(place).collect(),
            fields: streams.iter().map(places).collect(),
            wanted,
            stream_numbers: streams.iter().map(|stream| stream.name.as_str()).zip(0..).collect(),
            has_rows_here: vec![false; streams.len()],
            has_rows: vec![false; streams.len()],
            stream: 0,
            payload: None,
        };
        bound.bind_header()?;
        Ok(bound)
    }

    /// Binds the columns that a file names at its top, and insists on those that every row needs.
    fn bind_header(&mut self) -> Result<()> {
        self.wanted.values_mut().for_each(|binding| binding.columns.clear());
        self.has_rows_here.fill(false);
        self.columns_seen = 0;
        self.bind_new_columns();
        if self.is_json() {
            return Ok(());
        }
        for name in self.file.common_names() {
            self.wanted.get_index_of(name).map_or(Ok(()), |place| self.insist(place))?;
        }
        match self.file.stream_of {
            StreamOf::All(stream) => self.insist_on_fields(stream),
            StreamOf::Column(_) | StreamOf::Prefix => Ok(()),
        }
    }

    fn bind_new_columns(&mut self) {
        for (column, name) in self.rows.columns().iter().enumerate().skip(self.columns_seen) {
            if let Some(binding) = self.wanted.get_mut(name.as_str()) {
                binding.columns.insert(0, column);
                binding.was_found = true;
                continue;
            }
            for place in self.by_folded_name.get(&fold(name)).into_iter().flatten() {
                self.wanted[*place].columns.push(column);
                self.wanted[*place].was_found = true;
            }
        }
        self.columns_seen = self.rows.columns().len();
    }

    /// Insists that a name has a column that can be read and, under a header, only one.
    fn insist(&self, place: usize) -> Result<()> {
        let Some((name, binding)) = self.wanted.get_index(place) else { return Ok(()) };
        let all = self.rows.columns();
        match binding.columns[..] {
            [] => Err(self.no_column(name)),
            [first, second, ..]
                if !self.is_json() && (all[first] != *name || all[second] == *name) =>
            {
                bail!(
                    "{}: columns {} and {} could both be `{}`; rename one, or replace the header \
                     with `columns` and `skip_lines`",
                    self.rows.table.file.name,
                    first.min(second) + 1,
                    first.max(second) + 1,
                    excerpt(name, 60)
                )
            }
            [column, ..] => self.unreadable(column).map_or(Ok(()), Err),
        }
    }

    fn unreadable(&self, column: usize) -> Option<anyhow::Error> {
        let Layout::Columnar(schema) = &self.rows.table.layout else { return None };
        let kind = schema.unreadable[column].as_ref()?;
        Some(anyhow!(
            "{}: the column `{}` is {kind}, and cannot be read; leave it out of the workload, or \
             write the file with plain columns",
            self.rows.table.file.name,
            excerpt(&schema.columns[column], 60)
        ))
    }

    fn no_column(&self, name: &str) -> anyhow::Error {
        let all = self.rows.columns();
        let parent = name.split_once('.').and_then(|(top, _)| all.iter().position(|it| it == top));
        if let Some(nested) = parent.and_then(|column| self.unreadable(column)) {
            return nested;
        }
        let remedy = suggest(name, all.iter().map(String::as_str));
        let other = match all {
            _ if !matches!(self.rows.table.layout, Layout::Delimited(_)) => "",
            [first, ..] if first.starts_with("<?xml") => " (the file is XML, which cannot be read)",
            [only] if only.contains(SEPARATORS) => {
                " (if it has more columns than one, check `separator`)"
            }
            _ if all.iter().any(|name| name.starts_with(char::is_numeric)) => {
                " (if the file has no header, name its `columns`)"
            }
            _ => "",
        };
        let file = &self.rows.table.file.name;
        anyhow!("{file} has no column `{}`; {remedy}{other}", excerpt(name, 60))
    }

    fn insist_on_fields(&self, stream: usize) -> Result<()> {
        self.fields[stream].iter().try_for_each(|place| self.insist(*place))
    }

    fn is_json(&self) -> bool {
        self.rows.table.layout.is_json()
    }

    /// Moves to the next row that is not skipped, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        while self.next_row()? {
            let cell = |place: &usize| self.rows.cell(self.find(*place)?);
            if !self.skip_empty.iter().map(cell).all(has_value) {
                continue;
            }
            let Some(stream) = self.find_stream()? else { continue };
            self.stream = stream;
            if let Some(payload) = self.payload {
                self.check_payload(payload)?;
            } else if !self.has_rows_here[stream] && !self.is_json() {
                self.insist_on_fields(stream)?;
            }
            (self.has_rows_here[stream], self.has_rows[stream]) = (true, true);
            return Ok(true);
        }
        // A key may be absent from most records, but one that no record has is a slip.
        let fed = self.fields.iter().zip(&self.has_rows).filter(|(_, has_rows)| **has_rows);
        let needed = fed.flat_map(|(places, _)| places).chain(&self.skip_empty);
        for place in needed.filter(|place| !self.wanted[**place].was_found) {
            self.insist(*place)?;
        }
        Ok(false)
    }

    /// Moves to the next row of this file or a later one, if there is one.
    fn next_row(&mut self) -> Result<bool> {
        while !self.rows.advance()? {
            let Some(table) = self.tables_left.split_off_first() else { return Ok(false) };
            self.rows = table.rows(&|name| self.by_folded_name.contains_key(&fold(name)))?;
            self.bind_header()?;
        }
        if self.columns_seen < self.rows.columns().len() {
            self.bind_new_columns();
        }
        Ok(true)
    }

    /// None if the row's stream is skipped.
    fn find_stream(&mut self) -> Result<Option<usize>> {
        let (column, name) = match &self.file.stream_of {
            StreamOf::All(stream) => return Ok(Some(*stream)),
            StreamOf::Column(_) => {
                let column = self.column(0)?;
                (column, self.rows.cell(column).map(Cell::text).unwrap_or_default())
            }
            StreamOf::Prefix => {
                let row = &self.rows.row;
                let named = |column| Some((column, row.cell(column)?.strip_prefix(FINCOS_PREFIX)?));
                let Some((column, name)) = named(0).or_else(|| named(1)) else {
                    return Err(self.rows.error("the first or second cell must be `type:NAME`"));
                };
                self.payload = Some(column + 1);
                (column, Cow::Borrowed(name.trim()))
            }
        };
        if let Some(stream) = self.stream_numbers.get(&*name) {
            return Ok(Some(*stream));
        }
        if self.file.skip_streams.iter().any(|skipped| *skipped == name) {
            return Ok(None);
        }
        let folded = fold(&name);
        let mut alike =
            (0..self.streams.len()).filter(|at| fold(&self.streams[*at].name) == folded);
        if let (Some(stream), None) = (alike.next(), alike.next()) {
            return Ok(Some(stream));
        }
        let remedy = suggest(&name, self.streams.iter().map(|stream| stream.name.as_str()));
        let fault = format!("names no stream; declare it, list it in `skip_streams`, or {remedy}");
        Err(self.rows.cell_error(column, &name, &fault))
    }

    fn check_payload(&self, payload: usize) -> Result<()> {
        let (row, stream) = (&self.rows.row, &self.streams[self.stream]);
        let (found, due) = (row.cells.len() - payload, stream.fields.len());
        if found < due || row.width() > payload + due {
            let fault = format!("{} has {due} fields, and this row has {found}", stream.name);
            return Err(self.rows.error(format!("{fault}; mend one or the other")));
        }
        if self.file.has_times() && payload < 2 {
            let fault = "no time stands before `type:`; give a `rate` in place of `time_unit`";
            return Err(self.rows.error(fault));
        }
        Ok(())
    }

    /// In JSON, of several keys that are spelled alike, the one that this record has.
    fn find(&self, place: usize) -> Option<usize> {
        match &self.wanted[place].columns[..] {
            columns @ [first, _, ..] if self.is_json() => {
                let is_filled = |column: &&usize| self.rows.cell(**column).is_some();
                Some(*columns.iter().find(is_filled).unwrap_or(first))
            }
            columns => columns.first().copied(),
        }
    }

    fn column(&self, place: usize) -> Result<usize> {
        self.find(place).ok_or_else(|| {
            self.no_column(self.wanted.get_index(place).map_or("", |(name, _)| name))
        })
    }

    /// The column and cell of a field of the current row, unless it is null.
    #[inline]
    pub fn field(&self, field: usize) -> Option<(usize, Cell<'_>)> {
        let column = match self.payload {
            Some(payload) => payload + field,
            None => self.find(self.fields[self.stream][field])?,
        };
        Some((column, self.rows.cell(column)?))
    }

    /// The time's first column, and its cells as one. Text is joined by spaces, in `joined`.
    pub fn time<'s>(&'s self, joined: &'s mut String) -> Result<(usize, Cell<'s>)> {
        let Some((first, others)) = self.time.split_first() else {
            // In FINCoS's format the time has no name, and stands first.
            return Ok((0, self.time_part(0)?));
        };
        let column = self.column(*first)?;
        let cell = self.time_part(column)?;
        if others.is_empty() {
            return Ok((column, cell));
        }
        joined.clear();
        write!(joined, "{cell}")?;
        for place in others {
            match (cell, self.time_part(self.column(*place)?)?) {
                (Cell::Date(day_ns) | Cell::Local(day_ns), Cell::Clock(ns))
                    if others.len() == 1 =>
                {
                    return Ok((column, Cell::Local(day_ns + ns)));
                }
                (_, part) => write!(joined, " {part}")?,
            }
        }
        Ok((column, Cell::Text(joined)))
    }

    fn time_part(&self, column: usize) -> Result<Cell<'_>> {
        match self.rows.cell(column) {
            Some(Cell::Text(text)) => Ok(Cell::Text(text.trim())),
            Some(typed) => Ok(typed),
            None => {
                let fault = "is no time; fill it in, or leave out such rows with `skip_empty`";
                Err(self.rows.cell_error(column, "", fault))
            }
        }
    }
}
