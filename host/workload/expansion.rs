//! Works out all of a workload's templates, and makes the copies that `count` asks for.

use super::definition::DEFAULT_SEED;
use super::limits;
use super::template::{Observer, Templates};
use crate::document::{Kind, Node, Parsed};
use crate::events::source;

const SETTINGS: [&str; 6] =
    ["description", "max_delay", "heartbeat", "batch_size", "stream", "pace"];
const SECTIONS: [&str; 5] = ["params", "choices", "let", "source", "query"];
/// Enough for the deepest template that the limits allow, whatever stack the caller has.
const STACK_BYTES: usize = 64 << 20;

/// Whether the `[[source]]` tables are wanted. The queries can be checked without them.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Sources {
    Parsed,
    Skipped,
}

/// A workload with no templates left in it.
pub struct Expansion<'a> {
    pub seed: i64,
    /// A table of the top-level keys, `[stream]` and `[pace]`.
    pub settings: Node,
    pub time_columns: Vec<TimeColumns>,
    pub sources: Vec<Replica<'a>>,
    pub queries: Vec<Replica<'a>>,
}

/// One of the tables that a `[[source]]` or a `[[query]]` stands for.
pub struct Replica<'a> {
    pub written: &'a Node,
    /// The written table's place in its list.
    pub number: usize,
    /// The value of `i`, where it has a `count`.
    pub index: Option<u64>,
    pub expanded: Node,
}

/// The columns that a source or a phase reads its times from.
pub struct TimeColumns {
    pub columns: Vec<String>,
    /// None where it may feed any stream.
    pub streams: Option<Vec<String>>,
}

/// Runs work that expands or reads deeply nested values.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let outcome = thread.spawn_scoped(scope, work)?.join();
        Ok(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

impl<'a> Expansion<'a> {
    pub fn of(
        root: &'a Node,
        params: &[Node],
        wanted: Sources,
        observer: Observer,
    ) -> Parsed<Expansion<'a>> {
        root.allow(&[&SETTINGS[..], &SECTIONS].concat())?;
        let seed = match params.iter().find(|param| &*param.key == "seed") {
            Some(seed) => seed.int()?,
            None => DEFAULT_SEED,
        };
        let mut templates = Templates::new(seed, observer);
        for param in params {
            templates.define(param);
        }
        for value in root.read("let", Node::entries)?.unwrap_or_default() {
            if params.iter().any(|param| param.key == value.key) {
                return Err(value.fault(format!("`{}` is a param already; rename one", value.key)));
            }
            let value = templates.expand(value, &format!("let {}", value.key), None)?;
            templates.define(&value);
        }
        let mut settings = Vec::new();
        for setting in SETTINGS.iter().filter_map(|key| root.get(key)) {
            settings.push(templates.expand(setting, &setting.key, None)?);
        }
        Ok(Expansion {
            seed,
            settings: root.with(Kind::Table(settings)),
            time_columns: time_columns(root, &mut templates),
            sources: match wanted {
                Sources::Parsed => replicas(root.list("source"), limits::SOURCES, &mut templates)?,
                Sources::Skipped => Vec::new(),
            },
            queries: replicas(root.list("query"), limits::QUERIES, &mut templates)?,
        })
    }
}

/// Faults are left for the sources to report.
fn time_columns(root: &Node, templates: &mut Templates) -> Vec<TimeColumns> {
    let mut found = Vec::new();
    for source in root.list("source") {
        for table in source.list("phase").iter().chain([source]) {
            let mut texts = |key: &str| {
                let written = table.get(key).or(source.get(key))?;
                templates.expand(written, key, Some(0)).ok()?.texts().ok()
            };
            if let Some(columns) = texts("time") {
                found.push(TimeColumns { columns, streams: texts("stream") });
            }
        }
    }
    found
}

/// Each table of a list, expanded, as many times as its `count` and `when` say.
fn replicas<'a>(
    tables: &'a [Node],
    most: u64,
    templates: &mut Templates,
) -> Parsed<Vec<Replica<'a>>> {
    let mut replicas = Vec::new();
    for (number, table) in tables.iter().enumerate() {
        // A template in its place could give a `count` or a `when` too late to be heeded.
        table.entries()?;
        let purpose = format!("{} {number}", table.key);
        let mut expand =
            |key: &Node| templates.expand(key, &format!("{purpose} {}", key.key), None);
        if table.read("when", |when| expand(when)?.flag())? == Some(false) {
            continue;
        }
        let count = table.read("count", |count| expand(count)?.count(0..=most))?;
        if replicas.len() as u64 + count.unwrap_or(1) > most {
            return Err(table.fault(format!("a workload has at most {most} of [[{}]]", table.key)));
        }
        for index in 0..count.unwrap_or(1) {
            let index = count.map(|_| index);
            let expanded = templates.expand(table, &purpose, index)?;
            templates.charge(table, source::inherited_bytes(&expanded))?;
            replicas.push(Replica { written: table, number, index, expanded });
        }
    }
    Ok(replicas)
}
