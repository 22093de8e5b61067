//! Reads a log of results, one line of JSON each, that any system may have written.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value as Json;

use crate::model::{QueryResult, Type, Value};
use crate::query::Network;
use crate::text::{excerpt, suggest};

const MOST_LINE_BYTES: usize = 64 << 20;

/// A part of a result that another system's log may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Time,
    Trigger,
    Target,
}

pub(super) struct LogReader<'a> {
    path: &'a Path,
    file: BufReader<File>,
    line_number: u64,
    network: &'a Network,
    ids: HashMap<&'a str, usize>,
    ignored: &'a [Part],
}

impl<'a> LogReader<'a> {
    pub fn open(path: &'a Path, network: &'a Network, ignored: &'a [Part]) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let ids = network
            .queries
            .iter()
            .enumerate()
            .map(|(id, query)| (query.name.as_str(), id))
            .collect();
        Ok(LogReader { path, file: BufReader::new(file), line_number: 0, network, ids, ignored })
    }

    pub fn next(&mut self) -> Result<Option<QueryResult>> {
        let mut line = Vec::new();
        loop {
            line.clear();
            self.line_number += 1;
            let place = || format!("{}, line {}", self.path.display(), self.line_number);
            let mut file = self.file.by_ref().take(MOST_LINE_BYTES as u64);
            if file.read_until(b'\n', &mut line).with_context(place)? == 0 {
                return Ok(None);
            }
            ensure!(
                line.len() < MOST_LINE_BYTES,
                "{} is 64 MiB or longer; write each result on a line of its own",
                place()
            );
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !text.is_empty() {
                return self.parse(text).map(Some).with_context(place);
            }
        }
    }

    fn parse(&self, text: &[u8]) -> Result<QueryResult> {
        let object: serde_json::Map<String, Json> =
            serde_json::from_slice(text).map_err(|error| {
                anyhow!(
                    "not a JSON object in UTF-8 ({error}); write lines as `cepbench results` does"
                )
            })?;
        let name = object
            .get("query")
            .and_then(Json::as_str)
            .context("give the query's name as `query`")?;
        let Some(&id) = self.ids.get(name) else {
            let known = self.network.queries.iter().map(|query| query.name.as_str());
            bail!("the workload has no query `{}`; {}", excerpt(name, 60), suggest(name, known));
        };
        let whole_number = |part: Part, key: &str| match object.get(key) {
            _ if self.ignored.contains(&part) => Ok(None),
            Some(Json::Null) if part == Part::Trigger => Ok(None),
            found => {
                let (least, kind) =
                    if part == Part::Time { (i64::MIN, "") } else { (0, " from 0") };
                let number = found.and_then(whole).filter(|number| *number >= least);
                number.map(Some).with_context(|| {
                    format!("`{key}` must be a whole number{kind}; if the log has none, say --ignore {key}")
                })
            }
        };
        let columns = &self.network.queries[id].columns;
        let values = object
            .get("values")
            .and_then(Json::as_array)
            .filter(|values| values.len() == columns.len());
        let values = values.with_context(|| {
            format!("`values` must be a list of {} for `{name}`", columns.len())
        })?;
        let typed = values.iter().zip(columns).zip(1..).map(|((value, column), number)| {
            let bad = || {
                format!(
                    "value {number} is {}, not of the type {}",
                    excerpt(&value.to_string(), 60),
                    column.ty
                )
            };
            typed(value, column.ty).with_context(bad)
        });
        Ok(QueryResult {
            time_ns: whole_number(Part::Time, "time")?.unwrap_or(0),
            query: id as u32,
            trigger: whole_number(Part::Trigger, "trigger")?.map(|id| id as u64),
            target: whole_number(Part::Target, "target")?.unwrap_or(0) as u64,
            values: typed.collect::<Result<_>>()?,
        })
    }
}

/// JSON has one kind of number, so `2.0` is an int, as far as a float is exact.
fn whole(value: &Json) -> Option<i64> {
    const EXACT_UP_TO: f64 = (1_u64 << 53) as f64;
    let float = value.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < EXACT_UP_TO);
    value.as_i64().or(float.map(|n| n as i64))
}

fn typed(value: &Json, ty: Type) -> Option<Value> {
    match ty {
        _ if value.is_null() => Some(Value::Null),
        Type::Int => whole(value).map(Value::Int),
        Type::Float => value.as_f64().map(Value::Float),
        Type::String => value.as_str().map(|text| Value::String(text.into())),
        Type::Bool => value.as_bool().map(Value::Bool),
    }
}
