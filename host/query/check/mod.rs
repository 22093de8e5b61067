//! Resolves names and checks types, from [`syntax`] to a [`Network`].

mod aggregate;
mod body;
mod call;
mod expression;
mod items;
mod navigation;
mod pattern;
mod row_pattern;
mod scope;
mod types;
mod window;

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt};

use super::error::{Fault, QueryError, shown};
use super::parse::parse;
use super::plan::{Body, Network, Query, Source};
use super::{limits, syntax};
use crate::model::Stream;
use crate::text::suggest;
use items::Checked;
use scope::Side;

/// A query as a workload declares it.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub text: String,
    pub emit: bool,
    /// Counted from the workload's earliest event, as is `stop_ns`.
    pub start_ns: Option<i64>,
    pub stop_ns: Option<i64>,
}

impl From<&Query> for Declaration {
    fn from(query: &Query) -> Declaration {
        let &Query { emit, start_ns, stop_ns, .. } = query;
        Declaration { name: query.name.clone(), text: query.text.clone(), emit, start_ns, stop_ns }
    }
}

/// Parses and checks queries.
///
/// # Errors
/// The first query that is malformed, ill-typed or over a limit, whose name is empty or taken, or
/// that reads anything but a stream or an earlier query.
pub fn check(streams: Vec<Stream>, declarations: &[Declaration]) -> Result<Network, QueryError> {
    let mut catalog = Catalog::new(&streams, declarations)?;
    let mut network = Network { streams: streams.clone(), queries: Vec::new() };
    let mut depths = Vec::new();
    for (id, declaration) in declarations.iter().enumerate() {
        let Declaration { name, text, .. } = declaration;
        let query = catalog
            .check(&network, declaration)
            .map_err(|fault| QueryError::at(id, name, text, &fault))?;
        let feeders = query.sources().into_iter().filter_map(Source::query);
        let depth = 1 + feeders.map(|feeder| depths[feeder]).max().unwrap_or(0);
        if depth > limits::NETWORK_DEPTH {
            let message = format!(
                "it ends a chain of more than {} queries; merge some of them",
                limits::NETWORK_DEPTH
            );
            return Err(QueryError::whole(id, name, &message));
        }
        depths.push(depth);
        network.queries.push(query);
    }
    Ok(network)
}

/// Every name that a query could read.
struct Catalog<'a> {
    sources: HashMap<&'a str, Source>,
    declarations: &'a [Declaration],
    copied_columns: usize,
    /// For each query so far, whether its results can come after events with later times.
    is_late: Vec<bool>,
}

impl<'a> Catalog<'a> {
    fn new(streams: &'a [Stream], declarations: &'a [Declaration]) -> Result<Self, QueryError> {
        let mut sources = HashMap::with_capacity(streams.len() + declarations.len());
        sources
            .extend(streams.iter().zip(0..).map(|(stream, id)| (&*stream.name, Source::Raw(id))));
        for (id, Declaration { name, .. }) in declarations.iter().enumerate() {
            let message = match sources.insert(name, Source::Derived(id as u32)) {
                Some(Source::Raw(_)) => "a stream has the same name; rename one of them",
                Some(Source::Derived(_)) => {
                    "an earlier query has the same name; rename one of them"
                }
                None if name.is_empty() => "the name is empty; give it one",
                None => continue,
            };
            return Err(QueryError::whole(id, name, message));
        }
        Ok(Catalog { sources, declarations, copied_columns: 0, is_late: Vec::new() })
    }

    /// Checks the next query of the network.
    fn check(&mut self, network: &Network, declaration: &Declaration) -> Result<Query, Fault> {
        let Declaration { name, text, emit, start_ns, stop_ns } = declaration.clone();
        let written = parse(&text)?;
        let mut sides = Vec::new();
        for written in written.sources() {
            let source = self.resolve(network, &written.stream)?;
            sides.push(Side { written, source, fields: network.fields(source) });
        }
        self.count_copies(&written, &sides)?;
        let Checked { body, columns, aggregates } = match &written {
            syntax::Query::Select(branches) => body::select(branches, &sides),
            syntax::Query::Window(written) => window::check(written, &sides),
            syntax::Query::Join(written) => body::join(written, &sides),
            syntax::Query::Pattern(written) => pattern::check(written, &sides),
            syntax::Query::RowPattern(written) => row_pattern::check(written, &sides, network),
        }?;
        let own_texts = Vec::new();
        let query =
            Query { name, text, columns, aggregates, body, emit, start_ns, stop_ns, own_texts };
        self.check_lateness(&query, &sides)?;
        Ok(query)
    }

