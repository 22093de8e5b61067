//! Works out what a file holds, from all of it, and writes a workload for it.

mod column;
mod layout;
mod starter;
mod timing;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use indexmap::IndexMap;

use self::column::Column;
use super::{Definition, Workload};
use crate::events::file::head::{FINCOS_PREFIX, Format, Head};
use crate::events::file::lines::Text;
use crate::events::file::number::Mark;
use crate::events::file::parse_separator;
use crate::events::file::place::check_rereadable;
use crate::events::file::rows::{Layout, Table};

/// What the user settles, where the file cannot. Each is the source key of the same name.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub time: Vec<String>,
    pub rate: Option<f64>,
    pub time_unit: Option<String>,
    pub time_format: Option<String>,
    pub time_zone: Option<String>,
    pub date_order: Option<String>,
    pub decimal: Option<String>,
    pub separator: Option<String>,
    pub encoding: Option<String>,
    pub skip_lines: Option<u64>,
    pub skip_rows: Vec<String>,
}

/// A workload for a file, and the guesses in it that the user should check.
pub struct Draft {
    pub text: String,
    pub warnings: Vec<String>,
}

/// The keys of the `[[source]]` table.
type Keys = IndexMap<&'static str, toml::Value>;

/// What one pass over the rows found.
struct Contents {
    streams: IndexMap<String, Vec<Column>>,
    /// In FINCoS's format, the cells that stand before `type:`.
    leading: Option<Column>,
    rows: u64,
    has_short_rows: bool,
}

/// Infers the layout, types and times of a file, and proves the workload on every row.
///
/// # Errors
/// Names the line and column of a cell that is bad, or that is ambiguous without a hint.
pub fn infer(path: &Path, hints: &Hints) -> Result<Draft> {
    check_rereadable(path).map_err(anyhow::Error::msg)?;
    let (mut keys, mut warnings) = (Keys::new(), Vec::new());
    let mut table = lay_out(path, hints, &mut keys, &mut warnings)?;
    table.skip_rows.clone_from(&hints.skip_rows);
    keys.extend(
        (!hints.skip_rows.is_empty()).then(|| ("skip_rows", hints.skip_rows.clone().into())),
    );
    let mut contents = match read(&table) {
        // Tab-separated files often have quotes that are plain text.
        Err(error) if keys.get("separator") == Some(&"\t".into()) => {
            keys.insert("quotes", false.into());
            read(&layout::without_quotes(table.clone())).map_err(|_| error)?
        }
        contents => contents?,
    };
    ensure!(contents.rows > 0, "{} has no rows to learn from; add some", table.text.name);
    if contents.has_short_rows {
        keys.insert("ragged", true.into());
        warnings.push("some rows are shorter than the header; their last cells are null".into());
    }
    let mark = decimal_mark(&contents, hints);
    if mark == Mark::Comma {
        keys.insert("decimal", ",".into());
    }
    timing::choose(&mut contents, mark, hints, &mut keys, &mut warnings)?;
    let given = [
        ("time_zone", &hints.time_zone),
        ("date_order", &hints.date_order),
        ("decimal", &hints.decimal),
        ("encoding", &hints.encoding),
    ];
    keys.extend(given.into_iter().filter_map(|(key, hint)| Some((key, hint.clone()?.into()))));

    let absolute = std::path::absolute(path)?;
    let absolute = absolute.to_str().context("the file's path is not UTF-8; rename it")?;
    let mut text = starter::input(absolute, &contents, mark, &keys, &mut warnings);
    let mut definition = Definition::from_text("the new workload", &text);
    definition.set.insert("file".into(), path.display().to_string());
    let survey = Workload::load(&definition)?.survey()?;
    text += &starter::queries(&contents, mark, &survey);
    Workload::load(&Definition { text: text.clone(), ..definition })?;
    Ok(Draft { text, warnings })
}

fn lay_out(
    path: &Path,
    hints: &Hints,
    keys: &mut Keys,
    warnings: &mut Vec<String>,
) -> Result<Table> {
    let mut text = Text::of_file(path);
    if let Some(label) = &hints.encoding {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes());
        text.encoding = Some(encoding.context("name an encoding such as windows-1250")?);
    }
    let separator = hints.separator.as_deref().map(parse_separator);
    let separator =
        separator.map(|it| it.context("a separator is one ASCII character")).transpose()?;
    let skipped = hints.skip_lines.unwrap_or(0);
    let head = Head::read(&text, skipped)?;
    let (layout, head_lines) = match head.format() {
        Format::JsonLines => (Layout::JsonLines, skipped),
        Format::Fincos => (Layout::Fincos(head.find_dialect(0, Some(','), true)), skipped),
        Format::Delimited => {
            let Some(found) = layout::find(&head, separator) else {
                bail!("{}: no row can be read; check the quotes in its first line", text.name);
            };
            return Ok(found.into_table(text, keys, warnings));
        }
    };
    keys.insert(
        "format",
        if matches!(layout, Layout::JsonLines) { "jsonl" } else { "fincos" }.into(),
    );
    keys.extend((skipped > 0).then(|| ("skip_lines", (skipped as i64).into())));
    Ok(Table { text, layout, head_lines, skip_rows: Vec::new() })
}

fn read(table: &Table) -> Result<Contents> {
    let mut rows = table.rows()?;
    let mut contents =
        Contents { streams: IndexMap::new(), leading: None, rows: 0, has_short_rows: false };
    let mut columns: Vec<Column> = Vec::new();
    while rows.advance()? {
        contents.rows += 1;
        let row = &rows.row;
        columns.extend(rows.columns()[columns.len()..].iter().map(|name| Column::new(name)));
        match table.layout {
            Layout::JsonLines => {
                for column in &rows.keys.present {
                    columns[*column].add(row.cell(*column).unwrap_or_default(), row.line);
                }
            }
            Layout::Delimited { .. } => {
                contents.has_short_rows |= row.cells.len() < columns.len();
                columns.iter_mut().zip(row.texts()).for_each(|(to, cell)| to.add(cell, row.line));
            }
            Layout::Fincos(_) => {
                let mut cells = row.texts().peekable();
                if let Some(time) = cells.next_if(|cell| !cell.starts_with(FINCOS_PREFIX)) {
                    contents.leading.get_or_insert_with(|| Column::new("time")).add(time, row.line);
                }
                let name = cells.next().and_then(|cell| cell.strip_prefix(FINCOS_PREFIX));
                let Some(name) = name else { continue };
                let columns = contents.streams.entry(name.trim().to_string()).or_default();
                for (place, cell) in cells.enumerate() {
                    if place == columns.len() {
                        columns.push(Column::new(&format!("field{}", place + 1)));
                    }
                    columns[place].add(cell, row.line);
                }
            }
        }
    }
    for (column, had_string) in columns.iter_mut().zip(&rows.keys.had_string) {
        column.is_text |= had_string;
    }
    if !matches!(table.layout, Layout::Fincos(_)) {
        contents.streams.insert("Event".to_string(), columns);
    }
    Ok(contents)
}

/// The mark under which more columns are numbers.
fn decimal_mark(contents: &Contents, hints: &Hints) -> Mark {
    let columns = || contents.streams.values().flatten();
    let numbers = |mark| columns().filter(|column| column.numbers(mark).is_some()).count();
    match hints.decimal.as_deref() {
        Some(",") => Mark::Comma,
        None if numbers(Mark::Comma) > numbers(Mark::Point) => Mark::Comma,
        _ => Mark::Point,
    }
}
