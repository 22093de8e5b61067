//! From a definition to a workload: params, streams, sources, queries and pace.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;

use super::definition::{Definition, path_params};
use super::expansion::{Expansion, Replica, Sources, TimeColumns, on_large_stack};
use super::template::is_template;
use super::{Pace, Tempo, Workload, limits, trial};
use crate::document::{Kind, Node, Parsed};
use crate::events::limits::GENERATED_EVENTS;
use crate::events::setting::Setting;
use crate::events::source::Source;
use crate::files::sha256;
use crate::format::Cut;
use crate::model::{Field, Stream, Type};
use crate::query::{self, Declaration, Network};

const DEFAULT_BATCH_SIZE: usize = 1_000;
const QUERY_KEYS: [&str; 8] = ["name", "text", "count", "when", "emit", "start", "stop", "own"];
const TYPES: [(&str, Type); 5] = [
    ("int", Type::Int),
    ("float", Type::Float),
    ("string", Type::String),
    ("bool", Type::Bool),
    ("time", Type::Int),
];

impl Workload {
    /// Expands the templates, checks the queries and finds the header of each file.
    ///
    /// # Errors
    /// Names the line and column of whatever is unsound, or the param that `set` gets wrong.
    pub fn load(definition: &Definition) -> Result<Workload> {
        Workload::load_with(definition, Sources::Parsed)
    }

    /// # Errors
    /// As [`Workload::load`].
    pub fn load_cut(definition: &Definition, cut: Cut) -> Result<Workload> {
        Ok(Workload::load(definition)?.cut_to(cut))
    }

    /// Only the streams and queries, for which no file is opened.
    ///
    /// # Errors
    /// As [`Workload::load`].
    pub fn load_network(definition: &Definition, cut: Cut) -> Result<Network> {
        Ok(Workload::load_with(definition, Sources::Skipped)?.cut_to(cut).network)
    }

    fn cut_to(mut self, cut: Cut) -> Workload {
        self.truncate(cut.arrivals.unwrap_or(u64::MAX));
        self.network.queries.truncate(cut.queries.unwrap_or(usize::MAX));
        if let Some(id) = cut.only_query {
            self.network.isolate(id);
        }
        self
    }

    fn load_with(definition: &Definition, wanted: Sources) -> Result<Workload> {
        let root = definition.parse()?;
        let params = definition.params(&root)?;
        trial::check(definition, &root, wanted)?;
        let built = on_large_stack(|| build(definition, &root, &params, wanted))?;
        built.map_err(|fault| definition.locate(fault))
    }

    /// The event files that it reads, each as written and as found.
    pub fn files(&self) -> Vec<(String, PathBuf)> {
        let mut files: Vec<_> = self.sources.iter().flat_map(Source::files).collect();
        files.sort();
        files.dedup();
        files
    }
}

fn build(
    definition: &Definition,
    root: &Node,
    params: &[Node],
    wanted: Sources,
) -> Parsed<Workload> {
    let expansion = Expansion::of(root, params, wanted, Box::new(|_, _| {}))?;
    let (seed, settings) = (expansion.seed, &expansion.settings);
    let mut streams = streams(settings)?;
    add_time_columns(&expansion.time_columns, &mut streams);
    let setting = Setting {
        origin: &definition.origin,
        text: &definition.text,
        base_dir: &definition.base_dir,
        stored_files: definition.files.as_ref(),
        path_params: path_params(root),
        set_params: definition.set.keys().map(String::as_str).collect(),
        encodings: &definition.encodings,
        reads_as_format_1: definition.reads_as_format_1,
        streams: &streams,
        time_fields: time_fields(settings)?,
        seed,
    };
    let (sources, sources_sha256) = match wanted {
        Sources::Parsed => sources(root, &expansion.sources, &setting)?,
        Sources::Skipped => Default::default(),
    };
    let mut pace = settings.read("pace", Pace::parse)?.unwrap_or_default();
    if pace.tempo.is_none() && sources.iter().any(Source::varies_its_rate) {
        pace.tempo = Some(Tempo::Replay { speed: 1.0 });
    }
    let batch_size = settings.read("batch_size", |size| size.count(1..=limits::BATCH_SIZE))?;
    Ok(Workload {
        description: settings.read("description", Node::text)?.unwrap_or_default(),
        params: params.iter().map(|p| Ok((p.key.to_string(), p.text()?))).collect::<Parsed<_>>()?,
        batch_size: batch_size.map_or(DEFAULT_BATCH_SIZE, |size| size as usize),
        pace,
        max_delay_ns: settings.read("max_delay", Node::duration_ns)?,
        heartbeat_ns: settings.read("heartbeat", Node::duration_ns)?.filter(|ns| *ns > 0),
        network: network(root, &expansion.queries, streams)?,
        origin: definition.origin.clone(),
        sources,
        sources_sha256,
        most_arrivals: u64::MAX,
        recording: OnceLock::new(),
    })
}

