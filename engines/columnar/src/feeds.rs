//! The filters and expressions that the operators with state share, stream by stream.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use cepbench_sdk::queries::{Expr, Operation, Query, Source, ValueType};

use crate::column::gather;
use crate::expr::{Evaluator, Graph, Id, Op, raw_leaf};
use crate::index::{Condition, FilterId, Index};
use crate::keys::{Code, Keys};
use crate::table::Table;

/// The events of one stream that pass one filter, and the key of each.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feed {
    pub stream: usize,
    filter: FilterId,
    pub key: Vec<Id>,
}

pub struct Feeds {
    /// These two are by stream number. The raw streams come first, and then the derived ones.
    streams: Vec<(Graph, Index)>,
    schemas: Vec<(Source, Box<[ValueType]>)>,
    /// By query, the number of its derived stream.
    derived: BTreeMap<u32, usize>,
    /// By query, the streams and filters that it uses.
    held: BTreeMap<u32, Vec<(usize, FilterId)>>,
}

/// One stream's settled events in one call.
pub struct Input<'a> {
    pub values: Evaluator<'a>,
    pub places: &'a [u64],
    index: &'a Index,
    /// Each row's place, counted from the call's first.
    all_offsets: OnceCell<Vec<u32>>,
    /// As [`Inputs::offsets`] and [`Inputs::codes`] have made them.
    offsets: RefCell<BTreeMap<FilterId, Rc<Vec<u32>>>>,
    codes: RefCell<BTreeMap<Feed, Rc<Vec<Code>>>>,
}

impl Input<'_> {
    pub fn all_rows(&self) -> &[u32] {
        self.index.all(self.values.rows())
    }
}

pub struct Inputs<'a> {
    /// By stream number.
    streams: Vec<Option<Input<'a>>>,
    pub watermark_ns: i64,
    /// Whether the input has ended.
    pub is_last: bool,
    /// The lowest place in this call.
    pub first_place: u64,
}

impl<'a> Inputs<'a> {
    pub fn stream(&self, stream: usize) -> Option<&Input<'a>> {
        self.streams[stream].as_ref()
    }

    /// The places of a feed's events, counted from `first_place`.
    pub fn offsets(&self, feed: &Feed) -> Rc<Vec<u32>> {
        let Some((input, selection)) = self.of(feed) else { return Rc::default() };
        Rc::clone(input.offsets.borrow_mut().entry(feed.filter).or_insert_with(|| {
            let mut offsets = vec![0; selection.len()];
            let offset = |place: &u64| (place - self.first_place) as u32;
            let all = input.all_offsets.get_or_init(|| input.places.iter().map(offset).collect());
            gather::values(all, selection, &mut offsets);
            Rc::new(offsets)
        }))
    }

    /// The codes of the keys of a feed's events.
    pub fn codes(&self, feed: &Feed) -> Rc<Vec<Code>> {
        let Some((input, selection)) = self.of(feed) else { return Rc::default() };
        Rc::clone(input.codes.borrow_mut().entry(feed.clone()).or_insert_with(|| {
            let mut codes = vec![Code::NOTHING; selection.len()];
            let room = codes.as_mut_slice();
            Keys::at(&input.values, &feed.key, selection).for_each(|row, code| room[row] = code);
            Rc::new(codes)
        }))
    }

    /// None if the feed has no event in this call.
    pub fn of(&self, feed: &Feed) -> Option<(&Input<'a>, &'a [u32])> {
        let input = self.stream(feed.stream)?;
        let selection = input.index.selection(feed.filter);
        (!selection.is_empty()).then_some((input, selection))
    }
}

impl Feeds {
    pub fn new(raw_types: &[Vec<ValueType>]) -> Feeds {
        let schemas = (0..).zip(raw_types).map(|(it, types)| (Source::Raw(it), types[..].into()));
        Feeds {
            streams: raw_types.iter().map(|_| Default::default()).collect(),
            schemas: schemas.collect(),
            derived: BTreeMap::new(),
            held: BTreeMap::new(),
        }
    }

