//! One pass over all rows, which learns what each column holds.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, bail, ensure};
use foldhash::HashMap;
use indexmap::IndexMap;

use super::column::Column;
use super::draft::Findings;
use super::hints::Hints;
use crate::events::file::cell::{Cell, has_value};
use crate::events::file::head::{FINCOS_PREFIX, fold};
use crate::events::file::rows::{Layout, Rows, Table};
use crate::text::{excerpt, suggest};

const MOST_STREAMS: usize = 1_000;
const ZEEK_NUMBERS: [&str; 6] = ["time", "interval", "double", "count", "int", "port"];

pub struct Contents {
    /// How errors name the files.
    pub name: String,
    /// That of the first file.
    pub layout: Layout,
    pub columns: Vec<Column>,
    /// Where rows name their stream: the places in `columns` that each stream fills.
    pub streams: IndexMap<String, BTreeSet<usize>>,
    pub rows: u64,
    places_by_name: HashMap<String, usize>,
    has_short_rows: bool,
}

pub fn scan(mut tables: Vec<Table>, hints: &Hints, findings: &mut Findings) -> Result<Contents> {
    let contents = match Contents::read(&tables, hints) {
        // Tab-separated files often have quotes that are plain text.
        Err(error) if findings.text("separator") == Some("\t") => {
            findings.set("quotes", false);
            for table in &mut tables {
                if let Layout::Delimited(layout) = &mut table.layout {
                    layout.dialect.quotes = false;
                }
            }
            Contents::read(&tables, hints).map_err(|_| error)?
        }
        contents => contents?,
    };
    for name in hints.skip_empty.iter().chain(&hints.stream_column) {
        contents.find(name)?;
    }
    ensure!(contents.rows > 0, "{} has no rows to learn from; add some", contents.name);
    let is_list_of_objects = |column: &&Column| column.first.starts_with("[{");
    if contents.rows == 1
        && contents.layout.is_json()
        && let Some(list) = contents.columns.iter().find(is_list_of_objects)
    {
        bail!(
            "{} is one object, and its records lie too deep, under `{}`; take them out, as jq can",
            contents.name,
            excerpt(&list.name, 60)
        );
    }
    if contents.has_short_rows {
        findings.set("ragged", true);
        let warning = "some rows are shorter than the header; their last cells are null";
        findings.warnings.push(warning.into());
    }
    Ok(contents)
}

/// The place of a name among others, or else of one that is spelled alike.
fn position<'a>(mut names: impl Iterator<Item = &'a str> + Clone, name: &str) -> Option<usize> {
    let folded = fold(name);
    names.clone().position(|it| it == name).or_else(|| names.position(|it| fold(it) == folded))
}

impl Contents {
    /// The place of a column that the user names.
    pub fn find(&self, name: &str) -> Result<usize> {
        let names = self.columns.iter().map(|column| column.name.as_str());
        position(names.clone(), name).ok_or_else(|| {
            anyhow!("{} has no column `{}`; {}", self.name, excerpt(name, 60), suggest(name, names))
        })
    }

    fn read(tables: &[Table], hints: &Hints) -> Result<Contents> {
        let others = if tables.len() > 1 { " (with the other files)" } else { "" };
        let mut contents = Contents {
            name: format!("{}{others}", tables[0].file.name),
            layout: tables[0].layout.clone(),
            columns: Vec::new(),
            streams: IndexMap::new(),
            rows: 0,
            places_by_name: HashMap::default(),
            has_short_rows: false,
        };
        for table in tables {
            let mut rows = table.rows(&|_| true)?;
            if matches!(table.layout, Layout::Fincos(_)) {
                contents.read_fincos(&mut rows)?;
            } else {
                contents.read_named(&mut rows, hints)?;
            }
        }
        Ok(contents)
    }

    /// The place of the column that is known by `key`, which is added under `name` if it is new.
    fn place_of(&mut self, key: &str, name: &str) -> usize {
        if let Some(place) = self.places_by_name.get(key) {
            return *place;
        }
        self.columns.push(Column::new(name, self.layout.separator().is_some()));
        self.places_by_name.insert(key.to_string(), self.columns.len() - 1);
        self.columns.len() - 1
    }

