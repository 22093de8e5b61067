//! Which cell of a row holds what: its stream, its time and each field.

use anyhow::Result;
use foldhash::HashMap;
use indexmap::IndexMap;

use super::head::{FINCOS_PREFIX, SEPARATORS, fold};
use super::rows::{Layout, Rows};
use super::{EventFile, StreamOf};
use crate::model::Stream;
use crate::text::{excerpt, suggest};

/// A file's rows, with their cells found by name.
pub struct BoundRows<'a> {
    file: &'a EventFile,
    streams: &'a [Stream],
    pub rows: Rows<'a>,
    /// For each name that the workload reads, the columns that may hold it, the exact one first.
    wanted: IndexMap<&'a str, Vec<usize>>,
    by_folded_name: HashMap<String, Vec<usize>>,
    columns_seen: usize,
    /// Places in `wanted`, of the time's parts and of each stream's fields.
    time: Vec<usize>,
    fields: Vec<Vec<usize>>,
    stream_numbers: HashMap<&'a str, usize>,
    has_had_rows: Vec<bool>,
    /// Of the current row.
    pub stream: usize,
    /// In FINCoS's format, the column of the row's first field.
    payload: Option<usize>,
}

impl<'a> BoundRows<'a> {
    pub fn open(file: &'a EventFile, streams: &'a [Stream]) -> Result<BoundRows<'a>> {
        let names = file.stream_of.wanted_names(&file.time_columns, streams);
        let wanted: IndexMap<_, _> = names.into_iter().map(|name| (name, Vec::new())).collect();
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
            rows: file.table.rows()?,
            by_folded_name,
            columns_seen: 0,
            time: file.time_columns.iter().filter_map(place).collect(),
            fields: streams.iter().map(places).collect(),
            wanted,
            stream_numbers: streams.iter().map(|stream| stream.name.as_str()).zip(0..).collect(),
            has_had_rows: vec![false; streams.len()],
            stream: 0,
            payload: None,
        };
        if matches!(file.table.layout, Layout::Delimited { .. }) {
            bound.bind_new_columns();
            let is_of_every_row = |place: &usize| match file.stream_of {
                StreamOf::Column(_) => *place == 0 || bound.time.contains(place),
                _ => true,
            };
            (0..bound.wanted.len()).filter(is_of_every_row).try_for_each(|at| bound.insist(at))?;
        }
        Ok(bound)
    }

    fn bind_new_columns(&mut self) {
        for (column, name) in self.rows.columns().iter().enumerate().skip(self.columns_seen) {
            match self.wanted.get_mut(name.as_str()) {
                Some(columns) => columns.insert(0, column),
                None => {
                    for place in self.by_folded_name.get(&fold(name)).into_iter().flatten() {
                        self.wanted[*place].push(column);
                    }
                }
            }
        }
        self.columns_seen = self.rows.columns().len();
    }

    /// Insists that a name has a column and, under a header, only one.
    fn insist(&self, place: usize) -> Result<()> {
        let Some((name, columns)) = self.wanted.get_index(place) else { return Ok(()) };
        let (all, file, shown) =
            (self.rows.columns(), &self.file.table.text.name, excerpt(name, 60));
        match columns[..] {
            [] => {
                let remedy = suggest(name, all.iter().map(String::as_str));
                let other = match all {
                    _ if !matches!(self.file.table.layout, Layout::Delimited { .. }) => "",
                    [only] if only.contains(SEPARATORS) => {
                        " (if it has more columns than one, check `separator`)"
                    }
                    _ if all.iter().any(|name| name.starts_with(char::is_numeric)) => {
                        " (if the file has no header, name its `columns`)"
                    }
                    _ => "",
                };
                anyhow::bail!("{file} has no column `{shown}`; {remedy}{other}")
            }
            [first, second, ..]
                if !self.is_json() && (all[first] != *name || all[second] == *name) =>
            {
                let (first, second) = (first.min(second) + 1, first.max(second) + 1);
                anyhow::bail!(
                    "{file}: columns {first} and {second} could both be `{shown}`; rename one, or \
                     replace the header with `columns` and `skip_lines`"
                )
            }
            _ => Ok(()),
        }
    }

    fn is_json(&self) -> bool {
        matches!(self.file.table.layout, Layout::JsonLines)
    }

    /// Moves to the next row of a stream that is not skipped, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        while self.rows.advance()? {
            if self.columns_seen < self.rows.columns().len() {
                self.bind_new_columns();
            }
            let Some(stream) = self.find_stream()? else { continue };
            self.stream = stream;
            let is_first = !std::mem::replace(&mut self.has_had_rows[stream], true);
            match self.payload {
                Some(payload) => self.check_payload(payload)?,
                None if is_first && !self.is_json() => self.insist_on_fields(stream)?,
                None => {}
            }
            return Ok(true);
        }
        // A key may be absent from most lines, but one that no line has is a slip.
        let mut streams = (0..self.streams.len()).filter(|stream| self.has_had_rows[*stream]);
        streams.try_for_each(
            |each| if self.is_json() { self.insist_on_fields(each) } else { Ok(()) },
        )?;
        Ok(false)
    }

    fn insist_on_fields(&self, stream: usize) -> Result<()> {
        self.fields[stream].iter().try_for_each(|place| self.insist(*place))
    }

    fn find_stream(&mut self) -> Result<Option<usize>> {
        let row = &self.rows.row;
        let (column, name) = match &self.file.stream_of {
            StreamOf::All(stream) => return Ok(Some(*stream)),
            StreamOf::Column(_) => {
                let column = self.column(0)?;
                (column, row.cell(column).unwrap_or_default())
            }
            StreamOf::Prefix => {
                let named = |column| Some((column, row.cell(column)?.strip_prefix(FINCOS_PREFIX)?));
                let (column, name) = named(0).or_else(|| named(1)).ok_or_else(|| {
                    self.rows.lines.error(row.line, "the first or second cell must be `type:NAME`")
                })?;
                self.payload = Some(column + 1);
                (column, name.trim())
            }
        };
        if let Some(stream) = self.stream_numbers.get(name) {
            return Ok(Some(*stream));
        }
        if self.file.skip_streams.iter().any(|skipped| skipped == name) {
            return Ok(None);
        }
        let folded = fold(name);
        let mut alike =
            (0..self.streams.len()).filter(|at| fold(&self.streams[*at].name) == folded);
        if let (Some(stream), None) = (alike.next(), alike.next()) {
            return Ok(Some(stream));
        }
        let remedy = suggest(name, self.streams.iter().map(|stream| stream.name.as_str()));
        let fault = format!("names no stream; declare it, list it in `skip_streams`, or {remedy}");
        Err(self.error(column, name, &fault))
    }

    fn check_payload(&self, payload: usize) -> Result<()> {
        let (row, stream) = (&self.rows.row, &self.streams[self.stream]);
        let (found, due) = (row.cells.len() - payload, stream.fields.len());
        if found < due || row.width() > payload + due {
            let fault = format!("{} has {due} fields, and this row has {found}", stream.name);
            return Err(self.rows.lines.error(row.line, format!("{fault}; mend one or the other")));
        }
        if self.file.has_times() && payload < 2 {
            let fault = "no time stands before `type:`; give a `rate` in place of `time_unit`";
            return Err(self.rows.lines.error(row.line, fault));
        }
        Ok(())
    }

    fn find(&self, place: usize) -> Option<usize> {
        match &self.wanted[place][..] {
            columns @ [first, _, ..] if self.is_json() => {
                let is_filled = |column: &&usize| self.rows.row.cell(**column).is_some();
                Some(*columns.iter().find(is_filled).unwrap_or(first))
            }
            columns => columns.first().copied(),
        }
    }

    fn column(&self, place: usize) -> Result<usize> {
        match self.find(place) {
            Some(column) => Ok(column),
            None => self.insist(place).map(|()| 0),
        }
    }

    /// The column and text of a field of the current row, unless it is empty.
    pub fn field(&self, field: usize) -> Option<(usize, &str)> {
        let column = match self.payload {
            Some(payload) => payload + field,
            None => self.find(self.fields[self.stream][field])?,
        };
        Some((column, self.rows.row.cell(column)?))
    }

    /// Joins the time's cells with spaces, and returns the first one's column.
    pub fn time(&self, text: &mut String) -> Result<usize> {
        text.clear();
        let mut first = None;
        for part in 0..self.time.len().max(1) {
            let column = self.time.get(part).map_or(Ok(0), |place| self.column(*place))?;
            let Some(cell) = self.rows.row.cell(column) else {
                return Err(self.error(column, "", "is no time; fill it in, or remove the row"));
            };
            text.extend([if first.is_some() { " " } else { "" }, cell.trim()]);
            first.get_or_insert(column);
        }
        Ok(first.unwrap_or(0))
    }

    pub fn error(&self, column: usize, cell: &str, fault: &str) -> anyhow::Error {
        self.rows.cell_error(column, cell, fault)
    }
}