    /// Gives a query's results the next stream number. Gives false if they already have one.
    pub fn declare(&mut self, query: u32, types: &[ValueType]) -> bool {
        if self.derived.contains_key(&query) {
            return false;
        }
        self.derived.insert(query, self.streams.len());
        self.streams.push(Default::default());
        self.schemas.push((Source::Derived(query), types.into()));
        true
    }

    pub fn stream(&self, source: Source) -> usize {
        match source {
            Source::Raw(stream) => stream as usize,
            Source::Derived(query) => self.derived[&query],
        }
    }

    pub fn source(&self, stream: usize) -> Source {
        self.schemas[stream].0
    }

    pub fn has_derived_streams(&self) -> bool {
        !self.derived.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub fn reads(&self, stream: usize) -> bool {
        !self.streams[stream].1.is_empty()
    }

    pub fn graph(&mut self, stream: usize) -> &mut Graph {
        &mut self.streams[stream].0
    }

    /// Adds expressions that read one event.
    pub fn exprs(&mut self, stream: usize, query: &Query, exprs: &[Expr]) -> Vec<Id> {
        let graph = self.graph(stream);
        exprs.iter().map(|&expr| graph.add(&query.nodes, expr, &mut raw_leaf)).collect()
    }

    /// Adds an expression that is one attribute of an event.
    pub fn leaf(&mut self, stream: usize, leaf: &Operation, value_type: ValueType) -> Id {
        self.graph(stream).intern(raw_leaf(leaf, value_type), value_type)
    }

    /// Adds the expressions that are these fields of an event.
    pub fn fields(&mut self, stream: usize, fields: &[u32]) -> Vec<Id> {
        let (graph, types) = (&mut self.streams[stream].0, &self.schemas[stream].1);
        let field = |&field: &u32| graph.intern(Op::Input(field as usize), types[field as usize]);
        fields.iter().map(field).collect()
    }

    /// The events between the query's start and stop that pass all of `parts`.
    pub fn add(&mut self, stream: usize, query: &Query, parts: &[Expr], key: Vec<Id>) -> Feed {
        let parts = self.exprs(stream, query, parts);
        let (graph, index) = &mut self.streams[stream];
        let condition = Condition::new(graph, &parts, [query.start, query.stop]);
        let filter = index.add(graph, condition);
        self.held.entry(query.id).or_default().push((stream, filter));
        Feed { stream, filter, key }
    }

    pub fn remove(&mut self, query: u32) {
        for (stream, filter) in self.held.remove(&query).unwrap_or_default() {
            let (graph, index) = &mut self.streams[stream];
            index.release(graph, filter);
        }
    }

    /// Takes each stream's settled events and their places, by rising stream number. The watermark
    /// is none at the end of the input.
    pub fn run<'a>(
        &'a mut self,
        settled: &[(&'a Table<'a>, &'a [u64])],
        watermark_ns: Option<i64>,
    ) -> Inputs<'a> {
        let first_place = settled.iter().map(|(_, places)| places[0]).min().unwrap_or(0);
        let mut settled = settled.iter().peekable();
        let streams = (0..).zip(&mut self.streams).map(|(stream, (graph, index))| {
            let &(table, places) = settled.next_if(|(table, _)| table.stream == stream)?;
            let values = Evaluator::new(graph, table.frame(places));
            index.run(&values);
            Some(Input {
                values,
                places,
                index,
                all_offsets: OnceCell::new(),
                offsets: RefCell::default(),
                codes: RefCell::default(),
            })
        });
        Inputs {
            streams: streams.collect(),
            watermark_ns: watermark_ns.unwrap_or(i64::MAX),
            is_last: watermark_ns.is_none(),
            first_place,
        }
    }
}
