//! A small workload with inline events, in a form that can be cut down.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use include_dir::{Dir, include_dir};
use toml::{Table, Value};

use crate::format::Cut;
use crate::model::Expected;
use crate::oracle::{Oracle, OracleLimit};
use crate::query::{Network, Source};
use crate::workload::Definition;
use crate::workload::Input;

static FIXED: Dir = include_dir!("$CARGO_MANIFEST_DIR/workloads/cases");

/// A case is small: one whose state or answer passes these is not used.
const MOST_STATE_BYTES: usize = 2 << 20;
const MOST_RESULTS: usize = 10_000;
/// A case with very many events may have this many results for each.
const MOST_RESULTS_PER_EVENT: usize = 4;

/// More than the largest batch that is tried, and no round number.
const LONG_EVENTS: usize = 20_011;
const LONG_WORKLOAD: &str = r#"
stream.A = { key = "string", n = "int", x = "float" }
stream.B = { key = "string", n = "int", x = "float" }
source = [{ stream_column = "stream", time = "time", time_unit = "ms", csv = "stream,time,key,n,x" }]
query = [
    { name = "select", text = "SELECT key, n, x, n > 9 FROM A WHERE n <> 3" },
    { name = "window", text = "SELECT key, sum(n) FROM A WINDOW SLIDING 3 EVENTS GROUP BY key" },
    { name = "join", text = "SELECT a.n, b.x FROM A a JOIN B b ON a.key = b.key WITHIN 8ms" },
    { name = "pattern", text = "SELECT a.n, b.n FROM PATTERN A a -> B b PARTITION BY key WITHIN 20ms" },
]
"#;

#[derive(Debug, thiserror::Error)]
#[error("its state or its answer is too large for a case")]
pub(super) struct TooLarge;

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: String,
    /// The workload without its queries and its CSV.
    pub(super) settings: Table,
    pub(super) header: String,
    pub(super) rows: Vec<String>,
    pub(super) queries: Vec<Table>,
}

/// A case that is ready to run, with the oracle's answer.
pub struct Prepared {
    pub input: Input,
    pub network: Network,
    pub due: Vec<Expected>,
}

impl Case {
    /// The cases of `workloads/cases`, by name.
    pub fn fixed() -> Vec<Case> {
        let workloads = FIXED.files().filter_map(|file| {
            Some((file.path().to_str()?.strip_suffix(".toml")?, file.contents_utf8()?))
        });
        workloads
            .map(|(name, text)| {
                Case::parse(name, text).expect("a fixed case has inline events and queries")
            })
            .collect()
    }

    /// Fills a whole batch with events that mostly give results, which no other case does. So it
    /// meets the ends of an engine's buffers.
    pub fn long() -> Case {
        let row = |n: usize| {
            let stream = if n.is_multiple_of(7) { "B" } else { "A" };
            let x = if n.is_multiple_of(61) { String::new() } else { format!("{}.25", n % 1000) };
            format!("{stream},{n},k{},{n},{x}", n % 3)
        };
        let case = Case::parse("long", LONG_WORKLOAD).expect("it has inline events and queries");
        Case { rows: (0..LONG_EVENTS).map(row).collect(), ..case }
    }

    /// Reads a workload with one source, whose CSV is inline and has one event on each line.
    pub(super) fn parse(name: &str, text: &str) -> Option<Case> {
        let mut settings: Table = text.parse().ok()?;
        let queries = settings.remove("query")?.try_into().ok()?;
        let csv = settings.get_mut("source")?.get_mut(0)?.as_table_mut()?.remove("csv")?;
        let mut lines = csv.as_str()?.lines().map(String::from);
        Some(Case {
            name: name.to_string(),
            settings,
            header: lines.next()?,
            rows: lines.collect(),
            queries,
        })
    }

    /// As a workload file.
    pub fn text(&self) -> String {
        let csv = [&self.header].into_iter().chain(&self.rows).map(|line| format!("{line}\n"));
        let mut workload = self.settings.clone();
        if let Some(source) = workload["source"][0].as_table_mut() {
            source.insert("csv".into(), csv.collect::<String>().into());
        }
        workload.insert("query".into(), self.queries.clone().into());
        workload.to_string()
    }

    /// # Errors
    /// If it is no valid workload, or its answer is too large for a case.
    pub fn prepare(&self) -> Result<Prepared> {
        let (input, workload) =
            Input::survey(&Definition::from_text(&self.name, &self.text()), Cut::default())?;
        let most_results = MOST_RESULTS.max(MOST_RESULTS_PER_EVENT * self.rows.len());
        let mut due = Vec::new();
        Oracle::with_limit(&workload.network, input.survey.earliest_ns, MOST_STATE_BYTES)
            .each_expected(workload.batches(&input.survey, 1), |expected| {
                due.push(expected);
                ensure!(due.len() <= most_results, TooLarge);
                Ok(())
            })
            .map_err(|error| if error.is::<OracleLimit>() { TooLarge.into() } else { error })?;
        Ok(Prepared { input, network: workload.network, due })
    }

    pub(super) fn with_batch_size(&self, batch_size: usize) -> Case {
        let mut case = self.clone();
        case.settings.insert("batch_size".into(), Value::Integer(batch_size as i64));
        case
    }

    /// With only these queries, and those that they read. The network is the case's own.
    pub(super) fn with_queries(&self, network: &Network, ids: &[usize]) -> Case {
        let mut kept = BTreeSet::from_iter(ids.iter().copied());
        for (id, query) in network.queries.iter().enumerate().rev() {
            if kept.contains(&id) {
                kept.extend(query.sources().into_iter().filter_map(Source::query));
            }
        }
        Case {
            queries: kept.into_iter().map(|id| self.queries[id].clone()).collect(),
            ..self.clone()
        }
    }
}