    /// A row pattern may decide a match late, so only a query that needs no order can read one.
    fn check_lateness(&mut self, query: &Query, sides: &[Side]) -> Result<(), Fault> {
        let late_side =
            sides.iter().find(|side| side.source.query().is_some_and(|read| self.is_late[read]));
        if let Some(side) = late_side
            && (!query.is_stateless() || query.stop_ns.is_some())
        {
            let stream = &side.written.stream;
            return stream.place.fault(format!(
                "{} comes from a row pattern, whose matches may be known only later, so only a \
                 select with no THROTTLE or `stop` can read it; to build on a sequence, \
                 state it with FROM PATTERN",
                shown(&stream.text)
            ));
        }
        self.is_late.push(late_side.is_some() || matches!(query.body, Body::RowPattern(_)));
        Ok(())
    }

    fn count_copies(&mut self, written: &syntax::Query, sides: &[Side]) -> Result<(), Fault> {
        let lists: Vec<&syntax::Items> = match written {
            syntax::Query::Select(branches) => branches.iter().map(|each| &each.items).collect(),
            syntax::Query::Window(window) => vec![&window.select.items],
            _ => Vec::new(),
        };
        for (items, side) in lists.into_iter().zip(sides).filter(|(items, _)| items.list.is_none())
        {
            self.copied_columns += side.fields.len();
            if self.copied_columns > limits::COPIED_COLUMNS {
                return items.place.fault(format!(
                    "`*` stands for over {} columns in all queries together; list those needed",
                    limits::COPIED_COLUMNS
                ));
            }
        }
        Ok(())
    }

    fn resolve(&self, network: &Network, name: &syntax::Name) -> Result<Source, Fault> {
        let reader = network.queries.len();
        let message = match self.sources.get(&*name.text) {
            Some(&Source::Derived(read)) if read as usize >= reader => {
                self.out_of_order(reader, read as usize)
            }
            Some(&source) => return Ok(source),
            None => {
                let streams = network.streams.iter().map(|stream| &*stream.name);
                let known = streams.chain(network.queries.iter().map(|query| &*query.name));
                let remedy = suggest(&name.text, known);
                format!("there is no stream or query {}; {remedy}", shown(&name.text))
            }
        };
        name.place.fault(message)
    }

    /// Why `reader` cannot read `read`, which is not declared before it.
    fn out_of_order(&self, reader: usize, read: usize) -> String {
        const MOST_LISTED: usize = 20;
        let name = |id: usize| shown(&self.declarations[id].name);
        let Some(path) = self.shortest_path(read, reader) else {
            return format!(
                "{} is declared later; declare it earlier than {}",
                name(read),
                name(reader)
            );
        };
        let mut names: Vec<String> = [reader].into_iter().chain(path).map(name).collect();
        if names.len() > MOST_LISTED {
            names.splice(MOST_LISTED - 2..names.len() - 1, ["...".to_string()]);
        }
        format!("queries cannot read each other in a cycle: {}; break it", names.join(" -> "))
    }

    /// The queries from `from` to `to`, each of which reads the next.
    fn shortest_path(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let mut reached_from = HashMap::from_iter([(from, None)]);
        let mut queue = VecDeque::from([from]);
        while let Some(id) = queue.pop_front() {
            if id == to {
                let mut path: Vec<_> =
                    std::iter::successors(Some(to), |id| reached_from[id]).collect();
                path.reverse();
                return Some(path);
            }
            // A query that does not parse gets its own error in its turn.
            let Ok(written) = parse(&self.declarations[id].text) else { continue };
            for source in written.sources() {
                if let Some(&Source::Derived(read)) = self.sources.get(&*source.stream.text) {
                    reached_from.entry(read as usize).or_insert_with(|| {
                        queue.push_back(read as usize);
                        Some(id)
                    });
                }
            }
        }
        None
    }
}
