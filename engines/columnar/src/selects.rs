//! The last stage of every query: filter rows, and write results from those that pass.

use std::collections::BTreeMap;

use cepbench_sdk::TableWriter;
use cepbench_sdk::queries::{Expr, Operation, Query, ValueType};

use crate::column::gather;
use crate::expr::{Evaluator, Frame, Graph, Id, Op};
use crate::index::{Condition, FilterId, Index};
use crate::sink::Sink;

/// One query's filter and columns.
pub struct Select<'a> {
    pub query: &'a Query,
    /// The parts of the condition.
    pub parts: &'a [Expr],
    pub period_ns: [Option<i64>; 2],
    pub items: &'a [Expr],
}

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
    emitting: Vec<u32>,
    silent: Vec<u32>,
}

impl Selects {
    pub fn is_empty(&self) -> bool {
        self.filters_of.is_empty()
    }

    /// `leaf` says where the frames have each thing that the select reads.
    pub fn add(&mut self, select: &Select<'_>, leaf: &mut dyn FnMut(&Operation, ValueType) -> Op) {
        let query = select.query;
        let [parts, items] = [select.parts, select.items].map(|exprs| -> Vec<Id> {
            exprs.iter().map(|&expr| self.graph.add(&query.nodes, expr, leaf)).collect()
        });
        let condition = Condition::new(&mut self.graph, &parts, select.period_ns);
        let filter = self.index.add(&self.graph, condition);
        self.filters_of.entry(query.id).or_default().push(filter);
        if filter == self.projections.len() {
            self.projections.push(Vec::with_capacity(1));
        }
        let projections = &mut self.projections[filter];
        let place = projections.iter().position(|projection| projection.items == items);
        let place = place.unwrap_or_else(|| {
            projections.push(Projection { items, emitting: Vec::new(), silent: Vec::new() });
            projections.len() - 1
        });
        let Projection { emitting, silent, .. } = &mut projections[place];
        if query.emit { emitting } else { silent }.push(query.id);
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
            for Projection { items, emitting, silent } in &self.projections[filter] {
                sink.table(selection.len(), (emitting, silent), |table| {
                    write_stamps(&frame, selection, table);
                    items.iter().for_each(|&item| values.write(item, selection, table));
                });
            }
        }
    }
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
