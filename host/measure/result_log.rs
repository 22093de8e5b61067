//! Logs of results, one line of JSON each: sampling them, and checking one against the oracle.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value as Json;

use super::differ::{Differ, Side, Slice};
use super::difference::Difference;
use super::digest::Fingerprint;
use crate::model::{QueryResult, Type, Value};
use crate::oracle::Oracle;
use crate::query::Network;
use crate::text::{excerpt, suggest};
use crate::workload::{Survey, Workload};

const MOST_LINE_BYTES: u64 = 64 << 20;

/// A share of all results, chosen by their hash: every engine and the oracle log the same ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling(pub f64);

impl Sampling {
    pub const WHOLE: Sampling = Sampling(1.0);

    pub fn takes(self, result: &QueryResult) -> bool {
        self == Sampling::WHOLE
            || (Fingerprint::of_result(result).shape as f64) < self.0 * u64::MAX as f64
    }
}

/// A part of a result that another system's log may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    Time,
    Trigger,
    Target,
}

/// What a log is expected to hold.
pub struct LogCheck {
    pub sampling: Sampling,
    /// The log is any part of the answer, so only results that are not due count against it.
    pub is_partial: bool,
    pub ignored: Vec<Part>,
}

impl LogCheck {
    /// How many results the log holds, and how it differs from the oracle's answer, if it does.
    ///
    /// # Errors
    /// If the log or the input cannot be read, or the oracle meets a limit.
    pub fn run(
        &self,
        log: &Path,
        workload: &Workload,
        survey: &Survey,
    ) -> Result<(u64, Option<Difference>)> {
        let mut slices = vec![Slice::default()];
        let mut logged = 0;
        while let Some(slice) = slices.pop() {
            let mut differ = Differ::new(slice);
            let expected;
            (expected, logged) = self.compare(log, workload, survey, &mut differ)?;
            match differ.report(&workload.network, expected, logged) {
                Some(difference) if !self.is_partial => return Ok((logged, Some(difference))),
                Some(difference) if !difference.first_extra.is_empty() => {
                    return Ok((
                        logged,
                        Some(Difference { missing: 0, first_missing: Vec::new(), ..difference }),
                    ));
                }
                _ => slices.extend(slice.rest(differ.slice)),
            }
        }
        Ok((logged, None))
    }

    /// Reads the log in step with the oracle, so that little is held if it is roughly in order.
    fn compare(
        &self,
        log: &Path,
        workload: &Workload,
        survey: &Survey,
        differ: &mut Differ,
    ) -> Result<(u64, u64)> {
        let mut lines = LogReader::open(log, &workload.network, &self.ignored)?;
        let (mut expected, mut logged) = (0, 0);
        let mut add = |due: &mut Vec<QueryResult>, is_last: bool| -> Result<()> {
            for result in due.drain(..).filter(|result| self.sampling.takes(result)) {
                expected += 1;
                differ.add(Side::Oracle, blanked(result, &self.ignored))?;
            }
            while is_last || logged < expected {
                let Some(result) = lines.next()? else { break };
                logged += 1;
                differ.add(Side::Engine, result)?;
            }
            Ok(())
        };
        let mut oracle = Oracle::new(&workload.network, survey.earliest_ns);
        let mut due = Vec::new();
        for batch in workload.batches(survey, workload.batch_size.min(1000)) {
            oracle.push(&batch?, &mut |result| due.push(result))?;
            add(&mut due, false)?;
        }
        oracle.finish(&mut |result| due.push(result))?;
        add(&mut due, true)?;
        Ok((expected, logged))
    }
}

fn blanked(mut result: QueryResult, ignored: &[Part]) -> QueryResult {
    for part in ignored {
        match part {
            Part::Time => result.time_ns = 0,
            Part::Trigger => result.trigger = None,
            Part::Target => result.target = 0,
        }
    }
    result
}

struct LogReader<'a> {
    path: &'a Path,
    file: BufReader<File>,
    line_number: u64,
    network: &'a Network,
    ids: HashMap<&'a str, usize>,
    ignored: &'a [Part],
}

impl<'a> LogReader<'a> {
    fn open(path: &'a Path, network: &'a Network, ignored: &'a [Part]) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            file.metadata()?.is_file(),
            "{} may be read more than once; save it as a file",
            path.display()
        );
        let ids = network
            .queries
            .iter()
            .enumerate()
            .map(|(id, query)| (query.name.as_str(), id))
            .collect();
        Ok(LogReader { path, file: BufReader::new(file), line_number: 0, network, ids, ignored })
    }

    fn next(&mut self) -> Result<Option<QueryResult>> {
        let mut line = Vec::new();
        loop {
            line.clear();
            self.line_number += 1;
            let place = || format!("{}, line {}", self.path.display(), self.line_number);
            if self
                .file
                .by_ref()
                .take(MOST_LINE_BYTES)
                .read_until(b'\n', &mut line)
                .with_context(place)?
                == 0
            {
                return Ok(None);
            }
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
            found => found.and_then(Json::as_i64).map(Some).with_context(|| {
                format!("`{key}` must be a whole number; if the log has none, say --ignore {key}")
            }),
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

/// JSON has one kind of number, so `2` is a float where one is due, and `2.0` an int.
fn typed(value: &Json, ty: Type) -> Option<Value> {
    const EXACT_UP_TO: f64 = (1_u64 << 53) as f64;
    let whole =
        || value.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < EXACT_UP_TO).map(|n| n as i64);
    match ty {
        _ if value.is_null() => Some(Value::Null),
        Type::Int => value.as_i64().or_else(whole).map(Value::Int),
        Type::Float => value.as_f64().map(Value::Float),
        Type::String => value.as_str().map(|text| Value::String(text.into())),
        Type::Bool => value.as_bool().map(Value::Bool),
    }
}