    fn read_named(&mut self, rows: &mut Rows<'_>, hints: &Hints) -> Result<()> {
        // For each column of this file, its place in `self.columns`.
        let mut places: Vec<usize> = Vec::new();
        let mut needed = vec![None; hints.skip_empty.len()];
        let (mut stream_column, mut filled) = (None, Vec::new());
        while rows.advance()? {
            if places.len() < rows.columns().len() {
                let (known, new) = (places.len(), &rows.columns()[places.len()..]);
                places.extend(new.iter().map(|name| self.place_of(name, name)));
                let among_new = |name: &String| {
                    position(new.iter().map(String::as_str), name).map(|place| known + place)
                };
                for (column, name) in needed.iter_mut().zip(&hints.skip_empty) {
                    *column = column.or_else(|| among_new(name));
                }
                stream_column = stream_column.or_else(|| among_new(hints.stream_column.as_ref()?));
            }
            if needed.iter().any(|column| !has_value(column.and_then(|column| rows.cell(column)))) {
                continue;
            }
            filled.clear();
            if rows.table.layout.is_json() {
                filled.extend(&rows.keys.present);
            } else {
                filled.extend(0..places.len());
            }
            filled.retain(|column| {
                let Some(cell) = rows.cell(*column) else { return false };
                let width = self.columns.len();
                self.columns[places[*column]].add(cell, rows.row.line, width);
                true
            });
            if let Some(name) = stream_column.and_then(|column| rows.cell(column)) {
                let stream = self.stream(&name.text(), rows)?;
                stream.extend(filled.iter().map(|column| places[*column]));
            }
            self.rows += 1;
            if let Layout::Delimited(layout) = &rows.table.layout {
                self.has_short_rows |= rows.row.cells.len() < layout.columns.len();
            }
        }
        for (column, place) in places.into_iter().enumerate() {
            declare(&mut self.columns[place], rows, column);
        }
        Ok(())
    }

    /// The time, if rows have one, is the first column.
    fn read_fincos(&mut self, rows: &mut Rows<'_>) -> Result<()> {
        let time = self.place_of("", "time");
        while rows.advance()? {
            self.rows += 1;
            let (line, width) = (rows.row.line, self.columns.len());
            let mut cells = rows.row.texts().peekable();
            if let Some(cell) = cells.next_if(|cell| !cell.starts_with(FINCOS_PREFIX)) {
                self.columns[time].add(Cell::Text(cell), line, width);
            }
            let name = cells.next().and_then(|cell| cell.strip_prefix(FINCOS_PREFIX));
            // The reader reports a row without one.
            let Some(name) = name.map(str::trim) else { continue };
            self.stream(name, rows)?;
            for (number, cell) in (1..).zip(cells) {
                let place = self.place_of(&format!("{number} {name}"), &format!("field{number}"));
                self.columns[place].add(Cell::Text(cell), line, width);
                self.streams[name].insert(place);
            }
        }
        Ok(())
    }

    fn stream(&mut self, name: &str, rows: &Rows<'_>) -> Result<&mut BTreeSet<usize>> {
        if !self.streams.contains_key(name) {
            if self.streams.len() == MOST_STREAMS {
                let remedy = "name a column that has a few types of event";
                return Err(rows.error(format!("there are over {MOST_STREAMS} streams; {remedy}")));
            }
            self.streams.insert(name.to_string(), BTreeSet::new());
        }
        Ok(&mut self.streams[name])
    }
}

/// Adds what the format itself says of a column, once all rows have been read.
fn declare(found: &mut Column, rows: &Rows<'_>, column: usize) {
    match &rows.table.layout {
        Layout::JsonLines | Layout::Json { .. } => found.is_text |= rows.keys.had_string[column],
        Layout::Zeek(preamble) => match preamble.types.get(column).map(String::as_str) {
            Some("bool") => found.bools = found.values,
            Some(ty) => found.is_text |= !ZEEK_NUMBERS.contains(&ty),
            None => {}
        },
        Layout::Columnar(schema) => {
            found.is_text |= found.has_text_cells;
            found.unreadable = found.unreadable.take().or(schema.unreadable[column].clone());
        }
        Layout::Delimited(_) | Layout::Fincos(_) => {}
    }
}