fn streams(settings: &Node) -> Parsed<Vec<Stream>> {
    let field = |field: &Node| Ok(Field { name: field.key.to_string(), ty: field.word(&TYPES)? });
    let stream = |stream: &Node| {
        let Kind::Table(fields) = &stream.kind else {
            return Err(stream.fault("a stream's fields go under its name, as in [stream.Trade]"));
        };
        if let Some(unnamed) = fields.iter().chain([stream]).find(|node| node.key.is_empty()) {
            return Err(unnamed.fault("a stream or field needs a name"));
        }
        let fields = fields.iter().map(field).collect::<Parsed<_>>()?;
        Ok(Stream { name: stream.key.to_string(), fields, time_columns: Vec::new() })
    };
    let field_count = |stream: &Node| stream.entries().map_or(0, <[Node]>::len);
    match settings.read("stream", Node::entries)? {
        Some(streams) if streams.iter().map(field_count).sum::<usize>() > limits::FIELDS => {
            let most = limits::FIELDS;
            Err(streams[0].fault(format!("streams have at most {most} fields in all; remove some")))
        }
        Some(streams) if !streams.is_empty() => streams.iter().map(stream).collect(),
        _ => Err(settings.fault(
            "the workload has no streams; add one, such as [stream.Trade] with price = \"float\"",
        )),
    }
}

/// For each stream, the places of the fields that files hold as times and queries see as ints.
fn time_fields(settings: &Node) -> Parsed<Vec<Vec<usize>>> {
    let is_time = |field: &Node| field.word(&[("time", ())]).is_ok();
    let places = |stream: &Node| {
        let fields = stream.entries()?;
        Ok((0..fields.len()).filter(|place| is_time(&fields[*place])).collect())
    };
    settings.read("stream", Node::entries)?.unwrap_or_default().iter().map(places).collect()
}

/// A row pattern's `ORDER BY` may name the column that a stream's times come from.
fn add_time_columns(all: &[TimeColumns], streams: &mut [Stream]) {
    for TimeColumns { columns, streams: fed } in all {
        for stream in streams.iter_mut() {
            if fed.as_ref().is_none_or(|names| names.contains(&stream.name)) {
                stream.time_columns.extend(columns.iter().cloned());
                stream.time_columns.dedup();
            }
        }
    }
}

/// The sources, and a hash of all that they were parsed from.
fn sources(
    root: &Node,
    replicas: &[Replica],
    setting: &Setting<'_>,
) -> Parsed<(Vec<Source>, String)> {
    let mut hash = format!("{} {:?}", setting.seed, setting.time_fields);
    let mut sources: Vec<Source> = Vec::new();
    let mut planned_events = 0.0;
    for replica in replicas {
        let (table, number) = (&replica.expanded, replica.number + 1);
        let label = match replica.index {
            None => format!("source {number}"),
            Some(index) => format!("source {number} (i = {index})"),
        };
        hash = sha256(format!("{hash} {label} {table:?}"));
        let source = Source::parse(table, label, setting)?;
        planned_events += source.planned_events();
        if planned_events > GENERATED_EVENTS as f64 {
            let most = GENERATED_EVENTS;
            let remedy = "lower `events`, `rate` or `duration`";
            return Err(table.fault(format!("a workload makes at most {most} events; {remedy}")));
        }
        sources.push(source);
    }
    if sources.is_empty() {
        let remedy = "add a [[source]] with a `file`, or with `events` to generate";
        return Err(root.fault(format!("the workload has no events; {remedy}")));
    }
    Ok((sources, hash))
}

fn network(root: &Node, replicas: &[Replica], streams: Vec<Stream>) -> Parsed<Network> {
    let (mut declarations, mut places) = (Vec::new(), Vec::new());
    let mut own_texts = Vec::new();
    for Replica { written, index, expanded: query, .. } in replicas {
        query.allow(&QUERY_KEYS)?;
        let is_templated = written.read("name", Node::text)?.is_some_and(|name| is_template(&name));
        let name = match (query.read("name", Node::text)?, index) {
            (Some(name), Some(index)) if !is_templated => format!("{name}{index}"),
            (Some(name), _) => name,
            (None, _) => format!("q{}", declarations.len()),
        };
        let text = query.get("text").ok_or_else(|| query.fault("a query needs its `text`"))?;
        let start_ns = query.read("start", Node::duration_ns)?;
        let stop_ns = query.read("stop", Node::duration_ns)?;
        if let Some(stop) = query.get("stop").filter(|_| stop_ns <= start_ns.or(Some(0))) {
            return Err(stop.expected("after `start`"));
        }
        let emit = query.read("emit", Node::flag)?.unwrap_or(true);
        let text = text.text()?.trim().to_string();
        declarations.push(Declaration { name, text, emit, start_ns, stop_ns });
        own_texts.push(query.read("own", texts_by_engine)?.unwrap_or_default());
        places.push(written.get("text").unwrap_or(written));
    }
    let mut network = query::check(streams, &declarations)
        .map_err(|error| places.get(error.query).unwrap_or(&root).fault(&error))?;
    for (query, texts) in network.queries.iter_mut().zip(own_texts) {
        query.own_texts = texts;
    }
    Ok(network)
}

/// Reads the `own.ENGINE` keys of a query.
fn texts_by_engine(own: &Node) -> Parsed<Vec<(String, String)>> {
    let Kind::Table(texts) = &own.kind else {
        return Err(own.fault("own text goes under its engine's name, as in own.esper = '...'"));
    };
    texts.iter().map(|text| Ok((text.key.to_string(), text.text()?.trim().to_string()))).collect()
}
