//! JSON Lines as rows. A nested object's keys are columns too, named as in `user.id`.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use anyhow::Result;
use foldhash::HashMap;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::lines::Lines;
use super::rows::Row;
use crate::events::limits;

/// The columns met so far.
#[derive(Default)]
pub struct Keys {
    pub names: Vec<String>,
    /// For each, whether it has held a JSON string.
    pub had_string: Vec<bool>,
    columns: HashMap<String, usize>,
    /// For each, the last line that had it.
    last_lines: Vec<u64>,
    /// The columns of the current row, so that clearing it costs no more than filling it.
    pub present: Vec<usize>,
    path: String,
    name_bytes: usize,
}

/// Reads the next line that is not blank, if there is one.
pub fn read(lines: &mut Lines, keys: &mut Keys, row: &mut Row) -> Result<bool> {
    while lines.advance()? {
        let line = lines.line.trim_start();
        if line.is_empty() {
            continue;
        }
        if !line.starts_with('{') {
            let remedy = "each line must hold one whole object; `jq -c '.[]'` converts an array, \
                          and `skip_lines` skips a title";
            return Err(lines.error(lines.number, format!("this is not JSON Lines: {remedy}")));
        }
        row.line = lines.number;
        row.text.clear();
        keys.present.drain(..).for_each(|column| row.cells[column] = None);
        keys.path.clear();
        let line = nan_as_null(&lines.line);
        let mut json = serde_json::Deserializer::from_str(&line);
        Flatten { keys, row }.deserialize(&mut json).and_then(|()| json.end()).map_err(
            |error| {
                let (whole, column) = (error.to_string(), error.column());
                let fault = whole.rsplit_once(" at line ").map_or(&*whole, |(fault, _)| fault);
                let remedy = "each line must hold one whole JSON object";
                lines.error(lines.number, format!("at column {column}, {fault}; {remedy}"))
            },
        )?;
        return Ok(true);
    }
    Ok(false)
}

/// Python writes a missing number as a bare `NaN`, which is not JSON.
fn nan_as_null(line: &str) -> Cow<'_, str> {
    if !line.contains("NaN") {
        return Cow::Borrowed(line);
    }
    let (mut mended, mut in_string, mut is_escaped) = (String::new(), false, false);
    for c in line.chars() {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        mended.push(c);
        if !in_string && mended.ends_with("NaN") {
            mended.replace_range(mended.len() - 3.., "null");
        }
    }
    Cow::Owned(mended)
}

/// Stores a value in the column of the current path.
struct Flatten<'a> {
    keys: &'a mut Keys,
    row: &'a mut Row,
}

impl Flatten<'_> {
    fn store<E: de::Error>(self, value: Option<&dyn Display>, is_string: bool) -> Result<(), E> {
        let Flatten { keys, row } = self;
        let column = keys.columns.get(&keys.path).copied().unwrap_or_else(|| {
            keys.columns.insert(keys.path.clone(), keys.names.len());
            keys.names.push(keys.path.clone());
            keys.name_bytes += keys.path.len();
            keys.had_string.push(false);
            keys.last_lines.push(0);
            row.cells.push(None);
            keys.names.len() - 1
        });
        if column >= limits::COLUMNS || keys.name_bytes > limits::ROW_BYTES {
            let (most, mib) = (limits::COLUMNS, limits::ROW_BYTES >> 20);
            return Err(E::custom(format!("the file has over {most} keys, or {mib} MiB of them")));
        }
        if std::mem::replace(&mut keys.last_lines[column], row.line) == row.line {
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

impl<'de> DeserializeSeed<'de> for Flatten<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Flatten<'_> {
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
        self.store(Some(&number), false)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.store(Some(&number), false)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.store(Some(&format_args!("{number:?}")), false)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.store(Some(&text), true)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        let list = serde_json::Value::deserialize(SeqAccessDeserializer::new(items))?;
        self.store(Some(&list), true)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        if !self.keys.path.is_empty() {
            self.keys.path.push('.');
        }
        let parent_len = self.keys.path.len();
        while entries.next_key_seed(Append(&mut self.keys.path))?.is_some() {
            entries.next_value_seed(Flatten { keys: self.keys, row: self.row })?;
            self.keys.path.truncate(parent_len);
        }
        Ok(())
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
