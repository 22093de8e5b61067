//! JSON objects as rows. A nested object's keys are columns too, named as in `user.id`.

use std::fmt::{self, Display, Write};

use anyhow::Result;
use foldhash::HashMap;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::json_array::Records;
use super::json_words::{Numbers, non_finite_as_null};
use super::lines::Lines;
use super::row::Row;
use crate::events::limits;

/// The columns met so far.
#[derive(Default)]
pub struct Keys {
    pub names: Vec<String>,
    /// For each, whether it has held a JSON string.
    pub had_string: Vec<bool>,
    columns: HashMap<String, usize>,
    /// For each, the number of the last record that had it.
    last_records: Vec<u64>,
    records: u64,
    rounds_numbers: bool,
    /// The columns of the current row, so that clearing it costs no more than filling it.
    pub present: Vec<usize>,
    path: String,
    name_bytes: usize,
}

impl Keys {
    pub fn new(rounds_numbers: bool) -> Keys {
        Keys { rounds_numbers, ..Keys::default() }
    }
}

/// Reads the next line of JSON Lines that is not blank, if there is one.
pub fn read_line(lines: &mut Lines, keys: &mut Keys, row: &mut Row) -> Result<bool> {
    const REMEDY: &str = "each line must hold one whole JSON object, unless `format` is \"json\"";
    while lines.advance()? {
        let line = lines.line.trim_start();
        if line.is_empty() {
            continue;
        }
        row.line = lines.number;
        if !line.starts_with('{') {
            let fault = format!("this is not JSON Lines; {REMEDY}, and `skip_lines` skips a title");
            return Err(lines.error(row.line, fault));
        }
        flatten(&lines.line, keys, row).map_err(|error| {
            let (column, fault) = (error.column(), without_place(&error));
            lines.error(row.line, format!("at column {column}, {fault}; {REMEDY}"))
        })?;
        return Ok(true);
    }
    Ok(false)
}

/// Reads the next record of JSON, if there is one.
pub fn read_record(records: &mut Records, keys: &mut Keys, row: &mut Row) -> Result<bool> {
    let Some((line, text)) = records.next()? else { return Ok(false) };
    row.line = line;
    flatten(text, keys, row).map_err(|error| {
        let line = line + error.line().saturating_sub(1) as u64;
        records.lines.error(line, format!("{}; mend the JSON", without_place(&error)))
    })?;
    Ok(true)
}

fn without_place(error: &serde_json::Error) -> String {
    let whole = error.to_string();
    whole.rsplit_once(" at line ").map_or(&*whole, |(fault, _)| fault).to_string()
}

/// Makes one object the current row.
fn flatten(text: &str, keys: &mut Keys, row: &mut Row) -> serde_json::Result<()> {
    row.text.clear();
    keys.present.drain(..).for_each(|column| row.cells[column] = None);
    keys.path.clear();
    keys.records += 1;
    let text = non_finite_as_null(text);
    let mut json = serde_json::Deserializer::from_str(&text);
    Flatten { keys, row, numbers: &mut Numbers::new(&text) }.deserialize(&mut json)?;
    json.end()
}

/// Stores a value in the column of the current path.
struct Flatten<'a, 'text> {
    keys: &'a mut Keys,
    row: &'a mut Row,
    numbers: &'a mut Numbers<'text>,
}

impl Flatten<'_, '_> {
    fn store<E: de::Error>(self, value: Option<&dyn Display>, is_string: bool) -> Result<(), E> {
        let Flatten { keys, row, .. } = self;
        let column = keys.columns.get(&keys.path).copied().unwrap_or_else(|| {
            keys.columns.insert(keys.path.clone(), keys.names.len());
            keys.names.push(keys.path.clone());
            keys.name_bytes += keys.path.len();
            keys.had_string.push(false);
            keys.last_records.push(0);
            row.cells.push(None);
            keys.names.len() - 1
        });
        if column >= limits::COLUMNS || keys.name_bytes > limits::ROW_BYTES {
            let (most, mib) = (limits::COLUMNS, limits::ROW_BYTES >> 20);
            return Err(E::custom(format!("the file has over {most} keys, or {mib} MiB of them")));
        }
        if std::mem::replace(&mut keys.last_records[column], keys.records) == keys.records {
            let key = crate::text::excerpt(&keys.path, 60);
            return Err(E::custom(format!("the key `{key}` stands twice")));
        }
        if let Some(value) = value {
            let start = row.text.len();
            write!(row.text, "{value}").map_err(E::custom)?;
            row.cells[column] = Some(start..row.text.len());
            keys.had_string[column] |= is_string;
            keys.present.push(column);
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Flatten<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Flatten<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.store(None, false)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<(), E> {
        self.store(Some(&flag), false)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.numbers.pass(1);
        self.store(Some(&number), false)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.numbers.pass(1);
        self.store(Some(&number), false)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        // A time in seconds with nine decimals has more digits than a float holds.
        let written = self.numbers.next_written();
        let digits = written.bytes().take_while(|byte| !matches!(byte, b'e' | b'E'));
        let is_long = digits.filter(u8::is_ascii_digit).count() > f64::DIGITS as usize;
        if is_long && !self.keys.rounds_numbers && written.parse() == Ok(number) {
            return self.store(Some(&written), false);
        }
        self.store(Some(&format_args!("{number:?}")), false)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.store(Some(&text), true)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        let list = serde_json::Value::deserialize(SeqAccessDeserializer::new(items))?;
        self.numbers.pass(count_numbers(&list));
        self.store(Some(&list), true)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        if !self.keys.path.is_empty() {
            self.keys.path.push('.');
        }
        let parent_len = self.keys.path.len();
        while entries.next_key_seed(Append(&mut self.keys.path))?.is_some() {
            entries.next_value_seed(Flatten {
                keys: self.keys,
                row: self.row,
                numbers: self.numbers,
            })?;
            self.keys.path.truncate(parent_len);
        }
        Ok(())
    }
}

fn count_numbers(value: &serde_json::Value) -> usize {
    match value {
        serde_json::Value::Array(items) => items.iter().map(count_numbers).sum(),
        serde_json::Value::Object(entries) => entries.values().map(count_numbers).sum(),
        other => usize::from(other.is_number()),
    }
}

/// Appends a key to the path without a string of its own.
struct Append<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for Append<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for Append<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<(), E> {
        self.0.push_str(key);
        Ok(())
    }
}
