//! The last stage of every query: filter rows, and write results from those that pass.

use std::collections::BTreeMap;

use cepbench_sdk::TableWriter;
use cepbench_sdk::queries::{self, Expr, Operation, Query, ValueType};

use crate::column::gather;
use crate::expr::{Evaluator, Frame, Graph, Id, Op};
use crate::index::{Condition, FilterId, Index};
use crate::outlet::CHUNK_ROWS;
use crate::sink::Sink;
use crate::top::Top;

/// One query's filter and columns.
pub struct Select<'a> {
    pub query: &'a Query,
    /// The parts of the condition.
    pub parts: &'a [Expr],
    pub period_ns: [Option<i64>; 2],
    pub items: &'a [Expr],
    pub top: Option<&'a queries::Top>,
    /// The types of a window's keys, which break the ties of `top`.
    pub key_types: &'a [ValueType],
}

impl<'a> Select<'a> {
    pub fn new(query: &'a Query, parts: &'a [Expr], items: &'a [Expr]) -> Select<'a> {
        Select { query, parts, period_ns: [None; 2], items, top: None, key_types: &[] }
    }
}

/// Says where the frames have each thing that a select reads.
type Leaves<'a> = dyn FnMut(&Operation, ValueType) -> Op + 'a;

/// Selects over one kind of row. Those that are equal are written once, and emitted for each.
#[derive(Default)]
pub struct Selects {
    graph: Graph,
    index: Index,
    /// By filter.
    projections: Vec<Vec<Projection>>,
    filters_of: BTreeMap<u32, Vec<FilterId>>,
}

struct Projection {
    items: Vec<Id>,
    top: Option<Box<Top>>,
    emitting: Vec<u32>,
    silent: Vec<u32>,
}

impl Selects {
    pub fn is_empty(&self) -> bool {
        self.filters_of.is_empty()
    }

    pub fn add(&mut self, select: &Select<'_>, leaf: &mut Leaves<'_>) {
        let query = select.query;
        let [parts, items] = [select.parts, select.items].map(|exprs| -> Vec<Id> {
            exprs.iter().map(|&expr| self.graph.add(&query.nodes, expr, leaf)).collect()
        });
        let top = select.top.map(|top| Box::new(self.add_top(select, top, leaf)));
        let condition = Condition::new(&mut self.graph, &parts, select.period_ns);
        let filter = self.index.add(&self.graph, condition);
        self.filters_of.entry(query.id).or_default().push(filter);
        if filter == self.projections.len() {
            self.projections.push(Vec::with_capacity(1));
        }
        let projections = &mut self.projections[filter];
        let place = projections.iter().position(|it| it.items == items && it.top == top);
        let place = place.unwrap_or_else(|| {
            projections.push(Projection { items, top, emitting: Vec::new(), silent: Vec::new() });
            projections.len() - 1
        });
        let Projection { emitting, silent, .. } = &mut projections[place];
        if query.emit { emitting } else { silent }.push(query.id);
    }

    fn add_top(&mut self, select: &Select<'_>, top: &queries::Top, leaf: &mut Leaves<'_>) -> Top {
        let (graph, nodes) = (&mut self.graph, &select.query.nodes);
        let order_by =
            top.order_by.iter().map(|it| (graph.add(nodes, it.expr, leaf), it.descending));
        let order_by = order_by.collect();
        let by = top.by.iter().map(|&expr| graph.add(nodes, expr, leaf)).collect();
        let tie_breakers = (0..).zip(select.key_types).map(|(part, &value_type)| {
            graph.intern(leaf(&Operation::GroupKey(part), value_type), value_type)
        });
        let tie_breakers = tie_breakers.collect();
        Top { order_by, tie_breakers, by, limit: top.limit, with_ties: top.with_ties }
    }

    pub fn remove(&mut self, query: u32) {
        for filter in self.filters_of.remove(&query).unwrap_or_default() {
            self.index.release(&self.graph, filter);
            self.projections[filter].retain_mut(|Projection { emitting, silent, .. }| {
                emitting.retain(|&other| other != query);
                silent.retain(|&other| other != query);
                !(emitting.is_empty() && silent.is_empty())
            });
        }
    }

    pub fn run(&mut self, frame: Frame<'_>, sink: &mut Sink<'_>) {
        let values = Evaluator::new(&self.graph, frame);
        self.index.run(&values);
        for &filter in self.index.matched() {
            let selection = self.index.selection(filter);
            for projection in &self.projections[filter] {
                self.project(projection, &values, selection, sink);
            }
        }
    }

    /// As [`Selects::run`], on some of the frame's rows. There must be one select, with no filter.
    pub fn run_on(&self, frame: Frame<'_>, selection: &[u32], sink: &mut Sink<'_>) {
        self.project(&self.projections[0][0], &Evaluator::new(&self.graph, frame), selection, sink);
    }

    /// Those of these rows that `ORDER BY .. LIMIT` keeps, likewise.
    pub fn winners(&self, frame: Frame<'_>, selection: &[u32]) -> Vec<u32> {
        let top = self.projections[0][0].top.as_ref().expect("the select has a top");
        top.rank(&Evaluator::new(&self.graph, frame), selection).0
    }

    #[inline]
    fn project(
        &self,
        projection: &Projection,
        values: &Evaluator<'_>,
        selection: &[u32],
        sink: &mut Sink<'_>,
    ) {
        let Projection { items, top, emitting, silent } = projection;
        let Some(top) = top else {
            return write_results(values, selection, items, (emitting, silent), sink);
        };
        let (winners, row_numbers) = top.rank(values, selection);
        let ranked = Evaluator::new(&self.graph, Frame { places: &row_numbers, ..values.frame });
        for winners in winners.chunks(CHUNK_ROWS) {
            write_results(&ranked, winners, items, (emitting, silent), sink);
        }
    }
}

/// Gives the selected rows' items as results, to the queries that emit and those that are silent.
#[inline]
pub fn write_results(
    values: &Evaluator<'_>,
    selection: &[u32],
    items: &[Id],
    queries: (&[u32], &[u32]),
    sink: &mut Sink<'_>,
) {
    sink.table(selection.len(), queries, |table| {
        write_stamps(&values.frame, selection, table);
        items.iter().for_each(|&item| values.write(item, selection, table));
    });
}

fn write_stamps(frame: &Frame<'_>, selection: &[u32], table: &mut TableWriter<'_>) {
    let (times_ns, triggers, targets) = table.stamps();
    if selection.len() == frame.times_ns.len() {
        times_ns.copy_from_slice(frame.times_ns);
        triggers.copy_from_slice(frame.triggers);
        targets.copy_from_slice(frame.targets);
        return;
    }
    gather::values(frame.times_ns, selection, times_ns);
    gather::values(frame.triggers, selection, triggers);
    if std::ptr::eq(frame.triggers, frame.targets) {
        targets.copy_from_slice(triggers);
    } else {
        gather::values(frame.targets, selection, targets);
    }
}
